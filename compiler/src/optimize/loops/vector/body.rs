//! What one trip of a loop does, as expressions with no control flow, and whether trips depend on each other.

use rustc_hash::FxHashMap;
use seaway_vm::Kind;
use seaway_vm::bytecode::Relation;
use smallvec::SmallVec;

use super::Refusal;
use super::reduction::{self, Term};
use crate::fold::Condition;
use crate::ir::{Binary, Graph, Lane, NodeId, Op, Place, Slice, Test, Width};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::loops::Loop;
use crate::optimize::loops::counted::Counted;
use crate::optimize::loops::linear::Linear;
use crate::schedule::BlockId;

const MAX_OVERLAP_TESTS: usize = 6;
const MAX_BLOCKS: usize = 14;

pub(super) struct Body {
    /// The stores of a trip in order, each with the value that it writes.
    pub stores: Vec<(NodeId, NodeId)>,
    pub reductions: Vec<Term>,
    /// Every load and store whose index follows the counter.
    pub elements: Vec<Element>,
}

pub(super) struct Element {
    pub node: NodeId,
    slice: Slice,
    array: NodeId,
    /// The index, less the counter.
    offset: Linear,
    /// See [`super::Step::order`].
    pub order: usize,
}

struct Reader<'a, 'vm> {
    graph: &'a mut Graph<'vm>,
    control_order: &'a mut ControlOrder,
    found: &'a Loop,
    counted: &'a Counted,
    stores: Vec<NodeId>,
    elements: Vec<Element>,
    flattened: FxHashMap<NodeId, NodeId>,
}

impl Body {
    pub(super) fn new(
        graph: &mut Graph,
        control_order: &mut ControlOrder,
        found: &Loop,
        counted: &Counted,
    ) -> Result<Body, Refusal> {
        if counted.stride != 1 || counted.width != Width::Int {
            return Err("its counter is not an int that goes up by one");
        }
        if found.blocks.len() > MAX_BLOCKS {
            return Err("it branches too much");
        }
        let stores = find_stores(graph, control_order, found, counted)?;
        let mut reader = Reader {
            graph,
            control_order,
            found,
            counted,
            stores,
            elements: Vec::new(),
            flattened: FxHashMap::default(),
        };
        let mut body = Body { stores: Vec::new(), reductions: Vec::new(), elements: Vec::new() };
        for (number, store) in reader.stores.clone().into_iter().enumerate() {
            reader.note_element(store, 2 * number + 1)?;
            body.stores.push((store, reader.flatten(reader.graph.value_of(store))?));
        }
        for phi in reader.graph.phis(found.merge).collect::<Vec<_>>() {
            if reader.graph.op(phi) == Op::Phi && phi != counted.counter {
                let next = reader.flatten(reader.graph.back_value(phi))?;
                body.reductions.push(reduction::recognise(reader.graph, phi, next)?);
            }
        }
        body.elements = reader.elements;
        if body.elements.is_empty() { Err("it uses no array") } else { Ok(body) }
    }

    pub(super) fn narrowest(&self, graph: &Graph) -> Lane {
        let lanes = self.elements.iter().map(|element| lane_of(graph.slices[element.slice].declared.kind));
        lanes.min_by_key(|lane| lane.bits()).expect("there is an element")
    }

    /// What must be tested at run time for this many trips to run side by side.
    ///
    /// A round does all of one access before any of the next. That goes wrong only if a later access of one trip
    /// touches what an earlier access of a following trip does.
    pub(super) fn is_safe(&self, graph: &mut Graph, factor: u32) -> Result<Option<Condition>, Refusal> {
        let mut tests: Vec<NodeId> = Vec::new();
        let pairs = self.elements.iter().flat_map(|a| self.elements.iter().map(move |b| (a, b)));
        for (early, late) in
            pairs.filter(|(a, b)| a.slice == b.slice && a.order < b.order && (a.order | b.order) % 2 == 1)
        {
            let gap = late.offset.clone().plus(-1, &early.offset).offset(-1).emit(graph, Width::Int);
            let span = graph.int(factor as i32 - 1);
            let is_near = graph.test(Op::Compare(Test::Below), &[gap, span]);
            let is_same = graph.relation(Relation::Eq, early.array, late.array);
            let (is_near, is_same) = (graph.materialize(is_near), graph.materialize(is_same));
            let overlaps = graph.binary(Binary::And, is_near, is_same);
            match graph.integer(overlaps) {
                Some(0) => {}
                Some(_) => return Err("one trip uses what the trip before it stores"),
                None => tests.extend(Some(overlaps).filter(|it| !tests.contains(it))),
            }
        }
        if tests.len() > MAX_OVERLAP_TESTS {
            return Err("too many of its arrays may overlap");
        }
        let any = tests.into_iter().reduce(|a, b| graph.binary(Binary::Or, a, b));
        Ok(any.map(|any| !graph.condition(any)))
    }
}

pub(super) fn lane_of(kind: Kind) -> Lane {
    match kind {
        Kind::Boolean | Kind::Byte => Lane::I8,
        Kind::Char | Kind::Short => Lane::I16,
        Kind::Long => Lane::I64,
        Kind::Float => Lane::F32,
        Kind::Double => Lane::F64,
        _ => Lane::I32,
    }
}

