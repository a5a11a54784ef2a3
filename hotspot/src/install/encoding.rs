//! Turns checked code into the message that installs it.
//!
//! The agent makes a Java object of each row that it is sent, slowly. Most values, callers' frames and reference maps
//! recur from state to state, so each goes into a table once.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use seaway_vm::code::{DebugInfo, Location, Register, Resume, Site, SiteKind, Stub, Value, ValueKind};
use seaway_vm::commentary::{Commentary, Origin, Span};
use seaway_vm::linkage::{ExtraSite, ExtraSiteKind, Linkable, Symbol};
use seaway_vm::{Assumption, Bci, Code, Constant, MethodId, ObjectId, Vm};

use super::{Installer, has_record, state_offset};
use crate::live::LiveVm;
use crate::wire::{
    self, Assumed, Datum, Frame, Literal, Member, MethodDetails, ReferenceMap, SavedRegister, State,
};

/// JVMCI's number for v0.
const FIRST_FLOAT_REGISTER: u32 = 34;

/// Distinct rows, numbered in the order of their arrival.
struct Table<T>(FxHashMap<T, u32>);

impl<T: Eq + Hash> Table<T> {
    fn new() -> Table<T> {
        Table(FxHashMap::default())
    }

    fn add(&mut self, row: T) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(row).or_insert(next)
    }

    fn into_rows(self) -> Vec<T> {
        let mut rows: Vec<_> = self.0.into_iter().collect();
        rows.sort_unstable_by_key(|&(_, number)| number);
        rows.into_iter().map(|(row, _)| row).collect()
    }
}

