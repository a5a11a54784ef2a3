//! When compiled code may trap, and why it cannot do so without end.
//!
//! Every trap but those of `--stress` discards its code, and the next compilation is told of it. Most traps are bets,
//! which are not made again once lost: the site gets a compiled slow path. A few stand for work that only the VM can
//! do, such as raising a linkage error. If one of those keeps happening, its method is no longer inlined or compiled.
//! [`Graph::check_traps`] holds every finished graph to this.

use seaway_vm::{Action, Body, CatchType, ClassId, Failure, InitState, Operand, Reason, Speculation};

use crate::Bailout;
use crate::ir::{Graph, Op, Position, TrapId, TrapSite};

/// After this many of a method's sites have failed for one reason, the rest are not tried one by one.
const MAX_FAILED_SITES: usize = 6;
/// Branches come to life one by one as a program warms up, and each such failure corrects the profile.
const MAX_FAILED_BRANCHES: usize = 16;
/// After this many compilations of one entry, only what has no slow path may trap.
const MAX_RECOMPILATIONS: u32 = 24;
/// Until an entry has been compiled this often, a branch that comes to life in an inlined method does not send it back
/// to be profiled.
const MAX_PROMPT_RECOMPILATIONS: u32 = 3;
/// A site at which this many compilations have trapped gets no further trap. The first few may only have come
/// before a class was loaded, or while another thread initialised it.
const MAX_TRAPS_AT_SITE: u32 = 4;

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

    pub(crate) fn has_failed(&self, position: Position, reason: Reason) -> bool {
        let failures = &self.parsed.scopes[position.scope].code.body.failures;
        failures.iter().any(|failure| failure.bci == position.bci && failure.reason == reason)
    }

    /// Whether a method has a trap that keeps happening, and would cost a caller that inlined it its code.
    pub(crate) fn keeps_trapping(&self, body: &Body) -> bool {
        let is_uninitialized = |class| self.vm.init_state(class) != InitState::Initialized;
        let has_unresolved_handler = || body.handlers.iter().any(|it| it.catches == CatchType::Unresolved);
        let still_traps = |failure: &Failure| match (failure.reason, body.operand(failure.bci)) {
            (Reason::Interpret, _) | (Reason::Unresolved, Some(Operand::Unresolved(_))) => true,
            (Reason::Unresolved, _) => has_unresolved_handler(),
            (Reason::Uninitialized, Some(Operand::Field(field))) => is_uninitialized(field.holder),
            (Reason::Uninitialized, Some(&Operand::Class(class))) => is_uninitialized(class),
            _ => false,
        };
        body.failures.iter().any(|failure| failure.count >= MAX_TRAPS_AT_SITE && still_traps(failure))
    }

    /// Refuses a graph with a trap that could happen without end.
    pub(crate) fn check_traps(&self) -> Result<(), Bailout> {
        for node in self.nodes() {
            let (Op::Guard { trap, .. } | Op::Trap(trap)) = self.op(node) else { continue };
            let TrapSite { speculation: Speculation { method, bci, reason }, action } = self.traps[trap];
            if reason == Reason::Stress {
                continue;
            }
            let fault = |problem: &str| Bailout::Fault {
                stage: "speculation",
                problem: format!(
                    "the {} trap at {} @{bci} {problem}",
                    reason.name(),
                    self.vm.method_name(method)
                ),
            };
            if action == Action::Keep {
                return Err(fault("keeps its code, and so has no way out"));
            }
            let failures = self.vm.body(method).map_or(&[][..], |body| &body.failures);
            if failures.iter().any(|it| (it.bci, it.reason) == (bci, reason) && it.count >= MAX_TRAPS_AT_SITE)
            {
                return Err(match reason {
                    Reason::Unresolved | Reason::Uninitialized | Reason::Interpret => {
                        Bailout::KeepsTrapping { bci, reason }
                    }
                    _ => fault("is a bet that has been lost"),
                });
            }
        }
        Ok(())
    }

    /// Whether the code at a position may use a class with no check.
    pub(crate) fn is_ready(&self, position: Position, class: ClassId) -> bool {
        // A static method runs only once its class is initialised, or on the thread that is initialising it.
        let method = self.parsed.scopes[position.scope].code.method;
        (method.is_static && method.holder == class) || self.vm.init_state(class) == InitState::Initialized
    }

    pub(crate) fn trap_site(&mut self, position: Position, reason: Reason, mut action: Action) -> TrapId {
        // The VM would profile the compiled method, for thousands of calls, although the branch is in another.
        if reason == Reason::UntakenBranch
            && self.scopes[position.scope].caller.is_some()
            && self.request.recompilations < MAX_PROMPT_RECOMPILATIONS
        {
            action = Action::Recompile;
        }
        let speculation =
            Speculation { method: self.scopes[position.scope].method, bci: position.bci, reason };
        self.traps.push(TrapSite { speculation, action })
    }

    pub(crate) fn stress_chooses(&mut self, one_in: u32) -> bool {
        self.parsed.stress.as_mut().is_some_and(|random| random.u32(..one_in) == 0)
    }
}
