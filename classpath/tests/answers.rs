//! Resolution and selection, and what becomes of input that is missing or damaged.

use std::fs;
use std::io::Write;
use std::path::Path;

use seaway_classpath::{ClassPath, Error, Input, OfflineVm};
use seaway_hotspot::{compile_java, find_jdk_home};
use seaway_vm::{Callee, Constant, Field, Kind, Operand, Vm};
use tempfile::TempDir;

/// A copy of the fixtures' classes that a test may damage.
struct Classes(TempDir);

impl Classes {
    fn new() -> Classes {
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/java");
        let original =
            compile_java(&[sources.join("a/Base.java"), sources.join("b/Uses.java")], &[], None).unwrap();
        let copy = TempDir::new().unwrap();
        for package in ["a", "b"] {
            fs::create_dir(copy.path().join(package)).unwrap();
            for file in fs::read_dir(original.join(package)).unwrap().flatten() {
                fs::copy(file.path(), copy.path().join(package).join(file.file_name())).unwrap();
            }
        }
        Classes(copy)
    }

    fn open(&self) -> ClassPath {
        open(self.0.path()).unwrap()
    }

    fn file(&self, class: &str) -> std::path::PathBuf {
        self.0.path().join(format!("{class}.class"))
    }

    /// Replaces a string in a class's constant pool.
    fn rename(&self, class: &str, old: &str, new: &str) {
        let entry = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
        let (mut bytes, old) = (fs::read(self.file(class)).unwrap(), entry(old));
        let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
        bytes.splice(at..at + old.len(), entry(new));
        fs::write(self.file(class), bytes).unwrap();
    }
}

fn open(path: &Path) -> Result<ClassPath, Error> {
    ClassPath::open(&Input::Path(path.to_owned()), &[], &find_jdk_home(None).unwrap())
}

fn operands<'a>(classes: &'a ClassPath, method: &str) -> Result<(OfflineVm<'a>, Vec<Operand>), Error> {
    let (vm, id) = classes.vm_for(&classes.choose(&method.parse()?)?)?;
    let operands = vm.body(id).unwrap().operands.iter().map(|(_, operand)| operand.clone()).collect();
    Ok((vm, operands))
}

fn last_operand<'a>(classes: &'a ClassPath, method: &str) -> (OfflineVm<'a>, Operand) {
    let (vm, mut operands) = operands(classes, method).unwrap();
    (vm, operands.pop().unwrap())
}

fn callee<'a>(classes: &'a ClassPath, method: &str) -> (OfflineVm<'a>, Callee) {
    let (vm, Operand::Callee(callee)) = last_operand(classes, method) else {
        panic!("{method} calls nothing")
    };
    (vm, callee)
}

fn field<'a>(classes: &'a ClassPath, method: &str) -> (OfflineVm<'a>, Field) {
    let (vm, Operand::Field(field)) = last_operand(classes, method) else { panic!("{method} has no field") };
    (vm, field)
}

fn error(classes: &Classes, method: &str) -> String {
    operands(&classes.open(), method).err().unwrap().to_string()
}

#[test]
fn calls_select_as_the_specification_says() {
    let fixtures = Classes::new();
    let classes = fixtures.open();
    for (caller, receiver, expected) in [
        ("callLocal", "b.Uses", Some("a.Base::local")),
        ("callWidened", "b.Uses", Some("b.Uses::widened")),
        ("callWidened", "a.Base$Middle", Some("a.Base$Middle::widened")),
        ("defaultCall", "b.Uses$Both", Some("b.Uses$Specific::act")),
        ("defaultCall", "b.Uses$Undecided", None),
        ("defaultCall", "java.lang.String", None),
        ("arrayClone", "[I", Some("java.lang.Object::clone")),
    ] {
        let (vm, callee) = callee(&classes, caller);
        let selected = vm.select_method(vm.load_class(receiver).unwrap(), callee.method, callee.named_class);
        let name = selected.map(|method| (&vm as &dyn Vm).method_name(method));
        assert_eq!(name.as_deref(), expected, "{caller} on {receiver}");
    }
}

#[test]
fn only_final_things_are_known_to_be_unique() {
    let fixtures = Classes::new();
    let classes = fixtures.open();
    for (caller, receiver, is_unique) in [
        ("defaultCall", "b.Uses$Both", false),
        ("defaultCall", "b.Uses$Last", true),
        ("finalCall", "b.Uses", true),
    ] {
        let (vm, callee) = callee(&classes, caller);
        let answer = vm.only_implementation(vm.load_class(receiver).unwrap(), callee.method);
        assert_eq!(answer.map(|it| it.assumptions), is_unique.then(Vec::new), "{caller} on {receiver}");
    }
}

