//! Where paths meet: regions, loop headers and their phis.
//!
//! A merge whose paths have all arrived is built at once, with phis only where they differ. A loop header, and any
//! merge in irreducible flow, is parsed before its last path arrives. It stays open, with a phi for whatever may differ.

use seaway_vm::Constant;
use seaway_vm::code::Resume;
use smallvec::SmallVec;

use super::path::{Memory, Path, Value};
use super::{Ended, Parser, Step};
use crate::ir::{Bound, NodeId, Op, Slice, Type};
use crate::typeflow::{FlowBlockId, SlotType};

/// How many trips a loop is thought to make, for want of a count.
const GUESSED_TRIPS: f32 = 10.0;

type Inputs = SmallVec<[NodeId; 8]>;

/// A merge that has been parsed, and that more paths may still join.
#[derive(Clone)]
pub(super) struct OpenMerge {
    node: NodeId,
    phis: Vec<(NodeId, Merged)>,
    /// The memory that every path must bring, if it has no phi.
    unchanged: Option<Memory>,
}

#[derive(Clone, Copy)]
enum Merged {
    Slot(usize),
    Lock(usize),
    Memory,
}

impl Parser<'_, '_> {
    pub(super) fn begin_block(&mut self) -> Step {
        let paths = std::mem::take(&mut self.waiting[self.block]);
        let paths = self.merge_in_groups(paths);
        self.merge(paths)?;
        if self.flow.is_reentered(self.block) {
            self.begin_loop()?;
        } else if self.stays_open(self.block) {
            self.open_merge(Op::Region);
        }
        Ok(())
    }

    /// Whether a block may be parsed before its last path arrives. In irreducible flow, a block that is reached only
    /// from behind is parsed late, and so are its edges to other merges.
    pub(super) fn stays_open(&self, block: FlowBlockId) -> bool {
        self.flow.is_reentered(block)
            || (self.flow.loops.is_irreducible && self.flow.blocks[block].predecessors.len() > 1)
    }

    /// The phis of an open merge take their types from typeflow, so each value that goes to one must know as much.
    pub(super) fn fit_to_phis(&mut self, block: FlowBlockId) {
        let entry = &self.flow.blocks[block].entry;
        for (slot, &ty) in entry.locals.iter().chain(&entry.stack).enumerate() {
            let Some(value) = self.path.frame.slots[slot] else { continue };
            let node = match ty {
                SlotType::Null => self.graph.constant(Constant::Null),
                SlotType::Object(class) if !self.graph.is_instance_of(value.node, class) => {
                    self.trust(value.node, Bound::of(self.vm, class))
                }
                _ => continue,
            };
            self.path.frame.slots[slot] = Some(Value { node, ..value });
        }
    }

    /// Continues on the merge of some paths, whose frames have one shape.
    pub(super) fn merge(&mut self, paths: impl IntoIterator<Item = Path>) -> Step {
        let mut others = paths.into_iter();
        self.path = others.next().ok_or(Ended)?;
        let others: SmallVec<[Path; 3]> = others.collect();
        if others.is_empty() {
            return Ok(());
        }
        let controls: Inputs = [&self.path].into_iter().chain(&others).map(|path| path.control).collect();
        let region = self.graph.add(Op::Region, &controls, Type::Void);
        for slot in 0..self.path.frame.slots.len() {
            self.path.frame.slots[slot] = self.merge_slot(region, slot, &others);
        }
        for lock in 0..self.path.frame.locks.len() {
            let owners: Inputs =
                [&self.path].into_iter().chain(&others).map(|path| path.frame.locks[lock]).collect();
            self.path.frame.locks[lock] = self.merge_nodes(region, &owners, None);
        }
        self.merge_memory(region, &others);
        self.path.control = region;
        self.path.checkpoint = None;
        self.path.frequency += others.iter().map(|path| path.frequency).sum::<f32>();
        Ok(())
    }

    fn merge_slot(&mut self, region: NodeId, slot: usize, others: &[Path]) -> Option<Value> {
        let first = self.path.frame.slots[slot]?;
        if others.iter().all(|path| path.frame.slots[slot] == Some(first)) {
            return Some(first);
        }
        let values = [&self.path].into_iter().chain(others).map(|path| path.frame.slots[slot]);
        let values: SmallVec<[Value; 8]> = values.collect::<Option<_>>()?;
        // Null has no class, so it agrees with any prediction.
        let mut predictions = values.iter().filter_map(|value| {
            let bound = self.graph.ty(value.node).bound()?;
            Some(value.predicted.or(bound.exact.then_some(bound.class)))
        });
        let predicted =
            predictions.next().flatten().filter(|&class| predictions.all(|other| other == Some(class)));
        let nodes: Inputs = values.iter().map(|value| value.node).collect();
        Some(Value { node: self.merge_nodes(region, &nodes, Some(slot)), predicted })
    }

