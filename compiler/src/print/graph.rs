//! A graph as scheduled blocks, with its nodes numbered in the order in which they are printed.
//!
//! A value is `v7`, or `count.7` if it began as a local. Memory is `m7`, a frame state `s7`, and a guard or anchor
//! that something depends on is `g7`. Constants stand in place.

use seaway_vm::Kind;
use seaway_vm::code::Resume;

use super::ops::{describe_bound, mnemonic, slice_name, trap_name, words};
use super::{SourceNames, class_name, constant, joined, local_name};
use crate::id::{Id, Table};
use crate::ir::{FrameId, Graph, NodeId, ObjectShapeId, Op, Place, Position, Range, RefType, Type};
use crate::schedule::{BlockId, Placement, Schedule};

/// A graph that is not well formed cannot be scheduled, and is listed node by node.
pub fn graph(graph: &Graph) -> String {
    if let Err(problem) = crate::verify::verify(graph) {
        let line = |node| {
            format!("{node:?} = {:?} {:?} : {:?}\n", graph.op(node), graph.inputs(node), graph.ty(node))
        };
        return format!("; {problem}\n{}", graph.nodes().map(line).collect::<String>());
    }
    let schedule = Schedule::new(graph, Placement::Cheapest);
    let printer = Printer::new(graph, &schedule, |_, rank| rank);
    schedule.cfg.blocks.ids().map(|block| printer.block(block)).collect()
}

pub(crate) struct Printer<'a> {
    graph: &'a Graph<'a>,
    schedule: &'a Schedule,
    numbers: Table<NodeId, Option<usize>>,
    names: SourceNames<'a>,
}

impl<'a> Printer<'a> {
    /// `number` is given each node that others mention, with its rank among those.
    pub(crate) fn new(graph: &'a Graph, schedule: &'a Schedule, number: fn(NodeId, usize) -> usize) -> Self {
        let numbers = Table::filled(graph.capacity(), None);
        let mut printer = Printer { graph, schedule, numbers, names: SourceNames::new(graph) };
        let nodes = schedule.cfg.blocks.ids().flat_map(|block| schedule.nodes(block));
        let numbered: Vec<NodeId> = nodes.copied().filter(|&node| printer.needs_number(node)).collect();
        for (rank, node) in numbered.into_iter().enumerate() {
            printer.numbers[node] = Some(number(node, rank));
        }
        printer
    }

    pub(crate) fn has_name(&self, node: NodeId) -> bool {
        self.numbers[node].is_some()
    }

    fn block(&self, id: BlockId) -> String {
        let (cfg, block) = (&self.schedule.cfg, &self.schedule.cfg.blocks[id]);
        let from = if block.predecessors.is_empty() {
            String::new()
        } else {
            format!(" <- {}", labels(&block.predecessors))
        };
        let kind = if cfg.loops.is_header(id) { " loop" } else { "" };
        let digits = if block.frequency >= 0.1 { 1 } else { 4 };
        let mut text = format!("{}{kind}{from}  x{:.digits$}\n", labels(&[id]), block.frequency);
        let nodes = self.schedule.nodes(id);
        for &node in nodes {
            let Some(body) = self.describe(node, &block.successors) else { continue };
            let result = self.numbers[node].map(|_| format!("{} = ", self.name(node))).unwrap_or_default();
            let ty = self.type_note(node).map(|ty| format!(" : {ty}")).unwrap_or_default();
            let line = format!("  {result}{body}{ty}");
            text += &format!("{line:71} {}\n", self.position(self.graph.position_of(node)));
        }
        if nodes.last().is_some_and(|&last| self.graph.op(last).shape().place != Place::BlockEnd) {
            text += &format!("  goto {}\n", labels(&block.successors));
        }
        text
    }

    fn needs_number(&self, node: NodeId) -> bool {
        let is_mention =
            |(user, at)| self.schedule.block_of(user).is_some() && !self.graph.is_control_edge(user, at);
        !self.is_silent(node) && self.graph.uses(node).any(is_mention)
    }

    /// The block's label says all there is to say.
    fn is_silent(&self, node: NodeId) -> bool {
        matches!(self.graph.op(node), Op::Start | Op::Region | Op::Loop | Op::Branch(_))
    }

    /// A node that is control, memory and value at once goes by one name.
    pub(crate) fn name(&self, node: NodeId) -> String {
        let (graph, number) = (self.graph, self.numbers[node].unwrap_or_default());
        match graph.op(node) {
            Op::Constant(value) => constant(graph.vm, value),
            Op::NarrowNull => "null".to_owned(),
            Op::Start => "start".to_owned(),
            _ if self.is_silent(node) => labels(&[self.schedule.cfg.block_of(node)]),
            Op::Virtual(shape) => format!("#{}", shape.index()),
            op if op.is_state() => format!("s{number}"),
            Op::Guard { .. } | Op::Anchor => format!("g{number}"),
            _ if graph.ty(node) == Type::Void => format!("m{number}"),
            _ => self
                .names
                .get(graph.uncast(node))
                .map_or(format!("v{number}"), |name| format!("{name}.{number}")),
        }
    }

