//! Reads a class file and checks it, within limits on the time and memory that it may cost.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Display;
use std::ops::RangeInclusive;

use noak::error::DecodeError;
use noak::reader::attributes::annotations::ElementValue;
use noak::reader::cpool::{self, ConstantPool, Index, Item};
use noak::reader::{Attribute, AttributeContent, DecodeMany};
use noak::{AccessFlags, MStr};
use rustc_hash::FxHashSet;
use seaway_vm::descriptor::{self, Signature};
use seaway_vm::{Constant, LocalName};

use super::{ClassFile, CodeInfo, Entry, FieldInfo, Found, HandlerInfo, Hints, Member, MethodInfo};
use crate::Error;

const VERSIONS: RangeInclusive<u16> = 45..=69;
const MAX_PARAMETER_SLOTS: usize = 255;
/// In bytes. Each instruction that uses a name gets a copy of it.
const MAX_NAME_SIZE: usize = 4096;
/// In bytes. A text counts each time that it is referred to, so a small file can ask for gigabytes.
const MAX_TEXT_SIZE: usize = 64 << 20;
/// Annotations nest, and are read by recursion. Those that hold a hint are tiny, so longer lists are passed over.
const MAX_ANNOTATIONS_SIZE: usize = 2048;
/// In a `Code` attribute, the bytecode follows the two maxima and its own length.
const CODE_HEADER: usize = 8;

impl ClassFile {
    pub(crate) fn parse(found: &Found, is_from_jdk: bool) -> Result<ClassFile, Error> {
        let parse = || {
            let class = noak::reader::Class::new(&found.bytes)?;
            require(class.buffer_size() == found.bytes.len(), || {
                format!("it goes on past its end at byte {}", class.buffer_size())
            })?;
            Reader { pool: class.pool(), is_from_jdk, text_size: Cell::new(0) }.class(&class, &found.place)
        };
        parse().map_err(|Flaw(cause)| Error::Malformed { place: found.place.clone(), cause })
    }
}

/// What is wrong with a class file, and where in it.
struct Flaw(String);

type Parsed<T> = Result<T, Flaw>;

impl From<DecodeError> for Flaw {
    fn from(error: DecodeError) -> Flaw {
        Flaw(match error.position() {
            Some(position) => format!("{} at byte {position} ({})", error.kind(), error.context()),
            None => error.kind().to_string(),
        })
    }
}

impl Flaw {
    fn within(self, part: impl Display) -> Flaw {
        Flaw(format!("in {part}, {}", self.0))
    }
}

fn require(holds: bool, flaw: impl FnOnce() -> String) -> Parsed<()> {
    if holds { Ok(()) } else { Err(Flaw(flaw())) }
}

type Attributes<'a> = DecodeMany<'a, Attribute<'a>, u16>;

struct Reader<'a> {
    pool: &'a ConstantPool<'a>,
    is_from_jdk: bool,
    text_size: Cell<usize>,
}

impl<'a> Reader<'a> {
    fn class(&self, class: &noak::reader::Class<'a>, place: &str) -> Parsed<ClassFile> {
        let version = class.version().major;
        require(VERSIONS.contains(&version), || {
            format!("its version is {version}, and only {} to {} are known", VERSIONS.start(), VERSIONS.end())
        })?;
        let mut file = ClassFile {
            place: place.to_owned(),
            is_from_jdk: self.is_from_jdk,
            version,
            flags: class.access_flags(),
            name: self.instance_class(class.this_class()).map_err(|flaw| flaw.within("the class's name"))?,
            superclass: (class.super_class().map(|index| self.instance_class(index)).transpose())
                .map_err(|flaw| flaw.within("the superclass's name"))?,
            interfaces: self.classes(class.interfaces()).map_err(|flaw| flaw.within("the interfaces"))?,
            fields: class.fields().into_iter().map(|field| self.field(&field?)).collect::<Parsed<_>>()?,
            methods: class
                .methods()
                .into_iter()
                .map(|method| self.method(&method?))
                .collect::<Parsed<_>>()?,
            pool: self.entries()?,
            source_file: self.source_file(class.attributes()),
            nest_host: None,
            nest_members: Vec::new(),
            hints: self.hints(class.attributes())?,
        };
        for attribute in self.attributes(class.attributes(), &["NestHost", "NestMembers"])? {
            match attribute.read_content(self.pool)? {
                AttributeContent::NestHost(nest) => {
                    file.nest_host = Some(self.instance_class(nest.host_class())?)
                }
                AttributeContent::NestMembers(nest) => file.nest_members = self.classes(nest.classes())?,
                _ => {}
            }
        }
        let mut seen = FxHashSet::default();
        let fields = file.fields.iter().map(|field| (&field.name, &field.descriptor));
        for (name, descriptor) in
            fields.chain(file.methods.iter().map(|method| (&method.name, &method.descriptor)))
        {
            require(seen.insert((name, descriptor)), || format!("it declares {name} {descriptor} twice"))?;
        }
        Ok(file)
    }

