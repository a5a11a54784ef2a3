//! Flags, compile commands and directives reach Seaway's code, its recordings and the VM's log.

use std::fs;
use std::process::Command;

use roxmltree::{Document, Node};
use seaway::hotspot::{Finished, Outcome};
use seaway::{Java, Replay, TopTier};
use tempfile::TempDir;

use crate::intrinsics::listing;
use crate::suites::{Suites, finish, java, text};

const COMMANDS: &str = "quiet
inline,live/Ordered$Calls.wanted
inline live.Ordered*::contested
dontinline,*.contested
dontinline,*.shunned
PrintInlining,*::commanded
";
const DIRECTIVES: &str = r#"[
  { match: "*::excluded", c2: { Exclude: true } },
  // Only C2 would hear of this.
  { match: "live/Ordered$Calls.directed", c2: { inline: ["-*::tiny", "+*::large"], PrintAssembly: true, }, },
]"#;

struct Run {
    finished: Finished,
    directory: TempDir,
    recordings: TempDir,
}

impl Run {
    fn new(suites: &Suites, flags: &[&str]) -> Run {
        let (directory, recordings) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        fs::write(directory.path().join("commands"), COMMANDS).unwrap();
        fs::write(directory.path().join("directives.json"), DIRECTIVES).unwrap();
        let mut java = Java { record: Some(recordings.path().into()), ..suites.java(flags) };
        java.launch.directory = Some(directory.path().into());
        let finished = suites.check(&java);
        let replayed = Replay::default().run(recordings.path()).unwrap();
        assert!(replayed.is_complete() && replayed.changed.is_empty(), "{:#?}", replayed.changed);
        Run { finished, directory, recordings }
    }

    fn assembly(&self, method: &str) -> String {
        listing(&self.recordings, "asm", method)
    }

    /// The methods of the fixture that one of them calls.
    fn callees(&self, method: &str) -> Vec<String> {
        let assembly = self.assembly(&format!("Calls::{method}"));
        let names = assembly.split("live.Ordered$Calls::").skip(1);
        names.map(|rest| rest.chars().take_while(char::is_ascii_alphabetic).collect()).collect()
    }
}

fn obey(release: u32) {
    let flags = [
        "-XX:CompileCommandFile=commands",
        "-XX:CompilerDirectivesFile=directives.json",
        "-XX:+DebugNonSafepoints",
        "-XX:+LogCompilation",
        "-XX:LogFile=compilations-%p-%t.xml",
        "-XX:-DoEscapeAnalysis",
        "-XX:-OptimizeFill",
        "-XX:-UseG1GC",
        "-XX:+UseSerialGC",
        "-XX:+UseCondCardMark",
    ];
    let run = Run::new(&Suites::new(&["Ordered"]).on(release), &flags);
    assert_eq!(run.callees("plain"), ["large", "shunned"]);
    assert_eq!(run.callees("commanded"), [""; 0]);
    assert_eq!(run.callees("directed"), ["tiny"]);
    let excluded = run.finished.report.compilations.iter().find(|it| it.method.name == "excluded").unwrap();
    assert_eq!(excluded.outcome, Outcome::Declined("a compiler directive excludes it".into()));
    assert!(run.assembly("Calls::paired").contains("NewArray"));
    let store = run.assembly("Calls::store");
    let mnemonics: Vec<&str> = store.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert!(mnemonics.windows(3).any(|it| it == ["ldrb", "cbz", "strb"]), "{store}");
    let warnings: Vec<_> = text(&run.finished.stderr).lines().filter(|it| it.starts_with("seaway")).collect();
    assert_eq!(warnings, ["seaway: warning: -XX:OptimizeFill has no effect on Seaway's code"]);

    let mut files = fs::read_dir(&run.directory).unwrap().map(|entry| entry.unwrap().path());
    let log = fs::read_to_string(files.find(|it| it.extension() == Some("xml".as_ref())).unwrap()).unwrap();
    let log = Document::parse(&log).unwrap();
    let commanded = "wanted inline_success (tiny inline_success ()) contested inline_success ()";
    assert_eq!(decisions(&log, "commanded"), commanded);
    let directed = "large inline_success () tiny inline_fail abs intrinsic length virtual_call";
    assert_eq!(decisions(&log, "directed"), directed);
    check_printed(&log);
}

/// The element of a kind that Seaway's compilation of a method has.
fn logged<'a>(log: &'a Document, element: &str, method: &str) -> Node<'a, 'a> {
    let is_ours = |it: &Node| {
        it.has_tag_name("nmethod")
            && it.attribute("jvmci_mirror_name") == Some("seaway")
            && it.attribute("method").unwrap().contains(&format!("Ordered$Calls {method} "))
    };
    let id = log.descendants().find(is_ours).unwrap().attribute("compile_id");
    log.descendants().find(|it| it.has_tag_name(element) && it.attribute("compile_id") == id).unwrap()
}

/// Follows the elements that JITWatch does.
fn calls(task: Node, parse: Node) -> String {
    let name = |id| {
        let method = task.descendants().find(|it| it.has_tag_name("method") && it.attribute("id") == id);
        method.unwrap().attribute("name").unwrap()
    };
    let words = parse.children().filter_map(|child| match child.tag_name().name() {
        "call" => Some(name(child.attribute("method")).to_owned()),
        "parse" => Some(format!("({})", calls(task, child))),
        verdict @ ("inline_success" | "inline_fail" | "intrinsic" | "virtual_call") => Some(verdict.into()),
        _ => None,
    });
    words.collect::<Vec<_>>().join(" ")
}

