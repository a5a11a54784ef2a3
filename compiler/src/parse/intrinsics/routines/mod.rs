//! The methods that a routine of the VM replaces: long multiplication, checksums, encodings, digests and ciphers.
//!
//! The JDK checks their arguments in the methods that call them. Which routines exist depends on the processor.

mod table;

use seaway_vm::bytecode::Relation;
use seaway_vm::linkage::Symbol;
use seaway_vm::runtime::Routine;
use seaway_vm::{ClassId, Constant, Field, Kind, MethodId, Vm};

use super::{Argument, Call, Expansion, Parser, Step};
use crate::fold::Condition;
use crate::ir::{Binary, Bound, Graph, NodeId, Op, Slice, Type, Unary};
use table::{Gives, Operand, Replacement, Subject, Writes};

/// With its bits reversed, as the checksum has them.
const CRC32_POLYNOMIAL: u32 = 0xedb8_8320;
/// How often a routine that serves only some objects is thought to.
const SERVES: f32 = 0.9;

fn replacements(vm: &dyn Vm, method: MethodId) -> impl Iterator<Item = &'static Replacement> {
    let method = vm.method(method);
    let class = &vm.class(method.holder).name;
    table::all()
        .filter(move |it| it.method == method.name && it.class == class && it.descriptor == method.descriptor)
}

/// Whether a method is still called for the objects that its routines do not serve. Inlining that call would
/// only expand it again.
pub(crate) fn falls_back_on_call(vm: &dyn Vm, method: MethodId) -> bool {
    !vm.class(vm.method(method).holder).has_loader && replacements(vm, method).any(|it| it.only_for.is_some())
}

impl Parser<'_, '_> {
    pub(super) fn routine(&mut self, call: Call) -> Step<Expansion> {
        if let ("java.util.zip.CRC32", "update", &[crc, byte]) = (call.class, call.name, call.arguments)
            && call.method.is_static
        {
            return Ok(self.crc32_of_byte(crc, byte).into());
        }
        let mut usable: Vec<&Replacement> = replacements(self.vm, call.target.method).collect();
        usable.retain(|replacement| self.can_replace(call, replacement));
        match usable[..] {
            [] => Ok(Expansion::Declined),
            [only] if only.only_for.is_none() => {
                self.call_routine(call, only, call.arguments.to_vec()).map(Expansion::Done)
            }
            _ => self.choose_routine(call, &usable),
        }
    }

    /// Takes the first routine that serves the arguments, or else calls the method.
    fn choose_routine(&mut self, call: Call, replacements: &[&Replacement]) -> Step<Expansion> {
        let mut results = Vec::new();
        let unserved = replacements.iter().try_for_each(|replacement| {
            let subject = replacement.only_for.expect("only such routines share a method");
            let bound =
                Bound::of(self.vm, self.class_of_subject(subject).expect("it was found before")).non_null();
            let argument = call.arguments[subject.argument];
            let object = subject.field.map_or(argument, |name| self.load_named(argument, name));
            let mut serves = self.graph.make(Op::InstanceOf(bound), &[object]);
            if let Some([a, b]) = replacement.distinct {
                let differ = self.graph.relation(Relation::Ne, call.arguments[a], call.arguments[b]);
                let differ = self.graph.materialize(differ);
                serves = self.graph.binary(Binary::And, serves, differ);
            }
            self.branch_into(&mut results, self.graph.condition(serves), SERVES, |parser| {
                let given = [call.arguments, &[parser.trust(object, bound)]].concat();
                let result = parser.call_routine(call, replacement, given)?;
                parser.finish(call, result);
                Ok(())
            })
        });
        if unserved.and_then(|()| self.call_directly(call.site, call.target)).is_ok() {
            results.push(std::mem::take(&mut self.path));
        }
        self.merge(results).map(|()| Expansion::Finished)
    }

    fn call_routine(
        &mut self,
        call: Call,
        replacement: &Replacement,
        mut given: Vec<NodeId>,
    ) -> Step<Option<NodeId>> {
        if replacement.routine == Routine::MultiplyToLen.into() {
            let class = call.site.callee.result.class.expect("it was found before");
            let length = self.graph.binary(Binary::Add, given[1], given[3]);
            given[4] = self.make_room_for_product(class, length)?;
        }
        let arguments = replacement.operands.iter().map(|&it| self.routine_argument(&given, it));
        let arguments = arguments.collect::<Step<Vec<_>>>()?;
        let writes = match replacement.writes {
            Writes::Nothing => None,
            Writes::Elements(kind) => Some(self.graph.element_slice(kind)),
            Writes::Anything => Some(Slice::ALL),
        };
        let ty =
            if let Gives::Int = replacement.gives { Type::of_kind(self.vm, Kind::Int) } else { Type::Void };
        let result = self.call_native(replacement.routine, &arguments, writes, ty);
        Ok(match replacement.gives {
            Gives::Nothing => None,
            Gives::Int => Some(result),
            Gives::Argument(position) => Some(given[position]),
        })
    }

