//! Gives each field, and each kind of array element, its slice of memory.

use seaway_vm::{ClassId, Field, JavaType, Kind, Vm};

use super::tables::SliceKey;
use super::{Constancy, Graph, Holder, Slice, SliceInfo};

/// The JDK's own packages whose final fields nothing sets by reflection.
const TRUSTED_PACKAGES: [&str; 9] = [
    "java.lang",
    "java.lang.invoke",
    "java.lang.reflect",
    "jdk.incubator.vector",
    "jdk.internal.foreign",
    "jdk.internal.foreign.layout",
    "jdk.internal.reflect",
    "jdk.internal.vm.vector",
    "sun.invoke",
];

impl Graph<'_> {
    pub(crate) fn field_slice(&mut self, field: &Field) -> Slice {
        let is_static = field.static_base.is_some();
        let key = SliceKey::Field { holder: field.holder, offset: field.offset, is_static };
        *self.slice_ids.entry(key).or_insert_with(|| {
            self.slices.push(SliceInfo {
                name: field.name.clone(),
                declared: contents(self.vm, field),
                offset: field.offset,
                holder: if is_static { Holder::Mirror } else { Holder::Instance(field.holder) },
                constancy: constancy(self.vm, field),
            })
        })
    }

    /// Each slice of a field, with the class that declares the field.
    pub(crate) fn field_holders(&self) -> impl Iterator<Item = (Slice, ClassId)> {
        self.slice_ids.iter().filter_map(|(key, &slice)| match *key {
            SliceKey::Field { holder, .. } => Some((slice, holder)),
            SliceKey::Elements(_) => None,
        })
    }

    /// Whether the objects of a class have the field or the elements of a slice.
    pub(crate) fn class_has_slice(&self, class: ClassId, slice: Slice) -> bool {
        match self.slices[slice].holder {
            Holder::Instance(holder) => self.vm.is_subtype(class, holder),
            Holder::Mirror => true,
            Holder::Array => self.vm.class(class).component.is_some_and(|component| {
                self.slice_ids.get(&SliceKey::Elements(element_kind(component.kind))) == Some(&slice)
            }),
        }
    }

    /// Byte and boolean arrays share a slice.
    pub(crate) fn element_slice(&mut self, kind: Kind) -> Slice {
        let kind = element_kind(kind);
        *self.slice_ids.entry(SliceKey::Elements(kind)).or_insert_with(|| {
            self.slices.push(SliceInfo {
                name: format!("{}[]", kind.name()),
                declared: JavaType { kind, class: None },
                offset: self.vm.elements_offset(kind),
                holder: Holder::Array,
                constancy: Constancy::Mutable,
            })
        })
    }
}

fn element_kind(kind: Kind) -> Kind {
    if kind == Kind::Boolean { Kind::Byte } else { kind }
}

/// What a field may hold in any object that has it. HotSpot keeps a lock, which is an `int[]`, in the `componentType`
/// of a class that is no array. The JDK reads that field only after a test, which a load does not depend on.
fn contents(vm: &dyn Vm, field: &Field) -> JavaType {
    if field.name == "componentType" && vm.class(field.holder).name == "java.lang.Class" {
        JavaType { class: None, ..field.declared }
    } else {
        field.declared
    }
}

fn constancy(vm: &dyn Vm, field: &Field) -> Constancy {
    if field.is_final && field.static_base.is_none() && trusts_final(vm, field) {
        Constancy::Final { has_stable_elements: field.is_stable }
    } else if field.name == "target" && vm.class(field.holder).name == "java.lang.invoke.CallSite" {
        Constancy::CallSiteTarget
    } else if field.is_stable {
        Constancy::Stable
    } else {
        Constancy::Mutable
    }
}

fn trusts_final(vm: &dyn Vm, field: &Field) -> bool {
    let holder = vm.class(field.holder);
    let package = holder.name.rsplit_once('.').map_or("", |parts| parts.0);
    let is_record = holder.superclass.is_some_and(|class| vm.class(class).name == "java.lang.Record");
    let is_updater = package == "java.util.concurrent.atomic" && holder.name.ends_with("FieldUpdaterImpl");
    // The VM itself sets a call site's target.
    let is_jdk_value = !holder.has_loader
        && TRUSTED_PACKAGES.contains(&package)
        && holder.name != "java.lang.invoke.CallSite";
    holder.is_hidden || is_record || is_updater || is_jdk_value
}
