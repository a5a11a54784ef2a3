//! The ways in which a compilation can give no code.

use std::fmt;

use seaway_compiler::{Bailout, Listing};
use seaway_vm::Bci;
use serde::Serialize;

/// Why a compilation gave no code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// A short name that like failures share.
    pub reason: &'static str,
    pub message: String,
    /// The listings that were asked for, up to the stage that failed.
    #[serde(skip)]
    pub listings: Box<[Listing]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    /// No compiler is expected to take it: an OSR entry with a non-empty operand stack, unbalanced monitors, or a
    /// method that keeps trapping for work that only the VM can do.
    Refusal,
    /// The bci is no entry of the method.
    BadBci,
    Bailout,
    /// The compiler caught itself in an error, or went over its budget.
    Fault,
    Panic,
}

/// An entry of a method that has no code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Uncompiled {
    /// The method's name, as a pattern that matches it alone.
    pub method: String,
    pub osr_bci: Option<Bci>,
    #[serde(flatten)]
    pub failure: Failure,
}

impl fmt::Display for Uncompiled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", entry_name(&self.method, self.osr_bci), self.failure.message)
    }
}

impl Failure {
    pub(crate) fn of_panic(text: String) -> Failure {
        let message = format!("the compiler panicked: {text}");
        Failure { kind: FailureKind::Panic, reason: "panic", message, listings: Box::default() }
    }
}

impl From<Bailout> for Failure {
    fn from(bailout: Bailout) -> Failure {
        let kind = if bailout.is_refusal() {
            FailureKind::Refusal
        } else if bailout.is_bad_bci() {
            FailureKind::BadBci
        } else if bailout.is_fault() {
            FailureKind::Fault
        } else {
            FailureKind::Bailout
        };
        Failure { kind, reason: bailout.name(), message: bailout.to_string(), listings: Box::default() }
    }
}

/// As `Ledger::total(I)J at bci 12`.
pub fn entry_name(method: impl fmt::Display, osr_bci: Option<Bci>) -> String {
    match osr_bci {
        Some(bci) => format!("{method} at bci {bci}"),
        None => method.to_string(),
    }
}
