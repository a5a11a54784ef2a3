//! Makes the nodes of a file's blocks, and gives them their inputs.
//!
//! A file does not spell out the nodes that begin blocks. A block that one branch leads to begins with that branch,
//! and any other with a merge. So a branch may lead straight to a merge, although in the graph no edge is critical.

use seaway_vm::code::Resume;

use super::names::Declared;
use super::statement::{Operand, Statement, empty_frame};
use super::{Block, Code, Read, error};
use crate::id::{Id, Table};
use crate::ir::{Graph, NodeId, Op, Place, Position, ScopeId, Type};
use crate::text::{defaults, words};

/// Where each node comes from. A constant has no line of its own.
pub(super) type Origins<'c, 't> = Table<NodeId, Option<Origin<'c, 't>>>;

#[derive(Clone, Copy)]
pub(super) struct Origin<'c, 't> {
    pub line: usize,
    pub statement: Option<&'c Statement<'t>>,
}

/// An edge of the control flow.
#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    /// The node that takes the edge out of its block, unless it is a `goto`.
    exit: Option<Op>,
}

/// Of a line within a block.
#[derive(Clone, Copy)]
struct Surroundings {
    /// The last control node above it.
    before: NodeId,
    /// The node that begins the block.
    head: NodeId,
}

struct Builder<'g, 'c, 't, 'vm> {
    graph: &'g mut Graph<'vm>,
    origins: Origins<'c, 't>,
    nodes: Declared<'t, NodeId>,
    /// The node of each statement.
    made: Vec<(&'c Statement<'t>, NodeId, Option<Surroundings>)>,
    /// For the nodes that need a state and name none.
    empty_state: Option<NodeId>,
}

pub(super) fn build<'c, 't>(graph: &mut Graph, code: &'c Code<'t>) -> Read<Origins<'c, 't>> {
    let arrivals = arrivals(&code.blocks)?;
    let mut origins = Table::filled(graph.capacity(), None);
    origins[Graph::START] = Some(Origin { line: code.blocks[0].line, statement: None });
    let nodes = Declared::new("node or block", "v1 = parameter 0 : int");
    let mut builder = Builder { graph, origins, nodes, made: Vec::new(), empty_state: None };

    let ends: Vec<(NodeId, NodeId)> = code
        .blocks
        .iter()
        .zip(&arrivals)
        .map(|(block, edges)| builder.block(block, edges))
        .collect::<Read<_>>()?;
    for statement in &code.unused {
        if statement.op.is_control() {
            return Err(error(
                statement.line,
                "a part of the control flow cannot be unused",
                "move it into a block",
            ));
        }
        let node = builder.node(statement)?;
        builder.made.push((statement, node, None));
    }
    for ((block, edges), &(head, _)) in code.blocks.iter().zip(&arrivals).zip(&ends) {
        let mut inputs = Vec::new();
        for edge in edges {
            let last = ends[edge.from].1;
            inputs.push(match edge.exit {
                Some(exit) if builder.graph.op(head).is_merge() => {
                    let branch = builder.add(exit, block.line, block.position);
                    builder.graph.set_inputs(branch, &[last]);
                    branch
                }
                _ => last,
            });
        }
        builder.graph.set_inputs(head, &inputs);
    }
    for (statement, node, place) in std::mem::take(&mut builder.made) {
        builder.join(statement, node, place)?;
    }
    let given = builder.origins.values().iter().map(|origin| variable(origin.as_ref()?.statement?.name?));
    builder.graph.given_names = given.collect::<Vec<_>>().into();
    Ok(builder.origins)
}

/// The edges into each block, in the order of the inputs of its phis.
fn arrivals(blocks: &[Block]) -> Read<Vec<Vec<Edge>>> {
    let mut labels = Declared::new("block", "B1");
    for (index, block) in blocks.iter().enumerate() {
        labels.add(block.line, block.label, index)?;
    }
    let mut arrivals = vec![Vec::new(); blocks.len()];
    for (from, block) in blocks.iter().enumerate() {
        match (block.jump, block.statements.last()) {
            (Some((line, target)), _) => arrivals[labels.get(line, target)?].push(Edge { from, exit: None }),
            (None, Some(last)) => {
                for (number, target) in (0..).zip(&last.targets) {
                    let exit = match last.op {
                        Op::Invoke(_) if number == 0 => Op::Returned,
                        Op::Invoke(_) => Op::Thrown,
                        _ => Op::Branch(number),
                    };
                    arrivals[labels.get(last.line, target)?].push(Edge { from, exit: Some(exit) });
                }
            }
            (None, None) => {}
        }
    }
    for (index, (block, edges)) in blocks.iter().zip(&mut arrivals).enumerate() {
        let label = block.label;
        if index == 0 && (block.is_loop || !edges.is_empty()) {
            return Err(error(
                block.line,
                "the first block is the entry, and so no loop",
                "put a block before it",
            ));
        }
        if index > 0 && edges.is_empty() {
            return Err(error(
                block.line,
                format!("nothing leads to {label}"),
                "remove it, or add a branch to it",
            ));
        }
        if block.predecessors.is_empty() {
            continue;
        }
        let listed = block.predecessors.iter().map(|name| labels.get(block.line, name));
        let mut listed: Vec<(usize, usize)> =
            listed.collect::<Read<Vec<_>>>()?.into_iter().zip(0..).collect();
        listed.sort_unstable();
        if !listed.iter().map(|entry| entry.0).eq(edges.iter().map(|edge| edge.from)) {
            let actual: Vec<&str> = edges.iter().map(|edge| blocks[edge.from].label).collect();
            let remedy = format!("list these, in the order of the phis' inputs: {}", actual.join(" "));
            return Err(error(block.line, format!("these are not the blocks that lead to {label}"), remedy));
        }
        for (edge, (_, rank)) in edges.clone().into_iter().zip(listed) {
            edges[rank] = edge;
        }
    }
    Ok(arrivals)
}

