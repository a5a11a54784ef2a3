//! What ordinary programs do, under each collector, pointer mode and kind of stress.

use seaway::{Options, Replay};
use tempfile::TempDir;

use crate::suites::{Suites, entered, text, traps};

static LANGUAGE: Suites = Suites::new(&["Calls", "Exceptions"]);
static LINKAGE: Suites = Suites::new(&["Handles", "Constants"]);
static SPECULATION: Suites = Suites::new(&["Speculation"]);
static INTERRUPTIONS: Suites = Suites::new(&["Interruptions"]);
static MEMORY: Suites = Suites::new(&["Heap"]);
static THREADS: Suites = Suites::new(&["Threads"]);

const G1: &[&str] = &[];
const PARALLEL: &[&str] = &["-XX:-UseG1GC", "-XX:+UseParallelGC"];
const SERIAL: &[&str] = &["-XX:-UseG1GC", "-XX:+UseSerialGC"];

/// What the VM calls a way to store references, and the flags that lead to it.
type Pointers = (&'static str, &'static [&'static str]);

const UNSCALED: Pointers = ("32-bit", &["-XX:HeapBaseMinAddress=2g"]);
const SHIFTED: Pointers = ("Zero based", &["-XX:HeapBaseMinAddress=8g"]);
const BASED: Pointers = ("Non-zero", &["-XX:HeapBaseMinAddress=33g"]);
const WIDE: Pointers = ("wide", &["-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"]);

#[test]
fn calls_and_exceptions_are_the_interpreters_and_replay_to_the_same_code() {
    let recordings = TempDir::new().unwrap();
    let mut java = LANGUAGE.java(&[]);
    java.record = Some(recordings.path().into());
    let report = LANGUAGE.check(&java).report;
    // Code that never trapped threw by itself.
    for method in ["Nulls::read", "Checks::load", "Checks::divide", "Checks::cast", "Checks::store"] {
        let method = format!("live.Exceptions${method}");
        assert!(entered(&report, &method).any(|it| it.traps.is_empty()), "{method} always trapped");
    }

    let replayed = Replay::default().run(recordings.path()).unwrap();
    assert!(replayed.is_complete() && replayed.changed.is_empty(), "{:#?}", replayed.changed);
    assert!(replayed.compiled >= report.compilations.iter().filter(|it| it.entries.is_some()).count());
}

/// No `bl` reaches the whole of so large a code cache.
#[test]
fn calls_and_exceptions_survive_stress_with_far_calls_and_a_heap_base() {
    let mut java =
        LANGUAGE.java(&[SERIAL, BASED.1, &["-XX:ReservedCodeCacheSize=1g", "-Dstressed=true"]].concat());
    java.options = Options { stress: Some(1), ..Options::default() };
    assert!(LANGUAGE.check(&java).report.compilations.iter().any(|it| it.stressed));
}

#[test]
fn call_sites_handles_and_constants_link_as_in_the_interpreter() {
    LINKAGE.check(&LINKAGE.java(&[]));
}

#[test]
fn lost_speculations_deoptimise_and_then_stop() {
    let report = SPECULATION.check(&SPECULATION.java(&[])).report;
    let traps = |method: &str| traps(&report, &format!("live.Speculation${method}"));
    assert_eq!(traps("UntakenBranch::outer"), ["untaken-branch"]);
    assert!(traps("NewReceiver::length").contains(&"type-profile"));
    assert!(traps("Initialisation::use").contains(&"uninitialized"));
    let failing = traps("AlwaysFailing::fail");
    assert!((1..30).contains(&failing.len()), "600 calls trapped for {failing:?}");
}

#[test]
fn code_bears_other_threads_unloading_and_a_full_heap() {
    INTERRUPTIONS.check(&INTERRUPTIONS.java(&[]));
}

fn check_heap(collector: &[&str], pointers: Pointers) {
    MEMORY.check(&MEMORY.java(&[collector, pointers.1].concat()));
}

#[test]
fn the_heap_works_with_g1() {
    check_heap(G1, SHIFTED);
}

#[test]
fn the_heap_works_with_parallel() {
    check_heap(PARALLEL, BASED);
}

#[test]
fn the_heap_works_with_serial() {
    check_heap(SERIAL, WIDE);
}

#[test]
fn the_heap_works_with_wide_alignment_and_no_thread_buffers() {
    check_heap(&["-XX:ObjectAlignmentInBytes=32", "-XX:-UseTLAB"], BASED);
}

#[test]
fn threads_contend_without_atomic_instructions_or_inline_locking() {
    let monitors_only = if THREADS.release() < 21 { "-XX:+UseHeavyMonitors" } else { "-XX:LockingMode=0" };
    for flag in ["-XX:-UseLSE", monitors_only] {
        THREADS.check(&THREADS.java(&[flag]));
    }
}

fn check_threads(collector: &[&str]) {
    for (mode, pointers) in [UNSCALED, SHIFTED, BASED, WIDE] {
        let java = THREADS.java(&[collector, pointers, &["-Xmn2m", "-XX:+VerifyBeforeGC"]].concat());
        let stderr = THREADS.check(&java).stderr;
        assert!(text(&stderr).contains(&format!("pointers: {mode}")), "not {mode}: {}", text(&stderr));
    }
}

#[test]
fn threads_contend_in_a_verified_g1_heap() {
    check_threads(G1);
}

#[test]
fn threads_contend_in_a_verified_parallel_heap() {
    check_threads(PARALLEL);
}

#[test]
fn threads_contend_in_a_verified_serial_heap() {
    check_threads(SERIAL);
}
