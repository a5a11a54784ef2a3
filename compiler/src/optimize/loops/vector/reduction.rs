//! Values that each trip combines with something.
//!
//! Each lane keeps a total of its own, and the lanes are combined after the loop. The order of a floating-point sum does
//! matter, so its terms are computed side by side and then added one after another.

use seaway_vm::Kind;

use super::Refusal;
use crate::ir::{Binary, Cause, Graph, Lane, NodeId, Op, Type, VectorOp, VectorShape};

/// A phi that each trip combines with `value`.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub phi: NodeId,
    pub op: Binary,
    pub value: NodeId,
}

/// A [`Term`] as a round of trips computes it.
pub(super) struct Reduction {
    pub phi: NodeId,
    pub op: Binary,
    /// Of its totals.
    pub shape: VectorShape,
    /// What a total starts from.
    pub neutral: NodeId,
    pub parts: Vec<NodeId>,
    pub joining: Joining,
}

/// How a part is combined with a total.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Joining {
    LaneByLane,
    /// Its lanes are half as wide as the total's.
    InPairs {
        signed: bool,
    },
    /// Its lanes are a quarter as wide, and are multiplied by these.
    InFours {
        signed: bool,
        ones: NodeId,
    },
    /// The total is the scalar itself.
    InOrder,
}

impl Term {
    pub(super) fn is_ordered(&self, graph: &Graph) -> bool {
        self.op == Binary::Add && graph.ty(self.phi).range().is_none()
    }
}

/// Two totals keep two pipelines busy.
const TOTALS: usize = 2;

pub(super) fn recognise(graph: &mut Graph, phi: NodeId, next: NodeId) -> Result<Term, Refusal> {
    use Binary::{Add, And, Max, Min, Mul, Or, Xor};
    const CARRIED: Refusal = Cause::CarriedValue;
    const ORDERED: Refusal = Cause::OrderedUpdates;
    let (ops, refusal): (&[Binary], _) = match graph.ty(phi).kind() {
        Kind::Int => (&[Add, Min, Max, And, Or, Xor, Mul], CARRIED),
        Kind::Long => (&[Add, Min, Max, And, Or, Xor], CARRIED),
        Kind::Float | Kind::Double => (&[Min, Max], ORDERED),
        _ => (&[], ORDERED),
    };
    if graph.op(next) == Op::Binary(Add)
        && graph.inputs(next).contains(&phi)
        && graph.ty(phi).range().is_none()
    {
        let value = if graph.left_of(next) == phi { graph.right_of(next) } else { graph.left_of(next) };
        // With nothing to compute, taking each lane out of a vector costs more than loading it.
        let is_worth_it = graph.has_sve() || !matches!(graph.op(value), Op::Load(_) | Op::Raw(_));
        return if is_worth_it { Ok(Term { phi, op: Add, value }) } else { Err(ORDERED) };
    }
    ops.iter()
        .find_map(|&op| Some(Term { phi, op, value: contribution(graph, phi, op, next, 8)? }))
        .ok_or(refusal)
}

/// What `phi` must be combined with to give `node`. If that uses `phi` again, writing its lanes will fail.
fn contribution(graph: &mut Graph, phi: NodeId, op: Binary, node: NodeId, depth: u32) -> Option<NodeId> {
    if node == phi {
        return Some(graph.neutral(op, graph.ty(phi).kind()));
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
    /// Gives the vector loop's header its totals. An ordered sum has none, and moves its `scalar` on instead.
    pub(super) fn accumulate(&self, graph: &mut Graph, header: NodeId, scalar: &mut NodeId) -> Vec<NodeId> {
        if self.joining == Joining::InOrder {
            *scalar = self.parts.iter().fold(*scalar, |total, &part| self.join(graph, total, part));
            return Vec::new();
        }
        let total_of = |parts: &[NodeId]| {
            let phi = graph.add(Op::Phi, &[header, self.neutral], Type::Vector);
            let next = parts.iter().fold(phi, |total, &part| self.join(graph, total, part));
            graph.push_input(phi, next);
            phi
        };
        self.parts.chunks(self.parts.len().div_ceil(TOTALS)).map(total_of).collect()
    }

    fn join(&self, graph: &mut Graph, total: NodeId, part: NodeId) -> NodeId {
        let Reduction { op, shape, .. } = *self;
        match self.joining {
            Joining::InOrder => graph.reduce_in_order(op, shape, total, part),
            Joining::InPairs { signed } => {
                let halves = shape.with(Lane::integer(shape.lane.bits() / 2));
                graph.vector(VectorOp::AccumulatePairs { signed }, halves, &[total, part])
            }
            Joining::InFours { signed, ones } => {
                graph.vector(VectorOp::Dot { signed }, shape, &[total, part, ones])
            }
            Joining::LaneByLane => graph.vector_binary(op, shape, total, part),
        }
    }

    /// Combines the totals with the `scalar` from before the loop. It moves `control` on.
    pub(super) fn finish(
        &self,
        graph: &mut Graph,
        control: &mut NodeId,
        totals: &[NodeId],
        scalar: NodeId,
    ) -> NodeId {
        let Some(total) =
            totals.iter().copied().reduce(|a, b| graph.vector_binary(self.op, self.shape, a, b))
        else {
            return scalar;
        };
        let total = graph.reduce(control, self.op, self.shape, total);
        graph.binary(self.op, scalar, total)
    }
}
