//! Fields, arrays, allocation and type tests.

use seaway_vm::bytecode::Relation;
use seaway_vm::code::{ImplicitException, Resume};
use seaway_vm::{Action, Assumed, Assumption, ClassId, Constant, Field, Kind, Operand, Reason};
use smallvec::SmallVec;

use super::{Parser, Published, Step};
use crate::fold::Condition;
use crate::ir::{Binary, Bound, Graph, NodeId, Op, Test, Type};

/// The VM makes an array of arrays that has more.
const MAX_ROWS_MADE_INLINE: i64 = 10;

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
        let (slice, ty) = (self.graph.field_slice(field), Type::declared(self.vm, field.declared));
        let value = if field.is_volatile {
            self.append(Op::VolatileLoad(slice), &[base], ty)
        } else if field.holder == self.vm.runtime().classes.reference && field.name == "referent" {
            self.append(Op::ReferentLoad(slice), &[base], ty)
        } else {
            self.graph.make(Op::Load(slice), &[Graph::START, self.path.memory.slice(slice), base])
        };
        self.path.frame.drop_slots(field.static_base.is_none().into());
        self.path.frame.push(field.declared.kind, value);
        Ok(())
    }

    pub(super) fn put_field(&mut self) -> Step {
        let field = self.field();
        let kind = field.declared.kind;
        let base = self.check_base(field, kind.slots())?;
        self.allow_allocation_of(self.path.frame.peek(kind.slots()).node);
        let mut value = self.path.frame.pop(kind).node;
        self.path.frame.drop_slots(field.static_base.is_none().into());
        if kind == Kind::Boolean {
            value = self.graph.truncate(value, kind);
        }
        let slice = self.graph.field_slice(field);
        self.append(
            if field.is_volatile { Op::VolatileStore(slice) } else { Op::Store(slice) },
            &[base, value],
            Type::Void,
        );
        if (field.is_final && field.static_base.is_none()) || field.is_stable {
            let is_constructed =
                self.constructed.is_some_and(|it| self.graph.uncast(it) == self.graph.uncast(base));
            self.published =
                self.published.max(if is_constructed { Published::Constructed } else { Published::Anything });
        }
        Ok(())
    }

    /// The object that holds a field. An instance lies under `above` slots of the stack.
    fn check_base(&mut self, field: &Field, above: usize) -> Step<NodeId> {
        let Some(mirror) = field.static_base else { return self.check_not_null(above + 1) };
        self.check_ready(field.holder)?;
        Ok(self.graph.constant(Constant::Object(mirror)))
    }

    pub(super) fn load_element(&mut self, kind: Kind) -> Step {
        let (proof, array, index) = self.check_element(0)?;
        let slice = self.graph.element_slice(kind);
        let value = self.graph.make(Op::Load(slice), &[proof, self.path.memory.slice(slice), array, index]);
        self.path.frame.drop_slots(2);
        self.path.frame.push(kind, value);
        Ok(())
    }

    pub(super) fn store_element(&mut self, kind: Kind) -> Step {
        let (_, mut array, index) = self.check_element(kind.slots())?;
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
        self.append(Op::Store(slice), &[array, index, value], Type::Void);
        Ok(())
    }

    /// Most arrays are of just the class that they are declared with, and then what is stored needs no check.
    fn expect_declared_class(&mut self, array: NodeId, value: NodeId) -> Step<NodeId> {
        let declared = self.graph.ty(array).bound().filter(|bound| !bound.exact);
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
    fn check_element(&mut self, above: usize) -> Step<(NodeId, NodeId, NodeId)> {
        let array = self.check_not_null(above + 2)?;
        let index = self.path.frame.peek(above + 1).node;
        let length = self.graph.make(Op::ArrayLength, &[array]);
        let is_inside = self.graph.test(Op::Compare(Test::Below), &[index, length]);
        let proof = self.check(is_inside, ImplicitException::IndexOutOfBounds, None, &[index, length])?;
        Ok((proof, array, index))
    }

    pub(super) fn new_instance(&mut self) -> Step {
        let class = self.class_operand().expect("the block is cut at an unloaded class");
        self.check_ready(class)?;
        let object = self.append(Op::New(class), &[], Bound::exactly(class).into());
        self.path.frame.push(Kind::Reference, object);
        Ok(())
    }

    pub(super) fn new_array(&mut self, dimensions: usize) -> Step {
        let class = self.class_operand().expect("the block is cut at an unloaded class");
        let lengths: SmallVec<[NodeId; 2]> =
            (1..=dimensions).rev().map(|depth| self.path.frame.peek(depth).node).collect();
        let zero = self.graph.int(0);
        for &length in &lengths {
            let is_usable = self.graph.relation(Relation::Ge, length, zero);
            self.check(is_usable, ImplicitException::NegativeArraySize, None, &[length])?;
        }
        let rows = lengths[..dimensions - 1].iter().try_fold(1, |rows: i64, &length| {
            Some(rows * self.graph.integer(length)?.max(1)).filter(|&rows| rows <= MAX_ROWS_MADE_INLINE)
        });
        let array = match rows {
            Some(_) => self.new_rows(class, &lengths),
            None => self.append(Op::NewMultiArray(class), &lengths, Bound::exactly(class).into()),
        };
        self.path.frame.drop_slots(dimensions);
        self.path.frame.push(Kind::Reference, array);
        Ok(())
    }

    /// An array, and those within it. All the lengths but the last are constant.
    fn new_rows(&mut self, class: ClassId, lengths: &[NodeId]) -> NodeId {
        let state = self.checkpoint();
        let array = self.append(Op::NewArray(class), &lengths[..1], Bound::exactly(class).into());
        let row_class = self.vm.class(class).component.and_then(|component| component.class);
        if let Some((row_class, rows)) =
            row_class.zip(self.graph.integer(lengths[0])).filter(|_| lengths.len() > 1)
        {
            for index in 0..rows as i32 {
                let (row, index) = (self.new_rows(row_class, &lengths[1..]), self.graph.int(index));
                let slice = self.graph.element_slice(Kind::Reference);
                self.append(Op::Store(slice), &[array, index, row], Type::Void);
                // Nobody has seen the array yet, so the interpreter can still start again.
                self.path.checkpoint = Some(state);
            }
        }
        array
    }

    /// The return of `Object.<init>` hands an object with a finalizer to the VM.
    pub(super) fn register_finalizer(&mut self) {
        let object = self.path.frame.get(0).node;
        let bound = self.graph.ty(object).bound().unwrap_or(Bound::any(self.vm));
        let class = self.vm.class(bound.class);
        if bound.exact && !class.has_finalizer {
            return;
        }
        if !class.has_finalizer && !class.is_interface && self.vm.has_no_finalizable_subclass(bound.class) {
            return self.graph.assume(Assumed {
                value: (),
                assumptions: vec![Assumption::NoFinalizableSubclass(bound.class)],
            });
        }
        let state = self.state(Resume::Reexecute);
        self.append_with_state(Op::RegisterFinalizer, &[object], Some(state), Type::Void);
        self.path.checkpoint = None;
    }

    pub(super) fn check_cast(&mut self) -> Step {
        let Some(class) = self.class_operand() else { return self.expect_null(Constant::Null) };
        let object = self.apply_type_profile(class)?;
        let fits = self.is_instance(object, class, true);
        self.check(fits, ImplicitException::ClassCast, Some(class), &[object]).map(drop)
    }

    pub(super) fn instance_of(&mut self) -> Step {
        let Some(class) = self.class_operand() else { return self.expect_null(Constant::Int(0)) };
        let object = self.apply_type_profile(class)?;
        let is_instance = self.is_instance(object, class, false);
        self.path.frame.drop_slots(1);
        self.path.frame.push(Kind::Int, self.graph.materialize(is_instance));
        Ok(())
    }

    pub(super) fn is_instance(&mut self, object: NodeId, class: ClassId, nullable: bool) -> Condition {
        let mut bound = Bound { nullable, ..Bound::of(self.vm, class) };
        let is_open = || {
            self.graph.ty(object).reference().is_some_and(|known| known.is_within(self.vm, bound).is_none())
        };
        if !bound.exact
            && is_open()
            && let Some(only) = self.vm.only_concrete_subtype(class)
        {
            bound = Bound { class: self.graph.assume(only), exact: true, nullable };
        }
        self.graph.test(Op::InstanceOf(bound), &[object])
    }

    /// Only null can be tested against a class that is not loaded, and the test gives `result`.
    fn expect_null(&mut self, result: Constant) -> Step {
        let is_null = self.graph.is_null(self.path.frame.peek(1).node);
        self.guard(is_null, Reason::Unresolved, self.unresolved_action())?;
        self.path.frame.drop_slots(1);
        self.push_constant(result);
        Ok(())
    }

    /// Bets that the object on top of the stack, which is about to be tested for a class, is like those seen before.
    fn apply_type_profile(&mut self, tested: ClassId) -> Step<NodeId> {
        let object = self.path.frame.peek(1).node;
        let Some(profile) = self.profile().filter(|profile| !profile.classes.is_empty()) else {
            return Ok(object);
        };
        let bound = self.graph.ty(object).bound().unwrap_or(Bound::any(self.vm));
        let only = match profile.classes[..] {
            [(class, _)] if profile.other_classes == 0.0 && self.vm.is_subtype(class, bound.class) => {
                Some(class)
            }
            _ => None,
        };
        let tested = Bound::of(self.vm, tested);
        let is_open = !bound.class_implies(self.vm, tested) && !bound.class_excludes(self.vm, tested);
        if is_open && !profile.null_seen && self.may_speculate(Reason::NullCheck) {
            let is_null = self.graph.is_null(object);
            self.guard(!is_null, Reason::NullCheck, Action::Reprofile)?;
        }
        let object = self.path.frame.peek(1).node;
        match only {
            Some(class) if is_open && !tested.exact && self.may_speculate(Reason::TypeProfile) => {
                let is_seen = self
                    .graph
                    .test(Op::InstanceOf(Bound { nullable: true, ..Bound::exactly(class) }), &[object]);
                self.guard(is_seen, Reason::TypeProfile, Action::Reprofile)?;
            }
            _ => {
                let holders = self.path.frame.slots.iter_mut().flatten().filter(|value| value.node == object);
                holders.for_each(|value| value.predicted = only.or(value.predicted));
            }
        }
        Ok(self.path.frame.peek(1).node)
    }

    fn field(&self) -> &'vm Field {
        let Operand::Field(field) = self.operand() else {
            unreachable!("the block is cut at an unresolved field")
        };
        field
    }

    fn class_operand(&self) -> Option<ClassId> {
        if let &Operand::Class(class) = self.operand() { Some(class) } else { None }
    }
}
