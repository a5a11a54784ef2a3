//! The classes in a JDK's module image, `lib/modules`.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::jimage::Jimage;
use super::{Found, class_at, open_file};
use crate::Error;

/// The release that a JDK is taken for if it does not say.
const DEFAULT_RELEASE: u32 = 17;
/// In bytes, for all of a module's classes. Those of `java.base` take 0.3 MiB.
const MAX_NAMES_SIZE: usize = 256 << 20;

pub(crate) struct Image {
    path: PathBuf,
    image: Jimage,
    /// The JDK's feature release, as 17.
    pub(crate) release: u32,
}

impl Image {
    pub(crate) fn open(jdk: &Path) -> Result<Image, Error> {
        let path = jdk.join("lib/modules");
        if !path.is_file() {
            return Err(Error::NotAJdk(jdk.to_owned()));
        }
        let image = Jimage::open(open_file(&path)?).map_err(|cause| damaged(path.display(), cause))?;
        Ok(Image { path, image, release: feature_release(jdk).unwrap_or(DEFAULT_RELEASE) })
    }

    pub(crate) fn read(&self, class: &str) -> Result<Option<Found>, Error> {
        if let Some(found) = self.read_from("java.base", class)? {
            return Ok(Some(found));
        }
        let package = class.rsplit_once('/').map_or("", |(package, _)| package).replace('/', ".");
        let modules = self.image.modules_of(&package).map_err(|cause| self.damaged(cause))?;
        modules.into_iter().find_map(|module| self.read_from(module, class).transpose()).transpose()
    }

    pub(crate) fn check_module(&self, module: &str) -> Result<(), Error> {
        if self.read_from(module, "module-info")?.is_some() {
            return Ok(());
        }
        let mut modules = BTreeSet::new();
        for resource in self.image.resources() {
            let resource = resource.map_err(|cause| self.damaged(cause))?;
            modules.extend((resource.path() == "module-info.class").then_some(resource.module));
        }
        Err(Error::NoSuchModule {
            image: self.path.clone(),
            module: module.to_owned(),
            modules: modules.into_iter().map(str::to_owned).collect(),
        })
    }

    pub(crate) fn class_names(&self, module: &str) -> Result<Vec<String>, Error> {
        let (mut names, mut size) = (Vec::new(), 0);
        for resource in self.image.resources() {
            let resource = resource.map_err(|cause| self.damaged(cause))?;
            if resource.module == module
                && let Some(name) = class_at(&resource.path())
            {
                size += name.len();
                names.push(name.to_owned());
            }
            if size > MAX_NAMES_SIZE {
                return Err(self.damaged(format_args!("its names take over {} MiB", MAX_NAMES_SIZE >> 20)));
            }
        }
        Ok(names)
    }

    pub(crate) fn read_from(&self, module: &str, class: &str) -> Result<Option<Found>, Error> {
        let path = format!("{class}.class");
        let Some(resource) = self.image.find(module, &path).map_err(|cause| self.damaged(cause))? else {
            return Ok(None);
        };
        let place = format!("{}!/{module}/{path}", self.path.display());
        let bytes = self.image.read(&resource).map_err(|cause| damaged(&place, cause))?;
        Ok(Some(Found { bytes, place }))
    }

    fn damaged(&self, cause: impl Display) -> Error {
        damaged(self.path.display(), cause)
    }
}

fn damaged(place: impl Display, cause: impl Display) -> Error {
    Error::unreadable(place, format_args!("{cause}; reinstall this JDK or choose another"))
}

fn feature_release(jdk: &Path) -> Option<u32> {
    let properties = std::fs::read_to_string(jdk.join("release")).ok()?;
    let version = properties.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""))?;
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
