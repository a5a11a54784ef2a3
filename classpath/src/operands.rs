//! Builds a method's [`Body`] by resolving what each of its instructions refers to.
//!
//! An operand whose resolution would raise a `LinkageError` is `Unresolved`. One that names the wrong kind of
//! constant makes the method malformed.

use std::sync::Arc;

use noak::AccessFlags;
use seaway_vm::bytecode::{self, Instruction, Invoke};
use seaway_vm::{
    Body, Callee, CatchType, ClassId, Constant, Field, Handler, Kind, Operand, Unresolved, descriptor,
};

use crate::class_file::{CodeInfo, Entry, HandlerInfo, Member, MethodInfo, java_name};
use crate::ids::{Identity, Ids, signature};
use crate::linked::{Declared, Linked};
use crate::{Error, resolution};

const LDC: u8 = 18;
const LDC2_W: u8 = 20;
const NEWARRAY: u8 = 188;
const ANEWARRAY: u8 = 189;
/// The classes that `newarray` makes, from its type code 4 on.
const PRIMITIVE_ARRAYS: [&str; 8] = ["[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"];
/// From this class file version on, only an initialiser may write a final field.
const STRICT_FINALS: u16 = 53;

pub(crate) fn body(ids: &Ids, declared: Declared, code: &CodeInfo) -> Result<Body, Error> {
    let method = declared.method();
    let malformed = |cause: String| declared.holder.file.malformed_code(method, cause);
    let resolver = Resolver { ids, class: declared.holder, method };
    let mut operands = Vec::new();
    for (bci, instruction) in bytecode::decode(&code.bytes).map_err(|error| malformed(error.to_string()))? {
        if instruction.has_operand() {
            let operand = resolver.operand(&instruction, &code.bytes[bci as usize..]);
            operands.push((bci, operand.map_err(|problem| malformed(format!("at bci {bci}, {problem}")))?));
        }
    }
    Ok(Body {
        code: code.bytes.clone(),
        max_locals: code.max_locals,
        max_stack: code.max_stack,
        parameters: signature(&method.descriptor).parameters.iter().map(|it| ids.java_type(it)).collect(),
        handlers: code.handlers.iter().map(|handler| resolver.handler(handler)).collect(),
        operands,
        local_names: code.local_names.clone(),
        lines: code.lines.clone(),
        ..Body::default()
    })
}

/// Resolves references on behalf of one method.
struct Resolver<'a> {
    ids: &'a Ids<'a>,
    class: &'a Arc<Linked>,
    method: &'a MethodInfo,
}

