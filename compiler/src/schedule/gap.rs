//! A place in the control flow at which a floating node may stand.

use super::{BlockId, Cfg};
use crate::ir::{Graph, Place};

/// The gap after one control node. Of two points on a path of the dominator tree, the lower is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Gap {
    /// An index into the chain of control nodes.
    pub(super) after: u32,
    pub(super) block: BlockId,
}

impl Gap {
    pub(super) const START: Gap = Gap { after: 0, block: BlockId(0) };

    pub(super) fn end_of(graph: &Graph, cfg: &Cfg, block: BlockId) -> Gap {
        let last = cfg.blocks[block].steps.end - 1;
        let ends_block = graph.shape(cfg.chain[last as usize]).place == Place::BlockEnd;
        Gap { after: last - u32::from(ends_block), block }
    }
}
