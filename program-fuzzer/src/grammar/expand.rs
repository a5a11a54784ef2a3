//! Draws a random phrase from a grammar.
//!
//! Each phrase gets a budget of fragments and shares it among its holes, which is what ends the recursion and keeps
//! programs near one size.
//!
//! A fault often needs two or three rare productions to meet, which they seldom do if every program has the same mix.
//! So half of the programs have weights of their own, in which a few productions are common and many are scarce. This
//! is known as swarm testing.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{Grammar, Hole, Part, Production, ScopeChange};
use crate::fragment::{Fragment, Piece};

/// The budget below which a repeated hole is not worth opening.
const LEAST_REPETITION: usize = 4;

/// The names in scope, each with its kind.
type Scope = Vec<(&'static str, String)>;

impl Grammar {
    /// A phrase of the sort `program`.
    pub(crate) fn generate(&'static self, seed: u64) -> Fragment {
        let mut rng = Rng::with_seed(seed);
        let swarm = rng.bool().then(|| rng.u64(..));
        let mut expander = Expander { grammar: self, rng, swarm, fragments: 0 };
        expander.phrase("program", usize::MAX, &Scope::new(), 0)
    }

    /// The least budget that fills the holes of a production.
    pub(super) fn need(&self, production: &Production) -> usize {
        let sharing = production.holes().filter(|hole| self.appetite(hole) > 0);
        let shared: usize = sharing.map(|hole| if hole.repeated { LEAST_REPETITION } else { 1 }).sum();
        shared.max(production.holes().any(|hole| hole.budget.is_some()).into())
    }

    /// A hole's claim on the budget of its production.
    fn appetite(&self, hole: &Hole) -> usize {
        if hole.budget.is_some() { 0 } else { self.sort(&hole.sort).size }
    }
}

struct Expander {
    grammar: &'static Grammar,
    rng: Rng,
    /// The seed of this program's own weights, if it has any.
    swarm: Option<u64>,
    fragments: u32,
}

impl Expander {
    fn phrase(&mut self, sort: &'static str, budget: usize, scope: &Scope, depth: usize) -> Fragment {
        let budget = budget.min(self.grammar.sort(sort).size);
        let production = self.choose(sort, budget, scope);
        let appetites: usize = production.holes().map(|hole| self.grammar.appetite(hole)).sum();
        let mut fragment = self.empty(sort);
        let mut picked = BTreeMap::new();
        for part in &production.parts {
            let piece = match part {
                Part::Text(text) => Piece::Text(self.fill(text, fragment.id, depth)),
                Part::OneOf(words) => {
                    let word = &words[self.rng.usize(..words.len())];
                    Piece::Text(self.fill(word, fragment.id, depth))
                }
                Part::Name { kind, pick } => {
                    let name = picked.entry((kind, pick)).or_insert_with(|| self.pick_name(kind, scope));
                    fragment.uses.push(name.clone());
                    Piece::Text(name.clone())
                }
                Part::Hole(hole) => {
                    let share = budget.saturating_sub(1) * self.grammar.appetite(hole) / appetites.max(1);
                    // Less than its parent's, so that the recursion ends whatever the weights are.
                    let share = hole.budget.map_or(share, |own| own.min(budget.saturating_sub(1)));
                    let inner = self.enter(hole, scope, &mut fragment, depth);
                    let expand = if hole.repeated { Self::repetition } else { Self::phrase };
                    Piece::Child(expand(self, &hole.sort, share, &inner, depth + 1))
                }
            };
            fragment.pieces.push(piece);
        }
        fragment
    }

    /// A run of phrases. It has their sort, so the reducer can drop it or keep one member.
    fn repetition(&mut self, sort: &'static str, budget: usize, scope: &Scope, depth: usize) -> Fragment {
        let mut run = self.empty(sort);
        let mut left = budget.max(LEAST_REPETITION);
        while left >= LEAST_REPETITION {
            let phrase = self.phrase(sort, left, scope, depth);
            left = left.saturating_sub(phrase.size());
            run.pieces.extend([Piece::Child(phrase), Piece::Text("\n".to_owned())]);
        }
        run
    }

    fn empty(&mut self, sort: &'static str) -> Fragment {
        self.fragments += 1;
        let simplest = self.grammar.sort(sort).simplest.as_deref();
        Fragment { id: self.fragments, sort, simplest, binds: vec![], uses: vec![], pieces: vec![] }
    }

    /// Picks by weight among the productions that fit the budget, or else among the smallest.
    fn choose(&mut self, sort: &str, budget: usize, scope: &Scope) -> &'static Production {
        let grammar = self.grammar;
        let productions = grammar.sort(sort).productions.iter();
        let mut fitting: Vec<_> = productions.filter(|production| admits(scope, production)).collect();
        let least = fitting.iter().map(|production| production.need).min();
        let least = least.unwrap_or_else(|| panic!("no production of `{sort}` applies in {scope:?}"));
        fitting.retain(|production| production.need <= least.max(budget));
        // The kinds of program keep their shares.
        let swarm = if sort == "program" { None } else { self.swarm };
        let mut ticket =
            self.rng.u32(..fitting.iter().map(|production| weight(production, swarm)).sum::<u32>());
        for production in fitting {
            match ticket.checked_sub(weight(production, swarm)) {
                Some(rest) => ticket = rest,
                None => return production,
            }
        }
        unreachable!("the ticket is below the sum of the weights")
    }

    fn pick_name(&mut self, kind: &str, scope: &Scope) -> String {
        let names: Vec<_> = names(scope, kind).collect();
        names[self.rng.usize(..names.len())].clone()
    }

    /// The scope inside a hole of `parent`.
    fn enter(&mut self, hole: &'static Hole, outer: &Scope, parent: &mut Fragment, depth: usize) -> Scope {
        let mut scope = outer.clone();
        for change in &hole.scope {
            match change {
                ScopeChange::Hide { kind } => scope.retain(|(other, _)| other != kind),
                ScopeChange::Bind { kind, name } => {
                    let name = self.fill(name, parent.id, depth);
                    parent.binds.push(name.clone());
                    scope.push((kind, name));
                }
            }
        }
        scope
    }

    fn fill(&mut self, text: &str, id: u32, depth: usize) -> String {
        text.replace('@', &id.to_string())
            .replace("<depth>", &depth.to_string())
            .replace("<random>", &self.rng.i32(..).to_string())
            .replace("<random64>", &self.rng.i64(..).to_string())
    }
}

fn weight(production: &Production, swarm: Option<u64>) -> u32 {
    let Some(seed) = swarm else { return production.weight };
    let factor = match Rng::with_seed(seed ^ production.number).u8(..16) {
        0 => 100,
        1..8 => 6,
        _ => 1,
    };
    production.weight * factor
}

fn names<'a>(scope: &'a Scope, kind: &'a str) -> impl Iterator<Item = &'a String> {
    scope.iter().filter(move |(other, _)| *other == kind).map(|(_, name)| name)
}

fn admits(scope: &Scope, production: &Production) -> bool {
    production.guards.iter().all(|guard| guard.count.contains(&names(scope, &guard.kind).count()))
        && production.parts.iter().all(|part| match part {
            Part::Name { kind, .. } => names(scope, kind).next().is_some(),
            _ => true,
        })
}
