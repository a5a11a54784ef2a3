//! Field offsets, instance sizes and subtype-check offsets, against those of a running HotSpot on AArch64.

use seaway_classpath::{ClassPath, Input};
use seaway_hotspot::{Compiler, Launch, Platform, compile_java};
use seaway_vm::Vm;

const ARRAYS: [&str; 7] = [
    "[I",
    "[[I",
    "[Ljava.lang.Object;",
    "[[Ljava.lang.String;",
    "[Ljava.util.List;",
    "[[[[[[[J",
    "[[[[[[[[J",
];

/// The flight recorder adds these to its events, so reflection shows them though no class file declares them.
const EVENT_FIELDS: [&str; 4] = ["eventHandler", "eventConfiguration", "startTime", "duration"];

#[test]
fn all_of_java_base_is_laid_out_as_hotspot_17_does_it() {
    check_layouts("17");
}

#[test]
fn all_of_java_base_is_laid_out_as_hotspot_21_does_it() {
    check_layouts("21");
}

#[test]
fn all_of_java_base_is_laid_out_as_hotspot_25_does_it() {
    check_layouts("25");
}

fn check_layouts(release: &str) {
    let platform = Platform::locate(Some(release.as_ref())).unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/java/Layouts.java");
    let fixtures = compile_java(&[source.into()], &[], None).unwrap();
    let open = |input| ClassPath::open(&input, &[], platform.jdk_home()).unwrap();
    let (base, classes) = (open(Input::Module("java.base".into())), open(Input::Path(fixtures.clone())));

    let mut names: Vec<&str> =
        base.classes().unwrap().iter().chain(classes.classes().unwrap()).map(String::as_str).collect();
    names.extend(ARRAYS);
    let list = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&list, names.join("\n")).unwrap();
    let mut launch = Launch::new([
        "-Xmx1g".as_ref(),
        "--add-opens=java.base/java.lang=ALL-UNNAMED".as_ref(),
        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED".as_ref(),
        "-cp".as_ref(),
        fixtures.as_os_str(),
        "Layouts".as_ref(),
        list.path().as_os_str(),
    ]);
    launch.capture_output = true;
    let finished = platform.run(Compiler::C1, &launch).unwrap();
    let lines = String::from_utf8(finished.stdout).unwrap();
    assert_eq!(lines.lines().count(), names.len(), "{}", String::from_utf8_lossy(&finished.stderr));

    let vm = classes.vm().unwrap();
    let mut wrong = Vec::new();
    for line in lines.lines() {
        let words: Vec<&str> = line.split(' ').collect();
        let id = vm.load_class(words[0]).unwrap();
        let mut check = |what: &str, ours: Option<u32>, theirs: &str| {
            if ours != theirs.parse().ok() {
                wrong.push(format!("{} {what}: {ours:?}, not {theirs}", words[0]));
            }
        };
        check("check offset", Some(vm.class(id).super_check_offset), words[1]);
        check("size", Some(vm.class(id).instance_size.unwrap_or(0)), words[2]);
        let is_event = words[0].starts_with("jdk.internal.event.");
        for field in words[3..].chunks(3).filter(|field| !(is_event && EVENT_FIELDS.contains(&field[0]))) {
            check(field[0], vm.field_offset(id, field[0], field[1]), field[2]);
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
