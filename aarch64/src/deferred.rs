//! Values that only a trap's state needs. They are computed on the way to the trap, and cost the usual path nothing.
//!
//! Such a value is a chain of steps in one scratch register, and ends in a slot of its own. The state keeps alive
//! the operands of the steps in its place.

use seaway_compiler::id::Table;
use seaway_compiler::ir::{Binary, Graph, NodeId, Op, OperandName, Unary, VectorOp};
use seaway_compiler::schedule::Schedule;
use seaway_vm::{Constant, Kind};
use smallvec::SmallVec;

use crate::select::is_folded_index;
use crate::states::constant;

const MAX_STEPS: usize = 3;

pub(crate) struct Deferred(Table<NodeId, bool>);

/// How to compute a value.
pub(crate) struct Recipe {
    pub(crate) first: NodeId,
    /// Each takes the result so far as its first operand.
    pub(crate) steps: SmallVec<[NodeId; MAX_STEPS]>,
}

impl Deferred {
    pub(crate) fn new(graph: &Graph, schedule: &Schedule) -> Deferred {
        let mut deferred = Table::filled(graph.capacity(), false);
        for &node in schedule.cfg.blocks.ids().rev().flat_map(|block| schedule.nodes(block).iter().rev()) {
            let needs_no_value = |(user, position): (NodeId, usize)| match graph.op(user) {
                Op::State { .. } | Op::Snapshot(_) => true,
                Op::If(_) | Op::Guard { .. } => matches!(graph.op(node), Op::Compare(_)),
                Op::Load(_) | Op::Store(_) => {
                    graph.operand(user, OperandName::Value) != Some(node) && is_folded_index(graph, node)
                }
                _ => deferred[user] && position == 0,
            };
            deferred[node] = is_step(graph, node) && graph.uses(node).all(needs_no_value);
        }
        Deferred(deferred)
    }

    pub(crate) fn contains(&self, node: NodeId) -> bool {
        self.0[node]
    }

    pub(crate) fn recipe(&self, graph: &Graph, node: NodeId) -> Option<Recipe> {
        let (mut first, mut steps) = (node, SmallVec::new());
        while self.0[first] && steps.len() < MAX_STEPS {
            steps.insert(0, first);
            first = graph.values(first)[0];
        }
        (!steps.is_empty()).then_some(Recipe { first, steps })
    }
}

impl Recipe {
    /// Those that need a location, in the order in which they are used.
    pub(crate) fn operands<'a>(self, graph: &'a Graph) -> impl Iterator<Item = NodeId> + 'a {
        let others = self.steps.into_iter().filter_map(|step| graph.values(step).get(1).copied());
        std::iter::once(self.first).chain(others).filter(|&operand| constant(graph, operand).is_none())
    }
}

fn is_step(graph: &Graph, node: NodeId) -> bool {
    use Binary::*;
    let is_simple = matches!(
        graph.op(node),
        Op::Binary(Add | Sub | Mul | And | Or | Xor | Shl | Shr | Ushr)
            | Op::Unary(Unary::Convert(Kind::Byte | Kind::Char | Kind::Short | Kind::Int | Kind::Long))
            | Op::Order(_)
            | Op::Compare(_)
    );
    let fits_scratch = |&operand: &NodeId| {
        matches!(graph.ty(operand).kind(), Kind::Int | Kind::Long | Kind::Reference)
            && !matches!(constant(graph, operand), Some(Constant::Object(_)))
    };
    let is_lane = matches!(graph.op(node), Op::Vector(VectorOp::Extract(_), _));
    is_lane || (is_simple && graph.values(node).iter().all(fits_scratch))
}
