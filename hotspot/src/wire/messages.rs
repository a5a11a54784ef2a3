//! Every message, declared once for both sides. After a change, run this crate's tests to write `Wire.java` anew.
//!
//! An object travels as its handle: an index into those that the agent holds for this compilation, or the complement
//! of a mirror's class id.

use seaway_vm::code::{Resume, ValueKind};
use seaway_vm::{ClassId, Kind, MethodId};

use super::codec::{Question, Tag, Wire, choices, encode, questions, records, tags};
#[cfg(test)]
use super::java::{Record, Shape};

questions! {
    FindSetting { source: Source, name: String } -> Option<Setting>;
    BootClass { descriptor: String } -> Option<ClassId>;
    /// Gives the address.
    MapFile { descriptor: u32, size: u32 } -> u64;
    StartStress { seed: u64 } -> ();
    /// Gives nothing if the method has no bytecode.
    FetchBody { method: MethodId, wants_outline: bool, wants_source_names: bool, is_root: bool } -> Option<Body>;
    Resolve { method: MethodId, items: Vec<Item> } -> Vec<Link>;
    IsInitialized { klass: ClassId } -> bool;
    SelectMethod { receiver: ClassId, callee: MethodId, caller: ClassId } -> Option<MethodId>;
    OnlyImplementation { receiver: ClassId, callee: MethodId } -> Option<Conclusion>;
    OnlySubtype { klass: ClassId } -> Option<Conclusion>;
    HasNoFinalizableSubclass { klass: ClassId } -> bool;
    VtableOffset { receiver: ClassId, callee: MethodId } -> Option<u32>;
    /// Gives its permanent address.
    InstallStub { code: Code } -> u64;
    /// Gives the address of its first instruction.
    InstallMethod { code: Code, details: MethodDetails } -> u64;
    ValueAt { handle: u32, offset: u32, kind: Kind } -> Literal;
    LinkedMethod { handle: u32 } -> Option<MethodId>;
    /// Gives nothing if the VM has added fields of its own.
    InstanceFields { klass: ClassId } -> Option<Vec<Field>>;
    /// Gives the one object of an exception class that no constructor has run on.
    SharedException { name: String } -> Literal;
    IsBlackhole { method: MethodId } -> bool;
    DescribeProcess {} -> Process;
    HasBreakpoint { method: MethodId } -> bool;
    /// Whether it must not be inlined, whatever the compile commands say.
    MustBeCalled { method: MethodId } -> bool;
    MethodAddress { method: MethodId } -> u64;
    /// A warning goes to standard error, and any other text where the VM's own output does.
    Print { text: Vec<u8>, is_warning: bool } -> ();
}

// The conversation.

tags! {
    /// What the agent sends.
    enum Sent { Greeting, Request, Answer, PassingError, Refusal, Error, }
}

records! {
    struct Request {
        method: MethodId,
        osr_bci: Option<u32>,
        compile_id: u32,
        may_redefine_classes: bool,
        needs_all_locals: bool,
        needs_exception_events: bool,
        /// The compilations that the stress thread has invalidated since the last request.
        stressed: Vec<u32>,
        /// Whether the flight recorder or an agent may ask where any instruction came from.
        is_sampled: bool,
    }

    /// The VM's arguments are those from its variables and files too.
    struct Process { id: u32, arguments: Vec<String> }
}

choices! {
    enum Verdict {
        Installed { bytecodes: u32 },
        Failed { reason: String, may_retry: bool },
    }
}

// Definitions of ids.

choices! {
    enum Definition {
        Class { description: ClassDescription },
        Method { description: MethodDescription },
        /// Of the next handle. A string has a label.
        Object { klass: ClassId, array_length: Option<u32>, label: Option<String> },
        /// Every description is void, because many classes were unloaded. One channel hears which methods those had.
        Forget { unloaded: Vec<MethodId> },
    }
}

records! {
    struct ClassDescription {
        id: ClassId,
        descriptor: String,
        superclass: Option<ClassId>,
        component: Option<ClassId>,
        flags: u32,
        has_finalizer: bool,
        is_hidden: bool,
        has_loader: bool,
        is_initialized: bool,
        layout_helper: u32,
        super_check_offset: u32,
        interfaces: Vec<ClassId>,
    }

    struct MethodDescription {
        id: MethodId,
        holder: ClassId,
        name: String,
        descriptor: String,
        flags: u32,
        code_size: u32,
        force_inline: bool,
        never_inline: bool,
        uses_reserved_stack: bool,
    }
}

// Settings.

tags! {
    /// The table of the VM's in which a setting is looked up.
    enum Source {
        Offset,
        /// Of a static field.
        Value,
        Constant,
        Address,
        Switch,
        NumericFlag,
        TextFlag,
        /// The offset of the elements in an array of the class that is named.
        FirstElement,
        /// Where a static field lies.
        Location,
    }
}

choices! {
    enum Setting {
        Number { value: u64 },
        Text { value: String },
    }
}

// Methods, and what they refer to.

