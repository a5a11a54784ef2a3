//! Each cause that a remark can give, against a case that has that cause.
//!
//! In `java/`, comments above a line say what is known of it and what must be said of it:
//!
//! ```java
//! // given: failed null-check
//! // remark: null-check branches: it has failed before, so compiled code throws
//! return text.length();
//! ```
//!
//! The method is compiled, and the line, or what was inlined there, must have exactly that remark. `staged.rs` lists
//! what can be given. `graphs.txt` has the causes that a graph shows more plainly.

mod staged;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use seaway::classpath::{ClassPath, InputMethod};
use seaway::report::{RemarkView, Report};
use seaway::vm::Request;
use seaway::{Input, Options, PASSES, pipeline};
use seaway_compiler::ir::Cause;
use seaway_compiler::{Arenas, text};
use staged::{Facts, Staged};
use tempfile::TempDir;

/// For each line of a file, what the comments just above it say after some word.
type Comments = BTreeMap<u32, Vec<String>>;

fn comments(source: &str, word: &str) -> Comments {
    let (mut comments, mut pending) = (Comments::new(), Vec::new());
    for (number, line) in (1..).zip(source.lines()) {
        match line.trim().strip_prefix("// ") {
            Some(comment) => pending.extend(comment.strip_prefix(word).map(str::to_owned)),
            None if pending.is_empty() => {}
            None => _ = comments.insert(number, std::mem::take(&mut pending)),
        }
    }
    comments
}

fn spell(RemarkView { subject, detail, outcome, reason, .. }: &RemarkView) -> String {
    format!("{} {outcome}: {reason}", format!("{subject} {detail}").trim_end())
}

/// The remarks on a line of the compiled method, with those on what was inlined there.
fn remarks_on(report: &Report, line: u32) -> Vec<String> {
    let is_there =
        |remark: &&RemarkView| report.frames(remark.at).last().and_then(|at| report.line(at)) == Some(line);
    report.remarks.iter().filter(is_there).map(spell).collect()
}

/// What the cases expected, and how they failed.
#[derive(Default)]
struct Trial {
    expected: Vec<String>,
    failures: String,
}

impl Trial {
    fn expect(&mut self, place: &str, expected: &str, found: &[String]) {
        self.expected.push(expected.to_owned());
        if !found.iter().any(|it| it == expected) {
            let mut found = found.to_vec();
            found.sort();
            found.dedup();
            _ = writeln!(self.failures, "{place} lacks `{expected}`, and has:\n    {}", found.join("\n    "));
        }
    }

    fn java_files(&mut self, files: &[PathBuf]) {
        let classes = Input::new(seaway::hotspot::compile_java(files, &[], None).unwrap()).open().unwrap();
        for file in files {
            let (source, class) =
                (fs::read_to_string(file).unwrap(), file.file_stem().unwrap().to_str().unwrap());
            let (facts, mut expected) =
                (Facts { class, given: comments(&source, "given: ") }, comments(&source, "remark: "));
            for method in classes.methods(class).unwrap().iter().filter(|it| !it.code().is_empty()) {
                self.java_method(&classes, method, &facts, &mut expected);
            }
            assert!(expected.is_empty(), "in {class}, these are on no method's line: {expected:?}");
        }
    }

    /// Takes the method's own out of the expected remarks.
    fn java_method(
        &mut self,
        classes: &ClassPath,
        method: &InputMethod,
        facts: &Facts,
        expected: &mut Comments,
    ) {
        let (offline, id) = classes.vm_for(method).unwrap();
        let staged = Staged::new(&offline, facts, id);
        let own: Vec<_> =
            staged.lines(id).into_iter().filter_map(|line| expected.remove_entry(&line)).collect();
        if own.is_empty() {
            return;
        }
        let given = staged.given(id);
        let disabled = given.iter().filter_map(|it| it.strip_prefix("without ")).map(String::from).collect();
        let options = Options { disabled, verify: false, ..Options::printing(&["remarks"]) };
        options.check().unwrap();
        let mut request = Request::new(id, given.contains(&"osr").then(|| method.loop_headers().unwrap()[0]));
        request.debugger.exception_events = given.contains(&"a debugger");
        let report = pipeline::compile(&staged, &request, &options).unwrap().report;
        for (line, remarks) in own {
            for remark in remarks {
                self.expect(&format!("{}.java:{line}", facts.class), &remark, &remarks_on(&report, line));
            }
        }
    }

    fn jdk_method(&mut self, jdk: &ClassPath, method: &str, expected: &str) {
        let chosen = jdk.choose(&method.parse().unwrap()).unwrap();
        let report = seaway::compile(jdk, &chosen, None, &Options::printing(&["remarks"])).unwrap().report;
        self.expect(method, expected, &report.remarks.iter().map(spell).collect::<Vec<_>>());
    }

