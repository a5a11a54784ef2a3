//! Emits the entries and exits of a method, and the handlers that the VM sends its frames to.

use seaway_vm::code::{Mark, Stub};
use seaway_vm::linkage::{ExtraRoutine, ExtraSiteKind};
use seaway_vm::protocols::{EntryBarrier, InlineCache, Patching, Watermark};
use seaway_vm::runtime::Routine;
use seaway_vm::{ClassId, InitState};

use super::Emitter;
use crate::abi::{EXCEPTION, RECEIVER, SP, THREAD, X8, X9};
use crate::asm::{Cell, Cond, Size};
use crate::listing::{HANDLERS, Note};
use crate::machine::{Instruction, Selected};
use crate::regalloc::Reg;

/// The VM replaces the verified entry's first instruction in one write, and wants it aligned.
const ENTRY_ALIGNMENT: u32 = 8;

impl Emitter<'_> {
    pub(super) fn entries(&mut self) {
        let (vm, request) = (self.method.graph.vm, self.method.graph.request);
        if request.osr_bci.is_none() && !vm.method(request.method).is_static {
            self.check_inline_cache();
        }
        self.note(Note::Section("entry"));
        self.asm.mark(if request.osr_bci.is_some() { Mark::OsrEntry } else { Mark::VerifiedEntry });
        a64!(self.asm; nop);
        let method = vm.method(request.method);
        if request.osr_bci.is_none()
            && method.is_static
            && vm.init_state(method.holder) != InitState::Initialized
        {
            self.check_initialization(method.holder);
        }
        self.bang();
        self.asm.push_frame(self.method.frame.size);
        self.asm.mark(Mark::FrameComplete);
        if let Some(barrier) = self.protocols.entry_barrier {
            self.entry_barrier(barrier);
        }
        if let Some(counter) = request.entry_counter {
            self.asm.increment(counter);
        }
    }

    fn check_inline_cache(&mut self) {
        self.note(Note::Section("inline cache check"));
        let verified = self.asm.label();
        self.asm.mark(Mark::UnverifiedEntry);
        let spare = Reg::general(10);
        match self.protocols.inline_cache {
            InlineCache::Class => {
                self.asm.load_class(X8, RECEIVER, spare);
                a64!(self.asm; cmp x8, x9);
            }
            InlineCache::Record { class } => {
                self.asm.load_header_class(X8, RECEIVER);
                self.asm.load(Cell::Full(self.asm.class_size()), spare, X9, class);
                a64!(self.asm; cmp x8, X(spare));
            }
        }
        self.asm.branch(Cond::Eq, verified);
        self.asm.tail_call(Routine::InlineCacheMiss);
        while !self.asm.offset().is_multiple_of(ENTRY_ALIGNMENT) {
            a64!(self.asm; nop);
        }
        self.asm.bind(verified);
    }

    /// Lets the collector see the method before any of its constants is used. The arguments are still untouched, as
    /// the VM needs if it decides to make the call again.
    fn entry_barrier(&mut self, EntryBarrier { disarmed_value, patching }: EntryBarrier) {
        let test = |this: &mut Self, armed| {
            this.asm.extra_site(ExtraSiteKind::EntryGuard);
            a64!(this.asm; ldr w8, 0);
            let cell = match patching {
                Patching::Nothing => Cell::INT,
                Patching::Data => {
                    a64!(this.asm; dmb ishld);
                    Cell::INT
                }
                Patching::Instructions { epoch } => {
                    this.asm.move_bits(Size::Bits64, X9, epoch);
                    // The upper half of x8 is zero. Adding it only makes this load wait for the guard's.
                    a64!(this.asm; orr x9, x9, x8, lsr 32; ldr w9, [x9]; orr x8, x8, x9, lsl 32);
                    Cell::WORD
                }
            };
            this.asm.load(cell, X9, THREAD, disarmed_value);
            a64!(this.asm; cmp x8, x9);
            this.asm.branch(Cond::Ne, armed);
        };
        self.with_slow_path(test, |this, _| this.asm.call(ExtraRoutine::EntryBarrier, None));
    }

    /// A call that was bound while the method was interpreted is repointed here with no check. If the class is not
    /// ready for this thread, the VM resolves the call again, and so waits or throws.
    fn check_initialization(&mut self, class: ClassId) {
        let (ready, answer) = (self.asm.label(), Reg::general(10));
        self.class_ready(class, answer);
        self.asm.compare_with(Size::Bits32, answer, 0);
        self.asm.branch(Cond::Ne, ready);
        self.asm.tail_call(Routine::WrongMethod);
        self.asm.bind(ready);
    }

    /// Touches every page that this frame, or the interpreter frames that may replace it, could need.
    fn bang(&mut self) {
        let (page, needs) = (self.runtime.page_size, self.method.program.needs);
        let bytes = self.method.frame.size.max(needs.interpreter_bytes);
        // The caller has already touched enough of the stack for a small method that calls nothing.
        let is_call = |it: &Selected| matches!(it.instruction, Instruction::Call(_) | Instruction::Invoke(_));
        if bytes < page / 8 && !self.method.program.instructions.iter().any(is_call) {
            return;
        }
        let further_pages = if bytes > page { bytes.div_ceil(page) } else { 0 };
        for pages in 0..=further_pages {
            self.asm.add_offset(X9, SP, -i64::from(self.runtime.stack_shadow + pages * page));
            a64!(self.asm; str xzr, [x9]);
        }
    }

    pub(super) fn leave(&mut self) {
        let graph = self.method.graph;
        self.asm.pop_frame(self.method.frame.size);
        if graph.scopes.values().iter().any(|scope| graph.vm.method(scope.method).uses_reserved_stack) {
            self.check_reserved_stack();
        }
        match self.protocols.watermark {
            Some(watermark) => self.poll_watermark(watermark),
            None => self.asm.poll(Mark::ReturnPoll, None),
        }
        a64!(self.asm; ret);
    }

    /// A safepoint puts the watermark below every frame, so this one test serves for both.
    fn poll_watermark(&mut self, watermark: Watermark) {
        let (poll, crossed) = (self.asm.here(), self.asm.label());
        self.asm.mark(Mark::ReturnPoll);
        self.asm.load_thread(X8, watermark.polling_word);
        a64!(self.asm; cmp sp, x8);
        self.asm.branch(Cond::Hi, crossed);
        self.out_of_line_at(crossed, move |this| {
            a64!(this.asm; adr x8, =>poll);
            this.asm.store_thread(X8, watermark.saved_pc);
            this.asm.tail_call(ExtraRoutine::ReturnPollHandler);
        });
    }

    /// Throws the overflow that was put off while a critical section used the reserved zone.
    fn check_reserved_stack(&mut self) {
        let unused = self.asm.label();
        self.asm.load_thread(X8, self.runtime.thread.reserved_stack_activation);
        a64!(self.asm; cmp sp, x8);
        self.asm.branch(Cond::Lo, unused);
        self.asm.push_frame(16);
        self.asm.copy(Reg::general(0), THREAD);
        self.asm.call_leaf(Routine::EnableReservedStack);
        self.asm.pop_frame(16);
        self.asm.tail_call(Routine::ThrowDelayedStackOverflow);
        self.asm.bind(unused);
    }

    pub(super) fn unwind(&mut self) {
        self.asm.pop_frame(self.method.frame.size);
        self.asm.tail_call(Stub::Unwind);
    }

    pub(super) fn handlers(&mut self) {
        self.note(Note::Section(HANDLERS));
        // Where every exception just passes through, the VM need not be asked which call it came from. But that is
        // also when it moves the watermark past this frame.
        let asks_vm = self.intercepts_exceptions
            || self.method.graph.request.debugger.exception_events
            || self.protocols.watermark.is_some();
        if asks_vm || self.unwind_pad.is_none() {
            self.asm.mark(Mark::ExceptionHandler);
            self.asm.tail_call(Stub::FindHandler);
        }
        if let Some(pad) = self.unwind_pad {
            self.asm.bind(pad);
            if asks_vm {
                self.asm.take_exception(EXCEPTION);
            } else {
                self.asm.mark(Mark::ExceptionHandler);
            }
            self.unwind();
        }
        for handler in [Mark::DeoptHandler, Mark::MethodHandleDeoptHandler] {
            self.asm.mark(handler);
            a64!(self.asm; adr x30, 0);
            self.asm.tail_call(Routine::DeoptUnpack);
        }
    }
}
