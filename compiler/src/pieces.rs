//! Covers a few bytes with at most two accesses.

use seaway_vm::Kind;
use smallvec::SmallVec;

use crate::ir::{Graph, NodeId};

/// Accesses of one kind. The second may overlap the first.
pub(crate) struct Pieces {
    pub kind: Kind,
    pub offsets: SmallVec<[i64; 2]>,
}

impl Pieces {
    /// `None` unless the size is constant and two accesses will do.
    pub(crate) fn of(graph: &Graph, size: NodeId) -> Option<Pieces> {
        let size = graph.integer(size).filter(|size| (0..=16).contains(size))?;
        let (kind, width) = match size {
            8.. => (Kind::Long, 8),
            4.. => (Kind::Int, 4),
            2.. => (Kind::Char, 2),
            _ => (Kind::Byte, 1),
        };
        let offsets = [(size > 0).then_some(0), (size > width).then_some(size - width)];
        Some(Pieces { kind, offsets: offsets.into_iter().flatten().collect() })
    }
}
