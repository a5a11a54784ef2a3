//! Turns what a user names into the sources that are searched, in the order in which a JVM would search them.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{APPLICATION_LAYOUTS, Source};
use crate::Error;

pub(crate) struct Search {
    pub(crate) sources: Vec<Source>,
    /// Manifests may name each other.
    seen: FxHashSet<PathBuf>,
    release: u32,
}

impl Search {
    /// `release` chooses among the versions in a multi-release jar.
    pub(crate) fn new(release: u32) -> Search {
        Search { sources: Vec::new(), seen: FxHashSet::default(), release }
    }

    /// An entry of a class path, where `lib/*` stands for the jars in `lib`.
    pub(crate) fn add_entry(&mut self, path: &Path) -> Result<(), Error> {
        if !path.ends_with("*") || path.exists() {
            return self.add(path);
        }
        jars_in(&path.with_file_name("."))?.iter().try_for_each(|jar| self.add(jar))
    }

    /// A file or directory, and then the libraries that it holds or names.
    pub(crate) fn add(&mut self, path: &Path) -> Result<(), Error> {
        let mut pending = vec![path.to_owned()];
        while let Some(path) = pending.pop() {
            let real = path.canonicalize().map_err(|cause| Error::unreadable(path.display(), cause))?;
            if self.seen.insert(real.clone()) {
                pending.extend(self.open(&path, &real)?.into_iter().rev());
            }
        }
        Ok(())
    }

    /// Gives the further files that it leads to.
    fn open(&mut self, path: &Path, real: &Path) -> Result<Vec<PathBuf>, Error> {
        if let Some(layout) = APPLICATION_LAYOUTS.iter().find(|layout| path.join(layout.classes).is_dir()) {
            self.sources.push(Source::Directory(path.join(layout.classes)));
            let directories = layout.libraries.iter().map(|it| path.join(it)).filter(|it| it.is_dir());
            return Ok(directories.map(|it| jars_in(&it)).collect::<Result<Vec<_>, _>>()?.concat());
        }
        let source = Source::open(path, self.release)?;
        let (mut nested, mut named) = (Vec::new(), Vec::new());
        if let Source::Jar(jar) = &source {
            nested = jar.nested_libraries(self.release)?;
            named = jar.class_path(real.parent().unwrap_or(real));
            // As a JVM does. A class that is needed from one of the others is reported as missing.
            named.retain(|path| path.exists() && Source::open(path, self.release).is_ok());
        }
        self.sources.push(source);
        self.sources.extend(nested.into_iter().map(Source::Jar));
        Ok(named)
    }
}

fn jars_in(directory: &Path) -> Result<Vec<PathBuf>, Error> {
    let directory = directory.components().as_path();
    let paths = fs::read_dir(directory).and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    let mut jars: Vec<PathBuf> = paths.map_err(|cause| Error::unreadable(directory.display(), cause))?;
    jars.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jar")) && path.is_file());
    jars.sort_unstable();
    Ok(jars)
}