#[test]
fn a_super_call_starts_at_the_direct_superclass_whichever_it_names() {
    let fixtures = Classes::new();
    // Points the call at `Base`, by way of a class entry that the file already has.
    let uses = fs::read(fixtures.file("b/Uses")).unwrap();
    let class = noak::reader::Class::new(&uses).unwrap();
    let (mut base, mut call) = (0, Vec::new());
    for (index, item) in class.pool().iter_indices() {
        use noak::reader::cpool::Item;
        match item {
            Item::Class(it) if class.pool().retrieve(it.name).unwrap() == "a/Base" => base = index.as_u16(),
            Item::MethodRef(it) if class.pool().retrieve(it.name_and_type).unwrap().name == "twice" => {
                call =
                    [&[10][..], &it.class.as_u16().to_be_bytes(), &it.name_and_type.as_u16().to_be_bytes()]
                        .concat();
            }
            _ => {}
        }
    }
    let at = uses.windows(call.len()).position(|window| window == call).unwrap();
    fs::write(fixtures.file("b/Uses"), [&uses[..=at], &base.to_be_bytes(), &uses[at + 3..]].concat())
        .unwrap();

    let classes = fixtures.open();
    let (vm, callee) = callee(&classes, "superCall");
    assert_eq!(vm.class(callee.named_class).name, "a.Base");
    assert_eq!((&vm as &dyn Vm).method_name(callee.method), "a.Base$Middle::twice");
}

#[test]
fn fields_resolve_to_their_holders_and_constant_values() {
    let fixtures = Classes::new();
    let classes = fixtures.open();
    let (vm, inherited) = field(&classes, "inheritedField");
    assert_eq!((&*vm.class(inherited.holder).name, inherited.offset), ("a.Base", 12));
    assert_eq!(field(&classes, "nestmateField").1.name, "secret");
    let (vm, later) = field(&classes, "staticField");
    assert_eq!((later.constant, later.static_base), (None, vm.mirror(later.holder)));

    // javac would have copied the constant, so the reference to it is made by hand.
    fixtures.rename("b/Uses", "LATER", "LIMIT");
    assert_eq!(field(&fixtures.open(), "staticField").1.constant, Some(Constant::Long(1 << 40)));
}

#[test]
fn an_empty_finalizer_is_none() {
    let fixtures = Classes::new();
    let classes = fixtures.open();
    let vm = classes.vm().unwrap();
    let has_finalizer = |name| vm.class(vm.load_class(name).unwrap()).has_finalizer;
    assert_eq!(["java.lang.Object", "a.Base$Middle", "b.Uses"].map(has_finalizer), [false, true, false]);
}

#[test]
fn dynamic_calls_get_static_adapters() {
    let fixtures = Classes::new();
    let classes = fixtures.open();
    for (caller, descriptor) in [
        ("b.Uses::lambda", "(I)Ljava/util/function/IntSupplier;"),
        ("b.Uses::handle", "(Ljava/lang/invoke/MethodHandle;Ljava/lang/String;I)J"),
    ] {
        let (vm, callee) = callee(&classes, caller);
        let adapter = vm.method(callee.method);
        assert_eq!(
            (&*adapter.descriptor, adapter.is_static, vm.body(callee.method)),
            (descriptor, true, None)
        );
    }
}

