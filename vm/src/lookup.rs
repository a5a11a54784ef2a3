//! Finding things by name, which a reader of text needs and a compilation never does.

use crate::{Body, ClassId, Field, MethodId, Object, ObjectId, Vm};

/// A [`Vm`] that can give ids to what a graph file names.
pub trait Lookup: Vm {
    /// The class with this [`crate::Class::name`], or why it cannot be loaded.
    fn class_named(&self, name: &str) -> Result<ClassId, String>;

    /// The overloads that a class itself declares.
    fn methods_named(&self, holder: ClassId, name: &str) -> Vec<MethodId>;

    /// The fields that a class itself declares. Only an obfuscator gives two of them one name.
    fn fields_named(&self, holder: ClassId, name: &str) -> Vec<Field>;

    /// The one string or method type with this [`Object::label`].
    fn interned(&self, class: ClassId, label: &str) -> ObjectId;

    /// An object that is different from all others.
    fn new_object(&self, object: Object) -> ObjectId;

    /// A static method of `Object` that no class file declares. It takes and returns nothing.
    fn new_method(&self, name: &str, body: Body) -> MethodId;
}
