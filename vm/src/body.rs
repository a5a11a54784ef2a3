//! A method's bytecode, with everything that its instructions refer to, at one moment.

use serde::{Deserialize, Serialize};

use crate::{Bci, ClassId, Constant, Failure, Field, JavaType, Kind, MethodId};

/// A method's code, resolved operands and profile. The tables are sorted by bci.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// Constant pool indices in here mean nothing: `operands` stands for them.
    pub code: Vec<u8>,
    pub max_locals: u16,
    pub max_stack: u16,
    /// The declared parameter types, without the receiver.
    pub parameters: Vec<JavaType>,
    /// In the order in which they are tried.
    pub handlers: Vec<Handler>,
    /// One for each instruction for which [`crate::bytecode::Instruction::has_operand`] holds.
    pub operands: Vec<(Bci, Operand)>,
    /// `None` if the method has no mature profile.
    pub profile: Option<Vec<(Bci, SiteProfile)>>,
    /// The speculations at this method's bcis that have failed, in whichever compilation.
    pub failures: Vec<Failure>,
    /// For listings only, and possibly absent or wrong.
    pub local_names: Vec<LocalName>,
    /// The first bci of each source line. For listings only, and possibly absent or wrong.
    pub lines: Vec<(Bci, u32)>,
}

impl Body {
    pub fn operand(&self, bci: Bci) -> Option<&Operand> {
        at_bci(&self.operands, bci)
    }

    pub fn profile_at(&self, bci: Bci) -> Option<&SiteProfile> {
        at_bci(self.profile.as_ref()?, bci)
    }

    /// The source name of a local at a bci.
    pub fn local_name(&self, slot: usize, bci: Bci) -> Option<&str> {
        let names_it =
            |local: &&LocalName| usize::from(local.slot) == slot && (local.start..local.end).contains(&bci);
        self.local_names.iter().find(names_it).map(|local| local.name.as_str())
    }
}

fn at_bci<T>(table: &[(Bci, T)], bci: Bci) -> Option<&T> {
    table.binary_search_by_key(&bci, |entry| entry.0).ok().map(|index| &table[index].1)
}

/// A row of the exception table. It covers `start..end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handler {
    pub start: Bci,
    pub end: Bci,
    pub target: Bci,
    pub catches: CatchType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CatchType {
    /// A `finally`, or a handler of `Throwable`.
    Any,
    Class(ClassId),
    Unresolved,
}

/// What an instruction refers to. It counts as resolved only if executing it cannot raise a `LinkageError`,
/// class initialisation aside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operand {
    /// The constant that `ldc` or one of its wide forms loads.
    Constant(Constant),
    /// Of `new`, `checkcast` and `instanceof`. For the three array allocations, the class of the array.
    Class(ClassId),
    Field(Field),
    Callee(Callee),
    Unresolved(Unresolved),
}

/// The resolved target of an invoke instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Callee {
    /// For `invokespecial`, the method that runs. For a linked `invokedynamic` or method handle call, a static adapter.
    pub method: MethodId,
    /// The class that the instruction names, which may be a subtype of the method's holder.
    pub named_class: ClassId,
    pub result: JavaType,
    /// An adapter's extra last argument, which is not on the operand stack.
    pub appendix: Option<Constant>,
}

/// An operand that is not loaded or linked, with enough of its descriptor to know the instruction's stack effect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unresolved {
    /// For listings only.
    pub name: String,
    /// The operand stack slots of an invoke's arguments, without the receiver.
    pub argument_slots: u16,
    /// The kind of the field, of the constant, or of the invoke's result. `Reference` for a class.
    pub kind: Kind,
}

/// What the lower tiers saw at one instruction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteProfile {
    /// How often it ran, if that was counted.
    pub count: Option<u32>,
    /// For a conditional branch, the probability that it is taken. For a switch, that of each case in the order
    /// of its table, and then the default's. Empty if it never ran.
    pub probabilities: Vec<f32>,
    /// The classes of the receiver, tested object or stored element, with their shares, commonest first.
    pub classes: Vec<(ClassId, f32)>,
    /// The share of classes that did not fit in `classes`.
    pub other_classes: f32,
    pub null_seen: bool,
    pub exception_seen: bool,
}

/// A local's name in the source, over `start..end`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalName {
    pub slot: u16,
    pub start: Bci,
    pub end: Bci,
    pub name: String,
}
