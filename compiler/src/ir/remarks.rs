//! What the optimiser decided, and why.

use seaway_vm::{ClassId, MethodId, Reason};

use super::Position;

/// One decision. A later remark on the same subject and position replaces an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remark {
    pub position: Position,
    pub subject: Subject,
    /// What became of it, as `inlined` or `kept`.
    pub outcome: &'static str,
    pub reason: &'static str,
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
