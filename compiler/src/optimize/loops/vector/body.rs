//! What one trip of a loop does, as expressions with no control flow.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::elements::Element;
use super::reduction::{self, Term};
use super::{Refusal, unrolled};
use crate::ir::{Binary, Cause, Graph, Lane, NodeId, Op, Place, Slice, Type};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::loops::Loop;
use crate::optimize::loops::counted::Counted;
use crate::optimize::loops::decided::Decided;
use crate::schedule::BlockId;

const MAX_BLOCKS: usize = 14;
const SOME_LOADS: Refusal = Cause::ConditionalLoad;
const OUT_OF_STEP: Refusal = Cause::OutOfStep;

pub(super) struct Body {
    /// The stores of a trip in order, each with the value that it writes.
    pub stores: Vec<(NodeId, NodeId)>,
    pub reductions: Vec<Term>,
    /// The objects that own its raw memory. They are invariant.
    pub kept_alive: Vec<NodeId>,
    /// For each other way out of the loop, a value that is 1 on a trip that takes it.
    pub exits: Vec<NodeId>,
    /// Every load and store whose place follows the counter.
    pub elements: Vec<Element>,
    /// How many elements each of those moves on with a trip: 1, -1, or more if the loop was unrolled by hand.
    pub step: i64,
    /// Of those and of the totals. A round fills at least one such vector.
    pub narrowest: Lane,
}

/// The fixed nodes of a trip that matter, in order.
#[derive(Default)]
struct Skeleton {
    stores: Vec<NodeId>,
    /// Each with the number of stores before it.
    raw_loads: Vec<(NodeId, usize)>,
    kept_alive: Vec<NodeId>,
    /// Each test with the node below which it has passed, and its condition's value there.
    exits: Vec<(NodeId, NodeId, bool)>,
}

struct Reader<'a, 'vm> {
    graph: &'a mut Graph<'vm>,
    control_order: &'a mut ControlOrder,
    found: &'a Loop,
    counted: &'a Counted,
    skeleton: Skeleton,
    elements: Vec<Element>,
    flattened: FxHashMap<NodeId, NodeId>,
}

impl Body {
    pub(super) fn new(
        graph: &mut Graph,
        control_order: &mut ControlOrder,
        (found, counted): (&Loop, &Counted),
        decided: &Decided,
    ) -> Result<Body, Refusal> {
        if found.blocks.len() > MAX_BLOCKS {
            return Err(Cause::TooManyBranches);
        }
        if found.control_nodes(&control_order.cfg).any(|node| graph.op(node).vector_bytes().is_some())
            || graph.phis(found.merge).any(|phi| graph.ty(phi) == Type::Vector)
        {
            return Err(Cause::HasVectors);
        }
        let skeleton = Skeleton::new(graph, control_order, (found, counted), decided)?;
        let (elements, flattened) = Default::default();
        let mut reader = Reader { graph, control_order, found, counted, skeleton, elements, flattened };
        let copies = reader.keep_first_copy();

        let mut exits = Vec::new();
        for (test, _, stays_if) in reader.skeleton.exits.clone() {
            let tested = reader.flatten(reader.graph.condition_of(test))?;
            exits.push(reader.graph.binary_with(Binary::Xor, tested, stays_if.into()));
        }
        if reader.elements.iter().any(|element| element.order > 0) {
            return Err(Cause::ExitAfterStore);
        }
        let mut stores = Vec::new();
        for (number, store) in reader.skeleton.stores.clone().into_iter().enumerate() {
            reader.note_element(store, 2 * number + 1, store)?;
            stores.push((store, reader.flatten(reader.graph.value_of(store))?));
        }
        let mut reductions = Vec::new();
        for phi in reader.graph.phis(found.merge).collect::<Vec<_>>() {
            if reader.graph.op(phi) == Op::Phi && phi != counted.counter {
                let next = reader.flatten(reader.graph.back_value(phi))?;
                reductions.push(reduction::recognise(reader.graph, phi, next)?);
            }
        }

        let kept_alive = reader.skeleton.kept_alive.clone();
        if !kept_alive.iter().all(|&object| reader.is_invariant(object)) {
            return Err(Cause::NotArithmetic);
        }
        let elements = reader.elements;
        if elements.iter().any(|element| element.condition.is_some()) && (copies > 1 || !exits.is_empty()) {
            return Err(Cause::ConditionalExit);
        }
        let step = elements.first().ok_or(Cause::NoArray)?.step(counted).ok_or(OUT_OF_STEP)?;
        let is_whole = if copies > 1 {
            step == copies && reductions.is_empty() && exits.is_empty()
        } else {
            step.abs() == 1
        };
        if !is_whole || elements.iter().any(|element| element.step(counted) != Some(step)) {
            return Err(OUT_OF_STEP);
        }
        let totals = reductions.iter().map(|term: &Term| Lane::of(graph.ty(term.phi).kind()));
        let narrowest = elements.iter().map(Element::lane).chain(totals).min_by_key(|lane| lane.bits());
        Ok(Body {
            stores,
            reductions,
            kept_alive,
            exits,
            elements,
            step,
            narrowest: narrowest.expect("there is an element"),
        })
    }

