//! Writes checked code in the form that `Installer.java` and `States.java` read.
//!
//! The agent makes a Java object of each row that it is sent, slowly. Most values, callers' frames and reference maps
//! recur from state to state, so each goes into a table once.

use rustc_hash::FxHashMap;
use seaway_vm::code::{DebugInfo, Location, Register, Resume, Site, SiteKind, Stub, Value, ValueKind};
use seaway_vm::linkage::{ExtraSite, ExtraSiteKind, Linkable, Symbol};
use seaway_vm::{Assumption, Code, Constant, ObjectId};

use super::{Installer, state_offset};
use crate::live::LiveVm;
use crate::wire::{Assumed, Datum, NONE, SiteTag, Writer};

/// JVMCI's number for v0.
const FIRST_FLOAT_REGISTER: u32 = 34;

/// Distinct rows of words, numbered in the order of their arrival.
#[derive(Default)]
struct Table {
    rows: Writer,
    numbers: FxHashMap<Vec<u32>, u32>,
}

impl Table {
    fn add(&mut self, row: &[u32]) -> u32 {
        if let Some(&number) = self.numbers.get(row) {
            return number;
        }
        let number = self.numbers.len() as u32;
        self.rows.words(row);
        self.numbers.insert(row.to_vec(), number);
        number
    }
}

