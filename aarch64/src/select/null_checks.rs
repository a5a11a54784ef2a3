//! Makes null checks implicit: the guard emits nothing, and the first access to the object faults in its place.
//!
//! In effect the guard moves down to that access. That is right if no node in between has an effect, and none that
//! reads memory relies on the guard to keep it from faulting.

use rustc_hash::FxHashSet;
use seaway_compiler::ir::{Effects, NodeId, Op};

use super::Selector;
use super::addresses::Partner;
use crate::states::origin;

#[derive(Clone, Copy)]
pub(super) struct ImplicitCheck {
    pub(super) guard: NodeId,
    pub(super) access: NodeId,
}

impl Selector<'_> {
    /// Those of the current block, in order. They do not overlap, since no guard moves past another.
    pub(super) fn implicit_null_checks(&self) -> Vec<ImplicitCheck> {
        let (graph, nodes) = (self.graph, self.schedule.nodes(self.block));
        // The guard, and the nodes after it that depend on it.
        let mut dependents = FxHashSet::default();
        let check_at = |(index, &guard): (usize, &NodeId)| {
            let Op::Guard { expect: false, .. } = graph.op(guard) else { return None };
            let object = origin(graph, graph.null_tested(graph.condition_of(guard))?);
            dependents.clear();
            dependents.insert(guard);
            for &node in &nodes[index + 1..] {
                // Its instruction is its partner's, which is somewhere else.
                if self.addresses.partners.get(&node) == Some(&Partner::Absorbed) {
                    break;
                }
                if self.faults_on_null(node, guard, object) {
                    return Some(ImplicitCheck { guard, access: node });
                }
                let is_dependent = self.uses_any(node, &dependents);
                if !self.may_precede_guard(node, is_dependent) {
                    break;
                }
                if is_dependent {
                    dependents.insert(node);
                }
            }
            None
        };
        nodes.iter().enumerate().filter_map(check_at).collect()
    }

    /// Whether a node's instruction touches the first page if the object is null, before it does anything else.
    fn faults_on_null(&self, node: NodeId, guard: NodeId, object: NodeId) -> bool {
        let graph = self.graph;
        let works_on_object = |node| origin(graph, graph.object_of(node)) == object;
        if let Some(access) = graph.access(node) {
            let slice = &graph.slices[access.slice];
            return !slice.is_elements() && slice.offset < self.runtime.page_size && works_on_object(node);
        }
        match graph.op(node) {
            Op::ArrayLength => works_on_object(node),
            // One instruction has one state, so a class guard can stand in only if it shares the null guard's.
            Op::Guard { .. } if graph.state(node) == graph.state(guard) => {
                let test = graph.condition_of(node);
                matches!(graph.op(test), Op::InstanceOf(_))
                    && self.is_fusible(test)
                    && works_on_object(test)
                    && !graph.ty(graph.object_of(test)).may_be_null()
            }
            _ => false,
        }
    }

    /// A load that leads a pair also uses the inputs of its partner.
    fn uses_any(&self, node: NodeId, nodes: &FxHashSet<NodeId>) -> bool {
        let uses = |user| self.graph.inputs(user).iter().any(|input| nodes.contains(input));
        uses(node)
            || matches!(self.addresses.partners.get(&node), Some(&Partner::Leads(partner)) if uses(partner))
    }

    fn may_precede_guard(&self, node: NodeId, depends_on_guard: bool) -> bool {
        let op = self.graph.op(node);
        if op.is_control() {
            // A fixed node may rely on every guard before it, but an anchor emits nothing.
            return op == Op::Anchor;
        }
        !depends_on_guard || op.effects() == Effects::NONE || self.is_part_of_later_guard(node)
    }

    fn is_part_of_later_guard(&self, test: NodeId) -> bool {
        self.is_fusible(test)
            && self.graph.users(test).all(|user| {
                matches!(self.graph.op(user), Op::Guard { .. })
                    && self.schedule.block_of(user) == Some(self.block)
            })
    }
}
