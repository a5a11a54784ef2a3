//! Emits accesses to references in the heap, with the barriers that the collector needs.
//!
//! Each access is one instruction to the register allocator, so no safepoint comes between it and its barrier. The
//! usual case is inline, and the rest goes out of line to a stub that preserves every register.
//!
//! | Collector | After a load | Before a store | After a store |
//! |---|---|---|---|
//! | Serial, Parallel | | | dirty the card |
//! | G1 | | while marking, log the old value | remember a pointer between regions |
//! | ZGC | repair a bad reference | | |
//! | Generational ZGC | the same, and strip its colour | log a bad old value, and colour the new | |
//! | Shenandoah | find where the object has moved | as G1 | dirty the card, if generational |
//!
//! An atomic update compares bits, so it first has the field repaired. Until the next safepoint, only good values
//! can then be stored there.

mod cards;
mod shenandoah;
mod zgc;

use seaway_compiler::ir::RawAction;
use seaway_vm::code::Stub;
use seaway_vm::linkage::{ExtraStub, ReferenceLoad};
use seaway_vm::protocols::Barriers;

use super::Emitter;
use crate::abi::{THREAD, X8, X9, X30};
use crate::asm::{Cell, Cond, Label, Ordering, Size, When};
use crate::machine::{Instruction, MemoryOperand};
use crate::regalloc::{Inst, Reg};

impl<'a> Emitter<'a> {
    /// The result is still narrow if the cell is. Where loads have barriers, it is no register of the address.
    pub(super) fn load_reference(
        &mut self,
        access: MemoryOperand,
        load: ReferenceLoad,
        result: Reg,
        address: &'a [Reg],
    ) {
        self.load(access, result, address);
        let repair = move |this: &mut Self, _| {
            this.address_in_x9(access, address);
            this.asm.copy(X8, result);
            this.asm.call(ExtraStub::LoadBarrier(load), None);
            this.asm.copy(result, X8);
        };
        match self.protocols.barriers {
            Barriers::Cards | Barriers::Epsilon => {}
            Barriers::Zgc { bad_mask } => {
                self.with_slow_path(|this, bad| this.test_masked(bad_mask, result, bad), repair)
            }
            Barriers::GenerationalZgc(_) => {
                self.with_slow_path(|this, bad| this.strip_colour(load, result, bad), repair)
            }
            Barriers::Shenandoah(gc) => {
                self.with_slow_path(|this, moving| this.test_for_moved_objects(gc, load, moving), repair)
            }
        }
    }

    /// Loads what may be a weak referent, uncompressed, and keeps it alive.
    pub(super) fn load_referent(
        &mut self,
        access: MemoryOperand,
        load: ReferenceLoad,
        result: Reg,
        address: &'a [Reg],
    ) {
        self.load_reference(access, load, result, address);
        if self.runtime.narrow_oops.is_some() {
            self.asm.decode(result, result, true);
        }
        self.log_while_marking(move |this, done| {
            this.asm.branch(When::Zero(Size::Bits64, result), done);
            this.asm.copy(X8, result);
        });
    }

    /// `regs` are the result, the reference and the object.
    pub(super) fn refers_to(&mut self, access: MemoryOperand, load: ReferenceLoad, regs: &'a [Reg]) {
        let (result, object) = (regs[0], regs[2]);
        self.load_reference(access, load, result, &regs[1..2]);
        if self.runtime.narrow_oops.is_some() {
            self.asm.decode(result, result, true);
        }
        a64!(self.asm; cmp X(result), X(object));
        self.asm.set(result, Cond::Eq);
    }

    /// Loads the object in a handle, whose address is at an offset from `base`.
    pub(super) fn load_handle(&mut self, result: Reg, base: Reg, offset: u32) {
        self.asm.load(Cell::WORD, X9, base, offset);
        self.load_reference(MemoryOperand::at(Cell::WORD, 0), ReferenceLoad::Handle, result, &[X9]);
    }

