//! Describes emitted code as far as the VM's controls ask.

use seaway_compiler::ir::{Graph, Op};
use seaway_compiler::schedule::Schedule;
use seaway_vm::commentary::{Commentary, Origin, Span};
use seaway_vm::controls::Controls;

use crate::Emitted;
use crate::listing::{self, HANDLERS, Note};

pub(crate) fn needs_notes(controls: &Controls) -> bool {
    controls.wants_positions || controls.wants_instructions
}

pub(crate) fn describe(graph: &Graph, schedule: &Schedule, emitted: &Emitted) -> Commentary {
    let (controls, mut commentary) = (graph.vm.controls(), Commentary::default());
    if needs_notes(controls) || controls.wants_decisions {
        commentary.scopes = graph.commentary_scopes();
    }
    if needs_notes(controls) {
        commentary.spans = spans(graph, &emitted.notes);
    }
    if controls.wants_decisions {
        commentary.decisions = graph.call_decisions();
    }
    if controls.wants_instructions {
        commentary.instructions = listing::instructions(graph, schedule, emitted);
    }
    commentary
}

fn spans(graph: &Graph, notes: &[(u32, Note)]) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let entry = Origin { scope: 0, bci: graph.request.osr_bci.unwrap_or(0) };
    let mut current = Some(entry);
    for &(offset, note) in notes {
        let next = match note {
            // A constant is shared by the whole graph, so its instructions count towards the user that follows.
            Note::Node(node) if matches!(graph.op(node), Op::Constant(_)) => None,
            Note::Node(node) => Some(graph.position_of(node).into()),
            Note::Section(_) => Some(entry),
            Note::Block(_) | Note::Spill => continue,
        };
        match (current, spans.last_mut()) {
            (Some(origin), Some(last)) if last.origin == origin => last.end = offset,
            (Some(origin), last) if offset > last.as_ref().map_or(0, |last| last.end) => {
                spans.push(Span { end: offset, origin })
            }
            _ => {}
        }
        if matches!(note, Note::Section(HANDLERS)) {
            break;
        }
        current = next;
    }
    spans
}
