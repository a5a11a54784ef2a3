//! Declares each op once: where it stands, its inputs, what it needs of them, its effects and its cost.
//!
//! The verifier, `--assert`, the passes and the back end all read this table. A new op that is declared here is
//! checked, and is kept from moving wrongly, with no change to any of them.

use super::{
    ArrayModel, Binary, ClassTest, Effects, Fence, Formal, MemoryOrder, NativeCall, Need, Op, OperandName,
    RawAccess, RawAction, Slice, Sort, VectorOp,
};

/// Where a node stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    BlockStart,
    /// On the control chain.
    Fixed,
    BlockEnd,
    /// At the start of its merge's block.
    Phi,
    Floating,
}

/// Which inputs a node has besides operands, and where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub place: Place,
    pub control: bool,
    pub memory: bool,
    pub state: bool,
}

impl Shape {
    #[inline]
    pub(crate) fn is_control(self) -> bool {
        matches!(self.place, Place::BlockStart | Place::Fixed | Place::BlockEnd)
    }

    /// Its position among the inputs.
    #[inline]
    pub(crate) fn first_operand(self) -> usize {
        usize::from(self.control) + usize::from(self.memory)
    }
}

#[derive(Clone, Copy)]
struct Declaration {
    shape: Shape,
    formals: &'static [Formal],
    /// The effects, apart from those on the slice that the op names.
    effects: Effects,
    reads_own_slice: bool,
    writes_own_slice: bool,
    is_removable: bool,
    cost: u8,
}

const fn at(place: Place, control: bool, cost: u8) -> Declaration {
    Declaration {
        shape: Shape { place, control, memory: false, state: false },
        formals: &[],
        effects: Effects::NONE,
        reads_own_slice: false,
        writes_own_slice: false,
        is_removable: false,
        cost,
    }
}

const MERGE: Declaration = at(Place::BlockStart, false, 0);
const SUCCESSOR: Declaration = at(Place::BlockStart, true, 0);
const BLOCK_END: Declaration = at(Place::BlockEnd, true, 1);
const FIXED: Declaration = at(Place::Fixed, true, 1);
const PHI: Declaration = at(Place::Phi, true, 0);
const FLOATING: Declaration = at(Place::Floating, false, 1);
/// It may stand anywhere below its control input, which proves what it needs.
const DEPENDENT: Declaration = at(Place::Floating, true, 1);
const CALL_COST: u8 = 12;
const CLASS_TEST: Declaration = FLOATING.reads_header().costs(4);
/// It traps if the VM cannot allocate.
const ALLOCATION: Declaration = FIXED.safepoint().costs(CALL_COST);

