//! The benchmark's command line. `docs/benchmark.md` gives the method.

mod code_map;
mod compile_speed;
mod cost;
mod counts;
mod cycles;
mod profile;
mod programs;
mod results;
mod scaling;
mod suite;
mod table;
mod trial;
mod workbench;

use std::io::{self, ErrorKind, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, Parser};
use seaway::Options;

use programs::Program;
use results::{Collector, Compiler};
use suite::Suite;
use trial::Settings;
use workbench::Workbench;

/// Measure Seaway beside C2 and C1, in the same JVM
#[derive(Parser)]
#[command(after_help = format!("Programs:\n{}\n\nExamples:
  seaway-bench --compilers c2,c1 --json peers.json
  seaway-bench objects sorting --peers peers.json --jobs 2
  seaway-bench --profile streams --compilers seaway,c2", programs::listing()))]
struct Cli {
    /// The programs or groups to run [default: objects, loops and applications]
    #[arg(value_name = "PROGRAM|GROUP", value_delimiter = ',')]
    names: Vec<String>,
    /// The compilers to run [default: all, but only seaway with --peers or --profile]
    #[arg(long, short, value_name = "COMPILER", value_enum, value_delimiter = ',')]
    compilers: Vec<Compiler>,
    /// The garbage collector
    #[arg(long, value_enum, default_value = "serial")]
    gc: Collector,
    /// Also write every sample to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Take the figures of C2 and C1 from an earlier --json
    #[arg(long, value_name = "FILE")]
    peers: Option<PathBuf>,
    /// Leave out one of Seaway's optional passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    disable: Vec<String>,
    /// Make Seaway's code test what the compiler believed. The figures then say nothing of its speed
    #[arg(long)]
    assert: bool,
    /// Record Seaway's compilations in DIR/PROGRAM, for `seaway replay`
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// How many JVMs run at once. It disturbs times, but not counts
    #[arg(long, short, value_name = "N", default_value = "1")]
    jobs: NonZero<usize>,
    /// How often to launch each program, so that the spread covers a compiler's changing choices
    #[arg(long, value_name = "N", default_value = "1")]
    launches: NonZero<usize>,
    /// Multiply the length of warm-up
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = factor)]
    warm_up: f64,
    /// An option for every JVM, as in -J-XX:-UseSuperWord
    #[arg(short = 'J', value_name = "OPTION", allow_hyphen_values = true)]
    jvm_options: Vec<String>,
    /// The AArch64 JDK: 17, 21 or 25, or its home [default: 17]
    #[arg(long, value_name = "RELEASE|DIR")]
    jdk: Option<PathBuf>,
    /// The processor to emulate: neoverse-n1, neoverse-v1, neoverse-n2 or a64fx [default: neoverse-n1]
    #[arg(long, value_name = "NAME")]
    cpu: Option<seaway::vm::Cpu>,
    /// ecj's jar [default: fetched from Debian]
    #[arg(long, value_name = "JAR")]
    ecj: Option<PathBuf>,
    /// Show where one program's instructions go
    #[arg(long, value_name = "PROGRAM", conflicts_with_all = ["names", "json", "peers", "jobs", "launches"])]
    profile: Option<String>,
    /// Replay a javac run beside the host's C2. DIR holds its recordings, which are otherwise made first
    #[arg(
        long,
        value_name = "DIR",
        require_equals = true,
        conflicts_with_all = ["names", "compilers", "peers", "jobs", "launches", "profile"]
    )]
    compile_speed: Option<Option<PathBuf>>,
    /// Compile generated methods of each shape at two sizes, with no JVM
    #[arg(long, conflicts_with_all = ["names", "compilers", "peers", "jobs", "launches", "profile", "compile_speed"])]
    scaling: bool,
    #[command(flatten)]
    detail: profile::Detail,
}

fn factor(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.001..=1000.0).contains(it)).ok_or("give a number from 0.001 to 1000")
}

