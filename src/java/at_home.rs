//! Runs a JVM for the `seaway` command, with a Seaway home through which its children get compilers of their own.

use std::sync::atomic::Ordering;

use seaway_hotspot::{Finished, Home, Served};
use seaway_vm::MethodPattern;

use super::{Java, Seaway};
use crate::Error;

/// How a JVM ended, with all that the command has to say of it.
#[non_exhaustive]
pub struct Ending {
    /// As [`Java::run`] would give it.
    pub result: Result<Finished, Error>,
    /// `None` unless Seaway was the compiler.
    pub served: Option<Served>,
    /// Those of [`Java::only`] that matched no method that the VM asked for.
    pub unmatched: Vec<MethodPattern>,
}

#[doc(hidden)]
impl Java {
    /// Waits for the JVM.
    pub fn run_at(&self, home: &Home) -> Result<Ending, Error> {
        if let Some(peer) = self.peer() {
            let finished = home.platform().run(peer, &self.launch)?;
            return Ok(Ending { result: Ok(finished), served: None, unmatched: Vec::new() });
        }
        let (jit, launch) = self.prepare(None)?;
        let served = home.serve(&jit, &launch)?;
        Ok(self.ending(jit, served))
    }

    /// Makes this process the JVM. It succeeds only in the compiler's own process, once the JVM is ending.
    pub fn exec_at(&self, home: &Home) -> Result<Ending, Error> {
        if let Some(peer) = self.peer() {
            return Err(home.exec("java".as_ref(), peer, &self.launch).into());
        }
        let (jit, launch) = self.prepare(None)?;
        let served = home.serve_apart(&jit, &launch, self.strict)?;
        Ok(self.ending(jit, served))
    }

    fn ending(&self, jit: Seaway, served: Served) -> Ending {
        let heard_all = served.had_agent && served.complaint.is_none();
        let unmatched =
            jit.only.iter().filter(|(_, has_matched)| heard_all && !has_matched.load(Ordering::Relaxed));
        let unmatched = unmatched.map(|&(pattern, _)| pattern.clone()).collect();
        Ending { result: self.judge(jit, &served), served: Some(served), unmatched }
    }
}
