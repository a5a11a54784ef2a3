//! What became of one program under the compiler.

use std::fmt;

use seaway_hotspot::Compilation;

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

    /// Whether the two may have one cause. Wrong code can differ, crash or hang by luck, so those are all alike.
    pub(crate) fn resembles(&self, other: &Failure) -> bool {
        self.gist() == other.gist()
    }

    /// The first line of the reason for not compiling, without the numbers that vary with the program.
    pub(crate) fn gist(&self) -> Option<String> {
        let Failure::NotCompiled { reason, .. } = self else { return None };
        Some(reason.lines().next().unwrap_or_default().replace(|c: char| c.is_ascii_digit(), ""))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Difference => write!(f, "the result differs from the interpreter's"),
            Failure::Crash(output) => write!(f, "the JVM died with {output}"),
            Failure::Hang => write!(f, "the JVM hung"),
            Failure::NotCompiled { method, reason } => write!(f, "{method} was not compiled: {reason}"),
        }
    }
}
