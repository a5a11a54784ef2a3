//! A VM that has only classes, one of each shape that the lattice tells apart.

use seaway_vm::runtime::KnownClasses;
use seaway_vm::{
    Assumed, Body, Class, ClassId, InitState, JavaType, Kind, Method, MethodId, Object, ObjectId, Runtime, Vm,
};

/// Each with its superclass and then its interfaces. `I`, `J` and `K` are interfaces, and `F` and `G` are final.
const DECLARATIONS: [&str; 12] = [
    "Object",
    "I Object",
    "J Object I",
    "K Object",
    "A Object",
    "B A J",
    "C A",
    "D Object K",
    "E C K",
    "F B K",
    "G Object",
    "H D I",
];
/// Arrays implement `K`, as they do `Cloneable`.
const ARRAYS: [&str; 16] = [
    "Object[]",
    "boolean[]",
    "int[]",
    "I[]",
    "J[]",
    "K[]",
    "A[]",
    "B[]",
    "D[]",
    "F[]",
    "E[]",
    "H[]",
    "Object[][]",
    "I[][]",
    "B[][]",
    "int[][]",
];

pub(super) struct Hierarchy {
    pub(super) classes: Vec<Class>,
    /// Two of each class that can have any.
    pub(super) objects: Vec<Object>,
    method: Method,
    runtime: Runtime,
}

fn id(name: &str) -> ClassId {
    let mut names = DECLARATIONS.iter().chain(&ARRAYS).filter_map(|line| line.split(' ').next());
    ClassId(names.position(|other| other == name).unwrap() as u32)
}

fn class(line: &str) -> Class {
    let names: Vec<&str> = line.split(' ').collect();
    let component = names[0].strip_suffix("[]").map(|name| match name {
        "boolean" => JavaType { kind: Kind::Boolean, class: None },
        "int" => JavaType { kind: Kind::Int, class: None },
        _ => JavaType { kind: Kind::Reference, class: Some(id(name)) },
    });
    let supertypes = if component.is_some() { &["Object", "K"] } else { &names[1..] };
    let is_interface = ["I", "J", "K"].contains(&names[0]);
    Class {
        name: names[0].to_owned(),
        superclass: supertypes.first().copied().map(id),
        interfaces: supertypes.iter().copied().skip(1).map(id).collect(),
        component,
        is_interface,
        is_abstract: is_interface,
        is_final: ["F", "G", "boolean", "int"].contains(&names[0].trim_end_matches("[]")),
        has_finalizer: false,
        is_hidden: false,
        has_loader: false,
        instance_size: None,
        super_check_offset: 0,
    }
}

impl Hierarchy {
    pub(super) fn new() -> Hierarchy {
        let classes: Vec<Class> = DECLARATIONS.into_iter().chain(ARRAYS).map(class).collect();
        let concrete = (0..).map(ClassId).zip(&classes).filter(|(_, class)| !class.is_interface);
        let object = |class| Object { class, array_length: None, mirrors: None, label: String::new() };
        let objects = concrete.flat_map(|(class, _)| [object(class), object(class)]).collect();
        let method = Method {
            holder: id("A"),
            name: "test".to_owned(),
            descriptor: "()V".to_owned(),
            parameters: Vec::new(),
            result: Kind::Void,
            code_size: 0,
            is_static: true,
            is_synchronized: false,
            is_final: true,
            force_inline: false,
            never_inline: false,
            uses_reserved_stack: false,
        };
        let runtime = Runtime::hotspot_17(KnownClasses {
            object: id("Object"),
            throwable: id("A"),
            reference: id("D"),
            object_array: id("Object[]"),
            boolean_array: id("boolean[]"),
        });
        Hierarchy { classes, objects, method, runtime }
    }
}

impl Vm for Hierarchy {
    fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    fn class(&self, class: ClassId) -> &Class {
        &self.classes[class.0 as usize]
    }

    fn method(&self, _: MethodId) -> &Method {
        &self.method
    }

    fn object(&self, object: ObjectId) -> &Object {
        &self.objects[object.0 as usize]
    }

    fn body(&self, _: MethodId) -> Option<&Body> {
        None
    }

    fn init_state(&self, _: ClassId) -> InitState {
        InitState::Initialized
    }

    fn mirror(&self, _: ClassId) -> Option<ObjectId> {
        None
    }

    fn select_method(&self, _: ClassId, _: MethodId, _: ClassId) -> Option<MethodId> {
        None
    }

    fn only_implementation(&self, _: ClassId, _: MethodId) -> Option<Assumed<MethodId>> {
        None
    }

    fn only_concrete_subtype(&self, _: ClassId) -> Option<Assumed<ClassId>> {
        None
    }

    fn has_no_finalizable_subclass(&self, _: ClassId) -> bool {
        false
    }

    fn vtable_offset(&self, _: ClassId, _: MethodId) -> Option<u32> {
        None
    }
}
