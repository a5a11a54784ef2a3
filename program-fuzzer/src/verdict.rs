//! What became of one program under the compiler.

use std::fmt;
use std::process::ExitStatus;

use seaway_hotspot::Compilation;

/// How the report of a failed assertion begins.
const ASSERTION_FAILED: &str = "seaway: assertion failed";
/// With which `harness.Watchdog` ends a JVM whose program does not end.
const WATCHDOG_STATUS: i32 = 97;

#[derive(Clone, Debug, Default)]
pub(crate) struct Verdict {
    pub failure: Option<Failure>,
    pub entered_normally: bool,
    pub entered_by_osr: bool,
    pub compilations: usize,
}

/// How the compiler failed on a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The program's checksum differs from the interpreter's.
    Difference,
    /// Under `--assert`, the code found one of the compiler's beliefs false, and said this.
    Assertion(String),
    /// The JVM died, with this status and output.
    Crash(String),
    Hang,
    /// A bailout or compiler fault. HotSpot would carry on in a lower tier, and hide it.
    NotCompiled {
        method: String,
        reason: String,
    },
}

impl Verdict {
    pub(crate) fn add(&mut self, compilation: &Compilation) {
        let is_entered = compilation.entries.is_some_and(|entries| entries > 0);
        self.entered_normally |= is_entered && compilation.osr_bci.is_none();
        self.entered_by_osr |= is_entered && compilation.osr_bci.is_some();
        self.compilations += 1;
        self.failure = self.failure.take().or_else(|| Failure::of(compilation));
    }
}

impl Failure {
    pub(crate) fn of(compilation: &Compilation) -> Option<Failure> {
        let reason = compilation.failure()?;
        Some(Failure::NotCompiled {
            method: seaway::entry_name(&compilation.method, compilation.osr_bci),
            reason: reason.into(),
        })
    }

    /// What ended a JVM that did not end normally.
    pub(crate) fn of_exit(status: ExitStatus, output: &str) -> Failure {
        match output.find(ASSERTION_FAILED) {
            Some(start) => Failure::Assertion(output[start..].trim_end().to_owned()),
            None if status.code() == Some(WATCHDOG_STATUS) => Failure::Hang,
            None => Failure::Crash(format!("{status}\n{output}")),
        }
    }

    /// Whether the two may have one cause. Wrong code can differ, crash or hang by luck, so those are all alike.
    pub(crate) fn resembles(&self, other: &Failure) -> bool {
        self.gist() == other.gist()
    }

    /// The false belief or the reason for not compiling, without the numbers that vary with the program and its name.
    pub(crate) fn gist(&self) -> Option<String> {
        let line = match self {
            Failure::NotCompiled { reason, .. } => reason.lines().next(),
            Failure::Assertion(message) => message.lines().nth(1),
            _ => return None,
        };
        Some(line.unwrap_or_default().replace(|c: char| c.is_ascii_digit() || c == '_', ""))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Difference => write!(f, "the result differs from the interpreter's"),
            Failure::Assertion(message) => f.write_str(message),
            Failure::Crash(output) => write!(f, "the JVM died with {output}"),
            Failure::Hang => write!(f, "the JVM hung"),
            Failure::NotCompiled { method, reason } => write!(f, "{method} was not compiled: {reason}"),
        }
    }
}
