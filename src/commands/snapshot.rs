//! `seaway snapshot`

use std::path::PathBuf;
use std::process::ExitCode;

use seaway::vm::Cpu;
use seaway::vm::MethodPattern;
use seaway::{Checked, Error, Expectation, Snapshots, Verdict};

use super::output::stage_names;
use super::subject::Subject;
use super::{ClassArgs, EntryArgs, colour, count, note, optional_passes, print, status};

/// Pin what the compiler makes of your methods, and fail with a diff when that changes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seaway snapshot examples/Ledger.java Ledger::total --dir pins --update
  seaway snapshot examples/Ledger.java --dir pins
  seaway snapshot app.jar 'Parser::next*' --dir pins --update --counts-only --expect 'no allocation'
  seaway snapshot app.jar Fir::run --dir pins --update --osr --expect 'no range-check in loops'
  seaway snapshot recordings Cart::total --dir pins --update --expect 'Item::price is inlined'")]
pub(super) struct Snapshot {
    /// Classes, as for `compile`, or a recording or directory of recordings
    input: PathBuf,
    /// The methods to pin or check [default: those that DIR has, or all if it has none]
    method: Option<MethodPattern>,
    /// Where the snapshots are kept
    #[arg(long, value_name = "DIR")]
    dir: PathBuf,
    /// Write the snapshots that are missing or have changed
    #[arg(long)]
    update: bool,
    /// As `no allocation`, `at most 2 loads in loops`, `Item::price is inlined` or `the loop at line 12 is
    /// vectorised`. --update stores it
    #[arg(long, value_name = "CLAIM")]
    expect: Vec<Expectation>,
    /// Pin only the expectations, and no listing
    #[arg(long, conflicts_with = "print")]
    counts_only: bool,
    /// The stages to pin [default: ir]
    #[arg(long, value_name = "STAGE", value_delimiter = ',', value_parser = stage_names(), hide_possible_values = true)]
    print: Option<Vec<String>>,
    #[command(flatten)]
    entry: EntryArgs,
    /// Pin an on-stack replacement entry at every loop header too
    #[arg(long, conflicts_with_all = ["bci", "line"])]
    osr: bool,
    /// Leave out an optional pass
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = optional_passes(), hide_possible_values = true)]
    disable: Vec<String>,
    #[command(flatten)]
    classes: ClassArgs,
}

impl Snapshot {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let subject = Subject::open(&self.input, &self.classes, jdk, cpu)?;
        let (only, entries) = subject.select(self.method, &self.entry, self.osr)?;
        let snapshots = Snapshots {
            directory: self.dir,
            only,
            entries,
            stages: if self.counts_only { Some(Vec::new()) } else { self.print },
            expectations: self.expect,
            disabled: self.disable,
        };
        let origin = subject.origin();
        let checked =
            if self.update { snapshots.update_from(origin)? } else { snapshots.check_from(origin)? };
        subject.warn_of_load_failures();
        let has_succeeded = checked.iter().all(|it| it.verdict.is_success());
        let text = checked.iter().map(describe).collect::<String>() + &summary(&checked, &subject);
        // A reader that closes the pipe must not turn a failure into a success.
        print(colour::diff(&text)).or_else(|error| if has_succeeded { Err(error) } else { Ok(()) })?;
        if checked.iter().any(|it| matches!(it.verdict, Verdict::Missing | Verdict::Changed(_))) {
            note("seaway: to accept what is new or changed, run this again with --update");
        }
        Ok(status(has_succeeded))
    }
}

fn describe(Checked { path, entry, verdict }: &Checked) -> String {
    let path = path.display();
    match verdict {
        Verdict::Same => String::new(),
        Verdict::Written => format!("wrote {path}\n"),
        Verdict::Missing => format!("missing: {entry} has no snapshot\n"),
        Verdict::Changed(diff) => format!("changed: {entry}\n--- {path}\n+++ now\n{diff}\n"),
        Verdict::Failed(problem) => {
            format!("failed: {entry} ({path})\n  {}\n", problem.replace('\n', "\n  "))
        }
    }
}

fn summary(checked: &[Checked], subject: &Subject) -> String {
    let word = |it: &Checked| match it.verdict {
        Verdict::Same => "unchanged",
        Verdict::Written => "written",
        Verdict::Missing => "missing",
        Verdict::Changed(_) => "changed",
        Verdict::Failed(_) => "failed",
    };
    let parts = ["unchanged", "written", "missing", "changed", "failed"].into_iter().filter_map(|name| {
        let number = checked.iter().filter(|it| word(it) == name).count();
        (number > 0).then(|| format!("{number} {name}"))
    });
    let parts = parts.collect::<Vec<_>>().join(", ");
    let how = if matches!(subject, Subject::Recordings(_)) { "from recordings" } else { "without a profile" };
    format!("{}, compiled {how}: {parts}\n", count(checked.len(), "snapshot", "snapshots"))
}
