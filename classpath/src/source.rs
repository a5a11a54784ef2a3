//! The places that hold class files. Classes go by their internal names here, as `java/util/Map$Entry`.

mod image;
mod jar;
mod jimage;
mod manifest;
mod search;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::class_file::{ClassFile, Found};
pub(crate) use image::Image;
use jar::Jar;
pub(crate) use search::Search;

/// The largest class file that is read. Real ones stay below a megabyte.
const MAX_CLASS_SIZE: u64 = 64 << 20;

/// Where an application's archive, or the directory that it was unpacked to, keeps its own classes and its jars.
struct Layout {
    classes: &'static str,
    libraries: &'static [&'static str],
}

const APPLICATION_LAYOUTS: [Layout; 2] = [
    Layout { classes: "BOOT-INF/classes/", libraries: &["BOOT-INF/lib/"] },
    Layout { classes: "WEB-INF/classes/", libraries: &["WEB-INF/lib/", "WEB-INF/lib-provided/"] },
];

/// The classes whose methods are to be listed or compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// A class file, a jar, a war, a `.jmod`, or the directory at the root of some packages.
    Path(PathBuf),
    /// A module of the JDK.
    Module(String),
}

/// An entry of the class path.
pub(crate) enum Source {
    Directory(PathBuf),
    Jar(Jar),
    /// One class file, under whatever name it declares.
    Class {
        path: PathBuf,
        name: String,
    },
}

impl Source {
    /// Opens a file or directory. `release` chooses among the versions in a multi-release jar.
    fn open(path: &Path, release: u32) -> Result<Source, Error> {
        if path.is_dir() {
            Ok(Source::Directory(path.to_owned()))
        } else if path.extension().is_some_and(|extension| extension == "class") {
            let name = ClassFile::parse(&read_file(path)?, false)?.name;
            Ok(Source::Class { path: path.to_owned(), name })
        } else {
            Jar::open(path, release).map(Source::Jar)
        }
    }

    /// For a lone class file that lies where its package says, the directory that holds its neighbours.
    pub(crate) fn surroundings(&self) -> Option<Source> {
        let Source::Class { path, name } = self else { return None };
        let path = std::path::absolute(path).ok()?;
        let root = path.ancestors().nth(name.split('/').count())?;
        path.ends_with(format!("{name}.class")).then(|| Source::Directory(root.to_owned()))
    }

    /// The path of a directory or jar.
    pub(crate) fn root(&self) -> Option<&Path> {
        match self {
            Source::Directory(root) => Some(root),
            Source::Jar(jar) => jar.file(),
            Source::Class { .. } => None,
        }
    }

    /// The entries that stand for it on a JVM's class path. `spare` is a path that it may take for a copy.
    pub(crate) fn for_jvm(&self, spare: &Path) -> Result<Vec<PathBuf>, Error> {
        match self {
            Source::Directory(root) => Ok(vec![root.clone()]),
            Source::Jar(jar) => jar.for_jvm(spare),
            // A lone class file may lie anywhere, but a JVM finds it only under its package and name.
            Source::Class { path, name } => {
                let copy = spare.join(format!("{name}.class"));
                let copied =
                    copy.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::copy(path, &copy));
                copied
                    .map(|_| vec![spare.to_owned()])
                    .map_err(|cause| Error::unreadable(path.display(), cause))
            }
        }
    }

    pub(crate) fn read(&self, class: &str) -> Result<Option<Found>, Error> {
        match self {
            Source::Directory(root) => {
                let path = root.join(format!("{class}.class"));
                path.is_file().then(|| read_file(&path)).transpose()
            }
            Source::Jar(jar) => jar.read(class),
            Source::Class { path, name } => (name == class).then(|| read_file(path)).transpose(),
        }
    }

    pub(crate) fn class_names(&self) -> Result<Vec<String>, Error> {
        match self {
            Source::Directory(root) => classes_under(root),
            Source::Jar(jar) => Ok(jar.class_names()),
            Source::Class { name, .. } => Ok(vec![name.clone()]),
        }
    }
}

fn classes_under(root: &Path) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    for entry in walkdir::WalkDir::new(root).follow_links(true) {
        let entry = match entry {
            Ok(entry) => entry,
            // A link that leads nowhere, or in a circle, hides no class.
            Err(cause) if cause.loop_ancestor().is_some() || cause.path().is_some_and(is_broken_link) => {
                continue;
            }
            Err(cause) => return Err(Error::unreadable(root.display(), cause)),
        };
        if let (true, Ok(relative)) = (entry.file_type().is_file(), entry.path().strip_prefix(root)) {
            let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
            names.extend(class_at(&parts.join("/")).map(str::to_owned));
        }
    }
    Ok(names)
}

fn is_broken_link(path: &Path) -> bool {
    path.is_symlink() && !path.exists()
}

/// The class that belongs at a path within a source.
fn class_at(path: &str) -> Option<&str> {
    path.strip_suffix(".class")
        .filter(|name| !name.ends_with("module-info") && !name.starts_with("META-INF/"))
}

/// Opening a pipe could wait for ever, and a device may have no end.
fn open_file(path: &Path) -> Result<File, Error> {
    let unreadable = |cause| Error::unreadable(path.display(), cause);
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(Error::unreadable(path.display(), "it is not a regular file; copy its content to one"));
    }
    File::open(path).map_err(unreadable)
}

fn read_file(path: &Path) -> Result<Found, Error> {
    let (file, place) = (open_file(path)?, path.display().to_string());
    let size = file.metadata().map_err(|cause| Error::unreadable(&place, cause))?.len();
    let bytes = read_declared(file, size).map_err(|cause| Error::unreadable(&place, cause))?;
    Ok(Found { bytes, place })
}

fn check_size(size: u64) -> Result<(), String> {
    if size > MAX_CLASS_SIZE {
        return Err(format!("it has {size} bytes, and a class may have {} MiB", MAX_CLASS_SIZE >> 20));
    }
    Ok(())
}

fn read_declared(reader: impl Read, size: u64) -> Result<Vec<u8>, String> {
    check_size(size)?;
    read_exactly(reader, size)
}

/// Reads what claims to have `size` bytes, and stops as soon as the claim proves false.
fn read_exactly(reader: impl Read, size: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    match reader.take(size + 1).read_to_end(&mut bytes) {
        Ok(read) if read as u64 == size => Ok(bytes),
        Ok(_) => Err(format!("it does not have the {size} bytes that it claims")),
        Err(cause) => Err(format!("reading fails after {} bytes ({cause})", bytes.len())),
    }
}
