//! The agent's sources, and the flags that make a JVM load it.

use std::ffi::OsString;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

macro_rules! sources {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../agent/", $name)))),*] };
}

const COMMON_SOURCES: &[(&str, &str)] = sources![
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
    "Wire.java",
];

/// The files, by path, of the agent for a release.
pub(crate) fn sources(release: u32) -> Vec<(&'static str, &'static str)> {
    let own: &[_] = match release {
        ..21 => sources!["17/Release.java"],
        21..25 => sources!["21/Release.java", "LaterRelease.java", "FieldStatus.java"],
        _ => sources!["25/Release.java", "LaterRelease.java", "FieldStatus.java"],
    };
    [COMMON_SOURCES, own].concat()
}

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
pub(crate) fn flags(release: u32, classes: &Path, channels: &[OwnedFd], is_stressed: bool) -> Vec<OsString> {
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
    if release >= 21 {
        // Otherwise a compiler thread generates the VM's routines, and may do so after JVMCI has read their addresses.
        flags.extend(["-XX:+UnlockDiagnosticVMOptions", "-XX:-DelayCompilerStubsGeneration"].map(Into::into));
        // A JDK that comes with Graal would prefer it.
        flags.push("-XX:-UseJVMCINativeLibrary".into());
    }
    if is_stressed {
        // The VM counts each invalidation against the method, and would give it up in the end.
        flags.extend(
            ["-XX:PerMethodRecompilationCutoff=-1", "-XX:PerBytecodeRecompilationCutoff=-1"].map(Into::into),
        );
    }
    flags
}