    pub(super) fn element(&self, node: NodeId) -> Option<&Element> {
        self.elements.iter().find(|element| element.node == node)
    }
}

impl Skeleton {
    fn new(
        graph: &Graph,
        control_order: &ControlOrder,
        (found, counted): (&Loop, &Counted),
        decided: &Decided,
    ) -> Result<Skeleton, Refusal> {
        let (cfg, mut skeleton) = (&control_order.cfg, Skeleton::default());
        let has_phi = |slice| {
            slice != Slice::ALL && graph.phis(found.merge).any(|phi| graph.op(phi) == Op::MemoryPhi(slice))
        };
        for node in found.control_nodes(cfg) {
            let (op, exit) = (graph.op(node), found.exit(graph, cfg, node));
            let is_plain = match op {
                _ if node == counted.test || decided.contains(node) => continue,
                // The vector loop runs in strips, with a poll between them.
                Op::Safepoint => continue,
                Op::If(_) if exit.is_none() => continue,
                Op::KeepAlive => {
                    skeleton.kept_alive.extend(graph.values(node));
                    continue;
                }
                Op::Switch(_) => return Err(Cause::HasSwitch),
                _ if op.effects().is_pure() && exit.is_none() => continue,
                Op::Raw(access) => access.is_plain_data(),
                _ => matches!(op, Op::Store(_)) || exit.is_some(),
            };
            if !is_plain || !op.writes().is_none_or(has_phi) {
                return Err(Cause::OtherEffects);
            }
            match (exit, op.writes(), found.always_runs(cfg, cfg.block_of(node))) {
                (Some((stay, stays_if)), _, true) => skeleton.exits.push((node, stay, stays_if)),
                (Some(_), _, false) => return Err(Cause::ConditionalExit),
                // To load a vector and store it back would undo what another thread writes meanwhile.
                (None, Some(_), false) if !graph.has_sve() => return Err(Cause::ConditionalStore),
                (None, None, false) if !graph.has_sve() => return Err(SOME_LOADS),
                (None, Some(_), _) => skeleton.stores.push(node),
                (None, None, _) => skeleton.raw_loads.push((node, skeleton.stores.len())),
            }
        }
        // Nothing says how far such memory goes, so it may not be read ahead of an exit.
        if !skeleton.raw_loads.is_empty() && !skeleton.exits.is_empty() {
            return Err(Cause::CheckLeft);
        }
        Ok(skeleton)
    }
}

impl Reader<'_, '_> {
    fn is_invariant(&mut self, node: NodeId) -> bool {
        self.found.is_invariant(self.graph, self.control_order, node)
    }