records! {
    struct Body { outline: Option<Outline>, profile: Option<Profile> }

    struct Outline {
        code: Vec<u8>,
        max_locals: u32,
        max_stack: u32,
        handlers: Vec<Handler>,
        local_names: Vec<LocalName>,
        lines: Vec<Line>,
    }

    /// It catches everything if the index is zero.
    struct Handler { start: u32, end: u32, target: u32, class_index: u32 }

    struct LocalName { slot: u32, start: u32, end: u32, name: String }

    struct Line { bci: u32, number: u32 }

    /// A copy of the VM's own records.
    struct Profile { records: Vec<u8>, ordered_size: u32 }

    /// Something for the agent to resolve.
    #[derive(Copy)]
    struct Item { kind: ItemKind, index: u32 }

    /// The letter is the first of its descriptor.
    struct DeclaredType { letter: u32, klass: Option<ClassId> }

    struct Field {
        holder: ClassId,
        name: String,
        declared: DeclaredType,
        offset: u32,
        flags: u32,
        is_stable: bool,
        constant: Option<Literal>,
    }

    /// The id of a class or method, with what must stay true of the hierarchy for it to be the answer.
    struct Conclusion { id: u32, assumptions: Vec<Assumed> }
}

tags! {
    /// Each that an instruction names has that instruction's opcode.
    enum ItemKind {
        /// With its wide forms.
        Ldc = 18,
        GetStatic = 178,
        PutStatic,
        GetField,
        PutField,
        InvokeVirtual,
        InvokeSpecial,
        InvokeStatic,
        InvokeInterface,
        InvokeDynamic,
        /// Any class entry.
        Class,
        NewArray,
        NewReferenceArray,
        Parameter = 256,
        ProfileRow,
    }
}

tags!(use Kind { Boolean, Byte, Char, Short, Int, Long, Float, Double, Reference });

choices! {
    /// The answer for an [`Item`].
    enum Link {
        Constant { value: Literal },
        Class { id: ClassId },
        Field { field: Field },
        Callee { method: MethodId, named_class: ClassId, result: DeclaredType, appendix: Option<Literal> },
        /// Either name may be empty.
        Unresolved { class_name: String, member: String, descriptor: String },
        /// A parameter's or profile row's class that is not loaded.
        Absent,
    }

    enum Literal {
        Int { value: u32 },
        Long { value: u64 },
        Float { bits: u32 },
        Double { bits: u64 },
        Null,
        Object { handle: u32 },
    }

    enum Assumed {
        NoSubclass { klass: ClassId },
        OnlySubtype { of: ClassId, subtype: ClassId },
        OnlyImplementation { of: MethodId, below: ClassId, implementation: MethodId },
        NoFinalizableSubclass { klass: ClassId },
        CallSiteTarget { site: u32, target: u32 },
    }
}

// Code to install.

records! {
    /// A method or a stub. Each of its four tables refers to itself and to the earlier ones by index.
    struct Code {
        name: String,
        bytes: Vec<u8>,
        frame_size: u32,
        values: Vec<Datum>,
        frames: Vec<Frame>,
        maps: Vec<ReferenceMap>,
        states: Vec<State>,
        sites: Vec<Site>,
    }

    struct MethodDetails {
        compilation: u32,
        rescue_slot: Option<u32>,
        has_raw_access: bool,
        methods: Vec<MethodId>,
        assumptions: Vec<Assumed>,
    }

    /// Its values are the locals, the stack and then the locks.
    struct Frame {
        caller: Option<u32>,
        method: MethodId,
        bci: u32,
        resume: Resume,
        locals: u32,
        stack: u32,
        values: Vec<u32>,
    }

    struct ReferenceMap { references: Vec<u32> }

    struct State { frame: Option<u32>, objects: Vec<u32>, map: u32, saved_registers: Vec<SavedRegister> }

    struct SavedRegister { number: u32, offset: u32 }

    /// The key is a field's offset or an element's index.
    struct Member { key: u32, value: u32 }
}

tags!(use Resume { Reexecute, AfterCall, Rethrow } use ValueKind { Int, Long, Float, Double, Oop, NarrowOop });

choices! {
    /// Where deoptimisation finds a value.
    enum Datum {
        Stack { kind: ValueKind, offset: u32 },
        Register { kind: ValueKind, number: u32 },
        Constant { value: Literal },
        Dead,
        Lock { owner: u32, slot: u32, is_eliminated: bool },
        /// The members that it leaves out are zero.
        Virtual { klass: ClassId, id: u32, is_box: bool, array_length: Option<u32>, members: Vec<Member> },
    }

    enum Site {
        ForeignCall { offset: u32, address: u64, state: Option<u32> },
        Mark { offset: u32, id: u32 },
        Object { offset: u32, handle: u32, is_narrow: bool },
        Class { offset: u32, klass: ClassId, is_narrow: bool },
        JavaCall { offset: u32, callee: MethodId, is_direct: bool, state: u32 },
        Handler { offset: u32, target: u32 },
        Poll { offset: u32, state: u32 },
        NullCheck { offset: u32, resume: u32, state: u32 },
        /// The load of the entry barrier's guard word.
        EntryGuard { offset: u32 },
        /// The instructions since the site before came from this state's bytecode.
        Origin { offset: u32, state: u32 },
    }
}
