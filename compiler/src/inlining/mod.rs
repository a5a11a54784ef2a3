//! Decides where a call goes, and whether its target is worth inlining. The parser carries the decisions out.
//!
//! A call is looked at twice or more. The parser takes only what is sure to pay, since it does not yet know how
//! often anything runs. The `inline` pass then returns to the calls that are left, with real frequencies and with
//! whatever folding has found out about their arguments.

mod decisions;
mod policy;
mod reached;
mod route;

pub(crate) use route::{ReceiverTest, Receivers, Route, Target};
use seaway_vm::bytecode::Invoke;
use seaway_vm::{Body, Callee, ClassId, Operand, SiteProfile};
use smallvec::SmallVec;

use crate::ir::{Graph, NodeId, Position};

/// One invoke instruction, in one scope.
#[derive(Clone)]
pub(crate) struct Site<'vm> {
    pub position: Position,
    pub invoke: Invoke,
    pub callee: &'vm Callee,
    pub profile: Option<&'vm SiteProfile>,
    /// The call's arguments, including the receiver and any appendix.
    pub arguments: SmallVec<[NodeId; 6]>,
    /// The receiver's class, as an earlier profile in this scope has it.
    pub predicted: Option<ClassId>,
    /// How often it runs for each entry to the compilation.
    pub frequency: f32,
    /// Whether this is the `inline` pass looking.
    pub is_late: bool,
    /// Whether it has inlined all that it will.
    pub is_last_look: bool,
}

impl<'vm> Site<'vm> {
    pub(crate) fn new(body: &'vm Body, position: Position, invoke: Invoke, frequency: f32) -> Site<'vm> {
        let Some(Operand::Callee(callee)) = body.operand(position.bci) else {
            unreachable!("the block is cut at an unlinked call")
        };
        let profile = body.profile_at(position.bci);
        Site {
            position,
            invoke,
            callee,
            profile,
            arguments: SmallVec::new(),
            predicted: None,
            frequency,
            is_late: false,
            is_last_look: false,
        }
    }

    /// The site of a call that is in the graph.
    pub(crate) fn of_call(graph: &Graph<'vm>, call: NodeId, frequency: f32) -> Site<'vm> {
        let position = graph.position_of(call);
        let code = &graph.parsed.scopes[position.scope].code;
        let invoke = code.invoke_at(position.bci);
        Site {
            arguments: graph.values(call).into(),
            is_late: true,
            ..Site::new(code.body, position, invoke, frequency)
        }
    }

    /// The same site, as often as some share of its receivers run it.
    pub(crate) fn share(&self, share: f32) -> Site<'vm> {
        Site { frequency: self.frequency * share, ..self.clone() }
    }
}
