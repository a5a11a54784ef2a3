use std::fs;
use std::io::{Cursor, Write};

use seaway_classpath::{ClassPath, Error, Input};
use tempfile::TempDir;

use crate::{assert_says, class, flips, open};

fn jar(entries: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        jar.start_file(format!("{name}.class"), zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap().into_inner()
}

fn jar_of(names: &[&str]) -> Vec<u8> {
    jar(&names.iter().map(|&name| (name.to_owned(), class(name))).collect::<Vec<_>>())
}

/// Makes the first entries of the central directory claim another unpacked size.
fn claim(mut jar: Vec<u8>, entries: usize, size: u32) -> Vec<u8> {
    let starts: Vec<usize> = (0..jar.len()).filter(|&at| jar[at..].starts_with(b"PK\x01\x02")).collect();
    starts[..entries].iter().for_each(|start| jar[start + 24..][..4].copy_from_slice(&size.to_le_bytes()));
    jar
}

/// Opens one jar after another as `app.jar`.
struct Shelf(TempDir, ClassPath);

impl Shelf {
    fn new() -> Shelf {
        let directory = TempDir::new().unwrap();
        let classes = open(directory.path()).unwrap();
        Shelf(directory, classes)
    }

    fn open(&self, jar: &[u8]) -> Result<ClassPath, Error> {
        let path = self.0.path().join("app.jar");
        fs::write(&path, jar).unwrap();
        self.1.with_input(&Input::Path(path), &[])
    }
}

#[test]
fn a_truncated_jar_is_refused() {
    let (shelf, whole) = (Shelf::new(), jar_of(&["A", "B"]));
    for end in 0..whole.len() {
        assert_says(shelf.open(&whole[..end]), &["app.jar: ", "whole jar", "build the jar again"]);
    }
}

#[test]
fn damage_to_a_jar_is_harmless_or_named() {
    let (shelf, whole) = (Shelf::new(), jar_of(&["A"]));
    let mut refused = 0;
    for bytes in flips(&whole) {
        let read = shelf.open(&bytes).and_then(|classes| classes.methods(&classes.classes()?[0]));
        if read.is_err() {
            assert_says(read, &["app.jar"]);
            refused += 1;
        }
    }
    assert!(refused > whole.len(), "{refused}");
}

#[test]
fn a_damaged_entry_leaves_the_others_readable() {
    let (shelf, mut bytes) = (Shelf::new(), jar_of(&["A", "B"]));
    bytes[50] ^= 0x10;
    let classes = shelf.open(&bytes).unwrap();
    assert_says(classes.methods("A"), &["app.jar!/A.class: ", "build the jar again"]);
    assert!(classes.methods("B").is_ok());
}

#[test]
fn an_entry_that_is_too_large_is_not_unpacked() {
    let shelf = Shelf::new();
    let classes = shelf.open(&claim(jar_of(&["A", "B"]), 1, 3 << 30)).unwrap();
    assert_says(classes.methods("A"), &["app.jar!/A.class: ", "a class may have 64 MiB"]);
    assert!(classes.methods("B").is_ok());
}

#[test]
fn an_entry_is_held_to_the_size_that_it_claims() {
    let (shelf, bomb) = (Shelf::new(), jar(&[("A".to_owned(), vec![0; 4 << 20])]));
    assert_says(
        shelf.open(&claim(bomb, 1, 100)).unwrap().methods("A"),
        &["cannot read", "app.jar!/A.class: "],
    );
}

#[test]
fn many_large_entries_are_refused_together() {
    let (shelf, whole) = (Shelf::new(), jar_of(&["A", "B", "C", "D", "E"]));
    assert!(shelf.open(&claim(whole.clone(), 4, 60 << 20)).is_ok());
    let bomb = claim(whole, 5, 60 << 20);
    assert_says(
        shelf.open(&bomb),
        &["app.jar: its classes unpack to 300 MiB", "may hold 256 MiB", "unpack it"],
    );
}
