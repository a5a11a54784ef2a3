//! The blocks that typeflow found, with the types at the entry of each.

use seaway_vm::Bci;

use super::{class_name, joined, local_name};
use crate::typeflow::{FlowBlockId, SlotType, Typeflow};

pub(crate) fn typeflow(flow: &Typeflow) -> String {
    let mut text = String::new();
    for (id, block) in flow.blocks.iter().skip(1) {
        let start = flow.start_of(id);
        let end = flow.code.bci_after(flow.code.runs[block.run].instructions.end - 1);
        let successors = joined(block.successors.iter().map(|successor| label(successor.1)), " ");
        let notes = [
            (!successors.is_empty()).then(|| format!("-> {successors}")),
            block.cut_at.map(|bci| format!("cut at {bci}")),
            (flow.loops.depth(id) > 0).then(|| format!("depth {}", flow.loops.depth(id))),
            describe_header(flow, id, start),
        ];
        text += format!("{} @{start}..{end}  {}", label(id), joined(notes.into_iter().flatten(), ", "))
            .trim_end();

        let locals = block.entry.locals.iter().enumerate().filter(|(_, ty)| **ty != SlotType::Dead);
        let locals = locals.map(|(slot, &ty)| {
            format!("{}: {}", local_name(flow.code.body, slot, start), describe(flow, ty))
        });
        let stack = joined(
            block.entry.stack.iter().filter(|ty| **ty != SlotType::Dead).map(|&ty| describe(flow, ty)),
            ", ",
        );
        let extras = [
            (!stack.is_empty()).then(|| format!("stack [{stack}]")),
            (block.entry.locks > 0).then(|| format!("locks {}", block.entry.locks)),
        ];
        text += format!("\n    {}", joined(locals.chain(extras.into_iter().flatten()), ", ")).trim_end();
        text += "\n";
    }
    text
}

fn label(block: FlowBlockId) -> String {
    format!("T{}", block.0)
}

fn describe_header(flow: &Typeflow, block: FlowBlockId, bci: Bci) -> Option<String> {
    let Some(changes) = &flow.blocks[block].changes else {
        return flow.is_reentered(block).then(|| "irreducible loop".to_owned());
    };
    let live = changes.locals.ones().filter(|&slot| flow.blocks[block].entry.locals[slot] != SlotType::Dead);
    let others = [(changes.locks, "locks"), (changes.memory, "memory")].into_iter().filter(|other| other.0);
    let changed =
        live.map(|slot| local_name(flow.code.body, slot, bci)).chain(others.map(|other| other.1.to_owned()));
    Some(format!("loop changing {{{}}}", joined(changed, ", ")))
}

fn describe(flow: &Typeflow, ty: SlotType) -> String {
    match ty {
        SlotType::Null => "null".to_owned(),
        SlotType::Object(class) => class_name(flow.code.vm, class).to_owned(),
        SlotType::ReturnAddress(bci) => format!("return to {bci}"),
        primitive => primitive.kind().name().to_owned(),
    }
}
