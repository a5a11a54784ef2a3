//! Jars, including multi-release and executable ones, and web archives and `.jmod` files, which are zips too.

use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use zip::ZipArchive;

use super::manifest::Manifest;
use super::{APPLICATION_LAYOUTS, Found, MAX_CLASS_SIZE, class_at, open_file, read_declared, read_exactly};
use crate::Error;

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const VERSIONS: &str = "META-INF/versions/";
const JMOD_ROOT: &str = "classes/";
/// A jar's classes may unpack to this many times its size, and the allowance besides. Real ones reach about four.
const MAX_RATIO: u64 = 50;
const UNPACKED_ALLOWANCE: u64 = 256 << 20;
const REMEDY: &str = "fetch or build the jar again";

trait Bytes: Read + Seek + Send {}

impl<T: Read + Seek + Send> Bytes for T {}

type Archive = ZipArchive<Box<dyn Bytes>>;

pub(crate) struct Jar {
    /// For one inside another, as `app.jar!/BOOT-INF/lib/core.jar`.
    path: PathBuf,
    /// The whole of one that is inside another.
    nested_bytes: Option<Arc<[u8]>>,
    size: u64,
    archive: Mutex<Archive>,
    /// The directory in it at which packages begin, if that is not its top.
    root: Option<&'static str>,
    manifest: Manifest,
    /// The entry that stands for each class.
    entries: FxHashMap<String, String>,
}

impl Jar {
    pub(super) fn open(path: &Path, release: u32) -> Result<Jar, Error> {
        let file = open_file(path)?;
        let size = file.metadata().map_err(|cause| Error::unreadable(path.display(), cause))?.len();
        Jar::new(path, Box::new(BufReader::new(file)), size, release)
    }

    fn new(path: &Path, bytes: Box<dyn Bytes>, size: u64, release: u32) -> Result<Jar, Error> {
        let archive = ZipArchive::new(bytes).map_err(|cause| {
            Error::unreadable(
                path.display(),
                format_args!("it is neither a .class file nor a whole jar ({cause}); {REMEDY}"),
            )
        })?;
        let names: Vec<String> = archive.file_names().flatten().map(String::from).collect();
        let mut roots = APPLICATION_LAYOUTS.iter().map(|layout| layout.classes);
        let root = match path.extension() {
            Some(extension) if extension == "jmod" => Some(JMOD_ROOT),
            _ => roots.find(|root| names.iter().any(|name| name.starts_with(root))),
        };
        let mut jar = Jar {
            path: path.to_owned(),
            nested_bytes: None,
            size,
            archive: Mutex::new(archive),
            root,
            manifest: Manifest::default(),
            entries: FxHashMap::default(),
        };
        // A class that is too large is never read.
        jar.check_unpacked_size("classes", |name, size| name.ends_with(b".class") && size <= MAX_CLASS_SIZE)?;
        if names.iter().any(|name| name == MANIFEST) {
            jar.manifest = Manifest::parse(&jar.read_entry(MANIFEST)?.bytes);
        }
        let newest = if jar.manifest.is_multi_release() { release } else { 0 };
        let mut classes: Vec<_> =
            names.iter().filter_map(|entry| Some((versioned_class(entry, root)?, entry))).collect();
        classes.retain(|&((version, _), _)| version <= newest);
        // Newer versions come later, and so replace older ones.
        classes.sort_unstable();
        jar.entries =
            classes.into_iter().map(|((_, class), entry)| (class.to_owned(), entry.clone())).collect();
        Ok(jar)
    }

    /// Its file, unless it is inside another jar.
    pub(super) fn file(&self) -> Option<&Path> {
        self.nested_bytes.is_none().then_some(&self.path)
    }

    pub(super) fn read(&self, class: &str) -> Result<Option<Found>, Error> {
        self.entries.get(class).map(|entry| self.read_entry(entry)).transpose()
    }

    pub(super) fn class_names(&self) -> Vec<String> {
        self.entries.keys().cloned().collect()
    }

    pub(super) fn class_path(&self, directory: &Path) -> Vec<PathBuf> {
        self.manifest.class_path(directory)
    }

