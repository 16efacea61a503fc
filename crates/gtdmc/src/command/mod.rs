//! The command. Only this module prints, handles signals or chooses an exit status.

mod arguments;
mod audit;
mod draw;
mod init;
mod progress;
mod run;
mod submit;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use clap::Parser;
use experiment::Experiment;

use self::arguments::{Arguments, Command, Schema};
use crate::{Error, Result};

const DONE: u8 = 0;
const FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const VIOLATED: u8 = 3;
const OUT_OF_TIME: u8 = 75;

/// Runs the command, and gives its exit status. `program` is how a batch script can run it again.
pub fn command(program: &Path, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = match Arguments::try_parse_from(["gtdmc".into()].into_iter().chain(arguments)) {
        Ok(arguments) => arguments,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { BAD_INPUT } else { DONE };
        }
    };
    dispatch(program, arguments.command).unwrap_or_else(|error| {
        tell(&format!("error: {error}"));
        if error.is_bad_input() { BAD_INPUT } else { FAILED }
    })
}

fn dispatch(program: &Path, command: Command) -> Result<u8> {
    match command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Inspect { experiment, machine, json } => {
            let report = experiment.read()?.inspect(&machine.options())?;
            warn(&report.warnings);
            show(&if json { report.to_json() } else { figures::text::inspection(&report) })
        }
        Command::Merge { shards, output, force } => {
            let report = experiment::merge_files(&shards, file(&output), force)?;
            warn(&report.warnings);
            show_report(&report, &output)?;
            Ok(if report.is_violated() { VIOLATED } else { DONE })
        }
        Command::Plot(arguments) => draw::plot(arguments),
        Command::Table(arguments) => draw::table(arguments),
        Command::Submit(arguments) => submit::submit(program, &arguments),
        Command::Audit(arguments) => audit::audit(&arguments),
        Command::Models => show(&init::models()),
        Command::Init { model, output, force } => init::init(&model, output, force),
        Command::Schema { of } => {
            let schema = match of {
                Schema::Experiment => Experiment::schema(),
                Schema::Report => report::Report::schema(),
            };
            show(&format!("{schema:#}\n"))
        }
    }
}

/// Whether `-o -` asks for standard output.
fn is_dash(output: &Option<impl AsRef<Path>>) -> bool {
    output.as_ref().is_some_and(|path| path.as_ref() == "-")
}

/// The file that `-o` names, if it names one.
fn file(output: &Option<impl AsRef<Path>>) -> Option<&Path> {
    output.as_ref().filter(|_| !is_dash(output)).map(AsRef::as_ref)
}

fn write(path: &Path, contents: &[u8]) -> Result<u8> {
    let written = std::fs::write(path, contents);
    written
        .map(|()| DONE)
        .map_err(|error| Error::failure(format!("cannot write {}: {error}", path.display())))
}

fn show_report(report: &report::Report, output: &Option<impl AsRef<Path>>) -> Result<u8> {
    show(&if is_dash(output) { report.to_json() } else { figures::text::summary(report) })
}

/// Writes to standard output. A reader that has seen enough, like `head`, is no failure.
fn show(text: &str) -> Result<u8> {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failure(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(DONE),
    }
}

/// Writes a line to standard error. A night's run must outlive a terminal that has gone.
fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

fn warn(warnings: &[impl AsRef<str>]) {
    warnings.iter().for_each(|warning| tell(&format!("warning: {}", warning.as_ref())));
}