    /// A node without the memory, test and state that it depends on.
    pub(crate) fn operation(&self, node: NodeId, successors: &[BlockId]) -> Option<String> {
        let (graph, op) = (self.graph, self.graph.op(node));
        let values = joined(graph.values(node).iter().map(|&value| self.name(value)), ", ");
        let text = match op {
            _ if self.is_silent(node) => return None,
            Op::State { frame, .. } => self.state(node, frame),
            Op::Build(shape) => format!(
                "new<{}> {}",
                class_name(graph.vm, graph.shapes[shape].class),
                self.cells(node, shape)
            ),
            Op::Snapshot(shape) => format!("with #{} = {}", shape.index(), self.cells(node, shape)),
            Op::Materialized(shape) => format!("with #{} = {values}", shape.index()),
            Op::If(_) => {
                format!("if {values} then {} else {}", labels(&successors[..1]), labels(&successors[1..]))
            }
            Op::Switch(table) => {
                let targets: Vec<BlockId> =
                    graph.switches[table].branches.iter().map(|&it| successors[it as usize]).collect();
                format!("switch {values} [{}]", labels(&targets))
            }
            Op::Call(site) | Op::Invoke(site) => {
                let site = graph.calls[site];
                let to = if matches!(op, Op::Invoke(_)) {
                    format!(" -> {}", labels(successors))
                } else {
                    String::new()
                };
                format!("call.{} {}({values}){to}", words(&site.dispatch), graph.vm.method_name(site.callee))
            }
            Op::Guard { expect, trap } => {
                format!("guard {}{values} else {}", if expect { "" } else { "!" }, trap_name(graph, trap))
            }
            Op::MergeMem(list) => {
                let slices = graph.slice_lists[list].iter().zip(graph.values(node));
                format!(
                    "merge {}",
                    joined(
                        slices.map(|(&slice, &it)| format!(
                            "{}: {}",
                            slice_name(self.graph, slice),
                            self.name(it)
                        )),
                        ", "
                    )
                )
            }
            _ => format!("{} {}", mnemonic(graph, op), self.address(node).unwrap_or(values))
                .trim_end()
                .to_owned(),
        };
        Some(text)
    }

    fn describe(&self, node: NodeId, successors: &[BlockId]) -> Option<String> {
        let (graph, op, mut text) = (self.graph, self.graph.op(node), self.operation(node, successors)?);
        if op.shape().memory {
            text += &format!(" in {}", self.name(graph.memory(node)));
        }
        if op.shape().place == Place::Floating && op.shape().control && graph.control(node) != Graph::START {
            text += &format!(" after {}", self.name(graph.control(node)));
        }
        Some(text + &graph.state(node).map(|state| format!(" at {}", self.name(state))).unwrap_or_default())
    }

    fn address(&self, node: NodeId) -> Option<String> {
        let access = self.graph.access(node)?;
        let place = access.index.map_or(format!(".{}", slice_name(self.graph, access.slice)), |index| {
            format!("[{}]", self.name(index))
        });
        let value = access.value.map(|value| format!(", {}", self.name(value))).unwrap_or_default();
        Some(format!("{}{place}{value}", self.name(access.base)))
    }

    fn cells(&self, node: NodeId, shape: ObjectShapeId) -> String {
        let cells = self.graph.shapes[shape].cells.iter().zip(self.graph.values(node));
        let cells = cells.map(|(cell, &value)| match self.graph.slices[cell.slice].is_elements() {
            true => format!("{}: {}", cell.index, self.name(value)),
            false => format!("{}: {}", slice_name(self.graph, cell.slice), self.name(value)),
        });
        format!("{{{}}}", joined(cells, ", "))
    }

    fn state(&self, node: NodeId, frame: FrameId) -> String {
        let (graph, layout) = (self.graph, &self.graph.frames[frame]);
        let body = graph.vm.body(graph.scopes[layout.position.scope].method);
        let (slots, locks) = graph.values(node).split_at(layout.slots.len());
        let slots = layout.slots.iter().zip(slots).map(|(&slot, &value)| {
            match body.filter(|_| slot < layout.locals.into()) {
                Some(body) => {
                    format!("{}: {}", local_name(body, slot as usize, layout.position.bci), self.name(value))
                }
                None => format!("stack: {}", self.name(value)),
            }
        });
        let resume = if layout.resume == Resume::Reexecute {
            String::new()
        } else {
            format!(".{}", words(&layout.resume))
        };
        format!(
            "state{resume} {{{}}}",
            joined(slots.chain(locks.iter().map(|&owner| format!("lock: {}", self.name(owner)))), ", ")
        )
    }

    /// The type, unless the op says it all.
    pub(crate) fn type_note(&self, node: NodeId) -> Option<String> {
        match (self.graph.op(node), self.graph.ty(node)) {
            (Op::ArrayLength, _) | (_, Type::Void) => None,
            (op, _) if op.is_test() || op.is_allocation() => None,
            (_, ty) => Some(describe_type(self.graph, ty)),
        }
    }

    fn position(&self, position: Position) -> String {
        let scope = self.graph.scopes[position.scope];
        match scope.caller {
            Some(caller) => format!(
                "{} {}@{}",
                self.position(caller),
                self.graph.vm.method(scope.method).name,
                position.bci
            ),
            None => format!("@{}", position.bci),
        }
    }
}

fn labels(blocks: &[BlockId]) -> String {
    joined(blocks.iter().map(|block| format!("B{}", block.index())), " ")
}

pub(crate) fn describe_type(graph: &Graph, ty: Type) -> String {
    let reference = |it: RefType| it.bound().map_or("null".to_owned(), |bound| describe_bound(graph, bound));
    match ty {
        Type::Word => "word".to_owned(),
        Type::Ref(it) => reference(it),
        Type::Narrow(it) => format!("narrow {}", reference(it)),
        Type::Integer(_, range) => {
            let kinds = [ty.kind(), Kind::Byte, Kind::Char, Kind::Short];
            match kinds.into_iter().find(|&kind| Range::of(kind) == range && kind.on_stack() == ty.kind()) {
                Some(kind) => kind.name().to_owned(),
                None => format!("{} {}..={}", ty.kind().name(), range.low, range.high),
            }
        }
        _ => ty.kind().name().to_owned(),
    }
}
