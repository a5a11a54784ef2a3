//! JDK 21 and 25, with their collectors, ways of locking and object headers.
//!
//! The tests that always run are a slice. `tests/campaign releases` runs the ignored ones, and all the other live tests
//! on each release.

use std::sync::LazyLock;

use seaway::vm::recording::Recording;
use seaway::vm::{Vm, offline};
use seaway::{Java, Replay};
use tempfile::TempDir;

use crate::suites::{Suites, text};

/// The flags that choose something, in place of what the fixtures have by default.
pub(crate) type Flags = &'static [&'static str];

const G1: Flags = &["-XX:+ExplicitGCInvokesConcurrent", "-XX:+VerifyBeforeGC"];
const SERIAL: Flags = &["-XX:-UseG1GC", "-XX:+UseSerialGC", "-XX:+VerifyBeforeGC"];
const PARALLEL: Flags = &["-XX:-UseG1GC", "-XX:+UseParallelGC", "-XX:+VerifyBeforeGC"];
const EPSILON: Flags = &["-XX:-UseG1GC", "-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "-Xmx3g"];
/// The concurrent collectors verify the heap, and move all that they can.
pub(crate) const ZGC: Flags = &[
    "-XX:-UseG1GC",
    "-XX:+UseZGC",
    "-Xmx256m",
    "-XX:+ZVerifyRoots",
    "-XX:+ZVerifyObjects",
    "-XX:ZFragmentationLimit=0",
];
pub(crate) const SHENANDOAH: Flags = &[
    "-XX:-UseG1GC",
    "-XX:+UseShenandoahGC",
    "-Xmx128m",
    "-XX:+ShenandoahVerify",
    "-XX:ShenandoahGarbageThreshold=0",
    "-XX:ShenandoahImmediateThreshold=100",
];
pub(crate) const GENERATIONAL_SHENANDOAH: Flags = &[
    "-XX:-UseG1GC",
    "-XX:+UseShenandoahGC",
    "-XX:ShenandoahGCMode=generational",
    "-Xmx128m",
    "-XX:+ShenandoahVerify",
    "-XX:ShenandoahImmediateThreshold=100",
    "-XX:ShenandoahGenerationalMinTenuringAge=1",
    "-XX:ShenandoahGenerationalMaxTenuringAge=1",
    "-DyoungCyclesNeedGarbage=true",
];

const DEFAULT: Flags = &[];
const MONITORS_ONLY: Flags = &["-XX:LockingMode=0"];
const LEGACY_LOCKING: Flags = &["-XX:LockingMode=1"];
const LIGHTWEIGHT_LOCKING: Flags = &["-XX:LockingMode=2"];
const MONITOR_TABLE: Flags = &["-XX:+UseObjectMonitorTable"];
const COMPACT_HEADERS: Flags = &["-XX:+UseCompactObjectHeaders"];
const WIDE_CLASSES: Flags = &["-XX:-UseCompressedClassPointers"];

/// What depends on the protocols, for each release.
static PROTOCOLS: [Suites; 3] = [
    Suites::new(&["Heap", "Threads", "Moving"]).on(17),
    Suites::new(&["Heap", "Threads", "Moving", "VirtualThreads"]).on(21),
    Suites::new(&["Heap", "Threads", "Moving", "VirtualThreads"]).on(25),
];
/// With no collection the results differ, so the interpreter goes without too.
static UNCOLLECTED: Suites =
    Suites::with_flags(&["Heap", "Threads", "Moving", "VirtualThreads"], EPSILON).on(25);
static LANGUAGE_21: Suites = Suites::new(&["Calls", "Handles", "Constants", "Patterns"]).on(21);
static LANGUAGE_25: Suites =
    Suites::new(&["Exceptions", "Handles", "Constants", "Patterns", "Foreign"]).on(25);

/// The classes of the JDK's that the cases of `Patterns` expect to be compiled.
static CIPHERS: LazyLock<seaway::vm::MethodPattern> =
    LazyLock::new(|| "com.sun.crypto.provider.*::*".parse().unwrap());

fn protocol_suites(release: u32) -> &'static Suites {
    PROTOCOLS.iter().find(|suites| suites.release() == release).unwrap()
}

