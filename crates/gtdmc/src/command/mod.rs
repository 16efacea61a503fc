//! The command. Only this module prints, handles signals or chooses an exit status.

mod arguments;
mod audit;
mod draw;
mod init;
mod progress;
mod run;
mod signals;
mod submit;

use std::ffi::OsString;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::Parser;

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
        Err(usage) if usage.use_stderr() => {
            tell(usage.to_string().trim_end());
            return BAD_INPUT;
        }
        Err(help) => return help.print().map_or(DONE, |()| DONE),
    };
    // A limit on file size then fails a write, with its cause, and does not kill the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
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
            if json { emit(&report.to_json()) } else { show(&figures::text::inspection(&report)) }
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
                Schema::Experiment => experiment::schema(),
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

fn write(path: &Path, contents: &[u8], inputs: &[PathBuf]) -> Result<u8> {
    experiment::write_file(path, contents, inputs).map(|()| DONE)
}

fn show_report(report: &report::Report, output: &Option<impl AsRef<Path>>) -> Result<u8> {
    if is_dash(output) { emit(&report.to_json()) } else { show(&figures::text::summary(report)) }
}

/// Spells out the characters that a terminal would act on, which a name may hold.
fn printable(text: &str) -> String {
    let spelt = |letter: char| match letter.is_control() && !matches!(letter, '\n' | '\t') {
        true => letter.escape_default().to_string(),
        false => letter.into(),
    };
    text.replace("\r\n", "\n").chars().map(spelt).collect()
}

/// Writes words for a person to standard output.
fn show(text: &str) -> Result<u8> {
    emit(&printable(text))
}

/// Writes data to standard output. A reader that has seen enough, like `head`, is no failure.
fn emit(data: &str) -> Result<u8> {
    let mut stdout = io::stdout();
    let text = if stdout.is_terminal() { &printable(data) } else { data };
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failure(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(DONE),
    }
}

/// Writes a line to standard error. A night's run must outlive a terminal that has gone.
fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

fn warn(warnings: &[impl AsRef<str>]) {
    warnings.iter().for_each(|warning| tell(&format!("warning: {}", warning.as_ref())));
}
