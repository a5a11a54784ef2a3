//! Opens what Seaway exports in the programs that it is meant for: Chromium, Firefox and Graphviz.
//!
//! Run `npm ci` in `tests/viewers` once, and then `cargo test --test viewers`.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use seaway::{Compiled, Input, Options, Sources, export};
use tempfile::TempDir;

const HOSTILE: &str = "tests/cli/Hostile.java";
const WEATHER: &str = "tests/viewers/Weather.java";

fn compile(input: impl AsRef<Path>, method: &str, stages: &[&str]) -> (Compiled, Sources) {
    let input = Input::new(input.as_ref());
    let classes = input.open().unwrap();
    let method = classes.choose(&method.parse().unwrap()).unwrap();
    let compiled = seaway::compile(&classes, &method, None, &Options::printing(stages)).unwrap();
    (compiled, Sources::default().near(&input, &classes))
}

/// Wants success and silence on stderr.
#[track_caller]
fn run(command: &mut Command) -> String {
    let output = command.output();
    let output =
        output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}; .ci/run installs it"));
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn render(dot: &str) -> String {
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join("graphs.dot"), dot).unwrap();
    run(Command::new("dot").arg("-Tsvg").arg(directory.path().join("graphs.dot")))
}

fn large_page(directory: &Path) -> (Compiled, Sources) {
    let mut source = "class Large { static int run(int[] a, int[] b, int x) { while (x != 0) {\n".to_owned();
    for step in 0..250 {
        _ = writeln!(source, "if (a[x ^ {step}] > x) b[x] += {step}; else x = x * 31 + a[x >> 1];");
    }
    fs::write(directory.join("Large.java"), source + "} return x; } }").unwrap();
    compile(directory.join("Large.java"), "run", &["parse", "ir", "lower", "remarks"])
}

/// Records a real run, in which a method traps and is compiled again.
fn write_page_of_recordings(directory: &Path) {
    let seaway = || Command::new(env!("CARGO_BIN_EXE_seaway"));
    let classes = seaway::hotspot::compile_java(&[WEATHER.into()], &[], None).unwrap();
    let (mut record, mut replay) = (seaway(), seaway());
    record.args(["java", "--only", "Weather::*", "--record"]).arg(directory);
    record.args(["--", "-Xbatch", "-cp"]).arg(classes).arg("Weather");
    replay.arg("replay").arg(directory).args(["--source-path", "tests/viewers", "-o"]);
    for command in [&mut record, replay.arg(directory.join("recordings.html"))] {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

/// `SCENARIOS` is a pattern that picks some by name, as `firefox, dark: find`.
#[test]
fn the_explorer_works_in_each_browser_and_theme() {
    let directory = TempDir::new().unwrap();
    for (name, (compiled, sources)) in [
        ("dice.html", compile("examples/Dice.java", "roll", &["all"])),
        ("mix.html", compile(WEATHER, "mix", &["all"])),
        ("hostile.html", compile(HOSTILE, "text", &["all"])),
        ("large.html", large_page(directory.path())),
    ] {
        fs::write(directory.path().join(name), export::html(&compiled, &sources)).unwrap();
    }
    write_page_of_recordings(directory.path());
    let pattern = std::env::var("SCENARIOS").unwrap_or_default();
    let passed = run(Command::new("node").arg("tests/viewers/drive.js").arg(directory.path()).arg(pattern));
    assert!(passed.starts_with("ok "), "no scenario ran");
    println!("{passed}");
}

#[test]
fn markup_in_a_class_file_stays_text_in_graphviz() {
    let svg = render(&export::dot(&compile(HOSTILE, "text", &["ir"]).0.report));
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
    let svg = render(&sample.iter().map(dot).collect::<String>());
    assert_eq!(svg.matches("</svg>").count(), sample.len());
}
