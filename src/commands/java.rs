//! `seaway java`

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use seaway::hotspot::{Launch, Outcome, Report};
use seaway::vm::Cpu;
use seaway::vm::MethodPattern;
use seaway::{Error, TopTier};

use super::{CompilerArgs, json, note, stats, write_file};

/// Run java, with Seaway as the top tier
#[derive(clap::Args)]
#[command(after_help = "\
Seaway's options come first. Everything from `--`, or from the first argument that is not one of them, goes to java.

Examples:
  seaway java examples/Ledger.java
  seaway java --strict --stats -- -Xmx1g -jar app.jar
  seaway java --only 'com.example.*' --record recordings -cp classes com.example.Main")]
pub(super) struct Java {
    /// The top tier
    #[arg(long = "compiler", value_name = "COMPILER", value_enum, default_value_t)]
    top_tier: TopTier,
    /// Compile only the methods that match one of these, and leave the rest to C1
    #[arg(long, value_name = "METHOD")]
    only: Vec<MethodPattern>,
    /// Turn the verifiers on, and fail if there was a bailout or a compiler fault
    #[arg(long)]
    strict: bool,
    /// Print compilations, OSR entries, bailouts and deoptimisations at the end
    #[arg(long)]
    stats: bool,
    /// Write what became of each compilation to this file, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Have compiled code count how often it is entered, for --stats and --report
    #[arg(long)]
    count_entries: bool,
    /// Write a recording of each compilation into this directory, for `seaway replay`
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// The program's class path
    #[arg(long, value_name = "PATH")]
    class_path: Option<OsString>,
    #[command(flatten)]
    compiler: CompilerArgs,
    /// The arguments of java
    #[arg(value_name = "JAVA-ARG", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Java {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let class_path = self.class_path.into_iter().flat_map(|path| ["-cp".into(), path]);
        let mut launch = Launch::new(class_path.chain(self.arguments));
        cpu.into_iter().for_each(|cpu| launch.emulate(cpu));
        let java = seaway::Java {
            launch: Launch {
                forward_signals: true,
                count_entries: self.count_entries,
                reports_only_faults: !self.stats && self.report.is_none(),
                ..launch
            },
            jdk,
            top_tier: self.top_tier,
            options: self.compiler.options(Vec::new())?,
            only: self.only,
            strict: self.strict,
            record: self.record,
            last_pass: None,
        };
        // A path that cannot be written is better found before a long run than after it.
        self.report.as_ref().map(|path| write_file(path, "")).transpose()?;
        let result = java.run();
        let finished = match &result {
            Ok(finished) => finished,
            Err(Error::Strict { finished, .. }) => finished,
            Err(_) => return result.map(|_| ExitCode::FAILURE),
        };
        if self.stats {
            note(stats::describe(&finished.report).trim_end());
        }
        if let Some(path) = &self.report {
            write_file(path, &json(&finished.report))?;
        }
        if let Err(error) = &result {
            note(format_args!("error: {error}"));
            return Ok(ExitCode::from(finished.exit_code().max(1)));
        }
        if java.record.as_ref().is_some_and(|it| it.read_dir().is_ok_and(|mut files| files.next().is_none()))
        {
            note(
                "seaway: nothing was recorded. A short program needs -Xbatch, so that it waits for the compiler",
            );
        }
        if !self.stats {
            note_faults(&finished.report);
        }
        Ok(ExitCode::from(finished.exit_code()))
    }
}

fn note_faults(report: &Report) {
    for compilation in &report.compilations {
        if let Outcome::Fault(why) = &compilation.outcome {
            note(format_args!("seaway: {} was left to C1: {why}", compilation.method));
        }
    }
}
