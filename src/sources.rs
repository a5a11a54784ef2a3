//! Finds the source of a class, for the page and the remarks.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8};
use seaway_classpath::ClassPath;
use seaway_hotspot::present_jdk_home;
use zip::ZipArchive;

use crate::java_source::Tree;
use crate::{Error, Input, SourceOptions, text_file};

/// Where a project keeps its sources, from its root.
const USUAL_ROOTS: [&str; 4] = ["", "src", "src/main/java", "src/test/java"];
/// As deep as `build/classes/java/main` lies in its project.
const MAX_STEPS_UP: usize = 5;
const MAX_FILE_BYTES: u64 = 16 << 20;

type Lines = Rc<[String]>;

/// Places to look for `.java` files. By default there are none.
#[derive(Default)]
pub struct Sources {
    /// The classes that were compiled from a source file that is the input, whatever they are called.
    inputs: HashMap<String, PathBuf>,
    roots: Vec<PathBuf>,
    /// The JDK's `src.zip`, which is searched last.
    library: Option<PathBuf>,
    encoding: Option<&'static Encoding>,
    archives: RefCell<HashMap<PathBuf, Option<ZipArchive<BufReader<File>>>>>,
    files: RefCell<HashMap<String, Option<Lines>>>,
}

impl Sources {
    /// Searches these directories and archives, the usual places below the working directory, and the JDK's own.
    pub fn new(source_path: &[PathBuf], jdk: Option<&Path>) -> Result<Sources, Error> {
        for root in source_path {
            let action = || Error::doing(format!("read the source path {}", root.display()));
            if !fs::metadata(root).map_err(action())?.is_dir() && open_archive(root).is_none() {
                let remedy = "name the directory at the root of the packages, or an archive of sources";
                return Err(Error::Usage(format!(
                    "{} is no directory, jar or zip; {remedy}",
                    root.display()
                )));
            }
        }
        let usual = USUAL_ROOTS.iter().map(|root| Path::new(".").join(root));
        Ok(Sources {
            roots: source_path.iter().cloned().chain(usual).chain(modules_of(Path::new("."))).collect(),
            library: present_jdk_home(jdk).map(|home| home.join("lib/src.zip")),
            ..Sources::default()
        })
    }

    /// Reads files in the encoding that these options name.
    pub fn read_as(self, options: &SourceOptions) -> Result<Sources, Error> {
        Ok(Sources { encoding: Some(options.encoding()?), ..self })
    }

    /// Also searches an input itself, the project around it, and the `-sources.jar` beside it.
    pub fn near(mut self, input: &Input, classes: &ClassPath) -> Sources {
        if input.is_source() {
            let tree = Tree::around(&input.path, &self.decode(&fs::read(&input.path).unwrap_or_default()));
            for class in classes.classes().unwrap_or_default() {
                let package = class.rsplit_once('.').map_or("", |parts| parts.0);
                let file = classes.source_file(class).and_then(|name| tree.file(package, &name));
                self.inputs.insert(class.clone(), file.unwrap_or_else(|| input.path.clone()));
            }
        }
        let roots = classes.roots().into_iter().skip(input.is_source().into());
        for root in roots.filter_map(|root| std::path::absolute(root).ok()) {
            let stem = root.file_stem().unwrap_or_default().to_string_lossy();
            self.roots.extend([root.with_file_name(format!("{stem}-sources.jar")), root.clone()]);
            let projects = root.ancestors().skip(1).take(MAX_STEPS_UP);
            self.roots.extend(projects.flat_map(|project| USUAL_ROOTS.map(|it| project.join(it))));
        }
        let mut seen = HashSet::new();
        self.roots.retain(|root| seen.insert(root.clone()));
        self
    }

    /// The file that declares a class, or where it would lie below the root of the packages.
    pub(crate) fn path(&self, class: &str) -> PathBuf {
        let relative = path_of(class).unwrap_or_else(|| "Unknown.java".to_owned());
        let found = || self.roots.iter().map(|root| root.join(&relative)).find(|path| path.is_file());
        let path = self.inputs.get(class).cloned().or_else(found);
        path.and_then(|path| std::path::absolute(path).ok()).unwrap_or_else(|| relative.into())
    }

    /// The text of a line of the file that declares a class, counting from 1.
    pub fn line(&self, class: &str, number: u32) -> Option<String> {
        self.lines(class)?.get((number as usize).checked_sub(1)?).cloned()
    }

    fn lines(&self, class: &str) -> Option<Lines> {
        let read = || {
            let bytes = match self.inputs.get(class) {
                Some(path) => read_limited(File::open(path).ok()?)?,
                None => {
                    let path = path_of(class)?;
                    self.roots.iter().chain(&self.library).find_map(|root| self.read(root, &path))?
                }
            };
            Some(self.decode(&bytes).lines().map(str::to_owned).collect())
        };
        self.files.borrow_mut().entry(class.to_owned()).or_insert_with(read).clone()
    }

    fn decode(&self, bytes: &[u8]) -> String {
        text_file::decode(bytes, self.encoding.unwrap_or(UTF_8)).0
    }

    fn read(&self, root: &Path, path: &str) -> Option<Vec<u8>> {
        if !root.is_file() {
            return read_limited(File::open(root.join(path)).ok()?);
        }
        let mut archives = self.archives.borrow_mut();
        let archive = archives.entry(root.to_owned()).or_insert_with(|| open_archive(root)).as_mut()?;
        // The JDK's archive has a directory for each module.
        let is_it = |entry: &str| {
            entry == path || entry.split_once('/').is_some_and(|it| it.0.contains('.') && it.1 == path)
        };
        let entry = archive.file_names().flatten().find(|entry| is_it(entry))?.to_string();
        read_limited(archive.by_name(&entry).ok()?)
    }
}

/// The sources of each module of a project, as Maven and Gradle lay them out.
fn modules_of(project: &Path) -> Vec<PathBuf> {
    let modules = fs::read_dir(project).into_iter().flatten().flatten();
    let mut roots: Vec<PathBuf> =
        modules.map(|it| it.path().join("src/main/java")).filter(|it| it.is_dir()).collect();
    roots.sort_unstable();
    roots
}

/// As `java/util/Map.java` for `java.util.Map$Entry`. A name cannot lead out of the root.
fn path_of(class: &str) -> Option<String> {
    let outermost = class.split('$').next()?;
    let is_plain = |part: &str| !part.is_empty() && !part.contains(['/', '\\', ':']);
    outermost.split('.').all(is_plain).then(|| outermost.replace('.', "/") + ".java")
}

fn open_archive(path: &Path) -> Option<ZipArchive<BufReader<File>>> {
    ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()
}

fn read_limited(reader: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_name_stays_inside_its_root() {
        assert_eq!(path_of("java.util.Map$Entry").as_deref(), Some("java/util/Map.java"));
        assert_eq!([".a.B", "a...B", "/a", "$"].map(path_of), [None, None, None, None]);
    }
}
