//! Selects heap accesses.

use seaway_compiler::ir::{Lane, NodeId, Op, OperandName};
use seaway_vm::Kind;
use seaway_vm::linkage::ReferenceLoad;

use super::addresses::{Partner, Pointer, Stream};
use super::heap_address::{HeapAddress, address_of};
use super::{Operands, Selector};
use crate::asm::{Alu, Cell, Right, Size};
use crate::machine::{Arithmetic, Index, Instruction, MemoryOperand, Sve};
use crate::regalloc::{Operand, VReg};

impl Selector<'_> {
    pub(super) fn load(&mut self) {
        let (access, mut operands) = self.access(self.node);
        if self.steps_or_masks(true, access, &operands) {
            return;
        }
        match (self.graph.op(self.node), self.addresses.partners.get(&self.node).copied()) {
            (_, Some(Partner::Absorbed)) => {}
            (_, Some(Partner::Leads(partner))) => {
                let (offset, results) = self.in_order(access, partner);
                operands.insert_many(0, results.map(|result| Operand::def(self.value(result))));
                self.push(Instruction::LoadPair { cell: access.cell, offset }, &operands);
                self.last().selected.partner = Some(partner);
            }
            (op, None) => {
                let result = self.result();
                let (instruction, result) = match op {
                    Op::ReferentLoad(_) => (
                        Instruction::LoadReferent(access, ReferenceLoad::Referent),
                        self.loaded_reference(result),
                    ),
                    Op::Raw(_) => (Instruction::Load(access), Operand::def(result)),
                    _ => {
                        let slice = op.slice().expect("a load");
                        self.strong_load(access, self.graph.slices[slice].declared.kind, result)
                    }
                };
                operands.insert(0, result);
                self.push(instruction, &operands);
            }
        }
    }

    /// The current node masks the low `bits` of a load. If nothing else uses that load, it becomes an unsigned one that
    /// makes the current node's value.
    pub(super) fn load_unsigned(&mut self, load: NodeId, bits: u32) -> bool {
        let is_alone = matches!(self.graph.op(load), Op::Load(_))
            && self.graph.has_one_use(load)
            && !self.is_wanted(load);
        let cell = is_alone.then(|| address_of(self.graph, load)).flatten().map(|address| address.cell);
        let unsigned = match (cell, bits) {
            (Some(Cell::I8), 8) => Cell::U8,
            (Some(Cell::I16), 16) => Cell::U16,
            _ => return false,
        };
        self.values[load] = Some(self.result());
        self.addresses.cells.insert(load, unsigned);
        true
    }

    pub(super) fn store(&mut self) {
        let (access, mut operands) = self.access(self.node);
        if self.steps_or_masks(false, access, &operands) {
            return;
        }
        let (graph, value) = (self.graph, self.graph.value_of(self.node));
        match self.addresses.partners.get(&self.node).copied() {
            Some(Partner::Absorbed) => return,
            Some(Partner::Leads(partner)) => {
                let (offset, stores) = self.in_order(access, partner);
                // An integer zero comes from the zero register.
                let [first, second] = stores.map(|store| {
                    Some(graph.value_of(store)).filter(|&it| self.is_float(it) || !self.is_zero(it))
                });
                operands.extend(first.into_iter().chain(second).map(|value| self.read(value)));
                self.push(
                    Instruction::StorePair { cell: access.cell, offset, has_first: first.is_some() },
                    &operands,
                );
                self.last().selected.partner = Some(partner);
                return;
            }
            None => {}
        }
        let (ty, is_zero) = (self.graph.ty(value), self.is_zero(value));
        let bits = 8 << access.cell.scale();
        let value = (!is_zero)
            .then(|| self.value(if bits <= 32 { graph.with_same_low_bits(value, bits) } else { value }));
        if ty.kind() != Kind::Reference || self.initialises(self.node) {
            operands.extend(value.map(|value| Operand::read(self.coloured(value))));
            return self.push(Instruction::Store(access), &operands);
        }
        if let Some(value) = value {
            operands.push(Operand::read(value));
            operands.extend(self.card_table());
        }
        self.push(Instruction::StoreReference { access, may_be_null: ty.may_be_null() }, &operands);
    }

    /// Selects the current access if it is one of SVE, or moves a pointer on. Says whether it did.
    fn steps_or_masks(&mut self, is_load: bool, access: MemoryOperand, address: &[Operand]) -> bool {
        let stream = match self.addresses.pointers.get(&self.node) {
            Some(&Pointer::Stepped { stream, is_last: true }) => Some(self.addresses.streams[stream]),
            _ => None,
        };
        match (access.cell, stream) {
            (Cell::Scalable(_), _) => self.scalable_access(is_load, access, address),
            (_, Some(stream)) => self.stepping_access(is_load, access, stream),
            _ => return false,
        }
        if let (Cell::Scalable(_), Some(stream)) = (access.cell, stream) {
            self.add_constant(stream.next, stream.pointer, stream.step);
        }
        true
    }

    fn scalable_access(&mut self, is_load: bool, access: MemoryOperand, address: &[Operand]) {
        let (graph, node, mut operands) = (self.graph, self.node, Operands::from_slice(address));
        match is_load {
            true => operands.insert(0, Operand::def(self.result())),
            false => operands.push(self.read(graph.value_of(node))),
        }
        let Some(mask) = graph.operand(node, OperandName::Mask) else {
            return self.push(
                if is_load { Instruction::Load(access) } else { Instruction::Store(access) },
                &operands,
            );
        };
        let lane = Lane::of(match graph.op(node) {
            Op::Raw(raw) => raw.kind,
            op => graph.slices[op.slice().expect("an access")].declared.kind,
        });
        let predicate = self.predicate_of(mask, lane);
        let sve = if is_load { Sve::Load(access, predicate) } else { Sve::Store(access, predicate) };
        self.push(Instruction::Sve(sve, lane), &operands);
    }

    fn stepping_access(&mut self, is_load: bool, access: MemoryOperand, stream: Stream) {
        let partner = match self.addresses.partners.get(&self.node) {
            Some(&Partner::Leads(partner)) => Some(partner),
            _ => None,
        };
        let nodes = partner.map_or(vec![self.node], |partner| self.in_order(access, partner).1.into());
        let mut operands: Operands =
            smallvec::smallvec![Operand::def(stream.next).reusing(1), Operand::read(stream.pointer)];
        for node in nodes {
            operands.push(if is_load {
                Operand::def(self.value(node))
            } else {
                self.read(self.graph.value_of(node))
            });
        }
        self.push(Instruction::Stepping { is_load, cell: access.cell, step: stream.step as i32 }, &operands);
        self.last().selected.partner = partner;
    }

    /// The lower of the offsets of the current access and its partner, and the two nodes in the order of their offsets.
    fn in_order(&self, access: MemoryOperand, partner: NodeId) -> (i32, [NodeId; 2]) {
        let [own, other] =
            [self.node, partner].map(|node| address_of(self.graph, node).expect("an access").offset);
        let other = access.offset + other - own;
        (
            access.offset.min(other) as i32,
            if access.offset < other { [self.node, partner] } else { [partner, self.node] },
        )
    }

    /// An access, and the operands of its address.
    fn access(&mut self, node: NodeId) -> (MemoryOperand, Operands) {
        let address = address_of(self.graph, node).expect("a load or store");
        let mut access = MemoryOperand {
            cell: self.addresses.cells.get(&node).copied().unwrap_or(address.cell),
            offset: address.offset,
            index: Index::None,
            is_element: self.graph.access(node).is_some_and(|access| access.index.is_some()),
            is_volatile: matches!(self.graph.op(node), Op::VolatileLoad(_) | Op::VolatileStore(_)),
        };
        let is_long = address.has_long_index(self.graph);
        if let Some(bytes) = self.graph.op(node).vector_bytes() {
            self.hold_vectors_of(bytes);
        }
        let base = match (self.addresses.pointers.get(&node).copied(), address.index) {
            (Some(Pointer::Shared { pointer, is_first, bias }), Some(index)) => {
                if is_first {
                    let index = self.value(index);
                    self.make_pointer(pointer, HeapAddress { offset: bias, ..address }, index);
                }
                access.offset -= bias;
                return (access, smallvec::smallvec![Operand::read(pointer)]);
            }
            (Some(Pointer::Stepped { stream, .. }), _) => {
                let Stream { pointer, start, .. } = self.addresses.streams[stream];
                access.offset -= start.offset;
                return (access, smallvec::smallvec![Operand::read(pointer)]);
            }
            (Some(Pointer::Hoisted(pointer)), _) => {
                access.offset = 0;
                pointer
            }
            _ => self.value(address.base),
        };
        if address.index.is_some() {
            access.index = if is_long { Index::Long } else { Index::Int(address.scale) };
        }
        (
            access,
            [base]
                .into_iter()
                .chain(address.index.map(|index| self.value(index)))
                .map(Operand::read)
                .collect(),
        )
    }

    /// `base + index + offset`
    fn make_pointer(&mut self, pointer: VReg, address: HeapAddress, index: VReg) {
        let right = if address.has_long_index(self.graph) {
            Right::REGISTER
        } else {
            Right::SignExtended(address.scale)
        };
        let sum = if address.offset == 0 { pointer } else { self.function.derived_pointer() };
        let inputs = [self.value(address.base), index];
        self.compute_into(sum, Arithmetic::Alu(Alu::Add, Size::Bits64, right), &inputs);
        if address.offset != 0 {
            self.add_constant(pointer, sum, address.offset);
        }
    }

    /// The first values of the pointers that step through the loop after the current block.
    pub(super) fn start_streams(&mut self) {
        let streams: Vec<Stream> =
            self.addresses.streams.iter().filter(|it| it.before == self.block).copied().collect();
        for Stream { first, start, addend, .. } in streams {
            let counter = start.index.expect("it has one");
            let index = match (self.graph.integer(counter), addend) {
                (Some(index), None) => {
                    let base = self.value(start.base);
                    self.add_constant(first, base, start.offset.wrapping_add(index << start.scale));
                    continue;
                }
                (Some(0), Some(addend)) => self.value(addend),
                (_, Some(addend)) => {
                    let (size, inputs) = (self.size(counter), [self.value(counter), self.value(addend)]);
                    self.intermediate(size, Arithmetic::Alu(Alu::Add, size, Right::REGISTER), &inputs)
                }
                (_, None) => self.value(counter),
            };
            self.make_pointer(first, start, index);
        }
    }

    /// The pointers that a pre-header makes for its loop.
    pub(super) fn hoisted_pointers(&mut self) {
        for (pointer, base, offset) in self.addresses.hoisted.remove(&self.block).unwrap_or_default() {
            let base = self.value(base);
            self.add_constant(pointer, base, offset);
        }
    }

    fn add_constant(&mut self, result: VReg, base: VReg, offset: i64) {
        if Alu::Add.takes(Size::Bits64, offset) {
            return self.compute_into(
                result,
                Arithmetic::Alu(Alu::Add, Size::Bits64, Right::Immediate(offset)),
                &[base],
            );
        }
        let inputs = [base, self.integer_constant(Size::Bits64, offset)];
        self.compute_into(result, Arithmetic::Alu(Alu::Add, Size::Bits64, Right::REGISTER), &inputs);
    }

    /// An `Encode` or a `Decode`.
    pub(super) fn recode(&mut self) {
        let input = self.graph.object_of(self.node);
        let may_be_null = self.graph.ty(input).may_be_null();
        let instruction = match self.graph.op(self.node) {
            Op::Encode => Instruction::Encode { may_be_null },
            _ => Instruction::Decode { may_be_null },
        };
        let operands = [Operand::def(self.result()).preferring(1), self.read(input)];
        self.push(instruction, &operands);
    }
}
