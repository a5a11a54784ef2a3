//! Finds the null guards that an access can make by faulting.
//!
//! The guard then moves down to the access. That is right if nothing between them has an effect, and nothing there
//! relies on the guard to keep it from faulting.

use seaway_compiler::ir::{NodeId, Op, TrapId};

use super::Selector;
use super::addresses::Partner;
use crate::states::origin;

#[derive(Clone, Copy)]
pub(super) struct ImplicitCheck {
    pub(super) guard: NodeId,
    pub(super) trap: TrapId,
    pub(super) access: NodeId,
}

/// What a node means to a null guard that looks for its access.
enum Finding {
    Faults,
    Harmless,
    Obstacle,
}

impl Selector<'_> {
    /// Those of the current block, in order. They do not overlap.
    pub(super) fn implicit_null_checks(&self) -> Vec<ImplicitCheck> {
        let nodes = self.schedule.nodes(self.block);
        let check_at = |(index, &guard): (usize, &NodeId)| {
            let Op::Guard { expect: false, trap } = self.graph.op(guard) else { return None };
            let object = origin(self.graph, self.graph.null_tested(self.graph.values(guard)[0])?);
            for &access in &nodes[index + 1..] {
                match self.examine(access, guard, object) {
                    Finding::Faults => return Some(ImplicitCheck { guard, trap, access }),
                    Finding::Harmless => {}
                    Finding::Obstacle => break,
                }
            }
            None
        };
        nodes.iter().enumerate().filter_map(check_at).collect()
    }

    fn examine(&self, node: NodeId, guard: NodeId, object: NodeId) -> Finding {
        let graph = self.graph;
        let is_object = |value| origin(graph, value) == object;
        if let Some(access) = graph.access(node) {
            let slice = &graph.slices[access.slice];
            let is_near_field = !slice.is_elements() && slice.offset < self.runtime.page_size;
            return match graph.op(node) {
                // The first of two stores that become one is made with the second.
                _ if self.addresses.partners.get(&node) == Some(&Partner::Absorbed) => Finding::Obstacle,
                _ if is_near_field && is_object(access.base) => Finding::Faults,
                Op::Load(_) if is_near_field && graph.control(node) != guard => Finding::Harmless,
                _ => Finding::Obstacle,
            };
        }
        let values = graph.values(node);
        match graph.op(node) {
            Op::ArrayLength if is_object(values[0]) => Finding::Faults,
            // One instruction has one state, so a class guard can stand in only if it shares the null guard's.
            Op::Guard { .. } if graph.state(node) == graph.state(guard) => {
                let loads_its_class = matches!(graph.op(values[0]), Op::InstanceOf(_))
                    && self.is_fusible(values[0])
                    && graph.values(values[0]).iter().all(|&it| is_object(it) && !graph.ty(it).may_be_null());
                if loads_its_class { Finding::Faults } else { Finding::Obstacle }
            }
            // It will be a part of that guard, and do nothing here.
            Op::InstanceOf(_) if self.is_fusible(node) && self.is_guarded_on(node) => Finding::Harmless,
            Op::Cast(_) if is_object(node) => Finding::Harmless,
            Op::ArrayLength
            | Op::Encode
            | Op::Decode
            | Op::Anchor
            | Op::State { .. }
            | Op::Snapshot(_)
            | Op::Materialized(_)
            | Op::MergeMem(_) => Finding::Harmless,
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Order(_) => Finding::Harmless,
            _ => Finding::Obstacle,
        }
    }

    fn is_guarded_on(&self, test: NodeId) -> bool {
        self.graph.users(test).all(|user| {
            matches!(self.graph.op(user), Op::Guard { .. })
                && self.schedule.block_of(user) == Some(self.block)
        })
    }
}
