//! Reads the descriptions of classes, methods and objects that come ahead of an answer.

use seaway_vm::{Class, ClassId, JavaType, Kind, Method, MethodId, Object, descriptor};

use super::Connection;
use crate::wire::{Definition, Reader};

/// The JVM's access flags.
pub(in crate::live) mod access {
    pub(in crate::live) const PRIVATE: u32 = 0x2;
    pub(in crate::live) const STATIC: u32 = 0x8;
    pub(in crate::live) const FINAL: u32 = 0x10;
    pub(in crate::live) const SYNCHRONIZED: u32 = 0x20;
    pub(in crate::live) const VOLATILE: u32 = 0x40;
    pub(in crate::live) const INTERFACE: u32 = 0x200;
    pub(in crate::live) const ABSTRACT: u32 = 0x400;
}

impl Connection {
    pub(super) fn define(&self, tag: Definition, input: &mut Reader) {
        match tag {
            Definition::Class => self.define_class(input),
            Definition::Method => self.define_method(input),
            Definition::Object => self.define_object(input),
            Definition::Forget => unreachable!("it is no description"),
        }
    }

    fn define_class(&self, input: &mut Reader) {
        let id = ClassId(input.word());
        let descriptor = input.string();
        let superclass = input.optional().map(ClassId);
        let component_class = input.optional().map(ClassId);
        let component = descriptor
            .strip_prefix('[')
            .map(|component| JavaType { kind: descriptor::kind(component), class: component_class });
        let flags = input.word();
        let (has_finalizer, is_hidden, has_loader) = (input.flag(), input.flag(), input.flag());
        if input.flag() {
            self.initialized.borrow_mut().insert(id);
        }
        // Negative for arrays, and odd where only the VM may allocate.
        let layout = input.word() as i32;
        let class = Class {
            name: descriptor::java_name(&descriptor),
            superclass,
            component,
            is_interface: flags & access::INTERFACE != 0,
            is_abstract: component.is_none() && flags & access::ABSTRACT != 0,
            is_final: match component {
                Some(component) => component.class.is_none_or(|class| self.class(class).is_final),
                None => flags & access::FINAL != 0,
            },
            has_finalizer,
            is_hidden,
            has_loader,
            instance_size: (layout > 0 && layout % 2 == 0).then_some(layout as u32),
            super_check_offset: input.word(),
            interfaces: input.list(|input| ClassId(input.word())),
        };
        self.classes.insert(id, Box::new(class));
    }

    fn define_method(&self, input: &mut Reader) {
        let (id, holder) = (MethodId(input.word()), ClassId(input.word()));
        let (name, descriptor) = (input.string(), input.string());
        let (parameters, result) = signature_kinds(&descriptor);
        let flags = input.word();
        let method = Method {
            holder,
            name,
            descriptor,
            parameters,
            result,
            code_size: input.word(),
            is_static: flags & access::STATIC != 0,
            is_synchronized: flags & access::SYNCHRONIZED != 0,
            is_final: flags & (access::PRIVATE | access::FINAL) != 0 || self.class(holder).is_final,
            force_inline: input.flag(),
            never_inline: input.flag(),
            uses_reserved_stack: input.flag(),
        };
        self.methods.insert(id, Box::new(method));
    }

    fn define_object(&self, input: &mut Reader) {
        let object = Object {
            class: ClassId(input.word()),
            array_length: input.optional().map(|length| length as i32),
            mirrors: None,
            label: if input.flag() { format!("{:?}", input.string()) } else { String::new() },
        };
        self.held.borrow_mut().push(object);
    }
}

/// The kinds of a method's parameters and result. The VM has checked the descriptor's shape, but is lax about the
/// class names in it, which [`descriptor::Signature`] is not.
pub(in crate::live) fn signature_kinds(descriptor: &str) -> (Vec<Kind>, Kind) {
    let mut parameters = Vec::new();
    let mut rest = &descriptor[1..];
    while !rest.starts_with(')') {
        parameters.push(descriptor::kind(rest));
        let element = rest.trim_start_matches('[');
        rest = match element.split_once(';') {
            Some((_, after)) if element.starts_with('L') => after,
            _ => &element[1..],
        };
    }
    (parameters, descriptor::kind(&rest[1..]))
}
