//! HotSpot's use of registers, and its Java calling convention.

use seaway_vm::Runtime;

use crate::regalloc::{Reg, RegClass, RegSet};

/// The two scratch registers. They carry nothing from one selected instruction to the next, and pass the
/// arguments and results of stubs that preserve everything else.
pub(crate) const X8: Reg = Reg::general(8);
pub(crate) const X9: Reg = Reg::general(9);
/// The link register. Every method saves it, so within a frame it is a third scratch register.
pub(crate) const X30: Reg = Reg::general(30);
pub(crate) const X0: Reg = Reg::general(0);
pub(crate) const X1: Reg = Reg::general(1);
pub(crate) const X2: Reg = Reg::general(2);
pub(crate) const X3: Reg = Reg::general(3);
pub(crate) const X4: Reg = Reg::general(4);
pub(crate) const X5: Reg = Reg::general(5);

/// Under generational ZGC, the bits of colour below a reference in the heap.
pub(crate) const COLOUR_BITS: u32 = 16;
/// In the access flags of a class.
pub(crate) const INTERFACE_FLAG_BIT: u32 = 9;
/// The base of compressed references, where that is not zero.
pub(crate) const HEAP_BASE: Reg = Reg::general(27);
pub(crate) const THREAD: Reg = Reg::general(28);
/// Saved in every frame, where the VM finds and updates it. We keep values in it, unless the VM wants its frames linked.
pub(crate) const FRAME_POINTER: Reg = Reg::general(29);
/// The same number as [`SP`]. Which one it means depends on the instruction.
pub(crate) const ZERO: Reg = Reg::general(31);
pub(crate) const SP: Reg = Reg::general(31);

/// Where an exception is while it is being thrown.
pub(crate) const EXCEPTION: Reg = Reg::general(0);
pub(crate) const RECEIVER: Reg = Reg::general(1);
/// Where the interpreter finds the method that compiled code calls.
pub(crate) const CALLEE_METHOD: Reg = Reg::general(12);
pub(crate) const OSR_BUFFER: Reg = Reg::general(1);

/// In a method with wide vectors, a scratch register for those.
pub(crate) const Z31: Reg = Reg::float(31);

/// Enough for the operands of any one instruction.
const FEWEST_REGISTERS: usize = 5;

pub(crate) fn result(class: RegClass) -> Reg {
    match class {
        RegClass::General => Reg::general(0),
        RegClass::Float => Reg::float(0),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArgumentLocation {
    Register(Reg),
    /// At this offset from the caller's sp.
    Stack(u32),
}

/// Gives the arguments of a Java call their locations, from first to last.
#[derive(Default)]
pub(crate) struct Arguments {
    general: u8,
    float: u8,
    stack_bytes: u32,
}

impl Arguments {
    pub(crate) fn assign(&mut self, class: RegClass) -> ArgumentLocation {
        match class {
            // x1 to x7 and then x0, so that a native call can put its `JNIEnv` first without moving the rest.
            RegClass::General if self.general < 8 => {
                self.general += 1;
                ArgumentLocation::Register(Reg::general(self.general % 8))
            }
            RegClass::Float if self.float < 8 => {
                self.float += 1;
                ArgumentLocation::Register(Reg::float(self.float - 1))
            }
            _ => {
                self.stack_bytes += 8;
                ArgumentLocation::Stack(self.stack_bytes - 8)
            }
        }
    }
}

/// The registers that may hold values, in order of preference.
pub(crate) fn allocatable(runtime: &Runtime, has_wide_vectors: bool) -> Vec<Reg> {
    let has_heap_base = runtime.narrow_oops.is_some_and(|oops| oops.base != 0);
    let general = (0..=7).chain(10..=27).map(Reg::general).chain([FRAME_POINTER]);
    let is_reserved = |reg| (has_heap_base && reg == HEAP_BASE) || (has_wide_vectors && reg == Z31);
    general.chain((0..32).map(Reg::float)).filter(|&reg| !is_reserved(reg)).collect()
}

/// Makes the registers that stubs take and change the last choice, so that fewer values must move aside for a call.
pub(crate) fn put_arguments_last(registers: &mut [Reg]) {
    registers.sort_by_key(|&reg| (reg.class() == RegClass::Float, native_stub_clobbers().contains(reg)));
}

/// What our own stubs for intrinsics may change, besides the scratch registers.
pub(crate) fn native_stub_clobbers() -> RegSet {
    (0..8).map(Reg::general).chain((24..32).map(Reg::float)).collect()
}

/// A few of the registers of each class, in a random order.
pub(crate) fn starved(mut registers: Vec<Reg>, seed: u64) -> Vec<Reg> {
    let mut random = fastrand::Rng::with_seed(seed);
    random.shuffle(&mut registers);
    let count = FEWEST_REGISTERS + random.usize(..4);
    let some_of = |class| registers.iter().copied().filter(move |reg| reg.class() == class).take(count);
    some_of(RegClass::General).chain(some_of(RegClass::Float)).collect()
}
