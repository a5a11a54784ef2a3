//! Jars, including multi-release and executable ones.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use zip::ZipArchive;

use super::{Found, MAX_CLASS_SIZE, class_at, open_file, read_declared};
use crate::Error;

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const VERSIONS: &str = "META-INF/versions/";
/// Where executable jars and web archives keep the application's own classes.
const NESTED_ROOTS: [&str; 2] = ["BOOT-INF/classes/", "WEB-INF/classes/"];
/// A jar's classes may unpack to this many times its size, and the allowance besides. Real ones reach about four.
const MAX_RATIO: u64 = 50;
const UNPACKED_ALLOWANCE: u64 = 256 << 20;
const REMEDY: &str = "fetch or build the jar again";

pub(crate) struct Jar {
    pub(super) path: PathBuf,
    archive: Mutex<ZipArchive<BufReader<File>>>,
    /// The entry that stands for each class.
    entries: FxHashMap<String, String>,
}

impl Jar {
    pub(super) fn open(path: &Path, release: u32) -> Result<Jar, Error> {
        let file = open_file(path)?;
        let size = file.metadata().map_err(|cause| Error::unreadable(path.display(), cause))?.len();
        let archive = ZipArchive::new(BufReader::new(file)).map_err(|cause| {
            Error::unreadable(
                path.display(),
                format_args!("it is neither a .class file nor a whole jar ({cause}); {REMEDY}"),
            )
        })?;
        check_unpacked_size(&archive, size).map_err(|cause| Error::unreadable(path.display(), cause))?;
        let names: Vec<String> = archive.file_names().flatten().map(String::from).collect();
        let mut jar =
            Jar { path: path.to_owned(), archive: Mutex::new(archive), entries: FxHashMap::default() };
        let is_multi_release = names.iter().any(|name| name == MANIFEST) && jar.is_multi_release()?;
        let newest = if is_multi_release { release } else { 0 };
        let mut classes: Vec<_> =
            names.iter().filter_map(|entry| Some((versioned_class(entry)?, entry))).collect();
        classes.retain(|&((version, _), _)| version <= newest);
        // Newer versions come later, and so replace older ones.
        classes.sort_unstable();
        jar.entries =
            classes.into_iter().map(|((_, class), entry)| (class.to_owned(), entry.clone())).collect();
        Ok(jar)
    }

    pub(super) fn read(&self, class: &str) -> Result<Option<Found>, Error> {
        self.entries.get(class).map(|entry| self.read_entry(entry)).transpose()
    }

    pub(super) fn class_names(&self) -> Vec<String> {
        self.entries.keys().cloned().collect()
    }

    fn read_entry(&self, entry: &str) -> Result<Found, Error> {
        let place = format!("{}!/{entry}", self.path.display());
        let mut archive = self.archive.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = archive.by_name(entry).map_err(|cause| cause.to_string()).and_then(|reader| {
            let size = reader.size();
            read_declared(reader, size)
        });
        let bytes = bytes.map_err(|cause| Error::unreadable(&place, format_args!("{cause}; {REMEDY}")))?;
        Ok(Found { bytes, place })
    }

    fn is_multi_release(&self) -> Result<bool, Error> {
        let manifest = self.read_entry(MANIFEST)?.bytes;
        let manifest = String::from_utf8_lossy(&manifest);
        let mut main_section = manifest.lines().take_while(|line| !line.is_empty());
        Ok(main_section.any(|line| line.trim_end().eq_ignore_ascii_case("Multi-Release: true")))
    }
}

/// Goes by the sizes that the entries claim, to which reading holds them. One that is too large is never read.
fn check_unpacked_size(archive: &ZipArchive<BufReader<File>>, jar_size: u64) -> Result<(), String> {
    let entries = (0..archive.len()).filter_map(|index| archive.by_index_data(index).ok());
    let sizes = entries.filter(|entry| entry.name_raw().ends_with(b".class")).map(|entry| entry.size());
    let total: u64 = sizes.filter(|&size| size <= MAX_CLASS_SIZE).sum();
    let limit = UNPACKED_ALLOWANCE + MAX_RATIO * jar_size;
    if total > limit {
        let (total, limit) = (total >> 20, limit >> 20);
        return Err(format!(
            "its classes unpack to {total} MiB, and a jar of its size may hold {limit} MiB; \
             if you trust it, unpack it and name the directory"
        ));
    }
    Ok(())
}

/// The release that an entry is for, or zero if it is for all, and the class that it holds.
fn versioned_class(entry: &str) -> Option<(u32, &str)> {
    if let Some(versioned) = entry.strip_prefix(VERSIONS) {
        let (version, path) = versioned.split_once('/')?;
        return Some((version.parse().ok()?, class_at(path)?));
    }
    let path = NESTED_ROOTS.iter().find_map(|root| entry.strip_prefix(root)).unwrap_or(entry);
    Some((0, class_at(path)?))
}
