//! Tells the VM where a safepoint's values are: for deoptimisation, and for the collector.

use seaway_compiler::ir::{ObjectCell, ObjectShape};
use seaway_vm::code::{self, DebugInfo, Frame, Lock, Reference, StateIndex, Value, VirtualObject};

use super::{AllocatedMethod, Emitter};
use crate::machine::Selected;
use crate::regalloc::{Location, MapId};
use crate::states::{Meaning, State};

impl Emitter<'_> {
    /// The debug info of the current instruction.
    pub(super) fn state(&mut self) -> StateIndex {
        let map = self.method.allocation.map(self.inst).expect("a safepoint");
        let selected = self.selected();
        *self.state_indices[map.index()].get_or_insert_with(|| {
            self.states.push(self.method.describe(selected, map));
            self.states.len() as StateIndex - 1
        })
    }
}

impl AllocatedMethod<'_> {
    fn describe(&self, selected: &Selected, map: MapId) -> DebugInfo {
        let graph = self.graph;
        let mut locations = self.allocation.state_locations(map).iter();
        let parts = State::new(graph, selected.state.expect("a safepoint"));
        let mut deferred_slots = 0..;
        let mut value_of = |node| match parts.meaning(node) {
            Meaning::Constant(constant) => Value::Constant(constant),
            Meaning::Virtual(shape) => {
                Value::Virtual(parts.objects.iter().take_while(|it| it.0 != shape).count() as u32)
            }
            Meaning::Variable(node) => {
                let location = match self.program.deferred.recipe(graph, node).filter(|_| selected.traps()) {
                    Some(recipe) => {
                        locations.by_ref().take(recipe.operands(graph).count()).for_each(drop);
                        code::Location::Stack(
                            self.frame.deferred(deferred_slots.next().expect("there is no last")),
                        )
                    }
                    None => self.locate(*locations.next().expect("selection registered the same values")),
                };
                Value::At(location, graph.ty(node).value_kind().expect("a value"))
            }
        };
        let mut info = DebugInfo::default();
        let slots =
            parts.frames.iter().map(|(layout, _)| usize::from(layout.locals) + usize::from(layout.stack));
        info.values.reserve_exact(slots.sum());
        info.frames.reserve_exact(parts.frames.len());
        for &(shape, values) in &parts.objects {
            let ObjectShape { class, array_length, ref cells, box_cache, .. } = graph.shapes[shape];
            let key = |cell: &ObjectCell| {
                if array_length.is_some() { cell.index } else { graph.slices[cell.slice].offset }
            };
            let values = cells.iter().map(key).zip(values.iter().map(|&value| value_of(value))).collect();
            info.objects.push(VirtualObject { class, array_length, is_box: box_cache.is_some(), values });
        }
        for &(layout, values) in &parts.frames {
            let (live, owners) = values.split_at(layout.slots.len());
            let first = info.values.len();
            info.values.resize(first + usize::from(layout.locals) + usize::from(layout.stack), Value::Dead);
            for (&slot, &node) in layout.slots.iter().zip(live) {
                info.values[first + slot as usize] = value_of(node);
            }
            for (number, &owner) in owners.iter().enumerate() {
                let (owner, slot) = (value_of(owner), self.frame.lock(info.locks.len() as u16));
                let eliminated =
                    matches!(owner, Value::Virtual(_)) || (number == 0 && layout.elides_method_lock);
                info.locks.push(Lock { owner, slot, eliminated });
            }
            info.frames.push(Frame {
                method: graph.scopes[layout.position.scope].method,
                bci: layout.position.bci,
                resume: layout.resume,
                locals: layout.locals,
                stack: layout.stack,
                locks: layout.locks,
            });
        }
        let references = self.allocation.references(map).iter();
        info.references = references
            .map(|it| Reference { location: self.locate(it.location), narrow: it.narrow })
            .collect();
        info
    }

    fn locate(&self, location: Location) -> code::Location {
        match location {
            Location::Register(reg) => code::Location::Register(reg.into()),
            Location::Slot(slot) => code::Location::Stack(self.frame.spill(slot)),
            Location::Constant(_) => unreachable!("a state's constants are not registered"),
        }
    }
}
