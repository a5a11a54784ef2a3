use std::fs;
use std::io::Write;

use flate2::write::ZlibEncoder;
use seaway_classpath::{ClassPath, Error, Input};
use tempfile::TempDir;

use crate::{assert_says, class, flips};

const STRINGS: &str = "\0java.base\0module-info\0class\0A\0zip\0compact-cp\0";
const REMEDY: &str = "reinstall this JDK";

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn string(text: &str) -> u32 {
    STRINGS.find(text).unwrap() as u32
}

/// An image whose `java.base` holds a `module-info` and the class `A`, which has these bytes and claims these sizes.
fn image(bytes: &[u8], packed_size: u32, size: u32) -> Vec<u8> {
    let location = |name, sizes: [u32; 2]| {
        let attributes =
            [(1, string("java.base")), (3, string(name)), (4, string("class")), (6, sizes[0]), (7, sizes[1])];
        let encoded =
            attributes.map(|(kind, value): (u8, u32)| [&[kind << 3 | 3][..], &value.to_be_bytes()].concat());
        [encoded.concat(), vec![0]].concat()
    };
    let locations = [location("module-info", [0, 0]), location("A", [packed_size, size])];
    let hash = |seed: u32, name: &str| {
        let name = format!("/java.base/{name}.class");
        name.bytes().fold(seed, |hash, byte| hash.wrapping_mul(0x0100_0193) ^ u32::from(byte)) & 0x7fff_ffff
    };
    // With one seed in every redirect, the first hash does not matter. The third slot repeats the first.
    let seed = (1..).find(|&seed| [hash(seed, "module-info") % 3, hash(seed, "A") % 3] == [0, 1]).unwrap();
    let second = locations[0].len() as u32;
    let header = words(&[0xcafe_dada, 1 << 16, 0, 2, 3, 2 * second, STRINGS.len() as u32]);
    [header, words(&[seed; 3]), words(&[0, second, 0]), locations.concat(), STRINGS.into(), bytes.into()]
        .concat()
}

fn plain() -> Vec<u8> {
    image(&class("A"), 0, class("A").len() as u32)
}

fn packed(packer: &str, bytes: &[u8], size: u32) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    let stream = encoder.finish().unwrap();
    let header = words(&[0xcafe_fafa, stream.len() as u32, 0, size, 0, string(packer), 0]);
    let resource = [header, vec![1], stream].concat();
    image(&resource, resource.len() as u32, size)
}

/// Lists an image and reads its class.
fn read(image: &[u8]) -> Result<Vec<String>, Error> {
    let home = TempDir::new().unwrap();
    fs::create_dir(home.path().join("lib")).unwrap();
    fs::write(home.path().join("lib/modules"), image).unwrap();
    let classes = ClassPath::open(&Input::Module("java.base".into()), &[], home.path())?;
    let names = classes.classes()?.to_vec();
    classes.methods("A")?;
    Ok(names)
}

#[test]
fn a_whole_image_is_read_whether_it_is_compressed_or_not() {
    assert_eq!(read(&plain()).unwrap(), ["A"]);
    assert_eq!(read(&packed("zip", &class("A"), class("A").len() as u32)).unwrap(), ["A"]);
}

#[test]
fn a_truncated_image_says_where_it_ends() {
    let whole = plain();
    for end in 0..whole.len() {
        assert_says(read(&whole[..end]), &["lib/modules", &format!("the file ends at byte {end},"), REMEDY]);
    }
}

#[test]
fn damage_to_an_image_is_harmless_or_named() {
    let whole = packed("zip", &class("A"), class("A").len() as u32);
    let errors: Vec<Error> = flips(&whole).filter_map(|bytes| read(&bytes).err()).collect();
    for error in errors.iter().filter(|error| !matches!(error, Error::NoClasses(_) | Error::NoSuchClass(_))) {
        assert_says(Err::<(), _>(error), &["lib/modules"]);
    }
    for cause in
        ["version is", "the redirect at byte", "the location at byte", "the name at byte", "has no header"]
    {
        assert!(errors.iter().any(|error| error.to_string().contains(cause)), "{cause}");
    }
}

#[test]
fn the_sizes_in_an_image_have_limits() {
    let with_slots = |slots| [&plain()[..16], &words(&[slots]), &plain()[20..]].concat();
    let place = "lib/modules!/java.base/A.class: ";
    assert_says(read(&with_slots(0)), &["lib/modules: its header says that it is empty", REMEDY]);
    assert_says(read(&with_slots(u32::MAX)), &["an index of over 256 MiB", REMEDY]);
    assert_says(read(&packed("zip", &class("A"), u32::MAX)), &[place, "a class may have 64 MiB"]);
    assert_says(read(&packed("zip", &[0; 1 << 20], 100)), &[place, "does not have the 100 bytes"]);
}

#[test]
fn the_names_in_an_image_have_limits() {
    // Every lookup finds the `module-info`, and every other slot is one class with a long name.
    let with_names = |count: u32, length| {
        let strings = format!("{STRINGS}{}\0", "n".repeat(length));
        let [module, class] = ["java.base", "class"].map(|text| string(text) as u8);
        let location = |name: u32| [1 << 3, module, 3 << 3, name as u8, 4 << 3, class, 0];
        let locations = [location(string("module-info")), location(STRINGS.len() as u32)].concat();
        let header = words(&[0xcafe_dada, 1 << 16, 0, 2, count + 1, 14, strings.len() as u32]);
        let [redirects, offsets] = [(u32::MAX, u32::MAX), (0, 7)]
            .map(|(first, others)| [words(&[first]), words(&[others]).repeat(count as usize)].concat());
        [header, redirects, offsets, locations, strings.into()].concat()
    };
    assert_says(read(&with_names(1, 4097)), &["the name at byte", "within 4096 bytes", REMEDY]);
    assert_says(read(&with_names(66_000, 4096)), &["its names take over 256 MiB", REMEDY]);
}

#[test]
fn an_unknown_compression_is_named() {
    assert_says(read(&packed("compact-cp", b"", 0)), &["compressed by \"compact-cp\"", REMEDY]);
}
