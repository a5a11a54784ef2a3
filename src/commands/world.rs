//! `seaway world`

use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use seaway::vm::Cpu;
use seaway::vm::MethodPattern;
use seaway::{Error, WorldReport};

use super::stats::commonest_first;
use super::{CompilerArgs, InputArgs, count, json, note_uncompiled, print, status};

/// Compile every method of an input, with the verifiers on
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seaway world jrt:java.base --osr --print stats
  seaway world app.jar --class-path lib.jar --json
  seaway world jrt:java.base --only 'java.util.regex.*' --stress")]
pub(super) struct World {
    #[command(flatten)]
    input: InputArgs,
    /// Compile an on-stack replacement entry at every loop header too
    #[arg(long)]
    osr: bool,
    /// Compile only the methods that match
    #[arg(long, value_name = "METHOD")]
    only: Option<MethodPattern>,
    /// Also print the time and nodes of each pass, and what the parser made of each opcode
    #[arg(long, value_name = "stats", value_parser = ["stats"], hide_possible_values = true)]
    print: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compiler: CompilerArgs,
}

impl World {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let world = seaway::World {
            osr: self.osr,
            only: self.only,
            options: self.compiler.options(self.print.iter().cloned().collect())?,
        };
        let classes = self.input.open(jdk)?.for_cpu(cpu.unwrap_or_default());
        // It draws itself only on a terminal.
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} classes, {eta} left");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is well formed"));
        let report = world.compile(&classes, |classes| {
            bar.set_length(classes as u64);
            bar.inc(1);
        });
        bar.finish_and_clear();
        let report = report?;
        note_uncompiled(&report.refusals, &report.failures, &report.bad_input);
        print(if self.json { json(&report) } else { summary(&report, self.osr) })?;
        if self.print.is_some() && !self.json {
            print(format_args!("\n; compiled without profiles\n{}", report.stats))?;
        }
        Ok(status(report.is_complete()))
    }
}

fn summary(report: &WorldReport, has_osr: bool) -> String {
    let mut compiled =
        format!("Compiled {} of {}", report.compiled, count(report.methods, "method", "methods"));
    if has_osr {
        compiled += &format!(
            " and {} of {}",
            report.osr_compiled,
            count(report.osr_entries, "OSR entry", "OSR entries")
        );
    }
    let mut lines = vec![
        format!("{compiled} from {}", count(report.classes, "class", "classes")),
        format!(
            "{} bytes of bytecode became {} bytes of code in {:.1} s",
            report.bytecodes, report.code_bytes, report.seconds
        ),
    ];
    for (title, list) in
        [("Refused, and not counted above:", &report.refusals), ("Failed:", &report.failures)]
    {
        if !list.is_empty() {
            lines.push(title.to_owned());
            lines.extend(commonest_first(list.iter().map(|it| (it.failure.reason.to_owned(), 1))));
        }
    }
    if !report.bad_input.is_empty() {
        lines.push(format!(
            "Could not load {}",
            count(report.bad_input.len(), "class or method", "classes or methods")
        ));
    }
    lines.join("\n") + "\n"
}
