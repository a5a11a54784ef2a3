//! The format of a module image, read with no trust in its offsets and sizes.
//!
//! | Part | Content |
//! |---|---|
//! | Header | Seven words: magic, version, flags, resources, slots, and the sizes of the locations and the strings |
//! | Redirects | A word for each slot, which completes a perfect hash of the resources' names |
//! | Offsets | A word for each slot: where its location starts |
//! | Locations | For each resource, the parts of its name and where its bytes lie |
//! | Strings | Each ends with a zero byte |
//! | Data | The resources, some of them compressed |
//!
//! Words are little-endian, as they are in any JDK for AArch64 or x86.

use std::ffi::CStr;
use std::fs::File;
use std::os::unix::fs::FileExt;

use flate2::read::ZlibDecoder;

use super::{check_size, read_declared};

const MAGIC: u32 = 0xcafe_dada;
const MAJOR_VERSION: u32 = 1;
const HEADER_SIZE: usize = 28;
/// A whole JDK's is under 2 MiB.
const MAX_INDEX_SIZE: u64 = 256 << 20;
/// In bytes, for each part of a resource's name.
const MAX_NAME_SIZE: usize = 4096;
const HASH_FACTOR: u32 = 0x0100_0193;
const ATTRIBUTE_KINDS: usize = 32;
const PACKED_MAGIC: u32 = 0xcafe_fafa;
/// The magic, two sizes, the name and the settings of the packer, and a flag.
const PACKED_HEADER_SIZE: usize = 29;

/// The error says what is wrong, and at which byte of the file.
type Checked<T> = Result<T, String>;

pub(super) struct Jimage {
    file: File,
    file_size: u64,
    /// All that precedes the data.
    index: Vec<u8>,
    slots: usize,
    strings_start: usize,
}

/// What is known as `/module/parent/base.extension`. Empty parts go without their separators.
pub(super) struct Resource<'a> {
    pub(super) module: &'a str,
    parent: &'a str,
    base: &'a str,
    extension: &'a str,
    offset: u64,
    /// Zero if it is not compressed.
    packed_size: u64,
    size: u64,
}

impl Resource<'_> {
    /// Its name within its module.
    pub(super) fn path(&self) -> String {
        let separator = |part: &str, separator| if part.is_empty() { "" } else { separator };
        let (slash, dot) = (separator(self.parent, "/"), separator(self.extension, "."));
        [self.parent, slash, self.base, dot, self.extension].concat()
    }
}

impl Jimage {
    pub(super) fn open(file: File) -> Checked<Jimage> {
        let file_size = file.metadata().map_err(|cause| cause.to_string())?.len();
        let mut image = Jimage { file, file_size, index: Vec::new(), slots: 0, strings_start: 0 };
        let header = image.bytes_at(0, HEADER_SIZE as u64, "the header")?;
        let [magic, version, _, _, slots, locations, strings] =
            std::array::from_fn(|at| word(&header, 4 * at));
        if magic != MAGIC {
            return Err("it does not start as a little-endian module image does".to_owned());
        }
        if version >> 16 != MAJOR_VERSION {
            return Err(format!("its version is {}, and only {MAJOR_VERSION} is known", version >> 16));
        }
        if slots == 0 {
            return Err("its header says that it is empty".to_owned());
        }
        let strings_start = HEADER_SIZE as u64 + 8 * u64::from(slots) + u64::from(locations);
        let index_size = strings_start + u64::from(strings);
        if index_size > MAX_INDEX_SIZE {
            return Err(format!("its header asks for an index of over {} MiB", MAX_INDEX_SIZE >> 20));
        }
        image.index = image.bytes_at(0, index_size, "the index")?;
        (image.slots, image.strings_start) = (slots as usize, strings_start as usize);
        Ok(image)
    }

