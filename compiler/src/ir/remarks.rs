//! What the optimiser decided, and why.

use seaway_vm::{ClassId, MethodId, Reason};

use super::{Graph, NodeId, Position};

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
}

impl Graph<'_> {
    /// Records a decision about the bytecode that is being parsed.
    pub(crate) fn remark(&mut self, subject: Subject, outcome: &'static str, reason: &'static str) {
        self.record(Remark { position: self.position, subject, outcome, reason });
    }

    pub(crate) fn remark_on(
        &mut self,
        node: NodeId,
        subject: Subject,
        outcome: &'static str,
        reason: &'static str,
    ) {
        self.record(Remark { position: self.position_of(node), subject, outcome, reason });
    }

    /// Remarks are kept only while fates are, which is when somebody has asked.
    fn record(&mut self, remark: Remark) {
        if self.fates.is_some() {
            self.remarks.push(remark);
        }
    }
}
