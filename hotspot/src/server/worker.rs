//! One compile thread: it takes the requests on one channel, one after another.

use std::os::unix::net::UnixStream;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering;
use std::time::Instant;

use seaway_vm::{Code, DebuggerNeeds, Request};

use super::{Line, Server};
use crate::install::Rejection;
use crate::live::{self, Connection, Facts, Links, LiveVm, Trouble};
use crate::shared_file::SharedFile;
use crate::wire::{self, Sent, Verdict};
use crate::{Outcome, Refusal};

/// Returns when the JVM has exited.
pub(super) fn serve(server: &Server, line: &Line, socket: UnixStream) {
    let mut worker = Worker { server, line, connection: Connection::new(socket), links: Links::default() };
    if let Err(message) = catch_panic(|| while worker.converse().is_ok() {}) {
        // The agent goes on with its other channels.
        line.close();
        server.complain(format!("a compile thread {message}"));
    }
}

struct Worker<'a> {
    server: &'a Server<'a>,
    line: &'a Line,
    connection: Connection,
    links: Links,
}

impl Worker<'_> {
    fn converse(&mut self) -> Result<(), Trouble> {
        let opening = self.connection.opening()?;
        self.server.has_agent.store(true, Ordering::Relaxed);
        if let Some(unloaded) = &opening.unloaded {
            self.links = Links::default();
            self.server.history.forget(unloaded);
        }
        match opening.kind {
            Sent::Greeting => {
                self.greet();
                self.connection.finish(None)
            }
            Sent::Request => {
                let verdict = self.take_request(opening.content.decode());
                self.connection.finish(Some(verdict))
            }
            Sent::Error => {
                if let Some(error) = opening.content.error_text() {
                    self.server.complain(format!(
                        "the agent failed with {}",
                        error.lines().next().unwrap_or_default()
                    ));
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// If the agent cannot answer now, the flags are checked before the first compilation.
    fn greet(&self) {
        if let Ok(Some(reason)) = live::check_flags(&self.connection) {
            self.server.refuse(reason);
        }
    }

    fn take_request(&mut self, asked: wire::Request) -> Verdict {
        let start = Instant::now();
        let wire::Request { method, osr_bci, compile_id, stressed, .. } = asked;
        if asked.may_redefine_classes {
            self.links = Links::default();
        }
        let debugger = DebuggerNeeds {
            all_locals: asked.needs_all_locals,
            exception_events: asked.needs_exception_events,
        };
        let history = &self.server.history;
        let (number, recompilations) =
            history.begin((method, osr_bci), compile_id, self.connection.qualified_name(method), &stressed);
        let request = Request { recompilations, debugger, ..Request::new(method, osr_bci) };

        let result = catch_panic(|| self.compile(number, request));
        let result = result.unwrap_or_else(|message| Err(Outcome::Fault(format!("the compiler {message}"))));
        let (code_size, bytecodes) =
            result.as_ref().map_or((0, 0), |code| (code.bytes.len() as u32, code.bytecodes));
        let outcome = history.finish(number, |compilation| {
            compilation.outcome = result.err().unwrap_or(Outcome::Installed);
            (compilation.code_size, compilation.bytecodes) = (code_size, bytecodes);
            compilation.seconds = start.elapsed().as_secs_f64();
            compilation.vm_seconds = self.connection.waited().as_secs_f64();
        });

        match outcome {
            Outcome::Installed => Verdict::Installed { bytecodes },
            Outcome::Retry(reason) => Verdict::Failed { reason, may_retry: true },
            Outcome::Declined(reason) | Outcome::Bailout(reason) | Outcome::Fault(reason) => {
                Verdict::Failed { reason, may_retry: false }
            }
            Outcome::Filtered | Outcome::Abandoned => {
                Verdict::Failed { reason: "not selected".into(), may_retry: false }
            }
        }
    }

    /// Gives the code once it is installed.
    fn compile(&self, number: usize, mut request: Request) -> Result<Code, Outcome> {
        let Server { jit, compiler, launch, history, .. } = self.server;
        if !jit.accepts(self.connection.method_name(request.method)) {
            return Err(Outcome::Filtered);
        }
        if history.keeps_failing_to_allocate((request.method, request.osr_bci)) {
            return Err(Outcome::Declined("its allocations keep failing".into()));
        }
        let installer = self.server.installer(&self.connection)?;
        Facts::introduce(&self.connection).map_err(outcome_of)?;
        let counter_offset = if launch.count_entries { SharedFile::counter_offset(number) } else { None };
        request.entry_counter =
            counter_offset.map(|offset| installer.facts.runtime.trap_log.address + offset);

        let vm = LiveVm::new(
            &self.connection,
            &self.links,
            &installer.facts,
            history,
            request.method,
            launch.source_names,
        );
        if vm.brief.is_excluded {
            return Err(Outcome::Declined("a compiler directive excludes it".into()));
        }
        let compiled = self.line.watch(|| catch_panic(|| compiler.compile_linkable(&vm, &request)));
        let compiled =
            compiled.ok_or_else(|| Outcome::Fault("the compiler did not answer in time".into()))?;
        let compiled = compiled.map_err(|message| Outcome::Fault(format!("the compiler {message}")))?;
        // Code made from declined answers would be right, but it could stay slow for good.
        if let Some(trouble) = vm.trouble() {
            return Err(outcome_of(trouble.clone()));
        }
        let code = compiled.map_err(|refusal| match refusal {
            Refusal::Declined(reason) => Outcome::Declined(reason),
            Refusal::Bailout(reason) => Outcome::Bailout(reason),
            Refusal::Fault(reason) => Outcome::Fault(reason),
        })?;
        match installer.install_method(&self.connection, history, number, (&vm, &request), &code) {
            Ok(()) => Ok(code.code),
            Err(Rejection::Trouble(trouble)) => Err(outcome_of(trouble)),
            Err(violation) => Err(Outcome::Fault(violation.to_string())),
        }
    }
}

pub(super) fn outcome_of(trouble: Trouble) -> Outcome {
    match trouble {
        Trouble::Gone => Outcome::Abandoned,
        Trouble::Passing(reason) => Outcome::Retry(reason),
        Trouble::Refused(reason) => Outcome::Bailout(reason),
        Trouble::Agent(_) => Outcome::Fault(trouble.to_string()),
    }
}

/// The error completes a sentence, as "panicked: ...".
pub(super) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let message =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        format!("panicked: {}", message.unwrap_or("no message"))
    })
}