    fn merge_nodes(&mut self, region: NodeId, nodes: &[NodeId], slot: Option<usize>) -> NodeId {
        let ty = self.graph.union_of(nodes.iter().copied());
        if let Some(constant) = ty.constant() {
            return self.graph.constant(constant);
        }
        if let Some(same) = self.graph.common_origin(region, nodes, ty) {
            return same;
        }
        let inputs: Inputs = [region].iter().chain(nodes).copied().collect();
        self.add_phi(&inputs, ty, slot)
    }

    /// A slice gets a phi only if it differs. If the bases differ, one phi stands for all slices until they are split.
    fn merge_memory(&mut self, region: NodeId, others: &[Path]) {
        let memories: SmallVec<[&Memory; 4]> =
            [&self.path].into_iter().chain(others).map(|path| &path.memory).collect();
        let mut slices: SmallVec<[Slice; 8]> = SmallVec::new();
        if memories.iter().all(|memory| memory.base == memories[0].base) {
            slices.extend(memories[1..].iter().flat_map(|memory| memories[0].differences(memory)));
            slices.sort_unstable();
            slices.dedup();
        } else {
            slices.push(Slice::ALL);
        }
        let mut merged = memories[0].clone();
        for slice in slices {
            let states = memories.iter().map(|memory| memory.read(self.graph, slice));
            let inputs: Inputs = [region].into_iter().chain(states).collect();
            let differs = inputs[2..].iter().any(|&state| state != inputs[1]);
            merged.write(
                slice,
                if differs { self.graph.add(Op::MemoryPhi(slice), &inputs, Type::Void) } else { inputs[1] },
            );
        }
        drop(memories);
        self.path.memory = merged;
    }

    fn begin_loop(&mut self) -> Step {
        let on_entry = self.state(Resume::Reexecute);
        self.append_with_state(Op::LoopEntry, &[], Some(on_entry), Type::Void);
        self.open_merge(Op::Loop);
        self.path.frequency *= GUESSED_TRIPS;
        // At the header the poll's state holds just the phis, and so lengthens no live range.
        self.rule_out_null_throw(self.bci, 1)?;
        let state = self.interruptible_state();
        self.append_with_state(Op::Safepoint, &[], Some(state), Type::Void);
        Ok(())
    }

    /// Makes a merge with one input so far, and a phi for whatever a later path may have changed.
    fn open_merge(&mut self, op: Op) {
        let block = &self.flow.blocks[self.block];
        let changes = if self.flow.loops.is_irreducible { None } else { block.changes.as_ref() };
        let node = self.graph.add(op, &[self.path.control], Type::Void);
        let mut phis = Vec::new();
        for (slot, ty) in block.entry.locals.iter().chain(&block.entry.stack).enumerate() {
            let may_change = slot >= block.entry.locals.len()
                || changes.is_none_or(|changes| changes.locals.contains(slot));
            if may_change && let Some(value) = self.path.frame.slots[slot] {
                let phi = self.add_phi(&[node, value.node], ty.node_type(self.vm), Some(slot));
                self.path.frame.slots[slot] = Some(phi.into());
                phis.push((phi, Merged::Slot(slot)));
            }
        }
        if changes.is_none_or(|changes| changes.locks) {
            let ty = Bound::any(self.vm).non_null().into();
            for lock in 0..self.path.frame.locks.len() {
                self.path.frame.locks[lock] = self.add_phi(&[node, self.path.frame.locks[lock]], ty, None);
                phis.push((self.path.frame.locks[lock], Merged::Lock(lock)));
            }
        }
        let unchanged = changes.filter(|changes| !changes.memory).map(|_| self.path.memory.clone());
        if unchanged.is_none() {
            let memory = self.path.memory.read(self.graph, Slice::ALL);
            self.path.memory =
                Memory::of(self.graph.add(Op::MemoryPhi(Slice::ALL), &[node, memory], Type::Void));
            phis.push((self.path.memory.base, Merged::Memory));
        }
        self.path.control = node;
        self.path.checkpoint = None;
        self.open[self.block] = Some(Box::new(OpenMerge { node, phis, unchanged }));
    }

    pub(super) fn join_open_merge(&mut self, block: FlowBlockId, path: Path) {
        let Some(open) = &self.open[block] else { return };
        if let Some(Memory { base, written }) = &open.unchanged {
            assert!(
                (base, written) == (&path.memory.base, &path.memory.written),
                "typeflow overlooked a write in a loop"
            );
        }
        self.graph.push_input(open.node, path.control);
        for &(phi, merged) in &open.phis {
            let input = match merged {
                Merged::Slot(slot) => path.frame.get(slot).node,
                Merged::Lock(lock) => path.frame.locks[lock],
                Merged::Memory => path.memory.read(self.graph, Slice::ALL),
            };
            self.graph.push_input(phi, input);
        }
    }

    fn add_phi(&mut self, inputs: &[NodeId], ty: Type, slot: Option<usize>) -> NodeId {
        let phi = self.graph.add(Op::Phi, inputs, ty);
        self.graph.local_slots.extend(slot.and_then(|slot| Some((phi, u16::try_from(slot).ok()?))));
        phi
    }
}
