//! Faults that an emulator on a strongly ordered host hides. These tests read the emitted instructions instead.

use std::sync::LazyLock;

use seaway::classpath::ClassPath;
use seaway::vm::{
    Assumed, Body, Class, ClassId, InitState, Method, MethodId, Object, ObjectId, Processor, Request,
    Runtime, SpinHint, Vm,
};
use seaway::{Input, Options, pipeline};

static CLASSES: LazyLock<ClassPath> = LazyLock::new(|| {
    Input::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hardware/Hardware.java")).open().unwrap()
});

static JDK: LazyLock<ClassPath> = LazyLock::new(|| Input::new("jrt:java.base").open().unwrap());

/// A VM as it would answer on another processor.
struct OnProcessor<'a>(&'a dyn Vm, Processor);

macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {
        $(fn $name(&self, $($argument: $ty),*) -> $result { self.0.$name($($argument),*) })*
    };
}

impl Vm for OnProcessor<'_> {
    fn processor(&self) -> Processor {
        self.1
    }

    forward! {
        fn runtime() -> &Runtime;
        fn class(class: ClassId) -> &Class;
        fn method(method: MethodId) -> &Method;
        fn object(object: ObjectId) -> &Object;
        fn body(method: MethodId) -> Option<&Body>;
        fn init_state(class: ClassId) -> InitState;
        fn mirror(class: ClassId) -> Option<ObjectId>;
        fn select_method(receiver: ClassId, callee: MethodId, caller: ClassId) -> Option<MethodId>;
        fn only_implementation(receiver: ClassId, callee: MethodId) -> Option<Assumed<MethodId>>;
        fn only_concrete_subtype(class: ClassId) -> Option<Assumed<ClassId>>;
        fn has_no_finalizable_subclass(class: ClassId) -> bool;
        fn vtable_offset(receiver: ClassId, callee: MethodId) -> Option<u32>;
    }
}

/// The lines of a method's assembly, with single spaces between the words.
fn assembly(method: &str, at_first_loop: bool, processor: Processor) -> Vec<String> {
    let classes = if method.starts_with("java.") { &JDK } else { &CLASSES };
    let method = classes.choose(&method.parse().unwrap()).unwrap();
    let osr_bci = at_first_loop.then(|| method.loop_headers().unwrap()[0]);
    let (vm, id) = classes.vm_for(&method).unwrap();
    let (vm, options) = (OnProcessor(&vm, processor), Options::printing(&["asm"]));
    let compiled = pipeline::compile(&vm, &Request::new(id, osr_bci), &options).unwrap();
    let lines = compiled.listings[0].text.lines();
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

/// The lines that have one of these in them, each cut down to that text.
fn outline<'a>(lines: &[String], texts: &[&'a str]) -> Vec<&'a str> {
    lines.iter().filter_map(|line| texts.iter().copied().find(|text| line.contains(text))).collect()
}

/// The interpreter wrote the final field, and left the barrier to whoever returns.
#[test]
fn an_osr_entry_of_a_constructor_ends_with_a_barrier() {
    let lines = assembly("Hardware::<init>", true, Processor::default());
    assert_eq!(outline(&lines, &["dmb ishst", "ret"]), ["dmb ishst", "ret"], "{lines:#?}");
}

#[test]
fn a_clone_has_its_one_barrier_after_the_copy() {
    for (method, copy) in [("Hardware::cloneInts", "CopyBytes"), ("Hardware::cloneStrings", "CopyReferences")]
    {
        let lines = assembly(method, false, Processor::default());
        // `shared` is the first static of its class.
        let expected = [copy, "dmb ishst", "#0x70]"];
        assert_eq!(outline(&lines, &expected)[..3], expected, "{lines:#?}");
    }
}

#[test]
fn copy_of_has_a_barrier_after_the_copy() {
    for method in [
        "Hardware::copyOfInts",
        "java.util.Arrays::copyOfRange([BII)[B",
        "java.util.Arrays::copyOf([JI)[J",
        "java.util.Arrays::copyOf([Ljava/lang/Object;ILjava/lang/Class;)[Ljava/lang/Object;",
    ] {
        let lines = assembly(method, false, Processor::default());
        let outline = outline(&lines, &["CopyBytes", "CopyReferences", "dmb ishst", "#0x70]", "ret"]);
        let copy = outline.iter().position(|it| it.starts_with("Copy")).expect(method);
        assert_eq!(outline[copy + 1], "dmb ishst", "{lines:#?}");
    }
}

#[test]
fn a_spinning_loop_pauses_as_the_vm_says_and_loads_again() {
    for (spin_wait, pause) in [
        (None, &[][..]),
        (Some((SpinHint::Isb, 1)), &["isb"]),
        (Some((SpinHint::Yield, 3)), &["yield"; 3]),
        (Some((SpinHint::Nop, 2)), &["nop"; 2]),
    ] {
        let mut processor = Processor::default();
        processor.spin_wait = spin_wait;
        let lines = assembly("Hardware::spin", false, processor);
        let in_loop = backward_branch_span(&lines);
        assert_eq!(outline(in_loop, &["isb", "yield", "nop"]), pause, "{lines:#?}");
        assert_eq!(outline(in_loop, &["ldrb"]).len(), 1, "{lines:#?}");
    }
}

/// The lines from a label to the first branch that goes back to it.
fn backward_branch_span(lines: &[String]) -> &[String] {
    let span = lines.iter().enumerate().find_map(|(end, line)| {
        let target = line.split(" ;").next()?.rsplit_once(' ')?.1;
        let start = lines[..end].iter().position(|it| it.starts_with(&format!("{target}:")))?;
        Some(&lines[start..=end])
    });
    span.unwrap_or_else(|| panic!("no loop in {lines:#?}"))
}

#[test]
fn a_multiply_add_follows_a_nop_only_on_a_cortex_a53() {
    for method in ["Hardware::multiplyAdd", "Hardware::multiplySubtract", "Hardware::remainder"] {
        for has_erratum in [false, true] {
            let mut processor = Processor::default();
            processor.has_multiply_add_erratum = has_erratum;
            let lines = assembly(method, false, processor);
            let at =
                lines.iter().position(|it| it.starts_with("madd x") || it.starts_with("msub x")).unwrap();
            assert_eq!(lines[at - 1].starts_with("nop"), has_erratum, "{lines:#?}");
        }
    }
}

/// Another thread may clean the card just after it was first read, and before the store can be seen.
#[test]
fn a_card_counts_as_dirty_only_after_a_fence() {
    let lines = assembly("Hardware::publish", false, Processor::default());
    let expected = ["ldrb w30", "dmb ish", "ldrb w30", "cbz w30", "PostBarrier"];
    assert_eq!(outline(&lines, &expected), expected, "{lines:#?}");
}

#[test]
fn a_sign_is_copied_within_the_float_registers() {
    let lines = assembly("Hardware::withSign", false, Processor::default());
    assert_eq!(outline(&lines, &["fmov x", "bit "]), ["bit "], "{lines:#?}");
}
