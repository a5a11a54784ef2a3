//! Replaces a load after a merge by a phi, where its value is known on the usual ways in.
//!
//! The other ways load it themselves. So a field that a loop updates lives in a register, and so does one that only
//! a rare call in the loop might change.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::gvn::Gvn;
use super::places::{Places, Point};
use crate::fold::Source;
use crate::ir::{Graph, NodeId, Op, Role, Subject};
use crate::schedule::{Placement, Schedule};

/// The new loads together must run less than this share of the old one's runs.
const RARER: f32 = 0.6;
const MAX_MERGES: usize = 12;
const MAX_PRIVATE_USES: usize = 64;
/// After control and memory.
const BASE_POSITION: usize = 2;

pub(super) fn run(graph: &mut Graph) {
    let is_candidate = |graph: &Graph, node| {
        matches!(graph.op(node), Op::Load(_)) && matches!(graph.op(graph.memory(node)), Op::MemoryPhi(_))
    };
    let loads: Vec<NodeId> = graph.nodes().filter(|&node| is_candidate(graph, node)).collect();
    if loads.is_empty() {
        return;
    }
    let schedule = Schedule::new(graph, Placement::Cheapest);
    let frequency = |load| Some((load, schedule.cfg.blocks[schedule.block_of(load)?].frequency));
    let mut loads: Vec<(NodeId, f32)> = loads.into_iter().filter_map(frequency).collect();
    let mut places = Places::new(schedule.cfg);
    let mut gvn = Gvn::new(graph);
    // A load's base may be an earlier load, whose own phi must exist first.
    loads.sort_by_key(|load| load.0);
    for (load, frequency) in loads {
        if !is_candidate(gvn.graph, load) {
            continue;
        }
        places.forget_values();
        let inputs: SmallVec<[NodeId; 4]> = gvn.graph.inputs(load).into();
        let others = inputs.iter().enumerate().filter(|input| input.0 != 1);
        let address =
            others.map(|(_, &input)| places.earliest(gvn.graph, input)).max().expect("a load has a base");
        let mut search = Search { load, inputs, address, merges: FxHashMap::default(), places: &places };
        let memory = search.inputs[1];
        if search.can_pass(gvn.graph, memory) && search.cost(gvn.graph, memory) < frequency * RARER {
            let first_new = gvn.graph.capacity();
            gvn.graph.remark_on(load, Subject::Load, "removed", "its value is known on the usual ways to it");
            gvn.graph.position = gvn.graph.position_of(load);
            let phi = search.value(gvn.graph, memory);
            gvn.adopt(first_new);
            gvn.replace(load, phi);
            gvn.settle_values();
        }
    }
    gvn.finish();
}

struct Search<'a> {
    places: &'a Places,
    load: NodeId,
    inputs: SmallVec<[NodeId; 4]>,
    /// From where on the address is known.
    address: Point,
    /// The memory phis that it passes, with their value phis once those are made.
    merges: FxHashMap<NodeId, Option<NodeId>>,
}

impl Search<'_> {
    fn can_pass(&self, graph: &Graph, memory: NodeId) -> bool {
        matches!(graph.op(memory), Op::MemoryPhi(_))
            && self.merges.len() < MAX_MERGES
            && self.address.rank < self.places.at(graph.control(memory)).rank
    }

    fn source(&self, graph: &Graph, mut memory: NodeId) -> Source {
        let Op::Load(slice) = graph.op(self.load) else { unreachable!("it is a load") };
        let base = graph.uncast(self.inputs[2]);
        loop {
            let source = graph.trace_load(slice, memory, base, self.inputs.get(3).copied());
            let Source::Memory(store) = source else { return source };
            let written = graph.access(store).filter(|_| graph.op(store) == Op::Store(slice));
            match written.map(|access| graph.uncast(access.base)) {
                Some(other) if other != base && (is_private(graph, base) || is_private(graph, other)) => {
                    memory = graph.memory(store);
                }
                _ => return source,
            }
        }
    }

    fn with_memory(&self, memory: NodeId) -> SmallVec<[NodeId; 4]> {
        let mut inputs = self.inputs.clone();
        inputs[1] = memory;
        inputs
    }

    /// How often the loads would run that a phi for this memory needs.
    fn cost(&mut self, graph: &Graph, phi: NodeId) -> f32 {
        self.merges.insert(phi, None);
        let cfg = &self.places.cfg;
        let ways = graph.values(phi).iter().zip(&cfg.blocks[cfg.block_of(graph.control(phi))].predecessors);
        let cost_of_way = |(&memory, &from)| match self.source(graph, memory) {
            Source::Store(_) => 0.0,
            Source::Memory(memory) if self.merges.contains_key(&memory) => 0.0,
            Source::Memory(memory) if graph.exists(graph.op(self.load), &self.with_memory(memory)) => 0.0,
            Source::Memory(memory) if self.can_pass(graph, memory) && self.is_in_loop(graph, memory) => {
                self.cost(graph, memory)
            }
            Source::Memory(_) => cfg.blocks[from].frequency,
        };
        ways.map(cost_of_way).sum()
    }

    /// Outside loops, a value that is carried through merge after merge is not worth its register.
    fn is_in_loop(&self, graph: &Graph, phi: NodeId) -> bool {
        let cfg = &self.places.cfg;
        cfg.loops.innermost(cfg.block_of(graph.control(phi))).is_some()
    }

    fn value(&mut self, graph: &mut Graph, memory: NodeId) -> NodeId {
        let (op, ty) = (graph.op(self.load), graph.ty(self.load));
        let memory = match self.source(graph, memory) {
            Source::Memory(memory) if self.merges.contains_key(&memory) => memory,
            Source::Memory(memory) | Source::Store(memory) => {
                return graph.make(op, &self.with_memory(memory));
            }
        };
        if let Some(phi) = self.merges[&memory] {
            return phi;
        }
        let mut inputs: SmallVec<[NodeId; 4]> = graph.inputs(memory).into();
        let phi = graph.add(Op::Phi, &inputs[..1], ty);
        self.merges.insert(memory, Some(phi));
        for input in &mut inputs[1..] {
            *input = self.value(graph, *input);
        }
        graph.set_inputs(phi, &inputs);
        phi
    }
}

/// Whether no other node can have a new object's value, since it is only ever accessed, tested and returned.
fn is_private(graph: &Graph, object: NodeId) -> bool {
    let keeps_it = |(user, position): (NodeId, usize)| match graph.op(user) {
        _ if graph.role(user, position) != Role::Value => true,
        Op::Load(_) | Op::Store(_) => position == BASE_POSITION,
        Op::ArrayLength | Op::Compare(_) | Op::InstanceOf(_) | Op::CanStore | Op::Return => true,
        op => op.is_state(),
    };
    graph.is_fresh(object)
        && graph.uses(object).nth(MAX_PRIVATE_USES).is_none()
        && graph.uses(object).all(keeps_it)
}
