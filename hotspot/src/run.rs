//! Runs a JVM to its end, with Seaway or one of its peers as the compiler.

use std::time::{Duration, Instant};

use seaway_vm::code::Stub;
use seaway_vm::{Code, MethodName, Request, Runtime, Vm};

use crate::error::{Error, Result};
use crate::jit::Classic;
use crate::{AnyReleaseJit, Finished, Jit, Launch, Platform, Refusal, process, server};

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
        let flags: &[&str] = match compiler {
            Compiler::Seaway(jit) => return server::run(self, jit, launch),
            Compiler::C2 => &[],
            Compiler::C1 => &["-XX:TieredStopAtLevel=1"],
            Compiler::None => &["-Xint"],
        };
        process::Jvm::spawn(self.command(flags.iter().map(Into::into).collect(), launch), Vec::new())?
            .wait(launch)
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
