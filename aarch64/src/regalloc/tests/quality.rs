//! Edits land where they run least.

use super::{all_registers, allocate_and_check, few_registers};
use crate::regalloc::{
    Allocation, Block, Content, Edit, Function, Location, Operand, Reg, RegSet, Safepoint, VReg,
};

const HOT: f32 = 1000.0;

fn edits_where(f: &Function, allocation: &Allocation, wanted: impl Fn(Block) -> bool) -> Vec<Edit> {
    let insts = f.blocks().filter(|&block| wanted(block)).flat_map(|block| f.insts(block));
    insts.flat_map(|inst| allocation.edits_before(inst)).copied().collect()
}

fn hot_edits(f: &Function, allocation: &Allocation) -> Vec<Edit> {
    edits_where(f, allocation, |block| f.frequency(block) >= HOT / 4.0)
}

/// How many of `edits` are moves, spills, reloads and rematerialisations.
fn census(edits: &[Edit]) -> [usize; 4] {
    let mut counts = [0; 4];
    for edit in edits {
        counts[match edit {
            Edit::Move { .. } => 0,
            Edit::Spill { .. } => 1,
            Edit::Reload { .. } => 2,
            Edit::Rematerialize { .. } => 3,
        }] += 1;
    }
    counts
}

impl Function {
    fn entered() -> Function {
        let mut f = Function::default();
        f.start_block(1.0, &[]);
        f
    }

    fn several(&mut self, content: Content, count: usize) -> Vec<VReg> {
        (0..count).map(|_| self.compute(content, &[])).collect()
    }

    /// The block that will be started after `skipped` others.
    fn upcoming(&self, skipped: u32) -> Block {
        Block(self.blocks().len() as u32 + skipped)
    }

    /// A loop that tests at the bottom and carries one value, which `body` updates. It returns the last one.
    fn repeat(&mut self, frequency: f32, first: VReg, body: impl FnOnce(&mut Self, VReg) -> VReg) -> VReg {
        let (header, carried) = (self.upcoming(0), self.value(self.content(first)));
        let outside = self.frequency(Block(header.0 - 1));
        self.jump(header, &[first]);
        self.start_block(frequency, &[carried]);
        let next = body(self, carried);
        self.branch(next, [self.upcoming(0).0, self.upcoming(1).0]);
        self.start_block(frequency - outside, &[]);
        self.jump(header, &[next]);
        self.start_block(outside, &[]);
        next
    }

    /// Runs `side` in the given share of the cases.
    fn sometimes(&mut self, share: f32, condition: VReg, side: impl FnOnce(&mut Self)) {
        let (merge, frequency) = (self.upcoming(2), self.frequency(Block(self.upcoming(0).0 - 1)));
        self.branch(condition, [merge.0 - 2, merge.0 - 1]);
        self.start_block(frequency * (1.0 - share), &[]);
        self.jump(merge, &[]);
        self.start_block(frequency * share, &[]);
        side(self);
        self.jump(merge, &[]);
        self.start_block(frequency, &[]);
    }

    fn fold(&mut self, first: VReg, values: &[VReg]) -> VReg {
        values.iter().fold(first, |sum, &value| self.compute(Content::Int, &[sum, value]))
    }
}

/// A hot loop around `body`, whose result the function returns.
fn hot_loop(mut f: Function, body: impl FnOnce(&mut Function, VReg) -> VReg) -> Function {
    let first = f.compute(Content::Int, &[]);
    let last = f.repeat(HOT, first, body);
    f.finish_with(last);
    f
}

#[test]
fn a_simple_loop_has_no_edits() {
    let mut f = Function::entered();
    let (array, limit) = (f.compute(Content::Oop, &[]), f.compute(Content::Int, &[]));
    let f = hot_loop(f, |f, index| {
        f.safepoint(Safepoint::Exit, &[array, limit, index]);
        let element = f.compute(Content::Int, &[array, index]);
        let next = f.fold(index, &[element, limit]);
        f.safepoint(Safepoint::Resume, &[array, limit, next]);
        next
    });
    let allocation = allocate_and_check(&f, &all_registers());
    assert_eq!(hot_edits(&f, &allocation), []);
    assert_eq!(allocation.slot_count(), 0);
}

