//! The selected instructions of a method, over virtual registers.
//!
//! An instruction's operands live in the allocator's [`Function`]. The comments list them in order. Many of these
//! are macros that expand to several machine instructions and a slow path, using only x8, x9, x30 and the flags
//! besides. So no derived pointer, half-built object or unfinished barrier is ever seen by a safepoint.

use seaway_compiler::ir::{
    ArrayModel, AssertionId, Binary, CallId, ClassTest, Fence, Lane, NodeId, RawAction, SwitchId, Test,
    TrapId, Unary, VectorOp,
};
use seaway_compiler::schedule::BlockId;
use seaway_vm::ClassId;
use seaway_vm::code::ImplicitException;
use seaway_vm::linkage::{ReferenceLoad, Symbol};

use crate::asm::{Alu, Cell, Cond, Literal, Predicate, Right, Shift, Size};
use crate::deferred::Deferred;
use crate::frame::Needs;
use crate::regalloc::{Block, Function, VReg};

pub(crate) struct Program {
    pub(crate) function: Function,
    /// One for each of the function's instructions.
    pub(crate) instructions: Vec<Selected>,
    /// The scheduled block behind each of the function's.
    pub(crate) blocks: Vec<BlockId>,
    /// Sorted by register.
    pub(crate) literals: Vec<(VReg, Literal)>,
    pub(crate) needs: Needs,
    pub(crate) deferred: Deferred,
}

impl Program {
    pub(crate) fn instructions_of(&self, block: Block) -> &[Selected] {
        &self.instructions[self.function.first_inst(block).index()..=self.function.terminator(block).index()]
    }

    pub(crate) fn calls_native_code(&self) -> bool {
        self.instructions.iter().any(|selected| matches!(selected.instruction, Instruction::CallLeaf(_)))
    }