    fn field(&self, field: &noak::reader::Field<'a>) -> Parsed<FieldInfo> {
        let name = self.name(field.name()).map_err(|flaw| flaw.within("a field's name"))?;
        let read = || {
            let (flags, descriptor) =
                (field.access_flags(), field_descriptor(self.text(field.descriptor())?)?);
            let value = if flags.contains(AccessFlags::STATIC) {
                self.constant_value(field, &descriptor)?
            } else {
                None
            };
            Ok(FieldInfo {
                flags,
                name: name.clone(),
                descriptor,
                value,
                hints: self.hints(field.attributes())?,
            })
        };
        read().map_err(|flaw: Flaw| flaw.within(format_args!("field {name}")))
    }

    fn constant_value(&self, field: &noak::reader::Field<'a>, descriptor: &str) -> Parsed<Option<Entry>> {
        let Some(attribute) = self.attributes(field.attributes(), &["ConstantValue"])?.pop() else {
            return Ok(None);
        };
        let AttributeContent::ConstantValue(constant) = attribute.read_content(self.pool)? else {
            return Ok(None);
        };
        let value = self.entry(self.pool.get(constant.value())?)?;
        let fits = match &value {
            Entry::Number(number) => number.kind() == descriptor::kind(descriptor).on_stack(),
            Entry::String(_) => descriptor == "Ljava/lang/String;",
            _ => false,
        };
        require(fits, || "the constant value has another type".to_owned())?;
        Ok(Some(value))
    }

    fn method(&self, method: &noak::reader::Method<'a>) -> Parsed<MethodInfo> {
        let name = self.name(method.name()).map_err(|flaw| flaw.within("a method's name"))?;
        let read = || {
            // A class initialiser is static whatever an old class file says, and its other flags mean nothing.
            let flags = if name == "<clinit>" { AccessFlags::STATIC } else { method.access_flags() };
            let descriptor = method_descriptor(self.text(method.descriptor())?)?;
            let code = self.attributes(method.attributes(), &["Code"])?;
            let wanted = usize::from(!flags.intersects(AccessFlags::ABSTRACT | AccessFlags::NATIVE));
            require(code.len() == wanted, || {
                format!("there are {} Code attributes, not {wanted}", code.len())
            })?;
            let code = code.first().map(|attribute| self.code(attribute)).transpose()?;
            Ok(MethodInfo {
                flags,
                name: name.clone(),
                descriptor,
                code,
                hints: self.hints(method.attributes())?,
            })
        };
        read().map_err(|flaw: Flaw| flaw.within(format_args!("method {name}")))
    }

    fn code(&self, attribute: &Attribute<'a>) -> Parsed<CodeInfo> {
        let content = attribute.content();
        let (AttributeContent::Code(code), Some(&[_, _, _, _, length @ ..])) =
            (attribute.read_content(self.pool)?, content.first_chunk::<CODE_HEADER>())
        else {
            return Err(Flaw("the Code attribute is too short".to_owned()));
        };
        let length = u32::from_be_bytes(length);
        require((1..=0xffff).contains(&length), || format!("the code is {length} bytes long"))?;
        let mut info = CodeInfo {
            bytes: content[CODE_HEADER..][..length as usize].to_vec(),
            max_locals: code.max_locals(),
            max_stack: code.max_stack(),
            handlers: Vec::new(),
            local_names: Vec::new(),
            lines: Vec::new(),
        };
        for row in code.exception_handlers() {
            let (start, end, target) = (row.start().as_u32(), row.end().as_u32(), row.handler().as_u32());
            require(start < end && end <= length && target < length, || {
                format!("the handler at bci {target} for {start}..{end} does not fit the code")
            })?;
            let catches = row.catch_type().map(|index| self.instance_class(index)).transpose()?;
            info.handlers.push(HandlerInfo { start, end, target, catches });
        }
        for table in self.attributes(code.attributes(), &["LineNumberTable"])? {
            // noak takes a row's bci to be four bytes long, and so cannot read this table.
            let (rows, _) = table.content().get(2..).unwrap_or_default().as_chunks();
            let word = |high, low| u32::from(u16::from_be_bytes([high, low]));
            info.lines.extend(rows.iter().map(|&[a, b, c, d]| (word(a, b), word(c, d))));
        }
        for table in self.attributes(code.attributes(), &["LocalVariableTable"])? {
            self.add_local_names(&table, &mut info);
        }
        info.lines.sort_by_key(|&(bci, _)| bci);
        info.local_names.sort_by_key(|local| local.start);
        Ok(info)
    }

