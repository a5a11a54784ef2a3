//! Reads from a finished graph why a check, load, allocation, lock or loop is still in it, in the program's terms.

use rustc_hash::FxHashSet;
use seaway_vm::Reason;
use seaway_vm::bytecode::Instruction;

use super::counts::{Tally, things};
use crate::ir::{Cause, Graph, NodeId, Op, Place, Position, Range, Role, Slice, TrapSite};
use crate::print::SourceNames;
use crate::schedule::{BlockId, Schedule};

/// A cause, with the things of the program that it names put in.
pub(super) struct Finding {
    pub cause: Cause,
    pub text: String,
    /// For a check in a loop, why it is not made once before it.
    pub in_loop: Option<String>,
}

impl Cause {
    fn naming(self, things: &[&str]) -> Finding {
        let things = things.iter().copied().chain([""]);
        let text = self.text().split("{}").zip(things).flat_map(|(words, thing)| [words, thing]).collect();
        Finding { cause: self, text, in_loop: None }
    }
}

impl From<Cause> for Finding {
    fn from(cause: Cause) -> Finding {
        cause.naming(&[])
    }
}

pub(super) struct Reasons<'a> {
    graph: &'a Graph<'a>,
    schedule: &'a Schedule,
    names: SourceNames<'a>,
}