/// The stores, if the loop does nothing else but branch within itself.
fn find_stores(
    graph: &Graph,
    control_order: &ControlOrder,
    found: &Loop,
    counted: &Counted,
) -> Result<Vec<NodeId>, Refusal> {
    let (cfg, mut stores) = (&control_order.cfg, Vec::new());
    for node in found.control_nodes(cfg) {
        let stays = |next| cfg.loops.contains(found.header, cfg.block_of(next));
        match graph.op(node) {
            _ if node == counted.test => {}
            // The vector loop runs in strips, with a poll between them.
            Op::Safepoint => {}
            Op::If(_) if graph.successors(node).all(stays) => {}
            Op::If(_) | Op::Switch(_) => return Err("it has another way out, or a switch"),
            Op::Guard { .. } => return Err("a check is left in it"),
            Op::Store(_) if !found.always_runs(cfg, cfg.block_of(node)) => {
                return Err("it stores on only some trips");
            }
            Op::Store(slice) if graph.phis(found.merge).any(|phi| graph.op(phi) == Op::MemoryPhi(slice)) => {
                stores.push(node)
            }
            op if op.effects().is_pure() => {}
            _ => return Err("it does more than load, compute and store"),
        }
    }
    Ok(stores)
}

impl Reader<'_, '_> {
    fn is_invariant(&mut self, node: NodeId) -> bool {
        self.found.is_invariant(self.graph, self.control_order, node)
    }

    fn note_element(&mut self, node: NodeId, order: usize) -> Result<(), Refusal> {
        let access = self.graph.access(node).expect("a load or store");
        let index = access.index.ok_or("it uses a field that changes")?;
        let mut offset = Linear::wrapping(self.graph, index);
        let follows = offset.take(self.counted.counter) == 1
            && offset.terms.iter().all(|term| self.is_invariant(term.0));
        if !follows || !self.is_invariant(access.base) {
            return Err("an index does not go up with the counter");
        }
        if self.graph.slices[access.slice].declared.kind == Kind::Reference {
            return Err("it uses an array of references");
        }
        self.elements.push(Element { node, slice: access.slice, array: access.base, offset, order });
        Ok(())
    }

    /// A value with the phis of the loop's own branches made into selects.
    fn flatten(&mut self, node: NodeId) -> Result<NodeId, Refusal> {
        if let Some(&known) = self.flattened.get(&node) {
            return Ok(known);
        }
        let flat = match self.graph.op(node) {
            _ if self.is_invariant(node) => node,
            Op::Phi if self.graph.control(node) == self.found.merge => node,
            Op::Phi => self.flatten_phi(node)?,
            Op::Load(_) => self.flatten_load(node)?,
            op if op.shape().place == Place::Floating && !op.shape().control => {
                let inputs: SmallVec<[NodeId; 3]> = self.graph.inputs(node).into();
                let flat: SmallVec<[NodeId; 3]> =
                    inputs.iter().map(|&it| self.flatten(it)).collect::<Result<_, _>>()?;
                if flat == inputs { node } else { self.graph.make(op, &flat) }
            }
            _ => return Err("it divides integers, or uses objects"),
        };
        self.flattened.insert(node, flat);
        Ok(flat)
    }

    fn flatten_load(&mut self, load: NodeId) -> Result<NodeId, Refusal> {
        let proof = self.control_order.at(self.graph.control(load)).block;
        if self.control_order.cfg.loops.contains(self.found.header, proof)
            && !self.found.always_runs(&self.control_order.cfg, proof)
        {
            return Err("it may load only on some trips");
        }
        let stores_before =
            self.stores.iter().position(|&store| store == self.graph.memory(load)).map_or(0, |at| at + 1);
        self.note_element(load, 2 * stores_before).map(|()| load)
    }

    fn flatten_phi(&mut self, phi: NodeId) -> Result<NodeId, Refusal> {
        let merge = self.graph.control(phi);
        let top = self.control_order.cfg.dominators.parent(self.control_order.cfg.block_of(merge));
        let edges: Vec<(NodeId, NodeId)> =
            self.graph.inputs(merge).iter().copied().zip(self.graph.values(phi).iter().copied()).collect();
        let mut result = None;
        for (from, value) in edges.into_iter().rev() {
            let value = self.flatten(value)?;
            result = Some(match result {
                None => value,
                Some(others) => {
                    let is_taken = self.reaches(top, self.control_order.cfg.block_of(from))?;
                    self.graph.select(self.graph.condition(is_taken), value, others)
                }
            });
        }
        Ok(result.expect("a merge has a predecessor"))
    }

    /// 1 if a trip that runs `top` goes on to a block below it, else 0.
    fn reaches(&mut self, top: BlockId, block: BlockId) -> Result<NodeId, Refusal> {
        if block == top {
            return Ok(self.graph.int(1));
        }
        let mut any = self.graph.int(0);
        for from in self.control_order.cfg.blocks[block].predecessors.clone() {
            let arrives = self.reaches(top, from)?;
            any = self.graph.binary(Binary::Or, any, arrives);
        }
        let head = self.control_order.cfg.head(block);
        let Op::Branch(number) = self.graph.op(head) else { return Ok(any) };
        let tested = self.flatten(self.graph.condition_of(self.graph.control(head)))?;
        let taken = self.graph.binary_with(Binary::Xor, tested, number.into());
        Ok(self.graph.binary(Binary::And, any, taken))
    }
}
