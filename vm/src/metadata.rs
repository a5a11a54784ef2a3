//! Classes, methods, fields and constants: the facts that do not change once they exist.

use serde::{Deserialize, Serialize};

/// A loaded class, interface or array class. Equal ids mean the same class, and different ids different ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClassId(pub u32);

/// A method of a loaded class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MethodId(pub u32);

/// A heap object that code may embed. Within one compilation, ids are equal exactly when the objects are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectId(pub u32);

/// The kinds of value that a descriptor can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Reference,
    Void,
}

impl Kind {
    /// The kind of a field descriptor, or of `V`, by its first character.
    pub fn from_descriptor(first: u8) -> Option<Kind> {
        Some(match first {
            b'Z' => Kind::Boolean,
            b'B' => Kind::Byte,
            b'C' => Kind::Char,
            b'S' => Kind::Short,
            b'I' => Kind::Int,
            b'J' => Kind::Long,
            b'F' => Kind::Float,
            b'D' => Kind::Double,
            b'L' | b'[' => Kind::Reference,
            b'V' => Kind::Void,
            _ => return None,
        })
    }

    /// How many local or operand stack slots a value takes.
    pub fn slots(self) -> usize {
        match self {
            Kind::Void => 0,
            Kind::Long | Kind::Double => 2,
            _ => 1,
        }
    }

    /// The kind that a value has on the operand stack, where the small integers are `Int`.
    pub fn on_stack(self) -> Kind {
        match self {
            Kind::Boolean | Kind::Byte | Kind::Char | Kind::Short => Kind::Int,
            other => other,
        }
    }

    /// The Java keyword, or `ref`.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Boolean => "boolean",
            Kind::Byte => "byte",
            Kind::Char => "char",
            Kind::Short => "short",
            Kind::Int => "int",
            Kind::Long => "long",
            Kind::Float => "float",
            Kind::Double => "double",
            Kind::Reference => "ref",
            Kind::Void => "void",
        }
    }
}

/// A declared type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JavaType {
    pub kind: Kind,
    /// The class of a reference, if it is loaded.
    pub class: Option<ClassId>,
}

/// A loaded class, interface or array class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Class {
    /// As `java.util.Map$Entry` or `int[][]`.
    pub name: String,
    /// `None` only for `Object`, which is the superclass of interfaces and of all arrays.
    pub superclass: Option<ClassId>,
    /// The direct superinterfaces: for an array, `Cloneable` and `Serializable`.
    pub interfaces: Vec<ClassId>,
    /// An array's component type. A reference component always has its class.
    pub component: Option<JavaType>,
    pub is_interface: bool,
    /// Declared abstract. False for arrays.
    pub is_abstract: bool,
    /// No other class can be a subtype: a final class, or an array of those or of primitives.
    pub is_final: bool,
    pub has_finalizer: bool,
    /// Defined at run time with no name, as a lambda's class is. Reflection cannot set its final fields.
    #[serde(default)]
    pub is_hidden: bool,
    /// Defined by a loader other than the boot loader, so that its name says nothing of what it does.
    #[serde(default)]
    pub has_loader: bool,
    /// The size of an instance in bytes, if compiled code may allocate one inline.
    pub instance_size: Option<u32>,
    /// Where a subtype's class structure holds this class, or the offset of the secondary super cache.
    pub super_check_offset: u32,
}

/// How far a class's initialisation has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InitState {
    /// Not started, under way or failed.
    Incomplete,
    Initialized,
}

/// A method's declaration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Method {
    pub holder: ClassId,
    pub name: String,
    pub descriptor: String,
    /// The kinds of its parameters, not counting the receiver.
    pub parameters: Vec<Kind>,
    pub result: Kind,
    /// Zero for abstract and native methods.
    pub code_size: u32,
    pub is_static: bool,
    pub is_synchronized: bool,
    /// Nothing can override it: it is private or final, or its holder is final.
    pub is_final: bool,
    /// The JDK's `@ForceInline`.
    pub force_inline: bool,
    /// The JDK's `@DontInline`, or a `dontinline` compile command.
    pub never_inline: bool,
    /// The JDK's `@ReservedStackAccess`.
    pub uses_reserved_stack: bool,
}

/// A resolved field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// The class that declares it.
    pub holder: ClassId,
    pub name: String,
    pub declared: JavaType,
    /// From the start of the object or, for a static field, of `static_base`.
    pub offset: u32,
    /// The class mirror that holds a static field. `None` for an instance field.
    pub static_base: Option<ObjectId>,
    pub is_volatile: bool,
    pub is_final: bool,
    /// The JDK's `@Stable`.
    pub is_stable: bool,
    /// The value of a static final field of an initialised class, where it can never change.
    pub constant: Option<Constant>,
}

/// A constant value. Floating-point values are held as bits, so that `-0.0` and each NaN stay distinct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Constant {
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
    Null,
    Object(ObjectId),
}

impl Constant {
    /// What a new field or element of this kind holds.
    pub fn zero(kind: Kind) -> Constant {
        match kind {
            Kind::Long => Constant::Long(0),
            Kind::Float => Constant::Float(0),
            Kind::Double => Constant::Double(0),
            Kind::Reference => Constant::Null,
            _ => Constant::Int(0),
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Constant::Int(_) => Kind::Int,
            Constant::Long(_) => Kind::Long,
            Constant::Float(_) => Kind::Float,
            Constant::Double(_) => Kind::Double,
            Constant::Null | Constant::Object(_) => Kind::Reference,
        }
    }
}

/// What is known of a constant object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Object {
    pub class: ClassId,
    pub array_length: Option<i32>,
    /// The class that it is the `java.lang.Class` of.
    #[serde(default)]
    pub mirrors: Option<ClassId>,
    /// For listings only: `"text"` for a string, `Foo.class` for a mirror, or empty.
    pub label: String,
}