impl<'a> Reasons<'a> {
    pub(super) fn new(graph: &'a Graph, schedule: &'a Schedule) -> Reasons<'a> {
        Reasons { graph, schedule, names: SourceNames::new(graph) }
    }

    /// Why a scheduled node is there.
    pub(super) fn why_kept(&self, node: NodeId) -> Finding {
        match self.graph.op(node) {
            Op::Guard { trap, .. } => self.check(node, self.graph.traps[trap]),
            Op::Trap(trap) => why_it_traps(self.graph.traps[trap].speculation.reason).into(),
            Op::Load(_) => self.load(node),
            Op::VolatileLoad(_) => Cause::Volatile.into(),
            Op::Loop => self.contents(self.schedule.cfg.block_of(node)),
            Op::Lock(_) => Cause::SharedLock.into(),
            _ => self.escape(node),
        }
    }

    fn check(&self, guard: NodeId, site: TrapSite) -> Finding {
        let (graph, condition) = (self.graph, self.graph.condition_of(guard));
        let finding = match (site.speculation.reason, graph.inputs(condition)) {
            (Reason::UntakenBranch, _) => return Cause::UntakenBranch.into(),
            (Reason::TypeProfile, _) if self.is_at_array_store(guard) => {
                return Cause::DeclaredArrayClass.into();
            }
            (Reason::TypeProfile, _) => return Cause::OneClassSeen.into(),
            (Reason::LoopLimit, _) => return Cause::LoopLimit.into(),
            (Reason::OsrType, _) => return Cause::UntypedLocals.into(),
            (Reason::RangeCheck, &[index, length]) => self.bounds(index, length),
            (Reason::NullCheck, &[object, _]) => Cause::MayBeNull.naming(&[&self.describe(object)]),
            (Reason::ZeroDivisor, &[divisor, _]) => Cause::MayBeZero.naming(&[&self.describe(divisor)]),
            (Reason::ClassCast, &[object]) => Cause::UnknownClass.naming(&[&self.describe(object)]),
            (Reason::ArrayStore, _) => Cause::UnknownArrayClass.into(),
            _ => Cause::Unproved.into(),
        };
        let in_loop = self.loop_of(guard).map(|header| match self.change(condition, header) {
            Some(change) => Cause::VariesInLoop.naming(&[&change]),
            None => Cause::SeldomReached.into(),
        });
        Finding { in_loop: in_loop.map(|it| it.text), ..finding }
    }

    fn is_at_array_store(&self, node: NodeId) -> bool {
        let Position { scope, bci } = self.graph.position_of(node);
        matches!(self.graph.parsed.scopes[scope].code.instruction_at(bci), Instruction::ArrayStore(..))
    }

    fn bounds(&self, index: NodeId, length: NodeId) -> Finding {
        let graph = self.graph;
        let limit = match (graph.integer(length), graph.op(length)) {
            (Some(length), _) => format!("the length is {length}"),
            (_, Op::ArrayLength) => {
                format!("the length of {} is not known", self.describe(graph.object_of(length)))
            }
            _ => "the length is not known".into(),
        };
        let whole = Range::of(seaway_vm::Kind::Int);
        let index = match graph.ty(index).range() {
            Some(range) if range.low == range.high => format!("is {}", range.low),
            Some(range) if range != whole => format!("may be {}..={}", range.low, range.high),
            _ => "may be any int".into(),
        };
        Cause::UnboundedIndex.naming(&[&index, &limit])
    }

    fn load(&self, load: NodeId) -> Finding {
        if self.is_hoisted(load) {
            return Cause::UnchangedInLoop.into();
        }
        let Some(header) = self.loop_of(load) else { return Cause::UnknownValue.into() };
        let address = self.graph.values(load).iter().find_map(|&part| self.change(part, header));
        match address.or_else(|| self.overwriting(load, header)) {
            Some(change) => Cause::VariesInLoop.naming(&[&change]),
            None => Cause::BelowTest.into(),
        }
    }

    /// Whether a load of a loop now stands before it. One on a way out has left the loop too, but not for that.
    fn is_hoisted(&self, load: NodeId) -> bool {
        let (cfg, Some(block)) = (&self.schedule.cfg, self.schedule.block_of(load)) else { return false };
        let depth = cfg.loops.depth(block);
        let is_ahead = |it| cfg.loops.depth(it) > depth && cfg.dominators.dominates(block, it);
        depth < self.depth_in_source(self.graph.position_of(load)) && cfg.blocks.ids().any(is_ahead)
    }

    /// What makes a value differ from trip to trip. A load or call tells more than a counter does.
    fn change(&self, value: NodeId, header: BlockId) -> Option<String> {
        let graph = self.graph;
        let (mut pending, mut seen, mut counter) = (vec![value], FxHashSet::default(), None);
        while let Some(node) = pending.pop() {
            if !self.is_in(node, header) || !seen.insert(node) {
                continue;
            }
            match graph.op(node) {
                Op::Load(_) => {
                    let again = || format!("{} is loaded on each trip", self.describe(node));
                    return Some(self.overwriting(node, header).unwrap_or_else(again));
                }
                Op::Phi => counter = counter.or(Some(node)),
                op if op.shape().place != Place::Floating => {
                    return Some(format!("{} differs on each trip", self.describe(node)));
                }
                _ => pending.extend(graph.values(node)),
            }
        }
        counter.map(|phi| format!("{} changes", self.describe(phi)))
    }

    /// What in a loop may write to the slice that a load reads.
    fn overwriting(&self, load: NodeId, header: BlockId) -> Option<String> {
        let (graph, slice) = (self.graph, self.graph.access(load)?.slice);
        if !self.is_in(graph.memory(load), header) {
            return None;
        }
        let writes =
            |node: &NodeId| graph.op(*node).writes().is_some_and(|it| it == slice || it == Slice::ALL);
        let writer = self.nodes_of(header).find(writes)?;
        let culprit = match graph.op(writer) {
            Op::Call(id) | Op::Invoke(id) => {
                format!("the call of {}", graph.vm.method_name(graph.calls[id].callee))
            }
            Op::Store(_) | Op::VectorStore(..) => "a store".into(),
            Op::Lock(_) | Op::Unlock(_) => "another thread, seen through a lock,".into(),
            Op::VolatileLoad(_) | Op::VolatileStore(_) => "another thread, seen through a volatile,".into(),
            op => format!("a {}", crate::print::opcode(graph, op)),
        };
        Some(format!("{culprit} may change {}", self.describe(load)))
    }

    fn escape(&self, allocation: NodeId) -> Finding {
        let graph = self.graph;
        let (mut pending, mut seen) = (vec![allocation], FxHashSet::default());
        while let Some(alias) = pending.pop() {
            for (user, _) in graph.uses(alias).filter(|&(user, at)| graph.role(user, at) == Role::Value) {
                match (graph.op(user), graph.access(user)) {
                    (Op::Cast(_) | Op::Phi | Op::Select, _) if seen.insert(user) => pending.push(user),
                    (Op::Call(id) | Op::Invoke(id), _) => {
                        let callee = graph.vm.method_name(graph.calls[id].callee);
                        return Cause::PassedToCall.naming(&[&callee]);
                    }
                    (Op::Return, _) => return Cause::Returned.into(),
                    (Op::Unwind, _) => return Cause::Thrown.into(),
                    (Op::Build(_), _) => return Cause::StoredInKeptObject.into(),
                    (_, Some(access)) if access.value == Some(alias) => {
                        return Cause::Stored.naming(&[&self.describe(user)]);
                    }
                    _ => {}
                }
            }
        }
        match (graph.op(allocation), graph.values(allocation)) {
            (Op::NewArray(_), &[length]) if graph.integer(length).is_none() => Cause::UnknownLength,
            (Op::NewArray(_), _) => Cause::ArrayTooLong,
            _ => Cause::NeedsObject,
        }
        .into()
    }

    fn contents(&self, header: BlockId) -> Finding {
        let mut tally = Tally::new();
        for node in self.nodes_of(header) {
            // The kind of a check would count it twice.
            things(self.graph, self.graph.op(node)).take(1).for_each(|it| *tally.entry(it).or_default() += 1);
        }
        let parts = tally
            .iter()
            .map(|(thing, &count)| format!("{count} {thing}{}", if count == 1 { "" } else { "s" }));
        // Only a pass that remarks on a loop takes away its last poll or call, so there is always something.
        Cause::LoopContents.naming(&[&parts.collect::<Vec<_>>().join(", ")])
    }

    fn describe(&self, node: NodeId) -> String {
        let (graph, node) = (self.graph, self.graph.uncast(node));
        match (self.names.get(node), graph.access(node), graph.op(node)) {
            (Some(name), ..) => format!("`{name}`"),
            (_, Some(access), _) if access.index.is_none() => {
                format!("`{}`", graph.slices[access.slice].name)
            }
            (_, Some(access), _) => match self.describe(access.base) {
                array if array.starts_with('`') => format!("an element of {array}"),
                _ => "an array element".into(),
            },
            (.., Op::Call(id) | Op::Invoke(id)) => {
                format!("the result of {}", graph.vm.method_name(graph.calls[id].callee))
            }
            (.., Op::Returned) => self.describe(graph.control(node)),
            (.., Op::Parameter(position)) => format!("argument {position}"),
            (.., Op::Phi) => "a variable".into(),
            (.., op) if op.is_allocation() => "a new object".into(),
            _ => "a value".into(),
        }
    }

    fn loop_of(&self, node: NodeId) -> Option<BlockId> {
        self.schedule.cfg.loops.innermost(self.schedule.block_of(node)?)
    }

    fn is_in(&self, node: NodeId, header: BlockId) -> bool {
        self.schedule.block_of(node).is_some_and(|block| self.schedule.cfg.loops.contains(header, block))
    }

    fn nodes_of(&self, header: BlockId) -> impl Iterator<Item = NodeId> {
        let cfg = &self.schedule.cfg;
        let blocks = cfg.blocks.ids().filter(move |&block| cfg.loops.contains(header, block));
        blocks.flat_map(|block| self.schedule.nodes(block)).copied()
    }

    /// The loops around a bytecode, with those around the calls that it was inlined through.
    fn depth_in_source(&self, position: Position) -> u32 {
        let flow = &self.graph.parsed.scopes[position.scope];
        let holding = flow.blocks.iter().skip(1).filter(|&(id, block)| {
            let end = flow.code.bci_after(flow.code.runs[block.run].instructions.end - 1);
            (flow.start_of(id)..end).contains(&position.bci)
        });
        let own = holding.map(|(id, _)| flow.loops.depth(id)).max().unwrap_or(0);
        own + self.graph.scopes[position.scope].caller.map_or(0, |caller| self.depth_in_source(caller))
    }
}

fn why_it_traps(reason: Reason) -> Cause {
    match reason {
        Reason::UntakenBranch => Cause::OnlyUntakenBranch,
        Reason::Unresolved => Cause::Unresolved,
        Reason::Uninitialized => Cause::Uninitialized,
        Reason::Interpret | Reason::Intrinsic => Cause::LeftToInterpreter,
        _ => Cause::AlwaysFails,
    }
}