impl Resolver<'_> {
    fn handler(&self, handler: &HandlerInfo) -> Handler {
        let catches = match handler.catches.as_deref() {
            None | Some("java/lang/Throwable") => CatchType::Any,
            Some(name) => self.accessible_class(name).map_or(CatchType::Unresolved, CatchType::Class),
        };
        Handler { start: handler.start, end: handler.end, target: handler.target, catches }
    }

    /// `bytes` start with the whole instruction.
    fn operand(&self, instruction: &Instruction, bytes: &[u8]) -> Result<Operand, String> {
        let index = match bytes[0] {
            NEWARRAY => {
                let array = PRIMITIVE_ARRAYS.get(usize::from(bytes[1].wrapping_sub(4)));
                return Ok(self.class_operand(array.ok_or("the array's element type is unknown")?));
            }
            LDC => bytes[1].into(),
            _ => u16::from_be_bytes([bytes[1], bytes[2]]),
        };
        let unfit = || format!("constant #{index} does not suit the instruction");
        let entry = self.class.file.pool.get(usize::from(index)).ok_or_else(unfit)?;
        Ok(match (instruction, entry) {
            (Instruction::LoadConstant, _) => {
                let slots = if bytes[0] == LDC2_W { 2 } else { 1 };
                let kind = constant_kind(entry).filter(|kind| kind.slots() == slots).ok_or_else(unfit)?;
                let unresolved = || unresolved(constant_name(entry), kind);
                self.constant(entry, index).map_or_else(unresolved, Operand::Constant)
            }
            (&Instruction::GetField { is_static }, Entry::Field(member)) => {
                self.field_operand(member, is_static, false)
            }
            (&Instruction::PutField { is_static }, Entry::Field(member)) => {
                self.field_operand(member, is_static, true)
            }
            (Instruction::Invoke(Invoke::Dynamic), Entry::CallSite(site)) => {
                Operand::Callee(self.adapter(self.ids.class_id(self.class), &site.name, &site.descriptor))
            }
            (
                &Instruction::Invoke(invoke @ (Invoke::Virtual | Invoke::Special | Invoke::Static)),
                Entry::Method(member),
            ) => self.call_operand(invoke, member, false),
            (
                &Instruction::Invoke(invoke @ (Invoke::Interface | Invoke::Special | Invoke::Static)),
                Entry::InterfaceMethod(member),
            ) => self.call_operand(invoke, member, true),
            (Instruction::New, Entry::Class(name)) if !name.starts_with('[') => {
                match self.class_operand(name) {
                    Operand::Class(class) if self.ids.class(class).class.is_abstract => {
                        unresolved(java_name(name), Kind::Reference)
                    }
                    operand => operand,
                }
            }
            (Instruction::NewArray { .. }, Entry::Class(name)) if bytes[0] == ANEWARRAY => {
                let array = if name.starts_with('[') { format!("[{name}") } else { format!("[L{name};") };
                self.class_operand(descriptor::is_field(&array).then_some(&array).ok_or_else(unfit)?)
            }
            (&Instruction::NewArray { dimensions }, Entry::Class(name))
                if name.starts_with(&"[".repeat(dimensions.into())) =>
            {
                self.class_operand(name)
            }
            (Instruction::CheckCast | Instruction::InstanceOf, Entry::Class(name)) => {
                self.class_operand(name)
            }
            _ => return Err(unfit()),
        })
    }

    fn accessible_class(&self, name: &str) -> Option<ClassId> {
        let class = self.ids.load(name).ok()?;
        let element = self.ids.class(class).element.as_ref();
        element.is_none_or(|element| resolution::can_access_class(self.class, element)).then_some(class)
    }

    fn can_access(&self, named: &Arc<Linked>, holder: &Arc<Linked>, flags: AccessFlags) -> bool {
        resolution::can_access_member(self.ids.loader, self.class, named, holder, flags)
    }

    fn class_operand(&self, name: &str) -> Operand {
        self.accessible_class(name)
            .map_or_else(|| unresolved(java_name(name), Kind::Reference), Operand::Class)
    }

    /// No bootstrap method can be run, so a dynamic reference is an opaque object and a dynamic number is unknown.
    fn constant(&self, entry: &Entry, index: u16) -> Option<Constant> {
        let opaque = |class: ClassId| {
            self.ids.object_id(Identity::PoolEntry(self.ids.class_id(self.class), index), class, "")
        };
        Some(Constant::Object(match entry {
            Entry::Class(name) => self.ids.mirror(self.accessible_class(name)?)?,
            Entry::MethodType(descriptor) => return self.interned("java/lang/invoke/MethodType", descriptor),
            Entry::MethodHandle => opaque(self.ids.load("java/lang/invoke/MethodHandle").ok()?),
            Entry::Dynamic(constant) => opaque(self.ids.java_type(&constant.descriptor).class?),
            literal => return self.literal(literal),
        }))
    }

    fn literal(&self, entry: &Entry) -> Option<Constant> {
        match entry {
            Entry::Number(number) => Some(*number),
            Entry::String(quoted) => self.interned("java/lang/String", quoted),
            _ => None,
        }
    }

    fn interned(&self, class: &str, label: &str) -> Option<Constant> {
        let class = self.ids.load(class).ok()?;
        Some(Constant::Object(self.ids.object_id(Identity::Interned(class, label.to_owned()), class, label)))
    }

    fn field_operand(&self, member: &Member, is_static: bool, is_write: bool) -> Operand {
        let unresolved = || {
            unresolved(
                format!("{}.{}", java_name(&member.class), member.name),
                descriptor::kind(&member.descriptor),
            )
        };
        self.field(member, is_static, is_write).map_or_else(unresolved, Operand::Field)
    }

    fn field(&self, member: &Member, is_static: bool, is_write: bool) -> Option<Field> {
        let named = &self.ids.class(self.accessible_class(&member.class)?).members;
        let declared = resolution::field(named, &member.name, &member.descriptor)?;
        let info = declared.field();
        let is_final = info.flags.contains(AccessFlags::FINAL);
        if info.flags.contains(AccessFlags::STATIC) != is_static
            || !self.can_access(named, declared.holder, info.flags)
            || (is_write && is_final && !self.may_write_final(declared.holder, is_static))
        {
            return None;
        }
        let field = describe_field(self.ids, declared)?;
        let value = if is_final { info.value.as_ref().and_then(|value| self.literal(value)) } else { None };
        Some(Field { constant: value.map(|value| as_stored(value, field.declared.kind)), ..field })
    }

    fn may_write_final(&self, holder: &Arc<Linked>, is_static: bool) -> bool {
        let initializer = if is_static { "<clinit>" } else { "<init>" };
        holder == self.class && (holder.file.version < STRICT_FINALS || self.method.name == initializer)
    }

    fn call_operand(&self, invoke: Invoke, member: &Member, names_interface: bool) -> Operand {
        let unresolved = || {
            let signature = signature(&member.descriptor);
            Operand::Unresolved(Unresolved {
                name: format!("{}::{}", java_name(&member.class), member.name),
                argument_slots: signature.parameter_slots() as u16,
                kind: descriptor::kind(signature.result),
            })
        };
        self.callee(invoke, member, names_interface).map_or_else(unresolved, Operand::Callee)
    }

    fn callee(&self, invoke: Invoke, member: &Member, names_interface: bool) -> Option<Callee> {
        let named_class = self.accessible_class(&member.class)?;
        let entry = self.ids.class(named_class);
        let named = &entry.members;
        let polymorphic = resolution::signature_polymorphic(named, &member.name);
        let resolved = polymorphic.or_else(|| resolution::method(named, &member.name, &member.descriptor))?;
        let flags = resolved.method().flags;
        // `Object.clone` is protected, but every array makes it public.
        let is_array_clone = entry.class.component.is_some() && member.name == "clone";
        if entry.class.is_interface != names_interface
            || flags.contains(AccessFlags::STATIC) != (invoke == Invoke::Static)
            || (member.name.starts_with('<') && invoke != Invoke::Special)
            || !(is_array_clone || self.can_access(named, resolved.holder, flags))
        {
            return None;
        }
        if polymorphic.is_some() {
            let receiver =
                if invoke == Invoke::Static { String::new() } else { format!("L{};", member.class) };
            let descriptor = format!("({receiver}{}", &member.descriptor[1..]);
            return Some(self.adapter(named_class, &member.name, &descriptor));
        }
        let target = if invoke == Invoke::Special {
            resolution::special(self.class, named, resolved)?
        } else {
            resolved
        };
        let result = self.ids.java_type(signature(&member.descriptor).result);
        Some(Callee { method: self.ids.method_id(target), named_class, result, appendix: None })
    }

    fn adapter(&self, holder: ClassId, name: &str, descriptor: &str) -> Callee {
        let result = self.ids.java_type(signature(descriptor).result);
        Callee {
            method: self.ids.adapter(holder, name, descriptor),
            named_class: holder,
            result,
            appendix: None,
        }
    }
}

