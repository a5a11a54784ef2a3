//! The agent's sources, and the flags that make a JVM load it.

use std::ffi::OsString;
use std::path::Path;

macro_rules! sources {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../agent/", $name)))),*] };
}

const COMMON_SOURCES: &[(&str, &str)] = sources![
    "Agent.java",
    "Bodies.java",
    "Channel.java",
    "Exporter.java",
    "Failures.java",
    "Headroom.java",
    "Heap.java",
    "Hierarchy.java",
    "IdTable.java",
    "Inheritance.java",
    "Installer.java",
    "Jvmci.java",
    "Lifeline.java",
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

/// The name of the agent's jar. A directory on the boot class path would rule out archives of classes.
pub(crate) const JAR: &str = "seaway-agent.jar";
/// It tells the agent of its descriptors, as `Inheritance.java` describes. An option would pass to children.
pub(crate) const VARIABLE: &str = "SEAWAY_AGENT";

pub(crate) const CHOICE: &str = "-Djvmci.Compiler=seaway";
const BOOT_PATH: &str = "-Xbootclasspath/a:";
const FLAGS: [&str; 5] = [
    "-XX:+UseJVMCICompiler",
    "-XX:+EagerJVMCI",
    CHOICE,
    // The source launcher passes our export on to javac, which would warn of a module that it was not given.
    "--add-modules=jdk.internal.vm.ci",
    // The locator's superclass is here. It gains the other packages by itself.
    "--add-exports=jdk.internal.vm.ci/jdk.vm.ci.services=ALL-UNNAMED",
];
const LATER_FLAGS: [&str; 2] = [
    // Otherwise a compiler thread generates the VM's routines, and may do so after JVMCI has read their addresses.
    "-XX:-DelayCompilerStubsGeneration",
    // A JDK that comes with Graal would prefer it.
    "-XX:-UseJVMCINativeLibrary",
];

/// The VM raises C1's thresholds with the length of its queue, which `-Xbatch` keeps short for C2. But a compile thread
/// never waits, so the agent's own methods pile up there, and timing would decide what a program has compiled.
pub(crate) const STEADY_THRESHOLDS: &str = "-XX:Tier3LoadFeedback=1000000";

/// A JVM that writes an archive of classes needs the paths and modules of one that has the agent, but cannot run it.
pub(crate) const DORMANT: [&str; 3] = ["-XX:-UseJVMCICompiler", "-XX:-EagerJVMCI", "-XX:-EnableJVMCI"];

/// On the boot class path the agent has a module to itself, which it can keep away from the top tier.
pub(crate) fn flags(release: u32, jar: &Path, is_stressed: bool) -> Vec<OsString> {
    let mut flags: Vec<OsString> = vec!["-XX:+UnlockExperimentalVMOptions".into()];
    flags.extend(FLAGS.map(Into::into));
    flags.push(OsString::from_iter([BOOT_PATH.as_ref(), jar.as_os_str()]));
    if release >= 21 {
        flags.push("-XX:+UnlockDiagnosticVMOptions".into());
        flags.extend(LATER_FLAGS.map(Into::into));
    }
    if is_stressed {
        // The VM counts each invalidation against the method, and would give it up in the end.
        flags.extend(
            ["-XX:PerMethodRecompilationCutoff=-1", "-XX:PerBytecodeRecompilationCutoff=-1"].map(Into::into),
        );
    }
    flags
}

/// Whether an option is one of those that load the agent. Those that only unlock others may be the user's too.
pub(crate) fn is_own_flag(option: &str) -> bool {
    let is_jar = |path| Path::new(path).ends_with(JAR);
    FLAGS.contains(&option)
        || LATER_FLAGS.contains(&option)
        || option == STEADY_THRESHOLDS
        || option.strip_prefix(BOOT_PATH).is_some_and(is_jar)
}
