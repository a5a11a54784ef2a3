//! Emits the tests of `--assert`, and the routine that reports a failure.
//!
//! The report depends on nothing of the VM's, which a wrong belief may already have damaged. It is written to
//! standard error, and the process is ended, by two system calls. Each assertion has a record with the offsets of its
//! pieces of text, which assertions share.

use dynasmrt::DynasmApi;
use rustc_hash::FxHashMap;
use seaway_compiler::id::Id;
use seaway_compiler::ir::{AssertionId, Position};

use super::Emitter;
use crate::abi::{X8, X9};
use crate::asm::{Label, Size};
use crate::listing::Note;
use crate::machine::Condition;
use crate::regalloc::Reg;

const PIECES: usize = 5;
/// In bytes. A longer piece is cut short.
const LONGEST_PIECE: usize = 400;
/// It has room for the pieces and two numbers.
const BUFFER_BYTES: u32 = 2304;
const WRITE: u64 = 64;
const EXIT_GROUP: u64 = 94;
const STANDARD_ERROR: u64 = 2;
/// That of a process that has aborted.
const EXIT_STATUS: u64 = 134;

/// The assertions that have been emitted.
pub(super) struct Assertions {
    report: Label,
    records: Label,
    messages: Vec<[String; PIECES]>,
}

impl Emitter<'_> {
    /// `regs` has one register for each of the `shown` sizes, and then the operands of the condition.
    pub(super) fn assert(
        &mut self,
        id: AssertionId,
        (condition, expect): (Condition, bool),
        shown: [Option<Size>; 2],
        regs: &[Reg],
    ) {
        let (values, operands) = regs.split_at(shown.iter().flatten().count());
        let message = self.message(id, self.method.graph.position_of(self.selected().node));
        let assertions = self.assertions.get_or_insert_with(|| Assertions {
            report: self.asm.label(),
            records: self.asm.label(),
            messages: Vec::new(),
        });
        let (report, number) = (assertions.report, assertions.messages.len() as u64);
        assertions.messages.push(message);

        let failed = self.asm.label();
        self.branch_if(condition, !expect, operands, failed);
        let moves: Vec<_> =
            [X8, X9].into_iter().zip(values.iter().copied()).zip(shown.into_iter().flatten()).collect();
        self.out_of_line_at(failed, move |this| {
            for &((to, from), size) in &moves {
                match size {
                    Size::Bits32 => a64!(this.asm; sxtw X(to), W(from)),
                    Size::Bits64 => this.asm.copy(to, from),
                }
            }
            this.asm.move_bits(Size::Bits32, Reg::general(0), number << 2 | moves.len() as u64);
            this.asm.jump(report);
        });
    }

    fn message(&self, id: AssertionId, position: Position) -> [String; PIECES] {
        let graph = self.method.graph;
        let (assertion, request) = (&graph.assertions[id], graph.request);
        let method = graph.vm.method_name(request.method) + &graph.vm.method(request.method).descriptor;
        let entry = request.osr_bci.map(|bci| format!(" at bci {bci}")).unwrap_or_default();
        [
            format!("seaway: assertion failed in {method}{entry}\n"),
            format!("  pass `{}` believed that {}\n", assertion.stage, assertion.belief),
            format!("  node {}", assertion.node.index()),
            format!(", from {}", graph.vm.method_name(graph.scopes[position.scope].method)),
            format!(" at bci {}\n  values:", position.bci),
        ]
    }

    /// It takes up to two values in x8 and x9. In w0 it takes their count, and above that the assertion's number.
    pub(super) fn report_routine(&mut self) {
        let Some(Assertions { report, records, .. }) = self.assertions else { return };
        self.note(Note::Section("reports a failed assertion"));
        let [piece, byte, value, digit, copy, finish] = [(); 6].map(|()| self.asm.label());
        let (space, minus, zero, newline) =
            (u32::from(b' '), u32::from(b'-'), u32::from(b'0'), u32::from(b'\n'));
        self.asm.bind(report);
        // x1 is the record, x2 the end of the text so far, and x3 counts what is left to do.
        a64!(self.asm
            ; sub sp, sp, BUFFER_BYTES; mov x2, sp; adr x4, =>records
            ; lsr w1, w0, 2; movz x3, 4 * PIECES as u32; madd x1, x1, x3, x4; movz x3, PIECES as u32
            ; =>piece; ldr w5, [x1], 4; add x5, x4, x5
            ; =>byte; ldrb w6, [x5], 1; strb w6, [x2], 1; cbnz w6, =>byte
            ; sub x2, x2, 1; sub x3, x3, 1; cbnz x3, =>piece
            ; and w3, w0, 3
        );
        // A number's digits go into the end of the buffer, last first, and are copied from there.
        a64!(self.asm
            ; =>value; cbz w3, =>finish
            ; movz w6, space; strb w6, [x2], 1
            ; movz w6, minus; strb w6, [x2]; cmp x8, 0; cinc x2, x2, lt; cneg x8, x8, lt
            ; add x4, sp, BUFFER_BYTES; mov x5, x4; movz x7, 10
            ; =>digit; udiv x1, x8, x7; msub x6, x1, x7, x8; add w6, w6, zero; strb w6, [x5, -1]!
            ; mov x8, x1; cbnz x8, =>digit
            ; =>copy; ldrb w6, [x5], 1; strb w6, [x2], 1; cmp x5, x4; b.ne =>copy
            ; mov x8, x9; sub w3, w3, 1; b =>value
        );
        a64!(self.asm
            ; =>finish; movz w6, newline; strb w6, [x2], 1
            ; mov x0, STANDARD_ERROR; mov x1, sp; sub x2, x2, x1; mov x8, WRITE; svc 0
            ; mov x0, EXIT_STATUS; mov x8, EXIT_GROUP; svc 0
        );
    }

    /// The records, and then the pieces, each ended by a zero.
    pub(super) fn assertion_records(&mut self) {
        let Some(Assertions { records, messages, .. }) = self.assertions.take() else { return };
        self.asm.bind(records);
        let (mut text, mut offsets) = (Vec::new(), FxHashMap::default());
        let text_start = 4 * PIECES * messages.len();
        for piece in messages.iter().flatten() {
            let offset = *offsets.entry(piece).or_insert_with(|| {
                let offset = text_start + text.len();
                text.extend(piece[..piece.floor_char_boundary(LONGEST_PIECE)].bytes().chain([0]));
                offset
            });
            self.asm.buffer.push_u32(offset as u32);
        }
        text.resize(text.len().next_multiple_of(4), 0);
        self.asm.buffer.extend(text);
    }
}
