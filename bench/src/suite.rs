//! Runs every chosen program under every chosen compiler, several at a time, and gathers the figures.

use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::Result;

use crate::programs::Program;
use crate::results::{Compiler, Conditions, Figures, Results, Row, median};
use crate::trial::{Settings, Trial};
use crate::workbench::Workbench;

pub(crate) struct Suite<'a> {
    pub(crate) programs: &'a [&'static Program],
    pub(crate) compilers: &'a [Compiler],
    /// Earlier results, from which come the figures of C2 and C1 if they are not among the compilers.
    pub(crate) peers: Option<&'a Path>,
    pub(crate) launches: usize,
    pub(crate) jobs: usize,
}

impl Suite<'_> {
    /// A launch that fails is reported at once and noted in the results, and the rest go on.
    pub(crate) fn run(&self, bench: &Workbench, settings: &Settings) -> Result<Results> {
        let conditions = Conditions {
            jdk: bench.release,
            gc: settings.collector,
            warm_up: settings.warm_up,
            emulator: bench.emulator.clone(),
            cpu: bench.cpu.filter(|&cpu| cpu != Default::default()).map(|cpu| cpu.to_string()),
        };
        let rows = self.peers.map(|path| self.borrow(path, &conditions, &bench.edition)).transpose()?;
        let (edition, rows) = (bench.edition.clone(), rows.unwrap_or_default());
        let mut results = Results { conditions, edition, rows, failures: Vec::new() };

        let pairs = self.programs.iter().flat_map(|&it| self.compilers.iter().map(move |&jit| (it, jit)));
        let mut launches: Vec<_> = pairs.flat_map(|pair| vec![pair; self.launches]).collect();
        // The long ones go first, so that no job is left alone with one at the end.
        launches.sort_by_key(|(program, _)| program.phases.batch);
        let total = launches.len();
        let queue = Mutex::new(launches.into_iter());
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            for sender in vec![sender; self.jobs.min(total)] {
                let next = || queue.lock().ok()?.next();
                scope.spawn(move || {
                    std::iter::from_fn(next).try_for_each(|(program, compiler)| {
                        sender.send((program, compiler, settings.run(bench, program, compiler))).ok()
                    })
                });
            }
            for (done, (program, compiler, trial)) in (1..).zip(receiver) {
                let title = format!("{} under {compiler:?}", program.name());
                let summary = trial.and_then(|trial| {
                    let summary = summarise(&trial);
                    let (group, figures) = (program.group, trial.figures);
                    results.add(Row { program: program.name(), group, compiler, figures })?;
                    Ok(summary)
                });
                match summary {
                    Ok(summary) => eprintln!("[{done}/{total}] {title}: {summary}"),
                    Err(error) => {
                        eprintln!("[{done}/{total}] {title} failed: {error:#}");
                        results.failures.push(format!("{title}: {error:#}"));
                    }
                }
            }
        });
        let position = |row: &Row| self.programs.iter().position(|program| program.name() == row.program);
        results.rows.sort_by_key(|row| (position(row), row.compiler));
        Ok(results)
    }

    fn borrow(&self, path: &Path, conditions: &Conditions, edition: &str) -> Result<Vec<Row>> {
        let mut earlier = Results::read(path, conditions)?;
        if earlier.edition != edition {
            eprintln!("warning: the programs have changed since {} was measured", path.display());
        }
        earlier.rows.retain(|row| {
            let is_wanted = self.programs.iter().any(|program| program.name() == row.program);
            is_wanted && row.compiler != Compiler::Seaway && !self.compilers.contains(&row.compiler)
        });
        Ok(earlier.rows)
    }
}

/// How many of Seaway's failures to show for one launch.
const MOST_FAILURES: usize = 3;

pub(crate) fn summarise(trial: &Trial) -> String {
    let Figures { instructions, nanoseconds, warm_up_iterations, launch_seconds, .. } = &trial.figures;
    let cost = match median(instructions) {
        Some(count) => format!("{count:.0} instructions"),
        None => format!("{:.0} ns", median(nanoseconds).unwrap_or_default()),
    };
    let mut text = format!("{cost} after {warm_up_iterations} iterations, in {:.1} s", launch_seconds[0]);
    text.extend(trial.failures.iter().take(MOST_FAILURES).map(|failure| format!("\n    {failure}")));
    if trial.failures.len() > MOST_FAILURES {
        text += &format!("\n    and {} more", trial.failures.len() - MOST_FAILURES);
    }
    text
}
