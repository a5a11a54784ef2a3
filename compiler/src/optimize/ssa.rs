//! Builds SSA form on demand, for any variable whose definitions a pass can find.
//!
//! The value at a point is that of the nearest definition above it. If a merge comes first, it is a phi of the values
//! at the ends of the merge's predecessors. A phi is remembered before its inputs are sought, so that the search ends
//! in a loop. Value numbering later removes the phis whose inputs turn out to be equal.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Graph, NodeId, Op, Type};
use crate::schedule::{BlockId, Cfg};

/// What a search upward from a point meets first.
pub(super) enum Reaching<K> {
    Definition(NodeId),
    /// With the op and type that a phi there would have, and a key that tells it from every other.
    Merge {
        key: K,
        merge: NodeId,
        op: Op,
        ty: Type,
    },
}

/// Some variables, and where they are defined.
pub(super) trait Variables {
    /// One of the variables, at a point.
    type Query;
    /// One of the variables, at a merge.
    type Key: Copy + Eq + Hash;

    fn reaching(&mut self, graph: &mut Graph, query: Self::Query) -> Reaching<Self::Key>;

    /// What to ask for the input that a phi takes from one of its merge's predecessors.
    fn in_predecessor(&self, graph: &Graph, key: Self::Key, predecessor: usize) -> Self::Query;

    /// The phis that have been made so far.
    fn phis(&mut self) -> &mut FxHashMap<Self::Key, NodeId>;

    fn value(&mut self, graph: &mut Graph, query: Self::Query) -> NodeId {
        let (key, merge, op, ty) = match self.reaching(graph, query) {
            Reaching::Definition(value) => return value,
            Reaching::Merge { key, merge, op, ty } => (key, merge, op, ty),
        };
        if let Some(&phi) = self.phis().get(&key) {
            return phi;
        }
        let phi = graph.add(op, &[merge], ty);
        self.phis().insert(key, phi);
        let mut inputs: SmallVec<[NodeId; 4]> = smallvec::smallvec![merge];
        for predecessor in 0..graph.inputs(merge).len() {
            let query = self.in_predecessor(graph, key, predecessor);
            inputs.push(self.value(graph, query));
        }
        graph.set_inputs(phi, &inputs);
        phi
    }
}

/// Whether a variable that is defined in some blocks may enter another with several values. If not, it enters with
/// the value that it has at the end of that block's dominator.
pub(super) fn needs_phi(cfg: &Cfg, block: BlockId, mut definitions: impl Iterator<Item = BlockId>) -> bool {
    // A definition between a merge and its dominator is itself strictly dominated by that.
    let parent = cfg.dominators.parent(block);
    // A later one gets there only by a back edge, and without passing that dominator only if the loop's header is between.
    let may_arrive = |defined| {
        defined < block
            || cfg.loops.is_irreducible
            || cfg.loops.enclosing(defined).any(|header| parent < header && header <= block)
    };
    cfg.blocks[block].predecessors.len() > 1
        && definitions.any(|defined| {
            defined != parent && cfg.dominators.dominates(parent, defined) && may_arrive(defined)
        })
}

/// A dominator of a block, as high as its definitions allow, at whose end a variable has the same value as at the
/// block's. It is not above `top`, which dominates the block.
pub(super) fn skip_merges(
    cfg: &Cfg,
    block: BlockId,
    top: BlockId,
    definitions: impl Iterator<Item = BlockId>,
) -> BlockId {
    let may_arrive = |&defined: &BlockId| {
        defined <= block || cfg.loops.is_irreducible || cfg.loops.innermost(defined).is_some()
    };
    let meetings = definitions.filter(may_arrive).map(|defined| cfg.dominators.common(defined, block));
    match meetings.fold(top, Ord::max) {
        lowest if lowest == block => block,
        lowest => cfg.dominators.child_towards(lowest, block),
    }
}
