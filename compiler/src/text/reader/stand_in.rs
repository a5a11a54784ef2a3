//! Makes up a method for a graph whose file names none.
//!
//! Passes look at the bytecode behind a graph: at a call's invoke to inline it, and at the locals of a state. The
//! stand-in returns at once. After that it has an invoke at the bci of each call, and does nothing at the others.

use std::collections::{BTreeMap, BTreeSet};

use seaway_vm::{Bci, Body, Callee, JavaType, LocalName, Lookup, MethodId, Operand};

use super::names;
use crate::ir::{CallSite, Dispatch};
use crate::text::STAND_IN;

const RETURN: u8 = 177;
/// That of `invokeinterface`, the longest.
pub(super) const INVOKE_LENGTH: Bci = 5;
/// Each local has room for a long.
const SLOTS_PER_LOCAL: u16 = 2;

#[derive(Default)]
pub(super) struct StandIn<'t> {
    last_bci: Bci,
    calls: BTreeMap<Bci, CallSite>,
    /// They get slots in the order of their names, which no pass can change.
    pub locals: BTreeSet<&'t str>,
}

impl StandIn<'_> {
    pub(super) fn reach(&mut self, bci: Bci) {
        self.last_bci = self.last_bci.max(bci);
    }

    /// One at which nothing stands yet, if there is room.
    pub(super) fn free_bci(&self) -> Option<u16> {
        (self.last_bci / INVOKE_LENGTH * INVOKE_LENGTH + 2 * INVOKE_LENGTH).try_into().ok()
    }

    /// Says whether there is room for it. The copies of a call share its invoke.
    pub(super) fn add_call(&mut self, bci: Bci, call: CallSite) -> bool {
        let mut near = self.calls.range(bci.saturating_sub(INVOKE_LENGTH - 1)..bci + INVOKE_LENGTH);
        let has_room = bci > 0 && near.all(|(&other, _)| other == bci);
        self.calls.entry(bci).or_insert(call);
        self.reach(bci);
        has_room
    }

    pub(super) fn declare(&self, lookup: &dyn Lookup) -> MethodId {
        let end = self.last_bci + INVOKE_LENGTH + 1;
        let mut body = Body { code: vec![0; end as usize], ..Body::default() };
        (body.code[0], body.code[end as usize - 1]) = (RETURN, RETURN);
        for (&bci, call) in &self.calls {
            body.code[bci as usize] = match call.dispatch {
                Dispatch::Virtual | Dispatch::Vtable(_) => 182,
                Dispatch::Special => 183,
                Dispatch::Static => 184,
                Dispatch::Interface => 185,
            };
            let method = lookup.method(call.callee);
            let result = JavaType { kind: method.result, class: names::result_class(lookup, call.callee) };
            let callee = Callee { method: call.callee, named_class: method.holder, result, appendix: None };
            body.operands.push((bci, Operand::Callee(callee)));
        }
        for (slot, &name) in (0..u16::MAX - SLOTS_PER_LOCAL).step_by(SLOTS_PER_LOCAL.into()).zip(&self.locals)
        {
            body.local_names.push(LocalName { slot, start: 0, end, name: name.to_owned() });
            body.max_locals = slot + SLOTS_PER_LOCAL;
        }
        lookup.new_method(STAND_IN, body)
    }
}