    /// The table serves only listings, so whatever is damaged in it is left out.
    fn add_local_names(&self, table: &Attribute<'a>, code: &mut CodeInfo) {
        let Ok(AttributeContent::LocalVariableTable(table)) = table.read_content(self.pool) else { return };
        code.local_names.extend(table.locals().into_iter().flatten().filter_map(|local| {
            let name = self.text(Index::new(local.name().as_u16()).ok()?).ok()?;
            let (start, end) = (local.range().start.as_u32(), local.range().end.as_u32());
            Some(LocalName { slot: local.index(), start, end, name })
        }));
    }

    fn hints(&self, attributes: Attributes<'a>) -> Parsed<Hints> {
        let mut hints = Hints::default();
        if !self.is_from_jdk {
            return Ok(hints);
        }
        for attribute in self.attributes(attributes, &["RuntimeVisibleAnnotations"])? {
            if attribute.content().len() > MAX_ANNOTATIONS_SIZE {
                continue;
            }
            let AttributeContent::RuntimeVisibleAnnotations(list) = attribute.read_content(self.pool)? else {
                continue;
            };
            for annotation in list.annotations() {
                let annotation = annotation?;
                match self.text(annotation.type_())?.strip_prefix("Ljdk/internal/vm/annotation/") {
                    Some("ForceInline;") => hints.force_inline = true,
                    Some("DontInline;") => hints.never_inline = true,
                    Some("ReservedStackAccess;") => hints.uses_reserved_stack = true,
                    Some("Stable;") => hints.is_stable = true,
                    Some("Contended;") => {
                        let group =
                            annotation.pairs().into_iter().next().transpose()?.map(|pair| pair.value());
                        hints.contended = Some(match group {
                            Some(ElementValue::String(group)) => self.text(group)?,
                            _ => String::new(),
                        });
                    }
                    _ => {}
                }
            }
        }
        Ok(hints)
    }

