//! Measures how much of a method its profile has reached. The parser leaves the rest to the interpreter.

use seaway_vm::bytecode::{self, Instruction};
use seaway_vm::{Bci, Body};

/// The bytes of bytecode that lie along edges of more than some probability, and so in no exception handler. `None` if
/// the method has no profile.
pub(super) fn reached_size(body: &Body, least: f32) -> Option<u32> {
    body.profile.as_ref()?;
    let instructions = bytecode::decode(&body.code).ok()?;
    let mut is_reached = vec![false; instructions.len()];
    let (mut pending, mut size): (Vec<Bci>, u32) = (vec![0], 0);
    while let Some(bci) = pending.pop() {
        let index = instructions.binary_search_by_key(&bci, |instruction| instruction.0).ok()?;
        if std::mem::replace(&mut is_reached[index], true) {
            continue;
        }
        let next = instructions.get(index + 1).map_or(body.code.len() as Bci, |next| next.0);
        size += next - bci;
        let probabilities = body.profile_at(bci).map_or(&[][..], |profile| &profile.probabilities);
        let was_taken = |edge: usize| probabilities.get(edge).is_none_or(|&taken| taken > least);
        match &instructions[index].1 {
            &Instruction::IfCompare(.., target) | &Instruction::IfZero(.., target) => {
                pending.extend(was_taken(0).then_some(target));
                pending.extend(probabilities.first().is_none_or(|taken| 1.0 - taken > least).then_some(next));
            }
            Instruction::Switch(switch) => {
                let targets = switch.cases.iter().map(|case| case.1).chain([switch.default]);
                pending.extend(targets.enumerate().filter(|edge| was_taken(edge.0)).map(|edge| edge.1));
            }
            other => pending.extend(other.targets().chain(other.falls_through().then_some(next))),
        }
    }
    Some(size)
}
