//! A new array that a copy fills at once needs zeros only where the copy ends, and no barriers for the collector.
//!
//! Until the copy the array holds garbage, so nothing may come between the two that could look at it.

use seaway_compiler::ir::{NodeId, Op};
use seaway_vm::Kind;
use seaway_vm::code::Stub;
use seaway_vm::linkage::{ExtraStub, Symbol};
use seaway_vm::protocols::Barriers;

use super::Selector;
use crate::asm::{Shift, Size};
use crate::machine::Arithmetic;
use crate::operands::{NativeArgument, native_arguments, written_object};
use crate::regalloc::VReg;

impl Selector<'_> {
    /// The copy that fills an array straight after its allocation.
    pub(super) fn copy_that_fills(&self, allocation: NodeId) -> Option<NodeId> {
        let next = |&node: &NodeId| self.graph.successors(node).next();
        let copy =
            std::iter::successors(next(&allocation), next).find(|&node| !self.emits_no_access(node))?;
        (self.array_filled_by(copy) == Some(allocation)).then_some(copy)
    }

    pub(super) fn array_filled_by(&self, copy: NodeId) -> Option<NodeId> {
        let graph = self.graph;
        let (Op::Native(call), Some(array)) = (graph.op(copy), written_object(graph, copy)) else {
            return None;
        };
        let mut earlier = std::iter::successors(Some(graph.control(copy)), |&node| {
            self.emits_no_access(node).then(|| graph.control(node))
        });
        let is_next = matches!(graph.op(array), Op::NewArray(_) | Op::NewArrayLike(_))
            && earlier.any(|node| node == array);
        if !is_next || self.protocols.intrinsics.is_none() {
            return None;
        }
        let kind = self.element_kind(array)?;
        let mut addresses = native_arguments(graph, copy, call);
        let (NativeArgument::Address { object: source, .. }, NativeArgument::Address { offset, .. }) =
            (addresses.next()?, addresses.next()?)
        else {
            return None;
        };
        let is_other_array = graph.uncast(source) != array && graph.op(graph.uncast(source)) != Op::Select;
        let nodes = self.schedule.nodes(self.schedule.block_of(copy)?).iter();
        let mut between = nodes.skip_while(|&&node| node != array).take_while(|&&node| node != copy);
        let is_unread = between.all(|&node| !matches!(graph.op(node), Op::Load(slice) if call.writes.is_some_and(|it| it.overlaps(slice))));
        let is_filled = is_other_array
            && graph.integer(offset) == Some(graph.vm.elements_offset(kind).into())
            && (kind == Kind::Reference) != (call.target == Stub::CopyBytes.into())
            && (kind != Kind::Reference || self.protocols.barriers == Barriers::Cards);
        (is_filled && is_unread).then_some(array)
    }

    /// The arguments are the copy's own: from, to, and a size or a count of references.
    pub(super) fn fill_new_array(&mut self, array: NodeId, copy: Symbol, arguments: &[VReg]) {
        let scale = self.runtime.size_of(self.element_kind(array).expect("an array")).ilog2();
        let mut size = arguments[2];
        if copy != Stub::CopyBytes.into() {
            size = self.intermediate(
                Size::Bits64,
                Arithmetic::ShiftBy(Shift::Left, Size::Bits64, scale),
                &[size],
            );
        }
        let length = self.value(self.graph.length_of(array));
        let whole = self.intermediate(Size::Bits64, Arithmetic::ScaleInt(scale), &[length]);
        self.call_with(ExtraStub::CopyThenZero.into(), &[arguments[0], arguments[1], size, whole]);
        self.fence_after(self.node, array);
    }

    fn element_kind(&self, array: NodeId) -> Option<Kind> {
        Some(self.graph.vm.class(self.graph.ty(array).bound()?.class).component?.kind)
    }

    /// An assertion reads only headers.
    fn emits_no_access(&self, node: NodeId) -> bool {
        matches!(self.graph.op(node), Op::Anchor | Op::Assert(_))
    }
}
