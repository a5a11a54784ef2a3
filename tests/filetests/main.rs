//! Runs each `.graph` file in the directories here through its passes, and compares the result with its last lines.
//!
//! Those are comments, so `seaway opt` takes any of the files. `SEAWAY_ACCEPT=1 cargo test --test filetests`
//! rewrites them, and `git diff tests/filetests` then shows what has changed. docs/extending.md has an example.

use std::fs;
use std::path::{Path, PathBuf};

use seaway::classpath::ClassPath;
use seaway::graph_file::Opt;
use seaway::{Input, PASSES};
use similar::TextDiff;

const PASSES_LINE: &str = "; passes: ";
/// It is optional.
const CPU_LINE: &str = "; cpu: ";
const EXPECT: &str = "; expect:";
const NO_CHANGE: &str = " no change\n";

struct Filetest {
    path: PathBuf,
    /// All that comes before the expected result.
    input: String,
    expected: String,
    passes: Vec<String>,
}

fn filetests() -> Vec<Filetest> {
    let entries = |directory: &Path| fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/filetests");
    let directories = entries(&root).filter(|path| path.is_dir());
    let mut paths: Vec<PathBuf> = directories.flat_map(|it| entries(&it).collect::<Vec<_>>()).collect();
    paths.sort();
    paths.into_iter().map(Filetest::read).collect()
}

impl Filetest {
    fn read(path: PathBuf) -> Filetest {
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let (input, expected) = text.split_once(EXPECT).unwrap_or((&text, ""));
        let passes = input.lines().find_map(|line| line.strip_prefix(PASSES_LINE));
        let passes = passes.unwrap_or_else(|| panic!("{} has no line `{PASSES_LINE}..`", path.display()));
        let passes = passes.split(',').map(|name| name.trim().to_owned()).collect();
        Filetest { input: input.trim_end().to_owned(), expected: expected.to_owned(), passes, path }
    }

    /// What should follow `; expect:`. The result must also read back.
    fn result(&self, classes: &ClassPath) -> Result<String, String> {
        let cpu =
            self.input.lines().find_map(|line| line.strip_prefix(CPU_LINE)).map(str::parse).transpose()?;
        let module = seaway::classpath::Input::Module("java.base".into());
        let classes = &classes.with_input(&module, &[]).unwrap().for_cpu(cpu.unwrap_or_default());
        let run = |passes: &[String], text| Opt::new(passes).run(classes, text).map_err(|it| it.to_string());
        let (before, after) = (run(&[], &self.input)?, run(&self.passes, &self.input)?);
        match run(&[], &after) {
            Ok(again) if again == after => {}
            other => return Err(format!("this result does not read back:\n{after}\nIt gives {other:?}")),
        }
        let after = as_comments(&after);
        Ok(if after == as_comments(&before) { NO_CHANGE.to_owned() } else { format!("\n{after}") })
    }
}

/// Without the declarations that say nothing of what a pass did.
fn as_comments(graph: &str) -> String {
    let is_dull =
        |line: &str| ["seaway-graph ", "stage ", "method", "slice "].iter().any(|it| line.starts_with(it));
    let lines = graph.lines().filter(|line| !line.is_empty() && !is_dull(line));
    let comment = |line: &str| match line.rsplit_once("  ") {
        Some((node, position)) if position.contains('@') && !position.contains(' ') => {
            format!("; {}  {position}\n", node.trim_end())
        }
        _ => format!("; {line}\n"),
    };
    lines.map(comment).collect()
}

#[test]
fn each_file_gives_what_it_expects() {
    let classes = Input::new("jrt:java.base").open().unwrap();
    let accepts = std::env::var_os("SEAWAY_ACCEPT").is_some_and(|value| value == "1");
    let mut failures = Vec::new();
    for test in filetests() {
        match test.result(&classes) {
            Ok(result) if result == test.expected => {}
            Ok(result) if accepts => {
                fs::write(&test.path, format!("{}\n\n{EXPECT}{result}", test.input)).unwrap()
            }
            Ok(result) => {
                let diff = TextDiff::from_lines(&test.expected, &result).unified_diff().to_string();
                failures.push(format!("{}:\n{diff}", test.path.display()));
            }
            Err(error) => failures.push(format!("{}: {error}", test.path.display())),
        }
    }
    assert!(failures.is_empty(), "{}\n\nSEAWAY_ACCEPT=1 accepts new results.", failures.join("\n"));
}

/// A test of a refusal is named `keeps_..` or `leaves_..`, so that accepting results cannot turn one into the other.
#[test]
fn each_pass_is_shown_to_act_and_to_refuse() {
    let tests = filetests();
    let is_refusal = |test: &Filetest| {
        let name = test.path.file_name().unwrap().to_string_lossy();
        name.starts_with("keeps_") || name.starts_with("leaves_")
    };
    for test in &tests {
        assert_eq!(test.expected == NO_CHANGE, is_refusal(test), "{}", test.path.display());
    }
    for pass in PASSES {
        let own: Vec<&Filetest> =
            tests.iter().filter(|test| test.passes.last().unwrap() == pass.name).collect();
        assert!(own.iter().any(|test| !is_refusal(test)), "no filetest shows what {} does", pass.name);
        assert!(own.iter().any(|test| is_refusal(test)), "no filetest shows what {} refuses", pass.name);
    }
}
