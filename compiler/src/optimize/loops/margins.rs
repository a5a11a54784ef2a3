//! Reads a comparison within a counted loop as sums that move with the counter.

use super::Loop;
use super::counted::Counted;
use super::linear::Linear;
use crate::ir::{Binary, Cause, Graph, NodeId, Op, Range, Test, Type, Width};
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

/// The margins of a condition's having a value. While they hold, an int that it compares does not wrap.
pub(super) fn margins(
    graph: &Graph,
    order: &mut ControlOrder,
    (found, counted): (&Loop, &Counted),
    condition: NodeId,
    expect: bool,
) -> Result<Vec<Margin>, Cause> {
    const UNRELATED: Cause = Cause::UnrelatedIndex;
    let (Op::Compare(test), &[a, b]) = (graph.op(condition), graph.inputs(condition)) else {
        return Err(UNRELATED);
    };
    let Type::Integer(width, _) = graph.ty(a) else { return Err(UNRELATED) };
    let mut sums = Vec::new();
    // An int that may wrap is its sum for as long as that fits, which takes two more margins.
    let mut sum_of = |node| {
        let exact = Linear::exactly(graph, node);
        let is_known =
            |term: &(NodeId, i64)| term.0 == counted.counter || found.is_invariant(graph, order, term.0);
        if width == Width::Long || exact.terms.iter().all(is_known) {
            return exact;
        }
        let (sum, Range { low, high }) = (Linear::wrapping(graph, node), width.range());
        sums.extend([sum.clone().offset(-low), sum.times(-1).offset(high)]);
        sum
    };
    let own = match (test, expect) {
        (Test::Below, true) => {
            let index = Linear::wrapping(graph, a);
            vec![Linear::exactly(graph, b).plus(-1, &index).offset(-1), index]
        }
        (Test::Less, true) => vec![sum_of(b).plus(-1, &sum_of(a)).offset(-1)],
        (Test::Less, false) => vec![sum_of(a).plus(-1, &sum_of(b))],
        _ => return Err(UNRELATED),
    };
    sums.extend(own);
    let margins: Vec<Margin> =
        sums.into_iter().map(|mut rest| Margin { factor: rest.take(counted.counter), rest }).collect();
    let is_usable = |margin: &Margin| {
        margin.factor != 0 && margin.rest.terms.iter().all(|term| found.is_invariant(graph, order, term.0))
    };
    if margins.iter().all(is_usable) {
        Ok(margins)
    } else {
        let array = (graph.op(b) == Op::ArrayLength).then(|| graph.uncast(graph.object_of(b)));
        Err(match () {
            () if found.is_invariant(graph, order, b) => UNRELATED,
            () if array.is_some_and(|it| found.is_invariant(graph, order, it)) => Cause::LengthBelowCheck,
            () => Cause::ArrayVaries,
        })
    }
}

/// For a test that some low bits of a sum are zero, which the counter's steps leave alone: a sum that is negative if
/// the test fails on the first trip, and so on all. Accesses to memory segments have such a test of alignment.
pub(super) fn misalignment(
    graph: &mut Graph,
    order: &mut ControlOrder,
    (found, counted): (&Loop, &Counted),
    condition: NodeId,
) -> Option<Linear> {
    let (Op::Compare(Test::Equal), &[bits, zero]) = (graph.op(condition), graph.inputs(condition)) else {
        return None;
    };
    let (address, mask) = graph.as_binary_with(Binary::And, bits)?;
    if graph.integer(zero) != Some(0) || mask <= 0 {
        return None;
    }
    let mut rest = Linear::wrapping(graph, address);
    let factor = rest.take(counted.counter);
    let keeps_the_bits = factor != 0 && (factor * counted.stride).trailing_zeros() > mask.ilog2();
    if !keeps_the_bits || !rest.terms.iter().all(|term| found.is_invariant(graph, order, term.0)) {
        return None;
    }
    let Type::Integer(width, _) = graph.ty(address) else { return None };
    let at_first = rest.plus(factor, &Linear::of(counted.first)).emit(graph, width);
    Some(Linear::of(graph.binary_with(Binary::And, at_first, mask)).times(-1))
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
