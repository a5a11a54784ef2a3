//! Random well-formed programs with arbitrary control flow and every kind of operand.

use fastrand::Rng;

use crate::regalloc::{
    Block, Content, Function, Inst, Operand, Reg, RegClass, RegSet, Safepoint, StateId, VReg,
};

/// No instruction has more operands that are not fixed.
pub(super) const MAX_FREE_OPERANDS: u8 = 4;

const CONTENTS: [Content; 6] =
    [Content::Int, Content::Long, Content::Oop, Content::NarrowOop, Content::Float, Content::Double];

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) nodes: usize,
    /// How many values are candidates for use at any point.
    pub(super) variables: usize,
    pub(super) block_length: usize,
}

struct Generator {
    rng: Rng,
    function: Function,
    shape: Shape,
    /// Values whose definitions dominate the current point.
    available: Vec<VReg>,
    constants: [VReg; 6],
    state: Option<StateId>,
}

/// Builds a random graph of nodes. Each node is a block, followed by one for each edge if it has several.
pub(super) fn generate(mut rng: Rng, shape: Shape) -> Function {
    let targets = random_graph(&mut rng, shape.nodes);
    let dominators = immediate_dominators(&targets);
    let mut blocks = vec![0];
    for edges in &targets {
        blocks.push(blocks[blocks.len() - 1] + 1 + if edges.len() > 1 { edges.len() as u32 } else { 0 });
    }
    let mut function = Function::default();
    let constants = CONTENTS.map(|content| function.constant(content));
    let mut generator = Generator { rng, function, shape, available: Vec::new(), constants, state: None };
    let parameters: Vec<_> = (0..shape.nodes).map(|node| generator.parameters(node)).collect();
    let mut available_after: Vec<Vec<VReg>> = Vec::new();
    for (node, edges) in targets.iter().enumerate() {
        generator.available = available_after.get(dominators[node]).cloned().unwrap_or_default();
        generator.start_block(&parameters[node]);
        generator.body();
        available_after.push(generator.available.clone());
        let jump = |generator: &mut Generator, target: usize| {
            generator.jump(Block(blocks[target]), &parameters[target])
        };
        if let &[target] = &edges[..] {
            jump(&mut generator, target);
            continue;
        }
        let catches = edges.len() == 2 && generator.rng.u8(..3) == 0;
        generator.terminator(catches);
        generator.function.end_block(&(blocks[node] + 1..blocks[node + 1]).map(Block).collect::<Vec<_>>());
        for &target in edges {
            generator.available.clone_from(&available_after[node]);
            generator.start_block(&[]);
            if catches {
                generator.landing();
            }
            if generator.rng.bool() {
                generator.body();
            }
            jump(&mut generator, target);
        }
    }
    generator.function
}

/// The successors of each node. Every node has an earlier predecessor, and back edges go anywhere.
fn random_graph(rng: &mut Rng, nodes: usize) -> Vec<Vec<usize>> {
    let mut targets = vec![Vec::new(); nodes];
    for node in 1..nodes {
        targets[rng.usize(node.saturating_sub(2)..node)].push(node);
        if rng.bool() {
            targets[node].push(rng.usize(1..nodes));
        }
    }
    targets
}

fn immediate_dominators(targets: &[Vec<usize>]) -> Vec<usize> {
    let mut dominators = vec![usize::MAX; targets.len()];
    loop {
        let before = dominators.clone();
        for (source, edges) in targets.iter().enumerate() {
            for &target in edges {
                let (mut a, mut b) =
                    (source, if dominators[target] == usize::MAX { source } else { dominators[target] });
                while a != b {
                    (a, b) = (a.min(b), dominators[a.max(b)]);
                }
                dominators[target] = a;
            }
        }
        if dominators == before {
            return dominators;
        }
    }
}

impl Generator {
    fn parameters(&mut self, node: usize) -> Vec<VReg> {
        let count =
            if node == 0 || self.rng.u8(..4) == 0 { 0 } else { self.rng.usize(..=self.shape.variables / 2) };
        (0..count).map(|_| self.fresh()).collect()
    }

    fn start_block(&mut self, parameters: &[VReg]) {
        let frequency = [0.0, 0.001, 0.5, 1.0, 1.0, 10.0, 100.0][self.rng.usize(..7)];
        self.function.start_block(frequency, parameters);
        self.state = None;
        parameters.iter().for_each(|&parameter| self.offer(parameter));
    }

    fn jump(&mut self, target: Block, parameters: &[VReg]) {
        let arguments: Vec<_> = parameters.iter().map(|&parameter| self.existing_like(parameter)).collect();
        self.function.jump(target, &arguments);
    }

