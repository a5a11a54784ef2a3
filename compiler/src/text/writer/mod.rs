//! Writes a graph as a file. The printer gives each line, and this adds what a listing leaves out.

mod declarations;
mod notation;

use std::fmt::{self, Display};

pub(super) use notation::Exact;
use seaway_vm::Speculation;

use super::{FORMAT, VERSION, defaults};
use crate::id::Id;
use crate::ir::{Assertion, Dispatch, Graph, NodeId, Op, Place, Position, Probability, Slice};
use crate::print::{Notation, Printer, joined, labels, words};
use crate::schedule::{BlockId, Placement, Schedule};

/// The text of a graph that passes the verifier. `stage` says which stage left it.
pub(crate) fn write(graph: &Graph, stage: Option<&str>) -> String {
    let schedule = Schedule::new(graph, Placement::Cheapest);
    // Passes count uses, so even the nodes that nothing needs must be there when the graph is read.
    let is_unused = |&node: &NodeId| schedule.block_of(node).is_none() && !graph.op(node).is_constant();
    let unused: Vec<NodeId> = graph.nodes().filter(is_unused).collect();
    let nodes = schedule.cfg.blocks.ids().flat_map(|block| schedule.nodes(block)).chain(&unused);
    let named = nodes.copied().filter(|&node| {
        !graph.op(node).is_control() || graph.uses(node).any(|(user, at)| !graph.is_control_edge(user, at))
    });
    let printer = Printer::with_notation(graph, &schedule, Exact::new(graph), named, |_, rank| rank);
    let writer = Writer { graph, schedule: &schedule, printer };

    let mut body: String = schedule.cfg.blocks.ids().map(|block| writer.block(block)).collect();
    if !unused.is_empty() {
        body += "unused\n";
        body.extend(unused.iter().filter_map(|&node| writer.node(node, &[])));
    }
    let mut head = vec![format!("{FORMAT} {VERSION}")];
    head.extend(stage.map(|stage| format!("stage {stage}")));
    head.extend(declarations::declarations(graph, &writer.printer.notation));
    format!("{}\n\n{body}", head.join("\n"))
}

struct Writer<'a> {
    graph: &'a Graph<'a>,
    schedule: &'a Schedule,
    printer: Printer<'a, Exact<'a>>,
}

