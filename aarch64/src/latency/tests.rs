//! Small runs, each of which could be faster if it broke one rule.

use rustc_hash::FxHashMap;
use seaway_compiler::ir::{Effects, Slice};

use super::dependences::{Dependences, Movable};
use super::list::Plan;
use super::model::{Timing, Unit, timing};
use super::pressure::{Pressure, use_counts};
use crate::asm::Cell;
use crate::machine::{Arithmetic, Instruction, MemoryOperand};
use crate::regalloc::{Content, Function, Operand, VReg};

const PLENTY: i32 = 20;

struct Run {
    function: Function,
    instructions: Vec<Movable>,
    parameters: FxHashMap<VReg, VReg>,
    /// A parameter of the block.
    counter: VReg,
}

impl Run {
    fn new() -> Run {
        let mut function = Function::default();
        let counter = function.value(Content::Int);
        function.start_block(1.0, &[counter]);
        Run { function, instructions: Vec::new(), parameters: FxHashMap::default(), counter }
    }

    fn push(&mut self, timing: Timing, effects: Effects, inputs: &[VReg]) -> VReg {
        let result = self.function.value(Content::Int);
        let def = effects.writes.is_none().then(|| Operand::def(result));
        let operands: Vec<Operand> =
            def.into_iter().chain(inputs.iter().copied().map(Operand::read)).collect();
        self.instructions.push(Movable { inst: self.function.push(&operands), timing, effects });
        result
    }

    fn add(&mut self, inputs: &[VReg]) -> VReg {
        self.push(Timing { latency: 1, unit: Unit::Integer }, Effects::NONE, inputs)
    }

    fn load(&mut self) -> VReg {
        let mut effects = Effects::NONE;
        effects.reads = Some(Slice::ALL);
        self.push(Timing { latency: 4, unit: Unit::Memory }, effects, &[self.counter])
    }

    fn store(&mut self, value: VReg) {
        let mut effects = Effects::NONE;
        effects.writes = Some(Slice::ALL);
        self.push(Timing { latency: 1, unit: Unit::Memory }, effects, &[self.counter, value]);
    }

    /// Adds up some elements, each loaded just before its use.
    fn sum(&mut self, count: usize) -> VReg {
        let first = self.load();
        (1..count).fold(first, |sum, _| {
            let element = self.load();
            self.add(&[sum, element])
        })
    }

    fn dependences(&self) -> Dependences {
        Dependences::new(&self.function, &self.instructions, &self.parameters)
    }

    /// The old plan and the new.
    fn plans(&self, registers: i32) -> [Plan; 2] {
        let pressure = Pressure::new(&self.function, &self.instructions, &use_counts(&self.function));
        let graph = self.dependences();
        [Plan::unchanged(&graph, pressure.clone()), Plan::new(&graph, pressure, [registers; 2])]
    }
}

#[test]
fn loads_go_ahead_of_the_uses_of_earlier_ones() {
    let mut run = Run::new();
    run.sum(4);
    let [old, new] = run.plans(PLENTY);
    assert_eq!(new.order, [0, 1, 3, 5, 2, 4, 6]);
    assert_eq!([old.cycles, new.cycles], [13, 7]);
}

#[test]
fn loads_go_only_as_far_ahead_as_there_are_registers() {
    let mut run = Run::new();
    run.sum(12);
    let ([old, free], [_, tight]) = (run.plans(PLENTY), run.plans(5));
    assert!(free.peak[0] > 5 && tight.peak[0] <= 5);
    assert!(tight.cycles < old.cycles);
}

#[test]
fn a_load_stays_behind_a_store_that_may_alias() {
    let mut run = Run::new();
    for _ in 0..2 {
        let element = run.load();
        run.store(element);
    }
    assert_eq!(run.plans(PLENTY)[1].order, [0, 1, 2, 3]);
}

#[test]
fn a_counter_is_stepped_only_after_its_last_use() {
    let mut run = Run::new();
    let element = run.load();
    run.store(element);
    let next = run.add(&[run.counter]);
    assert_eq!(run.plans(PLENTY)[1].order, [0, 2, 1]);
    run.parameters.insert(next, run.counter);
    assert_eq!(run.plans(PLENTY)[1].order, [0, 1, 2]);
}

#[test]
fn a_recurrence_counts_only_what_the_next_trip_waits_for() {
    let mut run = Run::new();
    run.sum(3);
    let link = run.load();
    let next = run.add(&[link]);
    run.parameters.insert(next, run.counter);
    assert_eq!(run.dependences().recurrence(), 5);
}

#[test]
fn what_orders_memory_or_depends_on_the_last_safepoint_never_moves() {
    let plain = MemoryOperand::at(Cell::INT, 16);
    let volatile = MemoryOperand { is_volatile: true, ..plain };
    assert!(timing(Instruction::Load(plain)).is_some());
    let fixed = [
        Instruction::Load(volatile),
        Instruction::Store(volatile),
        Instruction::LoadReference(plain),
        Instruction::Compute(Arithmetic::Colour),
        Instruction::StoreBarrier,
        Instruction::Poll,
    ];
    assert!(fixed.into_iter().all(|instruction| timing(instruction).is_none()));
}
