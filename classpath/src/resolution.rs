//! Which field or method a reference means, and which method a call runs, by the rules of the JVM specification.
//!
//! `None` stands for a `LinkageError`. All classes count as having one loader, and every package as exported.

use std::sync::Arc;

use noak::AccessFlags;

use crate::linked::{Declared, Linked};
use crate::loader::Loader;

const NOT_INHERITED: AccessFlags = AccessFlags::PRIVATE.union(AccessFlags::STATIC);
const VISIBLE_TO_SUBCLASSES: AccessFlags = AccessFlags::PUBLIC.union(AccessFlags::PROTECTED);

/// Field resolution (JVMS 5.4.3.2).
pub(crate) fn field<'a>(class: &'a Arc<Linked>, name: &str, descriptor: &str) -> Option<Declared<'a>> {
    let mut searched: Vec<&Arc<Linked>> = Vec::new();
    let mut pending = vec![class];
    while let Some(class) = pending.pop() {
        if searched.contains(&class) {
            continue;
        }
        if let Some(field) = class.declared_field(name, descriptor) {
            return Some(field);
        }
        searched.push(class);
        pending.extend(class.superclass.iter().chain(class.interfaces.iter().rev()));
    }
    None
}

/// Resolution of a method of a class (JVMS 5.4.3.3) or of an interface (5.4.3.4).
pub(crate) fn method<'a>(class: &'a Arc<Linked>, name: &str, descriptor: &str) -> Option<Declared<'a>> {
    in_ancestry(class, name, descriptor).or_else(|| {
        let candidates = maximally_specific(class, name, descriptor);
        only_default(&candidates).or(candidates.first().copied())
    })
}

/// Whether the class has a method of this name that takes any descriptor (JVMS 2.9.3).
pub(crate) fn signature_polymorphic<'a>(class: &'a Arc<Linked>, name: &str) -> Option<Declared<'a>> {
    if !matches!(&*class.file.name, "java/lang/invoke/MethodHandle" | "java/lang/invoke/VarHandle") {
        return None;
    }
    class
        .methods_named(name)
        .find(|it| it.method().flags.contains(AccessFlags::NATIVE | AccessFlags::VARARGS))
}

/// The method that `invokespecial` runs, when `caller` names `resolved` through the class `named`.
pub(crate) fn special<'a>(
    caller: &'a Arc<Linked>,
    named: &'a Arc<Linked>,
    resolved: Declared<'a>,
) -> Option<Declared<'a>> {
    let (name, descriptor) = (&resolved.method().name, &resolved.method().descriptor);
    if name == "<init>" {
        return (resolved.holder == named).then_some(resolved);
    }
    // A super call starts at the direct superclass, whichever one it names. Since Java 8 that holds with or
    // without ACC_SUPER.
    let is_super_call = !named.file.is_interface() && named != caller && caller.is_subtype_of(named);
    let start = if is_super_call { caller.superclass.as_ref()? } else { named };
    let selected = in_ancestry(start, name, descriptor)
        .or_else(|| only_default(&maximally_specific(start, name, descriptor)));
    selected.filter(|it| !it.method().flags.intersects(AccessFlags::ABSTRACT | AccessFlags::STATIC))
}

/// The concrete method that a virtual or interface call of `resolved` runs on a `receiver` (JVMS 5.4.6).
pub(crate) fn select<'a>(receiver: &'a Arc<Linked>, resolved: Declared<'a>) -> Option<Declared<'a>> {
    let declaration = resolved.method();
    if declaration.flags.contains(AccessFlags::STATIC) || !receiver.is_subtype_of(resolved.holder) {
        return None;
    }
    if declaration.flags.contains(AccessFlags::PRIVATE) || declaration.name == "<init>" {
        return Some(resolved);
    }
    let selected = last_override(receiver, resolved).or_else(|| {
        only_default(&maximally_specific(receiver, &declaration.name, &declaration.descriptor))
    })?;
    let flags = selected.method().flags;
    let is_hidden = resolved.holder.file.is_interface() && !flags.contains(AccessFlags::PUBLIC);
    (!is_hidden && !flags.contains(AccessFlags::ABSTRACT)).then_some(selected)
}

