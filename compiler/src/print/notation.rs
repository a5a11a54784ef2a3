//! How a graph's printer spells what is not a node.
//!
//! A listing is brief and may be ambiguous. A graph file must read back, so it spells some things out.

use seaway_vm::{ClassId, Constant, Kind, MethodId};

use super::{class_name, constant, joined, local_name, mnemonic};
use crate::ir::{
    Bound, FrameLayout, Graph, NodeId, ObjectShapeId, Op, Position, Range, RefType, Slice, Supertype, Type,
};

pub(crate) trait Notation {
    fn graph(&self) -> &Graph<'_>;
    fn class(&self, class: ClassId) -> String;
    fn method(&self, method: MethodId) -> String;
    fn slice(&self, slice: Slice) -> String;
    /// What an allocation with its contents makes.
    fn shape(&self, shape: ObjectShapeId) -> String;
    /// A local, or a place on the operand stack.
    fn slot(&self, frame: &FrameLayout, slot: u32) -> String;
    fn constant(&self, constant: Constant) -> String;
    fn narrow_null(&self) -> &'static str;
    /// Whether a node may be named after this variable.
    fn can_spell(&self, variable: &str) -> bool;
    /// Follows a class for each dimension of an array whose own class the VM has not named.
    fn unnamed_dimension(&self) -> &'static str;
    fn op(&self, op: Op) -> String;
    /// A node's op, with whatever else it takes to tell that from the others.
    fn mnemonic(&self, node: NodeId) -> String;
    fn ty(&self, ty: Type) -> String;
    fn position(&self, position: Position) -> String;

    /// `Foo` may be null and `Foo!` may not. `=Foo` is exactly that class, which goes without saying if it is final.
    /// `Foo & Runnable` is an instance of both.
    fn bound(&self, bound: Bound) -> String {
        if bound.is_nothing() {
            return "nothing!".to_owned();
        }
        let graph = self.graph();
        let exact = if bound.exact && !graph.vm.class(bound.class).is_final { "=" } else { "" };
        let name =
            |it: Supertype| self.class(it.class) + &self.unnamed_dimension().repeat(it.dimensions.into());
        let names = joined(bound.supertypes(&graph.lattice).into_iter().map(name), " & ");
        format!("{exact}{names}{}", if bound.nullable { "" } else { "!" })
    }
}

/// The notation of listings.
pub(crate) struct Brief<'a>(pub &'a Graph<'a>);

impl Notation for Brief<'_> {
    fn graph(&self) -> &Graph<'_> {
        self.0
    }

    fn class(&self, class: ClassId) -> String {
        class_name(self.0.vm, class).to_owned()
    }

    fn method(&self, method: MethodId) -> String {
        self.0.vm.method_name(method)
    }

    fn slice(&self, slice: Slice) -> String {
        if slice == Slice::ALL { "all".to_owned() } else { self.0.slices[slice].name.clone() }
    }

    fn shape(&self, shape: ObjectShapeId) -> String {
        self.class(self.0.shapes[shape].class)
    }

    fn slot(&self, frame: &FrameLayout, slot: u32) -> String {
        match self.0.vm.body(self.0.scopes[frame.position.scope].method) {
            Some(body) if slot < frame.locals.into() => local_name(body, slot as usize, frame.position.bci),
            _ => "stack".to_owned(),
        }
    }

    fn constant(&self, value: Constant) -> String {
        constant(self.0.vm, value)
    }

    fn narrow_null(&self) -> &'static str {
        "null"
    }

    fn can_spell(&self, _: &str) -> bool {
        true
    }

    fn unnamed_dimension(&self) -> &'static str {
        "[]"
    }

    fn op(&self, op: Op) -> String {
        mnemonic(self, op)
    }

    fn mnemonic(&self, node: NodeId) -> String {
        self.op(self.0.op(node))
    }

    fn ty(&self, ty: Type) -> String {
        spell_type(self, ty)
    }

    fn position(&self, position: Position) -> String {
        let scope = self.0.scopes[position.scope];
        match scope.caller {
            Some(caller) => {
                format!("{} {}@{}", self.position(caller), self.0.vm.method(scope.method).name, position.bci)
            }
            None => format!("@{}", position.bci),
        }
    }
}

pub(crate) fn describe_type(graph: &Graph, ty: Type) -> String {
    Brief(graph).ty(ty)
}

/// It leaves out which float or object a value is, and calls a vector a double.
pub(crate) fn spell_type(notation: &dyn Notation, ty: Type) -> String {
    let describe_reference =
        |reference: RefType| reference.bound().map_or("null".to_owned(), |bound| notation.bound(bound));
    match ty {
        Type::Word => "word".to_owned(),
        Type::Ref(reference) => describe_reference(reference),
        Type::Narrow(reference) => format!("narrow {}", describe_reference(reference)),
        Type::Integer(_, range) => {
            let named = [ty.kind(), Kind::Byte, Kind::Char, Kind::Short]
                .into_iter()
                .find(|&kind| Range::of(kind) == range && kind.on_stack() == ty.kind());
            named.map_or(format!("{} {}..={}", ty.kind().name(), range.low, range.high), |kind| {
                kind.name().to_owned()
            })
        }
        _ => ty.kind().name().to_owned(),
    }
}
