mod checker;
mod generator;
mod parallel_moves;
mod quality;

use seaway_compiler::Deadline;

use self::generator::{Shape, generate};
use super::{
    Allocation, Block, CheckError, Content, Function, Inst, Operand, OutOfRegisters, Reg, RegSet, Safepoint,
    StateId, VReg,
};

fn allocate(function: &Function, registers: &[Reg]) -> Result<Allocation, OutOfRegisters> {
    super::allocate(function, registers, Deadline::NONE)
}

fn check(function: &Function, registers: &[Reg], allocation: &Allocation) -> Result<(), CheckError> {
    super::check(function, registers, allocation, Deadline::NONE)
}

/// What the back end allocates from, argument registers last.
fn all_registers() -> Vec<Reg> {
    let general = (10..=17).chain(19..=26).chain(0..=7).map(Reg::general);
    general.chain((16..32).chain(0..16).map(Reg::float)).collect()
}

/// `count` registers of each class that no test fixes and that C calls preserve.
fn few_registers(count: u8) -> Vec<Reg> {
    (0..count).flat_map(|n| [Reg::general(19 + n), Reg::float(8 + n)]).collect()
}

fn allocate_and_check(function: &Function, registers: &[Reg]) -> Allocation {
    let allocation = allocate(function, registers).unwrap();
    check(function, registers, &allocation).unwrap();
    allocation
}

/// Shorthand for writing test programs.
impl Function {
    fn compute(&mut self, content: Content, inputs: &[VReg]) -> VReg {
        let result = self.value(content);
        let reads = inputs.iter().map(|&input| Operand::read(input));
        self.push(&std::iter::once(Operand::def(result)).chain(reads).collect::<Vec<_>>());
        result
    }

    fn consume(&mut self, value: VReg) {
        self.push(&[Operand::read(value)]);
    }

    fn safepoint(&mut self, kind: fn(StateId) -> Safepoint, state: &[VReg]) -> Inst {
        let (inst, state) = (self.push(&[]), self.state(state));
        self.set_safepoint(inst, kind(state));
        inst
    }

    fn call(&mut self, arguments: &[VReg], state: &[VReg]) -> Inst {
        let fixed = arguments.iter().zip(1..).map(|(&value, n)| Operand::read(value).fixed(Reg::general(n)));
        let (call, state) = (self.push(&fixed.collect::<Vec<_>>()), self.state(state));
        self.set_clobbers(call, RegSet::ALL);
        self.set_safepoint(call, Safepoint::Resume(state));
        call
    }

    fn branch(&mut self, condition: VReg, successors: [u32; 2]) {
        self.consume(condition);
        self.end_block(&successors.map(Block));
    }

    fn finish_with(&mut self, result: VReg) {
        self.push(&[Operand::read(result).fixed(Reg::general(0))]);
        self.end_block(&[]);
    }
}

#[test]
fn random_programs_pass_the_checker() {
    let mut with_fixed = few_registers(generator::MAX_FREE_OPERANDS);
    with_fixed.extend([Reg::general(1), Reg::general(0), Reg::float(0)]);
    let register_sets = [all_registers(), few_registers(generator::MAX_FREE_OPERANDS), with_fixed];
    let seeds = std::env::var("SEAWAY_FUZZ_SEEDS").map_or(1500, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut rng = fastrand::Rng::with_seed(seed);
        let shape =
            Shape { nodes: rng.usize(1..20), variables: rng.usize(1..70), block_length: rng.usize(1..12) };
        let function = generate(rng, shape);
        for registers in &register_sets {
            let allocation =
                allocate(&function, registers).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            check(&function, registers, &allocation).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        }
    }
}

#[test]
fn too_few_registers_is_an_error() {
    let mut f = Function::default();
    f.start_block(1.0, &[]);
    let inputs = [(); 3].map(|()| f.compute(Content::Int, &[]));
    let sum = f.compute(Content::Int, &inputs);
    f.finish_with(sum);
    assert_eq!(
        allocate(&f, &few_registers(2)).unwrap_err().to_string(),
        "too few registers for the operands of i3"
    );
}
