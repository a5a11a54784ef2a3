//! Loads, stores, atomic updates and stack frames.

use seaway_vm::{Kind, Runtime};

use super::{Assembler, Cond, Label, Size, When};
use crate::abi::{SP, THREAD, X8, X9, ZERO};
use crate::regalloc::{Reg, RegClass};

/// How a value lies in memory, and how a load extends it to an int.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cell {
    U8,
    I8,
    U16,
    I16,
    /// For a register of either class.
    Full(Size),
    /// NEON's 16 bytes.
    Vector,
    /// A whole register of SVE, which has this many bytes.
    Scalable(u8),
}

impl Cell {
    pub(crate) const INT: Cell = Cell::Full(Size::Bits32);
    pub(crate) const WORD: Cell = Cell::Full(Size::Bits64);

    /// Of a field or an array element.
    pub(crate) fn in_heap(runtime: &Runtime, kind: Kind) -> Cell {
        match kind {
            Kind::Boolean => Cell::U8,
            Kind::Byte => Cell::I8,
            Kind::Char => Cell::U16,
            Kind::Short => Cell::I16,
            _ if runtime.size_of(kind) == 4 => Cell::INT,
            _ => Cell::WORD,
        }
    }

    /// Whether a load or store of one such cell, or of a pair, can move its pointer this far. It can also reach that far.
    pub(crate) fn can_step(self, is_pair: bool, bytes: i64) -> bool {
        match self {
            Cell::Scalable(_) => false,
            _ if is_pair => bytes % (1 << self.scale()) == 0 && (-64..64).contains(&(bytes >> self.scale())),
            _ => (-256..256).contains(&bytes),
        }
    }

    /// The logarithm of its size in bytes.
    pub(crate) fn scale(self) -> u32 {
        match self {
            Cell::U8 | Cell::I8 => 0,
            Cell::U16 | Cell::I16 => 1,
            Cell::INT => 2,
            Cell::WORD => 3,
            Cell::Vector => 4,
            Cell::Scalable(bytes) => bytes.ilog2(),
        }
    }
}

