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

const COLLECTORS: [&str; 3] = ["-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseG1GC"];

/// A store needs its barrier only once its object is old, and a small collection clears only a young weak reference.
const TENURING: [&str; 2] = ["-XX:MaxTenuringThreshold=0", "-XX:MaxTenuringThreshold=15"];

/// Where the heap lies decides how a compressed pointer is decoded.
const POINTERS: [(&str, &[&str]); 5] = [
    ("unscaled oops", &[]),
    ("shifted oops", &["-XX:HeapBaseMinAddress=8g"]),
    ("based oops", &["-XX:HeapBaseMinAddress=64g"]),
    ("full oops", &["-XX:-UseCompressedOops"]),
    ("full oops and classes", &["-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"]),
];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode {
    collector: &'static str,
    tenuring: &'static str,
    pointers: (&'static str, &'static [&'static str]),
}

impl Mode {
    /// Consecutive batches step through the choices, so that fifteen see every collector with every pointer mode.
    pub(crate) fn of_batch(campaign_seed: u64, batch: u64) -> Mode {
        let step = (campaign_seed % 15 + batch % 15) as usize;
        Mode {
            tenuring: TENURING[(batch % 2) as usize],
            collector: COLLECTORS[step % COLLECTORS.len()],
            pointers: POINTERS[step % POINTERS.len()],
        }
    }

    /// The other collectors take minutes of emulated time to give up on a full heap.
    pub(crate) fn may_fill_heap(&self) -> bool {
        self.collector == COLLECTORS[0]
    }

    pub(crate) fn options(&self) -> Vec<String> {
        let compilation = [
            "-XX:CompileCommand=BackgroundCompilation,fuzz.*::*,false",
            // As calls, the harness's methods keep the caller's references live across a safepoint, and add
            // nothing to compile.
            "-XX:CompileCommand=dontinline,harness.*::*",
        ];
        // `harness.Heap` knows the size of the young generation. Small buffers make allocation take its slow path.
        let heap = [self.collector, "-Xmn2m", "-XX:TLABSize=4k", "-XX:-ResizeTLAB", self.tenuring];
        // `harness.Watchdog` cannot end a JVM that is in a loop with no poll.
        let hangs =
            ["-XX:+SafepointTimeout", "-XX:+AbortVMOnSafepointTimeout", "-XX:SafepointTimeoutDelay=120000"];
        // The oracle has verified the classes, and threads that collect so small a heap mostly wait for each other.
        let thrift = ["-XX:-BytecodeVerificationRemote", "-XX:ParallelGCThreads=1", "-XX:-UsePerfData"];
        let options =
            [&TIER_OPTIONS[..], &compilation, &HEAP_SIZE, &heap, &hangs, &thrift, self.pointers.1].concat();
        options.into_iter().map(str::to_owned).collect()
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.collector.trim_start_matches("-XX:+Use"), self.pointers.0)
    }
}