    /// Leaves one of the statements of a loop that was unrolled by hand, and says how many there were.
    fn keep_first_copy(&mut self) -> i64 {
        let (graph, stores) = (&*self.graph, &mut self.skeleton.stores);
        let moves_by = |&store: &NodeId| Element::new(graph, store, 1).ok()?.step(self.counted);
        let (count, cfg) = (stores.len() as i64, self.control_order.cfg.clone());
        let is_invariant = &mut |node| self.found.is_invariant(graph, self.control_order, node);
        if count > 1
            && stores.iter().all(|&store| self.found.always_runs(&cfg, cfg.block_of(store)))
            && stores.first().and_then(moves_by) == Some(count)
            && let Some(first) = unrolled::first_copy(graph, stores, is_invariant)
        {
            *stores = vec![first];
            return count;
        }
        1
    }

    /// The trips that reach the control node `below` may make the access.
    fn note_element(&mut self, node: NodeId, order: usize, below: NodeId) -> Result<(), Refusal> {
        let mut element = Element::new(self.graph, node, order)?;
        let cfg = self.control_order.cfg.clone();
        let (block, always_runs) = (cfg.block_of(below), |block| self.found.always_runs(&cfg, block));
        if cfg.loops.contains(self.found.header, block) && !always_runs(block) {
            let mut dominators =
                std::iter::successors(Some(block), |&block| Some(cfg.dominators.parent(block)));
            let top = dominators.find(|&block| always_runs(block)).expect("the header always runs");
            element.condition = Some(self.reaches(top, block)?);
        }
        let counter = self.counted.counter;
        if !element.place.terms.iter().all(|term| term.0 == counter || self.is_invariant(term.0))
            || !self.is_invariant(element.base)
        {
            return Err(OUT_OF_STEP);
        }
        self.elements.push(element);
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
            Op::Raw(_) => {
                let &(_, stores_before) = self
                    .skeleton
                    .raw_loads
                    .iter()
                    .find(|it| it.0 == node)
                    .expect("the loop's raw loads are listed");
                self.note_element(node, 2 * stores_before, node).map(|()| node)?
            }
            Op::Vector(..) => return Err(Cause::HasVectors),
            op if op.shape().place == Place::Floating && !op.shape().control => {
                let inputs: SmallVec<[NodeId; 3]> = self.graph.inputs(node).into();
                let flat: SmallVec<[NodeId; 3]> =
                    inputs.iter().map(|&it| self.flatten(it)).collect::<Result<_, _>>()?;
                if flat == inputs { node } else { self.graph.make(op, &flat) }
            }
            _ => return Err(Cause::NotArithmetic),
        };
        self.flattened.insert(node, flat);
        Ok(flat)
    }

    fn flatten_load(&mut self, load: NodeId) -> Result<NodeId, Refusal> {
        let order = &*self.control_order;
        let proof = order.at(self.graph.control(load));
        let is_conditional = order.cfg.loops.contains(self.found.header, proof.block)
            && !self.found.always_runs(&order.cfg, proof.block);
        if (is_conditional && !self.graph.has_sve())
            || self.skeleton.exits.iter().any(|&(_, stay, _)| order.dominates(order.at(stay), proof))
        {
            return Err(SOME_LOADS);
        }
        let mut stores_before = self.stores_behind(self.graph.memory(load));
        if is_conditional {
            // Its mask may come from a load that follows any of these.
            stores_before =
                stores_before.max(self.skeleton.stores.partition_point(|&store| order.at(store) <= proof));
        }
        self.note_element(load, 2 * stores_before, self.graph.control(load)).map(|()| load)
    }

    /// How many of the trip's stores it takes, from the first on, to include all that a state of memory may hold.
    fn stores_behind(&self, memory: NodeId) -> usize {
        let (graph, cfg) = (&*self.graph, &self.control_order.cfg);
        let is_in_body =
            |merge| merge != self.found.merge && cfg.loops.contains(self.found.header, cfg.block_of(merge));
        match graph.op(memory) {
            Op::MemoryPhi(_) if is_in_body(graph.control(memory)) => {
                graph.values(memory).iter().map(|&input| self.stores_behind(input)).max().unwrap_or(0)
            }
            Op::MergeMem(_) => {
                graph.inputs(memory).iter().map(|&input| self.stores_behind(input)).max().unwrap_or(0)
            }
            _ => self.skeleton.stores.iter().position(|&store| store == memory).map_or(0, |at| at + 1),
        }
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
