//! Builds the cases, and runs many in each launch.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use seaway::classpath::ClassPath;
use seaway::hotspot::{Compilation, Outcome, compile_java};
use seaway::{Input, Java, TopTier};
use seaway_fuzzer::{TIER_OPTIONS, assemble};

/// Far more than a launch needs. It only ends a hang.
const TIME_LIMIT: Duration = Duration::from_secs(600);

const OPTIONS: [&str; 10] = [
    "-Xmx32m",
    "-Xmn2m",
    "-Dsun.reflect.inflationThreshold=2147483647",
    "-XX:-CreateCoredumpOnCrash",
    "-XX:-DontCompileHugeMethods",
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=BackgroundCompilation,cases.*::*,false",
    "-XX:CompileCommand=dontinline,cases.Case::*",
    "-XX:CompileCommand=dontinline,cases.*::disturb",
];

struct Built {
    boot: PathBuf,
    java: PathBuf,
    assembled: PathBuf,
}

static BUILT: LazyLock<Built> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let boot = compile_java(&[root.join("program-fuzzer/java/boot/WhiteBox.java")], &[], None).unwrap();
    let files = fs::read_dir(root.join("tests/miscompiles/java")).unwrap();
    let mut sources: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    sources.push(root.join("program-fuzzer/java/harness/Tier.java"));
    sources.sort();
    let java =
        compile_java(&sources, std::slice::from_ref(&boot), None).unwrap_or_else(|error| panic!("{error}"));
    let assembled = Path::new(env!("CARGO_TARGET_TMPDIR")).join("miscompiles");
    for listing in crate::listings::all() {
        assemble(&listing).unwrap().write(&assembled).unwrap();
    }
    Built { boot, java, assembled }
});

/// The classes written in Java, and the assembled ones.
pub(crate) fn classes() -> [ClassPath; 2] {
    let Built { java, assembled, .. } = &*BUILT;
    [(java, assembled), (assembled, java)]
        .map(|(path, other)| Input { class_path: vec![other.clone()], ..Input::new(path) }.open().unwrap())
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    pub collector: &'static str,
    pub stress: Option<u64>,
    pub asserts: bool,
}

/// What a case did in one JVM.
pub(crate) struct Run {
    /// The error says how the JVM ended.
    pub log: Result<String, String>,
    compilations: Vec<Compilation>,
}

impl Run {
    pub(crate) fn compilations_of(&self, method: &str) -> Vec<&Compilation> {
        self.compilations.iter().filter(|it| it.method.name == method).collect()
    }

    /// Checks that the log is the interpreter's, and that it came from our code.
    pub(crate) fn check(&self, expected: &Run, setting: &str) {
        let [log, expected] = [self, expected]
            .map(|run| run.log.as_ref().unwrap_or_else(|ending| panic!("{setting}: {ending}")));
        for Compilation { method, outcome, .. } in &self.compilations {
            assert!(
                !matches!(outcome, Outcome::Bailout(_) | Outcome::Fault(_)),
                "{setting}: {method}: {outcome:?}"
            );
        }
        let mut entry = None;
        for (line, expected) in log.lines().zip(expected.lines()) {
            assert_eq!(line, expected, "{setting}: at {entry:?}");
            let Some((method, bci)) = line.strip_prefix("enter ").and_then(|it| it.split_once(' ')) else {
                continue;
            };
            let compilations = self.compilations_of(method);
            let is_entered =
                compilations.iter().any(|it| it.osr_bci == bci.parse().ok() && it.entries > Some(0));
            assert!(is_entered, "{setting}: {method} was not entered at {bci}: {compilations:#?}");
            entry = Some((method, bci));
        }
        assert_eq!(log.lines().count(), expected.lines().count(), "{setting}");
        assert!(entry.is_some(), "the case compiles nothing");
    }
}

/// Runs cases, named as their tests are. One that ends the JVM does not take the later ones with it.
pub(crate) fn run(
    cases: &[&'static str],
    top_tier: TopTier,
    Setting { collector, stress, asserts }: Setting,
) -> BTreeMap<&'static str, Run> {
    let mut runs = BTreeMap::new();
    while runs.len() < cases.len() {
        let rest = &cases[runs.len()..];
        let directory = tempfile::tempdir().unwrap();
        let mut java = Java::new(arguments(rest, top_tier, collector));
        java.jdk = std::env::var_os("SEAWAY_TEST_JDK").map(PathBuf::from);
        java.launch.directory = Some(directory.path().to_owned());
        (java.launch.capture_output, java.launch.count_entries) = (true, true);
        java.launch.time_limit = Some(TIME_LIMIT);
        (java.top_tier, java.options.verify, java.options.stress) = (top_tier, true, stress);
        java.options.set_asserts(asserts);
        java.only = vec!["cases.*::*".parse().unwrap()];
        let finished = java.run().unwrap();
        for &case in rest {
            let class = class_name(case);
            let log = fs::read_to_string(directory.path().join(format!("{class}.log"))).map_err(|_| {
                let output =
                    String::from_utf8_lossy(&[&finished.stdout[..], &finished.stderr].concat()).into_owned();
                format!("the JVM ended with {}\n{output}", finished.status)
            });
            let is_own = |it: &&Compilation| it.method.class.starts_with(&format!("cases.{class}"));
            let compilations = finished.report.compilations.iter().filter(is_own).cloned().collect();
            if runs.entry(case).or_insert(Run { log, compilations }).log.is_err() {
                break;
            }
        }
    }
    runs
}

fn arguments(cases: &[&str], top_tier: TopTier, collector: &str) -> Vec<String> {
    let Built { boot, java, assembled } = &*BUILT;
    let tier_options = if top_tier == TopTier::None { &[][..] } else { &TIER_OPTIONS };
    let mut arguments: Vec<String> =
        [tier_options, &OPTIONS].concat().into_iter().map(str::to_owned).collect();
    arguments.push(format!("-XX:+Use{collector}GC"));
    arguments.push(format!("-Xbootclasspath/a:{}", boot.display()));
    arguments.push(format!("--class-path={}:{}", java.display(), assembled.display()));
    // A case names a loop by its number, and finds the bci here.
    for method in classes().iter().flat_map(|classes| classes.find(&"cases.*::*".parse().unwrap()).unwrap()) {
        let headers: Vec<_> = method.loop_headers().unwrap().iter().map(ToString::to_string).collect();
        if !headers.is_empty() {
            arguments.push(format!("-D{}.{}={}", method.name().class, method.name().name, headers.join(",")));
        }
    }
    arguments.push("cases.Case".to_owned());
    arguments.extend(cases.iter().map(|case| class_name(case)));
    arguments
}

fn class_name(test: &str) -> String {
    test.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
