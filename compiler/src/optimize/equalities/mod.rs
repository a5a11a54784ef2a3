//! Puts a constant in the place of an integer below a test that they are equal, as for the coder of a string.
//!
//! Only shifts by the integer, unions of its bits and states are changed. The new value is right only below the test, so
//! it is not given to a load or a division whose dependence would let it rise above that.

mod outcomes;

use rustc_hash::FxHashMap;

use super::gvn::Gvn;
use crate::ir::{Binary, Cause, Graph, NodeId, Op, Place, Subject, Test};
use crate::schedule::{Placement, Schedule};

/// With more users, an integer is left alone. It keeps the pass linear.
const MAX_USERS: usize = 64;

/// Below `source`, which is a guard or a branch, `value` is `constant`.
struct Equality {
    source: NodeId,
    value: NodeId,
    constant: NodeId,
}

pub(super) fn run(graph: &mut Graph) {
    outcomes::put_in_states(graph);
    substitute_integers(graph);
}

fn substitute_integers(graph: &mut Graph) {
    let computes_with = |it: &Equality| {
        graph.users(it.value).nth(MAX_USERS).is_none()
            && graph.uses(it.value).any(|(user, position)| takes_constant(graph.op(user), position))
    };
    let equalities: Vec<Equality> =
        graph.nodes().filter_map(|node| equality_below(graph, node)).filter(computes_with).collect();
    if equalities.is_empty() {
        return;
    }
    // A node that stands below a test in this schedule has all of its uses there.
    let schedule = Schedule::new(graph, Placement::Latest);
    let nodes = schedule.cfg.blocks.ids().flat_map(|block| schedule.nodes(block));
    let ranks: FxHashMap<NodeId, usize> = nodes.copied().zip(0..).collect();
    let is_below = |node, source| {
        let blocks = schedule.block_of(source).zip(schedule.block_of(node));
        blocks.is_some_and(|(above, below)| {
            schedule.cfg.dominators.dominates(above, below) && ranks[&source] < ranks[&node]
        })
    };
    let mut gvn = Gvn::new(graph);
    for Equality { source, value, constant } in equalities {
        let graph = &*gvn.graph;
        let is_changed = |&(user, position): &(NodeId, usize)| {
            let (op, mut budget) = (graph.op(user), MAX_USERS);
            let stays_below = |proof| proof == Graph::START || proof == source || is_below(proof, source);
            is_below(user, source)
                && (matches!(op, Op::State { .. })
                    || (takes_constant(op, position) && all_proofs(graph, user, &stays_below, &mut budget)))
        };
        for (user, position) in graph.uses(value).filter(is_changed).collect::<Vec<_>>() {
            gvn.graph.remark_on(source, Subject::Branch, Cause::ConstantBelow);
            gvn.graph.set_input(user, position, constant);
            gvn.push(user);
        }
    }
    gvn.finish();
}

/// Whether the dependence of each node that floats on a value passes a test.
fn all_proofs(graph: &Graph, value: NodeId, passes: &impl Fn(NodeId) -> bool, budget: &mut usize) -> bool {
    let floats = |&user: &NodeId| graph.shape(user).place == Place::Floating && !graph.op(user).is_state();
    graph.users(value).filter(floats).all(|user| {
        *budget = budget.saturating_sub(1);
        *budget > 0
            && (!graph.shape(user).control || passes(graph.control(user)))
            && all_proofs(graph, user, passes, budget)
    })
}

fn equality_below(graph: &Graph, source: NodeId) -> Option<Equality> {
    let condition = graph.condition_below(source).filter(|condition| condition.expect)?.node;
    let (Op::Compare(Test::Equal), &[value, constant]) = (graph.op(condition), graph.inputs(condition))
    else {
        return None;
    };
    let is_possible = graph.ty(value).range()?.contains(graph.integer(constant)?);
    (is_possible && graph.integer(value).is_none()).then_some(Equality { source, value, constant })
}

fn takes_constant(op: Op, position: usize) -> bool {
    matches!(
        (op, position),
        (Op::Binary(Binary::Shl | Binary::Shr | Binary::Ushr), 1) | (Op::Binary(Binary::Or), _)
    )
}
