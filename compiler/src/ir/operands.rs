//! The operands of ops: what each is called, what sort of value it takes, and what must be known of that value.

use super::{Graph, NodeId, Op, Place};

/// One operand in an op's declaration.
#[derive(Clone, Copy, Debug)]
pub struct Formal {
    pub name: OperandName,
    pub sort: Sort,
    pub count: Count,
    pub needs: &'static [Need],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandName {
    Condition,
    /// The object or array that it works on.
    Object,
    Index,
    Length,
    /// The only operand of a conversion, or what is stored, returned or thrown.
    Value,
    Left,
    Right,
    /// The lanes that an access is for.
    Mask,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// An int that is 0 or 1.
    Boolean,
    Int,
    Long,
    /// An int or a long, of the result's kind.
    Integer,
    /// An int, long, float or double.
    Number,
    Reference,
    /// A compressed reference.
    Narrow,
    Word,
    Vector,
    /// Of the result's kind.
    LikeResult,
    /// Of the first operand's kind.
    LikeLeft,
    /// Of the kind of the slice that is accessed.
    Stored,
    /// Any value.
    Any,
    Control,
    Memory,
}

/// An op has at most one operand whose count is not `One`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    One,
    Optional,
    /// Any number. It is the last.
    Many,
}

/// What must hold of an operand for the op to be safe.
///
/// The verifier demands that the first four follow from the operand's type. The others are relations, which a type
/// cannot always hold. For a floating node they must follow from the types or from its dependence. A fixed node
/// stands below their proof, and `--assert` tests them there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    NotNull,
    Array,
    ArrayOfReferences,
    /// It has the field, or the elements, of the slice that is accessed.
    HasSlice,

    /// It is an index of the op's array.
    InRange,
    NotZero,
    NotNegative,
    /// It may be stored in the op's array.
    FitsArray,
}

impl Formal {
    pub(super) const fn new(name: OperandName, sort: Sort) -> Formal {
        Formal { name, sort, count: Count::One, needs: &[] }
    }

    pub(super) const fn needing(self, needs: &'static [Need]) -> Formal {
        Formal { needs, ..self }
    }

    pub(super) const fn optional(self) -> Formal {
        Formal { count: Count::Optional, ..self }
    }

    pub(super) const fn many(self) -> Formal {
        Formal { count: Count::Many, ..self }
    }
}

impl Op {
    /// Whether it can have this many operands.
    pub fn takes(self, count: usize) -> bool {
        let formals = self.formals();
        match formals.iter().map(|formal| formal.count).find(|&it| it != Count::One) {
            None => count == formals.len(),
            Some(Count::Optional) => count == formals.len() || count + 1 == formals.len(),
            Some(_) => count + 1 >= formals.len(),
        }
    }
}

impl Graph<'_> {
    /// Each operand of a node, with its declaration.
    #[inline]
    pub fn operands(&self, node: NodeId) -> impl Iterator<Item = (&'static Formal, NodeId)> {
        let (formals, values) = (self.op(node).formals(), self.values(node));
        let is_complete = values.len() >= formals.len();
        let present = formals.iter().filter(move |formal| is_complete || formal.count == Count::One);
        present.chain(formals.last().into_iter().cycle()).zip(values.iter().copied())
    }

    #[inline]
    pub fn operand(&self, node: NodeId, name: OperandName) -> Option<NodeId> {
        self.position_among_inputs(node, name).map(|position| self.inputs(node)[position])
    }

    /// The name of the operand that is one of a node's inputs. `None` for its control, memory and state.
    pub(crate) fn operand_name(&self, node: NodeId, position: usize) -> Option<OperandName> {
        let number = position.checked_sub(self.shape(node).first_operand())?;
        self.operands(node).nth(number).map(|(formal, _)| formal.name)
    }

    pub(crate) fn set_operand(&mut self, node: NodeId, name: OperandName, value: NodeId) {
        let position = self.position_among_inputs(node, name).expect("the op has that operand");
        self.set_input(node, position, value);
    }

    #[inline]
    fn position_among_inputs(&self, node: NodeId, name: OperandName) -> Option<usize> {
        let op = self.op(node);
        let (formals, mut position) = (op.formals(), self.shape(node).first_operand());
        for formal in formals {
            if formal.count == Count::One || self.values(node).len() >= formals.len() {
                if formal.name == name {
                    return Some(position);
                }
                position += 1;
            }
        }
        None
    }

    /// What a test or a switch chooses its successor by.
    pub(crate) fn selector_of(&self, test: NodeId) -> NodeId {
        self.operand(test, OperandName::Condition).unwrap_or_else(|| self.index_of(test))
    }

    /// What a phi takes from one of its merge's predecessors.
    #[inline]
    pub fn phi_input(&self, phi: NodeId, predecessor: usize) -> NodeId {
        debug_assert_eq!(self.shape(phi).place, Place::Phi);
        self.inputs(phi)[1 + predecessor]
    }

    /// What the phi of a loop begins with.
    pub fn entry_value(&self, phi: NodeId) -> NodeId {
        self.phi_input(phi, 0)
    }

    /// What the phi of a loop takes from its first back edge.
    pub fn back_value(&self, phi: NodeId) -> NodeId {
        self.phi_input(phi, 1)
    }

    /// What it takes from each back edge.
    pub(crate) fn back_values(&self, phi: NodeId) -> &[NodeId] {
        &self.inputs(phi)[2..]
    }
}

macro_rules! accessors {
    ($($method:ident: $name:ident,)*) => {
        impl Graph<'_> {$(
            #[doc = concat!("The [`OperandName::", stringify!($name), "`] of a node that has one.")]
            #[inline]
            #[track_caller]
            pub fn $method(&self, node: NodeId) -> NodeId {
                self.operand(node, OperandName::$name).expect("the op has that operand")
            }
        )*}
    };
}

accessors! {
    condition_of: Condition,
    object_of: Object,
    index_of: Index,
    length_of: Length,
    value_of: Value,
    left_of: Left,
    right_of: Right,
}
