//! Selects the tests that branches, guards and boolean values are made from.
//!
//! A test is always part of the instruction that uses it, so the flags never live across a safepoint or a spill.

use seaway_compiler::ir::{self, Binary, Bound, NodeId, Op};
use seaway_vm::Constant;

use super::{Operands, Selector};
use crate::asm::{Alu, Cond, Right, Size, classes_differ_in_low_half};
use crate::machine::{ClassCheck, Condition, Instruction};
use crate::regalloc::Operand;
use crate::states;

/// The most branches and guards that each make one class test for themselves.
const MAX_REPEATS: usize = 4;

/// A node is true exactly when `condition` is `sense`.
pub(super) struct Test {
    pub(super) condition: Condition,
    pub(super) sense: bool,
    pub(super) operands: Operands,
}

impl Test {
    fn negated(self) -> Test {
        Test { sense: !self.sense, ..self }
    }
}

impl Selector<'_> {
    /// How to branch on a node.
    pub(super) fn test(&mut self, node: NodeId) -> Test {
        if self.is_fusible(node) { self.perform(node) } else { self.test_value(node) }
    }

    fn test_value(&mut self, node: NodeId) -> Test {
        self.test_both(node).unwrap_or_else(|| self.holds(Condition::Zero(self.size(node)), [node]).negated())
    }

    /// For an `And` of two comparisons of integers.
    fn test_both(&mut self, node: NodeId) -> Option<Test> {
        let (Op::Binary(Binary::And), &[a, b]) = (self.graph.op(node), self.graph.inputs(node)) else {
            return None;
        };
        let (mut first, mut second) = (self.comparison(a)?, self.comparison(b)?);
        let small = |node| self.graph.integer(node).filter(|it| it.unsigned_abs() < 32).map(|it| it as i8);
        if self.graph.integer(second.1).is_some() && small(second.1).is_none() {
            (first, second) = (second, first);
        }
        let (immediate, (right, register)) = (
            small(second.1),
            self.folded_right(Alu::Compare, first.1).unwrap_or((Right::REGISTER, Some(first.1))),
        );
        let condition = Condition::Both {
            first: (self.size(first.0), right, first.2),
            second: (self.size(second.0), immediate, second.2),
        };
        let operands = [Some(first.0), register, Some(second.0), immediate.is_none().then_some(second.1)];
        Some(self.holds(condition, operands.into_iter().flatten()))
    }

    /// A value that is a comparison of integers, as its operands and flags. A constant comes second.
    fn comparison(&self, node: NodeId) -> Option<(NodeId, NodeId, Cond)> {
        let (test, outcome) = self.as_comparison(node)?;
        let (Op::Compare(test), &[a, b]) = (self.graph.op(test), self.graph.inputs(test)) else {
            return None;
        };
        let (cond, mirrored) = integer_conds(test);
        let (a, b, cond) = if self.graph.integer(a).is_some() { (b, a, mirrored) } else { (a, b, cond) };
        self.graph.ty(a).range().map(|_| (a, b, if outcome { cond } else { !cond }))
    }

    /// Makes the current node 1 where a test has this outcome, else 0.
    pub(super) fn materialize_test(&mut self, test: NodeId, outcome: bool) {
        let Test { condition, sense, mut operands } = self.perform(test);
        let result = self.result();
        // A class test writes the answer for null before it has read its operands.
        let is_class_test = condition.answer_for_null().is_some();
        operands.insert(0, if is_class_test { Operand::early_def(result) } else { Operand::def(result) });
        self.push(Instruction::Set(condition, sense == outcome), &operands);
    }

    /// For a value that is a comparison or its negation, the comparison and its outcome where the value is 1.
    fn as_comparison(&self, node: NodeId) -> Option<(NodeId, bool)> {
        let (test, outcome) = match (self.graph.op(node), self.graph.inputs(node)) {
            (Op::Binary(Binary::Xor), &[test, one]) if self.graph.integer(one) == Some(1) => (test, false),
            _ => (node, true),
        };
        matches!(self.graph.op(test), Op::Compare(_)).then_some((test, outcome))
    }

    pub(super) fn is_folded_comparison(&self, node: NodeId) -> bool {
        self.as_comparison(node).is_some() && self.can_fold(node)
    }

    /// The sum of a value and a comparison.
    pub(super) fn increment_if(&mut self, value: NodeId, addend: NodeId) {
        let (test, outcome) = self.as_comparison(addend).expect("a test");
        self.select_or_increment(test, !outcome, [value, value], true);
    }

    pub(super) fn conditional_select(&mut self, condition: NodeId, [a, b]: [NodeId; 2]) {
        let before_increment = |node| match (self.graph.op(node), self.graph.inputs(node)) {
            (Op::Binary(Binary::Add), &[value, one])
                if self.graph.integer(one) == Some(1) && self.can_fold(node) =>
            {
                Some(value)
            }
            _ => None,
        };
        match (before_increment(a), before_increment(b)) {
            (_, Some(b)) => self.select_or_increment(condition, true, [a, b], true),
            (Some(a), _) => self.select_or_increment(condition, false, [b, a], true),
            _ => self.select_or_increment(condition, true, [a, b], false),
        }
    }

    /// Takes the first choice where a condition has this outcome.
    fn select_or_increment(
        &mut self,
        condition: NodeId,
        outcome: bool,
        choices: [NodeId; 2],
        increments: bool,
    ) {
        let Test { condition, sense, operands: tested } = match self.graph.op(condition) {
            Op::Compare(_) => self.perform(condition),
            _ => self.test_value(condition),
        };
        let is_zero = choices.map(|choice| self.is_zero(choice) && !self.is_float(choice));
        let mut operands: Operands = smallvec::smallvec![Operand::def(self.result())];
        operands.extend(
            choices.into_iter().zip(is_zero).filter(|choice| !choice.1).map(|choice| self.read(choice.0)),
        );
        operands.extend(tested);
        self.push(Instruction::Select { condition, sense: sense == outcome, is_zero, increments }, &operands);
    }

    /// Comparing again is as cheap as testing a saved answer. A class test is not.
    pub(super) fn is_fusible(&self, node: NodeId) -> bool {
        match self.graph.op(node) {
            Op::Compare(_) | Op::Overflows(_) => true,
            Op::InstanceOf(_) => self.can_fold(node) || self.is_seldom_tested_twice(node),
            Op::CanStore | Op::ClassTest(_) => self.can_fold(node),
            _ => false,
        }
    }

    /// Whether only branches and guards use a node, and together they run hardly more often than it would.
    fn is_seldom_tested_twice(&self, node: NodeId) -> bool {
        if self.graph.users(node).nth(MAX_REPEATS).is_some() {
            return false;
        }
        let frequency = |node| Some(self.schedule.cfg.blocks[self.schedule.block_of(node)?].frequency);
        let frequency_of_test =
            |user| matches!(self.graph.op(user), Op::If(_) | Op::Guard { .. }).then(|| frequency(user))?;
        let tests: Option<f32> = self.graph.users(node).map(frequency_of_test).sum();
        tests.zip(frequency(node)).is_some_and(|(tests, once)| tests <= 1.25 * once)
    }

    fn perform(&mut self, node: NodeId) -> Test {
        self.perform_on(self.graph.op(node), self.graph.values(node))
    }

    pub(super) fn perform_on(&mut self, test: Op, inputs: &[NodeId]) -> Test {
        match (test, inputs) {
            (Op::Compare(test), &[left, right]) if self.is_float(left) => {
                self.compare_floats(test, left, right)
            }
            (Op::Compare(test), &[left, right]) => self.compare_integers(test, left, right),
            (Op::InstanceOf(bound), &[object]) => {
                self.instance_of(bound, object, self.graph.ty(object).may_be_null())
            }
            (Op::CanStore, &[array, value]) => {
                let may_be_null = self.graph.ty(value).may_be_null();
                self.holds(Condition::CanStore { may_be_null }, [value, array])
            }
            (Op::Overflows(op), &[left, right]) => {
                self.holds(Condition::Overflows(op, self.size(left)), [left, right])
            }
            (Op::ClassTest(ir::ClassTest::IsArray), &[mirror])
                if matches!(self.graph.op(mirror), Op::ClassOf(_)) =>
            {
                self.holds(Condition::IsArray, [self.graph.object_of(mirror)])
            }
            (Op::ClassTest(test), &[object, ..]) => {
                let may_be_null = test == ir::ClassTest::IsInstance && self.graph.ty(object).may_be_null();
                self.holds(Condition::Class(test, may_be_null), inputs.iter().copied())
            }
            (other, _) => unreachable!("{other:?} is no test"),
        }
    }

    fn holds(&mut self, condition: Condition, inputs: impl IntoIterator<Item = NodeId>) -> Test {
        Test { condition, sense: true, operands: inputs.into_iter().map(|input| self.read(input)).collect() }
    }

    /// References count as integers here.
    fn compare_integers(&mut self, test: ir::Test, a: NodeId, b: NodeId) -> Test {
        let sign_is_clear = Condition::BitClear(self.size(a).bits() - 1);
        let (cond, mirrored) = integer_conds(test);
        match test {
            ir::Test::Equal if self.is_zero(b) => self.compare_with_zero(a),
            ir::Test::Equal if self.is_zero(a) => self.compare_with_zero(b),
            ir::Test::Below if self.is_zero(a) => self.compare_with_zero(b).negated(),
            ir::Test::Less if self.is_zero(b) => self.holds(sign_is_clear, [a]).negated(),
            ir::Test::Less if self.graph.integer(a) == Some(-1) => self.holds(sign_is_clear, [b]),
            _ => self.flags(Alu::Compare, a, b, cond, mirrored),
        }
    }

    fn flags(&mut self, op: Alu, a: NodeId, b: NodeId, cond: Cond, mirrored: Cond) -> Test {
        let (left, (right, register), swapped) = self.arrange(op, a, b, true);
        let condition = Condition::Flags(op, self.size(a), right, if swapped { mirrored } else { cond });
        self.holds(condition, std::iter::once(left).chain(register))
    }

    fn compare_with_zero(&mut self, node: NodeId) -> Test {
        let size = self.size(node);
        match (self.graph.op(node), self.graph.values(node)) {
            (Op::Binary(Binary::And), &[a, b]) if self.can_fold(node) || self.deferred.contains(node) => {
                match self.graph.integer(b).map(|mask| size.truncate(mask)) {
                    Some(mask) if mask.is_power_of_two() => {
                        self.holds(Condition::BitClear(mask.ilog2()), [a])
                    }
                    _ => self.flags(Alu::Test, a, b, Cond::Eq, Cond::Eq),
                }
            }
            (Op::Compare(_), _) if self.can_fold(node) => self.perform(node).negated(),
            _ => self.holds(Condition::Zero(size), [node]),
        }
    }

    /// Each of these conditions is false after an unordered comparison, so its negation is true.
    fn compare_floats(&mut self, test: ir::Test, a: NodeId, b: NodeId) -> Test {
        let (cond, mirrored) = match test {
            ir::Test::Equal => (Cond::Eq, Cond::Eq),
            ir::Test::Less => (Cond::Mi, Cond::Gt),
            ir::Test::LessOrEqual => (Cond::Ls, Cond::Ge),
            ir::Test::Below => unreachable!("floats have signs"),
        };
        let size = self.size(a);
        let is_either_zero = |node| match states::constant(self.graph, node) {
            Some(Constant::Float(bits)) => f32::from_bits(bits) == 0.0,
            Some(Constant::Double(bits)) => f64::from_bits(bits) == 0.0,
            _ => false,
        };
        match (is_either_zero(a), is_either_zero(b)) {
            (_, true) => self.holds(Condition::FloatFlags(size, cond), [a]),
            (true, false) => self.holds(Condition::FloatFlags(size, mirrored), [b]),
            (false, false) => self.holds(Condition::FloatFlags(size, cond), [a, b]),
        }
    }

    pub(super) fn instance_of(&mut self, bound: Bound, object: NodeId, may_be_null: bool) -> Test {
        let class = self.graph.vm.class(bound.class);
        let narrow_if = |is_narrow| if is_narrow { Size::Bits32 } else { Size::Bits64 };
        let (check, size) = if bound.exact || class.is_final {
            (ClassCheck::Exact, narrow_if(self.runtime.narrow_classes.is_some()))
        } else if class.super_check_offset == self.runtime.klass.secondary_super_cache {
            (ClassCheck::Secondary, Size::Bits64)
        } else {
            let size = narrow_if(classes_differ_in_low_half(self.graph.vm));
            (ClassCheck::Primary(class.super_check_offset, size), size)
        };
        let if_null = may_be_null.then_some(bound.nullable);
        let mut test = self.holds(Condition::InstanceOf { check, if_null }, [object]);
        test.operands.push(Operand::read(self.class_constant(bound.class, size)));
        test
    }
}

/// The flags in which a test holds, and those in which it does with its operands swapped.
pub(crate) fn integer_conds(test: ir::Test) -> (Cond, Cond) {
    match test {
        ir::Test::Equal => (Cond::Eq, Cond::Eq),
        ir::Test::Less => (Cond::Lt, Cond::Gt),
        ir::Test::LessOrEqual => (Cond::Le, Cond::Ge),
        ir::Test::Below => (Cond::Lo, Cond::Hi),
    }
}
