//! The command that runs a fuzzing campaign.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use seaway_fuzzer::{Campaign, Language, Oracle, Seaway, Subject};

/// Compares Seaway with the interpreter on generated programs, and reduces those that differ.
#[derive(Parser)]
struct Arguments {
    /// How many programs to run
    #[arg(long, default_value = "1000")]
    programs: u32,
    /// Decides the programs and the VM options [default: random]
    #[arg(long)]
    seed: Option<u64>,
    /// The index of the first program
    #[arg(long, default_value = "0")]
    first: u32,
    /// Generate only this language
    #[arg(long)]
    language: Option<Language>,
    /// Whose interpreter gives the right answers
    #[arg(long, default_value = "host")]
    oracle: Oracle,
    /// Test the host's C2, to check the fuzzer itself
    #[arg(long)]
    host_c2: bool,
    /// The AArch64 JDK to test in: 17, 21 or 25, or its home [default: 17]
    #[arg(long, value_name = "RELEASE|DIR", conflicts_with = "host_c2")]
    jdk: Option<PathBuf>,
    /// The processor to emulate: neoverse-n1, neoverse-v1, neoverse-n2 or a64fx [default: neoverse-n1]
    #[arg(long, value_name = "NAME", conflicts_with = "host_c2")]
    cpu: Option<seaway::vm::Cpu>,
    /// A JDK of the same release that runs on this machine
    #[arg(long, value_name = "DIR")]
    host_jdk: Option<PathBuf>,
    /// How many JVMs to run at once [default: one for each core]
    #[arg(long)]
    jobs: Option<NonZeroUsize>,
    /// How many programs share a launch and its VM options
    #[arg(long, default_value = "625")]
    batch_size: NonZeroU64,
    /// Stop after this many findings
    #[arg(long, default_value = "5")]
    max_findings: NonZeroUsize,
    /// The most rounds of reduction for each finding
    #[arg(long, value_name = "ROUNDS", default_value = "25")]
    reduce: u32,
    /// Run this file, such as a finding, in place of the first program, and nothing else
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// Leave out a pass
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    disable: Vec<String>,
    /// Stress every compilation, rather than one in four, and invalidate code at random
    #[arg(long)]
    stress: bool,
    /// Have the compiled code test what the compiler believed
    #[arg(long)]
    assert: bool,
    /// Where to save findings
    #[arg(long, value_name = "DIR", default_value = "target/findings")]
    findings: PathBuf,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    let first = u64::from(arguments.first);
    let read =
        |path: &PathBuf| fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()));
    let source = arguments.source.as_ref().map(read).transpose()?;
    let programs = if source.is_some() { 1 } else { u64::from(arguments.programs) };
    let options = seaway::Options { disabled: arguments.disable, ..Default::default() };
    options.check().map_err(anyhow::Error::msg)?;
    let seaway = Seaway {
        jdk: arguments.jdk,
        cpu: arguments.cpu,
        disabled: options.disabled,
        is_stressed: arguments.stress,
        asserts: arguments.assert,
        ..Seaway::default()
    };
    let subject = if arguments.host_c2 { Subject::HostC2 } else { Subject::Seaway(seaway) };
    let campaign = Campaign {
        seed: arguments.seed.unwrap_or_else(|| fastrand::u32(..).into()),
        programs: first..first + programs,
        language: arguments.language,
        batch_size: arguments.batch_size.get(),
        jobs: arguments.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
        oracle: arguments.oracle,
        host_jdk: arguments.host_jdk,
        max_findings: arguments.max_findings.get(),
        reduction_rounds: arguments.reduce,
        source,
        findings_directory: arguments.findings,
    };
    eprintln!("Seed {}", campaign.seed);
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} programs, {elapsed} {msg}")?;
    let progress = ProgressBar::new(programs).with_style(style);
    progress.enable_steady_tick(Duration::from_secs(1));
    let summary = campaign.run(&subject, &progress);
    progress.finish_and_clear();
    let summary = summary?;
    println!("{summary}");
    ensure!(summary.failures == 0, "findings are in {}", campaign.findings_directory.display());
    ensure!(
        arguments.host_c2 || programs < 20 || summary.exercised_the_compiler(),
        "too little compiled code was entered"
    );
    Ok(())
}
