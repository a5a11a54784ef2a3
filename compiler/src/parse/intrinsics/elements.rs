//! Comparing, hashing and filling arrays of primitives.

use seaway_vm::bytecode::Relation;
use seaway_vm::code::Stub;
use seaway_vm::linkage::ExtraStub;
use seaway_vm::{Constant, Kind};

use super::{Argument, Call, Expansion, Parser, Step};
use crate::ir::{Binary, NodeId, RawAction, Type, Unary};
use crate::pieces::Pieces;

impl Parser<'_, '_> {
    /// The methods of `Arrays` and `ArraysSupport`.
    pub(super) fn array_utility(&mut self, call: Call) -> Step<Expansion> {
        match (call.name, call.method.descriptor.as_str()) {
            ("vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I") => {
                return self.vectorized_mismatch(call);
            }
            ("vectorizedHashCode", "(Ljava/lang/Object;IIII)I") => return self.hash_range(call),
            _ => {}
        }
        let kind = match call.method.descriptor.as_bytes() {
            &[b'(', b'[', element, ..] => Kind::from_descriptor(element),
            _ => None,
        };
        let Some(kind) = kind.filter(|&kind| kind != Kind::Reference) else { return Ok(Expansion::Declined) };
        // All NaNs are equal here, whatever their bits.
        let is_bitwise = !matches!(kind, Kind::Float | Kind::Double);
        let is_support = call.class != "java.util.Arrays";
        let zero = self.graph.int(0);
        Ok(match (call.name, call.arguments) {
            ("mismatch", &[a, b, count]) if is_bitwise && is_support => {
                self.mismatch(kind, [(a, zero), (b, zero)], count).into()
            }
            ("mismatch", &[a, a_from, b, b_from, count]) if is_bitwise && is_support => {
                self.mismatch(kind, [(a, a_from), (b, b_from)], count).into()
            }
            ("equals", &[a, b]) if is_bitwise && self.may_require() => self.equal_arrays(call, kind, a, b)?,
            ("hashCode", &[array]) if Stub::HASHED.contains(&kind) && self.may_require() => {
                let array = Argument::Value(self.require_object(array)?);
                self.call_stub(Stub::HashArray(kind), &[array], Type::of_kind(self.vm, Kind::Int)).into()
            }
            ("fill", &[array, value]) if self.may_require() => {
                let array = self.require_object(array)?;
                let length = self.array_length(array);
                self.fill(kind, Argument::Element(array, kind, zero), length, value)
            }
            ("fill", &[array, from, end, value]) if self.may_require() => {
                let count = self.graph.binary(Binary::Sub, end, from);
                let first = self.require_range(array, kind, from, count)?;
                self.fill(kind, first, count, value)
            }
            _ => Expansion::Declined,
        })
    }

    pub(super) fn equal_arrays(&mut self, call: Call, kind: Kind, a: NodeId, b: NodeId) -> Step<Expansion> {
        let arrays = [self.require_object(a)?, self.require_object(b)?];
        let lengths = arrays.map(|array| self.array_length(array));
        let length = lengths[usize::from(self.graph.integer(lengths[1]).is_some())];
        let differ = self.graph.relation(Relation::Ne, lengths[0], lengths[1]);
        self.finish_with_either(call, (differ, 0.5, 0), |parser| {
            let size = parser.size_in_bytes(kind, length);
            match Pieces::of(parser.graph, size) {
                Some(pieces) => parser.equal_pieces(arrays, kind, pieces),
                // The stub takes all arrays for arrays of bytes.
                None if parser.vm.elements_offset(kind) != parser.vm.elements_offset(Kind::Byte) => {
                    let zero = parser.graph.int(0);
                    let index = parser.mismatch(kind, arrays.map(|array| (array, zero)), length);
                    parser.graph.binary_with(Binary::Ushr, index, 31)
                }
                None => {
                    let arguments = [arrays[0], arrays[1], size].map(Argument::Value);
                    parser.call_stub(Stub::EqualArrays, &arguments, Type::BOOLEAN)
                }
            }
        })
    }

