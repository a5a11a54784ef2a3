//! The parts of one class file that a compiler needs, checked and owned.
//!
//! Every name and descriptor in a [`ClassFile`] is well formed. Its bytecode has not been looked at.

mod reader;

use std::fmt::Display;

use noak::AccessFlags;
use seaway_vm::descriptor::{self};
use seaway_vm::{Bci, Constant, LocalName};

use crate::Error;

/// The bytes of a class file.
pub(crate) struct Found {
    pub(crate) bytes: Vec<u8>,
    /// Where they came from, for errors.
    pub(crate) place: String,
}

pub(crate) struct ClassFile {
    pub(crate) place: String,
    pub(crate) is_from_jdk: bool,
    pub(crate) version: u16,
    pub(crate) flags: AccessFlags,
    pub(crate) name: String,
    pub(crate) superclass: Option<String>,
    pub(crate) interfaces: Vec<String>,
    pub(crate) fields: Vec<FieldInfo>,
    pub(crate) methods: Vec<MethodInfo>,
    /// The constant pool, by the indices that instructions use.
    pub(crate) pool: Vec<Entry>,
    pub(crate) source_file: Option<String>,
    pub(crate) nest_host: Option<String>,
    pub(crate) nest_members: Vec<String>,
    pub(crate) hints: Hints,
}

pub(crate) struct FieldInfo {
    pub(crate) flags: AccessFlags,
    pub(crate) name: String,
    pub(crate) descriptor: String,
    /// The `ConstantValue` of a static field: a number or string of the field's type.
    pub(crate) value: Option<Entry>,
    pub(crate) hints: Hints,
}

pub(crate) struct MethodInfo {
    pub(crate) flags: AccessFlags,
    pub(crate) name: String,
    pub(crate) descriptor: String,
    pub(crate) code: Option<CodeInfo>,
    pub(crate) hints: Hints,
}

pub(crate) struct CodeInfo {
    pub(crate) bytes: Vec<u8>,
    pub(crate) max_locals: u16,
    pub(crate) max_stack: u16,
    pub(crate) handlers: Vec<HandlerInfo>,
    pub(crate) local_names: Vec<LocalName>,
    pub(crate) lines: Vec<(Bci, u32)>,
}

pub(crate) struct HandlerInfo {
    pub(crate) start: Bci,
    pub(crate) end: Bci,
    pub(crate) target: Bci,
    pub(crate) catches: Option<String>,
}

/// The annotations that HotSpot honours, which it does only in the JDK's own classes.
#[derive(Default)]
pub(crate) struct Hints {
    pub(crate) force_inline: bool,
    pub(crate) never_inline: bool,
    pub(crate) uses_reserved_stack: bool,
    pub(crate) is_stable: bool,
    /// The group of `@Contended`, which is empty for a field that stands alone.
    pub(crate) contended: Option<String>,
}

/// An entry of the constant pool.
#[derive(Clone)]
pub(crate) enum Entry {
    /// One that no instruction can name.
    Other,
    Number(Constant),
    /// Quoted and escaped, so that strings which differ only in unpaired surrogates stay distinct.
    String(String),
    Class(String),
    Field(Box<Member>),
    Method(Box<Member>),
    InterfaceMethod(Box<Member>),
    MethodHandle,
    MethodType(String),
    /// Its `class` is empty, as is a call site's.
    Dynamic(Box<Member>),
    CallSite(Box<Member>),
}

#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) class: String,
    pub(crate) name: String,
    pub(crate) descriptor: String,
}

impl ClassFile {
    /// The error for a flaw in a method's bytecode. The cause starts with its bci.
    pub(crate) fn malformed_code(&self, method: &MethodInfo, cause: impl Display) -> Error {
        let cause = format!("in method {}{} {cause}", method.name, method.descriptor);
        Error::Malformed { place: self.place.clone(), cause }
    }

    pub(crate) fn is_interface(&self) -> bool {
        self.flags.contains(AccessFlags::INTERFACE)
    }

    pub(crate) fn package(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(package, _)| package)
    }
}

/// A class's internal name, or an array's descriptor, as Java spells it.
pub(crate) fn java_name(class: &str) -> String {
    if class.starts_with('[') { descriptor::java_name(class) } else { class.replace('/', ".") }
}