    pub(crate) fn literal(&self, constant: VReg) -> Literal {
        let index = self.literals.binary_search_by_key(&constant, |entry| entry.0);
        self.literals[index.expect("a constant")].1
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Selected {
    pub(crate) instruction: Instruction,
    /// What it was selected for.
    pub(crate) node: NodeId,
    /// The frame state, if it is a safepoint.
    pub(crate) state: Option<NodeId>,
    /// The other load or store that it does, if it is a pair.
    pub(crate) partner: Option<NodeId>,
    /// The null guard that it stands in for, whose trap is taken if its access faults.
    pub(crate) null_check: Option<NodeId>,
    /// [`Predicate::ALL`] is set just before it.
    pub(crate) sets_all_lanes: bool,
}

impl Selected {
    pub(crate) fn new(instruction: Instruction, node: NodeId) -> Selected {
        Selected { instruction, node, state: None, partner: None, null_check: None, sets_all_lanes: false }
    }

    /// Whether its state is that of a trap, and not one in which the code may go on.
    pub(crate) fn traps(&self) -> bool {
        self.null_check.is_some()
            || matches!(self.instruction, Instruction::Guard { .. } | Instruction::Trap(_))
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        std::iter::once(self.node).chain(self.partner)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Instruction {
    /// `[result, operands..]`
    Compute(Arithmetic),
    /// `[result, operands..]`: 1 if the condition is this, else 0.
    Set(Condition, bool),
    /// `[result, a, b, operands..]`: `a` if the condition is this, else `b`. A zero has no operand.
    Select {
        condition: Condition,
        sense: bool,
        is_zero: [bool; 2],
        /// It is `b + 1` instead.
        increments: bool,
    },

    /// `[result, address..]`
    Load(MemoryOperand),
    /// `[address.., value]`, without the value if it is zero.
    Store(MemoryOperand),
    /// `[address.., value, card table]`. A null has neither of the last two, and only Serial and Parallel take a card table.
    StoreReference {
        access: MemoryOperand,
        may_be_null: bool,
    },
    /// `[result, address..]`, with the barrier of a collector that guards loads.
    LoadReference(MemoryOperand),
    /// `[result, reference]`
    LoadReferent(MemoryOperand, ReferenceLoad),
    /// `[result, reference, object]`
    RefersTo(MemoryOperand, ReferenceLoad),
    /// `[result, oop]`
    Encode {
        may_be_null: bool,
    },
    /// `[result, narrow oop]`
    Decode {
        may_be_null: bool,
    },
    /// `[base, values..]`, without those that are zero.
    StorePair {
        cell: Cell,
        offset: i32,
        has_first: bool,
    },
    /// `[result, result, base]`
    LoadPair {
        cell: Cell,
        offset: i32,
    },
    /// `[next pointer, pointer, results or values..]`: accesses one cell or two at the pointer, and moves that on.
    Stepping {
        is_load: bool,
        cell: Cell,
        step: i32,
    },
    /// `[result, operands..]`, with NEON.
    Vector(VectorOp, Lane),
    Sve(Sve, Lane),
    /// `[result, address, operands.., card table]`
    Atomic {
        action: RawAction,
        cell: Cell,
        is_reference: bool,
    },
    StoreBarrier,
    Fence(Fence),
    /// `[result, object]`
    ClassOf,
    /// `[result, model]`: the class structure of an array.
    ArrayClass(ArrayModel),
    /// `[result]`: the object in the handle at this offset in the thread.
    ThreadObject(u32),
    /// `[object]`: puts it in that handle.
    SetThreadObject(u32),

    /// `[result, operands..]`
    Allocate(NewObject),
    /// `[object]`
    RegisterFinalizer,
    /// `[object]`
    Lock(u16),
    /// `[object]`
    Unlock(u16),

    /// `[results..]`: names what a caller or callee has left in registers.
    Receive,
    /// Emits nothing, and so only makes its operand live.
    KeepAlive,
    /// `[result]`, from this offset in the caller's frame.
    LoadArgument(u32),
    /// `[value]`, to this offset in the frame.
    StoreArgument(Cell, u32),
    /// `[arguments..]` and perhaps a result, all in fixed registers.
    Call(CallId),
    /// `[result, arguments..]`, all in fixed registers.
    CallLeaf(Symbol),
    /// `[result, arguments..]`, all in fixed registers.
    CreateException(ImplicitException),
    /// `[result]`: takes the exception that the VM has brought to a handler.
    Catch,

    /// `[operands..]`: traps unless the condition is `expect`.
    Guard {
        condition: Condition,
        expect: bool,
        trap: TrapId,
    },
    /// `[shown values.., operands..]`: ends the process unless the condition is `expect`.
    Assert {
        id: AssertionId,
        condition: Condition,
        expect: bool,
        shown: [Option<Size>; 2],
    },
    Poll,
    /// `[result]`
    ClassReady(ClassId),
    /// `[result]`
    PostsExceptions,
    /// `[result]`
    StressTick,
    /// `[buffer]`
    OsrLock {
        offset: u32,
        slot: u16,
    },
    /// `[buffer]`
    OsrEnd,

    // The instructions that end a block.
    Jump,
    /// `[operands..]`: to the first successor if the condition is this, else to the second.
    Branch(Condition, bool),
    /// `[index]`
    Switch(SwitchId),
    /// `[arguments..]`: to the first successor if it returns, and to the second if it throws.
    Invoke(CallId),
    /// `[]` or `[result]`
    Return,
    /// `[exception]`
    Unwind,
    Trap(TrapId),
}

/// A predicate that one of these makes is used within its block, with nothing but arithmetic and plain accesses between.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sve {
    /// `[result, operands..]`
    Compute(VectorOp),
    /// `[count]`: makes a predicate of the first so many lanes.
    Leading(Predicate),
    /// `[a, b]`, or `[mask]` with no test.
    Compare(Predicate, Option<Test>),
    /// `And` or `Or` with another predicate, or `Xor` with all lanes.
    Combine(Predicate, Binary, Predicate),
    /// `[result]`: the mask of a predicate.
    Mask(Predicate),
    /// `[result, a, b]`
    Blend(Predicate),
    /// `[result]`
    CountSet(Predicate),
    /// `[result, address..]`
    Load(MemoryOperand, Predicate),
    /// `[address.., value]`
    Store(MemoryOperand, Predicate),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum NewObject {
    /// Only the VM can make an object with no size. Unless it `zeroes`, the next instructions write every word.
    Sized { class: ClassId, length: Option<u32>, size: Option<u64>, zeroes: bool },
    /// `[length]`
    Array { class: ClassId, zeroes: bool },
    /// `[length, class]`
    ReferenceArray { zeroes: bool },
    /// The lengths are ints at the bottom of the frame.
    MultiArray { class: ClassId, rank: u32 },
}

/// A pure machine instruction, or up to three. An int's upper half is garbage.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Arithmetic {
    /// The same bits, in a register of either class.
    Copy,
    /// A reference as generational ZGC stores it. The colour is good only until the next safepoint.
    Colour,
    Alu(Alu, Size, Right),
    Negate(Size),
    Not(Size),
    ShiftBy(Shift, Size, u32),
    Shift(Shift, Size),
    /// `width` bits from bit `low` on, extended to the size.
    Extract {
        size: Size,
        low: u32,
        width: u32,
        signed: bool,
    },
    /// An int, extended to a long and shifted left.
    ScaleInt(u32),
    Multiply(Size),
    /// `[a, b, c]`: `c + a * b`.
    MultiplyAdd(Size),
    /// `[a, b, c]`: `c - a * b`.
    MultiplySubtract(Size),
    /// The long product of two ints.
    MultiplyWide,
    /// The upper half of the product of two longs.
    MultiplyHigh,
    UnsignedMultiplyHigh,
    Divide(Size),
    UnsignedDivide(Size),
    /// `Min` or `Max`.
    Extremum(Binary, Size),
    /// The greater of an integer and zero.
    AtLeastZero(Size),
    /// Of an integer's magnitude or its bits.
    IntegerUnary(Unary, Size),
    /// The sum of the bits in a float register.
    CountBits,
    /// An int into a float register, with zeros above it.
    IntToVector,
    /// `[a, b, mask]`, in float registers: `a`, but for the mask's bits, which come from `b`.
    InsertBits,
    /// `[a, b, c]`
    FusedMultiplyAdd(Size),
    FloatBinary(Binary, Size),
    FloatUnary(Unary, Size),
    IntegerToFloat {
        from: Size,
        to: Size,
    },
    FloatToInteger {
        from: Size,
        to: Size,
    },
    /// To this size from the other.
    ResizeFloat(Size),
    /// Both within float registers.
    FloatToHalf,
    HalfToFloat,
    /// The low 16 bits of a float register, as an int.
    ShortFromVector,
    IntegerOrder(Size),
    FloatOrder {
        size: Size,
        unordered_is_less: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Condition {
    /// `[a]` or `[a, b]`: the flags after a `Compare` or `Test`.
    Flags(Alu, Size, Right, Cond),
    /// `[operands of the first.., a]` or `[.., a, b]`: a comparison, and then a conditional one with `b` or a
    /// small constant.
    Both { first: (Size, Right, Cond), second: (Size, Option<i8>, Cond) },
    /// `[a, b]`, or `[a]` to compare with zero.
    FloatFlags(Size, Cond),
    /// `[a]`
    Zero(Size),
    /// `[a]`
    BitClear(u32),
    /// `[object, class]`, with the answer for null unless the object cannot be null.
    InstanceOf { check: ClassCheck, if_null: Option<bool> },
    /// `[value, array]`
    CanStore { may_be_null: bool },
    /// With whether the first operand may be null.
    Class(ClassTest, bool),
    /// `[object]`
    IsArray,
    /// `[a, b]`
    Overflows(Binary, Size),
}

impl Condition {
    /// For a class test whose object may be null.
    pub(crate) fn answer_for_null(self) -> Option<bool> {
        match self {
            Condition::InstanceOf { if_null, .. } => if_null,
            Condition::CanStore { may_be_null } => may_be_null.then_some(true),
            Condition::Class(_, may_be_null) => may_be_null.then_some(false),
            _ => None,
        }
    }
}

/// How to tell that an object's class is a subtype of a constant class.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ClassCheck {
    /// They are equal. The constant has the form of a header's.
    Exact,
    /// The class structure holds the constant at this offset. This much of it is compared.
    Primary(u32, Size),
    /// The constant is the class itself or among its secondary supertypes.
    Secondary,
}

/// The address is `[base]`, or `[base, index]` if it is indexed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoryOperand {
    pub(crate) cell: Cell,
    pub(crate) offset: i64,
    pub(crate) index: Index,
    pub(crate) is_element: bool,
    pub(crate) is_volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Index {
    None,
    /// An int, which is shifted left by this much.
    Int(u32),
    /// A long that counts bytes.
    Long,
}

impl MemoryOperand {
    pub(crate) fn at(cell: Cell, offset: u32) -> MemoryOperand {
        MemoryOperand {
            cell,
            offset: offset.into(),
            index: Index::None,
            is_element: false,
            is_volatile: false,
        }
    }

    /// How many operands the address takes.
    pub(crate) fn operands(self) -> usize {
        1 + usize::from(self.index != Index::None)
    }
}
