//! Just enough of AArch64 to write the tests' methods, all with the same frame.

use seaway_vm::code::{DebugInfo, Mark, Site, SiteKind, Target};
use seaway_vm::runtime::{Routine, TrapLog};
use seaway_vm::{Action, Code, Request, Runtime, Speculation};

pub(crate) const SP: u32 = 31;
pub(crate) const THREAD: u32 = 28;
const FRAME_SIZE: u32 = 48;
const RESCUE_SLOT: u32 = 24;
const BREAK: u32 = 0xd420_0000;

#[derive(Default)]
pub(crate) struct Assembler {
    code: Code,
}

impl Assembler {
    /// An entry and its prologue. The tests' stacks are shallow, so there is no bang.
    pub(crate) fn method(request: &Request) -> Assembler {
        let mut a = Assembler::default();
        a.code.methods = vec![request.method];
        (a.code.frame_size, a.code.rescue_slot) = (FRAME_SIZE, Some(RESCUE_SLOT));
        a.mark(if request.osr_bci.is_some() { Mark::OsrEntry } else { Mark::VerifiedEntry });
        a.emit(0xd503_201f); // nop
        a.emit(0xd100_03ff | FRAME_SIZE << 10); // sub sp, sp, #48
        a.emit(0xa902_7bfd); // stp x29, x30, [sp, #32]
        a.mark(Mark::FrameComplete);
        a.constant(8, request.entry_counter.unwrap());
        a.load(9, 8, 0);
        a.emit(0x9100_0529); // add x9, x9, #1
        a.store(9, 8, 0);
        a
    }

    /// Logs its return address and jumps on. Only one thread traps, so it counts without atomics.
    pub(crate) fn trap_stub(runtime: &Runtime, action: Action) -> Code {
        const REASON_CONSTRAINT: u32 = 14;
        let mut a = Assembler::default();
        a.constant(8, runtime.trap_log.address);
        a.load(9, 8, 0);
        a.emit(0x9100_0529); // add x9, x9, #1
        a.store(9, 8, 0);
        a.emit(0x8b09_0d08); // add x8, x8, x9, lsl #3
        a.store(30, 8, TrapLog::ENTRIES - 8);
        let action = if action == Action::Keep { 0 } else { 3 };
        a.constant(8, (!(REASON_CONSTRAINT << 3 | action)).into());
        a.emit(0xb900_0008 | (runtime.thread.pending_deoptimization / 4) << 10 | THREAD << 5); // str w8
        a.far(Routine::UncommonTrap, false);
        a.code
    }

    pub(crate) fn finish(mut self) -> Code {
        self.mark(Mark::ExceptionHandler);
        self.emit(BREAK);
        for handler in [Mark::DeoptHandler, Mark::MethodHandleDeoptHandler] {
            self.mark(handler);
            self.emit(0x1000_001e); // adr x30, .
            self.far(Routine::DeoptUnpack, false);
        }
        self.code
    }

    pub(crate) fn here(&self) -> u32 {
        self.code.bytes.len() as u32
    }

    pub(crate) fn emit(&mut self, instruction: u32) {
        self.code.bytes.extend(instruction.to_le_bytes());
    }

    pub(crate) fn site(&mut self, kind: SiteKind) {
        self.code.sites.push(Site { offset: self.here(), kind });
    }

    pub(crate) fn mark(&mut self, mark: Mark) {
        self.site(SiteKind::Mark(mark));
    }

    pub(crate) fn state(&mut self, state: DebugInfo) -> u32 {
        self.code.states.push(state);
        self.code.states.len() as u32 - 1
    }

    pub(crate) fn load(&mut self, register: u32, base: u32, offset: u32) {
        self.emit(0xf940_0000 | (offset / 8) << 10 | base << 5 | register);
    }

    pub(crate) fn store(&mut self, register: u32, base: u32, offset: u32) {
        self.emit(0xf900_0000 | (offset / 8) << 10 | base << 5 | register);
    }

    /// A `movz` and two `movk`.
    pub(crate) fn constant(&mut self, register: u32, value: u64) {
        for (part, opcode) in (0..).zip([0xd280_0000, 0xf280_0000, 0xf280_0000]) {
            self.emit(opcode | part << 21 | u32::from((value >> (16 * part)) as u16) << 5 | register);
        }
    }

    pub(crate) fn far(&mut self, routine: Routine, returns: bool) {
        self.site(SiteKind::RuntimeCall { target: Target::Routine(routine), far: true, state: None });
        self.constant(8, 0);
        self.emit(if returns { 0xd63f_0100 } else { 0xd61f_0100 }); // blr x8 or br x8
    }

    pub(crate) fn trap(&mut self, speculation: Speculation, action: Action, state: DebugInfo) {
        let state = self.state(state);
        self.site(SiteKind::Trap { speculation, action, far: false, state });
        self.emit(0x9400_0000); // bl
        self.emit(BREAK);
    }

    /// Three instructions.
    pub(crate) fn leave(&mut self) {
        self.emit(0xa942_7bfd); // ldp x29, x30, [sp, #32]
        self.emit(0x9100_03ff | FRAME_SIZE << 10); // add sp, sp, #48
        self.emit(0xd65f_03c0); // ret
    }
}
