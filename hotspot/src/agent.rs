//! The agent's sources, and the flags that make a JVM load it.

use std::ffi::OsString;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

macro_rules! sources {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../agent/", $name)))),*] };
}

pub(crate) const SOURCES: &[(&str, &str)] = sources![
    "Agent.java",
    "Bodies.java",
    "Channel.java",
    "Failures.java",
    "Headroom.java",
    "Heap.java",
    "Hierarchy.java",
    "IdTable.java",
    "Installer.java",
    "Jvmci.java",
    "Locator.java",
    "Names.java",
    "Operands.java",
    "Output.java",
    "Pool.java",
    "Session.java",
    "Settings.java",
    "SharedFile.java",
    "States.java",
    "Stress.java",
];

pub(crate) const SERVICE: &str = "jdk.vm.ci.services.JVMCIServiceLocator";
pub(crate) const PROVIDER: &str = "seaway.Locator";

pub(crate) const COMPILE_EXPORTS: [&str; 8] = [
    "java.base/jdk.internal.misc",
    "jdk.internal.vm.ci/jdk.vm.ci.services",
    "jdk.internal.vm.ci/jdk.vm.ci.aarch64",
    "jdk.internal.vm.ci/jdk.vm.ci.code",
    "jdk.internal.vm.ci/jdk.vm.ci.code.site",
    "jdk.internal.vm.ci/jdk.vm.ci.hotspot",
    "jdk.internal.vm.ci/jdk.vm.ci.meta",
    "jdk.internal.vm.ci/jdk.vm.ci.runtime",
];
/// At run time JVMCI opens its other packages by itself.
const RUN_EXPORTS: [&str; 2] = [COMPILE_EXPORTS[0], COMPILE_EXPORTS[1]];

/// On the boot class path the agent has a module to itself, which it can keep away from the top tier.
pub(crate) fn flags(classes: &Path, channels: &[OwnedFd], is_stressed: bool) -> Vec<OsString> {
    let channels: Vec<String> = channels.iter().map(|channel| channel.as_raw_fd().to_string()).collect();
    let mut flags: Vec<OsString> = vec![
        "-XX:+UnlockExperimentalVMOptions".into(),
        "-XX:+UseJVMCICompiler".into(),
        "-XX:+EagerJVMCI".into(),
        "-Djvmci.Compiler=seaway".into(),
        // The source launcher passes our exports on to javac, which would warn of a module that it was not given.
        "--add-modules=jdk.internal.vm.ci".into(),
        format!("-Dseaway.channels={}", channels.join(",")).into(),
        OsString::from_iter(["-Xbootclasspath/a:".as_ref(), classes.as_os_str()]),
    ];
    flags.extend(RUN_EXPORTS.map(|package| format!("--add-exports={package}=ALL-UNNAMED").into()));
    if is_stressed {
        // The VM counts each invalidation against the method, and would give it up in the end.
        flags.extend(
            ["-XX:PerMethodRecompilationCutoff=-1", "-XX:PerBytecodeRecompilationCutoff=-1"].map(Into::into),
        );
    }
    flags
}