impl<'c, 't> Builder<'_, 'c, 't, '_> {
    /// Gives the block's first and last control nodes.
    fn block(&mut self, block: &'c Block<'t>, edges: &[Edge]) -> Read<(NodeId, NodeId)> {
        let op = match edges {
            [] => Op::Start,
            _ if block.is_loop => Op::Loop,
            [Edge { exit: Some(exit), .. }] => *exit,
            _ => Op::Region,
        };
        let (head, statements) = match block.statements.split_first() {
            Some((first, rest)) if first.op == op => {
                let head = self.node(first)?;
                self.made.push((first, head, None));
                (head, rest)
            }
            _ if op == Op::Start => (Graph::START, &block.statements[..]),
            _ => (self.add(op, block.line, block.position), &block.statements[..]),
        };
        self.nodes.add(block.line, block.label, head)?;
        let mut last = head;
        for statement in statements {
            if statement.op.shape().place == Place::BlockStart {
                let remedy =
                    "put `returned` first in the first block after a call's `->`, and `thrown` in the second";
                return Err(error(statement.line, "no call comes back here", remedy));
            }
            let node = self.node(statement)?;
            self.made.push((statement, node, Some(Surroundings { before: last, head })));
            if statement.op.is_control() {
                last = node;
            }
        }
        Ok((head, last))
    }

    fn node(&mut self, statement: &'c Statement<'t>) -> Read<NodeId> {
        let node = self.add(statement.op, statement.line, statement.position);
        self.origins[node] = Some(Origin { line: statement.line, statement: Some(statement) });
        statement.name.map_or(Ok(()), |name| self.nodes.add(statement.line, name, node)).map(|()| node)
    }

    /// With no inputs and no type yet.
    fn add(&mut self, op: Op, line: usize, position: Option<Position>) -> NodeId {
        self.graph.position = position.unwrap_or(defaults::position(self.graph));
        self.origins.push(Some(Origin { line, statement: None }));
        let node = self.graph.add(op, &[], Type::Void);
        debug_assert_eq!(node.index() + 1, self.origins.len());
        node
    }

    fn join(&mut self, it: &Statement, node: NodeId, place: Option<Surroundings>) -> Read {
        let (shape, line) = (it.op.shape(), it.line);
        let is_pinned = it.op.is_control() || (shape.place == Place::Phi && place.is_some());
        let clauses = [
            ("in", it.memory, shape.memory),
            ("after", it.dependence, shape.control && !is_pinned),
            ("at", it.state, shape.state),
        ];
        if let Some((clause, ..)) =
            clauses.into_iter().find(|&(_, input, is_taken)| input.is_some() && !is_taken)
        {
            return Err(error(line, format!("this operation takes no `{clause}`"), "remove it"));
        }
        let mut inputs = Vec::new();
        match (shape.place, place) {
            (Place::BlockStart, _) => inputs.extend(self.graph.inputs(node)),
            (Place::Fixed | Place::BlockEnd, Some(place)) => inputs.push(place.before),
            (Place::Phi, Some(place)) => inputs.push(place.head),
            _ if shape.control => {
                inputs.push(it.dependence.map_or(Ok(Graph::START), |it| self.find(line, it))?)
            }
            _ => {}
        }
        if shape.memory {
            let remedy = "add `in start`, or `in` and the last node that wrote it";
            let memory =
                it.memory.ok_or_else(|| error(line, "it does not say which memory it works on", remedy))?;
            inputs.push(self.find(line, memory)?);
        }
        for &value in &it.values {
            inputs.push(self.find(line, value)?);
        }
        if shape.state {
            inputs.push(match it.state {
                Some(state) => self.find(line, state)?,
                None => self.empty_state(line),
            });
        }
        self.graph.set_inputs(node, &inputs);
        self.note_relations(it, node)
    }

    /// What earlier passes have left for later ones.
    fn note_relations(&mut self, it: &Statement, node: NodeId) -> Read {
        for &counter in &it.counters {
            let counter = self.find(it.line, counter)?;
            if self.graph.op(counter) != Op::Phi {
                return Err(error(it.line, "what it counts is no phi", "name the phi of the loop's counter"));
            }
            self.graph.counted_loops.push((counter, node));
        }
        Ok(())
    }

    fn find(&self, line: usize, operand: Operand) -> Read<NodeId> {
        match operand {
            Operand::Named(name) => self.nodes.get(line, name),
            Operand::Node(node) => Ok(node),
        }
    }

    fn empty_state(&mut self, line: usize) -> NodeId {
        self.empty_state.unwrap_or_else(|| {
            let mut layout = empty_frame(self.graph, Resume::Reexecute);
            layout.locals = self.graph.parsed.scopes[ScopeId(0)].code.body.max_locals;
            let frame = self.graph.frames.push(layout);
            let state = self.add(Op::State { frame, inlined: false }, line, None);
            *self.empty_state.insert(state)
        })
    }
}

/// `sum` for `sum` and for `sum.7`, but nothing for `v7`.
fn variable(name: &str) -> Option<String> {
    let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit());
    let stem = match name.rsplit_once('.') {
        Some((stem, number)) if is_number(number) => stem,
        _ if name.strip_prefix(['v', 'm', 's', 'g']).is_some_and(is_number) => return None,
        _ => name,
    };
    words::is_identifier(stem).then(|| stem.to_owned())
}
