//! Why a piece of work could not be done.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use seaway_hotspot::Finished;
use seaway_vm::recording::RecordingError;

use crate::{FailureKind, Uncompiled};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What was asked for makes no sense.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Classes(#[from] seaway_classpath::Error),
    #[error(transparent)]
    Jvm(#[from] seaway_hotspot::Error),
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: io::Error },
    #[error("cannot replay {}: {cause}", path.display())]
    Recording { path: PathBuf, cause: RecordingError },
    #[error("cannot compile {0}")]
    Uncompiled(Uncompiled),
    /// A strict run met bailouts or faults. The JVM has run to its end all the same.
    #[error("the run was strict, and these did not compile:\n  {}", failures.join("\n  "))]
    Strict { failures: Vec<String>, finished: Box<Finished> },
    /// The work was done, and its result is not what it should be.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// Whether the remedy is to ask differently.
    pub fn is_usage(&self) -> bool {
        match self {
            Error::Usage(_) | Error::Classes(seaway_classpath::Error::Pattern(_)) => true,
            Error::Uncompiled(uncompiled) => {
                uncompiled.failure.kind == FailureKind::BadBci
                    || uncompiled.failure.reason == "osr-stack-not-empty"
            }
            _ => false,
        }
    }

    /// For `map_err`. The action completes the sentence "cannot ...".
    pub fn doing(action: impl Display) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io { action: action.to_string(), cause }
    }
}
