//! The ways into a compiled method.

use seaway_vm::Kind;

use crate::ir::Type;
use crate::typeflow::{Bytecode, TypeState};
use crate::{Bailout, Prologue};

/// How the first frame of a compilation comes to be.
pub trait Entry {
    /// The states in which the frame may be. Typeflow starts from them, so [`Entry::build`] must make them true.
    fn starts(&self, code: &Bytecode) -> Result<Vec<TypeState>, Bailout>;

    /// Fills the frame for one of the starts. They are tried in order.
    fn build(&self, code: &Bytecode, start: &TypeState, prologue: &mut Prologue) -> Result<(), Bailout>;

    /// Whether a way out of one of the method's loops that the profile never saw may be left to the interpreter.
    fn prunes_loop_exits(&self) -> bool;
}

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