    /// A handle is a root, so it has no card. It is never compressed.
    pub(super) fn store_in_thread_handle(&mut self, object: Reg, offset: u32) {
        if let Barriers::GenerationalZgc(_) = self.protocols.barriers {
            return self.store_coloured_in_thread_handle(object, offset);
        }
        self.log_while_marking(move |this, done| {
            this.asm.load_thread(X8, offset);
            a64!(this.asm; ldr x8, [x8]);
            this.asm.branch(When::Zero(Size::Bits64, X8), done);
        });
        self.asm.load_thread(X9, offset);
        a64!(self.asm; str X(object), [x9]);
    }

    pub(super) fn store_reference(&mut self, access: MemoryOperand, may_be_null: bool, regs: &'a [Reg]) {
        let value = regs.get(access.operands()).copied();
        if let Barriers::GenerationalZgc(_) = self.protocols.barriers {
            return self.store_coloured(access, regs, value);
        }
        self.log_old_values(access, regs);
        let Some(value) = value.filter(|_| self.marks_cards()) else { return self.store(access, regs) };
        // An array is scanned card by card, but any other object is scanned whole from the card of its header.
        let marked = if access.is_element {
            self.address_in_x9(access, regs);
            let at_x9 =
                MemoryOperand { is_volatile: access.is_volatile, ..MemoryOperand::at(access.cell, 0) };
            self.store(at_x9, &[X9, value]);
            X9
        } else {
            self.store(access, regs);
            regs[0]
        };
        self.mark_card(marked, value, may_be_null, regs.get(access.operands() + 1).copied());
    }

    /// The operands and the result have the form that the heap holds.
    pub(super) fn atomic(&mut self, action: RawAction, cell: Cell, is_reference: bool, regs: &'a [Reg]) {
        let size = if cell == Cell::INT { Size::Bits32 } else { Size::Bits64 };
        let (result, address) = (regs[0], regs[1]);
        if is_reference {
            self.prepare_atomic_update(MemoryOperand::at(cell, 0), result, &regs[1..2]);
        }
        let new = if let RawAction::GetAndAdd | RawAction::GetAndSet = action {
            self.asm.exchange(size, action == RawAction::GetAndAdd, [address, regs[2], result]);
            2
        } else if let Cell::I8 | Cell::I16 = cell {
            self.asm.compare_and_exchange_narrow(cell, [address, regs[2], regs[3], result]);
            if action == RawAction::CompareAndExchange {
                self.asm.extend_sign(cell, result);
            }
            3
        } else {
            self.asm.compare_and_exchange(
                Ordering::AcquireRelease,
                size,
                [address, regs[2], regs[3], result],
                X8,
            );
            3
        };
        if action == RawAction::CompareAndSet {
            self.asm.set(result, Cond::Eq);
        }
        if is_reference && self.marks_cards() {
            self.mark_card(address, regs[new], true, regs.get(new + 1).copied());
        }
    }

    fn prepare_atomic_update(&mut self, access: MemoryOperand, spare: Reg, address: &'a [Reg]) {
        match self.protocols.barriers {
            Barriers::Cards | Barriers::Epsilon => {}
            // A load's barrier writes back what it has repaired.
            Barriers::Zgc { .. } | Barriers::Shenandoah(_) => {
                self.load_reference(access, ReferenceLoad::Strong, spare, address)
            }
            Barriers::GenerationalZgc(_) => self.recolour_in_place(address[0]),
        }
        self.log_old_value(access, address);
    }

    fn log_old_value(&mut self, access: MemoryOperand, address: &'a [Reg]) {
        self.log_while_marking(move |this, done| this.find_old_value(access, address, done));
    }

