//! Says what became of each call, for the VM's logs.

use rustc_hash::{FxHashMap, FxHashSet};
use seaway_vm::commentary::{Decision, Origin, Scope, Treatment};

use crate::id::Id;
use crate::ir::{Dispatch, Graph, NodeId, Op, Outcome, Position, Subject};

impl From<Position> for Origin {
    fn from(position: Position) -> Origin {
        Origin { scope: position.scope.index(), bci: position.bci }
    }
}

impl Graph<'_> {
    #[doc(hidden)]
    pub fn commentary_scopes(&self) -> Vec<Scope> {
        let scopes = self.scopes.values().iter();
        scopes.map(|scope| Scope { method: scope.method, caller: scope.caller.map(Origin::from) }).collect()
    }

    /// It is read from the remarks, which are kept if the VM's controls want decisions.
    #[doc(hidden)]
    pub fn call_decisions(&self) -> Vec<Decision> {
        let mut last_words = FxHashMap::default();
        for remark in &self.remarks {
            if let Subject::Call(callee) = remark.subject {
                last_words
                    .insert((Origin::from(remark.position), callee, remark.cause.outcome()), remark.reason);
            }
        }
        let inlined = self.scopes.iter().filter_map(|(id, scope)| {
            let (call, callee) = (scope.caller?.into(), scope.method);
            let reason = last_words.get(&(call, callee, Outcome::Inlined)).copied().unwrap_or_default();
            Some(Decision { call, callee, treatment: Treatment::Inlined { scope: id.index() }, reason })
        });
        // A call that was left at first may have been inlined or removed since.
        let remaining: FxHashSet<(Origin, bool)> = self.nodes().filter_map(|it| self.call_at(it)).collect();
        let others = last_words.iter().filter_map(|(&(call, callee, outcome), &reason)| {
            let is_replaced = |outcome| last_words.contains_key(&(call, callee, outcome));
            let treatment = match outcome {
                Outcome::Expanded => Treatment::Intrinsic,
                Outcome::Called if remaining.contains(&(call, true)) && !is_replaced(Outcome::Expanded) => {
                    Treatment::Called
                }
                Outcome::Dispatched if remaining.contains(&(call, false)) => Treatment::Dispatched,
                _ => return None,
            };
            Some(Decision { call, callee, treatment, reason })
        });
        let mut decisions: Vec<Decision> = inlined.chain(others).collect();
        decisions.sort_by_key(|it| (it.call, it.treatment == Treatment::Dispatched, it.callee));
        decisions
    }

    /// Where a call is, and whether it is direct.
    fn call_at(&self, node: NodeId) -> Option<(Origin, bool)> {
        let (Op::Call(call) | Op::Invoke(call)) = self.op(node) else { return None };
        let is_direct = matches!(self.calls[call].dispatch, Dispatch::Static | Dispatch::Special);
        Some((self.position_of(node).into(), is_direct))
    }
}
