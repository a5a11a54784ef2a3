//! Reads the names of classes, members and declarations, and the constants and types that are made of them.

use rustc_hash::FxHashMap;
use seaway_vm::descriptor::{self, Signature};
use seaway_vm::{ClassId, Constant, Kind, Lookup, MethodId, ObjectId, Operand};

use super::cursor::Cursor;
use super::{Read, Reader};
use crate::ir::{Bound, ObjectShapeId, Position, Range, RefType, ScopeId, Slice, Supertype, Type};
use crate::text::{mnemonics, words};

const CLASS_PATH_REMEDY: &str =
    "correct the name, or put the classes that the graph was made from on the class path";

/// The names of one sort that a file has declared.
pub(super) struct Declared<'t, T> {
    sort: &'static str,
    example: &'static str,
    meanings: FxHashMap<&'t str, T>,
}

impl<'t, T: Copy> Declared<'t, T> {
    pub(super) fn new(sort: &'static str, example: &'static str) -> Self {
        Declared { sort, example, meanings: FxHashMap::default() }
    }

    pub(super) fn add(&mut self, line: usize, name: &'t str, meaning: T) -> Read {
        match self.meanings.insert(name, meaning) {
            Some(_) => Err(super::error(
                line,
                format!("there is already a {} `{name}`", self.sort),
                "rename one of them",
            )),
            None => Ok(()),
        }
    }

    pub(super) fn get(&self, line: usize, name: &str) -> Read<T> {
        self.meanings.get(name).copied().ok_or_else(|| {
            let remedy = format!("correct the name, or add a line like `{}`", self.example);
            super::error(line, format!("there is no {} `{name}`", self.sort), remedy)
        })
    }

    fn read(&self, at: &mut Cursor) -> Read<T> {
        self.get(at.line, at.word(&format!("a {}", self.sort))?)
    }
}

pub(super) fn class(lookup: &dyn Lookup, at: &mut Cursor) -> Read<ClassId> {
    if at.sees("`") {
        let name = at.quoted('`')?;
        return lookup.class_named(&name).map_err(|cause| at.error(cause, CLASS_PATH_REMEDY));
    }
    let element = at.word("a class")?;
    let mut name = element.to_owned();
    while at.eat_adjacent("[]") {
        name += "[]";
    }
    class_called(lookup, element, &name).map_err(|cause| at.error(cause, CLASS_PATH_REMEDY))
}

/// As in Java, a class of the unnamed package hides one of `java.lang`. The common ones are never hidden.
fn class_called(lookup: &dyn Lookup, element: &str, name: &str) -> Result<ClassId, String> {
    let imported = || lookup.class_named(&format!("java.lang.{name}"));
    if words::COMMON_CLASSES.contains(&element) {
        return imported();
    }
    lookup.class_named(name).or_else(|cause| imported().map_err(|_| cause))
}

/// A class, `::` and a name.
pub(super) fn member(lookup: &dyn Lookup, at: &mut Cursor) -> Read<(ClassId, String)> {
    let holder = class(lookup, at)?;
    at.expect("::")?;
    let name = match ["<init>", "<clinit>"].into_iter().find(|special| at.eat(special)) {
        Some(special) => special.to_owned(),
        None if at.sees("`") => at.quoted('`')?,
        None => at.word("a name")?.to_owned(),
    };
    Ok((holder, name))
}

/// A method that a class declares, or else one of `adapters`, which none does.
pub(super) fn method(
    lookup: &dyn Lookup,
    at: &mut Cursor,
    mut adapters: impl Iterator<Item = MethodId>,
) -> Read<MethodId> {
    let (holder, name) = member(lookup, at)?;
    let descriptor = if at.sees("\"") { Some(at.quoted('"')?) } else { None };
    let is_meant = |&id: &MethodId| {
        let method = lookup.method(id);
        method.holder == holder
            && method.name == name
            && descriptor.as_ref().is_none_or(|it| *it == method.descriptor)
    };
    let overloads = lookup.methods_named(holder, &name);
    let meant: Vec<MethodId> = overloads.iter().copied().filter(is_meant).collect();
    let problem = match meant[..] {
        [only] => return Ok(only),
        [] => match adapters.find(is_meant) {
            Some(adapter) => return Ok(adapter),
            None => "no method",
        },
        _ => "more than one method",
    };
    let cause =
        format!("{} declares {problem} {name}{}", lookup.class(holder).name, descriptor.unwrap_or_default());
    let descriptors = overloads.iter().map(|&it| words::quoted(&lookup.method(it).descriptor, '"'));
    Err(match descriptors.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => at.error(cause, CLASS_PATH_REMEDY),
        descriptors => at.error(cause, format!("follow its name with one of {descriptors}")),
    })
}