    /// Marking begins only at a safepoint, so one test of it serves all the stores into an object until the next.
    fn log_old_values(&mut self, access: MemoryOperand, address: &'a [Reg]) {
        if self.logged_stores.contains(&self.inst) {
            return self.logged_stores.retain(|&inst| inst != self.inst);
        }
        let later = self.later_stores_into_object();
        self.logged_stores.extend(later.iter().map(|store| store.0));
        self.log_while_marking(move |this, done| {
            let mut last = access;
            for (_, next) in later {
                let is_null = this.asm.label();
                this.find_old_value(last, address, is_null);
                this.asm.call_stub(Stub::PreBarrier, None);
                this.asm.bind(is_null);
                last = next;
            }
            this.find_old_value(last, address, done);
        });
    }

    /// The stores to fields that follow the current one. They name the same node, so the object has their fields here.
    fn later_stores_into_object(&self) -> Vec<(Inst, MemoryOperand)> {
        const MAX_STEPS: usize = 24;
        let (graph, program) = (self.method.graph, self.method.program);
        let field_store = |inst: Inst| {
            let selected = &program.instructions[inst.index()];
            let Instruction::StoreReference { access, .. } = selected.instruction else { return None };
            Some((graph.access(selected.node).filter(|it| it.index.is_none())?.base, access))
        };
        let Some((object, _)) = field_store(self.inst) else { return Vec::new() };
        let cannot_stop = |inst: &Inst| {
            let selected = &program.instructions[inst.index()];
            selected.state.is_none() || selected.traps()
        };
        let ahead = (self.inst.0 + 1..program.function.terminator(self.block).0).map(Inst);
        let stores =
            ahead.take(MAX_STEPS).take_while(cannot_stop).filter_map(|inst| Some((inst, field_store(inst)?)));
        stores.filter(|(_, store)| store.0 == object).map(|(inst, store)| (inst, store.1)).collect()
    }

    /// Puts it in x8, unless it is null.
    fn find_old_value(&mut self, access: MemoryOperand, address: &[Reg], is_null: Label) {
        self.load(MemoryOperand { is_volatile: false, ..access }, X8, address);
        self.asm.branch(When::Zero(Size::Bits64, X8), is_null);
        if self.runtime.narrow_oops.is_some() {
            self.asm.decode(X8, X8, false);
        }
    }

    /// While a collector is marking a snapshot of the heap, keeps alive the object that `find` puts in x8.
    fn log_while_marking(&mut self, find: impl FnOnce(&mut Self, Label) + 'a) {
        let (state, is_marking) = match (self.protocols.barriers, self.runtime.collector.g1) {
            (Barriers::Shenandoah(gc), _) => (gc.state, When::BitSet(X8, gc.marking_bit.into())),
            (_, Some(g1)) => (g1.marking_active, When::NotZero(Size::Bits32, X8)),
            _ => return,
        };
        self.with_slow_path(
            |this, slow| {
                this.asm.load(Cell::U8, X8, THREAD, state);
                this.asm.branch(is_marking, slow);
            },
            |this, done| {
                find(this, done);
                this.asm.call_stub(Stub::PreBarrier, None);
            },
        );
    }

    fn marks_cards(&self) -> bool {
        match self.protocols.barriers {
            Barriers::Cards => true,
            Barriers::Shenandoah(gc) => gc.card_table.is_some(),
            Barriers::Epsilon | Barriers::Zgc { .. } | Barriers::GenerationalZgc(_) => false,
        }
    }

    fn mark_card(&mut self, address: Reg, value: Reg, may_be_null: bool, card_table: Option<Reg>) {
        match (self.protocols.barriers, self.runtime.collector.g1) {
            (Barriers::Shenandoah(gc), _) => {
                // The collector swaps two tables, so the base cannot be a constant.
                self.asm.load_thread(X30, gc.card_table.expect("it marks cards"));
                self.dirty_card(address, X30);
            }
            (_, Some(g1)) => self.remember_across_regions(g1, address, value, may_be_null),
            _ => self.dirty_card(address, card_table.expect("selection gives one")),
        }
    }
}
