//! Merges many paths a few at a time.
//!
//! A phi has an input for every path. So where each of many paths sets a variable of its own, as the cases of a
//! generated parser do, one merge grows with the square of their number. In a tree of merges, a variable has a phi only
//! at those above the paths that set it. Most of the blocks between come out empty, and the layout skips them.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Parser;
use super::path::Path;
use crate::ir::{Cause, Slice, Subject};

const PATHS_IN_GROUP: usize = 8;
/// A merge whose phis have fewer inputs costs little, and the passes and the allocator do best with it whole.
const MIN_PHI_INPUTS: usize = 1000;

/// What may need a phi.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Slot(usize),
    Slice(Slice),
}

impl Parser<'_, '_> {
    /// Paths whose merge is that of the given ones.
    pub(super) fn merge_in_groups(&mut self, mut paths: SmallVec<[Path; 1]>) -> SmallVec<[Path; 1]> {
        while is_sparse(&paths) {
            self.graph.remark(Subject::Branch, Cause::SparseMerge);
            let mut rest = std::mem::take(&mut paths).into_iter();
            while self.merge(rest.by_ref().take(PATHS_IN_GROUP)).is_ok() {
                paths.push(std::mem::take(&mut self.path));
            }
        }
        paths
    }
}

/// Whether one merge would be large, and groups would leave out at least half of its phis' inputs.
fn is_sparse(paths: &[Path]) -> bool {
    if paths.len() <= PATHS_IN_GROUP {
        return false;
    }
    let phis = |paths: &[Path]| {
        paths.windows(2).flat_map(|pair| differences(&pair[0], &pair[1])).collect::<FxHashSet<_>>().len()
    };
    let whole = phis(paths) * paths.len();
    let grouped = paths.chunks(PATHS_IN_GROUP).map(|group| phis(group) * group.len());
    whole >= MIN_PHI_INPUTS && 2 * grouped.sum::<usize>() <= whole
}

fn differences<'a>(a: &'a Path, b: &'a Path) -> impl Iterator<Item = Variable> {
    let slots = (0..a.frame.slots.len()).filter(|&slot| a.frame.slots[slot] != b.frame.slots[slot]);
    let slices = a.memory.differences(&b.memory).filter(|&it| a.memory.slice(it) != b.memory.slice(it));
    slots.map(Variable::Slot).chain(slices.map(Variable::Slice))
}
