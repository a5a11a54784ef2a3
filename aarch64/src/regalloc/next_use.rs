//! Where each value is next needed in a register. States need none, so they do not count.

use super::lists::Lists;
use super::{Function, Inst, VReg};

pub(super) struct NextUses {
    uses: Lists<Inst>,
    /// How many uses of each value lie behind.
    passed: Vec<u32>,
}

impl NextUses {
    pub(super) fn new(function: &Function) -> NextUses {
        let mut uses = Vec::with_capacity(function.operands.len());
        for block in function.blocks() {
            for inst in function.insts(block) {
                let reads = function.operands(inst).iter().filter(|operand| operand.is_use());
                uses.extend(reads.map(|operand| (operand.value.0, inst)));
            }
            // A constant argument is made straight in its parameter's place.
            let arguments = function.arguments(block).iter().filter(|&&value| !function.is_constant(value));
            uses.extend(arguments.map(|value| (value.0, function.terminator(block))));
        }
        NextUses { uses: Lists::group(function.values.len(), &uses), passed: vec![0; function.values.len()] }
    }

    /// The uses of `value` from `start` on in the linear order. `start` must never move back.
    pub(super) fn from(&mut self, start: Inst, value: VReg) -> &[Inst] {
        let uses = self.uses.get(value.index());
        let passed = &mut self.passed[value.index()];
        while uses.get(*passed as usize).is_some_and(|&inst| inst < start) {
            *passed += 1;
        }
        &uses[*passed as usize..]
    }
}
