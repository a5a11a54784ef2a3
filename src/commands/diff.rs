//! `seaway diff`

use std::path::PathBuf;
use std::process::ExitCode;

use seaway::vm::{Cpu, MethodPattern};
use seaway::{Change, Compared, Error};

use super::output::stage_names;
use super::subject::Subject;
use super::{ClassArgs, EntryArgs, colour, count, print, status};

/// Compare what the compiler makes of two builds, or of two recordings
#[derive(clap::Args)]
#[command(after_help = "\
It exits with 0 if the two are alike, and with 1 if they are not.

Examples:
  seaway diff old/app.jar new/app.jar
  seaway diff old/Dice.java Dice.java Dice::roll --line 8
  seaway diff recordings-before recordings-after 'Parser::*' --print ir")]
pub(super) struct Diff {
    /// Any INPUT, a recording, or a directory of recordings
    #[arg(value_name = "A")]
    old: PathBuf,
    /// The same, after the change. --bci and --line count in this one
    #[arg(value_name = "B")]
    new: PathBuf,
    /// The methods to compare [default: all]
    method: Option<MethodPattern>,
    #[command(flatten)]
    entry: EntryArgs,
    /// Compare an on-stack replacement entry at every loop header too
    #[arg(long, conflicts_with_all = ["bci", "line"])]
    osr: bool,
    /// The stages whose code is compared [default: asm]
    #[arg(long, value_name = "STAGE", value_delimiter = ',', value_parser = stage_names(), hide_possible_values = true)]
    print: Vec<String>,
    #[command(flatten)]
    classes: ClassArgs,
}

impl Diff {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let old = Subject::open(&self.old, &self.classes, jdk.clone(), cpu)?;
        let new = Subject::open(&self.new, &self.classes, jdk, cpu)?;
        let mut diff = seaway::Diff::default();
        (diff.only, diff.entries) = new.select(self.method, &self.entry, self.osr)?;
        diff.stages = self.print;
        let compared = diff.run(old.origin(), new.origin())?;
        old.warn_of_load_failures();
        new.warn_of_load_failures();

        let [old, new] = [&self.old, &self.new].map(|path| path.display());
        let describe = |Compared { entry, change, .. }: &Compared| match change {
            Some(Change::Changed(text)) => format!("changed: {entry}\n--- {old}\n+++ {new}\n{text}\n"),
            Some(Change::Removed) => format!("only in {old}: {entry}\n"),
            Some(Change::Added) => format!("only in {new}: {entry}\n"),
            Some(Change::Failed(problem)) => format!("failed: {entry}\n  {problem}\n"),
            _ => String::new(),
        };
        let alike = compared.iter().filter(|it| it.change.is_none()).count();
        let (all, unlike) = (count(compared.len(), "entry", "entries"), compared.len() - alike);
        let text = compared.iter().map(describe).collect::<String>()
            + &format!("{all}: {alike} alike, {unlike} not\n");
        // A reader that closes the pipe must not turn a difference into none.
        print(colour::diff(&text)).or_else(|error| if unlike == 0 { Err(error) } else { Ok(()) })?;
        Ok(status(unlike == 0))
    }
}
