//! Reads a comparison within a counted loop as sums that move with the counter.

use seaway_vm::Kind;

use super::Loop;
use super::counted::Counted;
use super::linear::Linear;
use crate::ir::{Graph, NodeId, Op, Test};
use crate::optimize::control_order::ControlOrder;

/// `rest + factor * counter`, where `rest` is invariant. A comparison holds while none of its margins is negative.
pub(super) struct Margin {
    pub rest: Linear,
    pub factor: i64,
}

impl Margin {
    pub(super) fn at(&self, counter: &Linear) -> Linear {
        self.rest.clone().plus(self.factor, counter)
    }

    pub(super) fn shrinks(&self, counted: &Counted) -> bool {
        self.factor.signum() != counted.sign()
    }
}

/// The margins of a condition's having a value. A comparison is taken apart only where that is exact.
pub(super) fn margins(
    graph: &Graph,
    order: &mut ControlOrder,
    (found, counted): (&Loop, &Counted),
    condition: NodeId,
    expect: bool,
) -> Result<Vec<Margin>, &'static str> {
    const UNRELATED: &str = "its index does not follow the loop's counter";
    let (Op::Compare(test), &[a, b]) = (graph.op(condition), graph.inputs(condition)) else {
        return Err(UNRELATED);
    };
    let exactly = |node| Linear::exactly(graph, node);
    let sums = match (test, expect) {
        _ if graph.ty(a).kind() != Kind::Int || graph.ty(counted.counter).kind() != Kind::Int => {
            return Err(UNRELATED);
        }
        (Test::Below, true) => {
            let index = Linear::wrapping(graph, a);
            vec![exactly(b).plus(-1, &index).offset(-1), index]
        }
        (Test::Less, true) => vec![exactly(b).plus(-1, &exactly(a)).offset(-1)],
        (Test::Less, false) => vec![exactly(a).plus(-1, &exactly(b))],
        _ => return Err(UNRELATED),
    };
    let margins: Vec<Margin> =
        sums.into_iter().map(|mut rest| Margin { factor: rest.take(counted.counter), rest }).collect();
    let is_usable = |margin: &Margin| {
        margin.factor != 0 && margin.rest.terms.iter().all(|term| found.is_invariant(graph, order, term.0))
    };
    if margins.iter().all(is_usable) {
        Ok(margins)
    } else {
        Err(if found.is_invariant(graph, order, b) { UNRELATED } else { "the array changes in the loop" })
    }
}

/// What a guard expects of its condition, or what a branch nearly always finds.
pub(super) fn usual_outcome(graph: &Graph, test: NodeId) -> Option<bool> {
    const USUAL: f32 = 0.85;
    match graph.op(test) {
        Op::Guard { expect, .. } => Some(expect),
        Op::If(probability) => {
            (probability.get().max(1.0 - probability.get()) >= USUAL).then_some(probability.get() > 0.5)
        }
        _ => None,
    }
}
