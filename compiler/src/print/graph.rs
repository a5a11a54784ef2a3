//! A graph as scheduled blocks, with its nodes numbered in the order in which they are printed.
//!
//! A value is `v7`, or `count.7` if it began as a local. Memory is `m7`, a frame state `s7`, and a guard or anchor
//! that something depends on is `g7`. Constants stand in place.

use seaway_vm::code::Resume;

use super::notation::{Brief, Notation};
use super::ops::{trap_name, words};
use super::{SourceNames, joined};
use crate::id::{Id, Table};
use crate::ir::{FrameId, Graph, NodeId, ObjectShapeId, Op, Place, Type};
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

pub(crate) struct Printer<'a, N = Brief<'a>> {
    graph: &'a Graph<'a>,
    schedule: &'a Schedule,
    numbers: Table<NodeId, Option<usize>>,
    names: SourceNames<'a>,
    pub notation: N,
}

impl<'a> Printer<'a> {
    /// `number` is given each node that others mention, with its rank among those.
    pub(crate) fn new(graph: &'a Graph, schedule: &'a Schedule, number: fn(NodeId, usize) -> usize) -> Self {
        let is_mention = |(user, at)| schedule.block_of(user).is_some() && !graph.is_control_edge(user, at);
        let nodes = schedule.cfg.blocks.ids().flat_map(|block| schedule.nodes(block));
        let mentioned = nodes.copied().filter(|&node| graph.uses(node).any(is_mention));
        Printer::with_notation(graph, schedule, Brief(graph), mentioned, number)
    }

    fn block(&self, id: BlockId) -> String {
        let mut text = self.heading(id, self.schedule.cfg.loops.is_header(id)) + "\n";
        for &node in self.schedule.nodes(id) {
            let Some(line) = self.line(node, &self.schedule.cfg.blocks[id].successors) else { continue };
            let ty = self.type_note(node).map(|ty| format!(" : {ty}")).unwrap_or_default();
            text += &format!("{:71} {}\n", line + &ty, self.notation.position(self.graph.position_of(node)));
        }
        text + &self.jump(id)
    }
}

impl<'a, N: Notation> Printer<'a, N> {
    pub(crate) fn with_notation(
        graph: &'a Graph,
        schedule: &'a Schedule,
        notation: N,
        named: impl Iterator<Item = NodeId>,
        number: fn(NodeId, usize) -> usize,
    ) -> Self {
        let mut numbers = Table::filled(graph.capacity(), None);
        for (rank, node) in named.filter(|&node| !is_silent(graph.op(node))).enumerate() {
            numbers[node] = Some(number(node, rank));
        }
        Printer { graph, schedule, numbers, names: SourceNames::new(graph), notation }
    }

    pub(crate) fn has_name(&self, node: NodeId) -> bool {
        self.numbers[node].is_some()
    }

    /// A block's label, its predecessors and its frequency.
    pub(crate) fn heading(&self, id: BlockId, is_loop: bool) -> String {
        let block = &self.schedule.cfg.blocks[id];
        let from = if block.predecessors.is_empty() {
            String::new()
        } else {
            format!(" <- {}", labels(&block.predecessors))
        };
        let kind = if is_loop { " loop" } else { "" };
        let digits = if block.frequency >= 0.1 { 1 } else { 4 };
        format!("{}{kind}{from}  x{:.digits$}", labels(&[id]), block.frequency)
    }

    /// A node with its name and all its inputs, but not its type. `None` if the block's heading stands for it.
    pub(crate) fn line(&self, node: NodeId, successors: &[BlockId]) -> Option<String> {
        let body = self.describe(node, successors)?;
        Some(if self.has_name(node) {
            format!("  {} = {body}", self.name(node))
        } else {
            format!("  {body}")
        })
    }

    /// The last line of a block that falls into a merge, and otherwise nothing.
    pub(crate) fn jump(&self, id: BlockId) -> String {
        match self.schedule.nodes(id).last() {
            Some(&last) if self.graph.op(last).shape().place != Place::BlockEnd => {
                format!("  goto {}\n", labels(&self.schedule.cfg.blocks[id].successors))
            }
            _ => String::new(),
        }
    }

    /// A node that is control, memory and value at once goes by one name.
    pub(crate) fn name(&self, node: NodeId) -> String {
        let (graph, number) = (self.graph, self.numbers[node].unwrap_or_default());
        match graph.op(node) {
            Op::Constant(value) => self.notation.constant(value),
            Op::NarrowNull => self.notation.narrow_null().to_owned(),
            Op::Start => "start".to_owned(),
            _ if is_silent(graph.op(node)) => labels(&[self.schedule.cfg.block_of(node)]),
            Op::Virtual(shape) => format!("#{}", shape.index()),
            op if op.is_state() => format!("s{number}"),
            Op::Guard { .. } | Op::Anchor => format!("g{number}"),
            _ if graph.ty(node) == Type::Void => format!("m{number}"),
            _ => self
                .names
                .get(graph.uncast(node))
                .filter(|name| self.notation.can_spell(name))
                .map_or(format!("v{number}"), |name| format!("{name}.{number}")),
        }
    }

    /// A node without the memory, test and state that it depends on.
    pub(crate) fn operation(&self, node: NodeId, successors: &[BlockId]) -> Option<String> {
        let (graph, op) = (self.graph, self.graph.op(node));
        let values = joined(graph.values(node).iter().map(|&value| self.name(value)), ", ");
        let text = match op {
            _ if is_silent(graph.op(node)) => return None,
            Op::State { frame, .. } => self.state(node, frame),
            Op::Build(shape) => format!("new<{}> {}", self.notation.shape(shape), self.cells(node, shape)),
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
                format!("call.{} {}({values}){to}", words(&site.dispatch), self.notation.method(site.callee))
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
                            self.notation.slice(slice),
                            self.name(it)
                        )),
                        ", "
                    )
                )
            }
            _ => format!("{} {}", self.notation.mnemonic(node), self.address(node).unwrap_or(values))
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
        let place = access.index.map_or(format!(".{}", self.notation.slice(access.slice)), |index| {
            format!("[{}]", self.name(index))
        });
        let value = access.value.map(|value| format!(", {}", self.name(value))).unwrap_or_default();
        Some(format!("{}{place}{value}", self.name(access.base)))
    }

    fn cells(&self, node: NodeId, shape: ObjectShapeId) -> String {
        let cells = self.graph.shapes[shape].cells.iter().zip(self.graph.values(node));
        let cells = cells.map(|(cell, &value)| match self.graph.slices[cell.slice].is_elements() {
            true => format!("{}: {}", cell.index, self.name(value)),
            false => format!("{}: {}", self.notation.slice(cell.slice), self.name(value)),
        });
        format!("{{{}}}", joined(cells, ", "))
    }

    fn state(&self, node: NodeId, frame: FrameId) -> String {
        let (graph, layout) = (self.graph, &self.graph.frames[frame]);
        let (slots, locks) = graph.values(node).split_at(layout.slots.len());
        let slots = layout.slots.iter().zip(slots);
        let slots = slots
            .map(|(&slot, &value)| format!("{}: {}", self.notation.slot(layout, slot), self.name(value)));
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
            (_, ty) => Some(self.notation.ty(ty)),
        }
    }
}

/// The block's label says all there is to say.
fn is_silent(op: Op) -> bool {
    matches!(op, Op::Start | Op::Region | Op::Loop | Op::Branch(_))
}

pub(crate) fn labels(blocks: &[BlockId]) -> String {
    joined(blocks.iter().map(|block| format!("B{}", block.index())), " ")
}
