//! JDK methods that the parser expands itself, in place of calling or inlining them.
//!
//! An intrinsic does the usual case. For anything else, such as an argument that makes the method throw, it traps to
//! the interpreter, and from then on that site calls the method.

mod arrays;
mod elements;
mod instrumentation;
mod math;
mod mixed_search;
mod mounting;
mod objects;
mod preconditions;
mod references;
mod routines;
mod strings;
mod threads;
mod unsafe_access;
mod vectors;

pub(crate) use objects::waits_for_class;
pub(crate) use routines::falls_back_on_call;
use seaway_vm::code::Coder;
use seaway_vm::linkage::Symbol;
use seaway_vm::{Action, ClassId, Field, Kind, Method, MethodId, Reason};
pub(crate) use vectors::knows_its_vectors;

use super::{Parser, Step};
use crate::fold::Condition;
use crate::inlining::{Site, Target};
use crate::ir::{Binary, Bound, Cause, NativeCall, NodeId, Op, Slice, Subject, Type, Unary};

/// The probability of a case that is left to the method itself.
const UNUSUAL: f32 = 0.001;
/// An index, or -1 for none.
const INDEX: Type = Type::int(-1, i32::MAX as i64 - 1);

/// A call that may be of an intrinsic. Its arguments are still on the stack, so it may guard.
#[derive(Clone, Copy)]
struct Call<'a, 'vm> {
    site: &'a Site<'vm>,
    target: Target,
    class: &'vm str,
    name: &'vm str,
    method: &'vm Method,
    /// The method's arguments, including the receiver.
    arguments: &'a [NodeId],
}

enum Expansion {
    /// Nothing has been added to the control flow.
    Declined,
    /// It has been expanded. This is the result, if the method has one.
    Done(Option<NodeId>),
    /// It has also taken the arguments from the stack and pushed the result.
    Finished,
}

impl From<NodeId> for Expansion {
    fn from(result: NodeId) -> Expansion {
        Expansion::Done(Some(result))
    }
}

/// An argument of native code.
#[derive(Clone, Copy)]
enum Argument {
    Value(NodeId),
    /// The address of an array's element of this kind at an int index.
    Element(NodeId, Kind, NodeId),
    /// The address at a long offset from an object.
    Address(NodeId, NodeId),
}

