//! Computes, on the way to a trap, the values that only its state needs.

use seaway_compiler::ir::{Binary, Lane, NodeId, Op, Unary, VectorOp};
use seaway_vm::Kind;
use seaway_vm::code::ValueKind;

use super::{AllocatedMethod, Emitter};
use crate::abi::{SP, X8, X9};
use crate::asm::{Alu, Cell, Right, Shift, Size};
use crate::machine::{Arithmetic, Condition};
use crate::regalloc::{Location, Reg};
use crate::select::integer_conds;
use crate::states::{State, constant};

impl Emitter<'_> {
    /// For the current instruction's state.
    pub(super) fn compute_deferred(&mut self) {
        let AllocatedMethod { graph, program, allocation, frame, .. } = self.method;
        if program.needs.deferred_slots == 0 {
            return;
        }
        let mut locations =
            allocation.state_locations(allocation.map(self.inst).expect("a safepoint")).iter().copied();
        let mut slots = 0..;
        for variable in State::new(graph, self.selected().state.expect("a safepoint")).variables() {
            let Some(recipe) = program.deferred.recipe(graph, variable) else {
                locations.next();
                continue;
            };
            let mut steps = &recipe.steps[..];
            if let Op::Vector(VectorOp::Extract(number), shape) = graph.op(steps[0]) {
                self.fetch_lane(shape.lane, number, locations.next().expect("a vector is no constant"));
                steps = &steps[1..];
            } else {
                self.fetch(X8, recipe.first, &mut locations);
            }
            for &step in steps {
                if let Some(&other) = graph.values(step).get(1) {
                    self.fetch(X9, other, &mut locations);
                }
                self.step(step);
            }
            self.asm.store(Cell::WORD, X8, SP, frame.deferred(slots.next().expect("there is no last")));
        }
    }

    fn fetch(&mut self, to: Reg, operand: NodeId, locations: &mut impl Iterator<Item = Location>) {
        let graph = self.method.graph;
        if constant(graph, operand).is_some() {
            // The only constant that is no integer is null.
            return self.asm.move_bits(Size::Bits64, to, graph.integer(operand).unwrap_or(0) as u64);
        }
        match locations.next().expect("selection registered the same values") {
            Location::Register(from) => self.asm.copy(to, from),
            Location::Slot(slot) => self.asm.load(Cell::WORD, to, SP, self.method.frame.spill(slot)),
            Location::Constant(_) => unreachable!("a state's constants are not registered"),
        }
    }

    /// Into x8. A floating-point number comes as its bits.
    fn fetch_lane(&mut self, lane: Lane, number: u8, vector: Location) {
        let bytes = lane.bits() / 8;
        let lane = if lane.is_float() { [Lane::I32, Lane::I64][bytes as usize / 8] } else { lane };
        match vector {
            Location::Register(from) => self.extract(lane, number, X8, from),
            Location::Slot(slot) => {
                let cell = [Cell::I8, Cell::I16, Cell::INT, Cell::WORD][bytes.ilog2() as usize];
                self.asm.load(cell, X8, SP, self.method.frame.spill(slot) + u32::from(number) * bytes);
            }
            Location::Constant(_) => unreachable!("a vector is no constant"),
        }
    }

    /// From x8 and x9 into x8.
    fn step(&mut self, step: NodeId) {
        let graph = self.method.graph;
        let size = match graph.ty(graph.values(step)[0]).value_kind() {
            Some(ValueKind::Int | ValueKind::NarrowOop) => Size::Bits32,
            _ => Size::Bits64,
        };
        let alu = |op| Arithmetic::Alu(op, size, Right::REGISTER);
        let op = match graph.op(step) {
            Op::Compare(test) => {
                self.flags = None;
                let condition = Condition::Flags(Alu::Compare, size, Right::REGISTER, integer_conds(test).0);
                return self.set(condition, true, X8, &[X8, X9]);
            }
            Op::Order(_) => Arithmetic::IntegerOrder(size),
            Op::Unary(Unary::Convert(Kind::Long)) if size == Size::Bits32 => {
                Arithmetic::Extract { size: Size::Bits64, low: 0, width: 32, signed: true }
            }
            Op::Unary(Unary::Convert(kind @ (Kind::Byte | Kind::Char | Kind::Short))) => {
                let width = 8 * self.runtime.size_of(kind);
                Arithmetic::Extract { size: Size::Bits32, low: 0, width, signed: kind != Kind::Char }
            }
            Op::Unary(_) => Arithmetic::Copy,
            Op::Binary(Binary::Add) => alu(Alu::Add),
            Op::Binary(Binary::Sub) => alu(Alu::Sub),
            Op::Binary(Binary::And) => alu(Alu::And),
            Op::Binary(Binary::Or) => alu(Alu::Or),
            Op::Binary(Binary::Xor) => alu(Alu::Xor),
            Op::Binary(Binary::Mul) => Arithmetic::Multiply(size),
            Op::Binary(Binary::Shl) => Arithmetic::Shift(Shift::Left, size),
            Op::Binary(Binary::Shr) => Arithmetic::Shift(Shift::Right, size),
            Op::Binary(Binary::Ushr) => Arithmetic::Shift(Shift::RightUnsigned, size),
            other => unreachable!("{other:?} is not deferred"),
        };
        self.compute(op, X8, &[X8, X9]);
    }
}
