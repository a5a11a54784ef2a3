//! Builds the graph from bytecode, block by block in reverse post-order.
//!
//! The parser follows one [`Path`] at a time: a control node, a memory and a frame. A path that reaches a block waits
//! there until the block's turn, when all forward paths have arrived and merge at once. Only a path that comes back
//! to a block already parsed needs phis made in advance, and typeflow says which.
//!
//! An inlined method gets a parser of its own, which borrows the path and gives back two: one that returned and one
//! that threw. Nothing here can fail, since typeflow has checked the bytecode.

mod allocation;
mod branch;
mod call;
mod check;
mod exception;
mod groups;
mod heap;
mod inline;
mod instruction;
mod intrinsics;
mod merge;
mod monitor;
mod path;
mod prologue;
mod revisit;
mod state;
mod switch;
mod type_tests;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(crate) use intrinsics::{falls_back_on_call, knows_its_vectors, waits_for_class};
use merge::OpenMerge;
use path::Path;
pub use prologue::{Entry, Prologue};
pub(crate) use revisit::{Continuation, revisit};
use seaway_vm::{Bci, Operand, SiteProfile, Vm};
use smallvec::SmallVec;

use crate::Bailout;
use crate::id::Table;
use crate::ir::{Graph, NodeId, Op, Position, Scope, ScopeId, Type};
use crate::typeflow::{FlowBlockId, SlotType, Typeflow};

/// The current path has left, by a jump, a trap or a throw, and there is nothing more to parse on it.
struct Ended;

type Step<T = ()> = Result<T, Ended>;

/// What an inlined method needs to know of the frames around it.
#[derive(Clone, Copy, Default)]
struct Callers {
    state: Option<NodeId>,
    locks: u16,
    /// Whether one of them has a handler to run or a lock to release if an exception comes.
    intercept_exceptions: bool,
}

struct Parser<'a, 'vm> {
    vm: &'vm dyn Vm,
    graph: &'a mut Graph<'vm>,
    flow: &'a Typeflow<'vm>,
    scope: ScopeId,
    callers: Callers,
    prunes_loop_exits: bool,
    /// It parses one invoke again, and leaves the exceptions in `throws`.
    is_revisit: bool,
    /// A caller holds the lock of this synchronized method already.
    elides_method_lock: bool,

    block: FlowBlockId,
    bci: Bci,
    path: Path,

    waiting: Table<FlowBlockId, SmallVec<[Path; 1]>>,
    ready: BinaryHeap<Reverse<FlowBlockId>>,
    open: Table<FlowBlockId, Option<Box<OpenMerge>>>,
    returns: Vec<Path>,
    throws: Vec<Path>,
    /// The receiver, if the method is a constructor.
    constructed: Option<NodeId>,
    published: Published,
}

/// Whose final or stable fields a method has written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Published {
    Nothing,
    Constructed,
    Anything,
}

/// The paths that leave a method, each with its result or exception alone in the frame.
struct Exits {
    returned: Option<Path>,
    thrown: Option<Path>,
}

pub(crate) fn parse<'vm>(
    graph: &mut Graph<'vm>,
    flow: &'vm Typeflow<'vm>,
    entry: &dyn Entry,
) -> Result<(), Bailout> {
    let scope = graph.open_scope(flow, None);
    let mut parser = Parser::new(graph, flow, scope, Callers::default(), Path::at_start());
    parser.prunes_loop_exits = entry.prunes_loop_exits();
    if parser.graph.request.osr_bci.is_some() && parser.may_have_written_finals() {
        parser.published = Published::Anything;
    }
    prologue::enter(&mut parser, entry)?;
    let exits = parser.parse_body();
    for (exit, op) in [(exits.returned, Op::Return), (exits.thrown, Op::Unwind)] {
        if let Some(path) = exit {
            let inputs: SmallVec<[NodeId; 2]> =
                [path.control].into_iter().chain(path.frame.nodes()).collect();
            graph.add(op, &inputs, Type::Void);
        }
    }
    Ok(())
}

impl<'vm> Graph<'vm> {
    fn open_scope(&mut self, flow: &'vm Typeflow<'vm>, caller: Option<Position>) -> ScopeId {
        let interpreter_words = u32::from(flow.code.body.max_locals) + u32::from(flow.code.body.max_stack);
        self.scopes.push(Scope { method: flow.code.id, caller, interpreter_words });
        self.parsed.scopes.push(flow)
    }
}

