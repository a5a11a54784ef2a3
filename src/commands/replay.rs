//! `seaway replay`

use std::path::PathBuf;
use std::process::ExitCode;

use seaway::{Error, Options, ReplayReport};

use super::{CompilerArgs, Format, count, json, note, note_uncompiled, print, status};

/// Compile recordings again, with no JVM
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seaway java --record recordings examples/Ledger.java
  seaway replay recordings --check
  seaway replay recordings/*Ledger.total@18.seaway --print ir,asm")]
pub(super) struct Replay {
    /// A recording, or a directory of them, from `seaway java --record`
    #[arg(value_name = "FILE|DIR")]
    path: PathBuf,
    /// bytecode, typeflow, a pass's name, ir (the optimised graph), asm or all
    #[arg(long, value_name = "STAGE", value_delimiter = ',')]
    print: Vec<String>,
    /// How to print the stages
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print the totals as JSON
    #[arg(long, conflicts_with = "print")]
    json: bool,
    /// Fail unless every compilation gives the code that was recorded
    #[arg(long)]
    check: bool,
    /// Turn the verifiers on
    #[arg(long)]
    verify: bool,
    #[command(flatten)]
    compiler: CompilerArgs,
}

impl Replay {
    pub(super) fn execute(self) -> Result<ExitCode, Error> {
        let is_printing = !self.print.is_empty();
        let options = Options { verify: self.verify, ..self.compiler.options(self.print)? };
        let report = seaway::Replay { options }.run(&self.path)?;
        for replayed in &report.printed {
            let title = if report.recordings > 1 {
                format!("\n==== {} ====\n", replayed.entry)
            } else {
                String::new()
            };
            print(title + &self.format.render(&replayed.listings))?;
        }
        note_uncompiled(&report.refusals, &report.failures, &report.bad_input);
        if self.check {
            report.changed.iter().for_each(|file| note(format_args!("changed: {file}")));
        }
        if self.json {
            print(json(&report))?;
        } else if is_printing {
            note(summary(&report));
        } else {
            print(summary(&report) + "\n")?;
        }
        Ok(status(report.is_complete() && (!self.check || report.changed.is_empty())))
    }
}

fn summary(report: &ReplayReport) -> String {
    format!(
        "Compiled {} of {}: {} bytes of bytecode in {:.3} s of compiler time\n{} ended as recorded, and {} differently",
        report.compiled,
        count(report.recordings, "recording", "recordings"),
        report.bytecodes,
        report.seconds,
        report.reproduced,
        report.changed.len(),
    )
}
