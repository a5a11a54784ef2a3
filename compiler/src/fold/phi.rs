//! Merges of values that need no phi.

use seaway_vm::ClassId;

use crate::ir::{Bound, Graph, NodeId, Op, Type};

impl Graph<'_> {
    pub(crate) fn union_of(&self, nodes: impl Iterator<Item = NodeId>) -> Type {
        nodes.map(|node| self.ty(node)).reduce(|a, b| a.union(self.vm, b)).unwrap_or(Type::Void)
    }

    /// The one value that all ways into a merge bring, although they may have proved different things of it.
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
        self.ty(object).reference().and_then(|known| known.is_within(self.vm, bound)) == Some(true)
    }

    /// Whether an object has been shown to be of a class, even if a later cast has made its type forget that.
    pub(crate) fn is_shown_to_be(&self, object: NodeId, class: ClassId) -> bool {
        let implies = |ty: Type| ty.bound().is_none_or(|bound| self.vm.is_subtype(bound.class, class));
        self.versions(object).any(|version| implies(self.ty(version)))
    }

    /// A value, and then the same with one cast after another taken off.
    fn versions(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| {
            matches!(self.op(node), Op::Cast(_)).then(|| self.values(node)[0])
        })
    }
}
