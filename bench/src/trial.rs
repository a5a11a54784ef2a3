//! One launch of one program under one compiler, and what it yields.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use seaway::hotspot::{Finished, Launch, Outcome, TrapCount};
use seaway::{Java, Options, TopTier};

use crate::code_map::{CodeKind, CodeMap};
use crate::counts::InstructionCounts;
use crate::programs::{Phases, Program};
use crate::results::{Collector, Compiler, Figures};
use crate::workbench::{SOURCES, Workbench};

/// It only stops a hang.
const TIME_LIMIT: Duration = Duration::from_secs(3600);

/// The packages whose natives the harness calls.
const OPENED: [&str; 2] = ["java.management/sun.management", "jdk.management/com.sun.management.internal"];
/// They stay in the interpreter, so that no compiler sees past an iteration.
const UNCOMPILED: [&str; 3] = ["harness/Meter.*", "harness/Vm.*", "harness/Program.drive"];

/// What is the same for every launch.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) collector: Collector,
    /// Multiplies the length of warm-up.
    pub(crate) warm_up: f64,
    pub(crate) jvm_options: Vec<String>,
    pub(crate) options: Options,
    /// Each program gets a directory in it.
    pub(crate) record: Option<PathBuf>,
}

pub(crate) struct Trial {
    pub(crate) figures: Figures,
    /// `None` on AArch64 hardware.
    pub(crate) counts: Option<InstructionCounts>,
    pub(crate) code: CodeMap,
    /// A line for each method that Seaway failed to compile.
    pub(crate) failures: Vec<String>,
    /// Of all of Seaway's compilations, in warm-up too.
    pub(crate) traps: Vec<TrapCount>,
}

impl Settings {
    fn phases(&self, program: &Program, compiler: Compiler) -> Phases {
        let phases = program.phases;
        // C1's thresholds are a twenty-fifth of the top tier's.
        let share = if compiler == Compiler::C1 { 0.25 } else { 1.0 };
        let scale = |batches: u32| (f64::from(batches) * self.warm_up * share).ceil() as u32;
        Phases { fewest: scale(phases.fewest), most: scale(phases.most), ..phases }
    }

    /// The arguments of a `java` that runs the program and leaves its findings in a directory.
    pub(crate) fn arguments(
        &self,
        bench: &Workbench,
        program: &Program,
        compiler: Compiler,
        directory: &Path,
    ) -> Vec<OsString> {
        let Phases { batch, fewest, most, quiet, timed, counted, counted_batch } =
            self.phases(program, compiler);
        let phases = [
            ("batch", batch),
            ("fewest", fewest),
            ("most", most),
            ("quiet", quiet),
            ("timed", timed),
            ("counted", counted),
            ("countedBatch", counted_batch),
        ];
        let fixed = [self.collector.flag(), "-Xms256m", "-Xmx256m", "-XX:CompileCommand=quiet"];
        let mut flags: Vec<String> = fixed.map(String::from).into();
        for methods in UNCOMPILED {
            flags
                .extend(["exclude", "dontinline"].map(|verb| format!("-XX:CompileCommand={verb},{methods}")));
        }
        flags.extend(OPENED.map(|package| format!("--add-opens={package}=ALL-UNNAMED")));
        // Otherwise reflection spins classes, and the compilers then have the bytecode generator to work on.
        flags.push(format!("-Dsun.reflect.inflationThreshold={}", i32::MAX));
        flags.push("-Djdk.reflect.useNativeAccessorOnly=true".into());
        flags.extend(phases.map(|(name, value)| format!("-Dbench.{name}={value}")));
        flags.extend(program.checksum.map(|checksum| format!("-Dbench.checksum={checksum}")));
        flags.push(format!("-Dbench.sources={SOURCES}"));
        flags.push(format!("-Dbench.directory={}", directory.display()));
        flags.extend(program.jvm_options.iter().map(|&option| option.to_owned()));
        flags.extend(self.jvm_options.iter().cloned());
        let main =
            ["-cp".into(), bench.class_path.clone(), "harness.Main".into(), program.qualified_entry().into()];
        flags.into_iter().map(OsString::from).chain(main).collect()
    }

