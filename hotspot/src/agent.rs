//! The agent's sources, and what a JVM needs to load it.

pub(crate) const SOURCES: [(&str, &str); 0] = [];
pub(crate) const SERVICE: &str = "jdk.vm.ci.services.JVMCIServiceLocator";
pub(crate) const PROVIDER: &str = "seaway.Agent";
pub(crate) const COMPILE_EXPORTS: [&str; 0] = [];
