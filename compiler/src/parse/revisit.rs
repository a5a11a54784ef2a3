//! Parses an invoke again, after the rest of its method has been built and optimised.
//!
//! A call's state and arguments give back the frame as it was before the invoke. So whatever the parser can do with
//! a call on first sight, it can do later too. Only the handlers are out of reach: they have been parsed already,
//! and an exception goes wherever the call's did.

use seaway_vm::code::Resume;
use seaway_vm::{Action, Kind, Reason};

use super::path::{Frame, Memory, Path};
use super::{Callers, Parser, Step};
use crate::inlining::{Route, Site};
use crate::ir::{Graph, NodeId, Op, Slice, Type};

/// What takes the place of one exit of a call.
pub(crate) struct Continuation {
    pub control: NodeId,
    pub memory: NodeId,
    pub value: Option<NodeId>,
}

/// Gives where the new code goes on: after a return and after an exception that the graph handles.
pub(crate) fn revisit<'vm>(
    graph: &mut Graph<'vm>,
    call: NodeId,
    site: &Site<'vm>,
    route: Route,
) -> [Option<Continuation>; 2] {
    let (op, state) = (graph.op(call), graph.state(call).expect("a call has a state"));
    let unwinds = matches!(op, Op::Call(id) if graph.calls[id].unwinds);
    let flow = graph.parsed.scopes[site.position.scope];
    let outer = graph.state(state);
    let callers = Callers {
        state: outer,
        locks: graph.held_locks(outer).count() as u16,
        intercept_exceptions: !unwinds,
    };
    let layout = graph.frame_of(state);
    let elides_method_lock = layout.elides_method_lock;
    let mut frame = Frame {
        slots: vec![None; usize::from(layout.locals) + usize::from(layout.stack)],
        ..Frame::default()
    };
    let (live, owners) = graph.values(state).split_at(layout.slots.len());
    layout.slots.iter().zip(live).for_each(|(&slot, &node)| frame.slots[slot as usize] = Some(node.into()));
    frame.locks.extend_from_slice(owners);
    let locals = frame.clone();
    for &argument in &site.arguments[..site.arguments.len() - usize::from(site.callee.appendix.is_some())] {
        frame.push(graph.ty(argument).kind(), argument);
    }
    let (before, memory) = (graph.control(call), Memory::of(graph.memory(call)));
    let path = Path { control: before, memory, frame, checkpoint: None, frequency: site.frequency };

    let mut parser = Parser::new(graph, flow, site.position.scope, callers, path);
    (parser.is_revisit, parser.elides_method_lock) = (true, elides_method_lock);
    parser.move_to(site.position.bci);
    let kind = site.callee.result.kind;
    let returned = parser.follow(site, route).ok().map(|()| parser.continuation(kind));
    let throws = std::mem::take(&mut parser.throws);
    let thrown = parser.merge(throws).ok().and_then(|()| match op {
        Op::Invoke(_) => Some(parser.continuation(Kind::Reference)),
        _ => {
            parser.throw_past_call(locals, unwinds);
            None
        }
    });
    [returned, thrown]
}

impl Parser<'_, '_> {
    /// Where the current path goes on, with the value of this kind that is on top of the stack.
    fn continuation(&mut self, kind: Kind) -> Continuation {
        let value = (kind != Kind::Void).then(|| self.path.frame.pop(kind).node);
        let control = self.append(Op::Anchor, &[], Type::Void);
        Continuation { control, memory: self.path.memory.read(self.graph, Slice::ALL), value }
    }

    /// The call had no edge for exceptions, because they either leave the frame or have never been seen.
    fn throw_past_call(&mut self, frame: Frame, unwinds: bool) {
        let exception = self.path.frame.pop(Kind::Reference);
        if unwinds {
            self.append(Op::Unwind, &[exception.node], Type::Void);
            return;
        }
        self.path.frame = frame;
        self.path.frame.slots.truncate(self.flow.code.body.max_locals.into());
        self.path.frame.push(Kind::Reference, exception);
        self.path.checkpoint = Some(self.state(Resume::Rethrow));
        let _: Step = self.trap(Reason::UntakenBranch, Action::Reprofile);
    }
}