#[test]
fn constants_are_equal_exactly_when_their_objects_are() {
    let fixtures = Classes::new();
    let classes = fixtures.open();
    let (vm, strings) = operands(&classes, "strings").unwrap();
    assert!(strings[1] != strings[2] && strings[1] == strings[3]);
    let Operand::Constant(Constant::Object(first)) = strings[1] else { panic!() };
    assert_eq!(vm.object(first).label, r#""a\n\u{d800}""#);
    let (vm, Operand::Class(array)) = last_operand(&classes, "arrays") else { panic!() };
    assert_eq!((&*vm.class(array).name, vm.class(array).is_final), ("java.lang.String[][]", true));
}

#[test]
fn answers_do_not_depend_on_what_was_loaded_before() {
    let fixtures = Classes::new();
    let (fresh, used) = (fixtures.open(), fixtures.open());
    for method in used.find(&"*".parse().unwrap()).unwrap().iter().rev() {
        assert_eq!(used.vm_for(method).is_ok(), !method.code().is_empty());
    }
    assert_eq!(operands(&used, "b.Uses::handle").unwrap().1, operands(&fresh, "b.Uses::handle").unwrap().1);
}

#[test]
fn what_would_not_link_is_unresolved() {
    let fixtures = Classes::new();
    fixtures.rename("b/Uses", "b/Uses$Other", "b/Uses$Absent");
    let classes = fixtures.open();
    let (_, Operand::Unresolved(call)) = last_operand(&classes, "staticCall") else { panic!() };
    assert_eq!((&*call.name, call.argument_slots, call.kind), ("b.Uses$Absent::called", 3, Kind::Long));
    assert_eq!(classes.load_failures(), [Error::NoSuchClass("b.Uses$Absent".into())]);

    let fixtures = Classes::new();
    fixtures.rename("b/Uses$Other", "NestHost", "Ignored");
    assert!(matches!(last_operand(&fixtures.open(), "nestmateField").1, Operand::Unresolved(_)));
}

#[test]
fn a_broken_hierarchy_is_explained() {
    for (superclass, expected) in [
        ("b/Uses", "it is its own supertype (b.Uses -> a.Base$Middle -> a.Base -> b.Uses)"),
        ("c/Gone", "cannot load b.Uses: its supertype c.Gone was not found"),
        ("java/lang/String", "Base.class: it extends java.lang.String, which is final"),
        ("java/util/List", "which is an interface"),
    ] {
        let fixtures = Classes::new();
        fixtures.rename("a/Base", "java/lang/Object", superclass);
        assert!(error(&fixtures, "superCall").contains(expected), "{}", error(&fixtures, "superCall"));
    }
}

#[test]
fn a_misplaced_class_is_explained_and_can_be_named_alone() {
    let fixtures = Classes::new();
    let package = open(&fixtures.0.path().join("a")).unwrap();
    assert!(
        package.methods("Base").unwrap_err().to_string().contains("holds class a.Base, where Base belongs")
    );
    let alone = open(&fixtures.file("b/Uses")).unwrap();
    assert_eq!(alone.classes().unwrap(), ["b.Uses"]);
    assert_eq!(field(&alone, "nestmateField").1.name, "secret");
}

#[test]
fn a_damaged_class_file_gives_an_error_or_an_answer() {
    let fixtures = Classes::new();
    let (path, jdk) = (fixtures.file("a/Base"), find_jdk_home(None).unwrap());
    let whole = fs::read(&path).unwrap();
    let first_error = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        let classes = ClassPath::open(&Input::Path(path.clone()), &[], &jdk)?;
        classes
            .methods(&classes.classes().unwrap()[0])?
            .iter()
            .try_for_each(|method| classes.vm_for(method).map(drop))
    };
    for at in 0..whole.len() {
        let message = first_error(&whole[..at]).unwrap_err().to_string();
        assert!(
            message.contains("Base.class is not a valid class file: ") && message.contains("byte"),
            "{message}"
        );
    }
    let flipped = |at: usize, bits: u8| [&whole[..at], &[whole[at] ^ bits], &whole[at + 1..]].concat();
    let flips = (0..whole.len()).flat_map(|at| [flipped(at, 0x01), flipped(at, 0xff)]);
    assert!(flips.filter(|bytes| first_error(bytes).is_err()).count() > whole.len() / 2);
    assert!(first_error(&flipped(7, 0x40)).unwrap_err().to_string().contains("only 45 to 69 are known"));
}

fn write_jar(path: &Path, entries: &[(&str, &[u8])]) {
    let mut jar = zip::ZipWriter::new(fs::File::create(path).unwrap());
    for (name, bytes) in entries {
        jar.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap();
}

#[test]
fn a_multi_release_jar_gives_the_newest_version_that_the_jdk_can_use() {
    let fixtures = Classes::new();
    let old = fs::read(fixtures.file("a/Base")).unwrap();
    fixtures.rename("a/Base", "twice", "newer");
    let (new, jar) = (fs::read(fixtures.file("a/Base")).unwrap(), fixtures.0.path().join("with space.jar"));
    for (manifest, expected) in [("Multi-Release: true\r\n", "newer"), ("Main-Class: a.Base\r\n", "twice")] {
        write_jar(
            &jar,
            &[
                ("META-INF/MANIFEST.MF", manifest.as_bytes()),
                ("META-INF/versions/999/a/Base.class", b"from the future"),
                ("META-INF/versions/11/a/Base.class", &new),
                ("META-INF/versions/9/a/Base.class", &old),
                ("a/Base.class", &old),
            ],
        );
        let classes = open(&jar).unwrap();
        assert_eq!(classes.classes().unwrap(), ["a.Base"]);
        assert_eq!(classes.choose(&expected.parse().unwrap()).unwrap().name().name, expected);
    }
}

#[test]
fn bad_containers_are_named() {
    let directory = TempDir::new().unwrap();
    let message = |name: &str| {
        open(&directory.path().join(name)).and_then(|it| it.classes().map(drop)).err().unwrap().to_string()
    };
    assert!(message("absent.jar").contains("absent.jar: No such file"));
    assert!(message("").contains("holds no class files"));
    fs::write(directory.path().join("cut.jar"), b"PK\x03\x04").unwrap();
    assert!(message("cut.jar").contains("cut.jar: it is neither a .class file nor a whole jar"));

    let jdk = find_jdk_home(None).unwrap();
    let message = |module: &str, jdk| {
        ClassPath::open(&Input::Module(module.into()), &[], jdk).err().unwrap().to_string()
    };
    assert!(message("java.bass", &jdk).contains("has no module java.bass; it has java.base, "));
    assert!(message("java.base", directory.path()).contains("has no lib/modules"));
    fs::create_dir(directory.path().join("lib")).unwrap();
    let mut start = std::io::Read::take(fs::File::open(jdk.join("lib/modules")).unwrap(), 4096);
    std::io::copy(&mut start, &mut fs::File::create(directory.path().join("lib/modules")).unwrap()).unwrap();
    assert!(message("java.base", directory.path()).contains("reinstall this JDK"));
}
