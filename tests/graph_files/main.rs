//! Graphs as files: that they read back, and what damaged ones are told.

mod damage;
mod round_trip;
mod verifier;

use std::sync::LazyLock;

use seaway::Input;
use seaway::classpath::ClassPath;

static JAVA_BASE: LazyLock<ClassPath> = LazyLock::new(|| Input::new("jrt:java.base").open().unwrap());