    /// Whether the VM has the routine, and the JDK has the classes and fields that it is known to work with.
    fn can_replace(&mut self, call: Call, replacement: &Replacement) -> bool {
        let exists = match replacement.routine {
            Symbol::Routine(routine) => self.vm.runtime().routines.contains_key(&routine),
            Symbol::ExtraRoutine(routine) => self.vm.protocols().routines.contains_key(&routine),
            Symbol::Stub(_) | Symbol::ExtraStub(_) => true,
        };
        if !exists || (call.method.result == Kind::Reference && call.site.callee.result.class.is_none()) {
            return false;
        }
        let mut classes: Vec<Option<ClassId>> = call.arguments.iter().map(|&it| self.class_of(it)).collect();
        classes.extend(replacement.only_for.map(|subject| self.class_of_subject(subject)));
        let has_field = |parser: &Self, object: usize, name| {
            classes[object].and_then(|class| parser.inherited_field(class, name)).is_some()
        };
        let has_subject = |subject: Subject| {
            classes[call.arguments.len()].is_some()
                && subject.field.is_none_or(|name| has_field(self, subject.argument, name))
        };
        replacement.only_for.is_none_or(has_subject)
            && replacement.operands.iter().all(|&operand| match operand {
                Operand::Field(object, name)
                | Operand::AddressOf(object, name)
                | Operand::ValueOf(object, name) => has_field(self, object, name),
                Operand::Positive(_) | Operand::FromEnd(..) => self.may_require(),
                _ => true,
            })
    }

    fn class_of_subject(&self, subject: Subject) -> Option<ClassId> {
        self.vm.boot_class(subject.class)
    }

    fn class_of(&self, object: NodeId) -> Option<ClassId> {
        Some(self.graph.ty(object).bound()?.class)
    }

    fn inherited_field(&self, class: ClassId, name: &str) -> Option<Field> {
        self.vm.superclasses(class).find_map(|holder| self.field_named(holder, name))
    }

    fn field_of(&self, object: NodeId, name: &str) -> Field {
        self.class_of(object)
            .and_then(|class| self.inherited_field(class, name))
            .expect("it was found before")
    }

    /// The JDK passes no null where a routine reads a field.
    fn load_named(&mut self, object: NodeId, name: &str) -> NodeId {
        let slice = self.graph.field_slice(&self.field_of(object, name));
        let object = self.assert_not_null(object);
        self.graph.make(Op::Load(slice), &[Graph::START, self.path.memory.slice(slice), object])
    }

    fn routine_argument(&mut self, given: &[NodeId], operand: Operand) -> Step<Argument> {
        let zero = self.graph.int(0);
        Ok(Argument::Value(match operand {
            Operand::Start(array) => return Ok(Argument::Element(given[array], Kind::Byte, zero)),
            Operand::Longs(array) => return Ok(Argument::Element(given[array], Kind::Long, zero)),
            Operand::At(array, index) => {
                return Ok(Argument::Element(given[array], Kind::Byte, given[index]));
            }
            Operand::Field(object, name) => {
                let array = self.load_named(given[object], name);
                let kind = self.array_class(array).map_or(Kind::Byte, |(_, kind)| kind);
                return Ok(Argument::Element(array, kind, zero));
            }
            Operand::AddressOf(object, name) => {
                let offset = Constant::Long(self.field_of(given[object], name).offset.into());
                return Ok(Argument::Address(given[object], self.graph.constant(offset)));
            }
            Operand::ValueOf(object, name) => self.load_named(given[object], name),
            Operand::Value(value) => given[value],
            Operand::Unsigned(value) => {
                let wide = self.widen(given[value]);
                self.graph.binary_with(Binary::And, wide, u32::MAX.into())
            }
            Operand::Positive(count) => self.require_positive(given[count]).map(|()| given[count])?,
            Operand::Sum(a, b) => {
                let [a, b] = [given[a], given[b]].map(|term| self.widen(term));
                self.graph.binary(Binary::Add, a, b)
            }
            Operand::Difference(a, b) => self.graph.binary(Binary::Sub, given[a], given[b]),
            Operand::FromEnd(array, distance) => {
                let array = self.require_object(given[array])?;
                let length = self.array_length(array);
                self.graph.binary(Binary::Sub, length, given[distance])
            }
        }))
    }

    /// The array on top of the stack, which is replaced there if it is null or too short.
    fn make_room_for_product(&mut self, class: ClassId, length: NodeId) -> Step<NodeId> {
        let mut results = Vec::new();
        let mut replace_if = |parser: &mut Self, condition: Condition| {
            parser.branch_into(&mut results, condition, 0.5, |parser| {
                let array = parser.append(Op::NewArray(class), &[length], Bound::exactly(class).into());
                parser.path.frame.drop_slots(1);
                parser.path.frame.push(Kind::Reference, array);
                Ok(())
            })
        };
        let is_null = self.graph.is_null(self.path.frame.peek(1).node);
        let kept = replace_if(self, is_null).and_then(|()| {
            let room = self.array_length(self.path.frame.peek(1).node);
            let is_short = self.graph.relation(Relation::Lt, room, length);
            replace_if(self, is_short)
        });
        results.extend(kept.ok().map(|()| std::mem::take(&mut self.path)));
        self.merge(results)?;
        Ok(self.path.frame.peek(1).node)
    }

    fn crc32_of_byte(&mut self, crc: NodeId, byte: NodeId) -> NodeId {
        let graph = &mut *self.graph;
        let (inverse, byte) =
            (graph.binary_with(Binary::Xor, crc, -1), graph.binary_with(Binary::And, byte, 0xff));
        let mut remainder = graph.binary(Binary::Xor, inverse, byte);
        for _ in 0..u8::BITS {
            let lowest = graph.binary_with(Binary::And, remainder, 1);
            let mask = graph.unary(Unary::Neg, lowest);
            let divisor = graph.binary_with(Binary::And, mask, CRC32_POLYNOMIAL.cast_signed().into());
            let shifted = graph.binary_with(Binary::Ushr, remainder, 1);
            remainder = graph.binary(Binary::Xor, shifted, divisor);
        }
        graph.binary_with(Binary::Xor, remainder, -1)
    }
}