/// Whether no subclass of its holder can take the place of `selected` in calls of `resolved`.
pub(crate) fn is_last_word(selected: Declared, resolved: Declared) -> bool {
    let flags = selected.method().flags;
    // A subclass in another package may reuse the name of a final method that it cannot see.
    let binds_all = selected == resolved || flags.intersects(VISIBLE_TO_SUBCLASSES);
    flags.intersects(AccessFlags::FINAL | AccessFlags::PRIVATE) && binds_all
}

pub(crate) fn can_access_class(from: &Linked, class: &Linked) -> bool {
    class.has_flag(AccessFlags::PUBLIC) || from.shares_package_with(class)
}

/// Whether `from` may use a member of `holder` with these flags, naming it through `named` (JVMS 5.4.4).
pub(crate) fn can_access_member(
    loader: &Loader,
    from: &Arc<Linked>,
    named: &Arc<Linked>,
    holder: &Arc<Linked>,
    flags: AccessFlags,
) -> bool {
    if flags.contains(AccessFlags::PUBLIC) || from == holder {
        return true;
    }
    if flags.contains(AccessFlags::PRIVATE) {
        return nest_host(loader, from) == nest_host(loader, holder);
    }
    let is_related =
        || flags.contains(AccessFlags::STATIC) || named.is_subtype_of(from) || from.is_subtype_of(named);
    from.shares_package_with(holder)
        || (flags.contains(AccessFlags::PROTECTED) && from.is_subtype_of(holder) && is_related())
}

fn nest_host(loader: &Loader, class: &Arc<Linked>) -> Arc<Linked> {
    let host = class.file.nest_host.as_ref().and_then(|name| loader.load(name).ok());
    let admits_it = |host: &Arc<Linked>| {
        host.shares_package_with(class) && host.file.nest_members.contains(&class.file.name)
    };
    host.filter(admits_it).unwrap_or_else(|| class.clone())
}

/// The nearest declaration in a class or its superclasses. An interface sees only the public methods of `Object`.
fn in_ancestry<'a>(class: &'a Arc<Linked>, name: &str, descriptor: &str) -> Option<Declared<'a>> {
    let found = class.ancestry().find_map(|class| class.declared_method(name, descriptor))?;
    let is_seen = !class.file.is_interface()
        || found.holder == class
        || found.method().flags.contains(AccessFlags::PUBLIC);
    is_seen.then_some(found)
}

/// The declaration nearest to `receiver` that is `resolved` or overrides it (JVMS 5.4.5).
///
/// A package-private method is overridden only from its own package, until an override there widens its access.
fn last_override<'a>(receiver: &'a Arc<Linked>, resolved: Declared<'a>) -> Option<Declared<'a>> {
    let declaration = resolved.method();
    let below: Vec<_> = receiver.ancestry().take_while(|&class| class != resolved.holder).collect();
    let mut last = Some(resolved).filter(|it| !it.holder.file.is_interface());
    let mut is_open = declaration.flags.intersects(VISIBLE_TO_SUBCLASSES);
    for class in below.into_iter().rev() {
        let Some(candidate) = class.declared_method(&declaration.name, &declaration.descriptor) else {
            continue;
        };
        let flags = candidate.method().flags;
        if !flags.intersects(NOT_INHERITED) && (is_open || class.shares_package_with(resolved.holder)) {
            is_open |= flags.intersects(VISIBLE_TO_SUBCLASSES);
            last = Some(candidate);
        }
    }
    last
}

/// The superinterfaces' declarations that no other one overrides.
fn maximally_specific<'a>(class: &'a Arc<Linked>, name: &str, descriptor: &str) -> Vec<Declared<'a>> {
    let declarations: Vec<Declared> = (class.all_interfaces.iter())
        .filter_map(|interface| interface.declared_method(name, descriptor))
        .filter(|it| !it.method().flags.intersects(NOT_INHERITED))
        .collect();
    let is_overridden =
        |it: &Declared| declarations.iter().any(|other| other.holder.all_interfaces.contains(it.holder));
    declarations.iter().copied().filter(|it| !is_overridden(it)).collect()
}

fn only_default<'a>(candidates: &[Declared<'a>]) -> Option<Declared<'a>> {
    let mut defaults = candidates.iter().filter(|it| !it.method().flags.contains(AccessFlags::ABSTRACT));
    if let (Some(&only), None) = (defaults.next(), defaults.next()) { Some(only) } else { None }
}