    fn body(&mut self) {
        for _ in 0..self.rng.usize(..=self.shape.block_length) {
            match self.rng.u8(..12) {
                0 => self.call(RegSet::ALL, true),
                1 => self.call(RegSet::C_CALLER_SAVED, true),
                2..=5 => self.macro_instruction(),
                _ => self.arithmetic(),
            }
        }
    }

    fn arithmetic(&mut self) {
        let (left, right) = (self.existing(), self.existing());
        let result = Operand::def(self.function.value(self.function.content(left)));
        let result = [result, result, result.reusing(1), result.preferring(2)][self.rng.usize(..4)];
        let inst = self.function.push(&[result, Operand::read(left), Operand::read(right)]);
        if self.rng.u8(..3) == 0 {
            self.make_safepoint(inst, Safepoint::Exit);
        }
        self.offer(result.value);
    }

    /// Any mixture of roles, some fixed, with a few clobbers.
    fn macro_instruction(&mut self) {
        let mut numbers = [0, 1, 2, 3, 4, 5];
        self.rng.shuffle(&mut numbers);
        let mut operands = Vec::new();
        for (index, &number) in numbers[..self.rng.usize(..=5)].iter().enumerate() {
            let operand = match self.rng.u8(..5) {
                0..=2 => Operand::read(self.existing()),
                3 => Operand::def(self.fresh()),
                _ => Operand::early_def(self.fresh()),
            };
            let is_fixed = index >= MAX_FREE_OPERANDS as usize || self.rng.u8(..3) == 0;
            operands.push(if is_fixed { self.fix(operand, number) } else { operand });
        }
        let inst = self.function.push(&operands);
        if self.rng.bool() {
            self.function.set_clobbers(inst, RegSet::of(Reg::general(numbers[5])) | Reg::general(10));
        }
        if self.rng.bool() {
            let kind = if self.rng.bool() { Safepoint::Resume } else { Safepoint::Exit };
            self.make_safepoint(inst, kind);
        }
        operands.iter().filter(|operand| !operand.is_use()).for_each(|def| self.offer(def.value));
    }

    fn call(&mut self, clobbers: RegSet, has_result: bool) {
        let mut operands = vec![Operand::read(self.existing())];
        for number in 0..self.rng.u8(..8) {
            let argument = Operand::read(self.existing());
            operands.push(self.fix(argument, number));
        }
        let result = has_result.then(|| self.fresh());
        operands.extend(result.map(|result| self.fix(Operand::def(result), 0)));
        let call = self.function.push(&operands);
        self.function.set_clobbers(call, clobbers);
        if clobbers == RegSet::ALL {
            self.make_safepoint(call, Safepoint::Resume);
        }
        result.into_iter().for_each(|result| self.offer(result));
    }

    fn terminator(&mut self, catches: bool) {
        if catches {
            self.call(RegSet::ALL, false);
        } else {
            let operands =
                [Operand::read(self.existing()), Operand::early_def(self.function.value(Content::Long))];
            self.function.push(&operands);
        }
    }

    fn landing(&mut self) {
        let result = self.fresh();
        let landing = self.function.push(&[self.fix(Operand::def(result), 0)]);
        self.function.set_landing(landing);
        self.offer(result);
    }

    fn make_safepoint(&mut self, inst: Inst, kind: fn(StateId) -> Safepoint) {
        let reused = if self.state.is_some() && self.rng.u8(..3) != 0 { self.state } else { None };
        let state = reused.unwrap_or_else(|| {
            let values: Vec<_> =
                (0..self.rng.usize(..=self.shape.variables)).map(|_| self.existing()).collect();
            self.function.state(&values)
        });
        self.state = Some(state);
        self.function.set_safepoint(inst, kind(state));
    }

    fn fix(&self, operand: Operand, number: u8) -> Operand {
        let is_general = self.function.class(operand.value) == RegClass::General;
        operand.fixed(if is_general { Reg::general(number) } else { Reg::float(number) })
    }

    fn fresh(&mut self) -> VReg {
        self.function.value(CONTENTS[self.rng.usize(..CONTENTS.len())])
    }

    fn offer(&mut self, value: VReg) {
        if self.available.len() >= self.shape.variables {
            self.available.swap_remove(self.rng.usize(..self.available.len()));
        }
        self.available.push(value);
    }

    fn existing(&mut self) -> VReg {
        let pool = if self.available.is_empty() || self.rng.u8(..8) == 0 {
            &self.constants[..]
        } else {
            &self.available
        };
        pool[self.rng.usize(..pool.len())]
    }

    fn existing_like(&mut self, model: VReg) -> VReg {
        let is_alike = |value: &&VReg| self.function.content(**value) == self.function.content(model);
        let pool: Vec<_> = self.available.iter().chain(&self.constants).filter(is_alike).collect();
        *pool[self.rng.usize(..pool.len())]
    }
}
