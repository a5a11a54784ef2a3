//! Classes and sources as projects keep them.

use super::names::write_jar;
use super::*;

const APP: &str = "package app; public class App { static int twice(int x) { return lib.Lib.add(x, x); } }";
const LIB: &str =
    "package lib;\npublic class Lib {\n public static int add(int a, int b) { return a / b + 7; } }";

pub(super) fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// A directory with `lib/my lib.jar`, and the class of an application that needs it.
pub(super) fn application() -> (TempDir, Vec<u8>) {
    let directory = TempDir::new().unwrap();
    let sources = ["App.java", "Lib.java"].map(|name| directory.path().join("src").join(name));
    write(&sources[0], APP);
    write(&sources[1], LIB);
    let classes = seaway::hotspot::compile_java(&sources, &[], None).unwrap();
    fs::create_dir(directory.path().join("lib")).unwrap();
    write_jar(
        &directory.path().join("lib/my lib.jar"),
        &[("lib/Lib.class", &fs::read(classes.join("lib/Lib.class")).unwrap())],
    );
    (directory, fs::read(classes.join("app/App.class")).unwrap())
}

#[track_caller]
fn assert_finds_library(input: &Path, rest: &[&str]) {
    let ran = seaway(0, &[&["compile", text(input), "App::twice", "--print", "remarks"], rest].concat());
    assert_has(&ran.stdout, "lib.Lib::add inlined");
    assert_eq!(ran.stderr, "");
}

#[test]
fn a_class_needs_its_package_only_if_another_has_its_name() {
    let listing = seaway(0, &["compile", "jrt:java.base", "Arrays::hashCode(int[])"]).stdout;
    assert_has(&listing, "; java.util.Arrays::hashCode([I)I");
    assert_has(&seaway(0, &["list", "jrt:java.base", "StringJoiner"]).stdout, "java.util.StringJoiner::add");
    assert_has(
        &seaway(0, &["world", "jrt:java.base", "--only", "StringJoiner::length"]).stdout,
        "1 of 1 method",
    );
    assert_has(
        &seaway(0, &["replay", "tests/released/total.seaway", "--only", "Till::total"]).stdout,
        "1 of 1",
    );
    assert_fails(2, &["compile", "jrt:java.base", "Node::getKey"], "'java.util.HashMap$Node::getKey()'");
    assert_fails(2, &["list", "jrt:java.base", "Node::getKey"], "choose one");
}

#[test]
fn libraries_are_found_by_a_wildcard_and_by_a_manifest() {
    let (directory, app) = application();
    let (jar, libraries) = (directory.path().join("app.jar"), directory.path().join("lib/*"));
    write_jar(&jar, &[("app/App.class", &app)]);
    write(&directory.path().join("lib/README"), "not a jar");
    assert_finds_library(&jar, &["--class-path", text(&libraries)]);
    assert_finds_library(&directory.path().join("src/App.java"), &["--class-path", text(&libraries)]);
    assert_fails(1, &["list", text(&jar), "--class-path", "absent/*"], "cannot read absent:");

    let manifest =
        b"Manifest-Version: 1.0\r\nClass-Path: gone.jar lib/README app.jar li\r\n b/my%20lib.jar\r\n\r\n";
    write_jar(&jar, &[("META-INF/MANIFEST.MF", manifest), ("app/App.class", &app)]);
    assert_finds_library(&jar, &[]);
}

