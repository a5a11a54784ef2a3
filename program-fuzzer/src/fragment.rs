//! A generated program as a tree of text, which can be cut down without knowing its language.
//!
//! Two edits keep a program valid: replacing a fragment with the simplest text of its sort, and replacing it with a
//! descendant of the same sort. The second is legal only if each name that is still used is still bound.

use std::cmp::Reverse;
use std::fmt;

/// The text that one production of a grammar gave.
#[derive(Clone, Debug)]
pub(crate) struct Fragment {
    /// Unique in its program, and kept through edits.
    pub id: u32,
    pub sort: &'static str,
    /// What may always stand in its place.
    pub simplest: Option<&'static str>,
    /// The names that it declares for its descendants.
    pub binds: Vec<String>,
    /// The names that its own text takes from its ancestors.
    pub uses: Vec<String>,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(String),
    Child(Fragment),
}

/// Replaces the fragment `target` with a descendant, or with the simplest text of its sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Edit {
    target: u32,
    descendant: Option<u32>,
}

impl Fragment {
    /// Text that no grammar gave, and that cannot be edited.
    pub(crate) fn verbatim(text: &str) -> Fragment {
        let pieces = vec![Piece::Text(text.to_owned())];
        Fragment { id: 0, sort: "program", simplest: None, binds: Vec::new(), uses: Vec::new(), pieces }
    }

    /// The number of fragments in the tree.
    pub(crate) fn size(&self) -> usize {
        1 + self.children().map(Fragment::size).sum::<usize>()
    }

    /// The edits that may shrink the tree, those that remove most first.
    pub(crate) fn edits(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        self.collect_edits(&mut edits);
        edits.sort_by_key(|&(removed, _)| Reverse(removed));
        edits.into_iter().map(|(_, edit)| edit).collect()
    }

    /// `None` if the edit's fragments are gone, or it would leave a name unbound.
    pub(crate) fn edited(&self, edit: Edit) -> Option<Fragment> {
        let mut tree = self.clone();
        let target = tree.find(edit.target)?;
        match edit.descendant {
            Some(id) => *target = target.find(id)?.clone(),
            None => {
                target.pieces = vec![Piece::Text(target.simplest.take()?.to_owned())];
                target.uses.clear();
            }
        }
        tree.is_closed(&mut Vec::new()).then_some(tree)
    }

    fn children(&self) -> impl Iterator<Item = &Fragment> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Child(child) => Some(child),
            Piece::Text(_) => None,
        })
    }

    fn find(&mut self, id: u32) -> Option<&mut Fragment> {
        if self.id == id {
            return Some(self);
        }
        self.pieces.iter_mut().find_map(|piece| match piece {
            Piece::Child(child) => child.find(id),
            Piece::Text(_) => None,
        })
    }

    fn collect_edits(&self, edits: &mut Vec<(usize, Edit)>) {
        let size = self.size();
        if self.simplest.is_some_and(|text| text.trim() != self.to_string().trim()) {
            edits.push((size, Edit { target: self.id, descendant: None }));
        }
        let mut pending: Vec<&Fragment> = self.children().collect();
        while let Some(inner) = pending.pop() {
            if inner.sort != self.sort {
                pending.extend(inner.children());
            } else if !inner.to_string().trim().is_empty() {
                edits.push((size - inner.size(), Edit { target: self.id, descendant: Some(inner.id) }));
            }
        }
        self.children().for_each(|child| child.collect_edits(edits));
    }

    fn is_closed<'a>(&'a self, bound: &mut Vec<&'a String>) -> bool {
        if !self.uses.iter().all(|name| bound.contains(&name)) {
            return false;
        }
        let outer = bound.len();
        bound.extend(&self.binds);
        let closed = self.children().all(|child| child.is_closed(bound));
        bound.truncate(outer);
        closed
    }
}

impl fmt::Display for Fragment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => f.write_str(text),
            Piece::Child(child) => child.fmt(f),
        })
    }
}
