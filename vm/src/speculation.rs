//! What compiled code takes for granted: speculations, which it checks, and assumptions, which the VM watches.

use serde::{Deserialize, Serialize};

use crate::{Bci, ClassId, MethodId, ObjectId};

/// Names one bet, so that it is not made again once it has been lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Speculation {
    /// The method that holds the bytecode, which may have been inlined.
    pub method: MethodId,
    pub bci: Bci,
    pub reason: Reason,
}

/// Why compiled code leaves for the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reason {
    NullCheck,
    RangeCheck,
    ZeroDivisor,
    ClassCast,
    ArrayStore,
    NegativeLength,
    /// A branch or switch case that the profile never saw.
    UntakenBranch,
    /// A class, or a null, that the profile never saw.
    TypeProfile,
    Unresolved,
    Uninitialized,
    /// A local at an OSR entry did not have the type that typeflow found.
    OsrType,
    /// A check failed in the pre-header of the loop that it was hoisted from.
    Hoisted,
    /// Something that only the interpreter does, such as raising a linkage error or telling a debugger.
    Interpret,
    Stress,
    /// An intrinsic met a case that it leaves to the method.
    Intrinsic,
    /// A loop ran for longer, or its counter came nearer to overflow, than its code allows for.
    LoopLimit,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Reason::NullCheck => "null-check",
            Reason::RangeCheck => "range-check",
            Reason::ZeroDivisor => "zero-divisor",
            Reason::ClassCast => "class-cast",
            Reason::ArrayStore => "array-store",
            Reason::NegativeLength => "negative-length",
            Reason::UntakenBranch => "untaken-branch",
            Reason::TypeProfile => "type-profile",
            Reason::Unresolved => "unresolved",
            Reason::Uninitialized => "uninitialized",
            Reason::OsrType => "osr-type",
            Reason::Hoisted => "hoisted",
            Reason::Interpret => "interpret",
            Reason::Stress => "stress",
            Reason::Intrinsic => "intrinsic",
            Reason::LoopLimit => "loop-limit",
        }
    }
}

/// What becomes of compiled code after one of its frames has trapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Action {
    /// It stays in use.
    Keep,
    /// It is discarded and soon compiled again.
    Recompile,
    /// It is discarded, and the lower tiers gather a new profile first.
    Reprofile,
}

/// A lost speculation at one of a method's bcis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub bci: Bci,
    pub reason: Reason,
    /// How many compilations have trapped there.
    pub count: u32,
}

/// A fact about the class hierarchy or a call site. The VM discards the code when it stops being true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Assumption {
    NoSubclass(ClassId),
    OnlyConcreteSubtype { of: ClassId, subtype: ClassId },
    OnlyImplementation { of: MethodId, below: ClassId, implementation: MethodId },
    NoFinalizableSubclass(ClassId),
    CallSiteTarget { site: ObjectId, target: ObjectId },
}

/// An answer that is true while its assumptions are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assumed<T> {
    pub value: T,
    pub assumptions: Vec<Assumption>,
}
