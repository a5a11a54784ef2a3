//! The register in which each value would save a move.

use super::operand::Constraint;
use super::{Function, Reg, VReg};

#[derive(Clone, Copy)]
enum Wish {
    None,
    Register(Reg),
    /// The register of the block parameter or def that the value turns into.
    Like(VReg),
}

pub(super) struct Hints {
    /// What the most frequent use that cares wants, and that frequency.
    wishes: Vec<(Wish, f32)>,
    /// The register that each value was given, to which it should return after a reload.
    homes: Vec<Option<Reg>>,
}

impl Hints {
    pub(super) fn new(function: &Function) -> Hints {
        let mut wishes = vec![(Wish::None, -1.0); function.values.len()];
        for block in function.blocks() {
            let frequency = function.frequency(block);
            let mut wish = |value: VReg, wish| {
                if frequency > wishes[value.index()].1 {
                    wishes[value.index()] = (wish, frequency);
                }
            };
            for inst in function.insts(block) {
                let operands = function.operands(inst);
                for operand in operands {
                    match operand.constraint {
                        Constraint::Fixed(reg) if operand.is_use() => {
                            wish(operand.value, Wish::Register(reg))
                        }
                        Constraint::Reuse(index) | Constraint::Prefer(index) => {
                            wish(operands[index as usize].value, Wish::Like(operand.value));
                        }
                        Constraint::Fixed(_) | Constraint::Any => {}
                    }
                }
            }
            if let &[target] = function.successors(block) {
                for (&argument, &parameter) in
                    function.arguments(block).iter().zip(function.parameters(target))
                {
                    wish(argument, Wish::Like(parameter));
                }
            }
        }
        Hints { wishes, homes: vec![None; function.values.len()] }
    }

    pub(super) fn preferred(&self, mut value: VReg) -> Option<Reg> {
        // Chains of parameters can be long or circular.
        const MAX_STEPS: usize = 6;
        for _ in 0..MAX_STEPS {
            match (self.homes[value.index()], self.wishes[value.index()].0) {
                (Some(reg), _) | (None, Wish::Register(reg)) => return Some(reg),
                (None, Wish::Like(other)) => value = other,
                (None, Wish::None) => break,
            }
        }
        None
    }

    /// Records where `value` lives, and draws the other arguments of the same parameter there.
    pub(super) fn settle(&mut self, value: VReg, reg: Reg) {
        self.homes[value.index()] = Some(reg);
        if let Wish::Like(other) = self.wishes[value.index()].0
            && self.preferred(other).is_none()
        {
            self.homes[other.index()] = Some(reg);
        }
    }
}
