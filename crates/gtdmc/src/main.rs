//! The `gtdmc` command.

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    let program = env::current_exe().unwrap_or_else(|_| "gtdmc".into());
    gtdmc::command(&program, env::args_os().skip(1)).into()
}
