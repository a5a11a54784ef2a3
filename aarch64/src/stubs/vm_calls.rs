//! How a stub calls into the VM.

use seaway_vm::code::{DebugInfo, Mark};
use seaway_vm::linkage::Symbol;
use seaway_vm::runtime::Routine;

use super::Builder;
use crate::abi::{self, SP, THREAD, X0, X8, ZERO};
use crate::asm::Cell;
use crate::regalloc::{Reg, RegSet};

#[derive(Clone, Copy)]
pub(super) enum Argument {
    Thread,
    /// A register that no earlier argument overwrites.
    In(Reg),
    /// The caller's sp.
    CallerStack,
}

impl Builder<'_> {
    /// Calls a function that reaches no safepoint, and returns to the stub's caller.
    pub(super) fn finish_in_leaf(&mut self, routine: impl Into<Symbol>, arguments: &[Argument]) {
        self.call_leaf_preserving(routine, arguments);
        a64!(self.asm; ret);
    }

    /// Leaves the result in x8.
    pub(super) fn call_leaf_preserving(&mut self, routine: impl Into<Symbol>, arguments: &[Argument]) {
        let saved = self.save(RegSet::C_CALLER_SAVED - RegSet::FLOAT);
        let vector_pairs = (0..32).step_by(2).map(|number| [number, number + 1].map(Reg::float));
        for [a, b] in vector_pairs.clone() {
            a64!(self.asm; stp Q(a), Q(b), [sp, -32]!);
        }
        self.pass(arguments);
        self.asm.call_leaf(routine);
        self.asm.copy(X8, X0);
        for [a, b] in vector_pairs.rev() {
            a64!(self.asm; ldp Q(a), Q(b), [sp], 32);
        }
        self.restore(&saved);
    }

    /// Calls a function that may walk the stack. If it may also reach a safepoint, `registers` must be all of them,
    /// since the VM then finds and updates the caller's references there.
    pub(super) fn call_preserving(&mut self, registers: RegSet, routine: Routine, arguments: &[Argument]) {
        let saved = self.save(registers);
        self.call_with_frame(routine, arguments, &saved);
        self.restore(&saved);
    }

    pub(super) fn enter(&mut self, frame_size: u32) {
        self.frame_size = frame_size;
        self.asm.push_frame(frame_size);
        self.asm.mark(Mark::FrameComplete);
    }

    /// The same, from a frame that is already built and holds `saved` from its bottom up.
    pub(super) fn call_with_frame(&mut self, routine: Routine, arguments: &[Argument], saved: &[Reg]) {
        let thread = self.runtime.thread;
        self.pass(arguments);
        let returned = self.asm.label();
        a64!(self.asm; adr x8, =>returned);
        self.asm.store_thread(X8, thread.last_java_pc);
        a64!(self.asm; mov x8, sp);
        self.asm.store_thread(X8, thread.last_java_sp);
        let saved_registers = saved.iter().zip((0..).step_by(8)).map(|(&reg, at)| (reg.into(), at)).collect();
        self.asm.call(routine, Some(self.states.len() as u32));
        self.states.push(DebugInfo { saved_registers, ..DebugInfo::default() });
        self.asm.bind(returned);
        self.asm.store_thread(ZERO, thread.last_java_sp);
        self.asm.store_thread(ZERO, thread.last_java_pc);
    }

    fn pass(&mut self, arguments: &[Argument]) {
        for (to, &argument) in (0..).map(Reg::general).zip(arguments) {
            match argument {
                Argument::Thread => self.asm.copy(to, THREAD),
                Argument::In(from) => self.asm.copy(to, from),
                Argument::CallerStack => self.asm.add_offset(to, SP, self.frame_size.into()),
            }
        }
    }

    /// Builds a frame that holds those of the registers that can hold values. x29 is saved with the return address.
    fn save(&mut self, registers: RegSet) -> Vec<Reg> {
        let mut saved = abi::allocatable(self.runtime, false);
        saved.retain(|&reg| registers.contains(reg) && reg != abi::FRAME_POINTER);
        self.enter((8 * saved.len() as u32).next_multiple_of(16) + 16);
        for (offset, pair) in pairs(&saved) {
            match *pair {
                [a, b] => self.asm.access_pair(false, Cell::WORD, [a, b], SP, offset),
                _ => self.asm.store(Cell::WORD, pair[0], SP, offset as u32),
            }
        }
        saved
    }

    fn restore(&mut self, saved: &[Reg]) {
        for (offset, pair) in pairs(saved) {
            match *pair {
                [a, b] => self.asm.access_pair(true, Cell::WORD, [a, b], SP, offset),
                _ => self.asm.load(Cell::WORD, pair[0], SP, offset as u32),
            }
        }
        self.asm.pop_frame(self.frame_size);
    }
}

/// Runs of one or two registers of a class, with their offsets in the frame.
fn pairs(saved: &[Reg]) -> impl Iterator<Item = (i32, &[Reg])> {
    let runs = saved.chunk_by(|a, b| a.class() == b.class()).flat_map(|class| class.chunks(2));
    runs.scan(0, |next, run| Some((std::mem::replace(next, *next + 8 * run.len() as i32), run)))
}