#[test]
fn nested_loops_have_no_edits() {
    let mut f = Function::entered();
    let invariants = f.several(Content::Int, 6);
    let f = hot_loop(f, |f, outer| {
        let start = f.fold(outer, &invariants[..3]);
        let inner = f.repeat(100.0 * HOT, start, |f, inner| f.fold(inner, &invariants[2..]));
        f.fold(outer, &[inner])
    });
    assert_eq!(hot_edits(&f, &allocate_and_check(&f, &all_registers())), []);
}

#[test]
fn a_value_that_a_loop_does_not_use_waits_in_memory() {
    let mut f = Function::entered();
    let (invariants, bystanders) = (f.several(Content::Int, 3), f.several(Content::Int, 10));
    let last = f.repeat(HOT, bystanders[0], |f, carried| f.fold(carried, &invariants));
    let result = f.fold(last, &bystanders);
    f.finish_with(result);
    assert_eq!(hot_edits(&f, &allocate_and_check(&f, &few_registers(6))), []);
}

#[test]
fn values_that_only_states_name_never_win_a_register() {
    let mut f = Function::entered();
    let (invariants, named) = (f.several(Content::Int, 3), f.several(Content::Oop, 20));
    let f = hot_loop(f, |f, carried| {
        f.safepoint(Safepoint::Exit, &named);
        let next = f.fold(carried, &invariants);
        f.safepoint(Safepoint::Resume, &named);
        next
    });
    let allocation = allocate_and_check(&f, &few_registers(6));
    assert_eq!(hot_edits(&f, &allocation), []);
    assert_eq!(census(&allocation.edits)[2], 0, "nothing is reloaded");
}

#[test]
fn a_constant_in_a_state_is_never_made() {
    let mut f = Function::entered();
    let constant = f.constant(Content::Long);
    let guard = f.safepoint(Safepoint::Exit, &[constant]);
    f.end_block(&[]);
    let allocation = allocate_and_check(&f, &all_registers());
    assert_eq!(allocation.edits, []);
    assert_eq!(allocation.state_locations(allocation.map(guard).unwrap()), [Location::Constant(constant)]);
}

#[test]
fn a_cold_call_keeps_its_spills_out_of_the_loop() {
    let mut f = Function::entered();
    let invariants = f.several(Content::Oop, 5);
    let constant = f.constant(Content::Int);
    let f = hot_loop(f, |f, carried| {
        let partial = f.fold(carried, &invariants);
        f.sometimes(0.001, partial, |f| _ = f.call(&[partial], &[carried, invariants[0]]));
        f.fold(partial, &[carried, constant])
    });
    assert_eq!(hot_edits(&f, &allocate_and_check(&f, &all_registers())), []);
}

#[test]
fn a_hot_call_reloads_invariants_but_does_not_store_them() {
    let mut f = Function::entered();
    let invariants = f.several(Content::Int, 4);
    let f = hot_loop(f, |f, carried| {
        f.call(&[], &invariants);
        f.fold(carried, &invariants)
    });
    // The carried value makes the one round trip.
    assert_eq!(census(&hot_edits(&f, &allocate_and_check(&f, &all_registers()))), [0, 1, 5, 0]);
}

#[test]
fn values_cross_a_c_call_in_preserved_registers() {
    let mut f = Function::entered();
    let invariants = f.several(Content::Int, 4);
    let f = hot_loop(f, |f, carried| {
        let call = f.push(&[]);
        f.set_clobbers(call, RegSet::C_CALLER_SAVED);
        f.fold(carried, &invariants)
    });
    assert_eq!(hot_edits(&f, &allocate_and_check(&f, &all_registers())), []);
}

fn loop_with_constants(count: usize) -> Function {
    let mut f = Function::entered();
    let constants: Vec<_> = (0..count).map(|_| f.constant(Content::Int)).collect();
    hot_loop(f, |f, carried| f.fold(carried, &constants))
}

#[test]
fn constants_are_made_before_a_loop_that_has_room() {
    let f = loop_with_constants(12);
    let allocation = allocate_and_check(&f, &all_registers());
    assert_eq!(hot_edits(&f, &allocation), []);
    assert_eq!(census(&edits_where(&f, &allocation, |block| block == Block(0))), [0, 0, 0, 12]);
}

#[test]
fn constants_that_do_not_fit_are_made_again_and_never_stored() {
    let f = loop_with_constants(12);
    let allocation = allocate_and_check(&f, &few_registers(8));
    assert_eq!(census(&hot_edits(&f, &allocation)), [0, 0, 0, 7]);
    assert_eq!(allocation.slot_count(), 0);
}