impl Cli {
    /// The programs and the settings, or what is wrong with the arguments.
    fn choose(&self) -> Result<(Vec<&'static Program>, Settings)> {
        let programs = match &self.profile {
            _ if self.compile_speed.is_some() => vec![programs::JAVAC],
            Some(name) => programs::select(std::slice::from_ref(name))?,
            None => programs::select(&self.names)?,
        };
        ensure!(self.profile.is_none() || programs.len() == 1, "--profile takes one program, not a group");
        let resolve = |path: &Option<PathBuf>| path.as_ref()?.canonicalize().ok();
        ensure!(
            resolve(&self.json).is_none_or(|json| Some(json) != resolve(&self.peers)),
            "--json would overwrite the file of --peers; name another"
        );
        let mut options = Options { disabled: self.disable.clone(), ..Options::default() };
        options.set_asserts(self.assert);
        options.check().map_err(anyhow::Error::msg)?;
        let settings = Settings {
            collector: self.gc,
            warm_up: self.warm_up,
            jvm_options: self.jvm_options.clone(),
            options,
            record: self.record.clone(),
        };
        Ok((programs, settings))
    }

    fn compilers(&self) -> Vec<Compiler> {
        let is_chosen = |compiler: &Compiler| match &self.compilers[..] {
            [] => *compiler == Compiler::Seaway || self.peers.is_none() && self.profile.is_none(),
            named => named.contains(compiler),
        };
        Compiler::ALL.into_iter().filter(is_chosen).collect()
    }

    fn execute(&self, programs: &[&'static Program], settings: &Settings) -> Result<()> {
        // A path that cannot be written is better found before a long run.
        if let Some(path) = &self.json {
            let file = std::fs::File::options().append(true).create(true).open(path);
            file.with_context(|| format!("cannot write {}", path.display()))?;
        }
        if self.scaling {
            let rows = scaling::measure(&settings.options)?;
            return self.report(&rows, &scaling::render(&rows));
        }
        let bench = Workbench::prepare(programs, self.jdk.as_deref(), self.cpu, self.ecj.as_deref())?;
        if let Some(recordings) = &self.compile_speed {
            let comparison = compile_speed::compare(&bench, settings, recordings.as_deref())?;
            self.report(&comparison, &comparison.render())?;
            let uncompiled = comparison.uncompiled;
            ensure!(uncompiled == 0, "{uncompiled} recordings did not compile; `seaway replay` says why");
        } else if self.profile.is_some() {
            self.profile(&bench, settings, programs[0])?;
        } else {
            let (compilers, peers) = (&self.compilers(), self.peers.as_deref());
            let suite =
                Suite { programs, compilers, peers, launches: self.launches.get(), jobs: self.jobs.get() };
            let results = suite.run(&bench, settings)?;
            self.report(&results, &table::render(&results))?;
            let firsts: Vec<_> = results.failures.iter().filter_map(|it| it.lines().next()).collect();
            ensure!(firsts.is_empty(), "these gave no figures:\n  {}", firsts.join("\n  "));
        }
        Ok(())
    }

    fn profile(&self, bench: &Workbench, settings: &Settings, program: &Program) -> Result<()> {
        ensure!(bench.counter.is_some(), "--profile counts under qemu; on AArch64 hardware use perf");
        for compiler in self.compilers() {
            let mut trial = settings.run(bench, program, compiler)?;
            let title = format!("{} under {compiler:?}", program.name());
            eprintln!("{title}: {}", suite::summarise(&trial));
            trial.code.load_symbols();
            let counts = trial.counts.context("nothing was counted")?;
            print(&format!(
                "==== {title} ====\n{}\n",
                self.detail.render(&counts, &trial.code, &trial.traps, bench.cpu.unwrap_or_default())?
            ))?;
        }
        Ok(())
    }

    fn report(&self, figures: &impl serde::Serialize, table: &str) -> Result<()> {
        if let Some(path) = &self.json {
            std::fs::write(path, serde_json::to_string_pretty(figures)? + "\n")
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        print(table)
    }
}

fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        // Whoever reads our output has seen enough, as `head` does.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the results"),
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let (programs, settings) = cli
        .choose()
        .unwrap_or_else(|error| Cli::command().error(clap::error::ErrorKind::InvalidValue, error).exit());
    match cli.execute(&programs, &settings) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