    fn equal_pieces(
        &mut self,
        arrays: [NodeId; 2],
        element: Kind,
        Pieces { kind, offsets }: Pieces,
    ) -> NodeId {
        let zero = self.graph.constant(Constant::zero(kind));
        let mut differences = zero;
        for offset in offsets {
            let offset = offset + i64::from(self.vm.elements_offset(element));
            let offset = self.graph.constant(Constant::Long(offset));
            let [a, b] = arrays.map(|array| self.access_plainly(RawAction::Load, kind, &[array, offset]));
            let difference = self.graph.binary(Binary::Xor, a, b);
            differences = self.graph.binary(Binary::Or, differences, difference);
        }
        let are_equal = self.graph.relation(Relation::Eq, differences, zero);
        self.graph.materialize(are_equal)
    }

    /// By its contract, the callers have checked the ranges.
    fn mismatch(&mut self, kind: Kind, starts: [(NodeId, NodeId); 2], count: NodeId) -> NodeId {
        let starts = starts.map(|(array, from)| Argument::Element(array, kind, from));
        let shift = self.graph.int(self.vm.runtime().size_of(kind).ilog2() as i32);
        self.first_difference(starts, count, shift)
    }

    /// Only for arrays: the stub may read the bytes before a range, which memory off the heap need not have.
    fn vectorized_mismatch(&mut self, call: Call) -> Step<Expansion> {
        let &[a, a_offset, b, b_offset, count, shift] = call.arguments else {
            return Ok(Expansion::Declined);
        };
        if self.array_class(a).and(self.array_class(b)).is_none() || !self.may_require() {
            return Ok(Expansion::Declined);
        }
        let a = Argument::Address(self.require_object(a)?, a_offset);
        let b = Argument::Address(self.require_object(b)?, b_offset);
        Ok(self.first_difference([a, b], count, shift).into())
    }

    /// The last argument is the operand of the `newarray` that makes such an array.
    fn hash_range(&mut self, call: Call) -> Step<Expansion> {
        let &[array, from, count, hash, element] = call.arguments else { return Ok(Expansion::Declined) };
        let kind = match self.graph.integer(element) {
            Some(4) => Kind::Boolean,
            Some(5) => Kind::Char,
            Some(8) => Kind::Byte,
            Some(9) => Kind::Short,
            Some(10) => Kind::Int,
            _ => return Ok(Expansion::Declined),
        };
        let may_lie_in_bytes = matches!(kind, Kind::Boolean | Kind::Char);
        let fits = |(_, actual)| actual == kind || (actual == Kind::Byte && may_lie_in_bytes);
        if !(self.array_class(array).is_some_and(fits) && self.has_extra_stubs() && self.may_require()) {
            return Ok(Expansion::Declined);
        }
        let arguments =
            [self.require_range(array, kind, from, count)?, Argument::Value(count), Argument::Value(hash)];
        Ok(self.call_stub(ExtraStub::HashRange(kind), &arguments, Type::of_kind(self.vm, Kind::Int)).into())
    }

    /// The index of an element of `1 << shift` bytes, or -1.
    fn first_difference(&mut self, [a, b]: [Argument; 2], count: NodeId, shift: NodeId) -> NodeId {
        let count = self.widen(count);
        let size = Argument::Value(self.graph.binary(Binary::Shl, count, shift));
        let offset = self.call_stub(Stub::Mismatch, &[a, b, size], Type::of_kind(self.vm, Kind::Long));
        let index = self.graph.binary(Binary::Shr, offset, shift);
        self.graph.unary(Unary::Convert(Kind::Int), index)
    }

    fn fill(&mut self, kind: Kind, first: Argument, count: NodeId, value: NodeId) -> Expansion {
        let (stored_as, bits) = match kind {
            Kind::Boolean => (Kind::Byte, self.graph.truncate(value, kind)),
            Kind::Char => (Kind::Short, value),
            Kind::Float => (Kind::Int, self.graph.unary(Unary::Reinterpret(Kind::Int), value)),
            Kind::Double => (Kind::Long, self.graph.unary(Unary::Reinterpret(Kind::Long), value)),
            _ => (kind, value),
        };
        let arguments = [first, Argument::Value(self.size_in_bytes(kind, count)), Argument::Value(bits)];
        self.write_with_stub(Stub::Fill(stored_as), &arguments, first, Type::Void);
        Expansion::Done(None)
    }
}
