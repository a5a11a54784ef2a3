//! Jars, including multi-release and executable ones.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use zip::ZipArchive;

use super::{Found, class_at, read_limited};
use crate::Error;

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const VERSIONS: &str = "META-INF/versions/";
/// Where executable jars and web archives keep the application's own classes.
const NESTED_ROOTS: [&str; 2] = ["BOOT-INF/classes/", "WEB-INF/classes/"];

pub(crate) struct Jar {
    pub(super) path: PathBuf,
    archive: Mutex<ZipArchive<BufReader<File>>>,
    /// The entry that stands for each class.
    entries: FxHashMap<String, String>,
}

impl Jar {
    pub(super) fn open(path: &Path, release: u32) -> Result<Jar, Error> {
        let file = File::open(path).map_err(|cause| Error::unreadable(path.display(), cause))?;
        let archive = ZipArchive::new(BufReader::new(file)).map_err(|cause| {
            Error::unreadable(
                path.display(),
                format_args!("it is neither a .class file nor a whole jar ({cause})"),
            )
        })?;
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
        let reader = archive.by_name(entry).map_err(|cause| Error::unreadable(&place, cause))?;
        read_limited(reader, place)
    }

    fn is_multi_release(&self) -> Result<bool, Error> {
        let manifest = self.read_entry(MANIFEST)?.bytes;
        let manifest = String::from_utf8_lossy(&manifest);
        let mut main_section = manifest.lines().take_while(|line| !line.is_empty());
        Ok(main_section.any(|line| line.trim_end().eq_ignore_ascii_case("Multi-Release: true")))
    }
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
