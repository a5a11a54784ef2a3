//! A real program, with the JDK's own code compiled by Seaway too.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use seaway::Java;
use tempfile::TempDir;

use crate::suites::{finish, interpreted, java, sources, usual_release};

/// Compiles the agent.
fn javac(classes: &Path) -> Java {
    let packages = ["services", "aarch64", "code", "code.site", "hotspot", "meta", "runtime"];
    let exported = packages.map(|package| format!("jdk.internal.vm.ci/jdk.vm.ci.{package}"));
    let exported = exported.into_iter().chain(["java.base/jdk.internal.misc".into()]);
    // The sources are few, so methods must get hot sooner than usual.
    let words = "-XX:Tier4InvocationThreshold=1000 -XX:Tier4MinInvocationThreshold=200 \
                 -XX:Tier4CompileThreshold=3000 -XX:Tier4LoadFeedback=1000 \
                 -m jdk.compiler/com.sun.tools.javac.Main \
                 -g -proc:none --add-modules jdk.internal.vm.ci -d";
    let mut arguments: Vec<OsString> = words.split(' ').map(Into::into).collect();
    arguments.push(classes.into());
    arguments.extend(exported.map(|package| format!("--add-exports={package}=ALL-UNNAMED").into()));
    let own = sources(&format!("hotspot/agent/{}", usual_release()));
    arguments.extend(sources("hotspot/agent").into_iter().chain(own).map(Into::into));
    java(arguments)
}

fn class_files(classes: &Path) -> BTreeMap<OsString, Vec<u8>> {
    let entries = fs::read_dir(classes.join("seaway")).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn javac_writes_the_same_classes_as_in_the_interpreter() {
    let (ours, theirs) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let report = finish(&javac(ours.path())).report;
    finish(&interpreted(&javac(theirs.path())));
    let (actual, expected) = (class_files(ours.path()), class_files(theirs.path()));
    let differing: Vec<_> = expected.keys().filter(|&name| actual.get(name) != expected.get(name)).collect();
    assert!(differing.is_empty() && actual.len() == expected.len(), "{differing:?} differ");

    let entered = report.compilations.iter().filter(|it| it.entries > Some(0)).map(|it| &it.method);
    let own: BTreeSet<_> =
        entered.filter(|method| method.class.starts_with("com.sun.tools.javac.")).collect();
    assert!(own.len() >= 200, "only {} of javac's methods ran as Seaway's code", own.len());
}
