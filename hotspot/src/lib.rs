//! Runs a compiler as the top-tier JIT of a stock HotSpot 17, 21 or 25.
//!
//! [`Platform::locate`] finds or fetches an AArch64 JVM and [`Platform::run`] launches it. A thin Java agent inside
//! passes each of the VM's requests to a [`Jit`] in this process, answers its questions and installs its code.

mod agent;
mod error;
mod history;
mod host;
mod inquiry;
mod install;
mod jit;
mod launch;
mod live;
mod options;
mod process;
mod report;
mod run;
mod server;
mod shared_file;
mod wire;

pub use error::Error;
#[doc(hidden)]
pub use host::compile_java_with;
pub use host::{
    Finding, Platform, cache_directory, compile_java, debian_package, diagnose, find_jdk_home,
    installed_jdk_home, present_jdk_home,
};
#[doc(hidden)]
pub use jit::AnyReleaseJit;
pub use jit::{Jit, Refusal};
pub use launch::{Finished, Launch};
pub use report::{Compilation, Outcome, QualifiedName, Report, TrapCount};
pub use run::Compiler;
// These serve the `seaway` command, and change with it.
#[doc(hidden)]
pub use {
    host::Home,
    inquiry::inquire,
    report::{DetailedCompilation, DetailedReport},
    server::Served,
};
