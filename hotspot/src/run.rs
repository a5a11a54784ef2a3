//! Runs a JVM to its end, with Seaway or one of its peers as the compiler.

use std::ffi::{OsStr, OsString};
use std::process::Command;
use std::time::{Duration, Instant};

use seaway_vm::code::Stub;
use seaway_vm::{Code, MethodName, Request, Runtime, Vm};

use crate::error::{Error, Result};
use crate::host::{HOME_OPTION, JAVA};
use crate::jit::Classic;
use crate::{AnyReleaseJit, Finished, Home, Jit, Launch, Platform, Refusal, Served, process, server};

/// The JVM's top tier.
#[derive(Clone, Copy)]
pub enum Compiler<'a> {
    Seaway(&'a dyn Jit),
    C2,
    C1,
    /// The interpreter alone.
    None,
}

impl Platform {
    /// Runs `java` and waits for it. A program that fails is not an error here: see [`Finished::status`].
    pub fn run(&self, compiler: Compiler, launch: &Launch) -> Result<Finished> {
        match compiler {
            Compiler::Seaway(jit) => self.serve(jit, launch).map(|served| served.finished),
            peer => process::Jvm::spawn(self.unserved(JAVA.as_ref(), peer, launch), Vec::new())?.wait(launch),
        }
    }

    /// The same with a compiler of Seaway's, and with all that is known of the run.
    #[doc(hidden)]
    pub fn serve(&self, jit: &dyn Jit, launch: &Launch) -> Result<Served> {
        server::run(self, jit, launch, false)
    }

    /// A tool whose JVM has no agent.
    fn unserved(&self, tool: &OsStr, peer: Compiler, launch: &Launch) -> Command {
        let tier = match peer {
            Compiler::Seaway(_) | Compiler::C2 => None,
            Compiler::C1 => Some("-XX:TieredStopAtLevel=1".into()),
            Compiler::None => Some("-Xint".into()),
        };
        let home =
            self.seaway_home.as_ref().map(|it| OsString::from_iter([HOME_OPTION.as_ref(), it.as_os_str()]));
        self.command(tool, tier.into_iter().chain(home).collect(), launch)
    }

    /// How long it takes to start a JVM, greet its agent and stop.
    pub(crate) fn try_launch(&self) -> Result<Duration> {
        let start = Instant::now();
        let launch = Launch { capture_output: true, ..Launch::new(["-version"]) };
        let Finished { status, stdout, stderr, .. } = self.run(Compiler::Seaway(&Idle), &launch)?;
        if !status.success() {
            let output = String::from_utf8_lossy(&[stdout, stderr].concat()).trim().to_owned();
            return Err(Error::Unservable(format!("`java -version` ended with {status}: {output}")));
        }
        Ok(start.elapsed())
    }
}

impl Home {
    /// Refuses options under which Seaway cannot serve a JVM, as far as can be told before it starts.
    pub fn check(&self, launch: &Launch) -> Result<()> {
        server::check_options(self.platform().release(), launch)
    }

    /// Runs `java` as a child and waits for it. If a report is kept, [`crate::inquire`] gives it meanwhile.
    pub fn serve(&self, jit: &dyn Jit, launch: &Launch) -> Result<Served> {
        server::run(self.platform(), jit, launch, !launch.reports_only_faults)
    }

    /// Makes this process the JVM, and serves it from a copy. Only the copy succeeds, once the JVM is ending.
    ///
    /// A JVM that proves unservable is killed if `insists`, and otherwise goes on with C1.
    pub fn serve_apart(&self, jit: &dyn Jit, launch: &Launch, insists: bool) -> Result<Served> {
        server::run_apart(self.platform(), jit, launch, insists)
    }

    /// Makes this process one of the JDK's tools, with one of HotSpot's own compilers. It returns only if that fails.
    pub fn exec(&self, tool: &OsStr, peer: Compiler, launch: &Launch) -> Error {
        process::exec(self.platform().unserved(tool, peer, launch), &[])
    }
}

/// A compiler that takes no method.
struct Idle;

impl Jit for Idle {
    fn accepts(&self, _: MethodName) -> bool {
        false
    }

    fn stubs(&self, _: &Runtime) -> Vec<(Stub, Code)> {
        Vec::new()
    }

    fn compile(&self, _: &dyn Vm, _: &Request) -> std::result::Result<Code, Refusal> {
        Err(Refusal::Declined("this is only a trial launch".into()))
    }

    fn for_any_release(&self) -> Option<&dyn AnyReleaseJit> {
        Some(&Classic(&Idle))
    }
}