/// Without its constant value.
pub(crate) fn describe_field(ids: &Ids, declared: Declared) -> Option<Field> {
    let (info, holder) = (declared.field(), ids.class_id(declared.holder));
    Some(Field {
        holder,
        name: info.name.clone(),
        declared: ids.java_type(&info.descriptor),
        offset: declared.holder.layout.offsets[declared.index],
        static_base: if info.flags.contains(AccessFlags::STATIC) { Some(ids.mirror(holder)?) } else { None },
        is_volatile: info.flags.contains(AccessFlags::VOLATILE),
        is_final: info.flags.contains(AccessFlags::FINAL),
        is_stable: info.hints.is_stable,
        constant: None,
    })
}

fn unresolved(name: String, kind: Kind) -> Operand {
    Operand::Unresolved(Unresolved { name, argument_slots: 0, kind })
}

/// The kind that `ldc` pushes, if it can load the entry.
fn constant_kind(entry: &Entry) -> Option<Kind> {
    match entry {
        Entry::Number(number) => Some(number.kind()),
        Entry::Dynamic(constant) => Some(descriptor::kind(&constant.descriptor).on_stack()),
        Entry::String(_) | Entry::Class(_) | Entry::MethodHandle | Entry::MethodType(_) => {
            Some(Kind::Reference)
        }
        _ => None,
    }
}

fn constant_name(entry: &Entry) -> String {
    match entry {
        Entry::Class(name) => format!("{}.class", java_name(name)),
        Entry::Dynamic(constant) => constant.name.clone(),
        _ => "constant".to_owned(),
    }
}

/// The value that a field of this kind has once `value` is stored in it.
fn as_stored(value: Constant, kind: Kind) -> Constant {
    let Constant::Int(number) = value else { return value };
    Constant::Int(match kind {
        Kind::Boolean => number & 1,
        Kind::Byte => (number as i8).into(),
        Kind::Char => (number as u16).into(),
        Kind::Short => (number as i16).into(),
        _ => number,
    })
}
