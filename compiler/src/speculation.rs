//! When a bet may be made. One that has been lost is not made again, so no program deoptimises without end.

use seaway_vm::{Action, ClassId, InitState, Reason, Speculation};

use crate::ir::{Graph, Position, TrapId, TrapSite};

/// After this many of a method's sites have failed for one reason, the rest are not tried one by one.
const MAX_FAILED_SITES: usize = 6;
/// Branches come to life one by one as a program warms up, and each such failure corrects the profile.
const MAX_FAILED_BRANCHES: usize = 16;
/// After this many compilations of one entry, only what has no slow path may trap.
const MAX_RECOMPILATIONS: u32 = 24;

impl Graph<'_> {
    pub(crate) fn may_speculate(&mut self, position: Position, reason: Reason) -> bool {
        let body = self.parsed.scopes[position.scope].code.body;
        let mut failures = body.failures.iter().filter(|failure| failure.reason == reason);
        let most = if reason == Reason::UntakenBranch { MAX_FAILED_BRANCHES } else { MAX_FAILED_SITES };
        self.request.recompilations < MAX_RECOMPILATIONS
            && failures.clone().count() < most
            && failures.all(|failure| failure.bci != position.bci)
            && !self.stress_chooses(6)
    }

    /// Whether the code at a position may use a class with no check.
    pub(crate) fn is_ready(&self, position: Position, class: ClassId) -> bool {
        // A static method runs only once its class is initialised, or on the thread that is initialising it.
        let method = self.parsed.scopes[position.scope].code.method;
        (method.is_static && method.holder == class) || self.vm.init_state(class) == InitState::Initialized
    }

    pub(crate) fn trap_site(&mut self, position: Position, reason: Reason, action: Action) -> TrapId {
        let speculation =
            Speculation { method: self.scopes[position.scope].method, bci: position.bci, reason };
        self.traps.push(TrapSite { speculation, action })
    }

    pub(crate) fn stress_chooses(&mut self, one_in: u32) -> bool {
        self.parsed.stress.as_mut().is_some_and(|random| random.u32(..one_in) == 0)
    }
}
