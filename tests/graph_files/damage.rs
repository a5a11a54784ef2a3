//! Damages graph files by hand and at random.

use std::time::Duration;

use seaway::contain;
use seaway::graph_file::{Opt, OptError, ReadError};

use crate::{JAVA_BASE, round_trip};

/// Lines are divided by `|`, and come after the version.
fn refusal(lines: &str) -> ReadError {
    let text = format!("seaway-graph 1\n{}\n", lines.replace(" | ", "\n"));
    match Opt::default().run(&JAVA_BASE, &text) {
        Err(OptError::Read(error)) => error,
        other => panic!("{lines} gave {other:?}"),
    }
}

#[test]
fn an_error_names_its_line_its_cause_and_a_remedy() {
    let cases = [
        ("", 2, "has no block"),
        ("B0 | v1 = parameter 0 : int", 3, "ends within B0"),
        ("B0 | return v9", 3, "no node or block `v9`"),
        ("B0 | goto B7", 3, "no block `B7`"),
        ("B0 | goto B0", 2, "first block is the entry"),
        ("B0 | return | B1 | return", 4, "nothing leads to B1"),
        ("B0 | return | B1 | goto B1", 4, "cannot be reached"),
        ("B0 | goto B1 | B1 <- B1 | return", 4, "not the blocks that lead to B1"),
        ("B0 | v1 = frobnicate 1 | return", 3, "`frobnicate` is no operation"),
        ("B0 | v1 = add 1, 2 | v1 = add 1, 3 | return", 4, "already a node or block `v1`"),
        ("B0 | v1 = add 1 | return v1", 3, "cannot take 1 operand"),
        ("B0 | v1 = add 1, 2, 3 | return v1", 3, "cannot take 3 operands"),
        ("B0 | v1 = add v2, 1 | v2 = add v1, 1 | return v2", 3, "depends on itself"),
        ("B0 | v1 = add 1, 2147483648 | return v1", 3, "a constant that fits"),
        ("B0 | v1 = parameter 99999999999999999999 : int | return", 3, "a number"),
        ("B0 | v1 = parameter 0 | return v1", 3, "type does not follow"),
        ("B0 | v1 = parameter 0 : int 5..=4 | return v1", 3, "a bound from 5"),
        ("B0 | v1 = parameter 0 : Nope | return v1", 3, "class Nope was not found"),
        ("B0 | v1 = add 1, 2L | return v1", 3, "the verifier refuses"),
        ("B0 | v1 = parameter 0 : int[] | v2 = array-length v1 | return v2", 4, "the verifier refuses"),
        ("B0 | v1 = parameter 0 : int | v2 = neg v1 : int 0..=5 | return v2", 4, "the verifier refuses"),
        ("B0 | v1 = phi 1, 2 | return v1", 3, "belongs to no merge"),
        ("B0 | goto B1 | B1 | v1 = phi 1, 2 | return v1", 5, "cannot take 2 operands"),
        ("B0 | v1 = call.static Math::abs(1) in start | return", 3, "more than one method"),
        ("B0 | v1 = call.static Integer::sum(1) in start | return", 3, "arguments do not suit"),
        ("B0 | call.static Thread::yield() | return", 3, "which memory"),
        ("B0 | anchor in start | return", 3, "takes no `in`"),
        ("B0 | return [probability 0.5]", 3, "cannot have the detail"),
        ("B0 | if 1 then B1 else B1 [probability 7] | B1 | return", 3, "from 0 to 1"),
        ("B0 | v1 = parameter 0 : String! | v2 = load v1.hash in start | return", 4, "no slice `hash`"),
        ("slice x = String::x | B0 | return", 2, "declares no field x"),
        ("method Integer::sum | B0 | return @900", 4, "has no bci 900"),
        ("method Integer::sum | B0 | call.static Thread::yield() in start | return", 4, "no invoke at bci 0"),
        ("method Object::hashCode | B0 | return", 2, "no bytecode"),
        ("B0 | return \u{7}", 3, "found `\\u{7}`"),
        ("B0 | \u{1b}[32mreturn", 3, "colour codes"),
    ];
    for (lines, line, cause) in cases {
        let error = refusal(lines);
        assert!(error.line == line && error.cause.contains(cause), "{lines} gave {error}");
        assert!(!error.remedy.is_empty());
    }
}

#[test]
fn a_long_chain_of_values_is_read() {
    let chain: String = (1..50_000).map(|number| format!("v{number} = neg v{}\n", number - 1)).collect();
    let text = format!("seaway-graph 1\nB0\nv0 = parameter 0 : int\n{chain}return v49999\n");
    assert!(Opt::new(["gvn"]).run(&JAVA_BASE, &text).unwrap().ends_with("return v1\n"));
}