    pub(crate) fn run(&self, bench: &Workbench, program: &Program, compiler: Compiler) -> Result<Trial> {
        let directory =
            tempfile::tempdir_in(&bench.scratch).context("cannot create a temporary directory")?;
        let read = |name: &str| {
            let bytes = fs::read(directory.path().join(name));
            let bytes = bytes.with_context(|| format!("the harness left no `{name}` file"))?;
            anyhow::Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        let plugin = bench.counter.iter().flat_map(|counter| {
            let out = directory.path().join("counts");
            ["-plugin".into(), format!("{},out={}", counter.display(), out.display()).into()]
        });
        let mut java = Java {
            launch: Launch {
                emulator_arguments: plugin.collect(),
                capture_output: true,
                time_limit: Some(TIME_LIMIT),
                ..Launch::new(self.arguments(bench, program, compiler, directory.path()))
            },
            jdk: bench.jdk.clone(),
            top_tier: match compiler {
                Compiler::Seaway => TopTier::Seaway,
                Compiler::C2 => TopTier::C2,
                Compiler::C1 => TopTier::C1,
            },
            options: self.options.clone(),
            record: self.record.as_ref().map(|root| root.join(program.name())),
            ..Java::default()
        };
        bench.cpu.into_iter().for_each(|cpu| java.launch.emulate(cpu));
        let start = Instant::now();
        let finished = java.run()?;
        let launch_seconds = start.elapsed().as_secs_f64();
        check_exit(&finished)?;

        let phases = program.phases;
        let log = read("log")?;
        let logged = |name: &str| -> Vec<i64> {
            log.lines().filter_map(|line| line.strip_prefix(name)?.trim().parse().ok()).collect()
        };
        let each_iteration =
            |name| logged(name).iter().map(|&total| total as f64 / f64::from(phases.batch)).collect();
        let code = CodeMap::parse(&read("methods")?, &read("blobs")?, &read("mappings")?)?;
        let counts = match bench.counter {
            Some(_) => Some(InstructionCounts::parse(&read("counts")?, phases.counted_batch)?),
            None => None,
        };
        let failures = failures(&finished);
        let usage = Usage::of(&code, counts.as_ref(), compiler.top_level());
        if compiler == Compiler::Seaway {
            let is_installed = finished.report.compilations.iter().any(|it| it.outcome == Outcome::Installed);
            ensure!(
                is_installed && usage.code_bytes > 0,
                "none of Seaway's code was installed and run. {}",
                failures.first().map_or("A longer --warm-up may help", String::as_str)
            );
        }
        let figures = Figures {
            checksum: *logged("checksum").first().context("the harness logged no checksum")?,
            warm_up_iterations: logged("warm-up").first().map_or(0, |&iterations| iterations as u64),
            instructions: counts.as_ref().map(|counts| counts.samples.clone()).unwrap_or_default(),
            nanoseconds: each_iteration("nanoseconds"),
            allocated_bytes: each_iteration("bytes"),
            code_bytes: vec![usage.code_bytes as f64],
            lower_tier_share: usage.lower_tier_share.into_iter().collect(),
            launch_seconds: vec![launch_seconds],
            uncompiled: failures.len(),
        };
        let traps = finished.report.compilations.into_iter().flat_map(|it| it.traps).collect();
        Ok(Trial { figures, counts, code, failures, traps })
    }
}

fn check_exit(finished: &Finished) -> Result<()> {
    let output = [&finished.stdout[..], &finished.stderr].concat();
    let output = String::from_utf8_lossy(&output);
    let hint = if output.contains("unknown option 'plugin'") {
        "\nThis qemu loads no plugins. Name a dynamically linked qemu-aarch64 in SEAWAY_QEMU"
    } else {
        ""
    };
    ensure!(
        finished.status.success(),
        "the JVM ended with {}:\n{}{hint}",
        finished.status,
        output.trim_end()
    );
    Ok(())
}

fn failures(finished: &Finished) -> Vec<String> {
    let lines = finished.report.compilations.iter().filter_map(|compilation| {
        let why = compilation.failure()?;
        Some(format!("{} was left to C1: {why}", compilation.method))
    });
    lines.collect()
}

/// How far the measured iterations ran in the top tier.
struct Usage {
    /// Of the top-tier methods that ran, or of all that are in use if nothing was counted.
    code_bytes: u64,
    lower_tier_share: Option<f64>,
}

impl Usage {
    fn of(code: &CodeMap, counts: Option<&InstructionCounts>, top_level: u8) -> Usage {
        let is_top = |kind| kind == CodeKind::Compiled { level: top_level };
        let Some(counts) = counts else {
            let in_use = code.regions().iter().filter(|region| is_top(region.kind) && region.is_entrant);
            return Usage { code_bytes: in_use.map(|region| region.size()).sum(), lower_tier_share: None };
        };
        let (mut code_bytes, mut lower) = (0, 0.0);
        for part in counts.attribute(code) {
            if is_top(part.region.kind) {
                code_bytes += part.region.size();
            } else if matches!(part.region.kind, CodeKind::Compiled { level: 2 | 3 } | CodeKind::Interpreter)
            {
                // Level 1 is not among them: it is where the VM leaves trivial methods for good.
                lower += part.instructions;
            }
        }
        Usage { code_bytes, lower_tier_share: Some(lower / counts.mean()) }
    }
}
