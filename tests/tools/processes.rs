//! The process that a home's `java` starts is the JVM, and its compiler can be asked, killed or left behind.

use std::fs;
use std::io::{BufRead, BufReader, read_to_string};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::{CLASSES, RESULT, Ran, Site, assert_has, run, shell_status};

on_17_and_25!(
    a_running_jvm_answers_the_tools_of_the_jdk_and_seaway_stats,
    a_killed_jvm_leaves_no_compiler,
    a_jvm_finishes_without_its_compiler,
);

/// A `shop.Server` that has done its first work. It ends with its input, should a test fail.
struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    /// As the JVM gives it.
    pid: String,
}

impl Server {
    fn start(java: &mut Command) -> Server {
        java.arg("shop.Server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = java.spawn().unwrap();
        let (mut output, mut pid) = (BufReader::new(process.stdout.take().unwrap()), String::new());
        output.read_line(&mut pid).unwrap();
        Server { process, output, pid: pid.trim().to_owned() }
    }

    #[track_caller]
    fn finish(self, status: i32) -> Ran {
        let finished = self.process.wait_with_output().unwrap();
        let stderr = String::from_utf8(finished.stderr).unwrap();
        assert_eq!(shell_status(finished.status), status, "{stderr}");
        Ran { stdout: read_to_string(self.output).unwrap(), stderr }
    }
}

fn signal(name: &str, pid: &str) {
    run(0, Command::new("sh").args(["-c", "kill -s \"$0\" \"$1\"", name, pid]));
}

/// The `seaway` processes that were started in the site. One that has ended has no program, even before it is reaped.
fn compilers(site: &Site) -> Vec<String> {
    let leads_to =
        |link: &Path, target: &Path| fs::read_link(link).is_ok_and(|it| it == target.canonicalize().unwrap());
    let is_compiler = |process: &fs::DirEntry| {
        leads_to(&process.path().join("cwd"), site.directory.path())
            && leads_to(&process.path().join("exe"), env!("CARGO_BIN_EXE_seaway").as_ref())
    };
    let processes = fs::read_dir("/proc").unwrap().flatten().filter(is_compiler);
    processes.map(|process| process.file_name().into_string().unwrap()).collect()
}

fn await_no_compiler(site: &Site) {
    let start = Instant::now();
    while !compilers(site).is_empty() {
        assert!(start.elapsed() < Duration::from_secs(120), "the compiler is still there");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn a_running_jvm_answers_the_tools_of_the_jdk_and_seaway_stats(release: u32) {
    let site = Site::new(release);
    let mut server = Server::start(&mut site.java());
    let pid = server.process.id().to_string();
    assert_eq!(server.pid, pid);

    fs::write(site.path("commands"), "Thread.print\nCompiler.codelist\n").unwrap();
    let told = run(0, site.tool("jcmd").args([&pid, "-f", "commands"])).stdout;
    assert_has(&told, "at shop.Server.main(Server.java:");
    assert_has(&run(0, site.tool("jstat").args(["-class", &pid])).stdout, "Loaded");

    let stats = run(0, site.seaway().args(["stats", &pid, "--report", "now.json"])).stdout;
    let report: Value = serde_json::from_slice(&fs::read(site.path("now.json")).unwrap()).unwrap();
    let mut compilations = report["compilations"].as_array().unwrap().iter();
    let step = compilations.find(|it| it["method"]["name"] == "step").unwrap();
    assert!(step["entries"].as_u64() > Some(0));
    let (id, address) = (&step["compile_id"], step["address"].as_str().unwrap());
    assert_has(&stats, &format!(" {id}  {address} "));
    // The VM lists the id, the tier, the state, the method, and where its header and its code begin.
    let listed =
        told.lines().find(|line| line.starts_with(&format!("{id} 4 0 shop.Work.step(I)I "))).expect(&told);
    assert_has(listed, &format!(", {address} - "));

    // The report is whole as soon as the JVM has ended.
    let _input = server.process.stdin.take();
    signal("TERM", &pid);
    assert_eq!(server.process.wait().unwrap().code(), Some(143));
    assert_eq!(site.jvms_that_worked(), 1);
    assert_has(&run(1, site.seaway().args(["stats", &pid])).stderr, "Start it with --stats or --report");
}

#[test]
fn seaway_java_can_be_asked_by_its_own_pid_or_that_of_its_jvm() {
    let site = Site::new(17);
    let server = Server::start(
        site.seaway().args(["java", "--stats", "--only", "shop.*", "-Xbatch", "-cp"]).arg(&*CLASSES),
    );
    for pid in [&server.pid, &server.process.id().to_string()] {
        assert_has(&run(0, site.seaway().args(["stats", pid])).stdout, "  shop.Work::step(I)I\n");
    }
    server.finish(0);
}

fn a_killed_jvm_leaves_no_compiler(release: u32) {
    let site = Site::new(release);
    let server = Server::start(&mut site.java());
    assert_eq!(compilers(&site).len(), 1);
    signal("KILL", &server.pid);
    await_no_compiler(&site);
    assert_eq!(server.finish(137).stdout, "");
    assert_eq!(site.jvms_that_worked(), 1);
}

fn a_jvm_finishes_without_its_compiler(release: u32) {
    let site = Site::new(release);
    let server = Server::start(&mut site.java());
    assert_has(&run(0, site.seaway().args(["stats", &server.pid])).stdout, "  shop.Work::step(I)I\n");
    let [compiler] = &compilers(&site)[..] else { panic!("there is not one compiler") };
    signal("KILL", compiler);
    await_no_compiler(&site);
    let ran = server.finish(0);
    assert_eq!(ran.stdout, format!("600000 {}\n", *RESULT));
    assert_eq!(ran.stderr, "seaway: the compiler is gone, so the JVM goes on with C1\n");
}