pub(super) struct Encoder<'a> {
    installer: &'a Installer,
    code: &'a Code,
    extra_sites: &'a [ExtraSite],
    /// `None` for a stub, which cannot name objects.
    vm: Option<&'a LiveVm<'a>>,
    values: Table,
    frames: Table,
    maps: Table,
    states: Table,
    /// The numbers of the current state's virtual objects among the values.
    objects: Vec<u32>,
    sites: Writer,
    site_count: usize,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(
        installer: &'a Installer,
        linkable: &'a Linkable,
        vm: Option<&'a LiveVm<'a>>,
    ) -> Encoder<'a> {
        let [values, frames, maps, states] = Default::default();
        Encoder {
            installer,
            code: &linkable.code,
            extra_sites: &linkable.extra_sites,
            vm,
            values,
            frames,
            maps,
            states,
            objects: Vec::new(),
            sites: Writer::default(),
            site_count: 0,
        }
    }

    /// The part that stubs and methods have in common.
    pub(super) fn encode(mut self, name: &str) -> Result<Writer, String> {
        let code = self.code;
        let states = code.states.iter().map(|state| self.state(state)).collect::<Result<Vec<_>, _>>()?;
        // The VM takes sites in the order of their offsets.
        let mut extra_sites = self.extra_sites.iter().peekable();
        for site in &code.sites {
            while let Some(extra) = extra_sites.next_if(|extra| extra.offset < site.offset) {
                self.extra_site(extra)?;
            }
            self.site(site, &states)?;
        }
        extra_sites.try_for_each(|extra| self.extra_site(extra))?;
        let mut message = Writer::default();
        message.string(name).bytes(&code.bytes).word(code.frame_size);
        for table in [&self.values, &self.frames, &self.maps, &self.states] {
            message.count(table.numbers.len()).append(&table.rows);
        }
        message.count(self.site_count).append(&self.sites);
        Ok(message)
    }

    fn site(&mut self, site: &Site, states: &[u32]) -> Result<(), String> {
        let offset = site.offset;
        let state = |index: u32| states[index as usize];
        match site.kind {
            SiteKind::Mark(mark) => {
                let id = self
                    .installer
                    .facts
                    .mark_id(mark)
                    .ok_or_else(|| format!("the VM has no {mark:?} mark"))?;
                self.add_site(SiteTag::Mark, &[offset, id]);
            }
            SiteKind::Object { object, narrow } => {
                self.add_site(SiteTag::Object, &[offset, handle(self.vm, object)?, narrow.into()])
            }
            SiteKind::Class { class, narrow } => {
                self.add_site(SiteTag::Class, &[offset, class.0, narrow.into()])
            }
            SiteKind::JavaCall { callee, direct, state: index, handler } => {
                self.add_site(SiteTag::JavaCall, &[offset, callee.0, direct.into(), state(index)]);
                if let Some(handler) = handler {
                    self.add_site(SiteTag::Handler, &[state_offset(site), handler]);
                }
            }
            SiteKind::RuntimeCall { target, far, state: index } => {
                self.foreign_call(offset, target.into(), far, index.map_or(NONE, state))?
            }
            SiteKind::Trap { action, far, state: index, .. } => {
                self.foreign_call(offset, Stub::Trap(action).into(), far, state(index))?;
            }
            SiteKind::Poll { state: index } => self.add_site(SiteTag::Poll, &[offset, state(index)]),
            SiteKind::NullCheck { resume } => {
                let state = self.unused_state().ok_or("a stub has an implicit null check")?;
                self.add_site(SiteTag::NullCheck, &[offset, resume, state]);
            }
        }
        Ok(())
    }

    fn extra_site(&mut self, &ExtraSite { offset, kind }: &ExtraSite) -> Result<(), String> {
        match kind {
            ExtraSiteKind::EntryGuard => {
                let id = self.installer.facts.entry_barrier_mark.ok_or("the VM has no entry barrier")?;
                self.add_site(SiteTag::Mark, &[offset, id]);
                self.add_site(SiteTag::EntryGuard, &[offset]);
            }
            ExtraSiteKind::Colour(colour) => {
                let id = self.installer.facts.colour_mark_id(colour).ok_or("the collector has no colours")?;
                self.add_site(SiteTag::Mark, &[offset, id]);
            }
            ExtraSiteKind::Call { target, far } => self.foreign_call(offset, target, far, NONE)?,
        }
        Ok(())
    }

    fn foreign_call(&mut self, offset: u32, target: Symbol, far: bool, state: u32) -> Result<(), String> {
        let [low, high] = halves(self.installer.address(target, far)?);
        self.add_site(SiteTag::ForeignCall, &[offset, low, high, state]);
        Ok(())
    }

    fn add_site(&mut self, tag: SiteTag, row: &[u32]) {
        self.sites.word(tag).words(row);
        self.site_count += 1;
    }

    /// The VM insists on a state at a null check, although it only moves the pc there.
    fn unused_state(&mut self) -> Option<u32> {
        let frame =
            self.frames.add(&[NONE, self.code.methods.first()?.0, 0, Resume::Reexecute as u32, 0, 0, 0]);
        Some(self.states.add(&[frame, 0, self.maps.add(&[0]), 0]))
    }

    fn state(&mut self, state: &DebugInfo) -> Result<u32, String> {
        let (mut values, mut locks) = (state.values.iter(), state.locks.iter());
        let mut innermost = NONE;
        let mut row = Vec::new();
        self.objects.clear();
        for (id, object) in (0..).zip(&state.objects) {
            row.clear();
            row.extend([
                Datum::Virtual.into(),
                object.class.0,
                id,
                object.is_box.into(),
                object.array_length.unwrap_or(NONE),
            ]);
            row.push(object.values.len() as u32);
            for &(key, value) in &object.values {
                row.extend([key, self.value(value)?]);
            }
            self.objects.push(self.values.add(&row));
        }
        for frame in &state.frames {
            row.clear();
            row.extend([innermost, frame.method.0, frame.bci, frame.resume as u32]);
            row.extend([frame.locals, frame.stack, frame.locks].map(u32::from));
            for &value in values.by_ref().take(usize::from(frame.locals) + usize::from(frame.stack)) {
                row.push(self.value(value)?);
            }
            for lock in locks.by_ref().take(frame.locks.into()) {
                let owner = self.value(lock.owner)?;
                row.push(self.values.add(&[Datum::Lock.into(), owner, lock.slot, lock.eliminated.into()]));
            }
            innermost = self.frames.add(&row);
        }

        let mut map = vec![state.references.len() as u32];
        for reference in &state.references {
            map.push(self.located(
                reference.location,
                if reference.narrow { ValueKind::NarrowOop } else { ValueKind::Oop },
            ));
        }
        let mut row = vec![innermost, self.objects.len() as u32];
        row.extend(&self.objects);
        row.extend([self.maps.add(&map), state.saved_registers.len() as u32]);
        row.extend(
            state.saved_registers.iter().flat_map(|&(register, offset)| [register_number(register), offset]),
        );
        Ok(self.states.add(&row))
    }

    fn value(&mut self, value: Value) -> Result<u32, String> {
        let mut long = |tag, [low, high]: [u32; 2]| self.values.add(&[tag, low, high]);
        Ok(match value {
            Value::Constant(Constant::Long(value)) => long(Datum::Long.into(), halves(value as u64)),
            Value::Constant(Constant::Double(bits)) => long(Datum::Double.into(), halves(bits)),
            Value::Constant(Constant::Int(value)) => self.values.add(&[Datum::Int.into(), value as u32]),
            Value::Constant(Constant::Float(bits)) => self.values.add(&[Datum::Float.into(), bits]),
            Value::Constant(Constant::Null) => self.values.add(&[Datum::Null.into()]),
            Value::Constant(Constant::Object(object)) => {
                self.values.add(&[Datum::Object.into(), handle(self.vm, object)?])
            }
            Value::At(location, kind) => self.located(location, kind),
            Value::Virtual(index) => {
                *self.objects.get(index as usize).ok_or("a virtual object is missing")?
            }
            Value::Dead => self.values.add(&[Datum::Dead.into()]),
        })
    }

    fn located(&mut self, location: Location, kind: ValueKind) -> u32 {
        let kind = kind as u32;
        match location {
            Location::Register(register) => {
                self.values.add(&[Datum::Register.into(), kind, register_number(register)])
            }
            Location::Stack(offset) => self.values.add(&[Datum::Stack.into(), kind, offset]),
        }
    }
}