    pub(super) fn resources(&self) -> impl Iterator<Item = Checked<Resource<'_>>> {
        (0..self.slots).map(|slot| self.resource(slot))
    }

    pub(super) fn find(&self, module: &str, path: &str) -> Checked<Option<Resource<'_>>> {
        let hash = |seed: u32| {
            let name = ["/", module, "/", path].into_iter().flat_map(str::bytes);
            let hash = name.fold(seed, |hash, byte| hash.wrapping_mul(HASH_FACTOR) ^ u32::from(byte));
            (hash & 0x7fff_ffff) as usize % self.slots
        };
        let at = HEADER_SIZE + 4 * hash(HASH_FACTOR);
        let slot = match word(&self.index, at) as i32 {
            0 => return Ok(None),
            seed @ 1.. => hash(seed as u32),
            complement => !complement as usize,
        };
        if slot >= self.slots {
            return Err(format!("the redirect at byte {at} leads out of its table"));
        }
        Ok(Some(self.resource(slot)?).filter(|found| found.module == module && found.path() == path))
    }

    pub(super) fn read(&self, resource: &Resource) -> Checked<Vec<u8>> {
        check_size(resource.size.max(resource.packed_size))?;
        let start = resource.offset.saturating_add(self.index.len() as u64);
        if resource.packed_size == 0 {
            return self.bytes_at(start, resource.size, "the resource");
        }
        let bytes = self.bytes_at(start, resource.packed_size, "the resource")?;
        let (header, packed) = (bytes.split_at_checked(PACKED_HEADER_SIZE))
            .filter(|(header, _)| word(header, 0) == PACKED_MAGIC)
            .ok_or_else(|| format!("the compressed resource at byte {start} has no header"))?;
        match self.string(word(header, 20).into())? {
            "zip" => read_declared(ZlibDecoder::new(packed), resource.size),
            other => Err(format!("it is compressed by {other:?}, and only \"zip\" is known")),
        }
    }

    /// The modules that have a package, as `java.util`, or one below it.
    pub(super) fn modules_of(&self, package: &str) -> Checked<Vec<&str>> {
        let Some(list) = self.find("packages", package)? else { return Ok(Vec::new()) };
        // Each entry is some flags and a name.
        self.read(&list)?.chunks_exact(8).map(|entry| self.string(word(entry, 4).into())).collect()
    }

    /// An attribute is a byte with its kind and length, and then a big-endian value. Kind zero ends the list.
    fn resource(&self, slot: usize) -> Checked<Resource<'_>> {
        let offset = word(&self.index, HEADER_SIZE + 4 * (self.slots + slot));
        let start = HEADER_SIZE + 8 * self.slots + offset as usize;
        let mut rest = self.index.get(start..self.strings_start).unwrap_or_default();
        let mut values = [0; ATTRIBUTE_KINDS];
        for _ in 0..ATTRIBUTE_KINDS {
            let Some((&tag, after)) = rest.split_first() else { break };
            if tag >> 3 == 0 {
                let [_, module, parent, base, extension, offset, packed_size, size, ..] = values;
                return Ok(Resource {
                    module: self.string(module)?,
                    parent: self.string(parent)?,
                    base: self.string(base)?,
                    extension: self.string(extension)?,
                    offset,
                    packed_size,
                    size,
                });
            }
            let Some((value, after)) = after.split_at_checked(usize::from(tag & 7) + 1) else { break };
            values[usize::from(tag >> 3)] = value.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
            rest = after;
        }
        Err(format!("the location at byte {start} does not end within its table"))
    }

    fn string(&self, offset: u64) -> Checked<&str> {
        let start = offset.saturating_add(self.strings_start as u64);
        let rest = self.index.get(start as usize..).unwrap_or_default();
        let text = CStr::from_bytes_until_nul(&rest[..rest.len().min(MAX_NAME_SIZE + 1)]).ok();
        // A name with a surrogate pair or a zero is valid in the image's modified UTF-8. It matches nothing.
        text.map(|text| text.to_str().unwrap_or("\u{fffd}")).ok_or_else(|| {
            format!("the name at byte {start} does not end within its table or within {MAX_NAME_SIZE} bytes")
        })
    }

    fn bytes_at(&self, start: u64, size: u64, what: &str) -> Checked<Vec<u8>> {
        let end = start.saturating_add(size);
        if end > self.file_size {
            return Err(format!(
                "the file ends at byte {}, and {what} goes on to byte {end}",
                self.file_size
            ));
        }
        let mut bytes = vec![0; size as usize];
        self.file.read_exact_at(&mut bytes, start).map_err(|cause| cause.to_string())?;
        Ok(bytes)
    }
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|byte| bytes[at + byte]))
}