    fn attributes(&self, all: Attributes<'a>, names: &[&str]) -> Parsed<Vec<Attribute<'a>>> {
        let mut wanted = Vec::new();
        for attribute in all {
            let attribute = attribute?;
            let name = self.pool.get(attribute.name())?.content.as_bytes();
            if names.iter().any(|wanted| wanted.as_bytes() == name) {
                wanted.push(attribute);
            }
        }
        Ok(wanted)
    }

    /// It serves only to quote lines, so a damaged one is left out.
    fn source_file(&self, all: Attributes<'a>) -> Option<String> {
        match self.attributes(all, &["SourceFile"]).ok()?.first()?.read_content(self.pool).ok()? {
            AttributeContent::SourceFile(source) => self.name(source.source_file()).ok(),
            _ => None,
        }
    }

    fn entries(&self) -> Parsed<Vec<Entry>> {
        let mut entries = Vec::new();
        for (index, item) in self.pool.iter_indices() {
            let index = usize::from(index.as_u16());
            entries.resize(index, Entry::Other);
            entries.push(self.entry(item).map_err(|flaw| flaw.within(format_args!("constant #{index}")))?);
        }
        Ok(entries)
    }

    fn entry(&self, item: &Item<'a>) -> Parsed<Entry> {
        Ok(match item {
            Item::Integer(number) => Entry::Number(Constant::Int(number.value)),
            Item::Long(number) => Entry::Number(Constant::Long(number.value)),
            Item::Float(number) => Entry::Number(Constant::Float(number.value.to_bits())),
            Item::Double(number) => Entry::Number(Constant::Double(number.value.to_bits())),
            Item::String(string) => Entry::String(quoted(self.counted(string.string)?)),
            Item::Class(class) => Entry::Class(self.any_class(class)?),
            Item::FieldRef(it) => {
                Entry::Field(self.member(Some(it.class), it.name_and_type, field_descriptor)?)
            }
            Item::MethodRef(it) => {
                Entry::Method(self.member(Some(it.class), it.name_and_type, method_descriptor)?)
            }
            Item::InterfaceMethodRef(it) => {
                Entry::InterfaceMethod(self.member(Some(it.class), it.name_and_type, method_descriptor)?)
            }
            Item::MethodHandle(_) => Entry::MethodHandle,
            Item::MethodType(it) => Entry::MethodType(method_descriptor(self.text(it.descriptor)?)?),
            Item::Dynamic(it) => Entry::Dynamic(self.member(None, it.name_and_type, field_descriptor)?),
            Item::InvokeDynamic(it) => {
                Entry::CallSite(self.member(None, it.name_and_type, method_descriptor)?)
            }
            Item::NameAndType(_) | Item::Utf8(_) | Item::Module(_) | Item::Package(_) => Entry::Other,
        })
    }

    fn member(
        &self,
        class: Option<Index<cpool::Class<'a>>>,
        name_and_type: Index<cpool::NameAndType<'a>>,
        check: fn(String) -> Parsed<String>,
    ) -> Parsed<Box<Member>> {
        let class = match class {
            Some(index) => self.any_class(self.pool.get(index)?)?,
            None => String::new(),
        };
        let cpool::NameAndType { name, descriptor } = *self.pool.get(name_and_type)?;
        Ok(Box::new(Member { class, name: self.name(name)?, descriptor: check(self.text(descriptor)?)? }))
    }

    fn classes(&self, indices: DecodeMany<'a, Index<cpool::Class<'a>>, u16>) -> Parsed<Vec<String>> {
        indices.into_iter().map(|index| self.instance_class(index?)).collect()
    }

    fn instance_class(&self, index: Index<cpool::Class<'a>>) -> Parsed<String> {
        let name = self.any_class(self.pool.get(index)?)?;
        require(!name.starts_with('['), || format!("{name} is an array"))?;
        Ok(name)
    }

    fn any_class(&self, class: &cpool::Class<'a>) -> Parsed<String> {
        let name = self.name(class.name)?;
        let is_valid = if name.starts_with('[') {
            descriptor::is_field(&name)
        } else {
            descriptor::is_class_name(&name)
        };
        require(is_valid, || format!("{name:?} is not a class's name"))?;
        Ok(name)
    }

    fn name(&self, index: Index<cpool::Utf8<'a>>) -> Parsed<String> {
        let name = self.text(index)?;
        require(name.len() <= MAX_NAME_SIZE, || format!("a name is over {MAX_NAME_SIZE} bytes long"))?;
        Ok(name)
    }

    fn counted(&self, index: Index<cpool::Utf8<'a>>) -> Parsed<&'a MStr> {
        let text = self.pool.get(index)?.content;
        self.text_size.update(|size| size + text.len());
        require(self.text_size.get() <= MAX_TEXT_SIZE, || {
            format!("the names and strings referred to come to over {} MiB", MAX_TEXT_SIZE >> 20)
        })?;
        Ok(text)
    }

    fn text(&self, index: Index<cpool::Utf8<'a>>) -> Parsed<String> {
        let text = self.counted(index)?;
        Ok(text.to_str().map_or_else(|| text.chars_lossy().collect(), Cow::from).into_owned())
    }
}

fn field_descriptor(text: String) -> Parsed<String> {
    require(descriptor::is_field(&text), || format!("{text:?} is not a field descriptor"))?;
    Ok(text)
}

fn method_descriptor(text: String) -> Parsed<String> {
    let fits =
        Signature::parse(&text).is_some_and(|signature| signature.parameter_slots() <= MAX_PARAMETER_SLOTS);
    require(fits, || format!("{text:?} is not a method descriptor"))?;
    Ok(text)
}

fn quoted(text: &MStr) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for character in text.chars() {
        match character {
            Ok('\'') => quoted.push('\''),
            Ok(character) => quoted.extend(character.escape_debug()),
            Err(surrogate) => quoted.push_str(&format!("\\u{{{surrogate:x}}}")),
        }
    }
    quoted + "\""
}
