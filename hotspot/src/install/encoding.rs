//! Writes checked code in the form that `Installer.java` and `States.java` read.
//!
//! The agent makes a Java object of each row that it is sent, slowly. Most values, callers' frames and reference maps
//! recur from state to state, so each goes into a table once.

use rustc_hash::FxHashMap;
use seaway_vm::code::{
    DebugInfo, Location, Register, Resume, Site, SiteKind, Stub, Target, Value, ValueKind,
};
use seaway_vm::{Assumption, Code, Constant, ObjectId};

use super::{Installer, state_offset};
use crate::live::LiveVm;
use crate::wire::{NONE, Writer, assumption, constant};

// The tags of values that are not constants.
const DEAD: u32 = 6;
const REGISTER: u32 = 7;
const STACK: u32 = 8;
const LOCK: u32 = 9;
const VIRTUAL: u32 = 10;

// The tags of sites.
const MARK: u32 = 0;
const OBJECT: u32 = 1;
const CLASS: u32 = 2;
const JAVA_CALL: u32 = 3;
const HANDLER: u32 = 4;
const FOREIGN_CALL: u32 = 5;
const POLL: u32 = 6;
const NULL_CHECK: u32 = 7;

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
    pub(super) fn new(installer: &'a Installer, code: &'a Code, vm: Option<&'a LiveVm<'a>>) -> Encoder<'a> {
        let [values, frames, maps, states] = Default::default();
        Encoder {
            installer,
            code,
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
        for site in &code.sites {
            self.site(site, &states)?;
        }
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
                self.add_site(&[MARK, offset, id]);
            }
            SiteKind::Object { object, narrow } => {
                self.add_site(&[OBJECT, offset, handle(self.vm, object)?, narrow.into()])
            }
            SiteKind::Class { class, narrow } => self.add_site(&[CLASS, offset, class.0, narrow.into()]),
            SiteKind::JavaCall { callee, direct, state: index, handler } => {
                self.add_site(&[JAVA_CALL, offset, callee.0, direct.into(), state(index)]);
                if let Some(handler) = handler {
                    self.add_site(&[HANDLER, state_offset(site), handler]);
                }
            }
            SiteKind::RuntimeCall { target, far, state: index } => {
                self.foreign_call(offset, target, far, index.map_or(NONE, state))?
            }
            SiteKind::Trap { action, far, state: index, .. } => {
                self.foreign_call(offset, Target::Stub(Stub::Trap(action)), far, state(index))?;
            }
            SiteKind::Poll { state: index } => self.add_site(&[POLL, offset, state(index)]),
            SiteKind::NullCheck { resume } => {
                let state = self.unused_state().ok_or("a stub has an implicit null check")?;
                self.add_site(&[NULL_CHECK, offset, resume, state]);
            }
        }
        Ok(())
    }

    fn foreign_call(&mut self, offset: u32, target: Target, far: bool, state: u32) -> Result<(), String> {
        let [low, high] = halves(self.installer.address(target, far)?);
        self.add_site(&[FOREIGN_CALL, offset, low, high, state]);
        Ok(())
    }

    fn add_site(&mut self, row: &[u32]) {
        self.sites.words(row);
        self.site_count += 1;
    }

    /// The VM insists on a state at a null check, although it only moves the pc there.
    fn unused_state(&mut self) -> Option<u32> {
        let frame = self.frames.add(&[
            NONE,
            self.code.methods.first()?.0,
            0,
            resume_code(Resume::Reexecute),
            0,
            0,
            0,
        ]);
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
                VIRTUAL,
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
            row.extend([innermost, frame.method.0, frame.bci, resume_code(frame.resume)]);
            row.extend([frame.locals, frame.stack, frame.locks].map(u32::from));
            for &value in values.by_ref().take(usize::from(frame.locals) + usize::from(frame.stack)) {
                row.push(self.value(value)?);
            }
            for lock in locks.by_ref().take(frame.locks.into()) {
                let owner = self.value(lock.owner)?;
                row.push(self.values.add(&[LOCK, owner, lock.slot, lock.eliminated.into()]));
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
            Value::Constant(Constant::Long(value)) => long(constant::LONG, halves(value as u64)),
            Value::Constant(Constant::Double(bits)) => long(constant::DOUBLE, halves(bits)),
            Value::Constant(Constant::Int(value)) => self.values.add(&[constant::INT, value as u32]),
            Value::Constant(Constant::Float(bits)) => self.values.add(&[constant::FLOAT, bits]),
            Value::Constant(Constant::Null) => self.values.add(&[constant::NULL]),
            Value::Constant(Constant::Object(object)) => {
                self.values.add(&[constant::OBJECT, handle(self.vm, object)?])
            }
            Value::At(location, kind) => self.located(location, kind),
            Value::Virtual(index) => {
                *self.objects.get(index as usize).ok_or("a virtual object is missing")?
            }
            Value::Dead => self.values.add(&[DEAD]),
        })
    }

    fn located(&mut self, location: Location, kind: ValueKind) -> u32 {
        let kind = match kind {
            ValueKind::Int => 0,
            ValueKind::Long => 1,
            ValueKind::Float => 2,
            ValueKind::Double => 3,
            ValueKind::Oop => 4,
            ValueKind::NarrowOop => 5,
        };
        match location {
            Location::Register(register) => self.values.add(&[REGISTER, kind, register_number(register)]),
            Location::Stack(offset) => self.values.add(&[STACK, kind, offset]),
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
            Assumption::NoSubclass(class) => message.words(&[assumption::NO_SUBCLASS, class.0]),
            Assumption::OnlyConcreteSubtype { of, subtype } => {
                message.words(&[assumption::ONLY_SUBTYPE, of.0, subtype.0])
            }
            Assumption::OnlyImplementation { of, below, implementation } => {
                message.words(&[assumption::ONLY_IMPLEMENTATION, of.0, below.0, implementation.0])
            }
            Assumption::NoFinalizableSubclass(class) => {
                message.words(&[assumption::NO_FINALIZABLE_SUBCLASS, class.0])
            }
            Assumption::CallSiteTarget { site, target } => message.words(&[
                assumption::CALL_SITE_TARGET,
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

fn resume_code(resume: Resume) -> u32 {
    match resume {
        Resume::Reexecute => 0,
        Resume::AfterCall => 1,
        Resume::Rethrow => 2,
    }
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