pub(super) struct Encoder<'a> {
    installer: &'a Installer,
    code: &'a Code,
    extra_sites: &'a [ExtraSite],
    commentary: &'a Commentary,
    /// Those that the VM wants, and that have no site yet.
    spans: &'a [Span],
    /// `None` for a stub, which cannot name objects.
    vm: Option<&'a LiveVm<'a>>,
    values: Table<Datum>,
    frames: Table<Frame>,
    maps: Table<ReferenceMap>,
    states: Table<State>,
    /// The numbers of the current state's virtual objects among the values.
    objects: Vec<u32>,
    sites: Vec<wire::Site>,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(
        installer: &'a Installer,
        linkable: &'a Linkable,
        vm: Option<&'a LiveVm<'a>>,
    ) -> Encoder<'a> {
        let wants_positions = vm.is_some_and(|vm| vm.controls().wants_positions);
        Encoder {
            installer,
            code: &linkable.code,
            extra_sites: &linkable.extra_sites,
            commentary: &linkable.commentary,
            spans: if wants_positions { &linkable.commentary.spans } else { &[] },
            vm,
            values: Table::new(),
            frames: Table::new(),
            maps: Table::new(),
            states: Table::new(),
            objects: Vec::new(),
            sites: Vec::new(),
        }
    }

    pub(super) fn encode(mut self, name: String) -> Result<wire::Code, String> {
        let code = self.code;
        let states = code.states.iter().map(|state| self.state(state)).collect::<Result<Vec<_>, _>>()?;
        // The VM takes sites in the order of their offsets.
        let mut extra_sites = self.extra_sites.iter().peekable();
        for site in &code.sites {
            while let Some(extra) = extra_sites.next_if(|extra| extra.offset < site.offset) {
                self.extra_site(extra)?;
            }
            if has_record(site) {
                self.positions_before(state_offset(site));
            }
            self.site(site, &states)?;
        }
        extra_sites.try_for_each(|extra| self.extra_site(extra))?;
        self.positions_before(u32::MAX);
        Ok(wire::Code {
            name,
            bytes: code.bytes.clone(),
            frame_size: code.frame_size,
            values: self.values.into_rows(),
            frames: self.frames.into_rows(),
            maps: self.maps.into_rows(),
            states: self.states.into_rows(),
            sites: self.sites,
        })
    }

    fn site(&mut self, site: &Site, states: &[u32]) -> Result<(), String> {
        let offset = site.offset;
        let state = |index: u32| states[index as usize];
        let encoded = match site.kind {
            SiteKind::Mark(mark) => {
                let id = self.installer.facts.mark_id(mark);
                wire::Site::Mark { offset, id: id.ok_or_else(|| format!("the VM has no {mark:?} mark"))? }
            }
            SiteKind::Object { object, narrow } => {
                wire::Site::Object { offset, handle: handle(self.vm, object)?, is_narrow: narrow }
            }
            SiteKind::Class { class, narrow } => {
                wire::Site::Class { offset, klass: class, is_narrow: narrow }
            }
            SiteKind::JavaCall { callee, direct, state: index, .. } => {
                wire::Site::JavaCall { offset, callee, is_direct: direct, state: state(index) }
            }
            SiteKind::RuntimeCall { target, far, state: index } => {
                self.foreign_call(offset, target.into(), far, index.map(state))?
            }
            SiteKind::Trap { action, far, state: index, .. } => {
                self.foreign_call(offset, Stub::Trap(action).into(), far, Some(state(index)))?
            }
            SiteKind::Poll { state: index } => wire::Site::Poll { offset, state: state(index) },
            SiteKind::NullCheck { resume } => {
                let state = self.unused_state(offset).ok_or("a stub has an implicit null check")?;
                wire::Site::NullCheck { offset, resume, state }
            }
        };
        self.sites.push(encoded);
        if let SiteKind::JavaCall { handler: Some(target), .. } = site.kind {
            self.sites.push(wire::Site::Handler { offset: state_offset(site), target });
        }
        Ok(())
    }

    fn extra_site(&mut self, &ExtraSite { offset, kind }: &ExtraSite) -> Result<(), String> {
        match kind {
            ExtraSiteKind::EntryGuard => {
                let id = self.installer.facts.entry_barrier_mark.ok_or("the VM has no entry barrier")?;
                self.sites.extend([wire::Site::Mark { offset, id }, wire::Site::EntryGuard { offset }]);
            }
            ExtraSiteKind::Colour(colour) => {
                let id = self.installer.facts.colour_mark_id(colour).ok_or("the collector has no colours")?;
                self.sites.push(wire::Site::Mark { offset, id });
            }
            ExtraSiteKind::Call { target, far } => {
                self.sites.push(self.foreign_call(offset, target, far, None)?)
            }
        }
        Ok(())
    }

    fn foreign_call(
        &self,
        offset: u32,
        target: Symbol,
        far: bool,
        state: Option<u32>,
    ) -> Result<wire::Site, String> {
        Ok(wire::Site::ForeignCall { offset, address: self.installer.address(target, far)?, state })
    }

    /// A profiler takes the first record after its pc, so a position stands at the end of its instructions. The VM
    /// wants its records in order and no two at one pc, so a position at that of another record yields to it.
    fn positions_before(&mut self, record: u32) {
        let reached = self.spans.split_off(..self.spans.partition_point(|span| span.end <= record));
        for span in reached.unwrap_or_default().iter().filter(|span| span.end < record) {
            let state = self.position(span.origin);
            self.sites.push(wire::Site::Origin { offset: span.end, state });
        }
    }

    /// The VM insists on a state at a null check, although it only moves the pc there. To a profiler it stands for the
    /// instruction before.
    fn unused_state(&mut self, offset: u32) -> Option<u32> {
        Some(match self.commentary.origin_at(offset.saturating_sub(1)) {
            Some(origin) => self.position(origin),
            None => self.state_without_values(&[(*self.code.methods.first()?, 0)]),
        })
    }

    fn position(&mut self, origin: Origin) -> u32 {
        self.state_without_values(&self.commentary.frames(origin).collect::<Vec<_>>())
    }

    /// The innermost frame comes first.
    fn state_without_values(&mut self, frames: &[(MethodId, Bci)]) -> u32 {
        let frame = frames.iter().rev().fold(None, |caller, &(method, bci)| {
            let resume = Resume::Reexecute;
            Some(self.frames.add(Frame {
                caller,
                method,
                bci,
                resume,
                locals: 0,
                stack: 0,
                values: Vec::new(),
            }))
        });
        let map = self.maps.add(ReferenceMap { references: Vec::new() });
        self.states.add(State { frame, objects: Vec::new(), map, saved_registers: Vec::new() })
    }

    fn state(&mut self, state: &DebugInfo) -> Result<u32, String> {
        self.virtual_objects(state)?;
        let frame = self.innermost_frame(state)?;
        let references = state.references.iter().map(|reference| {
            let kind = if reference.narrow { ValueKind::NarrowOop } else { ValueKind::Oop };
            self.values.add(located(reference.location, kind))
        });
        let map = self.maps.add(ReferenceMap { references: references.collect() });
        let saved = |&(register, offset)| SavedRegister { number: register_number(register), offset };
        let saved_registers = state.saved_registers.iter().map(saved).collect();
        Ok(self.states.add(State { frame, objects: std::mem::take(&mut self.objects), map, saved_registers }))
    }

    fn virtual_objects(&mut self, state: &DebugInfo) -> Result<(), String> {
        for (id, object) in (0..).zip(&state.objects) {
            let members =
                object.values.iter().map(|&(key, value)| Ok(Member { key, value: self.value(value)? }));
            let members = members.collect::<Result<_, String>>()?;
            self.objects.push(self.values.add(Datum::Virtual {
                klass: object.class,
                id,
                is_box: object.is_box,
                array_length: object.array_length,
                members,
            }));
        }
        Ok(())
    }

    fn innermost_frame(&mut self, state: &DebugInfo) -> Result<Option<u32>, String> {
        let (mut all_values, mut locks) = (state.values.iter(), state.locks.iter());
        let mut innermost = None;
        for frame in &state.frames {
            let slots = usize::from(frame.locals) + usize::from(frame.stack);
            let mut values = Vec::with_capacity(slots + usize::from(frame.locks));
            for &value in all_values.by_ref().take(slots) {
                values.push(self.value(value)?);
            }
            for lock in locks.by_ref().take(frame.locks.into()) {
                let owner = self.value(lock.owner)?;
                values.push(self.values.add(Datum::Lock {
                    owner,
                    slot: lock.slot,
                    is_eliminated: lock.eliminated,
                }));
            }
            innermost = Some(self.frames.add(Frame {
                caller: innermost,
                method: frame.method,
                bci: frame.bci,
                resume: frame.resume,
                locals: frame.locals.into(),
                stack: frame.stack.into(),
                values,
            }));
        }
        Ok(innermost)
    }

    fn value(&mut self, value: Value) -> Result<u32, String> {
        let datum = match value {
            Value::Constant(constant) => Datum::Constant { value: self.literal(constant)? },
            Value::At(location, kind) => located(location, kind),
            Value::Dead => Datum::Dead,
            Value::Virtual(index) => {
                return Ok(*self.objects.get(index as usize).ok_or("a virtual object is missing")?);
            }
        };
        Ok(self.values.add(datum))
    }

    fn literal(&self, constant: Constant) -> Result<Literal, String> {
        Ok(match constant {
            Constant::Int(value) => Literal::Int { value: value as u32 },
            Constant::Long(value) => Literal::Long { value: value as u64 },
            Constant::Float(bits) => Literal::Float { bits },
            Constant::Double(bits) => Literal::Double { bits },
            Constant::Null => Literal::Null,
            Constant::Object(object) => Literal::Object { handle: handle(self.vm, object)? },
        })
    }
}

