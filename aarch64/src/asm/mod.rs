//! An assembler that takes any operand, and records the sites that the VM must know about.
//!
//! dynasm panics on an immediate that its instruction cannot hold. So a value that is only known at run time goes
//! through the methods here, which fall back on longer sequences. Those may use x9, and say so.

#[macro_use]
mod syntax;

mod arithmetic;
mod branches;
mod constants;
mod headers;
mod memory;
mod pointers;
mod sve;
mod thread;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler};
use seaway_vm::code::{Mark, Site, SiteKind, StateIndex, Stub};
use seaway_vm::linkage::{ExtraSite, ExtraSiteKind, Linkable, Symbol};

use seaway_vm::{Code, Protocols, Runtime};

pub(crate) use arithmetic::{Alu, Right, Shift};
pub(crate) use branches::{Cond, Reach, When};
pub(crate) use constants::Literal;
pub(crate) use dynasmrt::DynamicLabel as Label;
pub(crate) use headers::{ConstantOrReg, Header, classes_differ_in_low_half, header_bytes};
pub(crate) use memory::{Cell, Memory, Ordering};

pub(crate) use sve::{Fields, Opcode, Predicate};

use crate::abi::{X8, X30};
use crate::regalloc::Reg;

/// How much of a register an instruction uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Size {
    Bits32,
    Bits64,
}

impl Size {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Size::Bits32 => 32,
            Size::Bits64 => 64,
        }
    }

    /// The low bits of a value, with zeros above them.
    pub(crate) fn truncate(self, value: i64) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.bits()))
    }
}

/// Lets dynasm take a [`Reg`] as an operand.
impl From<Reg> for u8 {
    fn from(reg: Reg) -> u8 {
        reg.number()
    }
}

/// A branch does not reach its target, so the code must be assembled again with a longer [`Reach`].
#[derive(Debug)]
pub(crate) struct OutOfReach;

pub(crate) struct Assembler<'a> {
    pub(crate) buffer: VecAssembler<Aarch64Relocation>,
    pub(crate) runtime: &'a Runtime,
    pub(crate) protocols: &'a Protocols,
    reach: Reach,
    /// Whether one `bl` reaches all of the code cache's stubs.
    near_stubs: bool,
    sites: Vec<Site>,
    extra_sites: Vec<ExtraSite>,
    /// The sites that name a label, by index.
    site_labels: Vec<(usize, Label)>,
    last_return_address: u32,
    /// By size and bits.
    pool: BTreeMap<(Reverse<usize>, u128), Label>,
}

impl<'a> Assembler<'a> {
    /// `instructions` is a guess at how many there will be.
    pub(crate) fn new(
        runtime: &'a Runtime,
        protocols: &'a Protocols,
        reach: Reach,
        near_stubs: bool,
        instructions: usize,
    ) -> Self {
        let labels = instructions / 4;
        Assembler {
            buffer: VecAssembler::new_with_capacity(0, 4 * instructions, 0, 0, labels, 0, labels),
            runtime,
            protocols,
            extra_sites: Vec::new(),
            reach,
            near_stubs,
            sites: Vec::with_capacity(labels),
            site_labels: Vec::new(),
            last_return_address: u32::MAX,
            pool: BTreeMap::new(),
        }
    }

    pub(crate) fn offset(&self) -> u32 {
        self.buffer.offset().0 as u32
    }

    pub(crate) fn label(&mut self) -> Label {
        self.buffer.new_dynamic_label()
    }

    pub(crate) fn bind(&mut self, label: Label) {
        self.buffer.dynamic_label(label);
    }

    /// A new label, bound to the next instruction.
    pub(crate) fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    /// Makes the next instruction a site.
    pub(crate) fn site(&mut self, kind: SiteKind) {
        self.sites.push(Site { offset: self.offset(), kind });
    }

    pub(crate) fn extra_site(&mut self, kind: ExtraSiteKind) {
        assert!(!self.protocols.are_classic(), "such a VM's code may be installed without its {kind:?}");
        self.extra_sites.push(ExtraSite { offset: self.offset(), kind });
    }

    pub(crate) fn mark(&mut self, mark: Mark) {
        self.site(SiteKind::Mark(mark));
    }

