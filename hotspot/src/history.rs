//! What has been compiled and where it has trapped, shared by all compile threads.
//!
//! A trap logs only its return address. Code can trap before its address has reached us, and a dead method's addresses
//! are reused. So an installation holds the lock from a last look at the log until its sites are known: whatever is
//! logged before belongs to the old code, and nobody reads what is logged after until the new code is registered.
//!
//! Only the report may grow with the length of a run. The rest is bounded by the loaded methods and the code cache.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use seaway_vm::{Bci, Failure, MethodId, Speculation};

use crate::shared_file::SharedFile;
use crate::{Compilation, DetailedCompilation, DetailedReport, Outcome, QualifiedName, TrapCount};

/// How often in a row the VM may ask again for an entry whose code it could not take.
const MOST_RETRIES: u32 = 16;
/// After this many, an entry is left to C1, whose code throws an `OutOfMemoryError` without deoptimising.
const MOST_FAILED_ALLOCATIONS: u32 = 50;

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
    /// The return offsets of the calls that trap if the heap has no room.
    pub(crate) allocations: Vec<u32>,
    /// Of the methods in those sites.
    pub(crate) names: FxHashMap<MethodId, QualifiedName>,
}

struct State {
    shared: SharedFile,
    keeps_only_faults: bool,
    /// By number.
    records: BTreeMap<usize, Record>,
    next_number: usize,
    entries: FxHashMap<Entry, EntryCounts>,
    /// By the address of the first instruction.
    installed: BTreeMap<u64, Installed>,
    failures: FxHashMap<MethodId, Vec<Failure>>,
    untraced: u64,
}

struct Record {
    entry: Entry,
    compile_id: u32,
    address: Option<u64>,
    is_open: bool,
    compilation: Compilation,
}

struct Installed {
    number: usize,
    entry: Entry,
    code: Trapping,
    /// In the order of the compilation's `traps`.
    failed: Vec<Speculation>,
}

#[derive(Default)]
struct EntryCounts {
    /// Without those that the stress thread invalidated.
    installations: u32,
    retries: u32,
    failed_allocations: u32,
}

impl History {
    pub(crate) fn new(shared: SharedFile, keeps_only_faults: bool) -> History {
        History(Mutex::new(State {
            shared,
            keeps_only_faults,
            records: BTreeMap::new(),
            next_number: 0,
            entries: FxHashMap::default(),
            installed: BTreeMap::new(),
            failures: FxHashMap::default(),
            untraced: 0,
        }))
    }

