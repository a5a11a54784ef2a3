//! What a floating node's inputs say about it: its type, and whether there is a better form.
//!
//! The parser asks before it allocates a node, and value numbering asks again whenever an input changes. Every rule
//! leads downhill, to fewer or cheaper nodes or a more canonical order, so that folding ends. A rule may use the
//! types of the inputs, but never what is known only where the node happens to be used.

mod arithmetic;
mod classes;
mod compare;
mod evaluate;
mod infer;
mod memory;
mod phi;
pub(crate) mod ranges;

pub(crate) use classes::mirrored;
pub(crate) use compare::Condition;
pub(crate) use infer::{infer, loaded};
pub(crate) use memory::Source;
use seaway_vm::Constant;

use crate::ir::{Binary, Graph, NodeId, Op, Type, Unary};
use crate::stats::Fate;

impl Graph<'_> {
    /// The node for a floating value: a constant, a simpler or equal node, or else a new one.
    pub(crate) fn make(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        let ty = infer(self, op, inputs, |input| self.ty(input)).expect("the type follows from the inputs");
        let folded = match ty.constant() {
            Some(constant) => Some(self.constant(constant)),
            None => self.simplify(op, inputs),
        };
        folded.inspect(|_| self.tally(op, Fate::Folded)).unwrap_or_else(|| self.intern(op, inputs, ty))
    }

    /// The type of a node like this one, but with these inputs. A range must follow from them alone.
    pub(crate) fn type_with(&self, model: NodeId, inputs: &[NodeId]) -> Type {
        match self.ty(model) {
            ty @ Type::Integer(..) => {
                infer(self, self.op(model), inputs, |input| self.ty(input)).unwrap_or(ty)
            }
            ty => ty,
        }
    }

    /// A better node for this op and these inputs, if there is one.
    pub(crate) fn simplify(&mut self, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
        match (op, inputs) {
            (Op::Unary(unary), &[value]) => self.simplify_unary(unary, value),
            (Op::Binary(binary), &[a, b]) => self.simplify_binary(binary, a, b),
            (Op::Quotient | Op::Remainder, &[proof, a, b]) => self.simplify_division(op, proof, a, b),
            (Op::Compare(test), &[a, b]) => self.simplify_compare(test, a, b),
            (Op::InstanceOf(bound), &[object]) => self.simplify_instance_of(bound, object),
            (Op::CanStore, &[array, value]) => self.simplify_can_store(array, value),
            (Op::Cast(bound), &[_, object]) => self.is_within(object, bound).then_some(object),
            (Op::ClassTest(test), _) => self.simplify_class_test(test, inputs),
            (Op::Select, &[condition, a, b]) => self.simplify_select(condition, a, b),
            (Op::ArrayLength, &[array]) => match self.op(self.uncast(array)) {
                Op::Build(shape) => self.shapes[shape].array_length.map(|length| self.int(length as i32)),
                Op::NewArray(_) | Op::NewArrayLike(_) | Op::NewMultiArray(_) => {
                    Some(self.length_of(self.uncast(array)))
                }
                _ => None,
            },
            (Op::Load(slice), _) => self.simplify_load(slice, inputs),
            _ => None,
        }
    }

    pub(crate) fn constant(&mut self, constant: Constant) -> NodeId {
        self.intern(Op::Constant(constant), &[], Type::of_constant(self.vm, constant))
    }

    pub(crate) fn int(&mut self, value: i32) -> NodeId {
        self.constant(Constant::Int(value))
    }

    /// An int or long constant as wide as another node.
    pub(crate) fn integer_like(&mut self, model: NodeId, value: i64) -> NodeId {
        let Type::Integer(width, _) = self.ty(model) else { unreachable!("the model is an integer") };
        self.constant(width.constant(value))
    }

    pub(crate) fn unary(&mut self, op: Unary, value: NodeId) -> NodeId {
        self.make(Op::Unary(op), &[value])
    }

    pub(crate) fn binary(&mut self, op: Binary, a: NodeId, b: NodeId) -> NodeId {
        self.make(Op::Binary(op), &[a, b])
    }

    /// `a op constant`, where the constant is as wide as the operation wants it.
    pub(crate) fn binary_with(&mut self, op: Binary, a: NodeId, constant: i64) -> NodeId {
        let b = if is_shift(op) { self.int(constant as i32) } else { self.integer_like(a, constant) };
        self.binary(op, a, b)
    }

    /// The operands of a node that is this operation with a constant on the right.
    pub fn as_binary_with(&self, op: Binary, node: NodeId) -> Option<(NodeId, i64)> {
        match (self.op(node), self.inputs(node)) {
            (Op::Binary(its_op), &[a, b]) if its_op == op => Some((a, self.integer(b)?)),
            _ => None,
        }
    }

    /// A node as a sum with a constant, which may be zero.
    pub(crate) fn without_offset(&self, node: NodeId) -> (NodeId, i64) {
        self.as_binary_with(Binary::Add, node).unwrap_or((node, 0))
    }

    /// An access to an element as its array and the variable part of its index, if any, and then the constant part.
    pub(crate) fn row_and_distance(&self, access: NodeId) -> ((NodeId, Option<NodeId>), i64) {
        let (array, index) = (self.uncast(self.object_of(access)), self.index_of(access));
        let (variable, constant) = self.without_offset(index);
        self.integer(index).map_or(((array, Some(variable)), constant), |index| ((array, None), index))
    }

    /// Whether the operands of a commutative operation should swap, so that constants stand on the right and equal
    /// values look equal.
    fn is_out_of_order(&self, a: NodeId, b: NodeId) -> bool {
        (self.op(a).is_constant(), a) > (self.op(b).is_constant(), b)
    }
}

fn is_shift(op: Binary) -> bool {
    matches!(op, Binary::Shl | Binary::Shr | Binary::Ushr | Binary::RotateRight)
}