impl Writer<'_> {
    fn block(&self, id: BlockId) -> String {
        let (head, successors) = (self.schedule.cfg.head(id), &self.schedule.cfg.blocks[id].successors);
        let mut text = self.placed(self.printer.heading(id, self.graph.op(head) == Op::Loop), head);
        text.extend(self.schedule.nodes(id).iter().filter_map(|&node| self.node(node, successors)));
        text + &self.printer.jump(id)
    }

    fn node(&self, node: NodeId, successors: &[BlockId]) -> Option<String> {
        let (graph, mut line) = (self.graph, self.printer.line(node, successors)?);
        if graph.op(node).shape().place == Place::Phi && self.schedule.block_of(node).is_none() {
            line += &format!(" after {}", self.printer.name(graph.control(node)));
        }
        let ty = graph.ty(node);
        let is_default = || defaults::ty(graph, node, |_| None) == Some(ty);
        let note =
            self.printer.type_note(node).or_else(|| (!is_default()).then(|| self.printer.notation.ty(ty)));
        line.extend(note.map(|note| format!(" : {note}")));
        Some(self.placed(format!("{line}{}", self.details(node, successors)), node))
    }

    /// Ends a line with its node's position.
    fn placed(&self, line: String, node: NodeId) -> String {
        match self.graph.position_of(node) {
            position if position == defaults::position(self.graph) => line + "\n",
            position => format!("{line:71} {}\n", self.printer.notation.position(position)),
        }
    }

    fn details(&self, node: NodeId, successors: &[BlockId]) -> Details {
        let (graph, notation, mut details) = (self.graph, &self.printer.notation, Details::default());
        match graph.op(node) {
            Op::If(probability) if probability != defaults::probability() => {
                details.add("probability", shortest(probability));
            }
            Op::Switch(table) => {
                let branches = successors.iter().zip(&graph.switches[table].probabilities);
                let branches = branches.map(|(&block, share)| format!("{} {share:?}", labels(&[block])));
                details.add("branches", joined(branches, " "));
            }
            Op::Guard { trap, .. } | Op::Trap(trap) => {
                details.unless_default("action", words(&graph.traps[trap].action), words(&defaults::ACTION));
                let site = self.site(node, graph.traps[trap].speculation);
                details.optional("site", site.map(|site| notation.position(site)));
            }
            Op::Call(call) | Op::Invoke(call) => {
                if let Dispatch::Vtable(offset) = graph.calls[call].dispatch {
                    details.add("offset", offset);
                }
                details.flag("unwinds", graph.calls[call].unwinds);
                details.flag("fallback", graph.calls[call].is_fallback);
            }
            Op::State { frame, .. } => {
                let layout = &graph.frames[frame];
                if layout.position != graph.position_of(node) {
                    details.add("frame", notation.position(layout.position));
                }
                let mentioned =
                    layout.slots.last().map_or(0, |top| (top + 1).saturating_sub(layout.locals.into()));
                details.unless_default("stack", layout.stack.into(), mentioned);
                details.flag("elides-lock", layout.elides_method_lock);
            }
            Op::Assert(id) => {
                let Assertion { belief, stage, node, .. } = &graph.assertions[id];
                details.add("belief", super::words::quoted(belief, '"'));
                details.unless_default("stage", *stage, "");
                details.add("node", node.index());
            }
            Op::Raw(access) => {
                details.flag("ordered", access.is_ordered);
                details.unless_default("slice", notation.slice(access.slice), notation.slice(Slice::ALL));
            }
            Op::Native(call) => {
                details.unless_default("addresses", call.addresses, 0);
                details.optional("writes", call.writes.map(|slice| notation.slice(slice)));
            }
            _ => {}
        }
        if let Op::If(_) | Op::Guard { .. } = graph.op(node) {
            let counted = graph.counted_loops.iter().filter(|it| it.1 == node && graph.op(it.0) == Op::Phi);
            counted.for_each(|&(counter, _)| details.add("counts", self.printer.name(counter)));
        }
        details
    }

    /// The bytecode that a node's trap is blamed on, unless that is the node's own.
    fn site(&self, node: NodeId, Speculation { method, bci, .. }: Speculation) -> Option<Position> {
        let (scopes, own) = (&self.graph.scopes, self.graph.position_of(node));
        let scope =
            [own.scope].into_iter().chain(scopes.ids()).find(|&scope| scopes[scope].method == method)?;
        Some(Position { scope, bci }).filter(|&site| site != own)
    }
}

/// With no more digits than it takes to read back.
fn shortest(probability: Probability) -> String {
    let mut roundings = (1..10).map(|digits| format!("{:.digits$}", probability.get()));
    let reads_back = |text: &String| text.parse().map(Probability::new) == Ok(probability);
    roundings.find(reads_back).unwrap_or_else(|| probability.get().to_string())
}

/// What stands in square brackets at the end of a line.
#[derive(Default)]
struct Details(Vec<String>);

impl Details {
    fn add(&mut self, key: &str, value: impl Display) {
        self.0.push(format!("{key} {value}"));
    }

    fn flag(&mut self, key: &str, holds: bool) {
        self.0.extend(holds.then(|| key.to_owned()));
    }

    fn optional(&mut self, key: &str, value: Option<impl Display>) {
        value.into_iter().for_each(|value| self.add(key, value));
    }

    fn unless_default<T: Display + PartialEq>(&mut self, key: &str, value: T, default: T) {
        if value != default {
            self.add(key, value);
        }
    }
}

impl Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() { Ok(()) } else { write!(f, " [{}]", self.0.join(", ")) }
    }
}