#[test]
fn a_boot_jar_and_a_war_bring_their_libraries_packed_or_unpacked() {
    let (directory, app) = application();
    let library = fs::read(directory.path().join("lib/my lib.jar")).unwrap();
    for (name, root) in [("app.jar", "BOOT-INF"), ("app.war", "WEB-INF")] {
        let (class, nested) = (format!("{root}/classes/app/App.class"), format!("{root}/lib/lib.jar"));
        let (archive, unpacked) = (directory.path().join(name), directory.path().join(root.to_lowercase()));
        write_jar(&archive, &[(&class, &app), (&nested, &library)]);
        write(&unpacked.join(&class), &app);
        write(&unpacked.join(&nested), &library);
        for input in [&archive, &unpacked] {
            assert_finds_library(input, &[]);
            assert_has(&seaway(0, &["compile", text(input), "Lib::add"]).stdout, "; lib.Lib::add");
            assert_has(&seaway(0, &["list", text(input), "Lib"]).stdout, "Lib::add");
            assert!(!seaway(0, &["list", text(input)]).stdout.contains("Lib::add"));
        }
    }
    let jar = directory.path().join("app.jar");
    assert_eq!(seaway(0, &["run", text(&jar), "App::twice", "--", "4"]).stdout, "8\n");
    write_jar(&jar, &[("BOOT-INF/classes/app/App.class", &app), ("BOOT-INF/lib/cut.jar", &library[..40])]);
    assert_fails(1, &["list", text(&jar)], "app.jar!/BOOT-INF/lib/cut.jar: it is neither");
}

#[test]
fn a_jmod_is_an_input() {
    let (directory, app) = application();
    let jmod = directory.path().join("app.jmod");
    write_jar(&jmod, &[("classes/app/App.class", &app), ("classes/module-info.class", b"")]);
    write(&jmod, [&b"JM\x01\0"[..], &fs::read(&jmod).unwrap()].concat());
    assert_finds_library(&jmod, &["--class-path", text(&directory.path().join("lib/*"))]);
    let library = seaway::hotspot::find_jdk_home(None).unwrap().join("jmods/java.sql.jmod");
    assert_has(
        &seaway(0, &["compile", text(&library), "Timestamp::getNanos"]).stdout,
        "; java.sql.Timestamp::getNanos",
    );
}

#[test]
fn a_source_file_brings_the_sources_that_it_uses() {
    let directory = TempDir::new().unwrap();
    let (app, library) = (directory.path().join("app/App.java"), directory.path().join("lib/Lib.java"));
    write(&app, APP.replace("(x, x)", "(x, Near.one())"));
    write(
        &directory.path().join("app/Near.java"),
        "package app; class Near { static int one() { return 1; } }",
    );
    write(&directory.path().join("app/Unused.java"), "not Java");
    write(&library, format!("\u{feff}{}", LIB.replace('\n', "\r\n")));
    let compile = |stage| seaway(0, &["compile", text(&app), "twice", "--print", stage]).stdout;
    assert_has(&compile("remarks"), "line 3: public static int add(");
    assert_has(&compile("ir"), "add x.0, 7");
    write(&library, LIB.replace('7', "9"));
    assert_has(&compile("ir"), "add x.0, 9");
    write(&library, LIB.replace('7', "seven"));
    assert_fails(1, &["list", text(&app)], &format!("{}:3: error", text(&library.canonicalize().unwrap())));
}

#[test]
fn a_source_file_takes_a_release_and_an_encoding() {
    let directory = TempDir::new().unwrap();
    let source = directory.path().join("Old.java");
    let code = "class Old {\n static String größe(int[] a) {\n return \"ß\" + a[0]; } }\n";
    write(&source, code.chars().map(|letter| letter as u8).collect::<Vec<u8>>());
    assert_fails(
        1,
        &["list", text(&source)],
        "line 2: the text is not UTF-8; name its encoding with --encoding",
    );
    assert_fails(2, &["list", text(&source), "--encoding", "latin-99"], "no encoding");
    let compile = ["compile", text(&source), "größe", "--print", "bytecode,remarks"];
    let listing = seaway(0, &[&compile[..], &["--encoding", "ISO-8859-1", "--release", "8"]].concat()).stdout;
    assert_has(&listing, "line 3: return \"ß\" + a[0];");
    assert_has(&listing, "new StringBuilder");

    write(&source, format!("\u{feff}{code}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    assert_has(&seaway(0, &compile).stdout, "invokedynamic");
    let shouted = source.with_extension("JAVA");
    fs::rename(&source, &shouted).unwrap();
    assert_has(&seaway(0, &["list", text(&shouted)]).stdout, "Old::größe(int[])");
    write(&source, "");
    assert_fails(1, &["list", text(&source)], "Old.java declares no class");
    assert_fails(2, &["list", "jrt:java.base", "--release", "8"], "--release is for compiling a .java file");
}
