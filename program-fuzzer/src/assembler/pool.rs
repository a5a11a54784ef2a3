//! The constant pool of a class being assembled, addressed by the listing's own words.

use std::collections::HashMap;

use anyhow::{Context, Result};
use ristretto_classfile::ConstantPool;

use super::split_descriptor;

type Entries = ConstantPool<'static>;

#[derive(Default)]
pub(super) struct Pool {
    entries: Entries,
    /// The index of each entry, by its sort and spelling.
    known: HashMap<(&'static str, String), u16>,
}

/// The pool entry of an `ldc` operand.
pub(super) struct Literal {
    pub index: u16,
    pub is_two_words: bool,
}

impl Pool {
    pub(super) fn finish(self) -> Entries {
        self.entries
    }

    pub(super) fn text(&mut self, text: &str) -> Result<u16> {
        self.intern("text", text, |entries| Ok(entries.add_utf8(text)?))
    }

    pub(super) fn class(&mut self, name: &str) -> Result<u16> {
        self.intern("class", name, |entries| Ok(entries.add_class(name)?))
    }

    /// `member` is `CLASS.NAME`.
    pub(super) fn field(&mut self, member: &str, descriptor: &str) -> Result<u16> {
        let (class, name) = self.holder(member)?;
        let spelling = format!("{member} {descriptor}");
        self.intern("field", &spelling, |entries| Ok(entries.add_field_ref(class, name, descriptor)?))
    }

    /// `member` is `CLASS.NAME(DESCRIPTOR)`.
    pub(super) fn method(&mut self, member: &str) -> Result<u16> {
        let (class, method) = self.holder(member)?;
        let (name, descriptor) = split_descriptor(method)?;
        self.intern("method", member, |entries| Ok(entries.add_method_ref(class, name, descriptor)?))
    }

    pub(super) fn interface_method(&mut self, member: &str) -> Result<u16> {
        let (class, method) = self.holder(member)?;
        let (name, descriptor) = split_descriptor(method)?;
        self.intern("interface method", member, |entries| {
            Ok(entries.add_interface_method_ref(class, name, descriptor)?)
        })
    }

    /// `1`, `1L`, `1.5f`, `1.5d`, `"text"` or a class name.
    pub(super) fn literal(&mut self, word: &str) -> Result<Literal> {
        let long = word.strip_suffix('L').and_then(|digits| digits.parse().ok());
        let float = word.strip_suffix('f').and_then(|digits| digits.parse().ok());
        let double = word.strip_suffix('d').and_then(|digits| digits.parse().ok());
        let index = self.intern("literal", word, |entries| {
            Ok(match (long, float, double) {
                (Some(long), ..) => entries.add_long(long)?,
                (_, Some(float), _) => entries.add_float(float)?,
                (.., Some(double)) => entries.add_double(double)?,
                _ if word.starts_with('"') => {
                    entries.add_string(word[1..].strip_suffix('"').context("the string has no end")?)?
                }
                _ if word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => {
                    entries.add_integer(word.parse()?)?
                }
                _ => entries.add_class(word)?,
            })
        })?;
        Ok(Literal { index, is_two_words: long.is_some() || double.is_some() })
    }

    fn holder<'a>(&mut self, member: &'a str) -> Result<(u16, &'a str)> {
        let (class, name) = member.split_once('.').context("expected CLASS.NAME")?;
        Ok((self.class(class)?, name))
    }

    fn intern(
        &mut self,
        sort: &'static str,
        spelling: &str,
        add: impl FnOnce(&mut Entries) -> Result<u16>,
    ) -> Result<u16> {
        let key = (sort, spelling.to_owned());
        if let Some(&index) = self.known.get(&key) {
            return Ok(index);
        }
        let index = add(&mut self.entries)?;
        self.known.insert(key, index);
        Ok(index)
    }
}
