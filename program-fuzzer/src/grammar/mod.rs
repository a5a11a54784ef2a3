//! Weighted grammars with scopes and size budgets, from which programs are drawn.
//!
//! The grammars are the files in `grammars/`, and `docs/fuzzing.md` describes their notation. They are part of this
//! crate, so a mistake in one is a bug here, and panics.

mod expand;
mod parse;

use std::collections::BTreeMap;

pub(crate) struct Grammar {
    sorts: BTreeMap<String, Sort>,
}

/// A set of interchangeable phrases, such as the statements or the `int` expressions.
struct Sort {
    /// The most fragments that one phrase should have. A sort of size 0 is a token, and costs nothing.
    size: usize,
    simplest: Option<String>,
    productions: Vec<Production>,
}

struct Production {
    /// Its place in the grammar.
    number: u64,
    weight: u32,
    /// The least budget that fills its holes.
    need: usize,
    guards: Vec<Guard>,
    parts: Vec<Part>,
}

/// Admits a production only if the number of names of a kind that are in scope lies in a range.
struct Guard {
    kind: String,
    count: std::ops::Range<usize>,
}

enum Part {
    /// May hold the placeholders `@`, `<depth>`, `<random>` and `<random64>`.
    Text(String),
    OneOf(Vec<String>),
    /// A name in scope. Within one production, parts with equal `kind` and `pick` get the same name.
    Name {
        kind: String,
        pick: Option<char>,
    },
    Hole(Hole),
}

struct Hole {
    sort: String,
    /// Filled with as many phrases as its budget allows.
    repeated: bool,
    /// A budget of its own, in place of a share of the production's.
    budget: Option<usize>,
    scope: Vec<ScopeChange>,
}

enum ScopeChange {
    Bind { kind: String, name: String },
    Hide { kind: String },
}

impl Grammar {
    fn sort(&self, name: &str) -> &Sort {
        self.sorts.get(name).unwrap_or_else(|| panic!("the grammar has no sort `{name}`"))
    }
}

impl Production {
    fn holes(&self) -> impl Iterator<Item = &Hole> {
        self.parts.iter().filter_map(|part| match part {
            Part::Hole(hole) => Some(hole),
            _ => None,
        })
    }
}
