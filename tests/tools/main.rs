//! Seaway as the `java` of other tools: a home, the JVMs that a JVM starts, and the ways in which programs are deployed.

/// Makes a test for JDK 17 and one for JDK 25 of each function, which takes the release.
macro_rules! on_17_and_25 {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn on_17() {
                super::$name(17);
            }

            #[test]
            fn on_25() {
                super::$name(25);
            }
        }
    )*};
}

mod builds;
mod children;
mod deployments;
mod directory;
mod options;
mod processes;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use seaway::hotspot::{Report, compile_java};
use tempfile::TempDir;

/// What `shop.Work` prints first.
static RESULT: LazyLock<i32> =
    LazyLock::new(|| (0..50_000).fold(0i32, |value, _| value.wrapping_mul(31).wrapping_add(7)));
/// The module `shop`, which serves as a class path too.
static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    let names = ["module-info", "shop/Harness", "shop/Probe", "shop/Server", "shop/Work"];
    compile_java(&names.map(|name| fixture("java").join(name).with_extension("java")), &[], None).unwrap()
});
/// With these, each JVM leaves the evidence that Seaway's code ran in it.
const COUNTED: &str = "--strict --only 'shop.*' --count-entries --report 'reports/jvm %p.json'";
/// The JDK's tools start sooner so under emulation.
const QUICK_TOOL: &str = "-J-XX:TieredStopAtLevel=1";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tools").join(name)
}

/// A working directory with a home in it.
struct Site {
    directory: TempDir,
    home: PathBuf,
}

impl Site {
    fn new(release: u32) -> Site {
        Site::named("home", release.to_string())
    }

    fn named(name: &str, jdk: impl AsRef<OsStr>) -> Site {
        let directory = TempDir::new().unwrap();
        let site = Site { home: directory.path().canonicalize().unwrap().join(name), directory };
        fs::create_dir(site.path("reports")).unwrap();
        run(0, site.seaway().args(["home", name, "--jdk"]).arg(jdk));
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.directory).env("SEAWAY_OPTIONS", COUNTED);
        command.env_remove("JAVA_TOOL_OPTIONS").env_remove("JDK_JAVA_OPTIONS");
        command
    }

    fn seaway(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_seaway"))
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = self.command(self.home.join("bin").join(name));
        command.arg(if name == "java" { "-Xbatch" } else { QUICK_TOOL });
        command
    }

    /// The home's `java`, with the fixtures as its class path.
    fn java(&self) -> Command {
        let mut command = self.tool("java");
        command.arg("-cp").arg(&*CLASSES);
        command
    }

    /// Those that have been written since the last call.
    fn take_reports(&self) -> Vec<Report> {
        let take = |entry: std::io::Result<fs::DirEntry>| {
            let path = entry.unwrap().path();
            let report = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            fs::remove_file(path).unwrap();
            report
        };
        self.path("reports").read_dir().unwrap().map(take).collect()
    }

    /// In how many JVMs since the last call Seaway's code for `shop.Work` has run.
    fn jvms_that_worked(&self) -> usize {
        self.take_reports().iter().filter(|report| has_entered(report, "step")).count()
    }
}

fn has_entered(report: &Report, method: &str) -> bool {
    report.compilations.iter().any(|it| it.method.name == method && it.entries > Some(0))
}

struct Ran {
    stdout: String,
    stderr: String,
}

/// Runs a command that must end with this status, given as a shell would.
#[track_caller]
fn run(status: i32, command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(shell_status(output.status), status, "{command:?}\n{stdout}{stderr}");
    Ran { stdout, stderr }
}

fn shell_status(status: std::process::ExitStatus) -> i32 {
    use std::os::unix::process::ExitStatusExt;
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
