//! Loads and stores of fields and elements.

use seaway_vm::bytecode::Instruction;
use seaway_vm::code::ImplicitException;
use seaway_vm::{Action, ClassId, Constant, Field, Kind, Operand, Reason};

use super::{Parser, Published, Step};
use crate::ir::{Binary, Bound, Graph, Interfaces, NodeId, Op, RawAccess, RawAction, Slice, Test, Type};

impl<'vm> Parser<'_, 'vm> {
    pub(super) fn get_field(&mut self) -> Step {
        let field = self.field();
        if let Some(constant) = field.constant {
            if field.is_stable {
                self.graph.note_stable(constant, self.graph.dimensions(field.declared));
            }
            self.push_constant(constant);
            return Ok(());
        }
        let base = self.check_base(field, 0)?;
        let value = self.load_field(field, base);
        self.path.frame.drop_slots(field.static_base.is_none().into());
        self.path.frame.push(field.declared.kind, value);
        Ok(())
    }

    pub(super) fn load_field(&mut self, field: &Field, base: NodeId) -> NodeId {
        let (slice, ty) = (self.graph.field_slice(field), Type::declared(self.vm, field.declared));
        if field.is_volatile {
            self.append(Op::VolatileLoad(slice), &[base], ty)
        } else if self.is_weak_read(field) {
            self.append(Op::ReferentLoad(slice), &[base], ty)
        } else {
            let value =
                self.graph.make(Op::Load(slice), &[Graph::START, self.path.memory.slice(slice), base]);
            // The slice may promise less than the declaration, which holds only here.
            ty.bound().map_or(value, |declared| self.trust(value, declared))
        }
    }

    /// The JDK's other reads of a referent are of a final reference that is done with, and so holds it strongly.
    fn is_weak_read(&self, field: &Field) -> bool {
        field.holder == self.vm.runtime().classes.reference
            && field.name == "referent"
            && self.flow.code.method.name == "get"
    }

    pub(super) fn put_field(&mut self) -> Step {
        let field = self.field();
        let kind = field.declared.kind;
        let base = self.check_base(field, kind.slots())?;
        self.allow_allocation_of(self.path.frame.peek(kind.slots()).node);
        let value = self.path.frame.pop(kind).node;
        self.path.frame.drop_slots(field.static_base.is_none().into());
        self.store_field(field, base, value);
        Ok(())
    }

    pub(super) fn store_field(&mut self, field: &Field, base: NodeId, mut value: NodeId) {
        if field.declared.kind == Kind::Boolean {
            value = self.graph.truncate(value, Kind::Boolean);
        }
        let slice = self.graph.field_slice(field);
        self.append(
            if field.is_volatile { Op::VolatileStore(slice) } else { Op::Store(slice) },
            &[base, value],
            Type::Void,
        );
        // A cached number has no contents that could be written later, so the paths that find it set need no barrier.
        if field.is_stable
            && !field.is_final
            && field.declared.kind != Kind::Reference
            && self.constructed.is_none()
        {
            self.append(Op::PublishBarrier, &[], Type::Void);
        } else if needs_barrier(field) {
            let is_constructed =
                self.constructed.is_some_and(|it| self.graph.uncast(it) == self.graph.uncast(base));
            self.published =
                self.published.max(if is_constructed { Published::Constructed } else { Published::Anything });
        }
    }

    /// Whether the method has a store that calls for a barrier at its end. Before an OSR entry the interpreter may
    /// have made that store, and left the barrier to whoever returns.
    pub(super) fn may_have_written_finals(&self) -> bool {
        let code = &self.flow.code;
        code.body.operands.iter().any(|(bci, operand)| {
            matches!(operand, Operand::Field(field) if needs_barrier(field))
                && matches!(code.instruction_at(*bci), Instruction::PutField { .. })
        })
    }

    /// The object that holds a field. An instance lies under `above` slots of the stack.
    fn check_base(&mut self, field: &Field, above: usize) -> Step<NodeId> {
        let Some(mirror) = field.static_base else {
            let object = self.check_not_null(above + 1)?;
            return Ok(self.as_verified(object, field.holder));
        };
        self.check_ready(field.holder)?;
        Ok(self.graph.constant(Constant::Object(mirror)))
    }

    /// The JVM's verifier knows the class of what is accessed. The graph may not, if the class was not loaded when
    /// the value was declared, or if a debugger may have set it.
    fn as_verified(&mut self, object: NodeId, class: ClassId) -> NodeId {
        self.trust(object, Bound::of(self.vm, class))
    }

    /// The length of an array that is not null. No bound says just "an array", so for an unknown class the read is fixed.
    pub(super) fn array_length(&mut self, array: NodeId) -> NodeId {
        if self.graph.is_array(array) {
            return self.graph.make(Op::ArrayLength, &[array]);
        }
        let offset = self.graph.constant(Constant::Long(self.vm.runtime().objects.array_length.into()));
        let access =
            RawAccess { action: RawAction::Load, kind: Kind::Int, is_ordered: false, slice: Slice::ALL };
        self.append(Op::Raw(access), &[array, offset], Type::int(0, i32::MAX.into()))
    }

    pub(super) fn load_element(&mut self, kind: Kind) -> Step {
        let (mut proof, array, index) = self.check_element(kind, 0)?;
        let slice = self.graph.element_slice(kind);
        let value = if self.graph.has_slice(array, slice) {
            if proof == Graph::START && !self.graph.is_always_in_range(array, index) {
                proof = self.append(Op::Anchor, &[], Type::Void);
            }
            self.graph.make(Op::Load(slice), &[proof, self.path.memory.slice(slice), array, index])
        } else {
            let offset = self.element_offset(kind, index);
            self.access_plainly(RawAction::Load, kind, &[array, offset])
        };
        self.path.frame.drop_slots(2);
        self.path.frame.push(kind, value);
        Ok(())
    }

    pub(super) fn store_element(&mut self, kind: Kind) -> Step {
        let (_, mut array, index) = self.check_element(kind, kind.slots())?;
        if kind == Kind::Reference {
            let value = self.path.frame.peek(1).node;
            array = self.expect_declared_class(array, value)?;
            let fits = self.graph.test(Op::CanStore, &[array, value]);
            self.check(fits, ImplicitException::ArrayStore, None, &[value])?;
            self.allow_allocation_of(value);
        }
        let mut value = self.path.frame.pop(kind).node;
        self.path.frame.drop_slots(2);
        if kind == Kind::Byte {
            // One bytecode serves both, and the mask is 1 for a boolean array and -1 for a byte array.
            let booleans = Bound::exactly(self.vm.runtime().classes.boolean_array);
            let is_boolean = self.graph.make(Op::InstanceOf(booleans), &[array]);
            let doubled = self.graph.binary_with(Binary::Shl, is_boolean, 1);
            let mask = self.graph.binary_with(Binary::Sub, doubled, 1);
            value = self.graph.binary(Binary::And, value, mask);
        }
        let slice = self.graph.element_slice(kind);
        if self.graph.has_slice(array, slice) {
            self.append(Op::Store(slice), &[array, index, value], Type::Void);
        } else {
            let offset = self.element_offset(kind, index);
            self.access_plainly(RawAction::Store, kind, &[array, offset, value]);
        }
        Ok(())
    }

    /// Most arrays are of just the class that they are declared with, and then what is stored needs no check.
    fn expect_declared_class(&mut self, array: NodeId, value: NodeId) -> Step<NodeId> {
        let declared =
            self.graph.ty(array).bound().filter(|it| !it.exact && it.interfaces == Interfaces::NONE);
        let fits = self.graph.test(Op::CanStore, &[array, value]);
        if let Some(bound) = declared.filter(|bound| self.vm.class(bound.class).component.is_some())
            && self.graph.verdict(fits).is_none()
            && self.may_speculate(Reason::TypeProfile)
        {
            let is_exact = self.graph.test(Op::InstanceOf(Bound::exactly(bound.class)), &[array]);
            self.guard(is_exact, Reason::TypeProfile, Action::Recompile)?;
        }
        Ok(self.path.frame.peek(3).node)
    }

    /// Checks the array and index that lie under `above` slots, and gives the proof with them.
    fn check_element(&mut self, kind: Kind, above: usize) -> Step<(NodeId, NodeId, NodeId)> {
        let mut array = self.check_not_null(above + 2)?;

        if kind == Kind::Reference {
            array = self.as_verified(array, self.vm.runtime().classes.object_array);
            self.path.frame.refine(above + 2, array);
        }
        let index = self.path.frame.peek(above + 1).node;
        let length = self.array_length(array);
        let is_inside = self.graph.test(Op::Compare(Test::Below), &[index, length]);
        let proof = self.check(is_inside, ImplicitException::IndexOutOfBounds, None, &[index, length])?;
        Ok((proof, array, index))
    }

    fn field(&self) -> &'vm Field {
        let Operand::Field(field) = self.operand() else {
            unreachable!("the block is cut at an unresolved field")
        };
        field
    }

    pub(super) fn class_operand(&self) -> Option<ClassId> {
        if let &Operand::Class(class) = self.operand() { Some(class) } else { None }
    }
}

/// Whether a store to a field must be ordered before the publication of its object.
fn needs_barrier(field: &Field) -> bool {
    (field.is_final && field.static_base.is_none()) || field.is_stable
}
