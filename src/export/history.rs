//! Reads from a run's recordings which compilation replaced which, and after what traps.
//!
//! No recording says so. But each has the traps of its code, and how often each speculation of its methods had failed
//! when it was made. So a trap is blamed if its count rose before the same entry was next compiled. Counts are kept by
//! bytecode, so a trap in an inlined method may have been met by other code that inlined it too.

use std::collections::BTreeMap;

use seaway_vm::code::SiteKind;
use seaway_vm::recording::{Outcome, Recording};
use seaway_vm::{Action, Bci, Body, MethodId, Speculation, Vm};
use serde::Serialize;

/// A speculation by name, since ids mean nothing outside their run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Trap {
    method: String,
    bci: Bci,
    line: Option<u32>,
    reason: &'static str,
}

/// What a history needs of one recording.
#[derive(Clone, Debug, Default)]
pub(super) struct Summary {
    pub method: String,
    pub osr_bci: Option<Bci>,
    pub recompilations: u32,
    /// The traps that would cost this code its life, each with how often it had failed before.
    traps: BTreeMap<Trap, u32>,
    failures: Vec<(Trap, u32)>,
}

/// Indices are those of the summaries.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Fate {
    pub replaces: Option<usize>,
    /// What failed in this code before it was replaced.
    pub traps: Vec<Trap>,
}

impl Summary {
    pub(super) fn of(recording: &Recording) -> Summary {
        let (vm, request): (&dyn Vm, _) = (recording, recording.request());
        let (methods, sites) = match recording.outcome() {
            Outcome::Compiled(code) => (&code.methods[..], &code.sites[..]),
            _ => (std::slice::from_ref(&request.method), &[][..]),
        };
        let name = |method: MethodId| vm.method_name(method) + &vm.method(method).descriptor;
        let counted = |Speculation { method, bci, reason }, body: &Body| {
            let line = body.lines.iter().filter(|line| line.0 <= bci).max().map(|line| line.1);
            let failure = body.failures.iter().find(|it| (it.bci, it.reason) == (bci, reason));
            (
                Trap { method: name(method), bci, line, reason: reason.name() },
                failure.map_or(0, |it| it.count),
            )
        };
        let traps = sites.iter().filter_map(|site| match site.kind {
            SiteKind::Trap { speculation, action, .. } if action != Action::Keep => {
                Some(counted(speculation, vm.body(speculation.method)?))
            }
            _ => None,
        });
        let bodies = methods.iter().filter_map(|&method| Some((method, vm.body(method)?)));
        let failures = bodies.flat_map(|(method, body)| {
            body.failures.iter().map(move |it| (Speculation { method, bci: it.bci, reason: it.reason }, body))
        });
        Summary {
            method: name(request.method),
            osr_bci: request.osr_bci,
            recompilations: request.recompilations,
            traps: traps.collect(),
            failures: failures.map(|(speculation, body)| counted(speculation, body)).collect(),
        }
    }
}

/// The fate of each compilation, given in the order in which they were made.
pub(super) fn fates(summaries: &[&Summary]) -> Vec<Fate> {
    let mut fates = vec![Fate::default(); summaries.len()];
    let mut latest = BTreeMap::new();
    for (index, summary) in summaries.iter().enumerate() {
        // Going by the count keeps other runs and other class loaders apart, as far as anything can.
        let entry = |recompilations| (&summary.method, summary.osr_bci, recompilations);
        latest.insert(entry(summary.recompilations), index);
        let Some(&earlier) = summary.recompilations.checked_sub(1).and_then(|it| latest.get(&entry(it)))
        else {
            continue;
        };
        // The new code may no longer inline the method that trapped, and then only others know its count.
        let since = summaries[earlier + 1..=index].iter().flat_map(|it| &it.failures);
        let has_risen =
            |(trap, count): &&(Trap, u32)| summaries[earlier].traps.get(trap).is_some_and(|it| count > it);
        let mut traps: Vec<Trap> = since.filter(has_risen).map(|(trap, _)| trap.clone()).collect();
        traps.sort();
        traps.dedup();
        fates[index].replaces = Some(earlier);
        fates[earlier].traps = traps;
    }
    fates
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trap(bci: Bci) -> Trap {
        Trap { method: "A::inlined()V".into(), bci, line: None, reason: "null-check" }
    }

    fn summary(method: &str, recompilations: u32, traps: &[(Bci, u32)], failures: &[(Bci, u32)]) -> Summary {
        let counted = |&(bci, count): &(Bci, u32)| (trap(bci), count);
        Summary {
            method: method.into(),
            osr_bci: None,
            recompilations,
            traps: traps.iter().map(counted).collect(),
            failures: failures.iter().map(counted).collect(),
        }
    }

    #[test]
    fn only_a_trap_of_the_old_code_whose_count_rose_is_blamed() {
        let first = summary("f", 0, &[(1, 0), (2, 1), (3, 0)], &[(2, 1)]);
        let other = summary("g", 0, &[], &[(3, 1)]);
        let second = summary("f", 1, &[], &[(1, 1), (2, 1), (4, 1)]);
        let fates = fates(&[&first, &other, &second]);
        assert_eq!(fates[0].traps, [trap(1), trap(3)]);
        assert_eq!(fates.iter().map(|it| it.replaces).collect::<Vec<_>>(), [None, None, Some(0)]);
    }

    #[test]
    fn another_run_or_entry_replaces_nothing() {
        let first = summary("f", 0, &[(1, 0)], &[]);
        let again = summary("f", 0, &[], &[(1, 1)]);
        let at_loop = Summary { osr_bci: Some(7), ..summary("f", 1, &[], &[(1, 1)]) };
        assert_eq!(fates(&[&first, &again, &at_loop]), vec![Fate::default(); 3]);
    }
}