/// An address that one instruction can form for a given [`Cell`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Memory {
    Offset(Reg, u32),
    /// From -256 to 255, whatever the cell.
    Near(Reg, i32),
    /// A base, and an int that counts cells.
    Indexed(Reg, Reg),
    /// A base, and an int or a long that counts bytes.
    IntBytes(Reg, Reg),
    LongBytes(Reg, Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ordering {
    AcquireRelease,
    Release,
}

/// The largest frame whose top `stp` reaches from sp.
const SMALL_FRAME: u32 = 512;

macro_rules! access {
    ($asm:expr, $name:ident $near:ident $family:ident($reg:expr), $memory:expr, $scale:tt) => {
        match $memory {
            Memory::Offset(base, offset) => a64!($asm; $name $family($reg), [XSP(base), offset]),
            Memory::Near(base, offset) => a64!($asm; $near $family($reg), [XSP(base), offset]),
            Memory::Indexed(base, index) => a64!($asm; $name $family($reg), [XSP(base), W(index), sxtw $scale]),
            Memory::IntBytes(base, index) => a64!($asm; $name $family($reg), [XSP(base), W(index), sxtw]),
            Memory::LongBytes(base, index) => a64!($asm; $name $family($reg), [XSP(base), X(index)]),
        }
    };
}

impl Assembler<'_> {
    /// It uses x9 if the offset does not fit.
    pub(crate) fn memory(&mut self, cell: Cell, base: Reg, offset: i64) -> Memory {
        let cells = offset >> cell.scale();
        if cells << cell.scale() == offset && (0..4096).contains(&cells) {
            return Memory::Offset(base, offset as u32);
        }
        if (-256..256).contains(&offset) {
            return Memory::Near(base, offset as i32);
        }
        self.add_offset(X9, base, offset);
        Memory::Offset(X9, 0)
    }

    pub(crate) fn load_from(&mut self, cell: Cell, to: Reg, memory: Memory) {
        match (cell, to.class()) {
            (Cell::U8, _) => access!(self, ldrb ldurb W(to), memory, 0),
            (Cell::I8, _) => access!(self, ldrsb ldursb W(to), memory, 0),
            (Cell::U16, _) => access!(self, ldrh ldurh W(to), memory, 1),
            (Cell::I16, _) => access!(self, ldrsh ldursh W(to), memory, 1),
            (Cell::INT, RegClass::General) => access!(self, ldr ldur W(to), memory, 2),
            (Cell::INT, RegClass::Float) => access!(self, ldr ldur S(to), memory, 2),
            (Cell::WORD, RegClass::General) => access!(self, ldr ldur X(to), memory, 3),
            (Cell::WORD, RegClass::Float) => access!(self, ldr ldur D(to), memory, 3),
            (Cell::Vector, _) => access!(self, ldr ldur Q(to), memory, 4),
            (Cell::Scalable(_), _) => unreachable!("SVE has addresses of its own"),
        }
    }

    pub(crate) fn store_to(&mut self, cell: Cell, from: Reg, memory: Memory) {
        match (cell, from.class()) {
            (Cell::U8 | Cell::I8, _) => access!(self, strb sturb W(from), memory, 0),
            (Cell::U16 | Cell::I16, _) => access!(self, strh sturh W(from), memory, 1),
            (Cell::INT, RegClass::General) => access!(self, str stur W(from), memory, 2),
            (Cell::INT, RegClass::Float) => access!(self, str stur S(from), memory, 2),
            (Cell::WORD, RegClass::General) => access!(self, str stur X(from), memory, 3),
            (Cell::WORD, RegClass::Float) => access!(self, str stur D(from), memory, 3),
            (Cell::Vector, _) => access!(self, str stur Q(from), memory, 4),
            (Cell::Scalable(_), _) => unreachable!("SVE has addresses of its own"),
        }
    }

    /// It uses x9 if the offset does not fit.
    pub(crate) fn load(&mut self, cell: Cell, to: Reg, base: Reg, offset: u32) {
        if let Cell::Scalable(bytes) = cell {
            return self.access_scalable(true, (to, bytes), None, (base, offset.into()));
        }
        let memory = self.memory(cell, base, offset.into());
        self.load_from(cell, to, memory);
    }

    /// It uses x9 if the offset does not fit.
    pub(crate) fn store(&mut self, cell: Cell, from: Reg, base: Reg, offset: u32) {
        if let Cell::Scalable(bytes) = cell {
            return self.access_scalable(false, (from, bytes), None, (base, offset.into()));
        }
        let memory = self.memory(cell, base, offset.into());
        self.store_to(cell, from, memory);
    }

    /// The offset is a multiple of the cell's size, and within 64 cells.
    pub(crate) fn access_pair(
        &mut self,
        is_load: bool,
        cell: Cell,
        [a, b]: [Reg; 2],
        base: Reg,
        offset: i32,
    ) {
        macro_rules! pair {
            ($name:ident) => {
                match (cell, a.class()) {
                    (Cell::Full(size), RegClass::General) => sized!(self, size; $name R(a), R(b), [XSP(base), offset]),
                    (Cell::Full(size), RegClass::Float) => sized!(self, size; $name F(a), F(b), [XSP(base), offset]),
                    _ => a64!(self; $name Q(a), Q(b), [XSP(base), offset]),
                }
            };
        }
        if is_load { pair!(ldp) } else { pair!(stp) }
    }

    /// Loads or stores one or two registers at a pointer, and then moves that on. [`Cell::can_step`] gives the reach.
    pub(crate) fn access_and_step(
        &mut self,
        is_load: bool,
        cell: Cell,
        regs: &[Reg],
        pointer: Reg,
        step: i32,
    ) {
        macro_rules! one {
            ($load:ident $store:ident $family:ident) => {
                match is_load {
                    true => a64!(self; $load $family(regs[0]), [XSP(pointer)], step),
                    false => a64!(self; $store $family(regs[0]), [XSP(pointer)], step),
                }
            };
        }
        macro_rules! either {
            ($family:ident) => {
                match (regs, is_load) {
                    (&[a, b], true) => a64!(self; ldp $family(a), $family(b), [XSP(pointer)], step),
                    (&[a, b], false) => a64!(self; stp $family(a), $family(b), [XSP(pointer)], step),
                    _ => one!(ldr str $family),
                }
            };
        }
        match (cell, regs[0].class()) {
            (Cell::U8, _) => one!(ldrb strb W),
            (Cell::I8, _) => one!(ldrsb strb W),
            (Cell::U16, _) => one!(ldrh strh W),
            (Cell::I16, _) => one!(ldrsh strh W),
            (Cell::INT, RegClass::General) => either!(W),
            (Cell::INT, RegClass::Float) => either!(S),
            (Cell::WORD, RegClass::General) => either!(X),
            (Cell::WORD, RegClass::Float) => either!(D),
            (Cell::Vector, _) => either!(Q),
            (Cell::Scalable(_), _) => unreachable!("SVE cannot step a pointer"),
        }
    }

    /// Loads a word of the current thread. They all lie within one instruction's reach.
    pub(crate) fn load_thread(&mut self, to: Reg, offset: u32) {
        self.load_from(Cell::WORD, to, Memory::Offset(THREAD, offset));
    }

    pub(crate) fn store_thread(&mut self, from: Reg, offset: u32) {
        self.store_to(Cell::WORD, from, Memory::Offset(THREAD, offset));
    }

    /// The access is the first instruction. It uses x8 for a float register.
    pub(crate) fn load_acquire(&mut self, cell: Cell, to: Reg, address: Reg) {
        let bits = if to.class() == RegClass::Float { X8 } else { to };
        match cell {
            Cell::U8 => a64!(self; ldarb W(to), [XSP(address)]),
            Cell::I8 => a64!(self; ldarb W(to), [XSP(address)]; sxtb W(to), W(to)),
            Cell::U16 => a64!(self; ldarh W(to), [XSP(address)]),
            Cell::I16 => a64!(self; ldarh W(to), [XSP(address)]; sxth W(to), W(to)),
            Cell::Full(size) => sized!(self, size; ldar R(bits), [XSP(address)]),
            Cell::Vector | Cell::Scalable(_) => unreachable!("no vector is volatile"),
        }
        self.copy(to, bits);
    }

    /// `from` is a general register.
    pub(crate) fn store_release(&mut self, cell: Cell, from: Reg, address: Reg) {
        match cell {
            Cell::U8 | Cell::I8 => a64!(self; stlrb W(from), [XSP(address)]),
            Cell::U16 | Cell::I16 => a64!(self; stlrh W(from), [XSP(address)]),
            Cell::Full(size) => sized!(self, size; stlr R(from), [XSP(address)]),
            Cell::Vector | Cell::Scalable(_) => unreachable!("no vector is volatile"),
        }
    }

    /// Replaces the word at `address` if it is `expected`. If not, it goes to `failed` with the word in `seen`.
    pub(crate) fn compare_and_swap(
        &mut self,
        ordering: Ordering,
        [address, expected, new, seen]: [Reg; 4],
        failed: Label,
    ) {
        self.compare_and_exchange(ordering, Size::Bits64, [address, expected, new, seen], seen);
        self.branch(Cond::Ne, failed);
    }

    /// Sets the flags to equal if it succeeded. Only then is `status` written, which may be `seen`.
    pub(crate) fn compare_and_exchange(
        &mut self,
        ordering: Ordering,
        size: Size,
        [address, expected, new, seen]: [Reg; 4],
        status: Reg,
    ) {
        if self.runtime.has_lse_atomics {
            self.copy(seen, expected);
            match ordering {
                Ordering::AcquireRelease => sized!(self, size; casal R(seen), R(new), [XSP(address)]),
                Ordering::Release => sized!(self, size; casl R(seen), R(new), [XSP(address)]),
            }
            return sized!(self, size; cmp R(seen), R(expected));
        }
        let (retry, done) = (self.here(), self.label());
        sized!(self, size; ldaxr R(seen), [XSP(address)]; cmp R(seen), R(expected));
        self.branch(Cond::Ne, done);
        sized!(self, size; stlxr W(status), R(new), [XSP(address)]);
        self.branch(When::NotZero(Size::Bits32, status), retry);
        self.bind(done);
    }

    /// The same for a byte or a short, with acquire and release. `seen` gets no sign. It may use x8 and x9.
    pub(crate) fn compare_and_exchange_narrow(
        &mut self,
        cell: Cell,
        [address, expected, new, seen]: [Reg; 4],
    ) {
        macro_rules! narrow {
            ($extend:ident $swap:ident $load:ident $store:ident) => {{
                a64!(self; $extend w9, W(expected));
                if self.runtime.has_lse_atomics {
                    self.copy(seen, expected);
                    a64!(self; $swap W(seen), W(new), [XSP(address)]; cmp W(seen), w9);
                } else {
                    let (retry, done) = (self.here(), self.label());
                    a64!(self; $load W(seen), [XSP(address)]; cmp W(seen), w9);
                    self.branch(Cond::Ne, done);
                    a64!(self; $store w8, W(new), [XSP(address)]);
                    self.branch(When::NotZero(Size::Bits32, X8), retry);
                    self.bind(done);
                }
            }};
        }
        if cell == Cell::I8 { narrow!(uxtb casalb ldaxrb stlxrb) } else { narrow!(uxth casalh ldaxrh stlxrh) }
    }

    /// Of a byte or a short.
    pub(crate) fn extend_sign(&mut self, cell: Cell, value: Reg) {
        if cell == Cell::I8 {
            a64!(self; sxtb W(value), W(value));
        } else {
            a64!(self; sxth W(value), W(value));
        }
    }

    /// Atomically puts `value` at an address, or adds it to what is there. It may use x8 and x9.
    pub(crate) fn exchange(&mut self, size: Size, adds: bool, [address, value, old]: [Reg; 3]) {
        match (self.runtime.has_lse_atomics, adds) {
            (true, true) => sized!(self, size; ldaddal R(value), R(old), [XSP(address)]),
            (true, false) => sized!(self, size; swpal R(value), R(old), [XSP(address)]),
            (false, _) => {
                let (retry, base) = (self.here(), if adds { old } else { ZERO });
                sized!(self, size; ldaxr R(old), [XSP(address)]; add R(X8), R(base), R(value));
                sized!(self, size; stlxr w9, R(X8), [XSP(address)]);
                self.branch(When::NotZero(Size::Bits32, X9), retry);
            }
        }
    }

    /// Makes a frame with x29 and x30 at its top. It may use x9 if the frame is huge.
    pub(crate) fn push_frame(&mut self, size: u32) {
        let top = size as i32 - 16;
        if size <= SMALL_FRAME {
            a64!(self; sub sp, sp, size; stp x29, x30, [sp, top]);
            self.link_frame(top as u32);
        } else {
            a64!(self; stp x29, x30, [sp, -16]!);
            self.link_frame(0);
            self.add_offset(SP, SP, (-top).into());
        }
    }

    fn link_frame(&mut self, offset: u32) {
        if self.protocols.links_frames {
            a64!(self; add x29, sp, offset);
        }
    }

    pub(crate) fn pop_frame(&mut self, size: u32) {
        let top = size as i32 - 16;
        if size <= SMALL_FRAME {
            a64!(self; ldp x29, x30, [sp, top]; add sp, sp, size);
        } else {
            self.add_offset(SP, SP, top.into());
            a64!(self; ldp x29, x30, [sp], 16);
        }
    }
}
