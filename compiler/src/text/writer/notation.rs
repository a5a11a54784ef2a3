//! Spells classes, members, constants and ops so that each has one meaning.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use seaway_vm::code::Stub;
use seaway_vm::linkage::{ExtraStub, Symbol};
use seaway_vm::{ClassId, Constant, Kind, MethodId, ObjectId};

use crate::id::{Id, Table};
use crate::ir::{
    ClassTest, FrameLayout, Graph, NativeCall, NodeId, ObjectShapeId, Op, Position, RefType, ScopeId, Slice,
    Type,
};
use crate::print::{self, Notation, mnemonic, spell_type};
use crate::text::{defaults, mnemonics, words};

pub(in crate::text) struct Exact<'a> {
    graph: &'a Graph<'a>,
    slices: Table<Slice, String>,
    objects: RefCell<Objects<'a>>,
}

/// The constant objects that have been mentioned.
#[derive(Default)]
struct Objects<'a> {
    /// A running VM may have two strings with the same text. The first to be mentioned is written as a literal.
    literals: FxHashMap<&'a str, ObjectId>,
    /// Those that need a declaration, with their numbers.
    declared: FxHashMap<ObjectId, usize>,
}

impl<'a> Exact<'a> {
    pub(in crate::text) fn new(graph: &'a Graph<'a>) -> Exact<'a> {
        let mut taken = FxHashSet::default();
        let names = graph.slices.iter().map(|(slice, info)| {
            let stem = match slice {
                Slice::ALL => "all",
                _ if info.is_elements() || words::is_identifier(&info.name) => &info.name,
                _ => "field",
            };
            if taken.insert(stem) { stem.to_owned() } else { format!("{stem}-{}", slice.index()) }
        });
        Exact { graph, slices: names.collect::<Vec<_>>().into(), objects: RefCell::default() }
    }

    /// In the order of their numbers.
    pub(super) fn declared_objects(&self) -> Vec<ObjectId> {
        let declared = &self.objects.borrow().declared;
        let mut objects: Vec<ObjectId> = declared.keys().copied().collect();
        objects.sort_unstable_by_key(|object| declared[object]);
        objects
    }

    pub(super) fn object(&self, id: ObjectId) -> String {
        let (vm, mut objects) = (self.graph.vm, self.objects.borrow_mut());
        let object = vm.object(id);
        if let Some(class) = object.mirrors {
            return format!("{}.class", self.class(class));
        }
        let label = object.label.as_str();
        let is_literal = vm.class(object.class).name == "java.lang.String"
            && words::quotation_length(label, '"') == Some(label.len())
            && !label.contains(char::is_control);
        if is_literal && *objects.literals.entry(label).or_insert(id) == id {
            return label.to_owned();
        }
        let next = objects.declared.len();
        format!("${}", objects.declared.entry(id).or_insert(next))
    }

    /// The compiled method's own is empty.
    pub(super) fn scope(&self, scope: ScopeId) -> String {
        let name = self.graph.vm.method(self.graph.scopes[scope].method).name.trim_matches(['<', '>']);
        match scope.index() {
            0 => String::new(),
            number if words::is_identifier(name) => format!("{name}.{number}"),
            number => format!("method.{number}"),
        }
    }
}

fn native(target: Symbol) -> String {
    use Stub::*;
    let name = print::words(&target);
    let variety = match target {
        Symbol::Routine(_) | Symbol::ExtraRoutine(_) => return format!("routine<{name}>"),
        Symbol::Stub(
            CompareStrings(coder) | IndexOfChar(coder) | IndexOfString(coder) | HashString(coder),
        ) => print::words(&coder),
        Symbol::Stub(HashArray(kind) | Fill(kind)) | Symbol::ExtraStub(ExtraStub::HashRange(kind)) => {
            kind.name().to_owned()
        }
        Symbol::Stub(Narrow { bits }) => bits.to_string(),
        _ => return format!("stub<{name}>"),
    };
    format!("stub<{name}, {variety}>")
}

