//! Opens what Seaway exports in the programs that it is meant for: Chromium and Graphviz.
//!
//! Run `npm ci` in `tests/viewers` once, and then `cargo test --test viewers`.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use seaway::{Compiled, Input, Options, Sources, export};
use tempfile::TempDir;

const HOSTILE: &str = "tests/cli/Hostile.java";

fn compile(input: impl AsRef<Path>, method: &str, stages: &[&str]) -> (Compiled, Sources) {
    let input = Input::new(input.as_ref());
    let classes = input.open().unwrap();
    let method = classes.choose(&method.parse().unwrap()).unwrap();
    let compiled = seaway::compile(&classes, &method, None, &Options::printing(stages)).unwrap();
    (compiled, Sources::default().near(&input, &classes))
}

/// Gives a program a file, and wants success and silence on stderr.
#[track_caller]
fn open_with(program: &str, arguments: &[&str], name: &str, content: &str) -> String {
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join(name), content).unwrap();
    let output = Command::new(program).args(arguments).arg(directory.path().join(name)).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}; .ci/run installs it"));
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn drive(scenario: &str, (compiled, sources): (Compiled, Sources)) {
    open_with("node", &["tests/viewers/drive.js", scenario], "page.html", &export::html(&compiled, &sources));
}

#[test]
fn selecting_in_one_pane_lights_the_others() {
    drive("dice", compile("examples/Dice.java", "roll", &["all"]));
}

#[test]
fn a_page_of_thousands_of_nodes_works() {
    let mut source = "class Large { static int run(int[] a, int[] b, int x) { while (x != 0) {\n".to_owned();
    for step in 0..250 {
        _ = writeln!(source, "if (a[x ^ {step}] > x) b[x] += {step}; else x = x * 31 + a[x >> 1];");
    }
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join("Large.java"), source + "} return x; } }").unwrap();
    drive("large", compile(directory.path().join("Large.java"), "run", &["parse", "ir", "remarks"]));
}

#[test]
fn markup_in_a_class_file_stays_text() {
    drive("hostile", compile(HOSTILE, "text", &["all"]));
    let svg =
        open_with("dot", &["-Tsvg"], "graph.dot", &export::dot(&compile(HOSTILE, "text", &["ir"]).0.report));
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let svg = roxmltree::Document::parse_with_options(&svg, options).unwrap();
    let is_whole = |text: &str| text.contains("</script><img src=x>") && text.contains(r"&amp; \\N");
    assert!(svg.descendants().filter_map(|node| node.text()).any(is_whole), "{}", svg.input_text());
}

#[test]
fn graphviz_renders_a_sample_of_java_base() {
    let classes = Input::new("jrt:java.base").open().unwrap();
    let sample =
        classes.classes().unwrap().iter().step_by(50).flat_map(|class| classes.methods(class).unwrap());
    let sample: Vec<_> =
        sample.filter(|method| (20..120).contains(&method.code().len())).step_by(4).collect();
    assert!(sample.len() > 50);
    let dot = |method: &seaway::classpath::InputMethod| {
        let osr_bci = method.loop_headers().unwrap().first().copied();
        export::dot(&seaway::compile(&classes, method, osr_bci, &Options::printing(&["ir"])).unwrap().report)
    };
    let svg = open_with("dot", &["-Tsvg"], "graphs.dot", &sample.iter().map(dot).collect::<String>());
    assert_eq!(svg.matches("</svg>").count(), sample.len());
}
