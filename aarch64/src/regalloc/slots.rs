//! Packs spilled values into as few slots as a linear scan finds.
//!
//! A web is a set of values that are joined as block parameter and argument. It reserves one slot from its first member to its last,
//! so that passing a spilled argument to a spilled parameter costs nothing. Members can be live together, and
//! one that is defined while the web's slot is in use gets another.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Flow;
use super::lifetime::ProgramPoint;
use super::live_sets::Cursor;
use super::liveness::Liveness;
use super::{Block, Function, Location, Slot, VReg};

/// The slot of each spilled value.
#[derive(Default)]
pub(super) struct SlotAssignment {
    slots: Vec<Slot>,
    slot_count: u32,
}

struct Web {
    end: ProgramPoint,
    slot: Option<Slot>,
}

impl SlotAssignment {
    /// `spilled` is in the order of definition. Two values in SSA form interfere only if one is live at the
    /// definition of the other, so each need only be compared with those before it.
    pub(super) fn new(
        function: &Function,
        flow: &Flow,
        liveness: &Liveness,
        spilled: &[VReg],
    ) -> SlotAssignment {
        if spilled.is_empty() {
            return SlotAssignment::default();
        }
        let mut sets = DisjointSets::of_webs(function);
        let members: FxHashSet<VReg> =
            spilled.iter().copied().filter(|&value| sets.is_joined(value)).collect();
        let mut interference = Interference::new(flow, liveness, &members);
        let mut webs: FxHashMap<VReg, Web> = FxHashMap::default();
        for &value in spilled.iter().filter(|value| members.contains(value)) {
            let end = liveness.lifetime(value).end;
            let web = webs.entry(sets.find(value)).or_insert(Web { end, slot: None });
            web.end = web.end.max(end);
        }

        let mut slots = vec![Slot(0); function.values.len()];
        let mut pool = SlotPool::default();
        for &value in spilled {
            let lifetime = liveness.lifetime(value);
            let root = sets.find(value);
            slots[value.index()] = if let Some(web) = webs.get_mut(&root)
                && interference.admit(value, root)
            {
                *web.slot.get_or_insert_with(|| pool.take(lifetime.start, web.end))
            } else {
                pool.take(lifetime.start, lifetime.end)
            };
        }
        SlotAssignment { slots, slot_count: pool.0.len() as u32 }
    }

    pub(super) fn slot(&self, value: VReg) -> Slot {
        self.slots[value.index()]
    }

    /// Replaces a value's own slot with the one that it shares with others in the frame.
    pub(super) fn pack(&self, location: Location) -> Location {
        if let Location::Slot(own) = location { Location::Slot(self.slot(own.owner())) } else { location }
    }

    pub(super) fn slot_count(&self) -> u32 {
        self.slot_count
    }
}

/// Every slot, with the point at which it becomes free.
#[derive(Default)]
struct SlotPool(BinaryHeap<Reverse<(ProgramPoint, Slot)>>);

impl SlotPool {
    fn take(&mut self, start: ProgramPoint, end: ProgramPoint) -> Slot {
        let slot = match self.0.peek() {
            Some(&Reverse((free_from, slot))) if free_from <= start => {
                self.0.pop();
                slot
            }
            _ => Slot(self.0.len() as u32),
        };
        self.0.push(Reverse((end, slot)));
        slot
    }
}

/// Exact liveness for the members of webs, whose lifetimes usually overlap in the linear order.
///
/// No two occupants of a web's slot are live together. So of them all, only two can be live at a point: the one that
/// was admitted last, and the one that last became live into a block.
struct Interference<'a> {
    liveness: &'a Liveness,
    live: Cursor<'a>,
    deaths: FxHashMap<(VReg, Block), ProgramPoint>,
    /// The web of each value that has been admitted.
    webs: FxHashMap<VReg, VReg>,
    last_admitted: FxHashMap<VReg, VReg>,
    last_live_in: FxHashMap<VReg, VReg>,
}

impl<'a> Interference<'a> {
    fn new(flow: &Flow, liveness: &'a Liveness, members: &FxHashSet<VReg>) -> Self {
        let deaths = (liveness.early_deaths.iter().chain(&liveness.late_deaths))
            .filter(|death| members.contains(&death.value))
            .map(|death| ((death.value, flow.block_of(death.inst)), ProgramPoint::after(death.inst)));
        Interference {
            liveness,
            live: Cursor::new(&liveness.sets),
            deaths: deaths.collect(),
            webs: FxHashMap::default(),
            last_admitted: FxHashMap::default(),
            last_live_in: FxHashMap::default(),
        }
    }

    /// Makes `value` an occupant of a web's slot, unless another is live where it is defined.
    fn admit(&mut self, value: VReg, web: VReg) -> bool {
        let new = self.liveness.lifetime(value);
        self.live.advance_noting(new.block, |live| {
            self.last_live_in.extend(self.webs.get(&live).map(|&web| (web, live)));
        });
        let is_live = |&occupant: &VReg| {
            (self.liveness.lifetime(occupant).block == new.block || self.live.is_live_in(occupant))
                && self.deaths.get(&(occupant, new.block)).is_none_or(|&death| death > new.start)
        };
        let fits =
            ![&self.last_admitted, &self.last_live_in].iter().any(|last| last.get(&web).is_some_and(is_live));
        if fits {
            self.webs.insert(value, web);
            self.last_admitted.insert(web, value);
        }
        fits
    }
}

/// Union-find over values. One that was never joined has no parent.
struct DisjointSets(Vec<Option<VReg>>);

impl DisjointSets {
    /// Two parameters of a block are live together. So an argument joins only the one that it is mostly passed to.
    fn of_webs(function: &Function) -> DisjointSets {
        // A majority vote in one pass: the parameter in the lead, and by how much.
        let mut votes: FxHashMap<(VReg, Block), (VReg, u32)> = FxHashMap::default();
        for block in function.blocks() {
            let &[target] = function.successors(block) else { continue };
            for (&argument, &parameter) in function.arguments(block).iter().zip(function.parameters(target)) {
                let vote = votes.entry((argument, target)).or_insert((parameter, 0));
                *vote = match *vote {
                    (leader, lead) if leader == parameter || lead == 0 => (parameter, lead + 1),
                    (leader, lead) => (leader, lead - 1),
                };
            }
        }
        let mut sets = DisjointSets(vec![None; function.values.len()]);
        for ((argument, _), (parameter, lead)) in votes {
            if lead > 0 && !function.is_constant(argument) {
                let (root, other) = (sets.find(argument), sets.find(parameter));
                sets.0[root.index()] = Some(root);
                sets.0[other.index()] = Some(root);
            }
        }
        sets
    }

    fn is_joined(&self, value: VReg) -> bool {
        self.0[value.index()].is_some()
    }

    fn find(&mut self, mut value: VReg) -> VReg {
        while let Some(parent) = self.0[value.index()].filter(|&parent| parent != value) {
            self.0[value.index()] = self.0[parent.index()];
            value = parent;
        }
        value
    }
}
