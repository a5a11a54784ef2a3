//! Runs a JVM with the pipeline as its top tier.

mod at_home;
mod record;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use seaway_compiler::ir::Graph;
use seaway_hotspot::{AnyReleaseJit, Compiler, Finished, Jit, Launch, Platform, Refusal, Served};
use seaway_vm::code::Stub;
use seaway_vm::linkage::{Linkable, Symbol};
use seaway_vm::{Code, MethodName, MethodPattern, Protocols, Request, Runtime, Vm};

use crate::attempt::attempt_with;
use crate::{Budget, Error, Failure, FailureKind, Options, entry_name, pipeline};
pub use at_home::Ending;
use record::Archive;

/// For one compilation, unless the options have another. It includes the waits for the VM's answers.
const TIME_BUDGET: Duration = Duration::from_secs(60);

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
    /// The home of an AArch64 JDK, or a release to find or fetch: `17`, `21` or `25`. The default is 17.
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
    /// A pass of the caller's own on each finished graph.
    pub last_pass: Option<fn(&mut Graph)>,
}

impl Java {
    pub fn new(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Java {
        Java { launch: Launch::new(arguments), ..Java::default() }
    }

    /// Waits for the JVM. A program that fails is not an error here: see [`Finished::status`].
    pub fn run(&self) -> Result<Finished, Error> {
        self.options.check().map_err(Error::Usage)?;
        let platform = Platform::locate(self.jdk.as_deref())?;
        match self.peer() {
            Some(peer) => Ok(platform.run(peer, &self.launch)?),
            None => self.serve(&platform, None),
        }
    }

    /// If some entries are named, no other is compiled.
    pub(crate) fn serve(&self, platform: &Platform, entries: Option<&[String]>) -> Result<Finished, Error> {
        let (jit, launch) = self.prepare(entries)?;
        let served = platform.serve(&jit, &launch)?;
        self.judge(jit, &served)
    }

    fn peer(&self) -> Option<Compiler<'static>> {
        match self.top_tier {
            TopTier::Seaway => None,
            TopTier::C2 => Some(Compiler::C2),
            TopTier::C1 => Some(Compiler::C1),
            TopTier::None => Some(Compiler::None),
        }
    }

    fn prepare<'a>(&'a self, entries: Option<&'a [String]>) -> Result<(Seaway<'a>, Launch), Error> {
        let budget = Budget { time: self.options.budget.time.or(Some(TIME_BUDGET)), ..self.options.budget };
        let jit = Seaway {
            options: Options { verify: self.options.verify || self.strict, budget, ..self.options.clone() },
            only: self.only.iter().map(|pattern| (pattern, AtomicBool::new(false))).collect(),
            entries,
            last_pass: self.last_pass.unwrap_or(|_| {}),
            archive: self.record.as_deref().map(Archive::create).transpose()?,
        };
        let launch = Launch {
            stress: self.launch.stress.or(self.options.stress),
            reports_only_faults: self.launch.reports_only_faults && !self.strict,
            source_names: self.launch.source_names || self.record.is_some(),
            ..self.launch.clone()
        };
        Ok((jit, launch))
    }

    /// Fails a run that lost recordings, or that was strict and left methods uncompiled.
    fn judge(&self, jit: Seaway, served: &Served) -> Result<Finished, Error> {
        jit.archive.map(Archive::close).transpose()?;
        let failures = if self.strict { failures(served) } else { Vec::new() };
        let finished = served.finished.clone();
        if failures.is_empty() {
            Ok(finished)
        } else {
            Err(Error::Strict { failures, finished: Box::new(finished) })
        }
    }
}

/// A line for each bailout and fault.
fn failures(served: &Served) -> Vec<String> {
    let lines = served.finished.report.compilations.iter().filter_map(|compilation| {
        let why = compilation.failure()?;
        Some(format!("{}: {why}", entry_name(&compilation.method, compilation.osr_bci)))
    });
    let unheard = served.complaint.iter().map(|why| format!("any method that Seaway never heard of: {why}"));
    lines.chain(unheard).collect()
}

struct Seaway<'a> {
    options: Options,
    /// Each with whether it has matched.
    only: Vec<(&'a MethodPattern, AtomicBool)>,
    entries: Option<&'a [String]>,
    last_pass: fn(&mut Graph),
    archive: Option<Archive>,
}

impl Seaway<'_> {
    /// Adds to a fault's message where its recording is. With no archive, the compilation is repeated to make one.
    fn attempt(&self, vm: &dyn Vm, request: &Request) -> Result<Linkable, Failure> {
        let compile = |vm: &dyn Vm| {
            let (compiled, extras) = attempt_with(vm, request, &self.options, &self.last_pass)?;
            Ok(Linkable::join(compiled.code, extras))
        };
        let record = |archive: &Archive| archive.record(vm, request, &self.options, compile);
        let (result, mut file) = self.archive.as_ref().map_or_else(|| (compile(vm), None), record);
        result.map_err(|mut failure| {
            if matches!(failure.kind, FailureKind::Fault | FailureKind::Panic) {
                if self.archive.is_none() {
                    file = Archive::of_faults().and_then(|archive| record(&archive).1);
                }
                failure.message = failure.message.lines().map(str::trim).collect::<Vec<_>>().join(" ");
                failure.message.extend(file.map(|file| format!("; its recording is {}", file.display())));
            }
            failure
        })
    }
}

impl Jit for Seaway<'_> {
    fn accepts(&self, method: MethodName) -> bool {
        let mut is_accepted = self.only.is_empty();
        for (_, has_matched) in self.only.iter().filter(|(pattern, _)| pattern.matches(method)) {
            has_matched.store(true, Ordering::Relaxed);
            is_accepted = true;
        }
        is_accepted
    }

    fn stubs(&self, runtime: &Runtime) -> Vec<(Stub, Code)> {
        pipeline::stubs(runtime)
    }

    fn compile(&self, vm: &dyn Vm, request: &Request) -> Result<Code, Refusal> {
        self.compile_linkable(vm, request).map(|linkable| linkable.code)
    }

    fn for_any_release(&self) -> Option<&dyn AnyReleaseJit> {
        Some(self)
    }
}

impl AnyReleaseJit for Seaway<'_> {
    fn linkable_stubs(&self, runtime: &Runtime, protocols: &Protocols) -> Vec<(Symbol, Linkable)> {
        pipeline::linkable_stubs(runtime, protocols)
    }

    fn compile_linkable(&self, vm: &dyn Vm, request: &Request) -> Result<Linkable, Refusal> {
        let name = || {
            entry_name(
                vm.method_name(request.method) + &vm.method(request.method).descriptor,
                request.osr_bci,
            )
        };
        if self.entries.is_some_and(|entries| !entries.contains(&name())) {
            return Err(Refusal::Declined("it is not suspected".into()));
        }
        self.attempt(vm, request).map_err(|failure| match failure.kind {
            FailureKind::Refusal => Refusal::Declined(failure.message),
            FailureKind::BadBci | FailureKind::Bailout => Refusal::Bailout(failure.message),
            FailureKind::Fault | FailureKind::Panic => Refusal::Fault(failure.message),
        })
    }
}
