//! What has been compiled and where it has trapped, shared by all compile threads.
//!
//! A trap logs only its return address. Code can trap before its address has reached us, and a dead method's addresses
//! are reused. So an installation holds the lock from a last look at the log until its sites are known: whatever is
//! logged before belongs to the old code, and nobody reads what is logged after until the new code is registered.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use seaway_vm::{Bci, Failure, MethodId, Speculation};

use crate::shared_file::SharedFile;
use crate::{Compilation, Outcome, QualifiedName, Report, TrapCount};

/// How often in a row the VM may ask again for an entry whose code it could not take.
const MOST_RETRIES: u32 = 16;

pub(crate) struct History(Mutex<State>);

/// A method and the bci at which it is entered.
pub(crate) type Entry = (MethodId, Option<Bci>);

/// A place where installed code traps.
pub(crate) struct TrapSite {
    pub(crate) return_offset: u32,
    pub(crate) speculation: Speculation,
}

/// The code of one compilation, as far as traps are concerned.
pub(crate) struct Trapping {
    pub(crate) size: u32,
    pub(crate) sites: Vec<TrapSite>,
    /// Of the methods in those sites.
    pub(crate) names: FxHashMap<MethodId, QualifiedName>,
}

struct State {
    shared: SharedFile,
    records: Vec<Record>,
    entries: FxHashMap<Entry, EntryCounts>,
    /// The compilation and speculation at each return address.
    sites: BTreeMap<u64, (usize, Speculation)>,
    names: FxHashMap<MethodId, QualifiedName>,
    failures: FxHashMap<MethodId, Vec<Failure>>,
    untraced: u64,
}

struct Record {
    entry: Entry,
    compilation: Compilation,
    traps: Vec<(Speculation, u64)>,
}

#[derive(Default)]
struct EntryCounts {
    /// Without those that the stress thread invalidated.
    installations: u32,
    retries: u32,
}

impl History {
    pub(crate) fn new(shared: SharedFile) -> History {
        History(Mutex::new(State {
            shared,
            records: Vec::new(),
            entries: FxHashMap::default(),
            sites: BTreeMap::new(),
            names: FxHashMap::default(),
            failures: FxHashMap::default(),
            untraced: 0,
        }))
    }

    /// Opens a compilation's record. Gives its number, and how often the entry has been compiled before.
    pub(crate) fn begin(&self, entry: Entry, method: QualifiedName, stressed: &[u32]) -> (usize, u32) {
        let state = &mut *self.lock();
        state.drain();
        for &victim in stressed {
            let record = &mut state.records[victim as usize];
            record.compilation.stressed = true;
            let counts = state.entries.entry(record.entry).or_default();
            counts.installations = counts.installations.saturating_sub(1);
        }
        let compilation = Compilation {
            method,
            osr_bci: entry.1,
            outcome: Outcome::Abandoned,
            code_size: 0,
            bytecodes: 0,
            seconds: 0.0,
            vm_seconds: 0.0,
            entries: None,
            traps: Vec::new(),
            stressed: false,
        };
        state.records.push(Record { entry, compilation, traps: Vec::new() });
        (state.records.len() - 1, state.entries.get(&entry).map_or(0, |counts| counts.installations))
    }

    /// Runs `install`, which gives the code's address, and registers the code there.
    pub(crate) fn install<E>(
        &self,
        number: usize,
        code: Trapping,
        install: impl FnOnce() -> Result<u64, E>,
    ) -> Result<(), E> {
        let state = &mut *self.lock();
        state.drain();
        let start = install()?;
        state.sites.extract_if(start..=start + u64::from(code.size), |_, _| true).for_each(drop);
        let sites =
            code.sites.iter().map(|site| (start + u64::from(site.return_offset), (number, site.speculation)));
        state.sites.extend(sites);
        state.names.extend(code.names);
        state.entries.entry(state.records[number].entry).or_default().installations += 1;
        Ok(())
    }

    /// Closes a record, and gives its outcome: a retry too many becomes a bailout.
    pub(crate) fn finish(&self, number: usize, describe: impl FnOnce(&mut Compilation)) -> Outcome {
        let state = &mut *self.lock();
        let Record { entry, compilation, .. } = &mut state.records[number];
        describe(compilation);
        let retries = &mut state.entries.entry(*entry).or_default().retries;
        match &compilation.outcome {
            Outcome::Retry(_) if *retries < MOST_RETRIES => *retries += 1,
            Outcome::Retry(reason) => {
                compilation.outcome = Outcome::Bailout(format!("the VM kept refusing it: {reason}"))
            }
            _ => *retries = 0,
        }
        compilation.outcome.clone()
    }

    pub(crate) fn failures(&self, method: MethodId) -> Vec<Failure> {
        self.lock().failures.get(&method).cloned().unwrap_or_default()
    }

    /// Empties the log, which must happen more often than it fills.
    pub(crate) fn drain(&self) {
        self.lock().drain();
    }

    pub(crate) fn into_report(self, has_counters: bool) -> Report {
        let mut state = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        state.drain();
        let finish = |(number, Record { mut compilation, traps, .. })| {
            if has_counters && compilation.outcome == Outcome::Installed {
                compilation.entries =
                    SharedFile::counter_offset(number).and_then(|offset| state.shared.read(offset).ok());
            }
            let name = |(Speculation { method, bci, reason }, count)| TrapCount {
                method: state.names[&method].clone(),
                bci,
                reason,
                count,
            };
            compilation.traps = traps.into_iter().map(name).collect();
            compilation
        };
        let compilations = state.records.into_iter().enumerate().map(finish).collect();
        Report { compilations, lost_traps: state.shared.lost + state.untraced }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn drain(&mut self) {
        // If the log cannot be read, the compiler still stops speculating as its recompilations mount.
        for address in self.shared.drain().unwrap_or_default() {
            let Some(&(number, speculation)) = self.sites.get(&address) else {
                self.untraced += 1;
                continue;
            };
            let traps = &mut self.records[number].traps;
            if let Some((_, count)) = traps.iter_mut().find(|trap| trap.0 == speculation) {
                *count += 1;
                continue;
            }
            traps.push((speculation, 1));
            let Speculation { method, bci, reason } = speculation;
            let failures = self.failures.entry(method).or_default();
            match failures.binary_search_by_key(&(bci, reason), |failure| (failure.bci, failure.reason)) {
                Ok(index) => failures[index].count += 1,
                Err(index) => failures.insert(index, Failure { bci, reason, count: 1 }),
            }
        }
    }
}
