//! Pins what the compiler makes of a user's methods in a directory, and says when that changes.

mod diff;
mod file;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use file::Pin;
use seaway_classpath::{ClassPath, InputMethod};
use seaway_vm::{Bci, MethodPattern};

use crate::export::{self, plain};
use crate::{Compiled, Error, Expectation, Options};

/// Which snapshots to check, and what to ask of them.
///
/// ```
/// use seaway::{Input, Snapshots, Verdict};
///
/// let classes = Input::new("examples/Ledger.java").open()?;
/// let directory = tempfile::tempdir()?;
/// let mut snapshots = Snapshots::new(directory.path());
/// snapshots.only = Some("Ledger::total".parse()?);
/// assert_eq!(snapshots.check(&classes)?[0].verdict, Verdict::Missing);
/// assert_eq!(snapshots.update(&classes)?[0].verdict, Verdict::Written);
/// assert_eq!(snapshots.check(&classes)?[0].verdict, Verdict::Same);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Snapshots {
    pub directory: PathBuf,
    /// With `None`, whatever the directory has, or every method if it has nothing.
    pub only: Option<MethodPattern>,
    pub entries: Entries,
    /// What to list, in place of what each snapshot has. A new one has `ir`. With none, only expectations are pinned.
    pub stages: Option<Vec<String>>,
    /// Expectations to add to those that each snapshot has.
    pub expectations: Vec<Expectation>,
    /// The passes to leave out.
    pub disabled: Vec<String>,
}

/// Which entries of a method are meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Entries {
    /// The entries that have snapshots, or else the normal entry.
    #[default]
    Pinned,
    /// The normal entry, and an OSR entry at every loop header.
    All,
    /// The OSR entry at this loop header.
    At(Bci),
}

/// What was found for one entry.
#[derive(Clone, Debug)]
pub struct Checked {
    pub path: PathBuf,
    /// The method, and the loop of an OSR entry.
    pub entry: String,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Same,
    /// An update has made or changed the file.
    Written,
    Missing,
    /// It differs from its snapshot, as this diff shows.
    Changed(String),
    /// An expectation does not hold, or the method is gone or does not compile. An update leaves the file alone.
    Failed(String),
}

impl Verdict {
    pub fn is_success(&self) -> bool {
        matches!(self, Verdict::Same | Verdict::Written)
    }
}

struct Job {
    path: PathBuf,
    pin: Pin,
    is_new: bool,
}

impl Snapshots {
    pub fn new(directory: impl Into<PathBuf>) -> Snapshots {
        Snapshots { directory: directory.into(), ..Snapshots::default() }
    }

    /// Writes nothing.
    pub fn check(&self, classes: &ClassPath) -> Result<Vec<Checked>, Error> {
        self.run(classes, false)
    }

    /// Writes what is missing or has changed. It removes no file, and replaces none whose entry fails.
    pub fn update(&self, classes: &ClassPath) -> Result<Vec<Checked>, Error> {
        self.run(classes, true)
    }

    fn run(&self, classes: &ClassPath, is_updating: bool) -> Result<Vec<Checked>, Error> {
        let print = self.stages.clone().unwrap_or_default();
        if print.iter().any(|stage| stage == "stats") {
            return Err(Error::Usage("`stats` differ from run to run, so they cannot be pinned".to_owned()));
        }
        Options { print, disabled: self.disabled.clone(), ..Options::default() }
            .check()
            .map_err(Error::Usage)?;
        let judge = |Job { path, pin, is_new }| {
            let verdict = match self.renew(classes, &pin) {
                Err(problem) => Verdict::Failed(problem),
                Ok(fresh) if fresh == pin && !is_new => Verdict::Same,
                Ok(fresh) if is_updating => fresh.write(&path).map(|()| Verdict::Written)?,
                Ok(_) if is_new => Verdict::Missing,
                Ok(fresh) if fresh.listing == pin.listing => Verdict::Same,
                Ok(fresh) => Verdict::Changed(diff::diff(&pin.text(), &fresh.text())),
            };
            let entry = pin.method + &pin.osr_loop.map(|it| format!(" at loop {it}")).unwrap_or_default();
            Ok(Checked { path, entry, verdict })
        };
        self.plan(classes)?.into_iter().map(judge).collect()
    }

