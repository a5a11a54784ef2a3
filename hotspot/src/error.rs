//! Why a JVM could not be found, prepared or run.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

/// Each message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: io::Error },
    #[error("cannot use the JDK at {}: {problem}", home.display())]
    UnusableJdk { home: PathBuf, problem: String },
    #[error("{problem}. {remedy}")]
    Missing { problem: String, remedy: String },
    #[error("javac failed:\n{0}")]
    Javac(String),
    #[error("Seaway cannot serve this JVM: {0}")]
    Unservable(String),
    #[error("the JVM was stopped after its time limit of {0:?}")]
    TimedOut(Duration),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Says what an I/O operation was for.
pub(crate) trait Doing<T> {
    /// The action completes the sentence "cannot ...".
    fn doing(self, action: impl std::fmt::Display) -> Result<T>;
}

impl<T, E: Into<io::Error>> Doing<T> for std::result::Result<T, E> {
    fn doing(self, action: impl std::fmt::Display) -> Result<T> {
        self.map_err(|cause| Error::Io { action: action.to_string(), cause: cause.into() })
    }
}
