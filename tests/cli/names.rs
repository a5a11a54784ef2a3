//! Inputs and names as people type them.

use std::io::Write;

use super::*;

pub(super) fn write_jar(path: &Path, entries: &[(&str, &[u8])]) {
    let mut jar = zip::ZipWriter::new(fs::File::create(path).unwrap());
    for (name, bytes) in entries {
        jar.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap();
}

fn dice_class() -> Vec<u8> {
    fs::read(classes_of(DICE).join("Dice.class")).unwrap()
}

fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old).expect("the class has these bytes");
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

#[test]
fn nested_unicode_and_constructor_names_work() {
    let directory = TempDir::new().unwrap();
    let source = directory.path().join("with space").join("Outer.java");
    fs::create_dir(source.parent().unwrap()).unwrap();
    fs::write(
        &source,
        "class Outer { static class Inner { int 长度; Inner() {} int größe() { return 长度; } } }",
    )
    .unwrap();
    for name in ["Outer$Inner::<init>", "Outer.Inner::<init>", "Outer$Inner.<init>()V"] {
        assert_has(&seaway(0, &["compile", text(&source), name]).stdout, "; Outer$Inner::<init>()V");
    }
    assert_has(
        &seaway(0, &["compile", text(&source), "größe", "--print", "remarks"]).stdout,
        "load 长度 kept",
    );
    let pins = directory.path().join("pins");
    seaway(0, &["snapshot", text(&source), "--dir", text(&pins), "--update"]);
    assert_has(&seaway(0, &["snapshot", text(&source), "--dir", text(&pins)]).stdout, "3 unchanged");
}

#[test]
fn multi_release_and_executable_jars_work_and_find_their_sources() {
    let (directory, class) = (TempDir::new().unwrap(), dice_class());
    let jar = directory.path().join("my app.jar");
    let newer = replaced(&class, &1103515245u32.to_be_bytes(), &777777777u32.to_be_bytes());
    let manifest: (&str, &[u8]) = ("META-INF/MANIFEST.MF", b"Multi-Release: true\r\n");
    write_jar(&jar, &[manifest, ("Dice.class", &class), ("META-INF/versions/11/Dice.class", &newer)]);
    assert_has(&seaway(0, &["compile", text(&jar), "next", "--print", "ir"]).stdout, "777777777");

    write_jar(&jar, &[("BOOT-INF/classes/Dice.class", &class)]);
    fs::write(&jar, [&b"#!/bin/sh\nexec java -jar \"$0\"\n"[..], &fs::read(&jar).unwrap()].concat()).unwrap();
    write_jar(&directory.path().join("my app-sources.jar"), &[("Dice.java", &fs::read(DICE).unwrap())]);
    assert_has(&seaway(0, &["compile", text(&jar), "roll", "--print", "remarks"]).stdout, "counts[face]++");
}

#[test]
fn absent_or_wrong_debug_tables_cost_only_names_and_lines() {
    let (directory, class) = (TempDir::new().unwrap(), dice_class());
    let compile = |class: &[u8], rest: &[&str]| {
        fs::write(directory.path().join("Dice.class"), class).unwrap();
        seaway(0, &[&["compile", text(directory.path()), "roll"], rest].concat()).stdout
    };
    let absent =
        replaced(&replaced(&class, b"LineNumber", b"LostNumber"), b"LocalVariable", b"LosesVariable");
    assert_has(&compile(&absent, &["--print", "remarks"]), "  bci 30\n");
    // The row of line 7, moved beyond the code, and that of line 8, given the last line that there can be.
    let wrong = replaced(&class, &[0, 0, 0, 7, 0, 5, 0, 8], &[255, 255, 0, 7, 0, 5, 255, 255]);
    assert_has(&compile(&wrong, &["--print", "remarks"]), "  line 65535\n");
    for damaged in [absent, wrong] {
        assert_eq!(compile(&damaged, &[]), compile(&class, &[]));
        assert_has(&compile(&damaged, &["--format", "html"]), "range-check");
    }
}

#[test]
fn completions_know_commands_and_stages() {
    for shell in ["bash", "zsh", "fish"] {
        let script = seaway(0, &["completions", shell]).stdout;
        assert!(["snapshot", "source-path", "typeflow"].iter().all(|word| script.contains(word)), "{shell}");
    }
}
