//! Compiles a `.java` file together with the sources around it that it uses.
//!
//! javac is given copies in UTF-8, since it refuses a byte order mark, and only of the files whose names occur in the
//! code. So the cache's key covers all that javac reads, and a file in a large directory costs no walk of it.

mod names;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use seaway_classpath::ClassPath;
use seaway_hotspot::{self as hotspot, compile_java_with};

use crate::{Error, text_file};
use names::Names;

/// How Java sources are read and compiled.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SourceOptions {
    /// As javac's `--release`. The default is that of the JDK.
    pub release: Option<u32>,
    /// As `ISO-8859-1`, for files that have no byte order mark. The default is UTF-8.
    pub encoding: Option<String>,
}

impl SourceOptions {
    pub(crate) fn encoding(&self) -> Result<&'static Encoding, Error> {
        let Some(label) = &self.encoding else { return Ok(UTF_8) };
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Error::Usage(format!(
                "`{label}` is no encoding that Seaway knows; give one such as \
                 ISO-8859-1, windows-1252, Shift_JIS or GBK"
            ))
        })
    }
}

/// The directories of packages around one source file.
pub(crate) struct Tree {
    package: String,
    directory: PathBuf,
    /// `None` unless the file lies where its package says.
    root: Option<PathBuf>,
}

impl Tree {
    pub(crate) fn around(file: &Path, text: &str) -> Tree {
        let package = Names::of(text).package().to_owned();
        let directory = file.with_file_name(".").canonicalize().unwrap_or_default();
        let depth = package.split_terminator('.').count();
        let root =
            directory.ancestors().nth(depth).filter(|_| directory.ends_with(package.replace('.', "/")));
        Tree { root: root.map(Path::to_owned), package, directory }
    }

    pub(crate) fn file(&self, package: &str, name: &str) -> Option<PathBuf> {
        let file = match &self.root {
            _ if package == self.package => self.directory.join(name),
            root => root.as_ref()?.join(relative_path(package, name)),
        };
        file.is_file().then_some(file)
    }
}

fn relative_path(package: &str, name: &str) -> PathBuf {
    package.split('.').chain([name]).collect()
}

/// Gives the directory of the classes. A class that `libraries` has is taken from there, and not from its source.
pub(crate) fn compile(
    file: &Path,
    libraries: &ClassPath,
    jdk: Option<&Path>,
    options: &SourceOptions,
) -> Result<PathBuf, Error> {
    let encoding = options.encoding()?;
    let bytes = fs::read(file).map_err(Error::doing(format_args!("read {}", file.display())))?;
    let text = text_file::decode_strictly(&bytes, encoding).map_err(|problem| {
        Error::Failed(format!("{}: {problem}; name its encoding with --encoding", file.display()))
    })?;
    let scratch = tempfile::tempdir().map_err(Error::doing("make a temporary directory"))?;
    let (copy, source_path) = (
        scratch.path().join("input").join(file.file_name().unwrap_or_default()).with_extension("java"),
        scratch.path().join("sources"),
    );
    write(&copy, text.as_bytes())?;
    let mut originals = vec![(copy.clone(), file.to_owned())];
    for (relative, (original, bytes)) in neighbours(file, text, libraries, encoding) {
        write(&source_path.join(&relative), &bytes)?;
        originals.push((source_path.join(relative), original));
    }
    let source_path = (originals.len() > 1).then_some(source_path.as_path());
    let class_path = libraries.for_jvm(scratch.path())?;
    compile_java_with(&[copy], &class_path, jdk, options.release, source_path).map_err(|error| match error {
        hotspot::Error::Javac(message) => {
            let restore = |message: String, (copy, original): &(PathBuf, PathBuf)| {
                message.replace(&*copy.to_string_lossy(), &original.to_string_lossy())
            };
            hotspot::Error::Javac(originals.iter().fold(message, restore)).into()
        }
        other => other.into(),
    })
}

/// The file and the content of each source that the code may use, by its path below the root of the packages.
fn neighbours(
    file: &Path,
    text: String,
    libraries: &ClassPath,
    encoding: &'static Encoding,
) -> BTreeMap<PathBuf, (PathBuf, Vec<u8>)> {
    let tree = Tree::around(file, &text);
    let own = tree.directory.join(file.file_name().unwrap_or_default());
    let (mut found, mut pending) = (BTreeMap::new(), vec![text]);
    while let Some(text) = pending.pop() {
        for (package, class) in Names::of(&text).candidates() {
            let name = format!("{class}.java");
            let relative = relative_path(package, &name);
            let is_new = |path: &PathBuf| *path != own && !found.contains_key(&relative);
            let Some(path) = tree.file(package, &name).filter(is_new) else { continue };
            if libraries.methods(format!("{package}.{class}").trim_start_matches('.')).is_ok() {
                continue;
            }
            // What cannot be read or decoded may not be needed, and javac says so if it is.
            let Ok(bytes) = fs::read(&path) else { continue };
            let text = text_file::decode_strictly(&bytes, encoding).ok();
            found.insert(relative, (path, text.clone().map_or(bytes, String::into_bytes)));
            pending.extend(text);
        }
    }
    found
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    written.map_err(Error::doing(format_args!("write {}", path.display())))
}