impl<'vm> Parser<'_, 'vm> {
    /// Says whether the target was an intrinsic.
    pub(super) fn expand_intrinsic(&mut self, site: &Site<'vm>, target: Target) -> Step<bool> {
        let method = self.vm.method(target.method);
        let holder = self.vm.class(method.holder);
        let class = holder.name.as_str();
        let is_blackhole = self.is_blackhole(target.method);
        if holder.has_loader && !is_blackhole {
            return Ok(false);
        }
        let arguments = &site.arguments[..method.parameters.len() + usize::from(!method.is_static)];
        let call = Call { site, target, class, name: &method.name, method, arguments };
        let expansion = match class {
            _ if is_blackhole => {
                self.append(Op::Blackhole, arguments, Type::Void);
                Expansion::Done(None)
            }
            "java.lang.Math" | "java.lang.StrictMath" => self.math(call)?,
            "java.lang.Integer" | "java.lang.Long"
                if matches!(call.name, "divideUnsigned" | "remainderUnsigned") =>
            {
                self.divide_unsigned(call)?
            }
            "java.lang.Integer" | "java.lang.Long" | "java.lang.Short" | "java.lang.Byte" => {
                self.number(call)
            }
            "java.lang.Character" | "java.lang.Float" | "java.lang.Double" => self.number(call),
            "java.lang.Object" => self.object(call)?,
            "java.lang.Class" => self.class_query(call)?,
            "java.lang.System" | "java.lang.invoke.MethodHandleImpl" => self.system(call)?,
            "java.lang.Thread" => self.thread(call),
            "java.lang.VirtualThread" | "jdk.internal.vm.Continuation" => self.transition(call)?,
            // A failure within `Objects.checkIndex` would count against all of its callers.
            "java.util.Objects" | "jdk.internal.util.Preconditions" => self.check_index(call)?,
            "jdk.internal.misc.Unsafe" => self.unsafe_access(call)?,
            "java.util.Arrays" | "jdk.internal.util.ArraysSupport" => self.array_utility(call)?,
            "java.lang.ref.Reference" | "java.lang.ref.PhantomReference" => self.reference(call),
            "jdk.internal.reflect.Reflection" => self.reflection(call)?,
            // The rest take classes from the site or look into its stack. A method handle's linker has erased types
            // there, and one more argument.
            _ if target.is_linked => Expansion::Declined,
            vectors::SUPPORT => self.vector_support(call)?,
            "java.lang.reflect.Array" => self.reflective_array(call)?,
            "java.lang.StringLatin1" => self.string(call, Coder::Latin1)?,
            // Both forms of `indexOf` end here, with the arguments of the longer one.
            "java.lang.StringUTF16" if call.name == "indexOfUnsafe" => {
                self.string(Call { name: "indexOf", ..call }, Coder::Utf16)?
            }
            "java.lang.StringUTF16" if call.name.starts_with("indexOfLatin1") => {
                self.index_of_latin1(call)?
            }
            "java.lang.StringUTF16" => self.string(call, Coder::Utf16)?,
            "java.lang.StringCoding" | "sun.nio.cs.ISO_8859_1$Encoder" => self.string_coding(call)?,
            "sun.instrument.InstrumentationImpl" => self.object_size(call)?,
            _ => self.routine(call)?,
        };
        match expansion {
            Expansion::Declined => return Ok(false),
            Expansion::Done(result) => self.finish(call, result),
            Expansion::Finished => {}
        }
        self.graph.remark(Subject::Call(target.method), Cause::Intrinsic);
        Ok(true)
    }

    /// Only a static method that does nothing but return can be one, so the VM is seldom asked.
    fn is_blackhole(&self, id: MethodId) -> bool {
        let method = self.vm.method(id);
        method.is_static && method.code_size == 1 && self.vm.is_blackhole(id)
    }

    fn finish(&mut self, call: Call, result: Option<NodeId>) {
        self.path.frame.drop_slots(self.argument_slots(call.site.callee));
        if let Some(result) = result {
            self.path.frame.push(call.site.callee.result.kind, result);
        }
    }

    /// Gives `result` where a condition holds, and calls the method elsewhere.
    fn finish_or_call(&mut self, call: Call, usual: Condition, result: Option<NodeId>) -> Step<Expansion> {
        let mut results = Vec::new();
        let call_it = |parser: &mut Self| parser.call_directly(call.site, call.target);
        if self.branch_into(&mut results, !usual, UNUSUAL, call_it).is_ok() {
            self.finish(call, result);
            results.push(std::mem::take(&mut self.path));
        }
        self.merge(results).map(|()| Expansion::Finished)
    }

    /// Gives a constant where a condition, of some probability, holds. Elsewhere it gives what `otherwise` makes.
    fn finish_with_either(
        &mut self,
        call: Call,
        (condition, probability, constant): (Condition, f32, i32),
        otherwise: impl FnOnce(&mut Self) -> NodeId,
    ) -> Step<Expansion> {
        let mut results = Vec::new();
        let give_constant = |parser: &mut Self| {
            let constant = parser.graph.int(constant);
            parser.finish(call, Some(constant));
            Ok(())
        };
        if self.branch_into(&mut results, condition, probability, give_constant).is_ok() {
            let result = otherwise(self);
            self.finish(call, Some(result));
            results.push(std::mem::take(&mut self.path));
        }
        self.merge(results).map(|()| Expansion::Finished)
    }

    /// Whether [`Parser::require`] may be used here.
    fn may_require(&mut self) -> bool {
        self.may_speculate(Reason::Intrinsic)
    }

    fn require(&mut self, condition: Condition) -> Step<NodeId> {
        self.guard(condition, Reason::Intrinsic, Action::Recompile)
    }

    fn require_within(&mut self, object: NodeId, bound: Bound) -> Step<NodeId> {
        let fits = self.graph.test(Op::InstanceOf(bound), &[object]);
        let proof = self.require(fits)?;
        Ok(self.graph.make(Op::Cast(bound), &[proof, object]))
    }

    fn require_object(&mut self, object: NodeId) -> Step<NodeId> {
        self.require_within(object, Bound::any(self.vm).non_null())
    }

    /// Whether the VM's code may call an [`ExtraStub`](seaway_vm::linkage::ExtraStub).
    fn has_extra_stubs(&self) -> bool {
        !self.vm.protocols().are_classic()
    }

    /// Whether it may also call the stubs that need [`IntrinsicDetails`](seaway_vm::protocols::IntrinsicDetails).
    fn has_intrinsic_stubs(&self) -> bool {
        self.vm.protocols().intrinsics.is_some()
    }

    fn field_named(&self, class: ClassId, name: &str) -> Option<Field> {
        self.vm.instance_fields(class)?.into_iter().find(|field| field.holder == class && field.name == name)
    }

    /// Calls a stub that writes nothing.
    fn call_stub(&mut self, stub: impl Into<Symbol>, arguments: &[Argument], result: Type) -> NodeId {
        self.call_native(stub, arguments, None, result)
    }

    /// Calls a stub that writes the array of one of its arguments.
    fn write_with_stub(
        &mut self,
        stub: impl Into<Symbol>,
        arguments: &[Argument],
        target: Argument,
        result: Type,
    ) -> NodeId {
        let (array, _) = self.base_and_offset(target);
        let slice = self.slice_of_array(array);
        self.call_native(stub, arguments, Some(slice), result)
    }

    /// Calls code that reaches no safepoint. Ints are passed as longs, since it may use all of a register.
    fn call_native(
        &mut self,
        target: impl Into<Symbol>,
        arguments: &[Argument],
        writes: Option<Slice>,
        result: Type,
    ) -> NodeId {
        let target = target.into();
        self.assert_preconditions(target, arguments);
        let (mut values, mut addresses) = (Vec::new(), 0);
        for (position, &argument) in arguments.iter().enumerate() {
            match argument {
                Argument::Value(value) if self.graph.ty(value).kind() == Kind::Int => {
                    values.push(self.widen(value))
                }
                Argument::Value(value) => values.push(value),
                address => {
                    addresses |= 1 << position;
                    values.extend(<[NodeId; 2]>::from(self.base_and_offset(address)));
                }
            }
        }
        self.append(Op::Native(NativeCall { target, addresses, writes }), &values, result)
    }

    fn base_and_offset(&mut self, address: Argument) -> (NodeId, NodeId) {
        match address {
            Argument::Element(array, kind, index) => (array, self.element_offset(kind, index)),
            Argument::Address(base, offset) => (base, offset),
            Argument::Value(_) => unreachable!("a value is no address"),
        }
    }

    pub(super) fn element_offset(&mut self, kind: Kind, index: NodeId) -> NodeId {
        let size = self.size_in_bytes(kind, index);
        self.graph.binary_with(Binary::Add, size, self.vm.elements_offset(kind).into())
    }

    /// The size of some elements, as a long.
    fn size_in_bytes(&mut self, kind: Kind, count: NodeId) -> NodeId {
        let count = self.widen(count);
        self.graph.binary_with(Binary::Shl, count, self.vm.runtime().size_of(kind).ilog2().into())
    }

    fn widen(&mut self, integer: NodeId) -> NodeId {
        match self.graph.ty(integer).kind() {
            Kind::Long => integer,
            _ => self.graph.unary(Unary::Convert(Kind::Long), integer),
        }
    }
}
