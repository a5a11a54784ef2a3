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
            let mut ty = slot.node_type(code.vm);
            if position == 0
                && !code.method.is_static
                && let Some(receiver) = ty.bound()
            {
                ty = Type::from(receiver.non_null());
            }
            let value = prologue.parameter(position, ty);
            prologue.set_local(local, value);
        }
        prologue.lock_method()
    }

    fn prunes_loop_exits(&self) -> bool {
        true
    }
}