    /// The jars that an executable jar or a web archive carries, in its order.
    pub(super) fn nested_libraries(&self, release: u32) -> Result<Vec<Jar>, Error> {
        let is_library = |name: &[u8]| {
            let mut directories = APPLICATION_LAYOUTS.iter().flat_map(|layout| layout.libraries);
            name.ends_with(b".jar") && directories.any(|directory| name.starts_with(directory.as_bytes()))
        };
        self.check_unpacked_size("libraries", |name, _| is_library(name))?;
        let mut names: Vec<String> = self.archive().file_names().flatten().map(String::from).collect();
        names.retain(|name| is_library(name.as_bytes()));
        let open = |name: &String| {
            let Found { bytes, place } = self.read_with(name, |reader, size| read_exactly(reader, size))?;
            let (size, bytes) = (bytes.len() as u64, Arc::<[u8]>::from(bytes));
            let jar = Jar::new(place.as_ref(), Box::new(Cursor::new(bytes.clone())), size, release)?;
            Ok(Jar { nested_bytes: Some(bytes), ..jar })
        };
        names.iter().map(open).collect()
    }

    /// The entries that stand for it on a JVM's class path. What a JVM cannot read where it is goes to `spare`.
    pub(super) fn for_jvm(&self, spare: &Path) -> Result<Vec<PathBuf>, Error> {
        let failed = |cause| Error::unreadable(self.path.display(), format_args!("unpacking fails: {cause}"));
        match (&self.nested_bytes, self.root) {
            (Some(bytes), _) => {
                let copy = spare.with_extension("jar");
                fs::write(&copy, bytes).map(|()| vec![copy]).map_err(failed)
            }
            (None, Some(root)) => {
                self.check_unpacked_size("files", |name, _| name.starts_with(root.as_bytes()))?;
                self.unpack(root, spare).map_err(failed)?;
                let rest = (root != JMOD_ROOT).then(|| self.path.clone());
                Ok([spare.to_owned()].into_iter().chain(rest).collect())
            }
            (None, None) => Ok(vec![self.path.clone()]),
        }
    }

    fn unpack(&self, root: &str, directory: &Path) -> io::Result<()> {
        fs::create_dir_all(directory)?;
        let mut archive = self.archive();
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            let name = entry.enclosed_name().filter(|_| !entry.is_dir()).unwrap_or_default();
            let Ok(relative) = name.strip_prefix(root) else { continue };
            if relative.iter().any(|part| part == "..") {
                continue;
            }
            let (path, size) = (directory.join(relative), entry.size());
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            io::copy(&mut entry.take(size), &mut File::create(path)?)?;
        }
        Ok(())
    }

    fn archive(&self) -> MutexGuard<'_, Archive> {
        self.archive.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_entry(&self, entry: &str) -> Result<Found, Error> {
        self.read_with(entry, |reader, size| read_declared(reader, size))
    }

    fn read_with(
        &self,
        entry: &str,
        read: impl FnOnce(&mut dyn Read, u64) -> Result<Vec<u8>, String>,
    ) -> Result<Found, Error> {
        let place = format!("{}!/{entry}", self.path.display());
        let bytes =
            self.archive().by_name(entry).map_err(|cause| cause.to_string()).and_then(|mut reader| {
                let size = reader.size();
                read(&mut reader, size)
            });
        let bytes = bytes.map_err(|cause| Error::unreadable(&place, format_args!("{cause}; {REMEDY}")))?;
        Ok(Found { bytes, place })
    }

    /// Goes by the sizes that the entries claim, to which reading holds them.
    fn check_unpacked_size(&self, what: &str, counts: impl Fn(&[u8], u64) -> bool) -> Result<(), Error> {
        let archive = self.archive();
        let entries = (0..archive.len()).filter_map(|index| archive.by_index_data(index).ok());
        let sizes = entries.filter(|entry| counts(entry.name_raw(), entry.size())).map(|entry| entry.size());
        let (total, limit) = (sizes.fold(0, u64::saturating_add), UNPACKED_ALLOWANCE + MAX_RATIO * self.size);
        if total <= limit {
            return Ok(());
        }
        let (total, limit) = (total >> 20, limit >> 20);
        let cause = format!(
            "its {what} unpack to {total} MiB, and a jar of its size may hold {limit} MiB; \
             if you trust it, unpack it and name the directory"
        );
        Err(Error::unreadable(self.path.display(), cause))
    }
}

/// The release that an entry is for, or zero if it is for all, and the class that it holds.
fn versioned_class<'a>(entry: &'a str, root: Option<&str>) -> Option<(u32, &'a str)> {
    if let Some(versioned) = entry.strip_prefix(VERSIONS) {
        let (version, path) = versioned.split_once('/')?;
        return Some((version.parse().ok()?, class_at(path)?));
    }
    Some((0, class_at(root.and_then(|root| entry.strip_prefix(root)).unwrap_or(entry))?))
}
