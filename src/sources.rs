//! Finds the source of a class, for the page and the remarks.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use seaway_classpath::ClassPath;
use seaway_hotspot::present_jdk_home;
use zip::ZipArchive;

use crate::{Error, Input};

/// Where a project keeps its sources, from its root.
const USUAL_ROOTS: [&str; 4] = ["", "src", "src/main/java", "src/test/java"];
/// As deep as `build/classes/java/main` lies in its project.
const MAX_STEPS_UP: usize = 5;
const MAX_FILE_BYTES: u64 = 16 << 20;

type Lines = Rc<[String]>;

/// Places to look for `.java` files. By default there are none.
#[derive(Default)]
pub struct Sources {
    /// The classes of a source file that is the input, whatever they are called.
    inputs: HashMap<String, PathBuf>,
    roots: Vec<PathBuf>,
    /// The JDK's `src.zip`, which is searched last.
    library: Option<PathBuf>,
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
            roots: source_path.iter().cloned().chain(usual).collect(),
            library: present_jdk_home(jdk).map(|home| home.join("lib/src.zip")),
            ..Sources::default()
        })
    }

    /// Also searches an input itself, the project around it, and the `-sources.jar` beside it.
    pub fn near(mut self, input: &Input, classes: &ClassPath) -> Sources {
        if input.path.extension().is_some_and(|extension| extension == "java") {
            let names = classes.classes().unwrap_or_default().iter();
            self.inputs.extend(names.map(|class| (class.clone(), input.path.clone())));
            return self;
        }
        for root in classes.roots().iter().filter_map(|root| std::path::absolute(root).ok()) {
            let stem = root.file_stem().unwrap_or_default().to_string_lossy();
            self.roots.extend([root.with_file_name(format!("{stem}-sources.jar")), root.clone()]);
            let projects = root.ancestors().skip(1).take(MAX_STEPS_UP);
            self.roots.extend(projects.flat_map(|project| USUAL_ROOTS.map(|it| project.join(it))));
        }
        self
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
            Some(String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect())
        };
        self.files.borrow_mut().entry(class.to_owned()).or_insert_with(read).clone()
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
