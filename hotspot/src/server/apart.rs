//! Serves a JVM that has taken this process's place, so that whoever started us holds the JVM's own pid.
//!
//! The compiler is a copy of this process. It is nobody's child and has a session of its own, so neither the program
//! nor the terminal's signals meet it. It cannot wait for the JVM as a parent would. Instead the two hold a socket, the
//! lifeline: an exiting JVM writes to it and waits until it closes, and one that is killed closes it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitOptions, setsid, waitpid};
use rustix::stdio::{dup2_stdin, dup2_stdout};

use super::{Served, Server, Wiring, compiler_for};
use crate::error::{Doing, Result};
use crate::install::Log;
use crate::jit::Classic;
use crate::process::{self, Killer};
use crate::{Finished, Jit, Launch, Platform, Report};

/// A process that native code has forked may keep the lifeline open, so the JVM's pid is tried too.
const CHECK_PERIOD: Duration = Duration::from_secs(1);

pub(crate) fn run_apart(
    platform: &Platform,
    jit: &dyn Jit,
    launch: &Launch,
    insists: bool,
) -> Result<Served> {
    let classic = Classic(jit);
    let compiler = compiler_for(platform.release(), &classic)?;
    let (lifeline, theirs) = UnixStream::pair().doing("open a channel to the JVM")?;
    lifeline.set_read_timeout(Some(CHECK_PERIOD)).doing("open a channel to the JVM")?;
    let (wiring, command, inherited) = Wiring::prepare(platform, launch, Some(theirs.into()))?;
    let jvm = Killer::of_this_process();
    if !split().doing("start the compiler's process")? {
        return Err(process::exec(command, &inherited));
    }
    drop(inherited);
    // The JVM's exit must wait for all that this process has yet to write, an error included.
    let lifeline = &*Box::leak(Box::new(lifeline));

    let mut server = Server::new(platform, (jit, compiler), launch, wiring, insists.then_some(jvm));
    let pids = [jvm.pid()];
    let mut is_waiting = false;
    let finished = server.serve(if launch.reports_only_faults { &[] } else { &pids }, || {
        is_waiting = await_end(lifeline, jvm);
        Ok(Finished {
            status: ExitStatus::default(),
            stdout: Vec::new(),
            stderr: Vec::new(),
            report: Report::default(),
        })
    })?;
    let log = server.installer.get_mut().and_then(|installer| installer.log.take());
    let _late_log = log.map(|_log| LateLog { _log, lifeline, jvm });
    Ok(Served { waiting: is_waiting.then_some(jvm), _late_log, ..server.conclude(finished, jvm.pid())? })
}

/// The JVM finishes its compilation log only once we let it go, and we complete the log after that.
pub(super) struct LateLog {
    _log: Log,
    lifeline: &'static UnixStream,
    jvm: Killer,
}

impl Drop for LateLog {
    fn drop(&mut self) {
        // It fails only if the JVM is gone already.
        let _ = self.lifeline.shutdown(Shutdown::Write);
        while await_end(self.lifeline, self.jvm) {}
    }
}

/// Gives whether the JVM is waiting to exit, and not gone already.
fn await_end(mut lifeline: &UnixStream, jvm: Killer) -> bool {
    loop {
        match lifeline.read(&mut [0]).map_err(|error| error.kind()) {
            Err(ErrorKind::WouldBlock | ErrorKind::Interrupted) if jvm.jvm_exists() => {}
            result => return result == Ok(1),
        }
    }
}

/// Gives true in the copy, which keeps only standard error of the three streams.
fn split() -> io::Result<bool> {
    let null = File::options().read(true).write(true).open("/dev/null")?;
    if let Some(child) = fork()? {
        // If children are reaped by themselves, this fails once it has ended.
        let _ = retry_on_intr(|| waitpid(Some(child), WaitOptions::empty()));
        return Ok(false);
    }
    setsid()?;
    dup2_stdin(&null)?;
    dup2_stdout(&null)?;
    if fork()?.is_some() {
        std::process::exit(0);
    }
    Ok(true)
}

/// Gives the child's pid in the parent.
fn fork() -> io::Result<Option<Pid>> {
    if fs::read_dir("/proc/self/task")?.count() != 1 {
        return Err(io::Error::other("this process has other threads"));
    }
    // SAFETY: there is no other thread, so the child lacks nothing and finds no lock held.
    #[allow(unsafe_code)]
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid)),
    }
}
