//! Turns a listing into a class file, for bytecode that javac does not produce.
//!
//! Classes have version 49, which needs no stack maps and allows `jsr`. Nothing is verified here: that is the VM's
//! job. `docs/fuzzing.md` describes the notation.
//!
//! ```
//! let class = seaway_fuzzer::assemble(
//!     ".class demo/Sum
//!      .method static upTo(I)I
//!      .locals n
//!          iconst_0
//!      Loop:
//!          iload n
//!          iadd
//!          iinc n -1
//!          iload n
//!          ifgt Loop
//!          ireturn
//!      .end",
//! )?;
//! assert_eq!(class.name, "demo/Sum");
//! # anyhow::Ok(())
//! ```

mod code;
mod pool;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use ristretto_classfile::{
    ClassAccessFlags, ClassFile, Field, FieldAccessFlags, FieldType, JAVA_5, Method, MethodAccessFlags,
};
use seaway_vm::descriptor::Signature;

use pool::Pool;

/// An assembled class file.
#[derive(Clone, Debug)]
pub struct Class {
    /// As `demo/Sum`.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Class {
    /// Writes the class where a class path entry `root` will find it.
    pub fn write(&self, root: &Path) -> Result<()> {
        let path = root.join(format!("{}.class", self.name));
        fs::create_dir_all(path.parent().unwrap_or(root))
            .and_then(|()| fs::write(&path, &self.bytes))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Assembles one public class. An error names the line at fault.
pub fn assemble(listing: &str) -> Result<Class> {
    let lines: Vec<Line> = listing.lines().zip(1..).filter_map(Line::new).collect();
    let (header, mut rest) = lines.split_first().context("the listing is empty")?;
    let mut pool = Pool::default();
    let mut class = ClassFile {
        version: JAVA_5,
        access_flags: ClassAccessFlags::PUBLIC | ClassAccessFlags::SUPER,
        ..ClassFile::default()
    };
    let name = header.blame(declare_class(&header.words, &mut class, &mut pool))?;
    while let [line, after @ ..] = rest {
        rest = after;
        match &line.words[..] {
            [".field", words @ ..] => class.fields.push(line.blame(field(words, &mut pool))?),
            [".method", words @ ..] => {
                let end = after.iter().position(|line| line.words == [".end"]);
                let end = line.blame(end.context("the method has no `.end`"))?;
                let (mut method, argument_slots) = line.blame(method(words, &mut pool))?;
                if end > 0 {
                    method.attributes.push(code::assemble(&after[..end], argument_slots, &mut pool)?);
                }
                class.methods.push(method);
                rest = &after[end + 1..];
            }
            _ => bail!("line {}: expected `.field` or `.method`", line.number),
        }
    }
    class.constant_pool = pool.finish();
    let mut bytes = Vec::new();
    class.to_bytes(&mut bytes).context("cannot encode the class")?;
    Ok(Class { name: name.to_owned(), bytes })
}

/// A line that is neither blank nor a comment.
struct Line<'a> {
    number: usize,
    words: Vec<&'a str>,
}

impl<'a> Line<'a> {
    /// A quoted string is one word, with its quotes.
    fn new((text, number): (&'a str, usize)) -> Option<Line<'a>> {
        let mut words = Vec::new();
        let mut rest = text.trim_start();
        while !rest.is_empty() && !rest.starts_with("//") {
            let end = match rest.strip_prefix('"') {
                Some(quoted) => quoted.find('"').map(|close| close + 2),
                None => rest.find(char::is_whitespace),
            };
            let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
            words.push(word);
            rest = after.trim_start();
        }
        (!words.is_empty()).then_some(Line { number, words })
    }

    fn blame<T>(&self, result: Result<T>) -> Result<T> {
        result.with_context(|| format!("line {}: `{}`", self.number, self.words.join(" ")))
    }
}

fn declare_class<'a>(words: &[&'a str], class: &mut ClassFile, pool: &mut Pool) -> Result<&'a str> {
    let (name, parent, rest) = match words {
        [".class", name, "extends", parent, rest @ ..] => (name, *parent, rest),
        [".class", name, rest @ ..] => (name, "java/lang/Object", rest),
        _ => bail!("expected `.class NAME`"),
    };
    class.this_class = pool.class(name)?;
    class.super_class = pool.class(parent)?;
    class.interfaces = match rest {
        [] => Vec::new(),
        ["implements", names @ ..] => names.iter().map(|name| pool.class(name)).collect::<Result<_>>()?,
        _ => bail!("expected `extends` or `implements`"),
    };
    Ok(name)
}

fn field(words: &[&str], pool: &mut Pool) -> Result<Field> {
    let [modifiers @ .., name, descriptor] = words else { bail!("expected a name and a descriptor") };
    Ok(Field {
        access_flags: FieldAccessFlags::from_bits_retain(access_flags(modifiers)?),
        name_index: pool.text(name)?,
        descriptor_index: pool.text(descriptor)?,
        field_type: FieldType::parse(descriptor)?,
        attributes: Vec::new(),
    })
}

/// A method without code, and the number of locals that its arguments fill.
fn method(words: &[&str], pool: &mut Pool) -> Result<(Method, u16)> {
    let [modifiers @ .., member] = words else { bail!("expected a name and a descriptor") };
    let (name, descriptor) = split_descriptor(member)?;
    let method = Method {
        access_flags: MethodAccessFlags::from_bits_retain(access_flags(modifiers)?),
        name_index: pool.text(name)?,
        descriptor_index: pool.text(descriptor)?,
        attributes: Vec::new(),
    };
    Ok((method, parameter_slots(descriptor)? + u16::from(!modifiers.contains(&"static"))))
}

/// A member is public unless it says otherwise.
fn access_flags(modifiers: &[&str]) -> Result<u16> {
    let is_public = !modifiers.iter().any(|modifier| ["private", "protected"].contains(modifier));
    modifiers.iter().try_fold(u16::from(is_public), |flags, &modifier| {
        let flag = match modifier {
            "public" => MethodAccessFlags::PUBLIC.bits(),
            "private" => MethodAccessFlags::PRIVATE.bits(),
            "protected" => MethodAccessFlags::PROTECTED.bits(),
            "static" => MethodAccessFlags::STATIC.bits(),
            "final" => MethodAccessFlags::FINAL.bits(),
            "synchronized" => MethodAccessFlags::SYNCHRONIZED.bits(),
            "native" => MethodAccessFlags::NATIVE.bits(),
            "volatile" => FieldAccessFlags::VOLATILE.bits(),
            _ => bail!("unknown modifier `{modifier}`"),
        };
        Ok(flags | flag)
    })
}

fn split_descriptor(method: &str) -> Result<(&str, &str)> {
    Ok(method.split_at(method.find('(').context("expected a descriptor after the method's name")?))
}

fn parameter_slots(descriptor: &str) -> Result<u16> {
    let signature = Signature::parse(descriptor).context("the descriptor is malformed")?;
    Ok(signature.parameter_slots().try_into()?)
}
