//! Values that each trip combines with something, in an order that does not matter.
//!
//! Each lane keeps a total of its own, and the lanes are combined after the loop. Floating-point sums are not among
//! these, since their order does matter.

use seaway_vm::{Constant, Kind};

use super::Refusal;
use crate::ir::{Binary, Graph, Lane, NodeId, Op, Type, VectorOp};

/// A phi that each trip combines with `value`.
pub(super) struct Term {
    pub phi: NodeId,
    pub op: Binary,
    pub value: NodeId,
}

/// A [`Term`] as a round of trips computes it.
pub(super) struct Reduction {
    pub phi: NodeId,
    pub op: Binary,
    pub lane: Lane,
    /// What a total starts from.
    pub neutral: NodeId,
    pub parts: Vec<NodeId>,
    /// The parts' lanes are half as wide as the totals', and signed or not.
    pub pairs: Option<bool>,
}

/// Two totals keep two pipelines busy.
const TOTALS: usize = 2;

pub(super) fn recognise(graph: &mut Graph, phi: NodeId, next: NodeId) -> Result<Term, Refusal> {
    use Binary::{Add, And, Max, Min, Mul, Or, Xor};
    const CARRIED: Refusal = "one trip uses a value of the trip before it";
    const ORDERED: Refusal = "it carries a value whose order of updates matters";
    let (ops, refusal): (&[Binary], _) = match graph.ty(phi).kind() {
        Kind::Int => (&[Add, Min, Max, And, Or, Xor, Mul], CARRIED),
        Kind::Long => (&[Add, Min, Max, And, Or, Xor], CARRIED),
        Kind::Float | Kind::Double => (&[Min, Max], ORDERED),
        _ => (&[], ORDERED),
    };
    ops.iter()
        .find_map(|&op| Some(Term { phi, op, value: contribution(graph, phi, op, next, 8)? }))
        .ok_or(refusal)
}

pub(super) fn neutral(graph: &mut Graph, phi: NodeId, op: Binary) -> NodeId {
    let extreme = if op == Binary::Min { f64::INFINITY } else { f64::NEG_INFINITY };
    graph.constant(match (graph.ty(phi), op) {
        (Type::Integer(width, _), Binary::Min) => width.constant(width.range().high),
        (Type::Integer(width, _), Binary::Max) => width.constant(width.range().low),
        (Type::Integer(width, _), Binary::And) => width.constant(-1),
        (Type::Integer(width, _), _) => width.constant((op == Binary::Mul).into()),
        (Type::Float(_), _) => Constant::Float((extreme as f32).to_bits()),
        _ => Constant::Double(extreme.to_bits()),
    })
}

/// What `phi` must be combined with to give `node`. If that uses `phi` again, writing its lanes will fail.
fn contribution(graph: &mut Graph, phi: NodeId, op: Binary, node: NodeId, depth: u32) -> Option<NodeId> {
    if node == phi {
        return Some(neutral(graph, phi, op));
    }
    let depth = depth.checked_sub(1)?;
    match (graph.op(node), graph.inputs(node)) {
        (Op::Binary(its), &[a, b]) if its == op => {
            [(a, b), (b, a)].into_iter().find_map(|(carried, other)| {
                let so_far = contribution(graph, phi, op, carried, depth)?;
                Some(if carried == phi { other } else { graph.binary(op, so_far, other) })
            })
        }
        (Op::Binary(Binary::Sub), &[a, b]) if op == Binary::Add => {
            let so_far = contribution(graph, phi, op, a, depth)?;
            Some(graph.binary(Binary::Sub, so_far, b))
        }
        (Op::Select, &[condition, a, b]) => {
            let (a, b) = (contribution(graph, phi, op, a, depth)?, contribution(graph, phi, op, b, depth)?);
            Some(graph.make(Op::Select, &[condition, a, b]))
        }
        _ => None,
    }
}

impl Reduction {
    /// Gives the vector loop's header its totals.
    pub(super) fn accumulate(&self, graph: &mut Graph, header: NodeId) -> Vec<NodeId> {
        let total_of = |parts: &[NodeId]| {
            let phi = graph.add(Op::Phi, &[header, self.neutral], Type::Vector);
            let next = parts.iter().fold(phi, |total, &part| match (self.pairs, graph.op(part)) {
                (Some(signed), _) => graph.vector(
                    VectorOp::AccumulatePairs { signed },
                    Lane::integer(self.lane.bits() / 2),
                    &[total, part],
                ),
                (None, Op::Vector(VectorOp::Binary(Binary::Mul), lane))
                    if self.op == Binary::Add && lane == self.lane =>
                {
                    graph.vector(
                        VectorOp::MultiplyAdd,
                        lane,
                        &[total, graph.left_of(part), graph.right_of(part)],
                    )
                }
                (None, _) => graph.vector_binary(self.op, self.lane, total, part),
            });
            graph.push_input(phi, next);
            phi
        };
        self.parts.chunks(self.parts.len().div_ceil(TOTALS)).map(total_of).collect()
    }

    /// Combines the totals with the value from before the loop. Gives the new control node too.
    pub(super) fn finish(
        &self,
        graph: &mut Graph,
        control: NodeId,
        totals: &[NodeId],
        before: NodeId,
    ) -> (NodeId, NodeId) {
        let mut total = totals
            .iter()
            .copied()
            .reduce(|a, b| graph.vector_binary(self.op, self.lane, a, b))
            .expect("a total");
        for bytes in [8, 4].into_iter().filter(|bytes| 8 * u32::from(*bytes) >= self.lane.bits()) {
            let others = graph.vector(VectorOp::Rotate(bytes), self.lane, &[total]);
            total = graph.vector_binary(self.op, self.lane, total, others);
        }
        let ty = Type::of_kind(graph.vm, graph.ty(self.phi).kind());
        let scalar = graph.add(Op::Vector(VectorOp::First, self.lane), &[control, total], ty);
        (scalar, graph.binary(self.op, before, scalar))
    }
}
