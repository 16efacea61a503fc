//! The command. Only this module prints, handles signals or chooses an exit status.

mod arguments;
mod audit;
mod init;
mod part;
mod plot;
mod progress;
mod refute;
mod rules;
mod run;
mod signals;
mod source;
mod submit;
mod table;
mod terminal;
mod theorems;

use std::ffi::OsString;
use std::path::Path;

use clap::Parser;

use self::arguments::{Arguments, Command, Schema};
pub use self::plot::figure;
use self::source::Source;
use self::terminal::{BAD_INPUT, DONE, FAILED, VIOLATED, emit, file, show, tell, warn};
use crate::{Options, Result};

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
            if json {
                emit(&report.to_json())
            } else {
                show(&figures::inspection(&report).write(figures::Format::Text))
            }
        }
        Command::Eval { path, formula, set } => {
            let experiment = Source { path: Some(path), set }.read()?;
            emit(&format!("{}\n", experiment.evaluate(&formula, &Options::default())?))
        }
        Command::Merge { shards, output, force, detail } => {
            let report = experiment::merge_files(&shards, file(&output), force)?;
            detail.warn_of(&report);
            detail.show_report(&report, &output)?;
            Ok(if report.is_violated() { VIOLATED } else { DONE })
        }
        Command::Plot(arguments) => plot::plot(arguments),
        Command::Table(arguments) => table::table(arguments),
        Command::Submit(arguments) => submit::submit(program, &arguments),
        Command::Audit(arguments) => audit::audit(&arguments),
        Command::Refute(arguments) => refute::refute(&arguments),
        Command::Models => show(&init::models()),
        Command::Theorems => show(&theorems::list()),
        Command::Rules { name } => rules::rules(name.as_deref()),
        Command::Init { model, output, force } => init::init(&model, output, force),
        Command::Schema { of } => show(match of {
            Schema::Experiment => include_str!("../../../../docs/schema/experiment.json"),
            Schema::Report => include_str!("../../../../docs/schema/report.json"),
        }),
    }
}
