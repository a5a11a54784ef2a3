//! The VM options of one batch.

use std::fmt;

/// What `harness.Tier` needs, besides `WhiteBox` on the boot class path.
pub const TIER_OPTIONS: [&str; 6] = [
    "-Dcompile=true",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+WhiteBoxAPI",
    // The VM would print a warning for each white-box method that the harness leaves out.
    "-XX:-DisplayVMOutput",
    // However short a profile is, the compiler gets it.
    "-XX:ProfileMaturityPercentage=0",
    "-XX:CompileCommand=quiet",
];

/// Small and fixed, since `harness.Heap` fills it.
pub(crate) const HEAP_SIZE: [&str; 2] = ["-Xms96m", "-Xmx96m"];

/// A name, and the options that go with it.
type Choice = (&'static str, &'static [&'static str]);

const SERIAL: Choice = ("Serial", &["-XX:+UseSerialGC"]);
const PARALLEL: Choice = ("Parallel", &["-XX:+UseParallelGC"]);
const G1: Choice = ("G1", &["-XX:+UseG1GC"]);
/// The concurrent collectors move whatever they can. They pay no heed to the size of the young generation, so
/// `harness.Heap` asks them for cycles.
const ZGC: Choice = ("ZGC", &["-XX:+UseZGC", "-XX:ZFragmentationLimit=0", "-Dconcurrent=true"]);
const GENERATIONAL_ZGC: Choice = (
    "generational ZGC",
    &["-XX:+UseZGC", "-XX:ZFragmentationLimit=0", "-XX:ZYoungCompactionLimit=0", "-Dconcurrent=true"],
);
const SHENANDOAH: Choice = (
    "Shenandoah",
    &[
        "-XX:+UseShenandoahGC",
        "-XX:ShenandoahGarbageThreshold=0",
        "-XX:ShenandoahImmediateThreshold=100",
        "-Dconcurrent=true",
    ],
);
const GENERATIONAL_SHENANDOAH: Choice = (
    "generational Shenandoah",
    &[
        "-XX:+UseShenandoahGC",
        "-XX:ShenandoahGCMode=generational",
        "-XX:ShenandoahImmediateThreshold=100",
        "-Dconcurrent=true",
    ],
);

fn collectors(release: u32) -> &'static [Choice] {
    match release {
        ..21 => &[SERIAL, PARALLEL, G1],
        21..25 => &[SERIAL, ZGC, PARALLEL, G1],
        _ => &[SERIAL, GENERATIONAL_ZGC, PARALLEL, SHENANDOAH, G1, GENERATIONAL_SHENANDOAH],
    }
}

/// How objects begin and are locked.
fn headers(release: u32) -> &'static [Choice] {
    match release {
        ..25 => &[("", &[])],
        _ => &[
            ("", &[]),
            (", compact headers", &["-XX:+UseCompactObjectHeaders"]),
            (", legacy locking", &["-XX:LockingMode=1"]),
            (", compact headers", &["-XX:+UseCompactObjectHeaders"]),
            (", monitor table", &["-XX:+UseObjectMonitorTable"]),
            ("", &[]),
            (", compact headers", &["-XX:+UseCompactObjectHeaders"]),
        ],
    }
}

/// A store needs its barrier only once its object is old, and a small collection clears only a young weak reference.
const TENURING: [&str; 2] = ["-XX:MaxTenuringThreshold=0", "-XX:MaxTenuringThreshold=15"];

/// Where the heap lies decides how a compressed pointer is decoded.
const POINTERS: [Choice; 5] = [
    ("unscaled oops", &[]),
    ("shifted oops", &["-XX:HeapBaseMinAddress=8g"]),
    ("based oops", &["-XX:HeapBaseMinAddress=64g"]),
    ("full oops", &["-XX:-UseCompressedOops"]),
    ("full oops and classes", &["-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"]),
];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode {
    collector: Choice,
    tenuring: &'static str,
    pointers: Choice,
    header: Choice,
}

impl Mode {
    /// Consecutive batches step through the choices. The lengths of the lists have no common factor, so in the end
    /// each collector meets each pointer mode and each header.
    pub(crate) fn of_batch(release: u32, campaign_seed: u64, batch: u64) -> Mode {
        let step = |choices: &[Choice]| {
            let count = choices.len() as u64;
            choices[((campaign_seed % count + batch % count) % count) as usize]
        };
        let collectors = collectors(release);
        // With an even number of collectors, each would otherwise always have the same tenuring.
        let lap = if collectors.len().is_multiple_of(2) { batch / collectors.len() as u64 } else { 0 };
        let mut mode = Mode {
            tenuring: TENURING[((batch % 2 + lap % 2) % 2) as usize],
            collector: step(collectors),
            pointers: step(&POINTERS),
            header: step(headers(release)),
        };
        if mode.collector.1.contains(&"-XX:+UseZGC") && mode.pointers != POINTERS[4] {
            mode.pointers = POINTERS[3];
        }
        if mode.header.1.contains(&"-XX:+UseCompactObjectHeaders") && mode.pointers == POINTERS[4] {
            mode.pointers = POINTERS[3];
        }
        mode
    }

    /// The other collectors take minutes of emulated time to give up on a full heap.
    pub(crate) fn may_fill_heap(&self) -> bool {
        self.collector == SERIAL
    }

    pub(crate) fn options(&self) -> Vec<String> {
        let compilation = [
            "-XX:CompileCommand=BackgroundCompilation,fuzz.*::*,false",
            // As calls, the harness's methods keep the caller's references live across a safepoint, and add
            // nothing to compile.
            "-XX:CompileCommand=dontinline,harness.*::*",
        ];
        // `harness.Heap` knows the size of the young generation. Small buffers make allocation take its slow path.
        let heap = ["-Xmn2m", "-XX:TLABSize=4k", "-XX:-ResizeTLAB", self.tenuring];
        // `harness.Watchdog` cannot end a JVM that is in a loop with no poll.
        let hangs =
            ["-XX:+SafepointTimeout", "-XX:+AbortVMOnSafepointTimeout", "-XX:SafepointTimeoutDelay=120000"];
        // The oracle has verified the classes, and threads that collect so small a heap mostly wait for each other.
        let thrift = ["-XX:-BytecodeVerificationRemote", "-XX:ParallelGCThreads=1", "-XX:-UsePerfData"];
        let options = [
            &TIER_OPTIONS[..],
            &compilation,
            &HEAP_SIZE,
            &heap,
            &hangs,
            &thrift,
            self.collector.1,
            self.pointers.1,
            self.header.1,
        ]
        .concat();
        options.into_iter().map(str::to_owned).collect()
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}{}", self.collector.0, self.pointers.0, self.header.0)
    }
}