impl<'a, 'vm> Parser<'a, 'vm> {
    fn new(
        graph: &'a mut Graph<'vm>,
        flow: &'a Typeflow<'vm>,
        scope: ScopeId,
        callers: Callers,
        path: Path,
    ) -> Self {
        let receiver = if flow.code.method.name == "<init>" {
            path.frame.slots.first().copied().flatten()
        } else {
            None
        };
        let mut parser = Parser {
            vm: graph.vm,
            graph,
            flow,
            scope,
            callers,
            prunes_loop_exits: true,
            is_revisit: false,
            elides_method_lock: false,
            block: Typeflow::ENTRY,
            bci: 0,
            path,
            waiting: Table::filled(flow.blocks.len(), SmallVec::new()),
            ready: BinaryHeap::new(),
            open: Table::filled(flow.blocks.len(), None),
            returns: Vec::new(),
            throws: Vec::new(),
            constructed: receiver.map(|value| value.node),
            published: Published::Nothing,
        };
        parser.move_to(flow.start_of(Typeflow::ENTRY));
        parser
    }

    fn parse_body(&mut self) -> Exits {
        while let Some(Reverse(block)) = self.ready.pop() {
            self.block = block;
            self.move_to(self.flow.start_of(block));
            let _: Step = self.begin_block().and_then(|()| self.parse_block());
        }
        let (returns, throws) = (std::mem::take(&mut self.returns), std::mem::take(&mut self.throws));
        Exits {
            returned: self.finish_exit(returns, self.published),
            thrown: self.finish_exit(throws, Published::Nothing),
        }
    }

    fn parse_block(&mut self) -> Step {
        let code = &self.flow.code;
        let instructions = code.runs[self.flow.blocks[self.block].run].instructions.clone();
        for index in instructions.clone() {
            self.move_to(code.instructions[index].0);
            self.trap_under_stress()?;
            self.parse_instruction(index)?;
        }
        self.jump(code.bci_after(instructions.end - 1))
    }

    fn finish_exit(&mut self, paths: Vec<Path>, published: Published) -> Option<Path> {
        self.merge(paths).ok()?;
        if published != Published::Nothing {
            let object = if published == Published::Constructed { self.constructed } else { None };
            self.append(Op::PublishBarrier, object.as_slice(), Type::Void);
        }
        if self.elides_method_lock {
            self.path.frame.locks.pop();
        } else if self.flow.code.method.is_synchronized {
            self.unlock();
        }
        Some(std::mem::take(&mut self.path))
    }

    /// Sends the path to the block at a bci.
    fn jump<T>(&mut self, target: Bci) -> Step<T> {
        self.arrive(self.flow.blocks[self.block].successor(target));
        Err(Ended)
    }

    fn arrive(&mut self, block: FlowBlockId) {
        if self.stays_open(block) {
            self.fit_to_phis(block);
        }
        let mut path = std::mem::take(&mut self.path);
        for (slot, ty) in path.frame.slots.iter_mut().zip(&self.flow.blocks[block].entry.locals) {
            if *ty == SlotType::Dead {
                *slot = None;
            }
        }
        if self.open[block].is_some() {
            return self.join_open_merge(block, path);
        }
        if self.waiting[block].is_empty() {
            self.ready.push(Reverse(block));
        }
        self.waiting[block].push(path);
    }

    fn move_to(&mut self, bci: Bci) {
        self.bci = bci;
        self.graph.position = Position { scope: self.scope, bci };
    }

    /// Puts a node on the control chain, with the memory that its op wants.
    fn append_with_state(&mut self, op: Op, values: &[NodeId], state: Option<NodeId>, ty: Type) -> NodeId {
        let mut inputs: SmallVec<[NodeId; 8]> = SmallVec::new();
        inputs.push(self.path.control);
        if op.shape().memory {
            inputs.push(
                self.path.memory.read(self.graph, op.writes().expect("only writers are fixed with memory")),
            );
        }
        inputs.extend(values.iter().copied().chain(state));
        let node = self.graph.add(op, &inputs, ty);
        self.path.control = node;
        if let Some(slice) = op.writes() {
            self.path.memory.write(slice, node);
            self.path.checkpoint = None;
        }
        node
    }

    /// The same, with the checkpoint as its state if it takes one.
    fn append(&mut self, op: Op, values: &[NodeId], ty: Type) -> NodeId {
        let state = op.shape().state.then(|| self.checkpoint());
        self.append_with_state(op, values, state, ty)
    }

    /// Typeflow has seen to it that there is one, of the sort that the instruction takes.
    fn operand(&self) -> &'vm Operand {
        self.flow.code.body.operand(self.bci).expect("the instruction has an operand")
    }

    fn profile(&self) -> Option<&'vm SiteProfile> {
        self.flow.code.body.profile_at(self.bci)
    }
}