    /// Makes the next instruction an access that goes on at `resume` if it faults.
    pub(crate) fn null_check_site(&mut self, resume: Label) {
        // The VM keys a call's debug info by its return address, and no two keys may be equal.
        if self.offset() == self.last_return_address {
            a64!(self; nop);
        }
        self.site_labels.push((self.sites.len(), resume));
        self.site(SiteKind::NullCheck { resume: 0 });
    }

    /// A [`SiteKind::JavaCall`]: through x8 unless it is direct.
    pub(crate) fn call_java(&mut self, call: SiteKind, handler: Option<Label>) {
        self.site_labels.extend(handler.map(|handler| (self.sites.len(), handler)));
        self.site(call);
        match call {
            SiteKind::JavaCall { direct: true, .. } => a64!(self; bl 0),
            _ => a64!(self; blr x8),
        }
        self.last_return_address = self.offset();
        if self.protocols.virtual_threads.is_some() {
            // The VM makes the `nop` a trap when it invalidates the code, and keeps a key to the frame's map in the rest.
            a64!(self; nop; movk xzr, 0; movk xzr, 0);
        }
    }

    /// Changes only x30 on the way, so x8, x9 and the flags can carry arguments and results.
    pub(crate) fn call(&mut self, target: impl Into<Symbol>, state: Option<StateIndex>) {
        let target = target.into();
        self.runtime_call_site(target, state);
        self.branch_and_link(target);
    }

    pub(crate) fn call_stub(&mut self, stub: Stub, state: Option<StateIndex>) {
        self.call(stub, state);
    }

    /// Calls a C function that reaches no safepoint.
    pub(crate) fn call_leaf(&mut self, routine: impl Into<Symbol>) {
        self.call(routine, None);
    }

    /// A call whose site depends on whether it is far.
    pub(crate) fn call_as(&mut self, stub: Stub, site: impl FnOnce(bool) -> SiteKind) {
        self.site(site(self.is_far(stub.into())));
        self.branch_and_link(stub.into());
    }

    /// Leaves for good, with x9 and x30 intact.
    pub(crate) fn tail_call(&mut self, target: impl Into<Symbol>) {
        let target = target.into();
        self.runtime_call_site(target, None);
        if self.is_far(target) {
            self.patchable_address(X8, 0);
            a64!(self; br x8);
        } else {
            a64!(self; b 0);
        }
    }

    fn runtime_call_site(&mut self, target: Symbol, state: Option<StateIndex>) {
        let far = self.is_far(target);
        match (target.as_target(), state) {
            (Some(target), _) => self.site(SiteKind::RuntimeCall { target, far, state }),
            (None, None) => self.extra_site(ExtraSiteKind::Call { target, far }),
            (None, Some(_)) => unreachable!("{target:?} reaches no safepoint"),
        }
    }

    fn branch_and_link(&mut self, target: Symbol) {
        if self.is_far(target) {
            self.patchable_address(X30, 0);
            a64!(self; blr x30);
        } else {
            a64!(self; bl 0);
        }
        self.last_return_address = self.offset();
    }

    fn is_far(&self, target: Symbol) -> bool {
        !(self.near_stubs && target.is_generated())
    }

    /// Gives code that has only its bytes and sites.
    pub(crate) fn finish(mut self) -> Result<Linkable, OutOfReach> {
        for (index, label) in self.site_labels {
            let offset = self.buffer.labels().resolve_dynamic(label).expect("a bound label").0 as u32;
            match &mut self.sites[index].kind {
                SiteKind::NullCheck { resume } => *resume = offset,
                SiteKind::JavaCall { handler, .. } => *handler = Some(offset),
                other => unreachable!("{other:?} names no label"),
            }
        }
        match self.buffer.finalize() {
            Ok(bytes) => Ok(Linkable {
                code: Code { bytes, sites: self.sites, ..Code::default() },
                extra_sites: self.extra_sites,
                ..Linkable::default()
            }),
            Err(dynasmrt::DynasmError::ImpossibleRelocation(_)) => Err(OutOfReach),
            Err(error) => panic!("cannot assemble: {error}"),
        }
    }
}

#[cfg(test)]
mod tests;
