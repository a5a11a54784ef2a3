//! The checker rejects a correct allocation once a fault is seeded in it.

use super::{all_registers, allocate_and_check, check};
use crate::regalloc::{
    Allocation, Block, Content, Edit, Function, Inst, Location, Operand, Reference, Reg, Safepoint, StateId,
    VReg,
};

/// A register that none of the small programs here is given.
const IDLE: Reg = Reg::general(26);

#[track_caller]
fn assert_rejected(function: &Function, fault: impl FnOnce(&mut Allocation), complaint: &str) {
    let mut allocation = allocate_and_check(function, &all_registers());
    fault(&mut allocation);
    let error = check(function, &all_registers(), &allocation).unwrap_err().to_string();
    assert!(error.contains(complaint), "{error}");
}

impl Allocation {
    fn remove_edit(&mut self, index: usize) {
        self.edits.remove(index);
        self.edit_starts.iter_mut().filter(|start| **start as usize > index).for_each(|start| *start -= 1);
    }

    fn registers_mut(&mut self, function: &Function, inst: Inst) -> &mut [Reg] {
        &mut self.registers[function.insts[inst.index()].operands.start as usize..]
    }

    fn forget_references(&mut self) {
        self.maps.iter_mut().for_each(|map| map.references = 0..0);
    }
}

/// An object (%0) and two numbers (%1 and %2) outlive a call, whose state names just the numbers.
fn across_a_call() -> Function {
    let mut f = Function::default();
    f.start_block(1.0, &[]);
    let values = [Content::Oop, Content::Int, Content::Int].map(|content| f.compute(content, &[]));
    f.call(&[], &values[1..]);
    let result = f.compute(Content::Int, &values);
    f.finish_with(result);
    f
}

/// An object (%0) outlives a safepoint in its register.
fn across_a_safepoint(kind: fn(StateId) -> Safepoint, is_in_state: bool) -> Function {
    let mut f = Function::default();
    f.start_block(1.0, &[]);
    let object = f.compute(Content::Oop, &[]);
    f.safepoint(kind, if is_in_state { std::slice::from_ref(&object) } else { &[] });
    f.finish_with(object);
    f
}

/// i1 makes %1 from %0.
fn one_instruction(def: fn(VReg) -> Operand) -> Function {
    let mut f = Function::default();
    f.start_block(1.0, &[]);
    let (input, result) = (f.compute(Content::Int, &[]), f.value(Content::Int));
    f.push(&[def(result), Operand::read(input)]);
    f.finish_with(result);
    f
}

#[test]
fn a_reference_left_out_of_a_map_is_lost() {
    assert_rejected(&across_a_call(), Allocation::forget_references, "%0 should be in");
    let poll = across_a_safepoint(Safepoint::Resume, false);
    assert_rejected(&poll, Allocation::forget_references, "%0 should be in");
}

#[test]
fn a_derived_pointer_does_not_outlive_a_poll() {
    let mut f = Function::default();
    f.start_block(1.0, &[]);
    let pointer = f.derived_pointer();
    f.push(&[Operand::def(pointer)]);
    f.safepoint(Safepoint::Resume, &[]);
    f.finish_with(pointer);
    let allocation = super::allocate(&f, &all_registers()).unwrap();
    let error = check(&f, &all_registers(), &allocation).unwrap_err().to_string();
    assert!(error.contains("goes stale"), "{error}");
}

#[test]
fn an_exit_must_list_the_references_of_its_state() {
    let guard = across_a_safepoint(Safepoint::Exit, true);
    assert_rejected(&guard, Allocation::forget_references, "the map leaves out");
}

#[test]
fn a_map_lists_only_references_and_at_their_width() {
    let f = across_a_call();
    assert_rejected(&f, |a| a.references[0].location = a.locations[0], "the map leaves that out");
    assert_rejected(&f, |a| a.references[0].narrow = true, "a narrow oop that a map lists should be in");
    let list_a_number = |a: &mut Allocation| {
        a.references.push(Reference { location: a.locations[0], narrow: false });
        a.maps[0].references.end += 1;
    };
    assert_rejected(&f, list_a_number, "an oop that a map lists should be in");
}