    /// The file names its passes, as a filetest does.
    fn graph(&mut self, jdk: &ClassPath, path: &str, expected: &str) {
        let source = fs::read_to_string(Path::new("tests").join(path).with_extension("graph")).unwrap();
        let passes = source.lines().find_map(|line| line.strip_prefix("; passes: ")).unwrap();
        let vm = jdk.vm().unwrap();
        let arenas = Arenas::new(&vm);
        let mut file = text::read(&vm, &arenas, &source).unwrap();
        let passes =
            passes.split(',').map(|name| PASSES.iter().find(|pass| pass.name == name.trim()).unwrap());
        let remarks = passes.flat_map(|pass| file.remarks_of(pass).unwrap());
        let found: Vec<String> = remarks.map(|it| format!("{}: {}", it.outcome, it.reason)).collect();
        self.expect(path, expected, &found);
    }

    fn has_case_of(&self, cause: Cause) -> bool {
        let after_outcome = format!("{}: ", cause.outcome().word());
        self.expected.iter().any(|remark| {
            let Some((before, reason)) = remark.split_once(&after_outcome) else { return false };
            !before.ends_with("not ") && reason.split("; ").any(|clause| fits(clause, cause.text()))
        })
    }
}

/// Whether a text is a cause's, with something in the place of each `{}`.
fn fits(text: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("{}") else { return text == pattern };
    text.strip_prefix(start).is_some_and(|text| {
        text.char_indices().skip(1).map(|it| it.0).chain([text.len()]).any(|at| fits(&text[at..], rest))
    })
}

/// The cases that are too long to write out.
fn generated() -> String {
    let mut source = String::from("class Generated {\nstatic int sink;\n");
    source += "// remark: call Generated::step26 called: it is too deep\n";
    for depth in 0..30 {
        let (name, next) = (format!("step{depth}"), format!("step{}", depth + 1));
        _ = writeln!(source, "static int {name}(int x) {{ return {next}(x * 1001) ^ x; }}");
    }
    source += "static native int step30(int x);\n";
    source += "// remark: branch grouped: many paths meet, and each sets few variables\n";
    let each = |text: &dyn Fn(u32) -> String| (0..60).map(text).collect::<String>();
    _ = writeln!(
        source,
        "static int merge(int x) {{ {} switch (x) {{ {} }} return 0{}; }}",
        each(&|it| format!("int v{it} = x + {it};")),
        each(&|it| format!("case {it}: v{it} = sink; break;")),
        each(&|it| format!(" ^ v{it}")),
    );
    source + "}"
}

#[test]
fn each_cause_is_given_for_a_case_that_has_it() {
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join("Generated.java"), generated()).unwrap();
    let written = fs::read_dir("tests/causes/java").unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> = written.chain([directory.path().join("Generated.java")]).collect();
    files.sort();

    let run = || {
        let (mut trial, jdk) = (Trial::default(), Input::new("jrt:java.base").open().unwrap());
        trial.java_files(&files);
        let table = fs::read_to_string("tests/causes/graphs.txt").unwrap();
        for (path, expected) in
            table.lines().filter(|line| !line.starts_with('#')).map(|it| it.split_once(' ').unwrap())
        {
            trial.graph(&jdk, path, expected.trim());
        }
        trial.jdk_method(
            &jdk,
            "sun.security.provider.DigestBase::implCompressMultiBlock",
            "call sun.security.provider.DigestBase::implCompressMultiBlock0 called: a routine of the VM does its usual work",
        );
        trial
    };
    let trial = seaway::on_deep_stack(run).unwrap();
    let untested: Vec<_> = Cause::ALL.iter().filter(|&&cause| !trial.has_case_of(cause)).collect();
    assert!(
        trial.failures.is_empty() && untested.is_empty(),
        "{}\nNo case has: {untested:?}",
        trial.failures
    );
}

/// It ran before the lower tiers began to count, so that nothing knows whether it has ever run.
#[test]
fn a_call_that_ran_too_early_for_the_profile_is_not_said_never_to_have_run() {
    let directory = TempDir::new().unwrap();
    let classes = seaway::hotspot::compile_java(&["tests/causes/Early.java".into()], &[], None).unwrap();
    let seaway = || std::process::Command::new(env!("CARGO_BIN_EXE_seaway"));
    let mut record = seaway();
    record.args(["java", "--only", "Early::main", "--record"]).arg(directory.path());
    assert!(
        record.args(["--", "-Xbatch", "-cp"]).arg(classes).arg("Early").output().unwrap().status.success()
    );
    let replayed =
        seaway().arg("replay").arg(directory.path()).args(["--print", "remarks"]).output().unwrap();
    let text = String::from_utf8(replayed.stdout).unwrap();
    assert!(text.contains("java.util.Arrays::asList called: the profile never saw the call run"), "{text}");
}
