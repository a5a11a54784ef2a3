//! Reads what stands before a file's first block.

use seaway_vm::{Assumption, Kind, Lookup, MethodId, Object, Request};

use super::cursor::Cursor;
use super::{Read, Reader, names};
use crate::PASSES;
use crate::ir::{BoxCache, ObjectCell, ObjectShape, Payload};
use crate::text::{FORMAT, VERSION};

pub(super) const SCOPE: &str = "scope abs.1 = Math::abs\"(I)I\" @5";
pub(super) const FIELD: &str = "slice x = java.awt.Point::x";
pub(super) const OBJECT: &str = "object $0 = int[] [length 4]";
pub(super) const SHAPE: &str = "shape #0 = java.awt.Point {x, y}";

pub(super) fn version(first: Option<Cursor>) -> Read {
    let remedy =
        format!("begin it with `{FORMAT} {VERSION}`, or write one with `seaway compile --format graph`");
    let Some(mut at) = first.filter(|at| at.peek_word() == FORMAT) else {
        return Err(super::error(first.map_or(1, |at| at.line), "this is not a graph file", remedy));
    };
    at.example = "seaway-graph 1";
    at.eat(FORMAT);
    match at.number::<u32>()? {
        VERSION => at.finish(),
        other => Err(at.error(
            format!("the file is of version {other}, and this Seaway reads version {VERSION}"),
            "use the Seaway that wrote it, or write it again",
        )),
    }
}

pub(super) fn stage(mut at: Cursor) -> Read<&'static str> {
    at.example = "stage gvn";
    at.eat("stage");
    let stage = stage_name(&mut at)?;
    at.finish().map(|()| stage)
}

pub(super) fn stage_name(at: &mut Cursor) -> Read<&'static str> {
    let mut stages = ["parse", "ir", "assert"].into_iter().chain(PASSES.iter().map(|pass| pass.name));
    at.word_as("`parse`, `ir` or the name of a pass", |word| stages.find(|&stage| stage == word))
}

/// The line may name no method, and then the request is for `stand_in`. It also says whether passes leave
/// assertions.
pub(super) fn request(lookup: &dyn Lookup, mut at: Cursor, stand_in: MethodId) -> Read<(Request, bool)> {
    at.example = "method java.util.Arrays::hashCode\"([I)I\" [osr 14]";
    at.eat("method");
    let method = if at.sees("[") { stand_in } else { names::method(lookup, &mut at, std::iter::empty())? };
    let (mut request, mut asserts) = (Request::new(method, None), false);
    at.details(
        &["osr", "recompilations", "entry-counter", "all-locals", "exception-events", "asserts"],
        |key, at| {
            match key {
                "osr" => request.osr_bci = Some(at.number::<u16>()?.into()),
                "recompilations" => request.recompilations = at.number()?,
                "entry-counter" => request.entry_counter = Some(at.number()?),
                "all-locals" => request.debugger.all_locals = true,
                "exception-events" => request.debugger.exception_events = true,
                _ => asserts = true,
            }
            Ok(())
        },
    )?;
    match request.osr_bci {
        Some(bci) if method != stand_in && bci >= lookup.method(method).code_size => {
            Err(at.error(format!("the method has no bci {bci}"), "give the bci of one of its loop headers"))
        }
        _ => at.finish().map(|()| (request, asserts)),
    }
}

pub(super) fn is_declaration(at: &Cursor) -> bool {
    matches!(at.peek_word(), "scope" | "slice" | "object" | "shape" | "assume" | "method" | "stage")
}