fn check_protocols(release: u32, flags: &[Flags]) {
    let suites = if flags.contains(&EPSILON) { &UNCOLLECTED } else { protocol_suites(release) };
    let mut java = suites.java(&flags.concat());
    java.only.extend(
        ["java.lang.VirtualThread::*", "jdk.internal.vm.Continuation::*"].map(|it| it.parse().unwrap()),
    );
    let stderr = suites.check(&java).stderr;
    let has_moved = text(&stderr).contains("moved under a compiled frame: true");
    assert_eq!(has_moved, !flags.contains(&EPSILON), "{}", text(&stderr));
}

/// The recordings say which JDK they are from, replay to the same code, and have the layout that is used offline.
fn check_language(suites: &Suites) {
    let recordings = TempDir::new().unwrap();
    let mut java = Java { record: Some(recordings.path().into()), ..suites.java(&[]) };
    java.only.push(CIPHERS.clone());
    suites.check(&java);
    let replayed = Replay::default().run(recordings.path()).unwrap();
    assert!(replayed.is_complete() && replayed.changed.is_empty(), "{:#?}", replayed.changed);

    let file = recordings.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let recording = Recording::read(&file).unwrap();
    assert_eq!(recording.release(), suites.release());
    let (live, (runtime, mut protocols)) =
        (recording.runtime(), offline::hotspot(suites.release(), recording.runtime().classes));
    assert_eq!(
        (runtime.objects, runtime.klass, runtime.mirror, runtime.thread, runtime.monitor),
        (live.objects, live.klass, live.mirror, live.thread, live.monitor)
    );
    // Offline there is no VM whose routines these could lead to.
    protocols.routines = recording.protocols().routines.clone();
    protocols.intrinsics = recording.protocols().intrinsics;
    assert_eq!(&protocols, recording.protocols());
}

#[test]
fn the_language_and_library_of_21_work() {
    check_language(&LANGUAGE_21);
}

#[test]
fn the_language_and_library_of_25_work() {
    check_language(&LANGUAGE_25);
}

#[test]
fn jdk_21_works_with_zgc() {
    check_protocols(21, &[ZGC]);
}

#[test]
fn jdk_25_works_with_zgc_and_compact_headers() {
    check_protocols(25, &[ZGC, COMPACT_HEADERS]);
}

#[test]
fn jdk_25_works_with_shenandoah() {
    check_protocols(25, &[GENERATIONAL_SHENANDOAH]);
}

#[test]
#[ignore = "a part of tests/campaign"]
fn ten_thousand_virtual_threads_park_contend_and_are_invalidated() {
    for release in [21, 25] {
        let suites = Suites::with_flags(&["VirtualThreads"], &["-Dthreads=10000", "-Xmx256m"]).on(release);
        suites.check(&suites.java(&[]));
    }
}

macro_rules! combinations {
    ($($module:ident: $release:literal with $collectors:tt times { $($name:ident: $flags:expr,)* })*) => {$(
        mod $module {
            $(combinations!(@variant $release, $name, $flags, $collectors);)*
        }
    )*};
    (@variant $release:literal, $name:ident, $flags:expr, { $($test:ident: $collector:ident),* }) => {
        mod $name {
            use crate::releases::*;

            $(#[test]
            #[ignore = "a part of tests/campaign"]
            fn $test() {
                check_protocols($release, &[&[$collector][..], &$flags].concat());
            })*
        }
    };
}

// Compact headers bring lightweight locking and the monitor table with them.
combinations! {
    on_17: 17 with { serial: SERIAL, parallel: PARALLEL, g1: G1 } times {
        legacy_locking: [DEFAULT],
        wide_classes: [WIDE_CLASSES],
    }
    on_21: 21 with { serial: SERIAL, parallel: PARALLEL, g1: G1, zgc: ZGC } times {
        legacy_locking: [DEFAULT],
        monitors_only: [MONITORS_ONLY],
        lightweight_locking: [LIGHTWEIGHT_LOCKING],
        wide_classes: [WIDE_CLASSES],
    }
    on_25: 25 with {
        serial: SERIAL,
        parallel: PARALLEL,
        g1: G1,
        zgc: ZGC,
        shenandoah: SHENANDOAH,
        generational_shenandoah: GENERATIONAL_SHENANDOAH,
        epsilon: EPSILON
    } times {
        lightweight_locking: [DEFAULT],
        monitor_table: [MONITOR_TABLE],
        compact_headers: [COMPACT_HEADERS],
        legacy_locking: [LEGACY_LOCKING],
        monitors_only: [MONITORS_ONLY],
        wide_classes: [WIDE_CLASSES],
    }
}
