//! The accessors of `Unsafe`, in which the atomic classes and `VarHandle`s end. Its weaker forms call these.

use seaway_vm::bytecode::Relation;
use seaway_vm::linkage::ExtraRoutine;
use seaway_vm::{Constant, Field, Kind};

use super::Argument::{self, Address, Value};
use super::{Call, Expansion, Parser, Step};
use crate::ir::{Fence, NodeId, Op, RawAccess, RawAction, Slice, Type};

impl Parser<'_, '_> {
    pub(super) fn unsafe_access(&mut self, call: Call) -> Step<Expansion> {
        let fence = match (call.name, call.arguments) {
            ("loadFence", _) => Fence::Acquire,
            ("storeFence" | "fullFence", _) => Fence::Full,
            ("storeStoreFence", _) => {
                self.append(Op::PublishBarrier, &[], Type::Void);
                return Ok(Expansion::Done(None));
            }
            ("allocateInstance", &[_, mirror]) => return self.allocate_instance(call, mirror),
            ("copyMemory0", &[_, from, from_offset, to, to_offset, size]) => {
                let arguments = [Address(from, from_offset), Address(to, to_offset), Value(size)];
                return Ok(self.write_memory(ExtraRoutine::CopyMemory, &arguments));
            }
            ("setMemory0", &[_, base, offset, size, byte]) => {
                return Ok(self.write_memory(
                    ExtraRoutine::SetMemory,
                    &[Address(base, offset), Value(size), Value(byte)],
                ));
            }
            _ => {
                return Ok(recognise(call)
                    .map_or(Expansion::Declined, |access| self.access_raw(access, &call.arguments[1..])));
            }
        };
        self.append(Op::Fence(fence), &[], Type::Void);
        Ok(Expansion::Done(None))
    }

    fn write_memory(&mut self, routine: ExtraRoutine, arguments: &[Argument]) -> Expansion {
        if !self.vm.protocols().routines.contains_key(&routine) {
            return Expansion::Declined;
        }
        self.call_native(routine, arguments, Some(Slice::ALL), Type::Void);
        Expansion::Done(None)
    }

    /// An access that orders nothing, of a kind other than boolean.
    pub(in crate::parse) fn access_plainly(
        &mut self,
        action: RawAction,
        kind: Kind,
        operands: &[NodeId],
    ) -> NodeId {
        let access = RawAccess { action, kind, is_ordered: false, slice: self.slice_of_array(operands[0]) };
        let ty = if action == RawAction::Store { Type::Void } else { Type::of_kind(self.vm, kind) };
        self.append(Op::Raw(access), operands, ty)
    }

    /// The field that a plain access names by a constant offset, as a handle's getter or setter does.
    fn field_reached_by(&self, access: RawAccess, operands: &[NodeId]) -> Option<Field> {
        let (bound, offset) = (self.graph.ty(operands[0]).bound()?, self.graph.integer(operands[1])?);
        let is_plain_object = !bound.nullable
            && !self.graph.is_array(operands[0])
            && !self.vm.is_subtype(bound.class, self.vm.runtime().classes.reference);
        let fields =
            (is_plain_object && !access.is_ordered).then(|| self.vm.instance_fields(bound.class))??;
        let field = fields.into_iter().find(|field| i64::from(field.offset) == offset)?;
        // Other loads of such a field may have been trusted to stay the same.
        let is_overwritten = access.action == RawAction::Store && (field.is_final || field.is_stable);
        (field.declared.kind == access.kind && !field.is_volatile && !is_overwritten).then_some(field)
    }

    fn access_field(&mut self, field: &Field, operands: &[NodeId]) -> Expansion {
        let Some(&value) = operands.get(2) else { return self.load_field(field, operands[0]).into() };
        self.allow_allocation_of(value);
        self.store_field(field, operands[0], value);
        Expansion::Done(None)
    }

    /// With no base a plain access is outside the heap, and any one slice will do.
    pub(super) fn slice_of_base(&mut self, base: NodeId) -> Slice {
        match self.graph.ty(base).constant() {
            Some(Constant::Null) => self.graph.element_slice(Kind::Byte),
            _ => self.slice_of_array(base),
        }
    }

    /// The operands begin with a base and an offset.
    fn access_raw(&mut self, mut access: RawAccess, operands: &[NodeId]) -> Expansion {
        if let Some(field) = self.field_reached_by(access, operands) {
            return self.access_field(&field, operands);
        }
        if !access.is_ordered {
            access.slice = self.slice_of_base(operands[0]);
        }
        let ty = match (access.action, access.kind) {
            (RawAction::Store, _) => Type::Void,
            (RawAction::CompareAndSet, _) => Type::BOOLEAN,
            (_, Kind::Boolean) => Type::int(0, u8::MAX.into()),
            (_, kind) => Type::of_kind(self.vm, kind),
        };
        let result = self.append(Op::Raw(access), operands, ty);
        match (access.action, access.kind) {
            (RawAction::Store, _) => Expansion::Done(None),
            (_, Kind::Boolean) => {
                let zero = self.graph.int(0);
                let is_set = self.graph.relation(Relation::Ne, result, zero);
                self.graph.materialize(is_set).into()
            }
            _ => result.into(),
        }
    }
}

fn recognise(call: Call) -> Option<RawAccess> {
    use RawAction::*;
    const ACTIONS: [(&str, RawAction, usize); 6] = [
        ("compareAndSet", CompareAndSet, 2),
        ("compareAndExchange", CompareAndExchange, 2),
        ("getAndAdd", GetAndAdd, 1),
        ("getAndSet", GetAndSet, 1),
        ("get", Load, 0),
        ("put", Store, 1),
    ];
    let [Kind::Reference, Kind::Long, operands @ ..] = &call.method.parameters[..] else { return None };
    let (rest, action, count) =
        ACTIONS.iter().find_map(|it| Some((call.name.strip_prefix(it.0)?, it.1, it.2)))?;
    let kind = operands.first().copied().unwrap_or(call.method.result);
    let name = if kind == Kind::Reference { "reference" } else { kind.name() };
    let (_, suffix) = rest.split_at_checked(name.len()).filter(|parts| parts.0.eq_ignore_ascii_case(name))?;
    let is_ordered = match (action, suffix) {
        (Load | Store, "" | "Unaligned") => false,
        (Load | Store, "Volatile") => true,
        (_, "") if matches!(kind, Kind::Int | Kind::Long | Kind::Reference) => true,
        (CompareAndSet | CompareAndExchange, "") if matches!(kind, Kind::Byte | Kind::Short) => true,
        _ => return None,
    };
    (operands.len() == count).then_some(RawAccess { action, kind, is_ordered, slice: Slice::ALL })
}
