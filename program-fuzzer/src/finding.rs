//! Narrows a failure to a small case, and saves it with what is needed to find its cause.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::fragment::Fragment;
use crate::lab::{self, Batch, Lab, Trace};
use crate::mode::Mode;
use crate::program::Program;
use crate::reduce::reduce;
use crate::verdict::Failure;

/// A failure that has been saved.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The name of the program, which ends in its index.
    pub program: String,
    pub failure: Failure,
    /// The smallest source that fails by itself, or `None` if the program fails only after others in its launch.
    pub reduced: Option<String>,
    pub original: String,
    /// Holds the sources, `failure.txt`, both JVMs' traces and the compiler's listings.
    pub directory: PathBuf,
}

/// A failure as a batch first showed it.
pub(crate) struct Suspect<'a> {
    pub batch: &'a Batch<'a>,
    /// The first program of the launch in which it failed.
    pub launched_from: usize,
    pub index: usize,
    pub failure: Failure,
}

impl Suspect<'_> {
    pub(crate) fn investigate(self, lab: &Lab, rounds: u32, directory: PathBuf) -> Result<Finding> {
        let Suspect { batch, launched_from, index, failure } = self;
        let original = &batch.programs[index];
        let alone =
            batch.judge(index..index + 1)?.remove(0).failure.filter(|again| again.resembles(&failure));
        let (case, failure, reduced) = match alone {
            Some(failure) => {
                let (program, failure) = smallest(lab, original, batch.mode, failure, rounds)?;
                let source = program.source();
                (vec![program], failure, Some(source))
            }
            None => (batch.programs[launched_from..=index].to_vec(), failure, None),
        };
        save(lab, case, batch.mode, &directory)?;
        lab::write(&directory, &format!("original/{}", original.file_name()), &original.source())?;
        lab::write(&directory, "failure.txt", &format!("{}\n{failure}\n", batch.mode))?;
        Ok(Finding {
            program: original.name.clone(),
            failure,
            reduced,
            original: original.source(),
            directory,
        })
    }
}

/// The smallest form of a program that fails in a launch of its own, and how it fails.
fn smallest(
    lab: &Lab,
    original: &Program,
    mode: Mode,
    failure: Failure,
    rounds: u32,
) -> Result<(Program, Failure)> {
    let with_tree = |name: String, tree: &Fragment| Program { name, tree: tree.clone(), ..original.clone() };
    let is_same = |other: &Failure| other.resembles(&failure);
    let steps = reduce(original.tree.clone(), rounds, |trees| {
        let named = |(number, tree)| with_tree(format!("{}_{number}", original.name), tree);
        let verdicts =
            lab.prepare(trees.iter().enumerate().map(named).collect(), mode)?.judge(0..trees.len())?;
        Ok(verdicts.iter().map(|verdict| verdict.failure.as_ref().is_some_and(is_same)).collect())
    })?;
    // A candidate may have failed only because another had damaged the heap.
    for tree in steps[1..].iter().rev() {
        let program = with_tree(original.name.clone(), tree);
        let verdict = lab.prepare(vec![program.clone()], mode)?.judge(0..1)?.remove(0);
        if let Some(failure) = verdict.failure.filter(is_same) {
            return Ok((program, failure));
        }
    }
    Ok((original.clone(), failure))
}

fn save(lab: &Lab, programs: Vec<Program>, mode: Mode, directory: &Path) -> Result<()> {
    for program in &programs {
        lab::write(directory, &program.file_name(), &program.source())?;
    }
    let Trace { expected, actual, listings } = lab.prepare(programs, mode)?.trace()?;
    let files = [("expected.txt", expected), ("actual.txt", actual), ("listings.txt", listings)];
    files.iter().try_for_each(|(name, text)| lab::write(directory, name, text).map(drop))
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.program, self.failure)?;
        match &self.reduced {
            Some(source) if *source != self.original => write!(f, "It reduces to:\n{source}")?,
            Some(_) => {}
            None => writeln!(f, "It does not fail alone, so the programs before it are saved too.")?,
        }
        write!(f, "It is saved in {}", self.directory.display())
    }
}
