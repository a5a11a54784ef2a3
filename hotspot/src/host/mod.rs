//! What this machine has to offer: JDKs, an emulator and a Java compiler, found or fetched.

mod cache;
mod debian;
mod doctor;
mod emulator;
mod home;
mod javac;
mod jdk;
mod platform;

pub use cache::cache_directory;
pub use debian::debian_package;
pub use doctor::{Finding, diagnose};
pub use home::Home;
pub(crate) use home::{HOME_OPTION, is_home};
pub(crate) use javac::compile_agent;
pub use javac::{compile_java, compile_java_with};
pub use jdk::{find_jdk_home, installed_jdk_home, present_jdk_home};
pub(crate) use platform::JAVA;
pub use platform::Platform;
