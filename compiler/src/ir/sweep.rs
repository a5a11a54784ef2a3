//! Removes what cannot be reached from the start, and what nothing reachable needs.
//!
//! Marking finds what counting uses cannot: a cycle of phis that only feed each other, and a loop that has lost the
//! last of its entries.

use smallvec::SmallVec;

use super::{Graph, NodeId, Op};
use crate::arenas::{ScratchTable, ScratchVec};

impl Graph<'_> {
    /// Gives the nodes that remain and have lost an input or a user.
    pub(crate) fn sweep(&mut self) -> Vec<NodeId> {
        if self.edits == self.edits_when_swept {
            return Vec::new();
        }
        let scratch = self.scratch();
        let (mut live, mut found) = (scratch.table(self.capacity(), false), scratch.vec(self.capacity()));
        found.extend_from_slice_copy(self.cfg.get().map_or(&[Graph::START], |cfg| &cfg.chain[..]));
        found.iter().for_each(|&node| live[node] = true);
        if self.cfg.get().is_none() {
            extend(&mut found, &mut live, |node| self.successors(node));
        }
        let mut changed = Vec::new();
        for &node in &found {
            if self.op(node).is_merge() && self.inputs(node).iter().any(|&input| !live[input]) {
                let kept: SmallVec<[bool; 8]> = self.inputs(node).iter().map(|&input| live[input]).collect();
                changed.extend(self.retain_predecessors(node, &kept));
            }
        }
        extend(&mut found, &mut live, |node| self.inputs(node).iter().copied());
        for node in live.ids() {
            if !live[node] && !matches!(self.op(node), Op::Dead) {
                changed.extend(self.inputs(node).iter().filter(|&&input| live[input]));
                self.remove(node);
            }
        }
        self.edits_when_swept = self.edits;
        changed
    }

    /// The one place where an edge leaves a merge, together with its input to each phi. Gives the nodes that changed.
    pub(crate) fn retain_predecessors(&mut self, merge: NodeId, kept: &[bool]) -> Vec<NodeId> {
        if !kept[0] {
            // An irreducible loop can outlive the entry that it was built for.
            self.rewrite_op(merge, Op::Region);
        }
        let nodes: Vec<NodeId> = self.phis(merge).chain([merge]).collect();
        for &node in &nodes {
            let (own, per_edge) = self.inputs(node).split_at(usize::from(node != merge));
            let remaining = per_edge.iter().zip(kept).filter(|edge| *edge.1).map(|edge| edge.0);
            let inputs: SmallVec<[NodeId; 8]> = own.iter().chain(remaining).copied().collect();
            self.set_inputs(node, &inputs);
        }
        nodes
    }
}

/// Adds to `found` all that can be reached from it.
fn extend<I: Iterator<Item = NodeId>>(
    found: &mut ScratchVec<NodeId>,
    live: &mut ScratchTable<NodeId, bool>,
    neighbours: impl Fn(NodeId) -> I,
) {
    let mut next = 0;
    while let Some(&node) = found.get(next) {
        for neighbour in neighbours(node) {
            if !std::mem::replace(&mut live[neighbour], true) {
                found.push(neighbour);
            }
        }
        next += 1;
    }
}
