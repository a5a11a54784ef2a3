//! Runs a JVM with the pipeline as its top tier.

mod record;

use std::ffi::OsString;
use std::path::PathBuf;

use seaway_hotspot::{Compiler, Finished, Jit, Launch, Outcome, Platform, Refusal, Report};
use seaway_vm::code::Stub;
use seaway_vm::{Code, MethodName, MethodPattern, Request, Runtime, Vm};

use crate::attempt::{attempt, entry_name};
use crate::{Error, FailureKind, Options, pipeline};
use record::Archive;

/// The compiler of the hottest methods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum TopTier {
    #[default]
    Seaway,
    C2,
    C1,
    /// The interpreter alone
    None,
}

/// A run of `java`.
///
/// ```no_run
/// let mut java = seaway::Java::new(["-cp", "classes", "Main"]);
/// java.strict = true;
/// java.launch.capture_output = true;
/// java.launch.count_entries = true;
/// for compilation in java.run()?.report.compilations {
///     println!("{} was entered {:?} times", compilation.method, compilation.entries);
/// }
/// # Ok::<(), seaway::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Java {
    /// The JVM's arguments, and what to do with its output.
    pub launch: Launch,
    /// The home of an AArch64 JDK 17. One is found or fetched if this is `None`.
    pub jdk: Option<PathBuf>,
    /// The fields below matter only if this is Seaway.
    pub top_tier: TopTier,
    /// A stress seed in here also has installed code invalidated at random.
    pub options: Options,
    /// If there are any, a method that matches none is left to C1.
    pub only: Vec<MethodPattern>,
    /// Turns the verifiers on, and makes a bailout or fault an [`Error::Strict`].
    pub strict: bool,
    /// The directory for a recording of each compilation.
    pub record: Option<PathBuf>,
}

impl Java {
    pub fn new(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Java {
        Java { launch: Launch::new(arguments), ..Java::default() }
    }

    /// Waits for the JVM. A program that fails is not an error here: see [`Finished::status`].
    pub fn run(&self) -> Result<Finished, Error> {
        self.options.check().map_err(Error::Usage)?;
        let platform = Platform::locate(self.jdk.as_deref())?;
        let peer = match self.top_tier {
            TopTier::Seaway => return self.serve(&platform),
            TopTier::C2 => Compiler::C2,
            TopTier::C1 => Compiler::C1,
            TopTier::None => Compiler::None,
        };
        Ok(platform.run(peer, &self.launch)?)
    }

    fn serve(&self, platform: &Platform) -> Result<Finished, Error> {
        let jit = Seaway {
            options: Options { verify: self.options.verify || self.strict, ..self.options.clone() },
            only: &self.only,
            archive: self.record.as_deref().map(Archive::create).transpose()?,
        };
        let launch = Launch {
            stress: self.launch.stress.or(self.options.stress),
            source_names: self.launch.source_names || self.record.is_some(),
            ..self.launch.clone()
        };
        let finished = platform.run(Compiler::Seaway(&jit), &launch)?;
        jit.archive.map(Archive::close).transpose()?;
        let failures = if self.strict { failures(&finished.report) } else { Vec::new() };
        if failures.is_empty() {
            Ok(finished)
        } else {
            Err(Error::Strict { failures, finished: Box::new(finished) })
        }
    }
}

/// A line for each bailout and fault.
fn failures(report: &Report) -> Vec<String> {
    let lines = report.compilations.iter().filter_map(|compilation| {
        let (Outcome::Bailout(why) | Outcome::Fault(why)) = &compilation.outcome else { return None };
        Some(format!("{}: {why}", entry_name(&compilation.method, compilation.osr_bci)))
    });
    lines.collect()
}

struct Seaway<'a> {
    options: Options,
    only: &'a [MethodPattern],
    archive: Option<Archive>,
}

impl Jit for Seaway<'_> {
    fn accepts(&self, method: MethodName) -> bool {
        self.only.is_empty() || self.only.iter().any(|pattern| pattern.matches(method))
    }

    fn stubs(&self, runtime: &Runtime) -> Vec<(Stub, Code)> {
        pipeline::stubs(runtime)
    }

    fn compile(&self, vm: &dyn Vm, request: &Request) -> Result<Code, Refusal> {
        let result = match &self.archive {
            Some(archive) => archive.compile(vm, request, &self.options),
            None => attempt(vm, request, &self.options),
        };
        result.map(|compiled| compiled.code).map_err(|failure| match failure.kind {
            FailureKind::Refusal => Refusal::Declined(failure.message),
            FailureKind::BadBci | FailureKind::Bailout => Refusal::Bailout(failure.message),
            FailureKind::Panic => Refusal::Fault(failure.message),
        })
    }
}
