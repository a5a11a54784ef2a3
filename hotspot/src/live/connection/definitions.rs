//! Takes in the descriptions of classes, methods and objects that come ahead of an answer.

use seaway_vm::{Class, JavaType, Kind, Method, Object, descriptor};

use super::Connection;
use crate::wire::{ClassDescription, Definition, MethodDescription};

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
    pub(super) fn define(&self, definition: Definition) {
        match definition {
            Definition::Class { description } => self.define_class(description),
            Definition::Method { description } => self.define_method(description),
            Definition::Object { klass, array_length, label } => self.held.borrow_mut().push(Object {
                class: klass,
                array_length: array_length.map(|length| length as i32),
                mirrors: None,
                label: label.map(|text| format!("{text:?}")).unwrap_or_default(),
            }),
            Definition::Forget { .. } => unreachable!("it comes only with a request"),
        }
    }

    fn define_class(&self, described: ClassDescription) {
        let ClassDescription { id, flags, .. } = described;
        let component = (described.descriptor.strip_prefix('['))
            .map(|component| JavaType { kind: descriptor::kind(component), class: described.component });
        if described.is_initialized {
            self.initialized.borrow_mut().insert(id);
        }
        // Negative for arrays, and odd where only the VM may allocate.
        let layout = described.layout_helper as i32;
        let class = Class {
            name: descriptor::java_name(&described.descriptor),
            superclass: described.superclass,
            component,
            is_interface: flags & access::INTERFACE != 0,
            is_abstract: component.is_none() && flags & access::ABSTRACT != 0,
            is_final: match component {
                Some(component) => component.class.is_none_or(|class| self.class(class).is_final),
                None => flags & access::FINAL != 0,
            },
            has_finalizer: described.has_finalizer,
            is_hidden: described.is_hidden,
            has_loader: described.has_loader,
            instance_size: (layout > 0 && layout % 2 == 0).then_some(layout as u32),
            super_check_offset: described.super_check_offset,
            interfaces: described.interfaces,
        };
        self.classes.insert(id, Box::new(class));
    }

    fn define_method(&self, described: MethodDescription) {
        let MethodDescription { id, holder, flags, .. } = described;
        let (parameters, result) = signature_kinds(&described.descriptor);
        let method = Method {
            holder,
            name: described.name,
            descriptor: described.descriptor,
            parameters,
            result,
            code_size: described.code_size,
            is_static: flags & access::STATIC != 0,
            is_synchronized: flags & access::SYNCHRONIZED != 0,
            is_final: flags & (access::PRIVATE | access::FINAL) != 0 || self.class(holder).is_final,
            force_inline: described.force_inline,
            never_inline: described.never_inline,
            uses_reserved_stack: described.uses_reserved_stack,
        };
        self.methods.insert(id, Box::new(method));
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
