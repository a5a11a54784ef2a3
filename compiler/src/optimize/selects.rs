//! Replaces a branch that only chooses between values by a conditional select, where the branch is hard to predict.

use smallvec::SmallVec;

use super::gvn::{Gvn, empty_diamond};
use crate::fold::Condition;
use crate::ir::{Binary, Graph, NodeId, Op, Place, Subject, Test};

/// A branch whose rarer way is rarer than this is predicted well.
const UNPREDICTABLE: f32 = 0.15;
/// In instructions that both ways must then run, besides one select.
const MAX_COST: u32 = 4;
const EXPENSIVE: u32 = 100;

pub(super) fn run(graph: &mut Graph) {
    // An inner choice goes first, and may leave an outer one empty.
    loop {
        let diamonds: Vec<NodeId> =
            graph.nodes().filter(|&node| is_worth_it(graph, node).is_some()).collect();
        if diamonds.is_empty() {
            return;
        }
        let mut gvn = Gvn::new(graph);
        for merge in diamonds {
            let Some((test, first_is_true)) = empty_diamond(gvn.graph, merge) else { continue };
            gvn.graph.remark_on(test, Subject::Branch, "selected", "it only chooses between cheap values");
            for phi in gvn.graph.phis(merge).collect::<Vec<_>>() {
                gvn.graph.position = gvn.graph.position_of(test);
                let condition = Condition { node: gvn.graph.values(test)[0], expect: first_is_true };
                let select = gvn.graph.select(condition, gvn.graph.values(phi)[0], gvn.graph.values(phi)[1]);
                // Users rely on what is known of the phi, which may be more than holds wherever the select can stand.
                let bound = gvn.graph.ty(phi).bound();
                let cast = bound.map(|bound| gvn.graph.make(Op::Cast(bound), &[merge, select]));
                gvn.replace(phi, cast.unwrap_or(select));
            }
            gvn.push(merge);
        }
        gvn.finish();
    }
}

fn is_worth_it(graph: &Graph, merge: NodeId) -> Option<()> {
    let (test, _) = (graph.op(merge) == Op::Region).then(|| empty_diamond(graph, merge))??;
    let (Op::If(probability), condition) = (graph.op(test), graph.values(test)[0]) else { return None };
    let phis: SmallVec<[NodeId; 4]> = graph.phis(merge).collect();
    let is_free_to_go = matches!(graph.op(condition), Op::Compare(_) | Op::Binary(Binary::And))
        && graph.inputs(merge).iter().all(|&branch| graph.has_one_use(branch))
        && phis.iter().all(|&phi| graph.op(phi) == Op::Phi);
    if !is_free_to_go || phis.is_empty() {
        return None;
    }
    let arms = phis.iter().flat_map(|&phi| graph.values(phi)).map(|&value| cost(graph, value, 3));
    let total = arms.sum::<u32>() + 2 * (phis.len() as u32 - 1);
    let is_unpredictable = probability.get().min(1.0 - probability.get()) >= UNPREDICTABLE;
    let is_extremum = matches!(phis[..], [phi] if is_extremum(graph, condition, graph.values(phi)));
    (is_extremum || (is_unpredictable && total <= MAX_COST)).then_some(())
}

/// The lesser or greater of two integers, which a loop can take with vectors.
fn is_extremum(graph: &Graph, condition: NodeId, choices: &[NodeId]) -> bool {
    let compared = graph.inputs(condition);
    graph.op(condition) == Op::Compare(Test::Less)
        && graph.ty(compared[0]).range().is_some()
        && compared.iter().all(|it| choices.contains(it))
}

/// Of what only this choice needs.
pub(super) fn cost(graph: &Graph, node: NodeId, depth: u32) -> u32 {
    let own = match graph.op(node) {
        Op::Constant(_) => return u32::from(graph.integer(node) != Some(0)),
        op if op.shape().place != Place::Floating || !graph.has_one_use(node) => return 0,
        Op::Parameter(_) | Op::Cast(_) => return 0,
        _ if depth == 0 => EXPENSIVE,
        Op::Binary(Binary::Div) => EXPENSIVE,
        Op::Binary(_) | Op::Unary(_) | Op::Compare(_) | Op::Select => 1,
        _ => EXPENSIVE,
    };
    let operands = graph.values(node).iter().filter(|&&input| !graph.op(input).is_constant());
    own + operands.map(|&input| cost(graph, input, depth.saturating_sub(1))).sum::<u32>()
        * u32::from(own < EXPENSIVE)
}
