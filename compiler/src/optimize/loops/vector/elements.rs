//! The accesses of a loop that go through memory with its counter, and whether trips may make them side by side.

use seaway_vm::Kind;
use seaway_vm::bytecode::Relation;

use super::Refusal;
use crate::fold::Condition;
use crate::ir::{Binary, Cause, Graph, Lane, NodeId, Op, RawAccess, RawAction, Slice, Test, Width};
use crate::optimize::loops::counted::Counted;
use crate::optimize::loops::linear::Linear;

const MAX_OVERLAP_TESTS: usize = 6;

/// A load or store of an array's element, or a raw one.
pub(super) struct Element {
    pub node: NodeId,
    pub slice: Slice,
    pub kind: Kind,
    pub base: NodeId,
    /// Its index, or for a raw access its offset.
    pub place: Linear,
    pub width: Width,
    /// How far apart neighbours are in that.
    pub unit: i64,
    /// See [`super::Step::order`].
    pub order: usize,
    /// If only some trips make the access, a value that is 1 on those.
    pub condition: Option<NodeId>,
}

impl Element {
    pub(super) fn new(graph: &Graph, node: NodeId, order: usize) -> Result<Element, Refusal> {
        let (slice, kind, width, unit) = match graph.op(node) {
            Op::Raw(RawAccess { slice, kind, .. }) => {
                (slice, kind, Width::Long, graph.vm.runtime().size_of(kind).into())
            }
            Op::Load(slice) | Op::Store(slice) if graph.slices[slice].is_elements() => {
                (slice, graph.slices[slice].declared.kind, Width::Int, 1)
            }
            _ => return Err(Cause::ChangingField),
        };
        if kind == Kind::Reference {
            return Err(Cause::ReferenceArray);
        }
        let place = Linear::wrapping(graph, graph.index_of(node));
        Ok(Element {
            node,
            slice,
            kind,
            base: graph.object_of(node),
            place,
            width,
            unit,
            order,
            condition: None,
        })
    }

    /// How many elements further on each trip finds it, if that is whole.
    pub(super) fn step(&self, counted: &Counted) -> Option<i64> {
        let moved = self.place.clone().take(counted.counter) * counted.stride;
        (moved != 0 && moved % self.unit == 0).then(|| moved / self.unit)
    }

    /// Whether another access is this many elements further on, in the same array.
    pub(super) fn is_before(&self, other: &Element, distance: i64) -> bool {
        (self.slice, self.kind, self.base, self.width) == (other.slice, other.kind, other.base, other.width)
            && self.place.clone().offset(distance * self.unit) == other.place
    }

    pub(super) fn lane(&self) -> Lane {
        Lane::of(self.kind)
    }

    pub(super) fn is_signed(&self) -> bool {
        !matches!(self.kind, Kind::Char | Kind::Boolean)
    }

    fn is_store(&self) -> bool {
        self.order % 2 == 1
    }

    /// The op that does the same for a whole vector.
    pub(super) fn widened(&self, graph: &Graph, bytes: u8) -> Op {
        match (graph.op(self.node), self.is_store()) {
            (Op::Raw(access), true) => Op::Raw(RawAccess { action: RawAction::StoreVector(bytes), ..access }),
            (Op::Raw(access), false) => Op::Raw(RawAccess { action: RawAction::LoadVector(bytes), ..access }),
            (_, true) => Op::VectorStore(self.slice, bytes),
            (_, false) => Op::VectorLoad(self.slice, bytes),
        }
    }
}

/// What must be tested at run time for a round to take this many of each access, which all have one `step`.
///
/// A round does all of one access before any of the next. That goes wrong only if a later access of one trip
/// touches what an earlier access of a following trip does. Within a trip that was unrolled by hand the order is
/// not known, so there it must not happen either way.
pub(super) fn are_apart(
    graph: &mut Graph,
    elements: &[Element],
    step: i64,
    lanes: u32,
) -> Result<Option<Condition>, Refusal> {
    let mut tests: Vec<NodeId> = Vec::new();
    let pairs = elements.iter().flat_map(|a| elements.iter().map(move |b| (a, b)));
    let may_conflict = |(a, b): &(&Element, &Element)| {
        let is_in_order = a.order < b.order || (step.abs() > 1 && a.order != b.order);
        a.slice.overlaps(b.slice) && is_in_order && (a.is_store() || b.is_store())
    };
    for (early, late) in pairs.filter(may_conflict) {
        let is_same = graph.relation(Relation::Eq, early.base, late.base);
        let mut overlaps = graph.materialize(is_same);
        if (early.width, early.unit) == (late.width, late.unit) {
            let gap = late
                .place
                .clone()
                .plus(-1, &early.place)
                .times(step.signum())
                .offset(-1)
                .emit(graph, early.width);
            let span = graph.integer_like(gap, i64::from(lanes) * early.unit - 1);
            let is_near = graph.make(Op::Compare(Test::Below), &[gap, span]);
            overlaps = graph.binary(Binary::And, is_near, overlaps);
        }
        match graph.integer(overlaps) {
            Some(0) => {}
            Some(_) => return Err(Cause::CarriedStore),
            None => tests.extend(Some(overlaps).filter(|it| !tests.contains(it))),
        }
    }
    if tests.len() > MAX_OVERLAP_TESTS {
        return Err(Cause::ManyOverlaps);
    }
    let any = tests.into_iter().reduce(|a, b| graph.binary(Binary::Or, a, b));
    Ok(any.map(|any| !graph.condition(any)))
}
