//! Tells the VM where a safepoint's values are: for deoptimisation, and for the collector.

use seaway_compiler::ir::NodeId;
use seaway_vm::code::{self, DebugInfo, Frame, Lock, Reference, StateIndex, Value};

use super::{Emitter, Method};
use crate::regalloc::{Location, MapId};
use crate::states;

impl Emitter<'_> {
    /// That of the current instruction.
    pub(super) fn state(&mut self) -> StateIndex {
        let map = self.method.allocation.map(self.inst).expect("a safepoint");
        let state = self.selected().state.expect("a safepoint");
        *self.state_indices[map.index()].get_or_insert_with(|| {
            self.states.push(self.method.describe(state, map));
            self.states.len() as StateIndex - 1
        })
    }
}

impl Method<'_> {
    fn describe(&self, state: NodeId, map: MapId) -> DebugInfo {
        let graph = self.graph;
        let mut locations = self.allocation.state_locations(map).iter();
        let mut value_of = |node| match states::constant(graph, node) {
            Some(constant) => Value::Constant(constant),
            None => {
                let location = self.locate(*locations.next().expect("selection registered the same values"));
                Value::At(location, graph.ty(node).value_kind().expect("a value"))
            }
        };
        let mut info = DebugInfo::default();
        for (layout, values) in states::frames(graph, state) {
            let (live, owners) = values.split_at(layout.slots.len());
            let first = info.values.len();
            info.values.resize(first + usize::from(layout.locals) + usize::from(layout.stack), Value::Dead);
            for (&slot, &node) in layout.slots.iter().zip(live) {
                info.values[first + slot as usize] = value_of(node);
            }
            for &owner in owners {
                let slot = self.frame.lock(info.locks.len() as u16);
                info.locks.push(Lock { owner: value_of(owner), slot, eliminated: false });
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
