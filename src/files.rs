//! Lists the files that recordings and snapshots are kept in.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The files of a directory that have an extension, sorted by name.
pub(crate) fn with_extension(directory: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(directory)?.map(|entry| Ok(entry?.path()));
    let mut paths: Vec<PathBuf> = paths.collect::<io::Result<_>>()?;
    paths.retain(|path| path.extension().is_some_and(|its| its == extension));
    paths.sort_unstable();
    Ok(paths)
}
