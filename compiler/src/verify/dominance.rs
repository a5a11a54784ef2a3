//! Every node has a place that all of its inputs dominate. This shares no code with the scheduler, which relies on it.

use crate::arenas::{ScratchTable, ScratchVec};
use crate::ir::{Graph, NodeId, Place};
use crate::schedule::{BlockId, Cfg};

type Checked<T = ()> = Result<T, (NodeId, &'static str)>;

const UNDOMINATED: &str = "an input does not dominate it";

#[derive(Clone, Copy)]
enum Earliest {
    Unknown,
    /// Its inputs are being looked at.
    Open,
    /// Just after this step of the chain of control nodes.
    After(u32, BlockId),
}

struct Checker<'a> {
    graph: &'a Graph<'a>,
    cfg: &'a Cfg,
    earliest: ScratchTable<'a, NodeId, Earliest>,
    stack: ScratchVec<'a, NodeId>,
    /// The phis that something needs, and whose inputs are yet to be checked.
    phis: ScratchVec<'a, NodeId>,
}

pub(super) fn check(graph: &Graph) -> Checked {
    let (cfg, scratch) = (graph.cfg(), graph.scratch());
    let mut earliest = scratch.table(graph.capacity(), Earliest::Unknown);
    for node in graph.nodes().filter(|&node| graph.op(node).is_control()) {
        cfg.try_block_of(node).ok_or((node, "it cannot be reached"))?;
        let (block, step) = cfg.place_of(node);
        earliest[node] = Earliest::After(step, block);
    }
    let mut checker = Checker { graph, cfg: &cfg, earliest, stack: scratch.vec(16), phis: scratch.vec(16) };
    for &node in cfg.chain.iter().filter(|&&node| graph.shape(node).place != Place::BlockStart) {
        let (block, step) = cfg.place_of(node);
        for &input in graph.inputs(node) {
            checker.check_use(node, input, (step - 1, block))?;
        }
    }
    while let Some(phi) = checker.phis.pop() {
        let predecessors = &cfg.blocks[cfg.block_of(graph.control(phi))].predecessors;
        for (&input, &from) in graph.values(phi).iter().zip(predecessors) {
            checker.check_use(phi, input, (cfg.blocks[from].steps.end - 1, from))?;
        }
    }
    // No cycle may avoid the phis, even among the nodes that nothing needs, since rules walk up from those too.
    graph.nodes().try_for_each(|node| checker.find_earliest(node, false).map(drop))
}

impl Checker<'_> {
    fn check_use(&mut self, user: NodeId, input: NodeId, at: (u32, BlockId)) -> Checked {
        let defined = self.find_earliest(input, true)?;
        if self.dominates(defined, at) { Ok(()) } else { Err((user, UNDOMINATED)) }
    }

    fn dominates(&self, above: (u32, BlockId), below: (u32, BlockId)) -> bool {
        above.0 <= below.0 && self.cfg.dominators.dominates(above.1, below.1)
    }

    fn known(&self, node: NodeId) -> Option<(u32, BlockId)> {
        if let Earliest::After(step, block) = self.earliest[node] { Some((step, block)) } else { None }
    }

    fn find_earliest(&mut self, root: NodeId, is_needed: bool) -> Checked<(u32, BlockId)> {
        let graph = self.graph;
        self.stack.push(root);
        while let Some(&node) = self.stack.last() {
            match self.earliest[node] {
                Earliest::After(..) => _ = self.stack.pop(),
                _ if graph.shape(node).place == Place::Phi => {
                    self.earliest[node] = self.earliest[graph.control(node)];
                    self.phis.push(node);
                }
                Earliest::Unknown => {
                    self.earliest[node] = Earliest::Open;
                    for &input in graph.inputs(node) {
                        match self.earliest[input] {
                            Earliest::Unknown => self.stack.push(input),
                            Earliest::Open => {
                                return Err((node, "it is its own input, with no phi in between"));
                            }
                            Earliest::After(..) => {}
                        }
                    }
                }
                Earliest::Open => {
                    let inputs = || graph.inputs(node).iter().filter_map(|&input| self.known(input));
                    let lowest = inputs().max().unwrap_or((0, self.cfg.block_of(Graph::START)));
                    if is_needed && !inputs().all(|input| self.dominates(input, lowest)) {
                        return Err((node, UNDOMINATED));
                    }
                    self.earliest[node] = Earliest::After(lowest.0, lowest.1);
                }
            }
        }
        Ok(self.known(root).expect("the walk has placed its root"))
    }
}
