//! Replaces a load after a merge by a phi, where its value is known on the usual paths to it.
//!
//! The other paths load it themselves. So a field that a loop updates lives in a register, and so does one that only
//! a rare call in the loop might change.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::control_order::{ControlOrder, Point};
use super::gvn::Gvn;
use super::ssa::{Reaching, Variables};
use crate::fold::Source;
use crate::ir::{Cause, Graph, NodeId, Op, OperandName, Role, Subject};
use crate::schedule::{Placement, Schedule};

/// The new loads together must run less than this share of the old one's runs.
const RARER: f32 = 0.6;
const MAX_MERGES: usize = 12;
const MAX_PRIVATE_USES: usize = 64;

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
    let mut order = ControlOrder::new(schedule.cfg);
    let mut gvn = Gvn::new(graph);
    // A load's base may be an earlier load, whose own phi must exist first.
    loads.sort_by_key(|load| load.0);
    for (load, frequency) in loads {
        if !is_candidate(gvn.graph, load) {
            continue;
        }
        order.forget_values();
        let graph = &*gvn.graph;
        let dependence = order.earliest(graph, graph.control(load));
        let address =
            graph.values(load).iter().map(|&it| order.earliest(graph, it)).fold(dependence, Ord::max);
        let mut search =
            Search { load, address, merges: FxHashSet::default(), phis: FxHashMap::default(), order: &order };
        let memory = gvn.graph.memory(load);
        if search.can_pass(gvn.graph, memory) && search.cost(gvn.graph, memory) < frequency * RARER {
            let first_new = gvn.graph.capacity();
            gvn.graph.remark_on(load, Subject::Load, Cause::KnownOnUsualPaths);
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
    order: &'a ControlOrder,
    load: NodeId,
    /// The first point at which the load's address is known and safe.
    address: Point,
    /// The memory phis that it passes.
    merges: FxHashSet<NodeId>,
    /// The value phi for each of those, once it is made.
    phis: FxHashMap<NodeId, NodeId>,
}

impl Search<'_> {
    fn can_pass(&self, graph: &Graph, memory: NodeId) -> bool {
        matches!(graph.op(memory), Op::MemoryPhi(_))
            && self.merges.len() < MAX_MERGES
            && self.address.rank < self.order.at(graph.control(memory)).rank
    }

    fn source(&self, graph: &Graph, mut memory: NodeId) -> Source {
        let Op::Load(slice) = graph.op(self.load) else { unreachable!("it is a load") };
        let (base, index) =
            (graph.uncast(graph.object_of(self.load)), graph.operand(self.load, OperandName::Index));
        loop {
            let source = graph.trace_load(slice, memory, base, index);
            let Source::Memory(store) = source else { return source };
            match graph.plain_store(store, slice).map(|access| graph.uncast(access.base)) {
                Some(other) if other != base && (is_private(graph, base) || is_private(graph, other)) => {
                    memory = graph.memory(store);
                }
                _ => return source,
            }
        }
    }

    /// The inputs of the load, if it read another state of memory.
    fn with_memory(&self, graph: &Graph, memory: NodeId) -> SmallVec<[NodeId; 4]> {
        [graph.control(self.load), memory].iter().chain(graph.values(self.load)).copied().collect()
    }

    /// How often the loads would run that a phi for this memory needs.
    fn cost(&mut self, graph: &Graph, phi: NodeId) -> f32 {
        self.merges.insert(phi);
        let cfg = &self.order.cfg;
        let edges = graph.values(phi).iter().zip(&cfg.blocks[cfg.block_of(graph.control(phi))].predecessors);
        let cost_of_edge = |(&memory, &from)| match self.source(graph, memory) {
            Source::Store(_) => 0.0,
            Source::Memory(memory) if self.merges.contains(&memory) => 0.0,
            Source::Memory(memory) if graph.exists(graph.op(self.load), &self.with_memory(graph, memory)) => {
                0.0
            }
            Source::Memory(memory) if self.can_pass(graph, memory) && self.is_in_loop(graph, memory) => {
                self.cost(graph, memory)
            }
            Source::Memory(_) => cfg.blocks[from].frequency,
        };
        edges.map(cost_of_edge).sum()
    }

    /// Outside loops, a value that is carried through merge after merge is not worth its register.
    fn is_in_loop(&self, graph: &Graph, phi: NodeId) -> bool {
        let cfg = &self.order.cfg;
        cfg.loops.innermost(cfg.block_of(graph.control(phi))).is_some()
    }
}

/// The variable is the loaded location, and states of memory stand for the points in the program.
impl Variables for Search<'_> {
    type Query = NodeId;
    type Key = NodeId;

    fn reaching(&mut self, graph: &mut Graph, memory: NodeId) -> Reaching<NodeId> {
        match self.source(graph, memory) {
            Source::Memory(phi) if self.merges.contains(&phi) => {
                Reaching::Merge { key: phi, merge: graph.control(phi), op: Op::Phi, ty: graph.ty(self.load) }
            }
            Source::Memory(memory) | Source::Store(memory) => {
                Reaching::Definition(graph.make(graph.op(self.load), &self.with_memory(graph, memory)))
            }
        }
    }

    fn in_predecessor(&self, graph: &Graph, phi: NodeId, predecessor: usize) -> NodeId {
        graph.phi_input(phi, predecessor)
    }

    fn phis(&mut self) -> &mut FxHashMap<NodeId, NodeId> {
        &mut self.phis
    }
}

/// Whether no other node can have a new object's value, since it is only ever accessed, tested and returned.
fn is_private(graph: &Graph, object: NodeId) -> bool {
    let keeps_it = |(user, position): (NodeId, usize)| match graph.op(user) {
        _ if graph.role(user, position) != Role::Value => true,
        Op::Load(_) | Op::Store(_) => graph.operand_name(user, position) == Some(OperandName::Object),
        Op::ArrayLength | Op::Compare(_) | Op::InstanceOf(_) | Op::CanStore | Op::Return | Op::Assert(_) => {
            true
        }
        op => op.is_state(),
    };
    graph.is_fresh(object)
        && graph.uses(object).nth(MAX_PRIVATE_USES).is_none()
        && graph.uses(object).all(keeps_it)
}