impl Notation for Exact<'_> {
    fn graph(&self) -> &Graph<'_> {
        self.graph
    }

    fn class(&self, class: ClassId) -> String {
        words::class(&self.graph.vm.class(class).name)
    }

    fn method(&self, method: MethodId) -> String {
        let method = self.graph.vm.method(method);
        let (name, descriptor) = (words::member(&method.name), words::quoted(&method.descriptor, '"'));
        format!("{}::{name}{descriptor}", self.class(method.holder))
    }

    fn slice(&self, slice: Slice) -> String {
        self.slices[slice].clone()
    }

    fn shape(&self, shape: ObjectShapeId) -> String {
        format!("#{}", shape.index())
    }

    fn slot(&self, frame: &FrameLayout, slot: u32) -> String {
        if let Some(height) = slot.checked_sub(frame.locals.into()) {
            return format!("stack{height}");
        }
        let (body, bci) = (self.graph.parsed.scopes[frame.position.scope].code.body, frame.position.bci);
        let reads_back = |key: &String| {
            let is_free = words::is_identifier(key) && key != "lock" && words::stack_slot(key).is_none();
            is_free && words::local_slot(body, bci, key) == Some(slot)
        };
        let mut keys =
            body.local_name(slot as usize, bci).map(str::to_owned).into_iter().chain([format!("l{slot}")]);
        keys.find(reads_back).unwrap_or_else(|| format!("+{slot}"))
    }

    fn constant(&self, constant: Constant) -> String {
        match constant {
            Constant::Object(object) => self.object(object),
            Constant::Float(bits) if !f32::from_bits(bits).is_finite() => format!("float-bits<{bits:x}>"),
            Constant::Double(bits) if !f64::from_bits(bits).is_finite() => format!("double-bits<{bits:x}>"),
            _ => print::constant(self.graph.vm, constant),
        }
    }

    fn narrow_null(&self) -> &'static str {
        "narrow-null"
    }

    fn can_spell(&self, variable: &str) -> bool {
        words::is_identifier(variable)
    }

    fn unnamed_dimension(&self) -> &'static str {
        "[?]"
    }

    fn op(&self, op: Op) -> String {
        let brief = mnemonic(self, op);
        let parameters = match op {
            Op::Vector(op, _) => return brief.replace('<', &(mnemonics::vector_suffix(op) + "<")),
            Op::Native(NativeCall { target, .. }) => return native(target),
            Op::CreateException(kind, Some(class)) => {
                return format!("exception<{}, {}>", print::words(&kind), self.class(class));
            }
            Op::OsrLoad(kind, offset) => return format!("osr-load<{}, +{offset}>", kind.name()),
            Op::Order(unordered) => unordered.to_string(),
            Op::RefersTo(referent, offset) => format!("{}, +{offset}", print::words(&referent)),
            Op::Fence(fence) => print::words(&fence),
            Op::NewArrayLike(model) => print::words(&model),
            Op::ClassOf(class) => self.class(class),
            Op::ClassTest(ClassTest::Inherits(class, offset)) => format!("{}, +{offset}", self.class(class)),
            _ => return brief,
        };
        format!("{brief}<{parameters}>")
    }

    fn mnemonic(&self, node: NodeId) -> String {
        let (graph, op) = (self.graph, self.graph.op(node));
        let unexpected = match op {
            Op::Cast(bound) if graph.ty(node).bound() != Some(bound) => self.bound(bound),
            Op::Load(slice)
            | Op::Store(slice)
            | Op::VolatileLoad(slice)
            | Op::VolatileStore(slice)
            | Op::VectorLoad(slice, _)
            | Op::VectorStore(slice, _)
                if graph.slices[slice].is_elements() =>
            {
                let kind = defaults::element_kind(graph, node);
                let kind = kind.map(|kind| if kind == Kind::Boolean { Kind::Byte } else { kind });
                if kind == Some(graph.slices[slice].declared.kind) {
                    return self.op(op);
                }
                self.slice(slice)
            }
            _ => return self.op(op),
        };
        format!("{}<{unexpected}>", self.op(op))
    }

    fn ty(&self, ty: Type) -> String {
        let value = match (ty, ty.reference()) {
            (Type::Vector, _) => return "vector".to_owned(),
            (Type::Float(_) | Type::Double(_), _) => ty.constant(),
            (_, Some(RefType::Within(_, object))) => object.map(Constant::Object),
            _ => None,
        };
        spell_type(self, ty) + &value.map(|value| format!(" is {}", self.constant(value))).unwrap_or_default()
    }

    fn position(&self, position: Position) -> String {
        format!("{}@{}", self.scope(position.scope), position.bci)
    }
}
