//! Replaces a branch that only chooses between values by a conditional select, where the branch is hard to predict.

use smallvec::SmallVec;

use super::gvn::{Gvn, empty_diamond};
use super::latency::{MISPREDICTION, round_the_loop};
use super::speculative_cost::cost;
use crate::fold::Condition;
use crate::ir::{Binary, Cause, Graph, NodeId, Op, Subject, Test, Type};

/// A branch whose rarer outcome is rarer than this is predicted well.
const UNPREDICTABLE: f32 = 0.15;
/// The most instructions that may come to run on both paths, besides one select.
const MAX_COST: u32 = 4;

pub(super) fn run(graph: &mut Graph) {
    // An inner choice goes first, and may leave an outer one empty.
    loop {
        let (diamonds, slow): (Vec<NodeId>, Vec<NodeId>) = graph
            .nodes()
            .filter(|&node| is_worth_it(graph, node).is_some())
            .partition(|&merge| !would_delay_a_loop(graph, merge));
        for merge in slow {
            let test = graph.control(graph.inputs(merge)[0]);
            graph.remark_on(test, Subject::Branch, Cause::DelaysLoop);
        }
        if diamonds.is_empty() {
            return;
        }
        let mut gvn = Gvn::new(graph);
        for merge in diamonds {
            let Some((test, first_is_true)) = empty_diamond(gvn.graph, merge) else { continue };
            gvn.graph.remark_on(test, Subject::Branch, Cause::CheapChoice);
            for phi in gvn.graph.phis(merge).collect::<Vec<_>>() {
                gvn.graph.position = gvn.graph.position_of(test);
                let condition = Condition { node: gvn.graph.condition_of(test), expect: first_is_true };
                let select =
                    gvn.graph.select(condition, gvn.graph.phi_input(phi, 0), gvn.graph.phi_input(phi, 1));
                gvn.replace(phi, select);
            }
            gvn.push(merge);
        }
        gvn.finish();
    }
}

fn is_worth_it(graph: &Graph, merge: NodeId) -> Option<()> {
    let (test, _) = matches!(graph.op(merge), Op::Region).then(|| empty_diamond(graph, merge))??;
    let (Op::If(probability), condition) = (graph.op(test), graph.condition_of(test)) else { return None };
    let phis: SmallVec<[NodeId; 4]> = graph.phis(merge).collect();
    let is_free_to_go = matches!(graph.op(condition), Op::Compare(_) | Op::Binary(Binary::And))
        && graph.inputs(merge).iter().all(|&branch| graph.has_one_use(branch))
        && phis.iter().all(|&phi| graph.op(phi) == Op::Phi && graph.ty(phi) != Type::Vector);
    if !is_free_to_go || phis.is_empty() {
        return None;
    }
    let arms = phis.iter().flat_map(|&phi| graph.values(phi)).map(|&value| cost(graph, value, 3));
    let total = arms.sum::<u32>() + 2 * (phis.len() as u32 - 1);
    let is_unpredictable = probability.get().min(1.0 - probability.get()) >= UNPREDICTABLE;
    let is_extremum = matches!(phis[..], [phi] if is_extremum(graph, condition, graph.values(phi)));
    (is_extremum || (is_unpredictable && total <= MAX_COST)).then_some(())
}

/// A select waits for its condition every time, and a branch only when it was predicted wrongly. That matters where
/// the condition needs what was chosen on the trip before.
fn would_delay_a_loop(graph: &Graph, merge: NodeId) -> bool {
    let test = graph.control(graph.inputs(merge)[0]);
    let (Op::If(probability), condition) = (graph.op(test), graph.condition_of(test)) else { return false };
    let missed = probability.get().min(1.0 - probability.get());
    graph.phis(merge).filter(|&phi| !is_extremum(graph, condition, graph.values(phi))).any(|phi| {
        let Some(wait) = round_the_loop(graph, phi, condition) else { return false };
        let choices = graph.values(phi).iter().filter_map(|&choice| round_the_loop(graph, phi, choice));
        let delay = wait.saturating_sub(choices.max().unwrap_or(0));
        delay as f32 > missed * (delay + MISPREDICTION) as f32
    })
}

/// The lesser or greater of two integers, which a loop can take with vectors.
fn is_extremum(graph: &Graph, condition: NodeId, choices: &[NodeId]) -> bool {
    let compared = graph.inputs(condition);
    graph.op(condition) == Op::Compare(Test::Less)
        && graph.ty(graph.left_of(condition)).range().is_some()
        && compared.iter().all(|it| choices.contains(it))
}
