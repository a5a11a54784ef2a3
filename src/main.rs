//! The `seaway` command.

mod commands;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;
use seaway::Error;

use commands::{Cli, note};

const BAD_USAGE: u8 = 2;

fn main() -> ExitCode {
    let cli = Cli::parse();
    match seaway::contain(|| cli.execute()) {
        Ok(Ok(status)) => status,
        // Whoever reads our output has seen enough, as `head` does.
        Ok(Err(Error::Io { cause, .. })) if cause.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            note(format_args!("error: {error}"));
            if error.is_usage() { ExitCode::from(BAD_USAGE) } else { ExitCode::FAILURE }
        }
        Err(panic) => {
            note(format_args!("error: this is a bug in Seaway: {panic}"));
            ExitCode::FAILURE
        }
    }
}
