//! A JDK's module image, `lib/modules`.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jimage_rs::JImage;
use rustc_hash::FxHashMap;

use super::{Found, class_at};
use crate::Error;

/// The release that a JDK is taken for if it does not say.
const DEFAULT_RELEASE: u32 = 17;

pub(crate) struct Image {
    path: PathBuf,
    image: JImage,
    /// The JDK's feature release, as 17.
    pub(crate) release: u32,
    /// The module of each package. Most compilations need only `java.base`, and never build this.
    modules: OnceLock<Result<FxHashMap<String, String>, Error>>,
}

impl Image {
    pub(crate) fn open(jdk: &Path) -> Result<Image, Error> {
        let path = jdk.join("lib/modules");
        if !path.is_file() {
            return Err(Error::NotAJdk(jdk.to_owned()));
        }
        let image = guarded(&path, || JImage::open(&path))?;
        let release = feature_release(jdk).unwrap_or(DEFAULT_RELEASE);
        Ok(Image { path, image, release, modules: OnceLock::new() })
    }

    pub(crate) fn read(&self, class: &str) -> Result<Option<Found>, Error> {
        if let Some(found) = self.read_from("java.base", class)? {
            return Ok(Some(found));
        }
        let package = class.rsplit_once('/').map_or("", |(package, _)| package);
        self.modules()?.get(package).map_or(Ok(None), |module| self.read_from(module, class))
    }

    pub(crate) fn check_module(&self, module: &str) -> Result<(), Error> {
        if self.read_from(module, "module-info")?.is_some() {
            return Ok(());
        }
        let modules: BTreeSet<String> = self.modules()?.values().cloned().collect();
        Err(Error::NoSuchModule {
            image: self.path.clone(),
            module: module.to_owned(),
            modules: Vec::from_iter(modules),
        })
    }

    pub(crate) fn class_names(&self, module: &str) -> Result<Vec<String>, Error> {
        let resources = guarded(&self.path, || self.image.resource_names())?;
        let paths = resources.iter().filter(|name| name.module == module).map(|name| name.get_full_name().1);
        Ok(paths.filter_map(|path| class_at(&path).map(str::to_owned)).collect())
    }

    pub(crate) fn read_from(&self, module: &str, class: &str) -> Result<Option<Found>, Error> {
        let resource = format!("/{module}/{class}.class");
        let bytes = guarded(&self.path, || self.image.find_resource(&resource))?;
        Ok(bytes.map(|bytes| Found {
            bytes: bytes.into_owned(),
            place: format!("{}!{resource}", self.path.display()),
        }))
    }

    fn modules(&self) -> Result<&FxHashMap<String, String>, Error> {
        let index = || {
            let mut modules = FxHashMap::default();
            for name in guarded(&self.path, || self.image.resource_names())? {
                if name.extension == "class"
                    && !name.parent.is_empty()
                    && !modules.contains_key(&*name.parent)
                {
                    modules.insert(name.parent.into_owned(), name.module.into_owned());
                }
            }
            Ok(modules)
        };
        self.modules.get_or_init(index).as_ref().map_err(Error::clone)
    }
}

/// Runs a step of the image reader, which trusts the offsets in the file and panics if one lies outside it.
fn guarded<T, E: std::fmt::Display>(path: &Path, step: impl FnOnce() -> Result<T, E>) -> Result<T, Error> {
    let cause = match panic::catch_unwind(AssertUnwindSafe(step)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(cause)) => cause.to_string(),
        Err(_) => "the image is truncated or its index is damaged".to_owned(),
    };
    Err(Error::unreadable(path.display(), format_args!("{cause}; reinstall this JDK or choose another")))
}

fn feature_release(jdk: &Path) -> Option<u32> {
    let properties = std::fs::read_to_string(jdk.join("release")).ok()?;
    let version = properties.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""))?;
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
