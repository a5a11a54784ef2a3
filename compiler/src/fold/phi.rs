//! Merges of values that need no phi.

use crate::ir::{Bound, Graph, NodeId, Op, Type};

impl Graph<'_> {
    pub(crate) fn union_of(&self, nodes: impl Iterator<Item = NodeId>) -> Type {
        nodes.map(|node| self.ty(node)).reduce(|a, b| a.union(&self.lattice, b)).unwrap_or(Type::Void)
    }

    /// The one value that all the predecessors of a merge bring, although they may have proved different things of it.
    /// What all of them have proved is `ty`.
    pub(crate) fn common_origin(&mut self, merge: NodeId, nodes: &[NodeId], ty: Type) -> Option<NodeId> {
        let (&first, others) = nodes.split_first()?;
        let Some(bound) = ty.bound() else {
            return others.iter().all(|&node| node == first).then_some(first);
        };
        let is_shared =
            |&version: &NodeId| others.iter().all(|&node| self.versions(node).any(|it| it == version));
        let shared = self.versions(first).find(is_shared)?;
        Some(self.make(Op::Cast(bound), &[merge, shared]))
    }

    pub(crate) fn is_within(&self, object: NodeId, bound: Bound) -> bool {
        self.ty(object).reference().and_then(|known| known.is_within(&self.lattice, bound)) == Some(true)
    }

    /// A value, and then the same with one cast after another taken off.
    pub(crate) fn versions(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| {
            matches!(self.op(node), Op::Cast(_)).then(|| self.object_of(node))
        })
    }
}
