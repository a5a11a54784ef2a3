//! The usual way into a compiled method.

use seaway_vm::Kind;

use crate::ir::Type;
use crate::typeflow::{Bytecode, TypeState};
use crate::{Bailout, Entry, Prologue};

/// The entry of a call.
pub struct NormalEntry;

impl Entry for NormalEntry {
    fn starts(&self, code: &Bytecode) -> Result<Vec<TypeState>, Bailout> {
        Ok(vec![TypeState::on_call(code)?])
    }

    fn build(&self, code: &Bytecode, start: &TypeState, prologue: &mut Prologue) -> Result<(), Bailout> {
        let parameters = start.locals.iter().enumerate().filter(|(_, slot)| slot.kind() != Kind::Void);
        for (position, (local, slot)) in (0..).zip(parameters) {
            let ty = slot.node_type(code.vm);
            let receiver = ty.bound().filter(|_| position == 0 && !code.method.is_static);
            let value =
                prologue.parameter(position, receiver.map_or(ty, |bound| Type::from(bound.non_null())));
            prologue.set_local(local, value);
        }
        prologue.lock_method()
    }

    fn prunes_loop_exits(&self) -> bool {
        true
    }
}
