//! The JVM's process: its inherited descriptors, its signals, its output and its end.
//!
//! It is signalled by pid from several threads, so it is reaped only once they have all finished.

use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::error::{Doing, Error, Result};
use crate::{Finished, Launch, Report};

/// A JVM that does not outlive this value, nor the thread that started it.
pub(crate) struct Jvm {
    child: Child,
}

/// Ends the JVM from any thread, for as long as the [`Jvm`] exists.
#[derive(Clone, Copy)]
pub(crate) struct Killer(Pid);

impl Killer {
    /// For the JVM that this process is about to become.
    pub(crate) fn of_this_process() -> Killer {
        Killer(rustix::process::getpid())
    }

    pub(crate) fn pid(self) -> u32 {
        self.0.as_raw_nonzero().get() as u32
    }

    /// A JVM that has ended still exists until its parent has waited for it.
    pub(crate) fn jvm_exists(self) -> bool {
        rustix::process::test_kill_process(self.0).is_ok()
    }

    pub(crate) fn kill(self) {
        self.send(Signal::KILL);
    }

    fn send(self, signal: Signal) {
        // It fails only if the JVM is gone already.
        let _ = kill_process(self.0, signal);
    }
}

impl Jvm {
    /// The JVM alone keeps `inherited`, under the same numbers.
    pub(crate) fn spawn(mut command: Command, inherited: Vec<OwnedFd>) -> Result<Jvm> {
        let prepare = move || {
            #[cfg(target_os = "linux")]
            rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
            keep_open(&inherited)
        };
        // SAFETY: between fork and exec the closure makes only system calls. It neither allocates nor locks.
        #[allow(unsafe_code)]
        unsafe {
            command.pre_exec(prepare);
        }
        let action = format!("start {}", command.get_program().display());
        Ok(Jvm { child: command.spawn().doing(action)? })
    }

    pub(crate) fn killer(&self) -> Killer {
        Killer(Pid::from_child(&self.child))
    }

    pub(crate) fn wait(&mut self, launch: &Launch) -> Result<Finished> {
        let killer = self.killer();
        let forwarded: &[i32] =
            if launch.forward_signals { &[SIGHUP, SIGINT, SIGQUIT, SIGTERM] } else { &[] };
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(forwarded).doing("forward signals")?;
        let signals_handle = signals.handle();
        let (stdout, stderr) = (self.child.stdout.take(), self.child.stderr.take());
        let (running, exited) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                // The kernel's own, from the terminal, have a positive code and reach the JVM without us.
                let sent_to_us = signals.forever().filter(|info| info.si_code <= 0);
                sent_to_us
                    .filter_map(|info| Signal::from_named_raw(info.si_signo))
                    .for_each(|it| killer.send(it));
            });
            let watchdog = scope.spawn(move || {
                let is_late = |&limit: &_| exited.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
                launch.time_limit.filter(is_late).inspect(|_| killer.kill())
            });
            let (stdout, stderr) = (scope.spawn(|| read_all(stdout)), scope.spawn(|| read_all(stderr)));
            let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            let end = retry_on_intr(|| waitid(WaitId::Pid(killer.0), options));
            drop(running);
            signals_handle.close();
            if let Some(limit) = join(watchdog) {
                return Err(Error::TimedOut(limit));
            }
            let end = end.doing("wait for the JVM")?;
            let code = end.and_then(|end| end.exit_status()).map(|code| code << 8);
            let raw_status = code.or(end.and_then(|end| end.terminating_signal())).unwrap_or(1 << 8);
            Ok(Finished {
                status: std::os::unix::process::ExitStatusExt::from_raw(raw_status),
                stdout: join(stdout).doing("read the JVM's output")?,
                stderr: join(stderr).doing("read the JVM's output")?,
                report: Report::default(),
            })
        })
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        self.killer().kill();
        let _ = self.child.wait();
    }
}

/// Makes this process the JVM, which keeps `inherited` under the same numbers. It returns only if that fails.
pub(crate) fn exec(mut command: Command, inherited: &[OwnedFd]) -> Error {
    let cause = keep_open(inherited).err().unwrap_or_else(|| command.exec());
    Error::Io { action: format!("start {}", command.get_program().display()), cause }
}

fn keep_open(descriptors: &[OwnedFd]) -> io::Result<()> {
    descriptors.iter().try_for_each(|descriptor| Ok(fcntl_setfd(descriptor, FdFlags::empty())?))
}

fn read_all(stream: Option<impl Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(mut stream) = stream {
        stream.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
