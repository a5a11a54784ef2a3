//! What the optimiser decided, and why.

use seaway_vm::{ClassId, MethodId, Reason};

use super::{Cause, Position};

/// One decision. A later remark on the same subject and position replaces an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remark {
    pub position: Position,
    pub subject: Subject,
    pub(crate) cause: Cause,
    /// What became of it, as `inlined` or `kept`. This and `reason` are the cause in words, for the library's users.
    pub outcome: &'static str,
    pub reason: &'static str,
}

impl Remark {
    pub(super) fn new(position: Position, subject: Subject, cause: Cause) -> Remark {
        Remark { position, subject, cause, outcome: cause.outcome().word(), reason: cause.text() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Call(MethodId),
    Check(Reason),
    Branch,
    Load,
    Store,
    Allocation(ClassId),
    Lock,
    Loop,
    Poll,
    Address,
    State,
}
