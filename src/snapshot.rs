//! Pins what the compiler makes of a user's methods in a directory, and says when that changes.

mod file;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use file::Pin;
use seaway_classpath::ClassPath;
use seaway_compiler::Bailout;
use seaway_compiler::print::bytecode_in_first_notation;
use seaway_compiler::typeflow::Bytecode;
use seaway_osr::Handover;
use seaway_vm::{Bci, MethodPattern, Request, Vm};

use crate::expectation::check_resolved;
use crate::export::{self, plain};
use crate::origin::{Method, OsrLoop};
use crate::{Error, Expectation, Listing, Options, Origin, Uncompiled, listing_diff};

const REMEDY: &str = "If it is meant to be gone, remove its snapshot";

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
    /// The entries that have snapshots, or else the normal entry, or of recordings all that were recorded.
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
    /// An expectation does not hold, or the method is gone, does not compile or needs a class that is missing.
    /// An update leaves the file alone.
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
        self.check_from(Origin::Classes(classes))
    }

    /// The same for classes or recordings.
    pub fn check_from(&self, origin: Origin) -> Result<Vec<Checked>, Error> {
        self.run(origin, false)
    }

    /// Writes what is missing or has changed. It removes no file, and replaces none whose entry fails.
    pub fn update(&self, classes: &ClassPath) -> Result<Vec<Checked>, Error> {
        self.update_from(Origin::Classes(classes))
    }

    /// The same for classes or recordings.
    pub fn update_from(&self, origin: Origin) -> Result<Vec<Checked>, Error> {
        self.run(origin, true)
    }

    fn run(&self, origin: Origin, is_updating: bool) -> Result<Vec<Checked>, Error> {
        let print = self.stages.clone().unwrap_or_default();
        if print.iter().any(|stage| stage == "stats") {
            return Err(Error::Usage("`stats` differ from run to run, so they cannot be pinned".to_owned()));
        }
        Options { print, disabled: self.disabled.clone(), ..Options::default() }
            .check()
            .map_err(Error::Usage)?;
        let judge = |Job { path, pin, is_new }| {
            let verdict = match self.renew(origin, &pin) {
                Err(problem) => Verdict::Failed(problem),
                Ok(fresh) if fresh == pin && !is_new => Verdict::Same,
                Ok(fresh) if is_updating => fresh.write(&path).map(|()| Verdict::Written)?,
                Ok(_) if is_new => Verdict::Missing,
                Ok(fresh) if fresh.listing == pin.listing => Verdict::Same,
                Ok(fresh) => Verdict::Changed(listing_diff::diff(&pin.text(), &fresh.text())),
            };
            let entry = pin.method + &pin.osr_loop.map(|it| format!(" at loop {it}")).unwrap_or_default();
            Ok(Checked { path, entry, verdict })
        };
        self.plan(origin)?.into_iter().map(judge).collect()
    }

    fn plan(&self, origin: Origin) -> Result<Vec<Job>, Error> {
        let known = file::read_all(&self.directory)?;
        let existing =
            |(path, pin): &(PathBuf, Pin)| Job { path: path.clone(), pin: pin.clone(), is_new: false };
        if self.only.is_none() && !known.is_empty() && self.entries == Entries::Pinned {
            return Ok(known.iter().map(existing).collect());
        }
        let methods = origin.methods(self.only.as_ref())?;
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
            let name = plain(&method.name.to_string());
            let pinned: Vec<_> = known.iter().filter(|(_, pin)| pin.method == name).collect();
            let entries = match self.entries {
                Entries::Pinned if !pinned.is_empty() => pinned.iter().map(|(_, pin)| pin.osr_loop).collect(),
                wanted => enterable(origin, method, wanted)?,
            };
            for osr_loop in entries {
                let found = pinned.iter().copied().find(|(_, pin)| pin.osr_loop == osr_loop);
                jobs.push(found.map(existing).unwrap_or_else(|| {
                    let (is_recorded, stages) = (origin.is_recorded(), vec!["ir".into()]);
                    let pin = Pin { method: name.clone(), osr_loop, is_recorded, stages, ..Pin::default() };
                    let path = pin.new_path(&self.directory, |path| taken.contains(&folded(path)));
                    taken.insert(folded(&path));
                    Job { path, pin, is_new: true }
                }));
            }
        }
        Ok(jobs)
    }

    /// The snapshot as it would be written now.
    fn renew(&self, origin: Origin, old: &Pin) -> Result<Pin, String> {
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
        let (method, osr_bci) = locate(origin, &pin)?;
        let print = pin.stages.iter().cloned().chain(["remarks".to_owned()]).collect();
        let options = Options { print, disabled: self.disabled.clone(), verify: true, ..Options::default() };
        let mut compiled = origin.compile(&method, osr_bci, &options).map_err(|it| it.to_string())?;
        if let Origin::Classes(classes) = origin {
            let causes: Vec<String> = classes.load_failures().iter().map(ToString::to_string).collect();
            check_resolved(&compiled, &causes)?;
        }
        let broken = pin.expectations.iter().filter_map(|it| it.check_report(&compiled.report).err());
        let broken: Vec<String> = broken.collect();
        if !broken.is_empty() {
            return Err(broken.join("\n"));
        }
        let wanted = Options { print: pin.stages.clone(), ..Options::default() };
        compiled.listings.retain(|listing| wanted.prints(&listing.stage));
        let listing = file::tidy(&export::stages(&compiled.listings));
        let is_stored = |listing: &String| file::read_alike(listing, &old.listing);
        if !is_stored(&listing)
            && !in_first_notation(origin, &method, compiled.listings).iter().any(is_stored)
        {
            pin.listing = listing;
        }
        Ok(pin)
    }
}

