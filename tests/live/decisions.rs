//! What the compiler makes of real profiles, read from the recordings of one run of `Profiled` on 25.

use std::sync::LazyLock;

use seaway::vm::recording::Recording;
use seaway::vm::{Action, Assumption, Reason, Vm};
use seaway::{Compiled, Input, Options, Replay, pipeline};
use seaway_compiler::ir::Op;
use tempfile::TempDir;

use crate::suites::Suites;

static RECORDINGS: LazyLock<Vec<Recording>> = LazyLock::new(|| {
    let (suite, directory) = (Suites::new(&["Profiled"]).on(25), TempDir::new().unwrap());
    // No method is to be compiled before it has its whole profile.
    let mut java =
        suite.java(&["-XX:Tier4InvocationThreshold=20000", "-XX:Tier4MinInvocationThreshold=20000"]);
    java.record = Some(directory.path().to_owned());
    suite.check(&java);
    Replay::find(directory.path(), None).unwrap().iter().map(|file| Recording::read(file).unwrap()).collect()
});

fn recording_of(name: &str) -> &'static Recording {
    RECORDINGS.iter().find(|it| it.method(it.request().method).name == name).unwrap()
}

fn compile(name: &str) -> Compiled {
    let recording = recording_of(name);
    pipeline::compile(recording, recording.request(), &Options::printing(&["ir", "asm", "remarks"])).unwrap()
}

fn listing<'a>(compiled: &'a Compiled, stage: &str) -> &'a str {
    &compiled.listings.iter().find(|listing| listing.stage == stage).unwrap().text
}

#[test]
fn classes_that_inherit_a_method_share_a_test_of_their_superclass() {
    let compiled = compile("cornersOf");
    let ir = listing(&compiled, "ir");
    assert!(ir.contains("Quadrangle") && !ir.contains("Kite") && !ir.contains("call"), "{ir}");
    assert!(compiled.code.assumptions.iter().any(|it| matches!(it, Assumption::OnlyImplementation { .. })));
}

#[test]
fn a_handle_that_has_always_gone_one_way_has_a_guard_for_its_test() {
    let compiled = compile("magnitude");
    let ir = listing(&compiled, "ir");
    assert!(ir.contains("guard") && !ir.contains(" if ") && !ir.contains("select"), "{ir}");
}

#[test]
fn only_a_branch_of_the_compiled_method_itself_sends_it_back_to_be_profiled() {
    let (recording, actions) = (recording_of("outer"), std::cell::RefCell::new(Vec::new()));
    pipeline::compile_with(recording, recording.request(), &Options::default(), &|graph| {
        for node in graph.nodes() {
            if let Op::Guard { trap, .. } = graph.op(node) {
                let (speculation, action) = (graph.traps[trap].speculation, graph.traps[trap].action);
                assert_eq!(speculation.reason, Reason::UntakenBranch);
                actions.borrow_mut().push((recording.method(speculation.method).name.as_str(), action));
            }
        }
    })
    .unwrap();
    assert_eq!(actions.into_inner(), [("outer", Action::Reprofile), ("inner", Action::Recompile)]);
}

#[test]
fn a_method_counts_for_the_part_of_it_that_has_run() {
    let compiled = compile("callsBoth");
    let remarks = listing(&compiled, "remarks");
    assert!(remarks.contains("mostlyUnused inlined: little of it has ever run"), "{remarks}");
    assert!(remarks.contains("allUsed called: it is too large for how often it is called"), "{remarks}");
}

#[test]
fn a_loop_of_many_trips_steps_its_pointer_with_an_access() {
    let compiled = compile("runningTotals");
    let asm = listing(&compiled, "asm");
    assert!(asm.contains("], #"), "{asm}");
}

#[test]
fn a_free_lock_is_taken_with_one_atomic_instruction() {
    let compiled = compile("bump");
    let asm = listing(&compiled, "asm");
    assert_eq!(asm.matches("ldclral").count(), 1, "{asm}");
}

/// On 25 the cached hash of a string is `@Stable`.
#[test]
fn the_barrier_of_a_cached_number_is_only_on_the_path_that_stores_it() {
    let classes = Input { jdk: Some("25".into()), ..Input::new("jrt:java.base") }.open().unwrap();
    let method = classes.choose(&"java.lang.String::hashCode".parse().unwrap()).unwrap();
    let compiled = seaway::compile(&classes, &method, None, &Options::printing(&["ir"])).unwrap();
    let ir = listing(&compiled, "ir");
    let with_barrier: Vec<&str> = ir.split("\nB").filter(|block| block.contains("publish-barrier")).collect();
    assert!(matches!(with_barrier[..], [block] if block.contains(".hash,")), "{ir}");
}
