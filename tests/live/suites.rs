//! Launches suites of Java cases, and holds their output and the compiler's report against what is expected.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use seaway::hotspot::{Compilation, Finished, Launch, Report, compile_java};
use seaway::{Error, Java, TopTier};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Only a hang should reach it.
const TIME_LIMIT: Duration = Duration::from_secs(900);
/// The rest of the JDK is left to C1, which is quicker.
const COMPILED: [&str; 3] = ["live.*::*", "java.util.concurrent.*::*", "java.lang.ref.Reference::get"];
const FLAGS: [&str; 9] = [
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+WhiteBoxAPI",
    // The VM would print a warning for each white-box method that the fixtures leave out.
    "-XX:-DisplayVMOutput",
    // Later releases warn on standard output if no class archive suits the flags.
    "-Xlog:disable",
    "-XX:-RestrictReservedStack",
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:+UseG1GC",
    "-Xmx64m",
    "-Xmn4m",
];

static BOOT_CLASSES: LazyLock<PathBuf> = LazyLock::new(|| compile("tests/live/boot", &[], 17));
pub(crate) static CLASSES: LazyLock<PathBuf> =
    LazyLock::new(|| compile("tests/live/java", std::slice::from_ref(&BOOT_CLASSES), 17));

pub(crate) fn compile(directory: &str, class_path: &[PathBuf], release: u32) -> PathBuf {
    compile_java(&sources(directory), class_path, Some(&jdk(release)))
        .unwrap_or_else(|error| panic!("{error}"))
}

/// The fixtures that a release can run.
fn class_path(release: u32) -> OsString {
    let shared = [BOOT_CLASSES.clone(), CLASSES.clone()];
    let later = [21, 25].into_iter().filter(|&first| first <= release);
    let later = later.map(|first| compile(&format!("tests/live/java{first}"), &shared, first));
    env::join_paths([CLASSES.clone()].into_iter().chain(later)).unwrap()
}

/// The release of the tests that name none.
pub(crate) fn usual_release() -> u32 {
    env::var("SEAWAY_TEST_JDK")
        .map_or(17, |release| release.parse().expect("SEAWAY_TEST_JDK is 17, 21 or 25"))
}

fn jdk(release: u32) -> PathBuf {
    release.to_string().into()
}

/// The Java files in one of the project's directories.
pub(crate) fn sources(directory: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(directory)).unwrap();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension() == Some("java".as_ref()));
    files.sort();
    files
}

/// A strict run with its output captured and its entries counted.
pub(crate) fn java(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Java {
    let launch = Launch {
        capture_output: true,
        count_entries: true,
        time_limit: Some(TIME_LIMIT),
        directory: Some(env!("CARGO_TARGET_TMPDIR").into()),
        ..Launch::new(arguments)
    };
    Java { launch, jdk: Some(jdk(usual_release())), strict: true, ..Java::default() }
}

/// A run of one of the fixtures, with the white-box interface. The flags override the usual ones.
pub(crate) fn fixture(flags: &[&str], main_and_arguments: &[&str]) -> Java {
    fixture_on(usual_release(), flags, main_and_arguments)
}

pub(crate) fn fixture_on(release: u32, flags: &[&str], main_and_arguments: &[&str]) -> Java {
    let mut boot_path = OsString::from("-Xbootclasspath/a:");
    boot_path.push(&*BOOT_CLASSES);
    let words = FLAGS.iter().chain(flags).chain(main_and_arguments).map(OsString::from);
    let arguments = [boot_path, "-cp".into(), class_path(release)].into_iter().chain(words);
    let only = COMPILED.map(|pattern| pattern.parse().unwrap());
    Java { only: only.into(), jdk: Some(jdk(release)), ..java(arguments) }
}

/// The flag that makes `live.Watched` a Java agent, through a jar that is written into the directory.
pub(crate) fn java_agent(directory: &Path) -> String {
    let path = directory.join("agent.jar");
    let mut jar = ZipWriter::new(File::create(&path).unwrap());
    jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default()).unwrap();
    jar.write_all(b"Premain-Class: live.Watched\nCan-Redefine-Classes: true\n").unwrap();
    jar.finish().unwrap();
    format!("-javaagent:{}", path.display())
}

