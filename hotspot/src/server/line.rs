//! A channel to the JVM, as the watchdog sees it.

use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub(super) struct Line {
    pub(super) socket: UnixStream,
    state: Mutex<State>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Idle,
    Busy(Instant),
    /// The JVM no longer waits for the compilation, which is still running.
    Cut,
}

impl Line {
    pub(super) fn new(socket: UnixStream) -> Line {
        Line { socket, state: Mutex::new(State::Idle) }
    }

    /// Gives `None` if the line was cut meanwhile.
    pub(super) fn watch<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        *self.state() = State::Busy(Instant::now());
        let result = work();
        (std::mem::replace(&mut *self.state(), State::Idle) != State::Cut).then_some(result)
    }

    pub(super) fn cut_if_late(&self, limit: Duration) {
        let mut state = self.state();
        if matches!(*state, State::Busy(since) if since.elapsed() > limit) {
            *state = State::Cut;
            self.close();
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        *self.state() != State::Idle
    }

    pub(super) fn close(&self) {
        // If this fails, it is closed already.
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