/// `number` is that of the method's compilation.
pub(super) fn method_details(number: usize, code: &Code, vm: &LiveVm) -> Result<MethodDetails, String> {
    let assumptions = code.assumptions.iter().map(|&assumption| {
        Ok(match assumption {
            Assumption::NoSubclass(klass) => Assumed::NoSubclass { klass },
            Assumption::OnlyConcreteSubtype { of, subtype } => Assumed::OnlySubtype { of, subtype },
            Assumption::OnlyImplementation { of, below, implementation } => {
                Assumed::OnlyImplementation { of, below, implementation }
            }
            Assumption::NoFinalizableSubclass(klass) => Assumed::NoFinalizableSubclass { klass },
            Assumption::CallSiteTarget { site, target } => {
                Assumed::CallSiteTarget { site: handle(Some(vm), site)?, target: handle(Some(vm), target)? }
            }
        })
    });
    Ok(MethodDetails {
        compilation: number as u32,
        rescue_slot: code.rescue_slot,
        has_raw_access: code.has_raw_access,
        methods: code.methods.iter().copied().chain(vm.blackholes()).collect(),
        assumptions: assumptions.collect::<Result<_, String>>()?,
    })
}

fn handle(vm: Option<&LiveVm>, object: ObjectId) -> Result<u32, String> {
    vm.and_then(|vm| vm.handle(object)).ok_or_else(|| format!("the VM never named {object:?}"))
}

fn located(location: Location, kind: ValueKind) -> Datum {
    match location {
        Location::Register(register) => Datum::Register { kind, number: register_number(register) },
        Location::Stack(offset) => Datum::Stack { kind, offset },
    }
}

fn register_number(register: Register) -> u32 {
    match register {
        Register::General(number) => number.into(),
        Register::Float(number) => FIRST_FLOAT_REGISTER + u32::from(number),
    }
}