#[test]
fn a_safepoint_needs_a_map() {
    assert_rejected(&across_a_call(), |a| a.map_ids.fill(None), "has the map None");
}

#[test]
fn a_state_value_in_the_wrong_slot() {
    assert_rejected(&across_a_call(), |a| a.locations.swap(0, 1), "%1 should be in");
}

#[test]
fn a_state_value_in_a_clobbered_register() {
    let f = across_a_call();
    let fault = |a: &mut Allocation| a.locations[0] = Location::Register(a.registers(&f, Inst(1))[0]);
    assert_rejected(&f, fault, "%1 should be in Register");
}

#[test]
fn a_missing_spill_or_reload() {
    let f = across_a_call();
    let edits = allocate_and_check(&f, &all_registers()).edits;
    assert_eq!(edits.iter().filter(|edit| matches!(edit, Edit::Spill { .. })).count(), 3);
    for index in 0..edits.len() {
        assert_rejected(&f, |a| a.remove_edit(index), "should be in");
    }
}

#[test]
fn a_slot_beyond_the_frame() {
    assert_rejected(&across_a_call(), |a| a.slot_count -= 1, "is not the allocator's to use");
}

#[test]
fn a_use_in_the_wrong_register() {
    let f = one_instruction(Operand::def);
    assert_rejected(&f, |a| a.registers_mut(&f, Inst(1))[1] = IDLE, "%0 should be in Register(x26)");
    assert_rejected(&f, |a| a.registers_mut(&f, Inst(1))[1] = Reg::float(0), "%0 cannot be in v0");
    assert_rejected(&f, |a| a.registers_mut(&f, Inst(1))[1] = Reg::general(28), "%0 cannot be in x28");
}

#[test]
fn a_def_that_breaks_its_constraint() {
    let fixed = one_instruction(|value| Operand::def(value).fixed(Reg::general(3)));
    assert_rejected(&fixed, |a| a.registers_mut(&fixed, Inst(1))[0] = IDLE, "but must be in x3");
    let reusing = one_instruction(|value| Operand::def(value).reusing(1));
    assert_rejected(&reusing, |a| a.registers_mut(&reusing, Inst(1))[0] = IDLE, "is in x26 but must be");
    let early = one_instruction(Operand::early_def);
    assert_rejected(&early, |a| a.registers_mut(&early, Inst(1)).copy_within(1..2, 0), "overlap");
}

#[test]
fn a_missing_move_on_a_back_edge() {
    let mut f = Function::default();
    f.start_block(1.0, &[]);
    let initial = [(); 2].map(|()| f.compute(Content::Int, &[]));
    f.jump(Block(1), &initial);
    let [a, b] = [(); 2].map(|()| f.value(Content::Int));
    f.start_block(10.0, &[a, b]);
    f.consume(a);
    f.consume(b);
    f.jump(Block(1), &[b, a]);
    for index in 0..3 {
        assert_rejected(&f, |allocation| allocation.remove_edit(index), "should be in");
    }
}

#[test]
fn a_copy_from_the_previous_trip() {
    let mut f = Function::default();
    f.start_block(1.0, &[]);
    f.jump(Block(1), &[]);
    f.start_block(10.0, &[]);
    let value = f.compute(Content::Int, &[]);
    f.call(&[], &[]);
    f.consume(value);
    f.jump(Block(1), &[]);
    // The spill comes before the def, and so stores what the reload of the last trip left in the register.
    let spill_early = |a: &mut Allocation| {
        assert!(matches!(a.edits_before(Inst(2)), [Edit::Spill { .. }]));
        a.edit_starts[2] += 1;
    };
    assert_rejected(&f, spill_early, "%0 should be in");
}

#[test]
fn a_merge_reached_by_a_branch_is_malformed() {
    let mut f = Function::default();
    f.start_block(1.0, &[]);
    let condition = f.compute(Content::Int, &[]);
    f.branch(condition, [1, 2]);
    f.start_block(0.5, &[]);
    f.jump(Block(2), &[]);
    f.start_block(1.0, &[]);
    f.finish_with(condition);
    let error = check(&f, &all_registers(), &Allocation::default()).unwrap_err();
    assert_eq!(error.to_string(), "the edge from b0 to b2 must be a jump");
}
