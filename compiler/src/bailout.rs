//! Why a method was not compiled.

use seaway_vm::bytecode::DecodeError;
use seaway_vm::{Bci, Reason};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Bailout {
    #[error("the method has no bytecode: it is abstract or native, or its class is not linked")]
    NoBytecode,
    #[error("the bytecode is invalid: at bci {bci}, {problem}; compile the class again from its source")]
    InvalidBytecode { bci: Bci, problem: String },
    #[error("the method's monitors are unbalanced: at bci {bci}, {problem}; the interpreter must run it")]
    UnbalancedMonitors { bci: Bci, problem: &'static str },
    #[error("cannot enter at bci {bci}: {problem}; {}", advise(*.bci, *.problem, .loop_headers))]
    IllegalEntry { bci: Bci, problem: EntryProblem, loop_headers: Vec<Bci> },
    #[error("the method keeps trapping at bci {bci} ({}), for work that only the VM can do", .reason.name())]
    KeepsTrapping { bci: Bci, reason: Reason },
    #[error("the method is too large: {0}; split it, or leave it to the lower tiers")]
    TooLarge(&'static str),
    #[error("the compilation went over its budget of {0}; please report it with a recording")]
    OverBudget(&'static str),
    #[error("the VM did not say {0}")]
    Unanswered(&'static str),
    /// The compiler caught itself in an error.
    #[error("internal error in {stage}: {problem}; please report it with a recording")]
    Fault { stage: &'static str, problem: String },
}

/// Why a frame cannot be replaced at some bci.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EntryProblem {
    #[error("the code ends before it")]
    PastTheEnd,
    #[error("it lies inside the instruction at bci {0}")]
    InsideInstruction(Bci),
    #[error("no path reaches it")]
    Unreachable,
    #[error("values wait on the operand stack there, and the VM hands over only locals and monitors")]
    StackNotEmpty,
}

impl Bailout {
    /// Whether this is one of the things that verified bytecode can do and that we refuse, as C2 does.
    pub fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::UnbalancedMonitors { .. }
                | Self::KeepsTrapping { .. }
                | Self::IllegalEntry { problem: EntryProblem::StackNotEmpty, .. }
        )
    }

    /// Whether the compiler is to blame, and not the method.
    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Fault { .. } | Self::OverBudget(_))
    }

    /// Whether the requested bci is no legal entry.
    pub fn is_bad_bci(&self) -> bool {
        matches!(self, Self::IllegalEntry { .. })
    }

    /// A short name for counting bailouts by kind.
    pub fn name(&self) -> &'static str {
        match self {
            Self::NoBytecode => "no-bytecode",
            Self::InvalidBytecode { .. } => "invalid-bytecode",
            Self::UnbalancedMonitors { .. } => "unbalanced-monitors",
            Self::IllegalEntry { problem: EntryProblem::StackNotEmpty, .. } => "osr-stack-not-empty",
            Self::IllegalEntry { .. } => "illegal-entry",
            Self::KeepsTrapping { .. } => "keeps-trapping",
            Self::TooLarge(_) => "too-large",
            Self::OverBudget(_) => "over-budget",
            Self::Unanswered(_) => "unanswered",
            Self::Fault { .. } => "fault",
        }
    }

    pub(crate) fn invalid(bci: Bci, problem: impl Into<String>) -> Bailout {
        Bailout::InvalidBytecode { bci, problem: problem.into() }
    }
}

impl From<DecodeError> for Bailout {
    fn from(error: DecodeError) -> Bailout {
        Bailout::invalid(error.bci, error.problem)
    }
}

fn advise(bci: Bci, problem: EntryProblem, headers: &[Bci]) -> String {
    if headers.contains(&bci) {
        let advice = match problem {
            EntryProblem::StackNotEmpty => {
                "this loop is part of a larger expression, as it is in a switch expression that is an operand, so \
                 move it into a statement or a method of its own"
            }
            _ => "this loop can never run",
        };
        return advice.to_owned();
    }
    let list = headers.iter().map(Bci::to_string).collect::<Vec<_>>().join(", ");
    match headers {
        [] => "the method has no loops".to_owned(),
        [_] => format!("the method's loop header is at bci {list}"),
        _ => format!("the method's loop headers are at bcis {list}"),
    }
}
