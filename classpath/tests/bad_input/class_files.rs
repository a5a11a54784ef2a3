use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use seaway_classpath::{ClassPath, Error};
use tempfile::TempDir;

use crate::{OBJECT, assert_says, class, class_with, open, text};

fn open_with(constants: &[Vec<u8>]) -> Result<ClassPath, Error> {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("A.class");
    fs::write(&path, class_with("A", OBJECT, constants)).unwrap();
    open(&path)
}

#[test]
fn a_bad_constant_is_named_by_its_number() {
    let member = |tag, descriptor| vec![text(descriptor), vec![12, 0, 1, 0, 5], vec![tag, 0, 2, 0, 6]];
    assert!(open_with(&member(10, "(I)V")).is_ok());
    for (constants, cause) in [
        (member(10, "(I"), "in constant #7, \"(I\" is not a method descriptor"),
        (member(10, &format!("({})V", "J".repeat(128))), "is not a method descriptor"),
        (member(9, "V"), "in constant #7, \"V\" is not a field descriptor"),
        (member(9, &format!("{}I", "[".repeat(256))), "is not a field descriptor"),
        (vec![text("../A"), vec![7, 0, 5]], "in constant #6, \"../A\" is not a class's name"),
        (vec![vec![7, 0, 5]], "in constant #5, "),
        (vec![vec![8, 0x7f, 0]], "in constant #5, "),
    ] {
        assert_says(open_with(&constants), &["A.class is not a valid class file", cause, "compile it again"]);
    }
}

#[test]
fn a_name_has_a_limit() {
    let named = |length| open_with(&[text(&"n".repeat(length)), vec![7, 0, 5]]);
    assert!(named(4096).is_ok());
    assert_says(named(4097), &["A.class", "in constant #6, a name is over 4096 bytes long"]);
}

#[test]
fn a_small_file_cannot_ask_for_gigabytes_of_text() {
    let copies = |count| [vec![text(&"s".repeat(0xffff))], vec![vec![8, 0, 5]; count]].concat();
    assert!(open_with(&copies(10)).is_ok());
    assert_says(open_with(&copies(60_000)), &["A.class", "come to over 64 MiB"]);
}

#[test]
fn a_huge_file_is_not_read() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("Huge.class");
    File::create(&path).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_says(open(&path), &["Huge.class: it has 67108865 bytes, and a class may have 64 MiB"]);
}

#[test]
fn a_pipe_is_not_waited_for() {
    let directory = TempDir::new().unwrap();
    for name in ["Pipe.class", "pipe.jar"] {
        let path = directory.path().join(name);
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        assert_says(open(&path), &[name, "it is not a regular file"]);
    }
}

#[test]
fn links_that_lead_nowhere_do_not_hide_the_classes_beside_them() {
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join("A.class"), class("A")).unwrap();
    for (target, link) in [(".", "circle"), ("absent", "Gone.class"), ("itself", "itself")] {
        symlink(target, directory.path().join(link)).unwrap();
    }
    assert_eq!(open(directory.path()).unwrap().classes().unwrap(), ["A"]);
}

#[test]
fn a_chain_of_supertypes_has_a_limit() {
    let directory = TempDir::new().unwrap();
    let mut superclass = OBJECT.to_owned();
    for name in (1..=501).map(|depth| format!("C{depth}")) {
        fs::write(directory.path().join(format!("{name}.class")), class_with(&name, &superclass, &[]))
            .unwrap();
        superclass = name;
    }
    let classes = open(directory.path()).unwrap();
    let vm = classes.vm().unwrap();
    assert_says(vm.load_class("C501"), &["C501.class", "its supertypes are over 500 deep"]);
    assert!(vm.load_class("C500").is_ok());
}