/// Most changes put in a word or a line from elsewhere in the file, and so leave text that is well formed.
fn mutate(text: &str, random: &mut fastrand::Rng) -> String {
    const ODD_WORDS: [&str; 14] = [
        "0",
        "-1",
        "2147483647",
        "4294967296",
        "65535",
        "1e99",
        "null",
        "start",
        "5L",
        "0.5",
        "all",
        "\"",
        "é",
        "",
    ];
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let (at, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
    let is_mark = |letter: char| " ,:<>[]{}()@!".contains(letter);
    let words = |line: &str| -> Vec<String> {
        line.split(is_mark).filter(|word| !word.is_empty()).map(str::to_owned).collect()
    };
    let old = random.choice(words(&lines[at])).unwrap_or_default();
    let mut all: Vec<String> = lines.iter().flat_map(|line| words(line)).collect();
    match random.u32(..14) {
        0 => drop(lines.remove(at)),
        1 => lines.insert(at, lines[other].clone()),
        2 => lines.swap(at, other),
        3 => lines.truncate(at + 1),
        4 => lines[at] = lines[at].chars().take(random.usize(..60)).collect(),
        5 => lines[at] = lines[at].replacen(&format!(", {old}"), "", 1),
        6 => lines[at] = lines[at].replacen(&old, &format!("{old}, {old}"), 1),
        7 => lines[at] = lines[at].replacen(&old, random.choice(ODD_WORDS).unwrap(), 1),
        8 => {
            let mut bytes = lines[at].clone().into_bytes();
            bytes.insert(random.usize(..=bytes.len()), random.u8(..));
            lines[at] = String::from_utf8_lossy(&bytes).into_owned();
        }
        kind => {
            // A word that ends as the old one does is likely to be of its sort: a name, a number or an operation.
            let is_numbered = |word: &str| word.ends_with(|last: char| last.is_ascii_digit());
            all.retain(|word| kind == 9 || is_numbered(word) == is_numbered(&old));
            lines[at] = lines[at].replacen(&old, &random.choice(all).unwrap_or_default(), 1);
        }
    }
    lines.join("\n") + "\n"
}

/// Whether the reader took the text. If so, it writes a file that reads back, and no pass panics or runs away.
fn survives(text: &str) -> Result<bool, String> {
    let written = match contain(|| Opt::default().run(&JAVA_BASE, text))? {
        Ok(written) => written,
        Err(OptError::Read(error)) if (1..=text.matches(['\n', '\r']).count()).contains(&error.line) => {
            return Ok(false);
        }
        Err(error) => return Err(error.to_string()),
    };
    match contain(|| Opt::default().run(&JAVA_BASE, &written))? {
        Ok(again) if again == written => {}
        Ok(_) => return Err("what was written reads back as another text".to_owned()),
        Err(error) => return Err(format!("what was written does not read back: {error}")),
    }
    let stage = text.lines().find_map(|line| line.strip_prefix("stage "));
    let mut opt = round_trip::passes_after(stage.unwrap_or("parse"));
    opt.budget.time = Some(Duration::from_secs(60));
    match contain(|| opt.run(&JAVA_BASE, text))? {
        Err(OptError::Pass { pass, problem, .. }) if !problem.starts_with("the verifier") => {
            Err(format!("{pass}: {problem}"))
        }
        _ => Ok(true),
    }
}

/// `SEAWAY_MUTANTS` and `SEAWAY_SEED` make a longer search of it.
#[test]
fn a_file_that_is_damaged_at_random_is_refused_or_is_a_graph() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (mutants, mut random) =
        (setting("SEAWAY_MUTANTS", 3000), fastrand::Rng::with_seed(setting("SEAWAY_SEED", 1)));
    let methods = round_trip::methods(&JAVA_BASE, if mutants > 3000 { 23 } else { 101 });
    let stages = methods.iter().flat_map(|method| round_trip::stages(&JAVA_BASE, method, None));
    let files: Vec<String> =
        stages.map(|stage| stage.text).filter(|text| text.lines().count() < 120).collect();
    let (mut taken, mut failures) = (0, Vec::new());
    for number in 0..mutants {
        let mut text = random.choice(&files).unwrap().clone();
        for _ in 0..random.choice([1, 1, 1, 2]).unwrap() {
            text = mutate(&text, &mut random);
        }
        match survives(&text) {
            Ok(is_taken) => taken += u64::from(is_taken),
            Err(problem) => {
                let path = format!("{}/mutant-{number}.graph", env!("CARGO_TARGET_TMPDIR"));
                std::fs::write(&path, text).unwrap();
                failures.push(format!("{path}: {problem}"));
            }
        }
    }
    println!("Checked {mutants} mutants, of which {taken} were graphs");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(taken > mutants / 20 && taken < mutants / 2, "{taken} of {mutants} were taken");
}