    /// Opens a compilation's record. Gives its number, and how often the entry has been compiled before.
    pub(crate) fn begin(
        &self,
        entry: Entry,
        compile_id: u32,
        method: QualifiedName,
        stressed: &[u32],
    ) -> (usize, u32) {
        let state = &mut *self.lock();
        state.drain();
        for &victim in stressed {
            let Some(record) = state.records.get_mut(&(victim as usize)) else { continue };
            record.compilation.stressed = true;
            if let Some(counts) = state.entries.get_mut(&record.entry) {
                counts.installations = counts.installations.saturating_sub(1);
            }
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
        let number = state.next_number;
        state.next_number += 1;
        state.records.insert(number, Record { entry, compile_id, address: None, is_open: true, compilation });
        (number, state.entries.get(&entry).map_or(0, |counts| counts.installations))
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
        let end = start + u64::from(code.size);
        while let Some((&older, it)) = state.installed.range(..end).next_back()
            && older + u64::from(it.code.size) > start
        {
            state.installed.remove(&older);
        }
        let record = state.records.get_mut(&number).expect("it is open");
        record.address = Some(start);
        let entry = record.entry;
        state.installed.insert(start, Installed { number, entry, code, failed: Vec::new() });
        state.entries.entry(entry).or_default().installations += 1;
        Ok(())
    }

    /// Closes a record, and gives its outcome: a retry too many becomes a bailout.
    pub(crate) fn finish(&self, number: usize, describe: impl FnOnce(&mut Compilation)) -> Outcome {
        let state = &mut *self.lock();
        let Record { entry, compilation, is_open, .. } = state.records.get_mut(&number).expect("it is open");
        *is_open = false;
        describe(compilation);
        let retries = &mut state.entries.entry(*entry).or_default().retries;
        match &compilation.outcome {
            Outcome::Retry(_) if *retries < MOST_RETRIES => *retries += 1,
            Outcome::Retry(reason) => {
                compilation.outcome = Outcome::Bailout(format!("the VM kept refusing it: {reason}"))
            }
            _ => *retries = 0,
        }
        let outcome = compilation.outcome.clone();
        if state.keeps_only_faults && !matches!(outcome, Outcome::Fault(_)) {
            state.records.remove(&number);
        }
        outcome
    }

    /// Drops all but the report's lines for methods that have been unloaded.
    pub(crate) fn forget(&self, methods: &[MethodId]) {
        let unloaded: FxHashSet<_> = methods.iter().collect();
        let state = &mut *self.lock();
        state.drain();
        state.entries.retain(|(method, _), _| !unloaded.contains(method));
        state.installed.retain(|_, it| !unloaded.contains(&it.entry.0));
        state.failures.retain(|method, _| !unloaded.contains(method));
    }

    pub(crate) fn keeps_failing_to_allocate(&self, entry: Entry) -> bool {
        self.lock().entries.get(&entry).is_some_and(|it| it.failed_allocations >= MOST_FAILED_ALLOCATIONS)
    }

    pub(crate) fn failures(&self, method: MethodId) -> Vec<Failure> {
        self.lock().failures.get(&method).cloned().unwrap_or_default()
    }

    /// Empties the log, which must happen more often than it fills.
    pub(crate) fn drain(&self) {
        self.lock().drain();
    }

    /// Of the compilations that have ended so far.
    pub(crate) fn report(&self, has_counters: bool) -> DetailedReport {
        let state = &mut *self.lock();
        state.drain();
        let describe = |(&number, record): (&usize, &Record)| {
            let mut compilation = record.compilation.clone();
            if has_counters && compilation.outcome == Outcome::Installed {
                compilation.entries =
                    SharedFile::counter_offset(number).and_then(|offset| state.shared.read(offset).ok());
            }
            let address = record.address.map(|address| format!("{address:#018x}"));
            DetailedCompilation { compilation, compile_id: record.compile_id, address }
        };
        let compilations = state.records.iter().filter(|(_, record)| !record.is_open).map(describe).collect();
        DetailedReport { compilations, lost_traps: state.shared.lost + state.untraced }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn drain(&mut self) {
        // If the log cannot be read, the compiler still stops speculating as its recompilations mount.
        for address in self.shared.drain().unwrap_or_default() {
            if self.trace(address).is_none() {
                self.untraced += 1;
            }
        }
    }

    /// Counts one trap, if any code has a site with this return address.
    fn trace(&mut self, address: u64) -> Option<()> {
        let (start, installed) = self.installed.range_mut(..address).next_back()?;
        let offset = u32::try_from(address - start).ok()?;
        if installed.code.allocations.contains(&offset) {
            let counts = self.entries.entry(installed.entry).or_default();
            counts.failed_allocations = counts.failed_allocations.saturating_add(1);
            return Some(());
        }
        let site = installed.code.sites.iter().find(|it| it.return_offset == offset)?;
        let speculation @ Speculation { method, bci, reason } = site.speculation;
        let traps = self.records.get_mut(&installed.number).map(|record| &mut record.compilation.traps);
        if let Some(index) = installed.failed.iter().position(|&it| it == speculation) {
            if let Some(traps) = traps {
                traps[index].count += 1;
            }
            return Some(());
        }
        installed.failed.push(speculation);
        if let Some(traps) = traps {
            traps.push(TrapCount { method: installed.code.names[&method].clone(), bci, reason, count: 1 });
        }
        let failures = self.failures.entry(method).or_default();
        match failures.binary_search_by_key(&(bci, reason), |failure| (failure.bci, failure.reason)) {
            Ok(index) => failures[index].count += 1,
            Err(index) => failures.insert(index, Failure { bci, reason, count: 1 }),
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use seaway_vm::Reason;

    use super::*;

    /// Installs 64 bytes with one trap, which then happens.
    fn compile_and_trap(history: &History, method: MethodId, start: u64) {
        let name = QualifiedName { class: "Plugin".into(), name: "run".into(), descriptor: "()V".into() };
        let (number, _) = history.begin((method, None), 1, name.clone(), &[]);
        let speculation = Speculation { method, bci: 3, reason: Reason::TypeProfile };
        let sites = vec![TrapSite { return_offset: 64, speculation }];
        let code = Trapping {
            size: 64,
            sites,
            allocations: Vec::new(),
            names: [(method, name)].into_iter().collect(),
        };
        history.install(number, code, || Ok::<_, ()>(start)).unwrap();
        history.finish(number, |compilation| compilation.outcome = Outcome::Installed);
        assert_eq!(history.lock().trace(start + 64), Some(()));
    }

    #[test]
    fn nothing_stays_of_unloaded_methods_or_overwritten_code() {
        let history = History::new(SharedFile::create().unwrap(), true);
        let (kept, unloaded) = (MethodId(0), MethodId(1));
        compile_and_trap(&history, unloaded, 0x1000);
        for start in [0x1040, 0x1060, 0x1040] {
            compile_and_trap(&history, kept, start);
        }
        assert_eq!(history.failures(unloaded).len(), 1);
        history.forget(&[unloaded]);
        assert_eq!(history.failures(kept)[0].count, 3);
        let State { records, entries, installed, failures, .. } = &*history.lock();
        assert_eq!([records.len(), entries.len(), installed.len(), failures.len()], [0, 1, 1, 1]);
    }
}