#[test]
fn arguments_are_computed_in_their_registers() {
    let mut f = Function::entered();
    let arguments = f.several(Content::Int, 5);
    f.call(&arguments, &[]);
    let result = f.compute(Content::Int, &[]);
    f.finish_with(result);
    assert_eq!(allocate_and_check(&f, &all_registers()).edits, []);
}

#[test]
fn both_arms_of_a_diamond_compute_into_the_merge_register() {
    let mut f = Function::entered();
    let (input, merged) = (f.value(Content::Int), f.value(Content::Int));
    f.push(&[Operand::def(input).fixed(Reg::general(1))]);
    f.branch(input, [1, 2]);
    for frequency in [0.3, 0.7] {
        f.start_block(frequency, &[]);
        let arm = f.compute(Content::Int, &[input]);
        f.jump(Block(3), &[arm]);
    }
    f.start_block(1.0, &[merged]);
    let result = f.fold(merged, &[input]);
    f.finish_with(result);
    assert_eq!(allocate_and_check(&f, &all_registers()).edits, []);
}

#[test]
fn a_value_is_stored_once_for_many_calls_and_its_slot_is_reused() {
    let mut f = Function::entered();
    for _ in 0..10 {
        let value = f.compute(Content::Oop, &[]);
        for _ in 0..3 {
            f.sometimes(0.5, value, |f| _ = f.call(&[], &[]));
        }
        f.consume(value);
    }
    f.end_block(&[]);
    let allocation = allocate_and_check(&f, &all_registers());
    assert_eq!(census(&allocation.edits)[1], 10);
    assert_eq!(allocation.slot_count(), 1);
}

#[test]
fn guards_with_one_state_share_a_map() {
    let mut f = Function::entered();
    let object = f.compute(Content::Oop, &[]);
    let state = f.state(&[object]);
    let guards = [(); 2].map(|()| {
        let field = f.compute(Content::Int, &[object]);
        let guard = f.push(&[Operand::read(field)]);
        f.set_safepoint(guard, Safepoint::Exit(state));
        guard
    });
    f.finish_with(object);
    let allocation = allocate_and_check(&f, &all_registers());
    assert_eq!(allocation.map(guards[0]).unwrap(), allocation.map(guards[1]).unwrap());
}

#[test]
fn the_parameters_of_a_deep_nest_share_one_slot() {
    const DEPTH: u32 = 40;
    let mut f = Function::entered();
    let first = f.compute(Content::Int, &[]);
    let carried: Vec<VReg> = (0..DEPTH).map(|_| f.value(Content::Int)).collect();
    f.jump(Block(1), &[first]);
    // Each loop has a header, a block that enters the next loop, and an exit that closes the loop around it.
    for (level, &value) in (0..).zip(&carried) {
        f.start_block(HOT, &[value]);
        f.call(&[], &[]);
        let condition = f.compute(Content::Int, &[]);
        f.branch(condition, [2 * level + 2, 3 * DEPTH - level]);
        f.start_block(HOT, &[]);
        f.jump(Block(2 * (level + 1).min(DEPTH - 1) + 1), &[value]);
    }
    for level in (1..DEPTH).rev() {
        f.start_block(HOT, &[]);
        f.jump(Block(2 * level - 1), &[carried[level as usize]]);
    }
    f.start_block(1.0, &[]);
    f.finish_with(carried[0]);
    assert_eq!(allocate_and_check(&f, &all_registers()).slot_count(), 1);
}

#[test]
fn a_parameter_that_most_paths_have_in_memory_stays_there() {
    let mut f = Function::entered();
    let (old, merged) = (f.compute(Content::Int, &[]), f.value(Content::Int));
    f.call(&[], &[]);
    let new = f.compute(Content::Int, &[]);
    f.consume(new);
    f.end_block(&[Block(1), Block(2), Block(3)]);
    for (frequency, argument) in [(0.3, old), (0.3, old), (0.4, new)] {
        f.start_block(frequency, &[]);
        f.jump(Block(4), &[argument]);
    }
    f.start_block(1.0, &[merged]);
    f.call(&[], &[]);
    let result = f.fold(merged, &[new]);
    f.finish_with(result);
    let allocation = allocate_and_check(&f, &all_registers());
    let [_, _, reloads, _] = census(&edits_where(&f, &allocation, |block| block < Block(4)));
    assert_eq!(reloads, 0);
}
