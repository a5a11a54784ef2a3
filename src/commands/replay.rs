//! `seaway replay`

use std::path::PathBuf;
use std::process::ExitCode;

use seaway::vm::MethodPattern;
use seaway::{Error, Heat, Options, Recordings, ReplayReport};

use super::output::OutputArgs;
use super::{CompilerArgs, count, json, note, note_uncompiled, print, status};

/// Compile recordings again, with no JVM
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seaway java --record recordings -- -Xbatch examples/Ledger.java
  seaway replay recordings --check
  seaway replay recordings --rank
  seaway replay recordings --print stats
  seaway replay recordings --only Ledger::total --print remarks --source-path examples
  seaway replay recordings/*Ledger.total@18.seaway -o total.html --source-path examples")]
pub(super) struct Replay {
    /// A recording, or a directory of them, from `seaway java --record`
    #[arg(value_name = "FILE|DIR")]
    path: PathBuf,
    /// Only the recordings of methods that match
    #[arg(long, value_name = "METHOD")]
    only: Option<MethodPattern>,
    #[command(flatten)]
    output: OutputArgs,
    /// Print the totals as JSON
    #[arg(long, conflicts_with_all = ["format", "output"])]
    json: bool,
    /// List the methods by how hot they were, hottest first
    #[arg(long, conflicts_with_all = ["print", "format", "output"])]
    rank: bool,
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
    pub(super) fn execute(self, jdk: Option<PathBuf>) -> Result<ExitCode, Error> {
        let is_printing = self.output.is_wanted();
        let stages = if is_printing { self.output.stages()? } else { Vec::new() };
        let options = Options { verify: self.verify, ..self.compiler.options(stages)? };
        let is_reporting = options.reports();
        if self.json && is_reporting {
            let remedy = "use --format json for stages, as --json prints only totals and `--print stats`";
            return Err(Error::Usage(remedy.to_owned()));
        }
        let files = seaway::Replay::find(&self.path, self.only.as_ref())?;
        self.output.check_fits_recordings()?;
        let sources = is_reporting.then(|| self.output.sources(jdk.as_deref())).transpose()?;
        let mut replay = seaway::Replay { options };
        if let Some(sources) = sources.as_ref().filter(|_| self.output.is_page() && files.len() > 1) {
            self.output.write_text(&seaway::export::html_of_recordings(&files, &replay, sources)?)?;
            replay.options.print.clear();
        }
        let report = replay.run_files(&files)?;
        match (sources, &report.failures[..]) {
            (Some(_), [only]) if files.len() == 1 => self.output.write_partial(only)?,
            (Some(sources), _) if !report.printed.is_empty() => {
                self.output.write(&report.printed, &sources)?
            }
            (None, _) if is_printing && !self.json => self.output.write_text(&report.stats.to_string())?,
            _ => {}
        }
        note_uncompiled(&report.refusals, &report.failures, &report.bad_input);
        if self.check {
            report.changed.iter().for_each(|file| note(format_args!("changed: {file}")));
        }
        let ranking = self.rank.then(|| Recordings::rank(&files)).transpose()?;
        if self.json {
            print(json(&Totals { report: &report, ranking }))?;
        } else if let Some(ranking) = ranking {
            print(table(&ranking))?;
            note(summary(&report));
        } else if is_printing {
            note(summary(&report));
        } else {
            print(summary(&report) + "\n")?;
        }
        Ok(status(report.is_complete() && (!self.check || report.changed.is_empty())))
    }
}

#[derive(serde::Serialize)]
struct Totals<'a> {
    #[serde(flatten)]
    report: &'a ReplayReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    ranking: Option<Vec<Heat>>,
}

fn table(ranking: &[Heat]) -> String {
    let row = |Heat { method, heat, compilations, code_bytes, .. }: &Heat| {
        format!("{heat:>12}  {compilations:>12}  {code_bytes:>10}  {}\n", method.escape_debug())
    };
    "        heat  compilations  code bytes  method\n".to_owned()
        + &ranking.iter().map(row).collect::<String>()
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
