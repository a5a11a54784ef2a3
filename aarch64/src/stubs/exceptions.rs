//! Stubs that make exceptions and carry them between frames. They preserve no register.

use dynasmrt::DynasmApi;
use seaway_vm::code::ImplicitException;
use seaway_vm::runtime::Routine;

use super::{Argument, Builder};
use crate::abi::{EXCEPTION, THREAD, X1, X2, X8, X9, ZERO};
use crate::asm::{Cond, Size, When};
use crate::regalloc::Reg;

/// Where the return address of the call that threw is, when an exception arrives in a frame.
const THROWING_PC: Reg = Reg::general(3);
/// Where a message is built, from its last character to its first.
const CURSOR: Reg = Reg::general(10);
const CLASS_NAME: Reg = Reg::general(11);
const MESSAGE_BYTES: u32 = 64;

enum Piece {
    Text(&'static str),
    Int(Reg),
}

impl Builder<'_> {
    /// Asks the VM where the caller handles the exception in x0, and goes there.
    pub(super) fn find_handler(&mut self) {
        self.asm.store_thread(EXCEPTION, self.runtime.thread.exception_oop);
        self.asm.store_thread(THROWING_PC, self.runtime.thread.exception_pc);
        a64!(self.asm; mov x30, X(THROWING_PC));
        self.enter(16);
        self.call_with_frame(Routine::ExceptionHandlerForPc, &[Argument::Thread], &[]);
        self.asm.pop_frame(16);
        a64!(self.asm; br x0);
    }

    /// Throws the exception in x0 at the return address in x30.
    pub(super) fn unwind(&mut self) {
        a64!(self.asm; mov x19, X(EXCEPTION); mov x20, x30; mov x0, X(THREAD); mov x1, x30);
        self.asm.call_leaf(Routine::ExceptionHandlerForReturnAddress);
        a64!(self.asm; mov x8, x0; mov X(EXCEPTION), x19; mov X(THROWING_PC), x20; mov x30, x20; br x8);
    }

    /// Takes the details from x1 on, and gives the exception in x0.
    pub(super) fn create_exception(&mut self, exception: ImplicitException) {
        use Piece::{Int, Text};
        self.enter(MESSAGE_BYTES + 16);
        let mut arguments = vec![Argument::Thread, Argument::In(CLASS_NAME), Argument::In(CURSOR)];
        let mut routine = Routine::ThrowWithMessage;
        match exception {
            // With no message, the VM works one out from the bytecode when it is asked for.
            ImplicitException::NullPointer => self.asm.copy(CURSOR, ZERO),
            ImplicitException::IndexOutOfBounds => {
                self.write_message(&[Text("Index "), Int(X1), Text(" out of bounds for length "), Int(X2)]);
            }
            ImplicitException::DivisionByZero => self.write_message(&[Text("/ by zero")]),
            ImplicitException::NegativeArraySize => self.write_message(&[Int(X1)]),
            ImplicitException::ArrayStore => {
                self.asm.load_class(CURSOR, X1, X8);
                routine = Routine::ThrowWithClassName;
            }
            ImplicitException::ClassCast => {
                self.asm.load_class(CURSOR, X1, X8);
                self.asm.copy(X9, X2);
                arguments.push(Argument::In(X9));
                routine = Routine::ThrowClassCast;
            }
        }
        let class_name = self.asm.label();
        a64!(self.asm; adr X(CLASS_NAME), =>class_name);
        self.call_with_frame(routine, &arguments, &[]);
        self.asm.take_from_thread(EXCEPTION, self.runtime.thread.pending_exception);
        self.asm.pop_frame(self.frame_size);
        a64!(self.asm; ret);
        self.asm.bind(class_name);
        self.asm.buffer.extend(exception.class_name().replace('.', "/").bytes().chain([0]));
        self.asm.buffer.align(4, 0);
    }

    /// Leaves a C string in the frame, with the cursor at its start.
    fn write_message(&mut self, pieces: &[Piece]) {
        a64!(self.asm; add XSP(CURSOR), sp, MESSAGE_BYTES);
        self.prepend("\0");
        for piece in pieces.iter().rev() {
            match *piece {
                Piece::Text(text) => self.prepend(text),
                Piece::Int(value) => self.prepend_int(value),
            }
        }
    }

    fn prepend(&mut self, text: &str) {
        for byte in text.bytes().rev() {
            self.asm.move_bits(Size::Bits32, X8, byte.into());
            a64!(self.asm; strb w8, [XSP(CURSOR), -1]!);
        }
    }

    fn prepend_int(&mut self, value: Reg) {
        let done = self.asm.label();
        a64!(self.asm; cmp WSP(value), 0; cneg w4, W(value), lt; mov w5, 10);
        let digit = self.asm.here();
        a64!(self.asm; udiv w6, w4, w5; msub w8, w6, w5, w4; add w8, w8, 48; strb w8, [XSP(CURSOR), -1]!; mov w4, w6);
        self.asm.branch(When::NotZero(Size::Bits32, Reg::general(4)), digit);
        self.asm.branch(Cond::Ge, done);
        self.prepend("-");
        self.asm.bind(done);
    }
}
