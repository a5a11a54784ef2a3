//! What can go wrong in finding and reading classes.

use std::fmt::Display;
use std::path::PathBuf;

use seaway_vm::PatternError;

/// Why a class or method cannot be had. A `place` is a file, or an entry in one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("cannot read {place}: {cause}")]
    Unreadable { place: String, cause: String },
    #[error("{place} is not a valid class file: {cause}; fetch or compile it again")]
    Malformed { place: String, cause: String },
    #[error(
        "{place} holds class {found}, where {expected} belongs; \
         name the directory at the root of the packages, or the class file itself"
    )]
    WrongName { place: String, expected: String, found: String },
    #[error(
        "cannot load {class}: its supertype {missing} was not found; add what holds it to the class path"
    )]
    MissingSupertype { class: String, missing: String },
    #[error("cannot load {class} from {place}: {cause}; compile it again together with its supertypes")]
    BadHierarchy { class: String, place: String, cause: String },
    #[error("{} is not the home of a JDK 9 or later: it has no lib/modules", .0.display())]
    NotAJdk(PathBuf),
    #[error("{} has no module {module}; it has {}", .image.display(), .modules.join(", "))]
    NoSuchModule { image: PathBuf, module: String, modules: Vec<String> },
    #[error(
        "{0} holds no class files; name a .class, .jar or .java file, or a directory of compiled classes"
    )]
    NoClasses(String),
    #[error("class {0} was not found")]
    NoSuchClass(String),
    #[error("{0} is abstract or native, so it has no bytecode")]
    NoBytecode(String),
    #[error(transparent)]
    Pattern(#[from] PatternError),
}

impl Error {
    pub(crate) fn unreadable(place: impl Display, cause: impl Display) -> Error {
        Error::Unreadable { place: place.to_string(), cause: cause.to_string() }
    }
}