impl<'t> Reader<'t, '_> {
    pub(super) fn declaration(&mut self, mut line: Cursor<'t>) -> Read {
        let at = &mut line;
        match at.word("a declaration")? {
            "scope" => self.declare_scope(at)?,
            "slice" => self.declare_slice(at)?,
            "object" => self.declare_object(at)?,
            "shape" => self.declare_shape(at)?,
            "assume" => self.declare_assumption(at)?,
            word => {
                let remedy =
                    "after the version give one `stage`, then one `method`, then the other declarations";
                return Err(at.error(format!("`{word}` is out of place"), remedy));
            }
        }
        at.finish()
    }

    fn declare_scope(&mut self, at: &mut Cursor<'t>) -> Read {
        at.example = SCOPE;
        let name = declared_name(at, "a name", char::is_alphabetic)?;
        let (method, caller) = (self.method(at)?, self.position(at)?);
        let scope = self.add_scope(at.line, method, Some(caller));
        self.scopes.add(at.line, name, scope)
    }

    fn declare_slice(&mut self, at: &mut Cursor<'t>) -> Read {
        at.example = FIELD;
        if at.sees_after_word("[]") {
            return self.slice(at).map(drop);
        }
        let name =
            at.word_as("a name with no dot", |word| (!word.contains('.') && word != "all").then_some(word))?;
        at.expect("=")?;
        let (holder, field) = names::member(self.lookup, at)?;
        let mut offset = None;
        at.details(&["offset"], |_, at| at.number().map(|number| offset = Some(number)))?;
        // The offset only chooses among fields of one name, so that a file outlives a change of layout.
        let fields = self.lookup.fields_named(holder, &field);
        let Some(field) = fields.iter().find(|it| Some(it.offset) == offset).or(fields.first()) else {
            let cause = format!("{} declares no field {field}", self.lookup.class(holder).name);
            return Err(at.error(cause, "correct the name, or name the superclass that declares it"));
        };
        let slice = self.graph.field_slice(field);
        self.fields.add(at.line, name, slice)
    }

    fn declare_object(&mut self, at: &mut Cursor<'t>) -> Read {
        at.example = OBJECT;
        let name = declared_name(at, "a name that starts with `$`", |first| first == '$')?;
        let class = self.class(at)?;
        let mut object = Object { class, array_length: None, mirrors: None, label: String::new() };
        let mut stable = None;
        let is_array = self.lookup.class(class).component.is_some();
        at.details(if is_array { &["label", "length", "stable"] } else { &["label"] }, |key, at| {
            match key {
                "label" => object.label = at.quoted('"')?,
                "length" => object.array_length = Some(length(at)?),
                _ => stable = Some(at.number::<std::num::NonZeroU8>()?.get().into()),
            }
            Ok(())
        })?;
        // Inlining may meet the same method type again.
        let id = if self.lookup.class(class).name == "java.lang.invoke.MethodType" && !object.label.is_empty()
        {
            self.lookup.interned(class, &object.label)
        } else {
            self.lookup.new_object(object)
        };
        self.graph.stable_arrays.extend(stable.map(|dimensions| (id, dimensions)));
        self.objects.add(at.line, name, id)
    }

    fn declare_shape(&mut self, at: &mut Cursor<'t>) -> Read {
        at.example = SHAPE;
        let name = declared_name(at, "a name that starts with `#`", |first| first == '#')?;
        let class = self.class(at)?;
        let elements = self.lookup.class(class).component.map(|it| it.kind);
        at.expect("{")?;
        let cells = at.list_until("}", |at| self.cell(at, elements))?.into();
        let mut shape = ObjectShape {
            class,
            array_length: None,
            cells,
            box_cache: None,
            is_constructed: false,
            payload: None,
        };
        let keys: &[&str] = if elements.is_some() {
            &["length", "constructed"]
        } else {
            &["cache", "constructed", "payload"]
        };
        at.details(keys, |key, at| {
            match key {
                "length" => shape.array_length = Some(length(at)? as u32),
                "cache" => shape.box_cache = Some(BoxCache { array: self.object(at)?, low: at.number()? }),
                "payload" => {
                    let lanes = at.word_as("a shape, such as `i32`", crate::text::mnemonics::vector_shape)?;
                    let (before, array) = (*at, self.class(at)?);
                    let suits =
                        |kind| matches!(kind, Kind::Boolean | Kind::Byte) || kind == lanes.lane.kind();
                    if !self.lookup.class(array).component.is_some_and(|it| suits(it.kind)) {
                        return Err(before.expected("an array of the lanes' type, of booleans or of bytes"));
                    }
                    shape.payload = Some(Payload { shape: lanes, array });
                }
                _ => shape.is_constructed = true,
            }
            Ok(())
        })?;
        let has = |cell: &ObjectCell| {
            self.graph.class_has_slice(class, cell.slice) && cell.index < shape.array_length.unwrap_or(1)
        };
        if !shape.cells.iter().all(has) || elements.is_some() != shape.array_length.is_some() {
            let remedy = "list only fields of its class, or give an array a `[length N]` above its indices";
            return Err(at.error("the object does not have all these cells", remedy));
        }
        if (shape.box_cache.is_some() || shape.payload.is_some()) && shape.cells.len() != 1 {
            return Err(
                at.error("a box has one cell", "list only its `value`, or remove `cache` and `payload`")
            );
        }
        if let Some(payload) = shape.payload {
            let field = self.graph.slices[shape.cells[0].slice].declared;
            if field.kind != Kind::Reference
                || field.class.is_some_and(|it| !self.graph.vm.is_subtype(payload.array, it))
            {
                return Err(
                    at.error("its field cannot hold that array", "name the `payload` field of a vector")
                );
            }
            if !self.graph.has_vectors_of(payload.shape.bytes) {
                return Err(
                    at.error("the processor has no vectors of that length", "choose another with --cpu")
                );
            }
        }
        let shape = self.graph.shapes.push(shape);
        self.shapes.add(at.line, name, shape)
    }

    /// An index if the object has `elements`, and otherwise a field.
    pub(super) fn cell(&mut self, at: &mut Cursor, elements: Option<Kind>) -> Read<ObjectCell> {
        Ok(match elements {
            Some(kind) => ObjectCell { slice: self.graph.element_slice(kind), index: at.number()? },
            None => ObjectCell { slice: self.field(at)?, index: 0 },
        })
    }

    fn declare_assumption(&mut self, at: &mut Cursor<'t>) -> Read {
        at.example = "assume only-concrete-subtype Shape, Circle";
        let before = *at;
        let assumption = match at.word("an assumption")? {
            "no-subclass" => Assumption::NoSubclass(self.class(at)?),
            "no-finalizable-subclass" => Assumption::NoFinalizableSubclass(self.class(at)?),
            "only-concrete-subtype" => {
                Assumption::OnlyConcreteSubtype { of: self.class(at)?, subtype: self.class(at.after(",")?)? }
            }
            "only-implementation" => Assumption::OnlyImplementation {
                of: self.method(at)?,
                below: self.class(at.after(",")?)?,
                implementation: self.method(at.after(",")?)?,
            },
            "call-site-target" => {
                Assumption::CallSiteTarget { site: self.object(at)?, target: self.object(at.after(",")?)? }
            }
            _ => return Err(before.expected("an assumption")),
        };
        self.graph.assumptions.push(assumption);
        Ok(())
    }
}

/// A name and the `=` after it.
fn declared_name<'t>(at: &mut Cursor<'t>, what: &str, may_start: fn(char) -> bool) -> Read<&'t str> {
    let name =
        at.word_as(what, |word| (word.starts_with(may_start) || word.starts_with('_')).then_some(word))?;
    at.expect("=").map(|()| name)
}

fn length(at: &mut Cursor) -> Read<i32> {
    at.word_as("an array's length", |word| word.parse().ok().filter(|&length| length >= 0))
}