/// A loop that has no entry is passed over, unless it was asked for by name.
fn enterable(origin: Origin, method: &Method, wanted: Entries) -> Result<Vec<OsrLoop>, Error> {
    let mut entries = Vec::new();
    for entry in method.entries(wanted)? {
        let osr_bci = method.bci_of(entry).flatten();
        let refusal = |vm: &dyn Vm, request: Request| Handover::new(vm, request.method, osr_bci?).err();
        match origin.with_vm(method, refusal).ok().flatten().filter(Bailout::is_bad_bci) {
            None => entries.push(entry),
            Some(_) if wanted == Entries::All => {}
            Some(bailout) => {
                let (method, failure) = (method.name.to_string(), bailout.into());
                return Err(Error::Uncompiled(Uncompiled { method, osr_bci, failure }));
            }
        }
    }
    Ok(entries)
}

/// The method and the bci that a snapshot is of.
fn locate(origin: Origin, pin: &Pin) -> Result<(Method, Option<Bci>), String> {
    if pin.is_recorded != origin.is_recorded() {
        let made_from = if pin.is_recorded { "a recording" } else { "classes" };
        return Err(format!(
            "it was made from {made_from}, so check it against {made_from}; give each input its own --dir"
        ));
    }
    let gone = if pin.is_recorded { "The VM did not compile it in the run that was recorded. " } else { "" };
    let pattern: MethodPattern = pin.method.parse().map_err(|error| format!("{error}"))?;
    let methods = origin.methods(Some(&pattern)).map_err(|error| format!("{error}\n{gone}{REMEDY}"))?;
    let method = methods.into_iter().next().ok_or_else(|| format!("the method has no bytecode. {REMEDY}"))?;
    let osr_bci = method.bci_of(pin.osr_loop).ok_or_else(|| match pin.osr_loop {
        Some(number) if !pin.is_recorded => format!("the method has no loop {number}. {REMEDY}"),
        _ => format!("only other entries of the method were recorded. {REMEDY}"),
    })?;
    Ok((method, osr_bci))
}

/// The listing as release 0.1.0 would have stored it, if it has bytecode, which that release spelt in its own way.
fn in_first_notation(origin: Origin, method: &Method, mut listings: Vec<Listing>) -> Option<String> {
    let listing = listings.iter_mut().find(|listing| listing.stage == "bytecode")?;
    let spell =
        |vm: &dyn Vm, request| Bytecode::new(vm, &request).map(|code| bytecode_in_first_notation(&code));
    listing.text = origin.with_vm(method, spell).ok()?.ok()?;
    Some(file::tidy(&export::stages(&listings)))
}
