//! The user's cache directory.
//!
//! It holds programs that we run, so only its owner may reach it. An entry is built beside its final name under a
//! lock and then renamed: one that exists is complete, and what an interrupted build left is discarded by the next.

use std::env;
use std::fs::{self, DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::{Doing, Error, Result};

pub(super) struct Cache {
    pub(super) root: PathBuf,
}

/// Where Seaway keeps what it has fetched or built. Only its owner can reach it.
pub fn cache_directory() -> Result<PathBuf> {
    Cache::open().map(|cache| cache.root)
}

impl Cache {
    pub(super) fn open() -> Result<Cache> {
        // With no HOME, as in a child whose environment was cleared, the user's account names the directory.
        let bases =
            [env::var_os("XDG_CACHE_HOME").map(PathBuf::from), env::home_dir().map(|it| it.join(".cache"))];
        let base = bases.into_iter().flatten().find(|path| path.is_absolute());
        let base = base.ok_or_else(|| Error::Missing {
            problem: "there is no cache directory".into(),
            remedy: "Set XDG_CACHE_HOME or HOME to an absolute path".into(),
        })?;
        Cache::at(base.join("seaway"))
    }

    fn at(root: PathBuf) -> Result<Cache> {
        let action = format!("use {} as the cache (XDG_CACHE_HOME moves it)", root.display());
        DirBuilder::new().recursive(true).mode(0o700).create(&root).doing(&action)?;
        let metadata = fs::metadata(&root).doing(&action)?;
        if metadata.uid() != rustix::process::geteuid().as_raw() {
            return Err(Error::Missing {
                problem: format!("the cache {} belongs to another user", root.display()),
                remedy: "Set XDG_CACHE_HOME to a directory of your own".into(),
            });
        }
        if metadata.mode() & 0o022 != 0 && fs::read_dir(&root).doing(&action)?.next().is_some() {
            return Err(Error::Missing {
                problem: format!("other users could have put programs into the cache {}", root.display()),
                remedy: "Remove it, and Seaway will make a private one".into(),
            });
        }
        if metadata.mode() & 0o077 != 0 {
            fs::set_permissions(&root, Permissions::from_mode(0o700)).doing(&action)?;
        }
        Ok(Cache { root })
    }

    pub(super) fn existing(&self, name: &str) -> Option<PathBuf> {
        Some(self.root.join(name)).filter(|entry| entry.is_dir())
    }

    /// An entry's directory. If it is absent, `build` fills an empty one that will be moved into its place.
    pub(super) fn entry(&self, name: &str, build: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        if let Some(entry) = self.existing(name) {
            return Ok(entry);
        }
        let [entry, staging, lock_path] =
            ["", ".partial", ".lock"].map(|suffix| self.root.join(format!("{name}{suffix}")));
        let action = format!("create {}", entry.display());
        let lock = File::create(&lock_path).doing(&action)?;
        lock.lock().doing(&action)?;
        if !entry.is_dir() {
            if staging.exists() {
                fs::remove_dir_all(&staging).doing(&action)?;
            }
            fs::create_dir(&staging).doing(&action)?;
            if let Err(error) = build(&staging) {
                // The build's own error matters more, and the next attempt cleans up too.
                let _ = fs::remove_dir_all(&staging);
                return Err(error);
            }
            fs::rename(&staging, &entry).doing(&action)?;
        }
        // Whoever still waits on this file will find the entry, and may have removed the file already.
        let _ = fs::remove_file(lock_path);
        Ok(entry)
    }
}

/// Names an entry by all that went into it.
#[derive(Default)]
pub(super) struct Key(Sha256);

impl Key {
    pub(super) fn add(&mut self, part: impl AsRef<[u8]>) {
        self.0.update(part.as_ref().len().to_le_bytes());
        self.0.update(part);
    }

    pub(super) fn name(self, prefix: &str) -> String {
        let digits: String = self.0.finalize()[..12].iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{prefix}-{digits}")
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    #[test]
    fn concurrent_launches_build_once_over_an_interrupted_build() {
        let directory = tempfile::tempdir().unwrap();
        let cache = Cache::at(directory.path().join("seaway")).unwrap();
        fs::create_dir_all(cache.root.join("tool.partial/debris")).unwrap();
        let builds = AtomicU32::new(0);
        let build = |staging: &Path| {
            builds.fetch_add(1, Ordering::Relaxed);
            fs::write(staging.join("file"), "").doing("write")
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert!(cache.entry("tool", build).unwrap().join("file").exists()));
            }
        });
        assert_eq!(builds.into_inner(), 1);
        assert!(!cache.root.join("tool/debris").exists());
        assert_eq!(fs::metadata(&cache.root).unwrap().mode() & 0o777, 0o700);
    }

    #[test]
    fn what_others_could_have_planted_is_not_used() {
        let directory = tempfile::tempdir().unwrap();
        fs::create_dir(directory.path().join("qemu")).unwrap();
        fs::set_permissions(directory.path(), Permissions::from_mode(0o777)).unwrap();
        let error = Cache::at(directory.path().into()).err().expect("it is refused");
        assert!(error.to_string().contains("other users could have put"), "{error}");
    }
}