/// What follows the common part for a method. `number` is that of its compilation.
pub(super) fn append_method_details(
    message: &mut Writer,
    number: usize,
    code: &Code,
    vm: &LiveVm,
) -> Result<(), String> {
    message
        .count(number)
        .word(code.rescue_slot.unwrap_or(NONE))
        .word(code.has_raw_access)
        .count(code.methods.len());
    for method in &code.methods {
        message.word(method.0);
    }
    message.count(code.assumptions.len());
    for &assumed in &code.assumptions {
        match assumed {
            Assumption::NoSubclass(class) => message.words(&[Assumed::NoSubclass.into(), class.0]),
            Assumption::OnlyConcreteSubtype { of, subtype } => {
                message.words(&[Assumed::OnlySubtype.into(), of.0, subtype.0])
            }
            Assumption::OnlyImplementation { of, below, implementation } => {
                message.words(&[Assumed::OnlyImplementation.into(), of.0, below.0, implementation.0])
            }
            Assumption::NoFinalizableSubclass(class) => {
                message.words(&[Assumed::NoFinalizableSubclass.into(), class.0])
            }
            Assumption::CallSiteTarget { site, target } => message.words(&[
                Assumed::CallSiteTarget.into(),
                handle(Some(vm), site)?,
                handle(Some(vm), target)?,
            ]),
        };
    }
    Ok(())
}

fn handle(vm: Option<&LiveVm>, object: ObjectId) -> Result<u32, String> {
    vm.and_then(|vm| vm.handle(object)).ok_or_else(|| format!("the VM never named {object:?}"))
}

fn register_number(register: Register) -> u32 {
    match register {
        Register::General(number) => number.into(),
        Register::Float(number) => FIRST_FLOAT_REGISTER + u32::from(number),
    }
}

fn halves(long: u64) -> [u32; 2] {
    [long as u32, (long >> 32) as u32]
}
