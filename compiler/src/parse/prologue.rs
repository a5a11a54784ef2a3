//! What an [`Entry`] may do to build the first frame.

use seaway_vm::bytecode::Relation;
use seaway_vm::{Action, Constant, Reason};

use super::path::Path;
use super::{Ended, Parser, Step};
use crate::Bailout;
use crate::ir::{Bound, NodeId, Op, Type};
use crate::typeflow::{Bytecode, SlotType, TypeState};

/// How the first frame of a compilation comes to be.
pub trait Entry {
    /// The states in which the frame may be. Typeflow starts from them, so [`Entry::build`] must make them true.
    fn starts(&self, code: &Bytecode) -> Result<Vec<TypeState>, Bailout>;

    /// Fills the frame for one of the starts. They are tried in order.
    fn build(&self, code: &Bytecode, start: &TypeState, prologue: &mut Prologue) -> Result<(), Bailout>;

    /// Whether an exit from one of the method's loops that the profile never saw may be left to the interpreter.
    fn prunes_loop_exits(&self) -> bool;
}

/// The first frame of a compilation, while it is being built.
pub struct Prologue<'p, 'a, 'vm> {
    parser: &'p mut Parser<'a, 'vm>,
    is_last_start: bool,
    /// The paths on which the frame is not in this start's state.
    declined: Vec<Path>,
    step: Step,
}

pub(super) fn enter(parser: &mut Parser, entry: &dyn Entry) -> Result<(), Bailout> {
    let flow = parser.flow;
    for (index, (start, block)) in flow.starts.iter().enumerate() {
        parser.path.frame.slots = vec![None; flow.code.body.max_locals.into()];
        let is_last_start = index + 1 == flow.starts.len();
        let mut prologue = Prologue { parser, is_last_start, declined: Vec::new(), step: Ok(()) };
        entry.build(&flow.code, start, &mut prologue)?;
        let Prologue { declined, step, .. } = prologue;
        if step.is_ok() {
            parser.arrive(*block);
        }
        if let Err(Ended) = parser.merge(declined) {
            break;
        }
    }
    Ok(())
}

impl Prologue<'_, '_, '_> {
    /// An argument, by its position.
    pub fn parameter(&mut self, position: u16, ty: Type) -> NodeId {
        self.parser.graph.intern(Op::Parameter(position), &[], ty)
    }

    pub fn constant(&mut self, constant: Constant) -> NodeId {
        self.parser.graph.constant(constant)
    }

    /// Adds a fixed node that needs no frame state.
    pub fn append(&mut self, op: Op, values: &[NodeId], ty: Type) -> NodeId {
        self.parser.append_with_state(op, values, None, ty)
    }

    pub fn set_local(&mut self, local: usize, value: NodeId) {
        self.parser.graph.local_slots.push((value, local as u16));
        self.parser.path.frame.slots[local] = Some(value.into());
    }

    /// Notes a monitor that is already held, inside those noted before, and gives its lock slot.
    pub fn adopt_lock(&mut self, owner: NodeId) -> u16 {
        let slot = self.parser.next_lock_slot();
        self.parser.path.frame.locks.push(owner);
        slot
    }

    /// Takes the method's own lock, if it is synchronized.
    pub fn lock_method(&mut self) -> Result<(), Bailout> {
        self.parser.lock_method()
    }

    /// Leaves the frame to the next start unless an int has this value. It must come before any local is set.
    pub fn require(&mut self, value: NodeId, expected: i32) {
        if !self.is_last_start {
            let expected = self.parser.graph.int(expected);
            let differs = self.parser.graph.relation(Relation::Ne, value, expected);
            self.step = self.parser.branch_into(&mut self.declined, differs, 0.5, |_| Ok(()));
        }
    }

    /// Returns to the interpreter unless a reference local has this type. The frame must be complete.
    pub fn guard_local(&mut self, local: usize, ty: SlotType) {
        let parser = &mut *self.parser;
        let object = parser.path.frame.get(local).node;
        let fits = match ty {
            SlotType::Object(class) => {
                parser.graph.test(Op::InstanceOf(Bound::of(parser.vm, class)), &[object])
            }
            _ => parser.graph.is_null(object),
        };
        self.step = parser.guard(fits, Reason::OsrType, Action::Recompile).map(drop);
    }
}