/// Defines methods that each change one thing about a declaration.
macro_rules! modifiers {
    ($this:ident; $($(#[$doc:meta])* $name:ident($($argument:ident: $ty:ty)?) $body:block)*) => {
        impl Declaration {$(
            $(#[$doc])*
            const fn $name(self $(, $argument: $ty)?) -> Self {
                let mut $this = self;
                $body;
                $this
            }
        )*}
    };
}

modifiers! { it;
    takes(formals: &'static [Formal]) { it.formals = formals }
    costs(cost: u8) { it.cost = cost }
    with_memory() { it.shape.memory = true }
    with_state() { it.shape.state = true }
    reads() { it.reads_own_slice = true }
    reads_all() { it.effects.reads = Some(Slice::ALL) }
    reads_header() { it.effects.reads_header = true }
    writes() { (it.shape.memory, it.writes_own_slice) = (true, true) }
    /// It is the first state of memory in its block, and takes none.
    begins_memory() { it.effects.writes = Some(Slice::ALL) }
    orders(ordering: MemoryOrder) { it.effects.ordering = ordering }
    /// It orders accesses, and no load may move past it.
    synchronises(ordering: MemoryOrder) { it = it.with_memory().begins_memory().orders(ordering) }
    exits() { it.effects.exits = true }
    deoptimises() { it = it.with_state().exits() }
    /// The VM may deoptimise the frame at any safepoint.
    safepoint() { it = it.deoptimises(); it.effects.is_safepoint = true }
    calls_java() { it = it.safepoint().reads_all().synchronises(MemoryOrder::Full).external().costs(CALL_COST) }
    external() { it.effects.is_external = true }
    /// It may go when nothing uses its value.
    removable() { it.is_removable = true }
}

const fn other(sort: Sort) -> Formal {
    Formal::new(OperandName::Other, sort)
}

const fn value(sort: Sort) -> Formal {
    Formal::new(OperandName::Value, sort)
}

const fn left(sort: Sort) -> Formal {
    Formal::new(OperandName::Left, sort)
}

const fn right(sort: Sort) -> Formal {
    Formal::new(OperandName::Right, sort)
}

const CONDITION: Formal = Formal::new(OperandName::Condition, Sort::Boolean);
const NULLABLE: Formal = Formal::new(OperandName::Object, Sort::Reference);
const OBJECT: Formal = NULLABLE.needing(&[Need::NotNull]);
const SECOND_OBJECT: Formal = other(Sort::Reference).needing(&[Need::NotNull]);
const ARRAY: Formal = NULLABLE.needing(&[Need::NotNull, Need::Array]);
const REFERENCE_ARRAY: Formal = NULLABLE.needing(&[Need::NotNull, Need::ArrayOfReferences]);
const HOLDER: Formal = NULLABLE.needing(&[Need::NotNull, Need::HasSlice]);
const INDEX: Formal = Formal::new(OperandName::Index, Sort::Int).needing(&[Need::InRange]);
const STORED: Formal = value(Sort::Stored).needing(&[Need::FitsArray]);
const LENGTH: Formal = Formal::new(OperandName::Length, Sort::Int).needing(&[Need::NotNegative]);
const BUFFER: Formal = value(Sort::Word);
const ANY_VALUES: Formal = other(Sort::Any).many();
const VECTOR: Formal = other(Sort::Vector);
const MASK: Formal = Formal::new(OperandName::Mask, Sort::Vector).optional();
const OFFSET: Formal = Formal::new(OperandName::Index, Sort::Long);
/// A base, an offset, and what the action takes.
const RAW: &[Formal] = &[NULLABLE, OFFSET, value(Sort::Any).many()];

/// A `match` whose every arm is worked out at compile time.
macro_rules! declarations {
    ($op:expr; $($pattern:pat => $declaration:expr,)*) => {
        match $op {
            $($pattern => &const { $declaration },)*
        }
    };
}

/// A list of operands that is worked out at compile time.
macro_rules! of {
    ($($formal:expr),*) => { &const { [$($formal),*] } };
}

#[inline(always)]
fn declaration(op: Op) -> &'static Declaration {
    use MemoryOrder::{Acquire, Full, Release, StoreStore};
    use Op::*;
    use Sort::{Any, Int, Integer, LikeLeft, LikeResult, Number, Reference};

    declarations! { op;
        Start => MERGE.begins_memory(),
        Region | Loop => MERGE.takes(of![other(Sort::Control), other(Sort::Control).many()]),
        Branch(_) => SUCCESSOR,
        Returned | Thrown => SUCCESSOR.begins_memory(),

        If(_) => BLOCK_END.takes(of![CONDITION]),
        Switch(_) => BLOCK_END.takes(of![Formal::new(OperandName::Index, Int)]),
        Invoke(_) => BLOCK_END.takes(of![ANY_VALUES]).calls_java(),
        Return => BLOCK_END.takes(of![value(Any).optional()]).exits(),
        Unwind => BLOCK_END.takes(of![value(Reference).needing(&[Need::NotNull])]).exits(),
        Trap(_) => BLOCK_END.deoptimises(),

        Guard { .. } => FIXED.takes(of![CONDITION]).deoptimises(),
        Anchor => FIXED.removable().costs(0),
        LoopEntry | Checkpoint => FIXED.deoptimises().costs(0),
        Safepoint => FIXED.safepoint().costs(0),
        Call(_) => FIXED.takes(of![ANY_VALUES]).calls_java(),
        Store(_) => FIXED.takes(of![HOLDER, INDEX.optional(), STORED]).writes(),
        VectorLoad(..) => FIXED.takes(of![HOLDER, INDEX, MASK]).reads(),
        VectorStore(..) => FIXED.takes(of![HOLDER, INDEX, value(Sort::Vector), MASK]).writes(),
        Unbox(_) => FIXED.takes(of![OBJECT]).reads_all().removable(),
        VolatileLoad(_) => FIXED.takes(of![HOLDER]).reads().synchronises(Acquire),
        VolatileStore(_) => FIXED.takes(of![HOLDER, STORED]).synchronises(Full),
        ReferentLoad(_) => FIXED.takes(of![HOLDER]).reads().external().removable(),
        RefersTo(..) => FIXED.takes(of![OBJECT, value(Reference)]).reads_all().external().removable(),
        ThreadObject(_) => FIXED.reads_all().external().removable(),
        SetThreadObject(_) => FIXED.takes(of![value(Reference)]).synchronises(MemoryOrder::None).external(),
        Raw(RawAccess { is_ordered: true, .. }) => FIXED.takes(RAW).reads().writes().orders(Full),
        Raw(RawAccess { action: RawAction::Load, .. }) => FIXED.takes(RAW).reads(),
        Raw(RawAccess { action: RawAction::LoadVector(_), .. }) =>
            FIXED.takes(of![NULLABLE, OFFSET, MASK]).reads(),
        Raw(RawAccess { action: RawAction::StoreVector(_), .. }) =>
            FIXED.takes(of![NULLABLE, OFFSET, value(Sort::Vector), MASK]).writes(),
        Raw(_) => FIXED.takes(RAW).writes(),
        Native(NativeCall { writes: None, .. }) =>
            FIXED.takes(of![ANY_VALUES]).reads_all().external().costs(CALL_COST),
        Native(_) => FIXED.takes(of![ANY_VALUES]).reads_all().writes().external().costs(CALL_COST),
        PublishBarrier => FIXED.takes(of![NULLABLE.optional()]).orders(StoreStore),
        KeepAlive => FIXED.takes(of![NULLABLE.many()]).external().costs(0),
        Blackhole => FIXED.takes(of![ANY_VALUES]).external().costs(0),
        Fence(self::Fence::Acquire) => FIXED.synchronises(Acquire),
        Fence(self::Fence::SpinWait) => FIXED.synchronises(MemoryOrder::None).external(),
        Fence(self::Fence::Full) => FIXED.synchronises(Full),
        New(_) => ALLOCATION.removable(),
        NewArray(_) => ALLOCATION.takes(of![LENGTH]),
        Build(_) => ALLOCATION.takes(of![ANY_VALUES]).removable(),
        NewArrayLike(ArrayModel::Array) => ALLOCATION.takes(of![LENGTH, REFERENCE_ARRAY]).reads_header(),
        NewArrayLike(ArrayModel::Component) => ALLOCATION.takes(of![LENGTH, OBJECT]).reads_header(),
        NewMultiArray(_) => ALLOCATION.takes(of![LENGTH, LENGTH, LENGTH.many()]),
        RegisterFinalizer => FIXED.takes(of![OBJECT]).safepoint().reads_header().external(),
        Lock(_) => FIXED.takes(of![OBJECT]).safepoint().synchronises(Acquire).external().costs(CALL_COST),
        Unlock(_) => FIXED.takes(of![NULLABLE]).synchronises(Release).external().costs(CALL_COST),
        CreateException(..) => FIXED.takes(of![ANY_VALUES]).safepoint().costs(CALL_COST),
        ClassReady(_) => FIXED.synchronises(Acquire).external(),
        PostsExceptions => FIXED.external().removable(),
        // It counts as pure, so that it changes as few of the optimiser's decisions as it can.
        Assert(_) => FIXED.takes(of![ANY_VALUES]).reads_header().costs(0),
        StressTick => FIXED.external(),
        OsrLoad(..) => FIXED.takes(of![BUFFER]).external().removable(),
        OsrLock { .. } | OsrEnd => FIXED.takes(of![BUFFER]).external(),

        Phi => PHI.takes(of![value(LikeResult).many()]),
        MemoryPhi(_) => PHI.takes(of![other(Sort::Memory).many()]),

        Constant(_) | NarrowNull | CurrentThread | Virtual(_) | Dead => FLOATING,
        Parameter(_) => FLOATING.costs(0),
        Unary(_) => FLOATING.takes(of![value(Number)]),
        Binary(self::Binary::Shl | self::Binary::Shr | self::Binary::Ushr | self::Binary::RotateRight) =>
            FLOATING.takes(of![left(Integer), right(Int)]),
        Binary(_) => FLOATING.takes(of![left(LikeResult), right(LikeResult)]),
        Quotient | Remainder =>
            DEPENDENT.takes(of![left(Integer), right(Integer).needing(&[Need::NotZero])]).costs(4),
        Math(_) => FLOATING.takes(of![left(LikeResult), right(LikeResult).optional()]).costs(CALL_COST),
        FusedMultiplyAdd => FLOATING.takes(of![left(LikeResult), right(LikeResult), other(LikeResult)]),
        Select => FLOATING.takes(of![CONDITION, left(LikeResult), right(LikeResult)]),
        Overflows(_) | Order(_) => FLOATING.takes(of![left(Number), right(LikeLeft)]),
        Compare(_) => FLOATING.takes(of![left(Any), right(LikeLeft)]),
        InstanceOf(_) => CLASS_TEST.takes(of![NULLABLE]),
        CanStore => CLASS_TEST.takes(of![REFERENCE_ARRAY, value(Reference)]),
        ClassTest(self::ClassTest::IsInstance) => CLASS_TEST.takes(of![NULLABLE, SECOND_OBJECT]),
        ClassTest(self::ClassTest::SameClass | self::ClassTest::IsAssignableFrom) =>
            CLASS_TEST.takes(of![OBJECT, SECOND_OBJECT]),
        ClassTest(_) => CLASS_TEST.takes(of![OBJECT]),
        ClassOf(_) => FLOATING.takes(of![OBJECT]).reads_header(),
        // These need no proof. Their control keeps them near their loop, where no call makes them spill.
        Vector(VectorOp::Splat, _) => DEPENDENT.takes(of![value(Number)]),
        Vector(VectorOp::Leading, _) => DEPENDENT.takes(of![value(Int)]),
        Vector(VectorOp::Count(_), _) => DEPENDENT,
        Vector(VectorOp::First | VectorOp::CountSet, _) => FIXED.takes(of![value(Sort::Vector)]).removable(),
        Vector(VectorOp::AddInOrder, _) => FLOATING.takes(of![left(LikeResult), right(Sort::Vector)]),
        Vector(VectorOp::Blend | VectorOp::MultiplyAdd | VectorOp::Dot { .. }, _) =>
            FLOATING.takes(of![VECTOR, VECTOR, VECTOR]),
        Vector(
            VectorOp::Binary(_)
            | VectorOp::UnsignedMin
            | VectorOp::Lookup
            | VectorOp::UnsignedMax
            | VectorOp::Compare(_)
            | VectorOp::ShiftEitherWay { .. }
            | VectorOp::AccumulatePairs { .. }
            | VectorOp::Narrow { .. },
            _,
        ) => FLOATING.takes(of![left(Sort::Vector), right(Sort::Vector)]),
        Vector(..) => FLOATING.takes(of![value(Sort::Vector)]),
        Cast(_) => DEPENDENT.takes(of![NULLABLE]).costs(0),
        Load(_) => DEPENDENT.takes(of![HOLDER, INDEX.optional()]).with_memory().reads(),
        ArrayLength => FLOATING.takes(of![ARRAY]).reads_header(),
        Encode => FLOATING.takes(of![NULLABLE]),
        Decode => FLOATING.takes(of![Formal::new(OperandName::Object, Sort::Narrow)]),
        MergeMem(_) => FLOATING.takes(of![other(Sort::Memory).many()]).with_memory().costs(0),
        State { inlined: false, .. } => FLOATING.takes(of![ANY_VALUES]).costs(0),
        State { .. } | Snapshot(_) => FLOATING.takes(of![ANY_VALUES]).with_state().costs(0),
        Materialized(_) => FLOATING.takes(of![value(Any)]).with_state().costs(0),
    }
}

impl Op {
    #[inline(always)]
    pub fn shape(self) -> Shape {
        declaration(self).shape
    }

    /// Its operands.
    #[inline]
    pub fn formals(self) -> &'static [Formal] {
        declaration(self).formals
    }

    #[inline]
    pub fn effects(self) -> Effects {
        let declared = declaration(self);
        let reads = if declared.reads_own_slice { self.slice() } else { declared.effects.reads };
        Effects { reads, writes: self.writes(), ..declared.effects }
    }

    /// The same as [`Effects::writes`].
    #[inline]
    pub fn writes(self) -> Option<Slice> {
        let declared = declaration(self);
        if declared.writes_own_slice { self.slice() } else { declared.effects.writes }
    }

    /// The slice that the op names.
    #[inline]
    pub fn slice(self) -> Option<Slice> {
        use Op::*;
        match self {
            Load(slice) | Store(slice) | VectorLoad(slice, _) | VectorStore(slice, _) | MemoryPhi(slice) => {
                Some(slice)
            }
            VolatileLoad(slice) | VolatileStore(slice) | ReferentLoad(slice) => Some(slice),
            Raw(access) => Some(access.slice),
            Native(call) => call.writes,
            _ => None,
        }
    }

    /// About how many instructions it becomes, for passes that copy code.
    pub(crate) fn cost(self) -> u32 {
        declaration(self).cost.into()
    }

    /// Whether a fixed node may go when nothing but the next one uses it.
    pub(crate) fn is_removable(self) -> bool {
        declaration(self).is_removable
    }
}
