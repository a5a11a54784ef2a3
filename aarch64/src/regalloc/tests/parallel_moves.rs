//! The edits for a parallel move leave each destination with what its source held, and touch nothing else.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::regalloc::parallel_move::{Move, MoveResolver};
use crate::regalloc::{Edit, Location, Reg, Slot, VReg};

const SLOTS: u32 = 6;

fn register(number: u8) -> Location {
    Location::Register(Reg::general(number))
}

fn slot(number: u32) -> Location {
    Location::Slot(Slot(number))
}

fn resolve(resolver: &mut MoveResolver, moves: &[Move]) -> Vec<Edit> {
    let mut edits = Vec::new();
    resolver.resolve(moves, &mut |edit| edits.push(edit));
    edits
}

/// For each place that the edits write, where its final content was at first.
fn origins(edits: &[Edit]) -> FxHashMap<Location, Location> {
    let mut origins = FxHashMap::default();
    for edit in edits {
        let (from, to) = edit.ends();
        origins.insert(to, *origins.get(&from).unwrap_or(&from));
    }
    origins
}

fn swap(a: Location, b: Location) -> [Move; 2] {
    [Move { from: a, to: b }, Move { from: b, to: a }]
}

/// A permutation of `places`, which is all cycles, with some of its moves dropped or given another source.
fn random_moves(rng: &mut Rng, places: &[Location]) -> Vec<Move> {
    let mut sources = places.to_vec();
    rng.shuffle(&mut sources);
    let disorder = rng.u8(..8);
    let mut moves = Vec::new();
    for (&from, &to) in sources.iter().zip(places) {
        match (rng.u8(..8) < disorder, rng.u8(..3)) {
            (false, _) => moves.push(Move { from, to }),
            (true, 0) => moves.push(Move { from: places[rng.usize(..places.len())], to }),
            (true, 1) => moves.push(Move { from: Location::Constant(VReg(rng.u32(..3))), to }),
            (true, _) => {}
        }
    }
    rng.shuffle(&mut moves);
    moves
}

#[test]
fn random_moves_happen_as_if_at_once() {
    let floats = (0..3).map(|number| Location::Register(Reg::float(number)));
    let mut places: Vec<_> = (0..6).map(register).chain(floats).chain((0..SLOTS).map(slot)).collect();
    // One resolver for all, since each call must leave it blank.
    let mut resolver = MoveResolver::new(SLOTS);
    for seed in 0..5000 {
        let mut rng = Rng::with_seed(seed);
        rng.shuffle(&mut places);
        let count = rng.usize(1..=places.len());
        let moves = random_moves(&mut rng, &places[..count]);
        let mut found = origins(&resolve(&mut resolver, &moves));
        found.remove(&Location::Register(Reg::SCRATCH));
        found.remove(&slot(SLOTS));
        let wanted = moves.iter().filter(|step| step.from != step.to).map(|step| (step.to, step.from));
        assert_eq!(found, wanted.collect(), "seed {seed}");
    }
}

#[test]
fn a_chain_takes_one_edit_for_each_move() {
    let moves: Vec<_> = (0..5).map(|n| Move { from: register(n), to: register(n + 1) }).collect();
    assert_eq!(resolve(&mut MoveResolver::new(0), &moves).len(), 5);
}

#[test]
fn a_cycle_of_registers_takes_one_edit_more() {
    let moves: Vec<_> = (0..5).map(|n| Move { from: register(n), to: register((n + 1) % 5) }).collect();
    let mut resolver = MoveResolver::new(0);
    assert_eq!(resolve(&mut resolver, &moves).len(), 6);
    assert_eq!(resolver.slot_count(), 0);
}

#[test]
fn only_a_cycle_between_slots_grows_the_frame() {
    let mut resolver = MoveResolver::new(2);
    resolve(&mut resolver, &swap(register(0), slot(0)));
    assert_eq!(resolver.slot_count(), 2);
    resolve(&mut resolver, &swap(slot(0), slot(1)));
    assert_eq!(resolver.slot_count(), 3);
}
