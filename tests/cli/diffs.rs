//! `seaway diff`, and the ranking of recordings.

use super::inputs::write;
use super::*;

/// A copy of the dice example, with some edits.
fn dice(directory: &TempDir, name: &str, edits: &[(&str, &str)]) -> PathBuf {
    let path = directory.path().join(name).join("Dice.java");
    write(
        &path,
        edits.iter().fold(fs::read_to_string(DICE).unwrap(), |text, (old, new)| text.replace(old, new)),
    );
    path
}

const UNSIGNED: (&str, &str) = ("Math.abs(seed) % 6", "(seed >>> 1) % 6");

#[test]
fn two_builds_differ_in_decisions_counts_and_code() {
    let directory = TempDir::new().unwrap();
    let moved = dice(&directory, "moved", &[("int[] counts =", "\n\nseed = seed + 0; int[] counts =")]);
    assert_eq!(seaway(0, &["diff", DICE, text(&moved), "--osr"]).stdout, "5 entries: 5 alike, 0 not\n");

    let better = dice(&directory, "better", &[UNSIGNED, ("next", "step")]);
    let shown = seaway(1, &["diff", DICE, text(&better)]).stdout;
    let parts = [
        "only in examples/Dice.java: Dice::next(I)I",
        "changed: Dice::roll(II)[I",
        "-line 11: range-check kept: the index may be -5..=5",
        "+line 11: range-check removed",
        "== counts ==",
        " -> 0, in loops ",
        "== asm ==",
        "Dice.java: Dice::step(I)I",
    ];
    parts
        .iter()
        .fold(&*shown, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("{part}:\n{shown}")).1);
    let shown = seaway(1, &["diff", DICE, text(&better), "roll", "--line", "9", "--print", "ir"]).stdout;
    assert_has(&shown, "changed: Dice::roll(II)[I at loop 1");
    assert_has(&shown, "== ir ==");
    assert_fails(2, &["diff", DICE, text(&better), "rol"], "did you mean");
    assert_fails(1, &["diff", DICE, "absent.seaway"], "absent.seaway");
}

#[test]
fn recordings_are_compared_ranked_and_kept_apart_by_build() {
    let directory = TempDir::new().unwrap();
    let record = |source: &str, name: &str| {
        let (recordings, classes) = (directory.path().join(name), classes_of(source));
        let options = ["java", "--only", "Dice", "--record", text(&recordings), "--count-entries"];
        seaway(0, &[&options[..], &["--", "-Xbatch", "-cp", text(&classes), "Dice"]].concat());
        text(&recordings).to_owned()
    };
    let better = dice(&directory, "better", &[UNSIGNED]);
    let (first, again, second) =
        (record(DICE, "first"), record(DICE, "again"), record(text(&better), "second"));
    assert_has(&seaway(0, &["diff", &first, &again]).stdout, " alike, 0 not");
    assert_has(&seaway(1, &["diff", &first, &second, "roll", "--line", "8"]).stdout, "Math::abs expanded");
    assert_has(&seaway(1, &["diff", DICE, &first, "roll"]).stdout, "changed: Dice::roll(II)[I at loop 1");

    let report: Value =
        serde_json::from_str(&seaway(0, &["replay", &first, "--rank", "--json"]).stdout).unwrap();
    let ranking = report["ranking"].as_array().unwrap();
    let methods: Vec<&str> = ranking.iter().map(|it| it["method"].as_str().unwrap()).collect();
    assert_eq!(methods, ["Dice::roll(II)[I", "Dice::next(I)I"]);
    assert!(ranking[0]["heat"].as_u64() > Some(10_000) && report["compiled"] == report["recordings"]);
    let file = ranking[0]["recording"].as_str().unwrap();
    assert_eq!(seaway(0, &["diff", file, file]).stdout, "1 entry: 1 alike, 0 not\n");

    for entry in fs::read_dir(&second).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), Path::new(&first).join(format!("9{}", entry.file_name().display()))).unwrap();
    }
    assert_has(&seaway(1, &["diff", &first, &second, "roll"]).stdout, "are of different builds");
}

#[test]
fn a_constant_that_the_listing_does_not_show_is_a_difference() {
    let directory = TempDir::new().unwrap();
    let [before, after] = ["1.1", "1.2"].map(|factor| {
        let path = directory.path().join(factor).join("Tax.java");
        write(&path, format!("class Tax {{ static double gross(double net) {{ return net * {factor}; }} }}"));
        path
    });
    assert_has(&seaway(1, &["diff", text(&before), text(&after), "gross"]).stdout, "== constants ==");
}

#[test]
fn code_behind_a_missing_class_is_not_called_alike() {
    let directory = TempDir::new().unwrap();
    let (source, class) = (directory.path().join("Needs.java"), directory.path().join("alone/Needs.class"));
    write(&source, "class Needs { static int f() { return new Gone().n; } } class Gone { int n; }");
    write(&class, fs::read(classes_of(text(&source)).join("Needs.class")).unwrap());
    // A stray recording does not make it a directory of recordings.
    write(&class.with_file_name("stray.seaway"), "");
    let classes = text(class.parent().unwrap());
    let ran = seaway(1, &["diff", classes, classes, "f"]);
    assert_has(&(ran.stdout + &ran.stderr), "new Gone");
}
