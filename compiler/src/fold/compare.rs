//! Comparisons and type tests, in few enough forms that a test and its opposite are one node.

use seaway_vm::bytecode::Relation;
use seaway_vm::{Constant, Kind};

use crate::ir::{Binary, Bound, Graph, NodeId, Op, OperandName, Probability, Test, Type, Unary};

/// A claim that a node, which is 0 or 1, is true or is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition {
    pub node: NodeId,
    pub expect: bool,
}

impl std::ops::Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        Condition { expect: !self.expect, ..self }
    }
}

impl Graph<'_> {
    /// The claim that a node is true, with any negations taken off the node.
    pub(crate) fn condition(&self, node: NodeId) -> Condition {
        match self.as_binary_with(Binary::Xor, node) {
            Some((negated, 1)) if self.is_test(negated) => !self.condition(negated),
            _ => Condition { node, expect: true },
        }
    }

    /// Whether a claim holds, if that is known.
    pub(crate) fn verdict(&self, condition: Condition) -> Option<bool> {
        self.integer(condition.node).map(|value| (value != 0) == condition.expect)
    }

    /// 1 if a claim holds, else 0.
    pub(crate) fn materialize(&mut self, condition: Condition) -> NodeId {
        self.binary_with(Binary::Xor, condition.node, (!condition.expect).into())
    }

    /// Branches after a control node. Gives the branch where a claim holds, and then the other.
    pub(crate) fn fork(&mut self, control: NodeId, condition: Condition, probability: f32) -> [NodeId; 2] {
        let of_true = if condition.expect { probability } else { 1.0 - probability };
        let test = self.add(Op::If(Probability::new(of_true)), &[control, condition.node], Type::Void);
        [!condition.expect, condition.expect]
            .map(|is_false| self.add(Op::Branch(is_false.into()), &[test], Type::Void))
    }

    /// What holds below a guard, or below one branch of an `If`.
    pub(crate) fn condition_below(&self, node: NodeId) -> Option<Condition> {
        let (test, expect) = match self.op(node) {
            Op::Guard { expect, .. } => (node, expect),
            Op::Branch(number) if matches!(self.op(self.control(node)), Op::If(_)) => {
                (self.control(node), number == 0)
            }
            _ => return None,
        };
        let condition = self.condition(self.condition_of(test));
        Some(if expect { condition } else { !condition })
    }

    /// Gives a branch or guard the outcome that it is known to have. Value numbering then removes it.
    pub(crate) fn decide(&mut self, test: NodeId, outcome: bool) {
        self.assert_outcome(test, outcome);
        self.force(test, outcome);
    }

    /// The same for a test that may have either outcome, but whose work another now does.
    pub(crate) fn force(&mut self, test: NodeId, outcome: bool) {
        let constant = self.int(outcome.into());
        self.set_operand(test, OperandName::Condition, constant);
    }

    pub(crate) fn test(&mut self, op: Op, inputs: &[NodeId]) -> Condition {
        let node = self.make(op, inputs);
        self.condition(node)
    }

    pub(crate) fn is_null(&mut self, object: NodeId) -> Condition {
        let null = self.constant(Constant::Null);
        self.relation(Relation::Eq, object, null)
    }

    /// A relation between two integers or references.
    pub(crate) fn relation(&mut self, relation: Relation, a: NodeId, b: NodeId) -> Condition {
        match relation {
            Relation::Eq => self.test(Op::Compare(Test::Equal), &[a, b]),
            Relation::Lt => self.test(Op::Compare(Test::Less), &[a, b]),
            Relation::Gt => self.relation(Relation::Lt, b, a),
            Relation::Ne => !self.relation(Relation::Eq, a, b),
            Relation::Ge => !self.relation(Relation::Lt, a, b),
            Relation::Le => !self.relation(Relation::Gt, a, b),
        }
    }

    pub(super) fn simplify_compare(&mut self, test: Test, a: NodeId, b: NodeId) -> Option<NodeId> {
        if matches!(self.ty(a), Type::Float(_) | Type::Double(_)) {
            return None;
        }
        // Which object it is does not depend on what has been proved of it.
        let (plain_a, plain_b) = (self.uncast(a), self.uncast(b));
        if plain_a == plain_b {
            return Some(self.int((test == Test::Equal).into()));
        }
        if test == Test::Equal && self.is_out_of_order(plain_a, plain_b) {
            return Some(self.make(Op::Compare(test), &[plain_b, plain_a]));
        }
        if (plain_a, plain_b) != (a, b) {
            return Some(self.make(Op::Compare(test), &[plain_a, plain_b]));
        }
        if self.ty(a).kind() == Kind::Reference {
            if self.is_fresh_against(a, b) || self.is_fresh_against(b, a) {
                return Some(self.int(0));
            }
            return self.compare_mirrors(a, b).or_else(|| self.compare_mirrors(b, a));
        }
        let simpler = match (test, self.integer(a), self.integer(b)) {
            (Test::Equal, _, Some(constant @ (0 | 1)))
                if self.is_test(a) || self.is_test(self.condition(a).node) =>
            {
                Some(if constant == 1 { self.condition(a) } else { !self.condition(a) })
            }
            (Test::Equal | Test::Less, _, Some(0)) if matches!(self.op(a), Op::Order(_)) => {
                self.order_test(test, a, false)
            }
            (Test::Less, Some(0), _) if matches!(self.op(b), Op::Order(_)) => self.order_test(test, b, true),
            (Test::Equal, _, Some(0)) if matches!(self.op(a), Op::Binary(Binary::Sub | Binary::Xor)) => {
                Some(self.relation(Relation::Eq, self.left_of(a), self.right_of(a)))
            }
            (Test::Equal, _, Some(0..)) if self.op(a) == Op::Remainder => self.leaves_remainder(a, b),
            (Test::Equal, _, Some(1)) if self.ty(a) == Type::BOOLEAN => {
                let zero = self.int(0);
                Some(self.relation(Relation::Ne, a, zero))
            }
            // A remainder's own zero check would do, but a load must hang on that and not on the remainder.
            (Test::Below, ..) if self.is_masked_by(a, b) || self.is_remainder_by(a, b) => {
                let zero = self.integer_like(b, 0);
                Some(self.relation(Relation::Ne, b, zero))
            }
            (Test::Less, ..) => match [a, b].map(|it| self.with_sign_flipped(it)) {
                [Some(a), Some(b)] => Some(self.test(Op::Compare(Test::Below), &[a, b])),
                _ => self.narrow_compare(test, a, b),
            },
            _ => self.narrow_compare(test, a, b),
        };
        simpler.map(|condition| self.materialize(condition))
    }

    /// The number whose top bit a node flips, as Java code does to both sides of an unsigned comparison.
    fn with_sign_flipped(&self, node: NodeId) -> Option<NodeId> {
        let Type::Integer(width, _) = self.ty(node) else { return None };
        let (number, bit) =
            self.as_binary_with(Binary::Xor, node).or(self.as_binary_with(Binary::Add, node))?;
        (bit == width.range().low).then_some(number)
    }

    /// A remainder by a power of two is the low bits of a dividend that is not negative. It is zero for either sign.
    fn leaves_remainder(&mut self, remainder: NodeId, wanted: NodeId) -> Option<Condition> {
        let (&[dividend, divisor], Type::Integer(width, _)) = (self.values(remainder), self.ty(remainder))
        else {
            return None;
        };
        let divisor = self.integer(divisor).filter(|&it| it > 1 && it.count_ones() == 1)?;
        let sign = if self.integer(wanted) == Some(0) { 0 } else { width.range().low };
        let bits = self.binary_with(Binary::And, dividend, sign | (divisor - 1));
        Some(self.relation(Relation::Eq, bits, wanted))
    }

    /// Whether an index is masked with one less than a length, as a hash table's is.
    fn is_masked_by(&self, index: NodeId, length: NodeId) -> bool {
        let is_mask = |&mask: &NodeId| self.as_binary_with(Binary::Add, mask) == Some((length, -1));
        self.op(index) == Op::Binary(Binary::And) && self.inputs(index).iter().any(is_mask)
    }

    /// Whether an index is what a division by the length left over.
    fn is_remainder_by(&self, index: NodeId, length: NodeId) -> bool {
        let is_positive = |node| self.ty(node).range().is_some_and(|range| range.low >= 0);
        match (self.op(index), self.values(index)) {
            (Op::Remainder, &[dividend, divisor]) => {
                divisor == length && is_positive(dividend) && is_positive(length)
            }
            _ => false,
        }
    }

    /// `a` where a condition holds, and `b` elsewhere.
    pub(crate) fn select(&mut self, condition: Condition, a: NodeId, b: NodeId) -> NodeId {
        self.make(Op::Select, &if condition.expect { [condition.node, a, b] } else { [condition.node, b, a] })
    }

    pub(super) fn simplify_select(&mut self, condition: NodeId, a: NodeId, b: NodeId) -> Option<NodeId> {
        let plain = self.condition(condition);
        let (a, b) = if plain.expect { (a, b) } else { (b, a) };
        if let Some(value) = self.integer(plain.node) {
            return Some(if value != 0 { a } else { b });
        }
        match (self.op(plain.node), self.inputs(plain.node)) {
            _ if a == b => Some(a),
            _ if self.ty(a).kind() == Kind::Int
                && matches!((self.integer(a), self.integer(b)), (Some(1), Some(0)) | (Some(0), Some(1))) =>
            {
                Some(self.materialize(Condition { node: plain.node, expect: self.integer(a) == Some(1) }))
            }
            (Op::Compare(Test::Less), &[x, y])
                if self.ty(x).range().is_some() && [(x, y), (y, x)].contains(&(a, b)) =>
            {
                Some(self.binary(if x == a { Binary::Min } else { Binary::Max }, a, b))
            }
            _ => (plain.node != condition).then(|| self.make(Op::Select, &[plain.node, a, b])),
        }
    }

    /// Tests the operands of an `Order`, in place of its being zero, negative or, if `mirrored`, positive.
    fn order_test(&mut self, test: Test, order: NodeId, mirrored: bool) -> Option<Condition> {
        let (Op::Order(unordered), &[a, b]) = (self.op(order), self.inputs(order)) else { return None };
        let (a, b, unordered) = if mirrored { (b, a, -unordered) } else { (a, b, unordered) };
        Some(match test {
            Test::Less if unordered < 0 => !self.test(Op::Compare(Test::LessOrEqual), &[b, a]),
            _ => self.test(Op::Compare(test), &[a, b]),
        })
    }

    /// The int that a long was converted from.
    pub fn widened_int(&self, node: NodeId) -> Option<NodeId> {
        let is_widened = self.op(node) == Op::Unary(Unary::Convert(Kind::Long));
        is_widened.then(|| self.value_of(node)).filter(|&original| self.ty(original).kind() == Kind::Int)
    }

    /// Compares two ints as ints, although both were widened.
    fn narrow_compare(&mut self, test: Test, a: NodeId, b: NodeId) -> Option<Condition> {
        let (a, b) = (self.widened_int(a)?, self.widened_int(b)?);
        Some(self.test(Op::Compare(test), &[a, b]))
    }

    pub(super) fn simplify_instance_of(&mut self, bound: Bound, object: NodeId) -> Option<NodeId> {
        let known = self.ty(object).bound()?;
        if known.class_implies(&self.lattice, bound) || known.class_excludes(&self.lattice, bound) {
            // The type did not decide it, so only null gives the other answer.
            let is_null = self.is_null(object);
            return Some(self.materialize(if bound.nullable { is_null } else { !is_null }));
        }
        (bound.nullable && !known.nullable).then(|| self.make(Op::InstanceOf(bound.non_null()), &[object]))
    }

    pub(super) fn simplify_can_store(&mut self, array: NodeId, value: NodeId) -> Option<NodeId> {
        let source = self.access(self.uncast(value)).filter(|load| load.index.is_some());
        if source.is_some_and(|load| self.uncast(load.base) == self.uncast(array)) {
            return Some(self.int(1));
        }
        let array = self.ty(array).bound().filter(|bound| bound.exact)?;
        let component = self.vm.class(array.class).component?.class?;
        Some(self.make(Op::InstanceOf(Bound::of(self.vm, component)), &[value]))
    }

    fn is_test(&self, node: NodeId) -> bool {
        self.op(node).is_test()
    }
}
