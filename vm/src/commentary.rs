//! What a compiler says about its code, for profilers and for people. Nothing in it affects how the code runs.
//!
//! Each part is empty unless the [`Controls`](crate::controls::Controls) ask for it. This module serves Seaway's own
//! crates.

use crate::{Bci, MethodId};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Commentary {
    /// The compiled method, and then each inlining, after that of its caller.
    pub scopes: Vec<Scope>,
    /// They follow each other from offset zero, and leave out the handlers at the end.
    pub spans: Vec<Span>,
    /// By scope and bci.
    pub decisions: Vec<Decision>,
    pub instructions: Vec<Instruction>,
}

impl Commentary {
    /// The method and bci of a bytecode, and then of each call that it was inlined through.
    pub fn frames(&self, origin: Origin) -> impl Iterator<Item = (MethodId, Bci)> {
        let origins = std::iter::successors(Some(origin), |origin| self.scopes[origin.scope].caller);
        origins.map(|origin| (self.scopes[origin.scope].method, origin.bci))
    }

    /// The bytecode that the instruction at an offset came from.
    pub fn origin_at(&self, offset: u32) -> Option<Origin> {
        self.spans.get(self.spans.partition_point(|span| span.end <= offset)).map(|span| span.origin)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    pub method: MethodId,
    pub caller: Option<Origin>,
}

/// A bytecode in one of [`Commentary::scopes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin {
    pub scope: usize,
    pub bci: Bci,
}

/// Instructions that came from one bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub end: u32,
    pub origin: Origin,
}

/// What became of a call, for one of its targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub call: Origin,
    pub callee: MethodId,
    pub treatment: Treatment,
    pub reason: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Inlined { scope: usize },
    Intrinsic,
    Called,
    Dispatched,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub offset: u32,
    /// The sections, blocks and labels that begin here.
    pub headings: Vec<String>,
    /// Without the target.
    pub text: String,
    /// The offset that it branches to.
    pub target: Option<u32>,
    pub comment: String,
}
