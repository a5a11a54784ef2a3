//! The questions that a compilation asks.

use serde::{Deserialize, Serialize};

use smallvec::SmallVec;

use crate::code::ImplicitException;
use crate::controls::{Controls, InlineOrder};
use crate::{
    Assumed, Bci, Body, Class, ClassId, Constant, Field, InitState, Kind, Method, MethodId, Object, ObjectId,
    Processor, Protocols, Runtime,
};

/// One thing to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub method: MethodId,
    /// Where an interpreter frame will enter, or `None` for the normal entry.
    pub osr_bci: Option<Bci>,
    /// How often this entry has been compiled before. The compiler speculates less as it grows.
    pub recompilations: u32,
    /// The address of a 64-bit word that the code increments each time it is entered.
    pub entry_counter: Option<u64>,
    pub debugger: DebuggerNeeds,
}

impl Request {
    /// A first compilation, with no counter and no debugger.
    pub fn new(method: MethodId, osr_bci: Option<Bci>) -> Request {
        Request {
            method,
            osr_bci,
            recompilations: 0,
            entry_counter: None,
            debugger: DebuggerNeeds::default(),
        }
    }
}

/// What the JVMTI capabilities in force ask of compiled code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DebuggerNeeds {
    /// Locals may be read, or a frame popped and run again, so dead locals keep their values.
    pub all_locals: bool,
    /// A thread may ask to hear of each throw.
    pub exception_events: bool,
}

/// A virtual machine as one compilation sees it.
///
/// The same question always gets the same answer. [`Vm::class`], [`Vm::method`] and [`Vm::object`] describe every
/// id that has appeared in the request, the runtime or an answer. Any other question may be declined with `None`,
/// `false` or `Incomplete`, which costs speed and never correctness.
pub trait Vm {
    fn runtime(&self) -> &Runtime;

    /// The processor that will run the code. A VM on real hardware must answer this, or the code may be wrong there.
    fn processor(&self) -> Processor {
        Processor::default()
    }

    /// What a VM after HotSpot 17 asks of compiled code.
    #[doc(hidden)]
    fn protocols(&self) -> &Protocols {
        &crate::protocols::HOTSPOT_17
    }

    #[doc(hidden)]
    fn controls(&self) -> &Controls {
        &crate::controls::NONE
    }

    fn class(&self, class: ClassId) -> &Class;

    fn method(&self, method: MethodId) -> &Method;

    fn object(&self, object: ObjectId) -> &Object;

    /// `None` for an abstract or native method, or if its holder is not linked.
    fn body(&self, method: MethodId) -> Option<&Body>;

    fn init_state(&self, class: ClassId) -> InitState;

    /// The `java.lang.Class` object of a class.
    fn mirror(&self, class: ClassId) -> Option<ObjectId>;

    /// The concrete method that a call of `callee`, made in `caller`, runs on an instance of exactly `receiver`.
    /// `None` if the call would throw.
    fn select_method(&self, receiver: ClassId, callee: MethodId, caller: ClassId) -> Option<MethodId>;

    /// The one method that a call of `callee` can run on any instance of `receiver` or its subclasses.
    fn only_implementation(&self, receiver: ClassId, callee: MethodId) -> Option<Assumed<MethodId>>;

    /// The exact class of every instance of `class`, if there is only one.
    fn only_concrete_subtype(&self, class: ClassId) -> Option<Assumed<ClassId>>;

    /// Whether [`crate::Assumption::NoFinalizableSubclass`] holds of `class`.
    fn has_no_finalizable_subclass(&self, class: ClassId) -> bool;

    /// Where the class structures of `receiver` and its subclasses hold their version of `callee`.
    fn vtable_offset(&self, receiver: ClassId, callee: MethodId) -> Option<u32>;

    /// What a constant object holds now at the offset of one of its fields or elements.
    fn value_at(&self, _object: ObjectId, _offset: u32, _kind: Kind) -> Option<Constant> {
        None
    }

    /// The method that a `MemberName` names, or that `invokeBasic` runs for a `MethodHandle`.
    fn linked_method(&self, _object: ObjectId) -> Option<MethodId> {
        None
    }

    /// All of an instance's fields, inherited ones included. `None` if the VM has added some of its own.
    fn instance_fields(&self, _class: ClassId) -> Option<Vec<Field>> {
        None
    }

    /// The class of this name, as `java.util.Map$Entry`, if the boot loader has loaded it.
    fn boot_class(&self, _name: &str) -> Option<ClassId> {
        None
    }

    /// An exception with no message and no stack trace, which code may throw in place of making one. `None` if the
    /// VM has been told that every exception needs its stack trace.
    fn shared_exception(&self, _kind: ImplicitException) -> Option<ObjectId> {
        None
    }

    /// Whether `-XX:CompileCommand=blackhole` names this empty static method, so that its arguments must be computed.
    fn is_blackhole(&self, _method: MethodId) -> bool {
        false
    }

    /// `None` unless a compile command or a directive names the method.
    #[doc(hidden)]
    fn inline_order(&self, _method: MethodId) -> Option<InlineOrder> {
        None
    }

    /// Whether a debugger has set a breakpoint in a method. The VM then installs no code that has inlined it.
    fn has_breakpoint(&self, _method: MethodId) -> bool {
        false
    }
}

impl dyn Vm + '_ {
    /// Whether every instance of `sub` is an instance of `sup`.
    pub fn is_subtype(&self, sub: ClassId, sup: ClassId) -> bool {
        if sub == sup {
            return true;
        }
        let (sub_class, sup_class) = (self.class(sub), self.class(sup));
        if let Some(sup_component) = sup_class.component {
            let components =
                sub_class.component.and_then(|component| component.class).zip(sup_component.class);
            return components.is_some_and(|(sub, sup)| self.is_subtype(sub, sup));
        }
        if sup_class.is_final || sup_class.superclass.is_none() {
            return !sup_class.is_final;
        }
        if sup_class.is_interface {
            return self.implements(sub, sup);
        }
        self.superclasses(sub).any(|class| class == sup)
    }

    /// A class and then its superclasses, ending with `Object`.
    pub fn superclasses(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.class(class).superclass)
    }

    /// The offset of the first element in an array of a kind.
    pub fn elements_offset(&self, kind: Kind) -> u32 {
        self.protocols().elements(self.runtime(), kind)
    }

    /// As `java.util.Arrays::hashCode`.
    pub fn method_name(&self, method: MethodId) -> String {
        let method = self.method(method);
        format!("{}::{}", self.class(method.holder).name, method.name)
    }

    fn implements(&self, class: ClassId, interface: ClassId) -> bool {
        // Interfaces form a graph with diamonds, so a plain recursion could take exponential time.
        let mut seen: SmallVec<[ClassId; 24]> = self.superclasses(class).collect();
        let mut next = 0;
        while let Some(&class) = seen.get(next) {
            for &direct in &self.class(class).interfaces {
                if direct == interface {
                    return true;
                }
                if !seen.contains(&direct) {
                    seen.push(direct);
                }
            }
            next += 1;
        }
        false
    }
}