fn decisions(log: &Document, method: &str) -> String {
    let task = logged(log, "task", method);
    let phase = task.children().find(|it| it.attribute("name") == Some("parse")).unwrap();
    calls(task, phase.children().find(|it| it.has_tag_name("parse")).unwrap())
}

fn check_printed(log: &Document) {
    let output: String = log.descendants().filter(Node::is_text).filter_map(|it| it.text()).collect();
    let ours = |title: &str| {
        let [_, text] = output.split(title).collect::<Vec<_>>()[..] else {
            panic!("`{title}` is not there once")
        };
        text.lines()
    };
    let tree: Vec<&str> = ours("Inlining (Seaway)").skip(1).take(3).map(|line| &line[30..]).collect();
    let expected = [
        "@ 1   live.Ordered$Calls::wanted (49 bytes)   inline: a compile command or directive asks for it",
        "  @ 44   live.Ordered$Calls::tiny (4 bytes)   inline: it is trivial",
        "@ 5   live.Ordered$Calls::contested (4 bytes)   inline: a compile command or directive asks for it",
    ];
    assert_eq!(tree, expected);

    let code: Vec<&str> = ours("Compiled method (Seaway)").take_while(|&it| it != "[/Disassembly]").collect();
    let has = |part: &str| assert!(code.iter().any(|it| it.contains(part)), "no `{part}` in {code:#?}");
    has("'directed' '(ILjava/lang/CharSequence;)I' in 'live/Ordered$Calls'");
    has(&format!("{}:   nop", logged(log, "nmethod", "directed").attribute("entry").unwrap()));
    let source = include_str!("java/Ordered.java");
    let line = source.lines().position(|line| line.contains("x * 3 ^")).unwrap() + 1;
    has(&format!("; - live.Ordered$Calls::large@6 (line {line})"));
}

#[test]
fn commands_directives_and_flags_are_obeyed_on_17() {
    obey(17);
}

#[test]
fn commands_directives_and_flags_are_obeyed_on_25() {
    obey(25);
}

/// There the JVM is not the compiler's child, and waits for it before it ends its log.
#[test]
fn the_log_is_completed_under_a_home() {
    [17, 25].into_iter().for_each(check_the_log_under_a_home);
}

fn check_the_log_under_a_home(release: u32) {
    let directory = TempDir::new().unwrap();
    let home = directory.path().join("home");
    let mut seaway = Command::new(env!("CARGO_BIN_EXE_seaway"));
    seaway.arg("home").arg(&home).args(["--jdk", &release.to_string()]);
    assert!(seaway.output().unwrap().status.success());
    let flags = ["-XX:+LogCompilation", "-XX:LogFile=log.xml"];
    let mut java = Command::new(home.join("bin/java"));
    java.args(Suites::new(&["Ordered"]).on(release).java(&flags).launch.arguments);
    // The compiler holds standard error too, so this also waits for that.
    let output = java.env("SEAWAY_OPTIONS", "--only live.*::*").current_dir(&directory).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    let log = fs::read_to_string(directory.path().join("log.xml")).unwrap();
    let expected = "middle inline_success (tiny inline_success ())";
    assert_eq!(decisions(&Document::parse(&log).unwrap(), "nested"), expected);
}

#[test]
fn the_flags_for_size_and_depth_limit_inlining() {
    let run = Run::new(&Suites::new(&["Ordered"]), &["-XX:FreqInlineSize=45", "-XX:MaxInlineLevel=1"]);
    assert_eq!(run.callees("plain"), [""; 0]);
    assert_eq!(run.callees("commanded"), ["wanted"]);
    assert_eq!(run.callees("nested"), ["tiny"]);
    assert!(!run.assembly("Calls::paired").contains("NewArray"));
}

#[test]
fn the_manual_has_every_flag_of_c2_and_names_only_passes_that_exist() {
    let manual = include_str!("../../docs/controls.md");
    let unlock = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+UnlockExperimentalVMOptions"];
    for release in ["17", "21", "25"] {
        let arguments = [&unlock[..], &["-XX:+PrintFlagsFinal", "-version"]].concat();
        let listed = finish(&Java { top_tier: TopTier::None, jdk: Some(release.into()), ..java(arguments) });
        let lines = text(&listed.stdout).lines().filter(|line| line.contains("{C2 "));
        // JDK 21 files some of C1's under C2.
        let flags =
            lines.filter_map(|line| line.split_whitespace().nth(1)).filter(|it| !it.starts_with("C1"));
        let (known, missing): (Vec<_>, Vec<_>) = flags.partition(|flag| manual.contains(&format!("{flag}`")));
        assert!(known.len() > 100 && missing.is_empty(), "{release} has {missing:?}");
    }
    let table = manual.split("| Flag | Passes |").nth(1).unwrap().split("\n\n").next().unwrap();
    let cells = table.lines().filter_map(|row| row.split('|').nth(2));
    let disabled: Vec<String> =
        cells.flat_map(|it| it.split('`').skip(1).step_by(2)).map(Into::into).collect();
    assert!(disabled.len() > 10);
    assert_eq!(seaway::Options { disabled, ..Default::default() }.check(), Ok(()));
}
