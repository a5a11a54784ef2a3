//! Runs a range of programs in batches, on several threads.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::ProgressBar;

use crate::finding::{Finding, Suspect};
use crate::fragment::Fragment;
use crate::jvm::{Jvms, Oracle};
use crate::lab::Lab;
use crate::mode::Mode;
use crate::program::{Language, Program};
use crate::subject::Subject;
use crate::verdict::{Failure, Verdict};

/// What to run. The seed and a program's index decide the program; with the batch size they decide its VM options.
#[derive(Clone, Debug)]
pub struct Campaign {
    pub seed: u64,
    pub programs: Range<u64>,
    /// `None` for both.
    pub language: Option<Language>,
    /// The programs in one launch. Not zero.
    pub batch_size: u64,
    pub jobs: usize,
    pub oracle: Oracle,
    pub host_jdk: Option<PathBuf>,
    /// The campaign stops once it has this many findings.
    pub max_findings: usize,
    /// The most rounds of reduction for each finding. A round is one or two launches.
    pub reduction_rounds: u32,
    /// Text to run in place of each program's own, such as that of a finding.
    pub source: Option<String>,
    /// Each finding gets a directory in this one.
    pub findings_directory: PathBuf,
}

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub programs: u64,
    /// The programs whose compiled code was entered at a normal entry. Only Seaway counts entries.
    pub entered_normally: u64,
    pub entered_by_osr: u64,
    pub compilations: usize,
    pub failures: u64,
    /// One for each failure, except that failed assertions and failures to compile share one for each reason.
    pub findings: Vec<Finding>,
    pub elapsed: Duration,
}

impl Summary {
    /// Whether so much of the compiler's code ran that agreeing with the interpreter means something.
    pub fn exercised_the_compiler(&self) -> bool {
        self.entered_normally * 4 >= self.programs * 3 && self.entered_by_osr * 2 >= self.programs
    }
}

/// What the threads share.
struct State {
    unstarted: Range<u64>,
    summary: Summary,
    /// The failures that have a finding, or will have once they are reduced.
    claimed: Vec<Failure>,
}

impl Campaign {
    /// Findings are also printed above `progress` as they come. An error is the fuzzer's own, or its machine's.
    pub fn run(&self, subject: &Subject, progress: &ProgressBar) -> Result<Summary> {
        let start = Instant::now();
        let lab = Lab::new(Jvms::locate(subject, self.oracle, self.host_jdk.as_deref())?)?;
        let state =
            State { unstarted: self.programs.clone(), summary: Summary::default(), claimed: Vec::new() };
        let runner = Runner { campaign: self, lab: &lab, state: Mutex::new(state), progress };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs).map(|_| scope.spawn(|| runner.work())).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
        })?;
        Ok(Summary { elapsed: start.elapsed(), ..runner.with_state(|state| state.summary.clone()) })
    }
}

struct Runner<'a> {
    campaign: &'a Campaign,
    lab: &'a Lab<'a>,
    state: Mutex<State>,
    progress: &'a ProgressBar,
}

impl Runner<'_> {
    fn work(&self) -> Result<()> {
        while let Some(indices) = self.next_batch() {
            // An error stops the other threads too.
            self.run_batch(indices).inspect_err(|_| self.with_state(|state| state.unstarted = 0..0))?;
        }
        Ok(())
    }

    /// Batches start at multiples of their size, so a program has the same options wherever a campaign begins.
    fn next_batch(&self) -> Option<Range<u64>> {
        let size = self.campaign.batch_size;
        let indices = self.with_state(|state| {
            let Range { start, end } = state.unstarted;
            state.unstarted.start = end.min((start - start % size).saturating_add(size));
            start..state.unstarted.start
        });
        (!indices.is_empty() && !self.has_enough()).then_some(indices)
    }

    fn run_batch(&self, indices: Range<u64>) -> Result<()> {
        let Campaign { seed, language, batch_size, reduction_rounds, .. } = *self.campaign;
        let mode = Mode::of_batch(self.lab.jvms.release, seed, indices.start / batch_size);
        let mut programs: Vec<_> = indices.map(|index| Program::generate(seed, index, language)).collect();
        if let Some(source) = &self.campaign.source {
            programs.iter_mut().for_each(|program| program.tree = Fragment::verbatim(source));
        }
        let batch = self.lab.prepare(programs, mode)?;
        let mut next = 0;
        while next < batch.programs.len() && !self.has_enough() {
            let launched_from = next;
            for verdict in batch.judge(launched_from..batch.programs.len())? {
                if let Some(failure) = self.record(verdict) {
                    let name = format!("{seed}-{}", batch.programs[next].name);
                    self.progress.set_message(format!("reducing {name}"));
                    let suspect = Suspect { batch: &batch, launched_from, index: next, failure };
                    let directory = self.campaign.findings_directory.join(name);
                    let finding = suspect.investigate(self.lab, reduction_rounds, directory)?;
                    self.progress.set_message("");
                    self.progress.suspend(|| println!("{finding}\n"));
                    self.with_state(|state| state.summary.findings.push(finding));
                }
                next += 1;
            }
        }
        Ok(())
    }

    /// Counts a verdict, and gives its failure if that deserves a finding.
    fn record(&self, verdict: Verdict) -> Option<Failure> {
        self.progress.inc(1);
        self.with_state(|State { summary, claimed, .. }| {
            summary.programs += 1;
            summary.entered_normally += u64::from(verdict.entered_normally);
            summary.entered_by_osr += u64::from(verdict.entered_by_osr);
            summary.compilations += verdict.compilations;
            let failure = verdict.failure?;
            summary.failures += 1;
            let is_known = failure.gist().is_some() && claimed.iter().any(|known| known.resembles(&failure));
            if is_known || claimed.len() >= self.campaign.max_findings {
                return None;
            }
            claimed.push(failure.clone());
            Some(failure)
        })
    }

    fn has_enough(&self) -> bool {
        self.with_state(|state| state.claimed.len() >= self.campaign.max_findings)
    }

    fn with_state<T>(&self, action: impl FnOnce(&mut State) -> T) -> T {
        action(&mut self.state.lock().expect("a worker panicked"))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { programs, entered_normally, entered_by_osr, compilations, failures, .. } = self;
        write!(f, "{programs} programs in {:.0} s, of which {failures} failed.", self.elapsed.as_secs_f64())?;
        if *compilations > 0 {
            write!(f, " {compilations} compilations;")?;
            write!(f, " {entered_normally} programs entered at a normal entry and {entered_by_osr} by OSR.")?;
        }
        Ok(())
    }
}
