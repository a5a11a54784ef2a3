//! `seaway compile --format graph` and `seaway opt`.

use std::fs;

use tempfile::TempDir;

use crate::{HOSTILE, LEDGER, assert_fails, assert_has, seaway, text};

const SMALL: &str = "seaway-graph 1\nB0\n  a = parameter 0 : int\n  v1 = mul a, 4\n  return v1\n";

#[test]
fn a_stage_is_written_read_back_and_optimised() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("total.graph");
    seaway(0, &["compile", LEDGER, "Ledger::total", "--bci", "18", "--print", "parse", "-o", text(&path)]);
    let written = fs::read_to_string(&path).unwrap();
    assert_has(&written, "stage parse\nmethod Ledger::total\"(I)J\" [osr 18]\n");
    assert_eq!(seaway(0, &["opt", text(&path), "--class-path", LEDGER]).stdout, written);

    let optimised = seaway(0, &["opt", text(&path), "--class-path", LEDGER, "--passes", "gvn,lower"]).stdout;
    assert!(written.contains("loop-entry") && !optimised.contains("loop-entry"), "{optimised}");
    assert_fails(1, &["opt", text(&path)], "line 3: class Ledger was not found; correct the name, or put");
}

#[test]
fn odd_names_and_strings_read_back() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("hostile.graph");
    let methods = seaway(0, &["list", HOSTILE]).stdout;
    for method in methods.lines().filter_map(|line| line.split("  ").next()) {
        let written = seaway(0, &["compile", HOSTILE, method, "--format", "graph"]).stdout;
        assert!(
            written.contains("stage ir\n") && !written.contains(|it: char| it.is_control() && it != '\n')
        );
        fs::write(&path, &written).unwrap();
        assert_eq!(seaway(0, &["opt", text(&path), "--class-path", HOSTILE]).stdout, written);
    }
}

#[test]
fn a_file_from_windows_gives_the_same_graph() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("small.graph");
    let run = |content: String| {
        fs::write(&path, content).unwrap();
        seaway(0, &["opt", text(&path), "--passes", "gvn"]).stdout
    };
    let plain = run(SMALL.to_owned());
    assert_has(&plain, "shl a.0, 2");
    assert_eq!(run(format!("\u{feff}{}", SMALL.replace('\n', " \r\n").replace("  ", "\t"))), plain);
}

#[test]
fn bad_files_fail_and_leave_the_output_alone() {
    let directory = TempDir::new().unwrap();
    let (path, output) = (directory.path().join("bad.graph"), directory.path().join("kept.graph"));
    fs::write(&output, "kept").unwrap();
    let arguments = ["opt", text(&path), "-o", text(&output)];
    assert_fails(1, &arguments, "cannot read");
    let misspelt = SMALL.replace("a, 4", "b, 4");
    let cases: [(&[u8], &str); 4] = [
        (b"", "bad.graph: line 1: this is not a graph file; begin it with"),
        (b"seaway-graph 2\n", "of version 2, and this Seaway reads version 1"),
        (b"seaway-graph 1\nB0 ; caf\xe9\n", "line 2: the text is not UTF-8"),
        (misspelt.as_bytes(), "line 4: there is no node or block `b`"),
    ];
    for (content, message) in cases {
        fs::write(&path, content).unwrap();
        assert_fails(1, &arguments, message);
    }
    assert_eq!(fs::read_to_string(&output).unwrap(), "kept");
}

#[test]
fn asking_for_what_cannot_be_is_bad_usage() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("small.graph");
    fs::write(&path, SMALL).unwrap();
    assert_fails(2, &["opt", text(&path), "--passes", "gnv"], "gvn");
    assert_fails(2, &["opt", text(&path), "--passes", "lower,gvn"], "gvn cannot run on a lowered graph");
    let compile = ["compile", LEDGER, "Ledger::total", "--format", "graph", "--print"];
    for stages in ["all", "asm", "parse,ir"] {
        assert_fails(2, &[&compile[..], &[stages]].concat(), "a graph file holds one graph");
    }
    assert_fails(
        2,
        &[&compile[..], &["gvn", "--disable", "gvn"]].concat(),
        "a disabled pass leaves no graph",
    );
    assert_fails(2, &["replay", "tests/cli/version-1.seaway", "--format", "graph"], "a recording has none");
}