    fn plan(&self, classes: &ClassPath) -> Result<Vec<Job>, Error> {
        let known = file::read_all(&self.directory)?;
        let existing =
            |(path, pin): &(PathBuf, Pin)| Job { path: path.clone(), pin: pin.clone(), is_new: false };
        let mut methods = match &self.only {
            Some(pattern) => classes.find(pattern)?,
            None if !known.is_empty() && self.entries == Entries::Pinned => {
                return Ok(known.iter().map(existing).collect());
            }
            None => classes.find(&"*".parse().expect("it is a pattern"))?,
        };
        methods.retain(|method| !method.code().is_empty());
        if methods.is_empty() {
            return Err(Error::Usage(
                "no method that matches has bytecode, so there is nothing to pin".to_owned(),
            ));
        }
        // Some file systems ignore case.
        let folded = |path: &Path| path.to_string_lossy().to_lowercase();
        let mut taken: HashSet<String> = known.iter().map(|(path, _)| folded(path)).collect();
        let mut jobs = Vec::new();
        for method in &methods {
            let name = plain(&method.name().to_string());
            let pinned: Vec<_> = known.iter().filter(|(_, pin)| pin.method == name).collect();
            for osr_loop in self.loops(method, pinned.iter().map(|(_, pin)| pin.osr_loop).collect())? {
                let found = pinned.iter().copied().find(|(_, pin)| pin.osr_loop == osr_loop);
                jobs.push(found.map(existing).unwrap_or_else(|| {
                    let pin =
                        Pin { method: name.clone(), osr_loop, stages: vec!["ir".into()], ..Pin::default() };
                    let path = pin.new_path(&self.directory, |path| taken.contains(&folded(path)));
                    taken.insert(folded(&path));
                    Job { path, pin, is_new: true }
                }));
            }
        }
        Ok(jobs)
    }

    fn loops(&self, method: &InputMethod, pinned: Vec<Option<usize>>) -> Result<Vec<Option<usize>>, Error> {
        let headers = method.loop_headers()?;
        Ok(match self.entries {
            Entries::Pinned if pinned.is_empty() => vec![None],
            Entries::Pinned => pinned,
            Entries::All => [None].into_iter().chain((1..=headers.len()).map(Some)).collect(),
            Entries::At(bci) => {
                let index = headers.iter().position(|&header| header == bci).ok_or_else(|| {
                    Error::Usage(format!(
                        "{} has no loop header at bci {bci}; it has {headers:?}",
                        method.name()
                    ))
                })?;
                vec![Some(index + 1)]
            }
        })
    }

    /// The snapshot as it would be written now.
    fn renew(&self, classes: &ClassPath, old: &Pin) -> Result<Pin, String> {
        let mut pin = old.clone();
        pin.stages = self.stages.clone().unwrap_or(pin.stages);
        for expectation in &self.expectations {
            if !pin.expectations.contains(expectation) {
                pin.expectations.push(*expectation);
            }
        }
        if pin.stages.is_empty() && pin.expectations.is_empty() {
            return Err("it has no stage and no expectation, so it would pin nothing".to_owned());
        }
        let mut compiled = self.compile(classes, &pin)?;
        let broken = pin.expectations.iter().filter_map(|expectation| {
            let problem = expectation.check(&compiled.report.counts).err()?;
            Some(problem + &explain(&compiled, expectation.thing()))
        });
        let broken: Vec<String> = broken.collect();
        if !broken.is_empty() {
            return Err(broken.join("\n"));
        }
        let wanted = Options { print: pin.stages.clone(), ..Options::default() };
        compiled.listings.retain(|listing| wanted.prints(&listing.stage));
        pin.listing = export::stages(&compiled.listings);
        Ok(pin)
    }

    fn compile(&self, classes: &ClassPath, pin: &Pin) -> Result<Compiled, String> {
        const REMEDY: &str = "If it is meant to be gone, remove its snapshot";
        let pattern: MethodPattern = pin.method.parse().map_err(|error| format!("{error}"))?;
        let method = classes.choose(&pattern).map_err(|error| format!("{error}\n{REMEDY}"))?;
        let headers = method.loop_headers().map_err(|error| error.to_string())?;
        let header = |number: usize| {
            headers
                .get(number - 1)
                .copied()
                .ok_or_else(|| format!("the method has no loop {number}. {REMEDY}"))
        };
        let print = pin.stages.iter().cloned().chain(["remarks".to_owned()]).collect();
        let options = Options { print, disabled: self.disabled.clone(), verify: true, ..Options::default() };
        crate::compile(classes, &method, pin.osr_loop.map(header).transpose()?, &options)
            .map_err(|it| it.to_string())
    }
}

/// The remarks on the things of one kind that are still in the code.
fn explain(compiled: &Compiled, thing: &str) -> String {
    let report = &compiled.report;
    let is_meant = |subject: &str| match thing {
        "check" => !matches!(subject, "call" | "load" | "store" | "allocation" | "lock" | "loop" | "branch"),
        _ => subject == thing,
    };
    let stays = |outcome: &str| !matches!(outcome, "removed" | "inlined" | "expanded" | "merged" | "hoisted");
    let remarks = report.remarks.iter().filter(|remark| is_meant(&remark.subject) && stays(&remark.outcome));
    let describe = |remark: &seaway_compiler::report::RemarkView| {
        let place =
            report.line(remark.at).map_or(format!("bci {}", remark.at.bci), |line| format!("line {line}"));
        let what = format!("{} {}", remark.subject, remark.detail);
        let method = &report.method_of(remark.at.scope).name;
        format!(
            "\n  {}",
            plain(&format!("{method}, {place}: {} {}: {}", what.trim_end(), remark.outcome, remark.reason))
        )
    };
    remarks.map(describe).collect()
}
