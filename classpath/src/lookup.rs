//! Resolves the names in a graph file.

use seaway_vm::{Body, ClassId, Field, Kind, Lookup, MethodId, Object, ObjectId, Vm, descriptor};

use crate::ids::Identity;
use crate::linked::Declared;
use crate::{Error, OfflineVm, operands};

impl Lookup for OfflineVm<'_> {
    fn class_named(&self, name: &str) -> Result<ClassId, String> {
        let internal = internal_name(name).ok_or_else(|| Error::NoSuchClass(name.to_owned()));
        internal.and_then(|internal| self.ids.load(&internal)).map_err(|error| error.to_string())
    }

    fn methods_named(&self, holder: ClassId, name: &str) -> Vec<MethodId> {
        let overloads = self.ids.class(holder).members.methods_named(name);
        overloads.map(|declared| self.ids.method_id(declared)).collect()
    }

    fn fields_named(&self, holder: ClassId, name: &str) -> Vec<Field> {
        let holder = &self.ids.class(holder).members;
        let named = holder.file.fields.iter().enumerate().filter(|(_, field)| field.name == name);
        named
            .filter_map(|(index, _)| operands::describe_field(&self.ids, Declared { holder, index }))
            .collect()
    }

    fn interned(&self, class: ClassId, label: &str) -> ObjectId {
        self.ids.object_id(Identity::Interned(class, label.to_owned()), class, label)
    }

    fn new_object(&self, object: Object) -> ObjectId {
        self.ids.new_object(object)
    }

    fn new_method(&self, name: &str, body: Body) -> MethodId {
        self.ids.new_method(self.runtime().classes.object, name, body)
    }
}

/// `java/util/Map` for `java.util.Map`, and `[I` for `int[]`.
fn internal_name(name: &str) -> Option<String> {
    let element = name.trim_end_matches("[]");
    let brackets = "[".repeat((name.len() - element.len()) / 2);
    let class = element.replace('.', "/");
    if brackets.is_empty() {
        return descriptor::is_class_name(&class).then_some(class);
    }
    let primitive =
        "ZBCSIJFD".chars().find(|&it| Kind::from_descriptor(it as u8).map(Kind::name) == Some(element));
    let array = brackets + &primitive.map_or(format!("L{class};"), String::from);
    descriptor::is_field(&array).then_some(array)
}
