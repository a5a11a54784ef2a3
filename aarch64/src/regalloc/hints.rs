//! The register in which each value would save a move.

use super::operand::Constraint;
use super::{Function, Reg, VReg};

#[derive(Clone, Copy)]
enum Hint {
    None,
    Register(Reg),
    /// The register of the block parameter or def that the value turns into.
    Like(VReg),
}

pub(super) struct Hints {
    /// What the most frequent use that cares wants, and that frequency.
    hints: Vec<(Hint, f32)>,
    /// The register that each value was given, to which it should return after a reload.
    assigned: Vec<Option<Reg>>,
}

impl Hints {
    pub(super) fn new(function: &Function) -> Hints {
        let mut hints = vec![(Hint::None, -1.0); function.values.len()];
        for block in function.blocks() {
            let frequency = function.frequency(block);
            let mut hint = |value: VReg, hint| {
                if frequency > hints[value.index()].1 {
                    hints[value.index()] = (hint, frequency);
                }
            };
            for inst in function.insts(block) {
                let operands = function.operands(inst);
                for operand in operands {
                    match operand.constraint {
                        Constraint::Fixed(reg) if operand.is_use() => {
                            hint(operand.value, Hint::Register(reg))
                        }
                        Constraint::Reuse(index) | Constraint::Prefer(index) => {
                            hint(operands[index as usize].value, Hint::Like(operand.value));
                        }
                        Constraint::Fixed(_) | Constraint::Any => {}
                    }
                }
            }
            if let &[target] = function.successors(block) {
                for (&argument, &parameter) in
                    function.arguments(block).iter().zip(function.parameters(target))
                {
                    hint(argument, Hint::Like(parameter));
                }
            }
        }
        Hints { hints, assigned: vec![None; function.values.len()] }
    }

    pub(super) fn preferred(&self, mut value: VReg) -> Option<Reg> {
        // Chains of parameters can be long or circular.
        const MAX_STEPS: usize = 6;
        for _ in 0..MAX_STEPS {
            match (self.assigned[value.index()], self.hints[value.index()].0) {
                (Some(reg), _) | (None, Hint::Register(reg)) => return Some(reg),
                (None, Hint::Like(other)) => value = other,
                (None, Hint::None) => break,
            }
        }
        None
    }

    /// Records where `value` lives, and draws the other arguments of the same parameter there.
    pub(super) fn settle(&mut self, value: VReg, reg: Reg) {
        self.assigned[value.index()] = Some(reg);
        if let Hint::Like(other) = self.hints[value.index()].0
            && self.preferred(other).is_none()
        {
            self.assigned[other.index()] = Some(reg);
        }
    }
}
