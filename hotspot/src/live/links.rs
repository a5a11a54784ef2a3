//! What earlier compilations on one channel learnt of methods' code and linkage, so that the agent is not asked again.
//!
//! Only what can no longer change is kept. Redefining a class changes everything, so the whole cache is dropped before
//! each compilation once a JVMTI agent is able to do that.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use seaway_vm::bytecode::{self, Instruction};
use seaway_vm::{
    Bci, Body, Callee, ClassId, Constant, Field, JavaType, Kind, MethodId, ObjectId, Unresolved, descriptor,
};

use super::connection::{access, signature_kinds};
use crate::wire::{self, DeclaredType, Item, ItemKind, Literal, Tag};

#[derive(Default)]
pub(crate) struct Links {
    pub(super) outlines: RefCell<FxHashMap<MethodId, Rc<Outline>>>,
    pub(super) resolved: RefCell<FxHashMap<(Scope, Item), Link>>,
    /// By receiver, callee and caller.
    pub(super) selections: RefCell<FxHashMap<(ClassId, MethodId, ClassId), MethodId>>,
}

/// A method's code, with what its parts refer to.
pub(super) struct Outline {
    /// Complete but for its parameters, operands, catch types, profile and failures.
    pub(super) body: Body,
    pub(super) operands: Vec<(Bci, Item)>,
    /// For each handler, unless it catches everything.
    pub(super) catch_types: Vec<Option<Item>>,
}

/// Within what an [`Item`] always means the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Class(ClassId),
    Method(MethodId),
}

impl Item {
    /// The operand of the instruction at the start of `code`.
    fn of(code: &[u8], instruction: &Instruction) -> Item {
        let opcode = ItemKind::from_word(code[0].into());
        let index = match opcode {
            Some(ItemKind::Ldc | ItemKind::NewArray) => code[1].into(),
            Some(ItemKind::InvokeDynamic) => u32::from_be_bytes([code[1], code[2], code[3], code[4]]),
            _ => u16::from_be_bytes([code[1], code[2]]).into(),
        };
        let kind = match instruction {
            Instruction::LoadConstant => ItemKind::Ldc,
            _ => opcode.unwrap_or(ItemKind::Class),
        };
        Item { kind, index }
    }

    /// Whether a final field may be set depends on the method.
    pub(super) fn scope(self, method: MethodId, holder: ClassId) -> Scope {
        use ItemKind::*;
        match self.kind {
            PutStatic | PutField | Parameter | ProfileRow => Scope::Method(method),
            _ => Scope::Class(holder),
        }
    }
}

impl Outline {
    pub(super) fn new(body: Body, catch_types: Vec<Option<Item>>) -> Result<Outline, bytecode::DecodeError> {
        let instructions = bytecode::decode(&body.code)?;
        let with_operands = instructions.iter().filter(|(_, instruction)| instruction.has_operand());
        let operands = with_operands
            .map(|(bci, instruction)| (*bci, Item::of(&body.code[*bci as usize..], instruction)));
        Ok(Outline { operands: operands.collect(), body, catch_types })
    }
}

/// The agent's name for an object: an index into those that it holds, or the complement of a mirror's class id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Handle(pub(crate) u32);

impl Handle {
    pub(super) fn mirror_of(class: ClassId) -> Handle {
        Handle(!class.0)
    }

    pub(super) fn mirrored_class(self) -> Option<ClassId> {
        (self.0 > i32::MAX as u32).then_some(ClassId(!self.0))
    }
}

/// The answer for an [`Item`]. Each [`ObjectId`] in here is still a [`Handle`].
#[derive(Clone)]
pub(super) enum Link {
    Constant(Constant),
    Class(ClassId),
    Field(Field),
    Callee(Callee),
    Unresolved(Unresolved),
    /// A parameter's or profile row's class that is not loaded.
    Absent,
}

impl From<wire::Link> for Link {
    fn from(link: wire::Link) -> Link {
        match link {
            wire::Link::Constant { value } => Link::Constant(value.into()),
            wire::Link::Class { id } => Link::Class(id),
            wire::Link::Field { field } => Link::Field(field.into()),
            wire::Link::Callee { method, named_class, result, appendix } => Link::Callee(Callee {
                method,
                named_class,
                result: result.into(),
                appendix: appendix.map(Into::into),
            }),
            wire::Link::Unresolved { class_name, member, descriptor } => {
                Link::Unresolved(unresolved(&class_name, member, &descriptor))
            }
            wire::Link::Absent => Link::Absent,
        }
    }
}

impl Link {
    /// Whether a later compilation would get the same answer, and could use its handles.
    pub(super) fn is_lasting(&self, item: Item) -> bool {
        let lasts = |constant| match constant {
            Constant::Object(handle) => Handle(handle.0).mirrored_class().is_some(),
            _ => true,
        };
        let is_known = |declared: JavaType| declared.kind != Kind::Reference || declared.class.is_some();
        match self {
            Link::Constant(constant) => lasts(*constant),
            Link::Class(_) => item.kind != ItemKind::ProfileRow,
            Link::Field(field) => {
                let may_be_constant = field.is_final && field.static_base.is_some();
                is_known(field.declared) && (!may_be_constant || field.constant.is_some_and(lasts))
            }
            Link::Callee(callee) => is_known(callee.result) && callee.appendix.is_none(),
            Link::Unresolved(_) | Link::Absent => false,
        }
    }
}

impl From<wire::Field> for Field {
    fn from(
        wire::Field { holder, name, declared, offset, flags, is_stable, constant }: wire::Field,
    ) -> Field {
        Field {
            holder,
            name,
            declared: declared.into(),
            offset,
            static_base: (flags & access::STATIC != 0).then_some(ObjectId(Handle::mirror_of(holder).0)),
            is_volatile: flags & access::VOLATILE != 0,
            is_final: flags & access::FINAL != 0,
            is_stable,
            constant: constant.map(Into::into),
        }
    }
}

impl From<DeclaredType> for JavaType {
    fn from(DeclaredType { letter, klass }: DeclaredType) -> JavaType {
        JavaType { kind: Kind::from_descriptor(letter as u8).unwrap_or(Kind::Void), class: klass }
    }
}

impl From<Literal> for Constant {
    fn from(literal: Literal) -> Constant {
        match literal {
            Literal::Int { value } => Constant::Int(value as i32),
            Literal::Long { value } => Constant::Long(value as i64),
            Literal::Float { bits } => Constant::Float(bits),
            Literal::Double { bits } => Constant::Double(bits),
            Literal::Null => Constant::Null,
            Literal::Object { handle } => Constant::Object(ObjectId(handle)),
        }
    }
}

fn unresolved(class: &str, member: String, member_descriptor: &str) -> Unresolved {
    // JVMCI wraps the name of an array class that is not loaded as if it were any other.
    let class = descriptor::class_name(class).filter(|name| name.starts_with('[')).unwrap_or(class);
    let name = match (class, member.as_str()) {
        ("", _) => member,
        (_, "") => descriptor::java_name(class),
        _ => format!("{}::{member}", descriptor::java_name(class)),
    };
    let (parameters, kind) = match member_descriptor.starts_with('(') {
        true => signature_kinds(member_descriptor),
        false => (Vec::new(), descriptor::kind(member_descriptor)),
    };
    Unresolved { name, argument_slots: parameters.iter().map(|kind| kind.slots() as u16).sum(), kind }
}