/// The same run under `-Xint`.
pub(crate) fn interpreted(java: &Java) -> Java {
    Java { top_tier: TopTier::None, ..java.clone() }
}

/// Runs a program that must succeed.
#[track_caller]
pub(crate) fn finish(java: &Java) -> Finished {
    let finished = java.run().unwrap_or_else(|error: Error| panic!("{error}"));
    let Finished { status, stdout, stderr, .. } = &finished;
    assert!(status.success(), "{:?} ended with {status}\n{}{}", java.top_tier, text(stdout), text(stderr));
    finished
}

pub(crate) fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

/// The compilations of `pkg.Class::name` whose code ran.
pub(crate) fn entered<'a>(report: &'a Report, method: &'a str) -> impl Iterator<Item = &'a Compilation> {
    let (class, name) = method.split_once("::").unwrap();
    let compilations = report.compilations.iter().filter(|it| it.entries > Some(0));
    compilations.filter(move |it| it.method.class == class && it.method.name == name)
}

/// The names of the reasons for which a method's code trapped, once for each trap.
pub(crate) fn traps(report: &Report, method: &str) -> Vec<&'static str> {
    let sites = entered(report, method).flat_map(|it| &it.traps);
    sites.flat_map(|site| std::iter::repeat_n(site.reason.name(), site.count as usize)).collect()
}

/// Some classes of cases. The interpreter runs them once, for all the tests that share this value.
pub(crate) struct Suites {
    names: &'static [&'static str],
    /// What the cases need, in the interpreter too.
    flags: &'static [&'static str],
    release: Option<u32>,
    expected: OnceLock<String>,
}

impl Suites {
    pub(crate) const fn new(names: &'static [&'static str]) -> Suites {
        Suites::with_flags(names, &[])
    }

    pub(crate) const fn with_flags(names: &'static [&'static str], flags: &'static [&'static str]) -> Suites {
        Suites { names, flags, release: None, expected: OnceLock::new() }
    }

    pub(crate) const fn on(mut self, release: u32) -> Suites {
        self.release = Some(release);
        self
    }

    pub(crate) fn release(&self) -> u32 {
        self.release.unwrap_or_else(usual_release)
    }

    /// The flags override the usual ones.
    pub(crate) fn java(&self, flags: &[&str]) -> Java {
        fixture_on(self.release(), &[self.flags, flags].concat(), &[&["live.Cases"], self.names].concat())
    }

    #[track_caller]
    pub(crate) fn check(&self, java: &Java) -> Finished {
        let oracle = || text(&finish(&interpreted(&self.java(&[]))).stdout).to_owned();
        let finished = finish(java);
        assert_agrees(&finished, self.expected.get_or_init(oracle));
        finished
    }
}

/// The cases printed what they did in the interpreter, and each method that they expect was entered.
#[track_caller]
pub(crate) fn assert_agrees(finished: &Finished, expected: &str) {
    let actual = text(&finished.stdout);
    let lacking = |text: &str, other: &str| -> String {
        let lines = text.lines().filter(|line| !other.lines().any(|it| it == *line));
        lines.flat_map(|line| [line, "\n"]).collect()
    };
    assert!(
        actual == expected,
        "only Seaway printed:\n{}\nonly the interpreter printed:\n{}",
        lacking(actual, expected),
        lacking(expected, actual)
    );

    let wanted = actual.lines().filter_map(|line| match line.split_once(' ')? {
        ("expects", method) => Some((method, false)),
        ("expects-osr", method) => Some((method, true)),
        _ => None,
    });
    let (ran, missed): (Vec<_>, Vec<_>) = wanted.partition(|&(method, is_osr)| {
        entered(&finished.report, method).any(|it| it.osr_bci.is_some() == is_osr)
    });
    assert!(missed.is_empty() && !ran.is_empty(), "Seaway's code never ran for (method, OSR): {missed:#?}");
}