pub(super) fn result_class(lookup: &dyn Lookup, method: MethodId) -> Option<ClassId> {
    let result = Signature::parse(&lookup.method(method).descriptor)?.result;
    descriptor::class_name(result)?;
    lookup.class_named(&descriptor::java_name(result)).ok()
}

fn number(word: &str) -> Option<Constant> {
    if let Some(digits) = word.strip_suffix('L') {
        return digits.parse().ok().map(Constant::Long);
    }
    if let Some(digits) = word.strip_suffix('f') {
        return digits.parse().ok().filter(|it: &f32| it.is_finite()).map(|it| Constant::Float(it.to_bits()));
    }
    if word.contains(['.', 'e']) {
        return word.parse().ok().filter(|it: &f64| it.is_finite()).map(|it| Constant::Double(it.to_bits()));
    }
    word.parse().ok().map(Constant::Int)
}

impl<'t> Reader<'t, '_> {
    pub(super) fn class(&self, at: &mut Cursor) -> Read<ClassId> {
        class(self.lookup, at)
    }

    pub(super) fn method(&self, at: &mut Cursor) -> Read<MethodId> {
        let bodies = self.graph.scopes.values().iter().filter_map(|scope| self.lookup.body(scope.method));
        let callees = bodies.flat_map(|body| &body.operands).filter_map(|(_, operand)| match operand {
            Operand::Callee(callee) => Some(callee.method),
            _ => None,
        });
        method(self.lookup, at, callees)
    }

    pub(super) fn slice(&mut self, at: &mut Cursor) -> Read<Slice> {
        if at.sees_after_word("[]") {
            let kind = at.word_as("a primitive type or `ref`", mnemonics::kind)?;
            at.expect("[]")?;
            return Ok(self.graph.element_slice(kind));
        }
        if at.eat_word("all") { Ok(Slice::ALL) } else { self.field(at) }
    }

    pub(super) fn field(&self, at: &mut Cursor) -> Read<Slice> {
        self.fields.read(at)
    }

    pub(super) fn shape(&self, at: &mut Cursor) -> Read<ObjectShapeId> {
        self.shapes.read(at)
    }

    pub(super) fn position(&mut self, at: &mut Cursor) -> Read<Position> {
        let scope = if at.sees("@") { ScopeId(0) } else { self.scopes.read(at)? };
        at.expect("@")?;
        let position = Position { scope, bci: at.number::<u16>()?.into() };
        let method = self.graph.scopes[scope].method;
        match &mut self.stand_in {
            Some(stand_in) if scope == ScopeId(0) => stand_in.reach(position.bci),
            _ if position.bci >= self.lookup.method(method).code_size => {
                let cause = format!("{} has no bci {}", self.graph.vm.method_name(method), position.bci);
                return Err(at.error(cause, CLASS_PATH_REMEDY.replace("name", "position")));
            }
            _ => {}
        }
        Ok(position)
    }

    /// Whether a constant comes next, and not the name of a node.
    pub(super) fn sees_constant(word: &str, at: &Cursor) -> bool {
        let is_number =
            word.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | '+' | '$'));
        let is_mirror = word.ends_with(".class") || at.sees_after_word("[]") || at.sees("`");
        is_number || is_mirror || at.sees("\"") || matches!(word, "null" | "float-bits" | "double-bits")
    }

    /// `word` is the next word, without any field that follows the constant.
    pub(super) fn constant(&self, word: &str, at: &mut Cursor) -> Read<Constant> {
        let lookup = self.lookup;
        let missing = |at: &Cursor, cause| at.error(cause, CLASS_PATH_REMEDY);
        if at.sees("\"") {
            let string = lookup.class_named("java.lang.String").map_err(|cause| missing(at, cause))?;
            return Ok(Constant::Object(lookup.interned(string, &words::printable(at.quotation('"')?))));
        }
        let mirrored = if let Some(name) = word.strip_suffix(".class") {
            at.eat(word);
            Some(class_called(lookup, name, name).map_err(|cause| missing(at, cause))?)
        } else if at.sees("`") || at.sees_after_word("[]") {
            let class = self.class(at)?;
            at.expect(".class")?;
            Some(class)
        } else {
            None
        };
        if let Some(class) = mirrored {
            return lookup
                .mirror(class)
                .map(Constant::Object)
                .ok_or_else(|| at.expected("a class with a mirror"));
        }
        let constant = match word {
            "null" => Constant::Null,
            "float-bits" | "double-bits" => {
                at.eat(word);
                at.expect("<")?;
                let constant = at.word_as("hexadecimal bits", |bits| match word {
                    "float-bits" => u32::from_str_radix(bits, 16).ok().map(Constant::Float),
                    _ => u64::from_str_radix(bits, 16).ok().map(Constant::Double),
                })?;
                return at.expect(">").map(|()| constant);
            }
            _ if word.starts_with('$') => Constant::Object(self.objects.get(at.line, word)?),
            _ => number(word).ok_or_else(|| {
                let mut at = *at;
                at.example = "5`, `5L`, `0.5f`, `0.5`, `null`, `\"text\"` or `String.class";
                at.expected("a constant that fits its type")
            })?,
        };
        at.eat(word);
        Ok(constant)
    }

    pub(super) fn object(&self, at: &mut Cursor) -> Read<ObjectId> {
        let before = *at;
        match self.constant(at.peek_word(), at)? {
            Constant::Object(object) => Ok(object),
            _ => Err(before.expected("an object")),
        }
    }

    pub(super) fn bound(&self, at: &mut Cursor) -> Read<Bound> {
        if at.eat_word("nothing") {
            return at.expect("!").map(|()| Bound::nothing(self.graph.vm));
        }
        let bound = if at.eat("=") {
            Bound { nullable: true, ..Bound::exactly(self.class(at)?) }
        } else {
            let mut supertypes = vec![self.supertype(at)?];
            while at.eat("&") {
                supertypes.push(self.supertype(at)?);
            }
            Bound::of_all(&self.graph.lattice, supertypes)
        };
        Ok(if at.eat("!") { bound.non_null() } else { bound })
    }

    fn supertype(&self, at: &mut Cursor) -> Read<Supertype> {
        let mut supertype = Supertype::from(self.class(at)?);
        while supertype.dimensions < u8::MAX - 1 && at.eat_adjacent("[?]") {
            supertype.dimensions += 1;
        }
        Ok(supertype)
    }

    pub(super) fn ty(&self, at: &mut Cursor) -> Read<Type> {
        let (vm, word) = (self.graph.vm, at.peek_word());
        let primitive = mnemonics::PRIMITIVES.into_iter().find(|kind| kind.name() == word);
        let ty = match (word, primitive) {
            _ if at.sees_after_word("[]") => return self.reference(at).map(Type::Ref),
            ("void", _) => Type::Void,
            ("word", _) => Type::Word,
            ("vector", _) => Type::Vector,
            ("narrow", _) => return at.expect(word).and_then(|()| self.reference(at)).map(Type::Narrow),
            (_, Some(kind)) => Type::of_kind(vm, kind),
            (_, None) => return self.reference(at).map(Type::Ref),
        };
        at.eat(word);
        match ty {
            Type::Integer(width, whole) if at.peek_word().ends_with("..") => {
                let what = format!("a bound from {} to {}", whole.low, whole.high);
                let within =
                    |range: Range, digits: &str| digits.parse().ok().filter(|&it| range.contains(it));
                let low = at.word_as(&what, |word| within(whole, word.strip_suffix("..")?))?;
                at.expect("=")?;
                let what = format!("a bound from {low} to {}", whole.high);
                let high = at.word_as(&what, |word| within(Range::new(low, whole.high), word))?;
                Ok(Type::Integer(width, Range::new(low, high)))
            }
            Type::Float(_) | Type::Double(_) if at.eat_word("is") => {
                let before = *at;
                match self.constant(at.peek_word(), at)? {
                    constant if constant.kind() == ty.kind() => Ok(Type::of_constant(vm, constant)),
                    _ => Err(before.expected(if ty.kind() == Kind::Float { "a float" } else { "a double" })),
                }
            }
            _ => Ok(ty),
        }
    }

    fn reference(&self, at: &mut Cursor) -> Read<RefType> {
        if at.eat_word("null") {
            return Ok(RefType::Null);
        }
        let bound = self.bound(at)?;
        let object = if at.eat_word("is") { Some(self.object(at)?) } else { None };
        Ok(RefType::Within(bound, object))
    }
}
