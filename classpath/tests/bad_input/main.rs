//! Damaged and oversized class files, jars and module images are refused, with their names and a remedy.

mod class_files;
mod images;
mod jars;

use std::fmt::Display;
use std::path::Path;

use seaway_classpath::{ClassPath, Error, Input};

const OBJECT: &str = "java/lang/Object";

fn open(path: &Path) -> Result<ClassPath, Error> {
    ClassPath::open(&Input::Path(path.to_owned()), &[], &seaway_hotspot::find_jdk_home(None).unwrap())
}

#[track_caller]
fn assert_says<T>(result: Result<T, impl Display>, parts: &[&str]) {
    let message = result.err().expect("the input is refused").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}

fn text(text: &str) -> Vec<u8> {
    [&[1][..], &(text.len() as u16).to_be_bytes(), text.as_bytes()].concat()
}

/// A class with no members. The further constants are numbered from 5.
fn class_with(name: &str, superclass: &str, constants: &[Vec<u8>]) -> Vec<u8> {
    let count = (5 + constants.len() as u16).to_be_bytes();
    let pool = [text(name), vec![7, 0, 1], text(superclass), vec![7, 0, 3], constants.concat()].concat();
    [&b"\xca\xfe\xba\xbe\0\0\0\x34"[..], &count, &pool, &[0, 0x21, 0, 2, 0, 4], &[0; 8]].concat()
}

fn class(name: &str) -> Vec<u8> {
    class_with(name, OBJECT, &[])
}

/// Each of the files that differ from this one by a flipped bit or byte.
fn flips(whole: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let flip = |at: usize, bits: u8| [&whole[..at], &[whole[at] ^ bits], &whole[at + 1..]].concat();
    (0..whole.len()).flat_map(move |at| [0x01, 0x80, 0xff].map(|bits| flip(at, bits)))
}
