//! Seaway's options for a JVM, from `seaway java` or from `SEAWAY_OPTIONS`, and what they ask for when it ends.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use seaway::hotspot::{DetailedReport, Launch, Outcome};
use seaway::vm::{Cpu, MethodPattern};
use seaway::{Ending, Error, TopTier};

use super::{CompilerArgs, cpu_parser, json, note, stats, write_file};

const VARIABLE: &str = "SEAWAY_OPTIONS";
/// In the name of a report, as in those of HotSpot's own logs.
const PID: &str = "%p";
const BATCH_HINT: &str = "A short program needs -Xbatch, so that it waits for the compiler";

#[derive(clap::Args)]
pub(super) struct ServingArgs {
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
    /// Write what became of each compilation to this file, as JSON. A %p in its name stands for the JVM's pid
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Have compiled code count how often it is entered, for --stats and --report
    #[arg(long)]
    count_entries: bool,
    /// Write a recording of each compilation into this directory, for `seaway replay`
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    #[command(flatten)]
    compiler: CompilerArgs,
}

#[derive(Parser)]
#[command(name = VARIABLE, no_binary_name = true, disable_help_flag = true)]
pub(super) struct Variable {
    #[command(flatten)]
    pub(super) serving: ServingArgs,
    #[arg(long, value_name = "NAME", value_parser = cpu_parser())]
    pub(super) cpu: Option<Cpu>,
}

impl Variable {
    pub(super) fn read() -> Result<Variable, Error> {
        let bad = |problem: &str| {
            Error::Usage(format!(
                "in {VARIABLE}: {problem}\nIt takes the options of `seaway java`, but for --jdk and --class-path, \
                 quoted as in a shell. The JVM's own belong in JDK_JAVA_OPTIONS"
            ))
        };
        let words = shlex::bytes::split(env::var_os(VARIABLE).unwrap_or_default().as_bytes());
        let words = words.ok_or_else(|| bad("a quotation or an escape has no end"))?;
        Variable::try_parse_from(words.into_iter().map(OsString::from_vec)).map_err(|error| {
            let message = error.to_string();
            bad(message
                .trim_start_matches("error: ")
                .split("\n\nUsage:")
                .next()
                .unwrap_or_default()
                .trim_end())
        })
    }
}

/// A JVM that is ready to start.
pub(super) struct Run {
    pub(super) java: seaway::Java,
    stats: bool,
    report: Option<PathBuf>,
}

impl ServingArgs {
    pub(super) fn into_run(self, arguments: Vec<OsString>, cpu: Option<Cpu>) -> Result<Run, Error> {
        let mut launch = Launch::new(arguments);
        cpu.into_iter().for_each(|cpu| launch.emulate(cpu));
        let java = seaway::Java {
            launch: Launch {
                forward_signals: true,
                count_entries: self.count_entries,
                reports_only_faults: !self.stats && self.report.is_none(),
                ..launch
            },
            top_tier: self.top_tier,
            options: self.compiler.options(Vec::new())?,
            only: self.only,
            strict: self.strict,
            record: self.record,
            ..seaway::Java::default()
        };
        let mut run = Run { java, stats: self.stats, report: self.report };
        let options =
            run.options_of_children(cpu).map_err(Error::doing("pass the options on to children"))?;
        run.java.launch.environment.push((VARIABLE.into(), options));
        Ok(run)
    }
}

impl Run {
    /// The same options, for JVMs that may have another working directory, and must not overwrite this one's report.
    fn options_of_children(&self, cpu: Option<Cpu>) -> std::io::Result<OsString> {
        let Run { java, stats, report } = self;
        let switches = [
            ("--strict", java.strict),
            ("--stats", *stats),
            ("--count-entries", java.launch.count_entries),
            ("--assert", java.options.asserts()),
        ];
        let mut words: Vec<String> = switches.iter().filter(|it| it.1).map(|it| it.0.to_owned()).collect();
        words.extend(java.top_tier.to_possible_value().map(|tier| format!("--compiler={}", tier.get_name())));
        words.extend(java.only.iter().map(|pattern| format!("--only={pattern}")));
        let disabled =
            seaway::PASSES.iter().filter(|pass| java.options.disabled.iter().any(|it| it == pass.name));
        words.extend(disabled.map(|pass| format!("--disable={}", pass.name)));
        words.extend(java.options.stress.map(|seed| format!("--stress={seed}")));
        words.extend(cpu.map(|cpu| format!("--cpu={}", cpu.name())));
        let mut words: Vec<OsString> = words.into_iter().map(Into::into).collect();
        let report = report.as_ref().filter(|path| names_the_pid(path));
        for (option, path) in [("--report", report), ("--record", java.record.as_ref())] {
            if let Some(path) = path {
                words.extend([option.into(), path::absolute(path)?.into()]);
            }
        }
        let joined = shlex::bytes::try_join(words.iter().map(|word| word.as_bytes()));
        joined.map(OsString::from_vec).map_err(std::io::Error::other)
    }

    /// A path that cannot be written is better found before a long run than after it.
    pub(super) fn check_report_file(&self) -> Result<(), Error> {
        match &self.report {
            Some(path) if names_the_pid(path) => tempfile::tempfile_in(path.with_file_name("."))
                .map(drop)
                .map_err(Error::doing(format_args!("write {}", path.display()))),
            Some(path) => write_file(path, ""),
            None => Ok(()),
        }
    }

    pub(super) fn conclude(&self, ending: Ending) -> Result<ExitCode, Error> {
        let nothing = DetailedReport::default();
        let details = ending.served.as_ref().map_or(&nothing, |served| &served.details);
        if self.stats {
            note(stats::describe(&details.plain()).trim_end());
        }
        let report =
            self.report.as_ref().and_then(|path| with_pid(path, ending.served.as_ref().map(|it| it.pid)));
        report.map(|path| write_file(&path, &json(details))).transpose()?;
        for pattern in &ending.unmatched {
            note(format_args!(
                "seaway: --only '{pattern}' matched no method that the JVM asked to have compiled. A class is named \
                 with its package. {BATCH_HINT}"
            ));
        }
        let finished = match ending.result {
            Ok(finished) => finished,
            Err(ref error @ Error::Strict { ref finished, .. }) => {
                note(format_args!("error: {error}"));
                ending.served.iter().for_each(|served| served.fail());
                return Ok(ExitCode::from(finished.exit_code().max(1)));
            }
            Err(error) => return Err(error),
        };
        let is_empty =
            |directory: &PathBuf| directory.read_dir().is_ok_and(|mut files| files.next().is_none());
        if self.java.record.as_ref().is_some_and(is_empty) {
            note(format_args!("seaway: nothing was recorded. {BATCH_HINT}"));
        }
        for compilation in finished.report.compilations.iter().filter(|_| !self.stats) {
            if let Outcome::Fault(why) = &compilation.outcome {
                note(format_args!("seaway: {} was left to C1: {why}", compilation.method));
            }
        }
        Ok(ExitCode::from(finished.exit_code()))
    }
}

fn names_the_pid(path: &Path) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_some_and(|name| name.contains(PID))
}

/// `None` if it needs a pid and there is none, since another compiler served the JVM.
fn with_pid(path: &Path, pid: Option<u32>) -> Option<PathBuf> {
    if !names_the_pid(path) {
        return Some(path.to_owned());
    }
    Some(path.with_file_name(path.file_name()?.to_str()?.replace(PID, &pid?.to_string())))
}
