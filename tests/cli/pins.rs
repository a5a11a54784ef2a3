//! `seaway snapshot`

use std::collections::BTreeMap;

use super::*;

/// A copy of the dice example to edit, and a directory for its snapshots.
struct Project(TempDir);

impl Project {
    fn new() -> Project {
        let project = Project(TempDir::new().unwrap());
        fs::copy(DICE, project.source()).unwrap();
        project
    }

    fn source(&self) -> PathBuf {
        self.0.path().join("Dice.java")
    }

    fn pins(&self) -> PathBuf {
        self.0.path().join("my pins")
    }

    fn edit(&self, old: &str, new: &str) {
        fs::write(self.source(), fs::read_to_string(self.source()).unwrap().replace(old, new)).unwrap();
    }

    #[track_caller]
    fn snapshot(&self, status: i32, rest: &[&str]) -> Ran {
        seaway(status, &[&["snapshot", text(&self.source()), "--dir", text(&self.pins())], rest].concat())
    }

    fn files(&self) -> BTreeMap<String, String> {
        let read = |path: PathBuf| {
            (text(path.file_name().unwrap().as_ref()).into(), fs::read_to_string(path).unwrap())
        };
        fs::read_dir(self.pins()).into_iter().flatten().map(|entry| read(entry.unwrap().path())).collect()
    }
}

const SIGNED: &str = "Math.abs(seed) % 6";
const UNSIGNED: &str = "(seed >>> 1) % 6";

#[test]
fn a_range_check_is_explained_removed_and_pinned() {
    let project = Project::new();
    let pin = ["roll", "--update", "--expect", "no range-check in loops"];
    assert_has(&project.snapshot(1, &pin).stdout, "line 11: range-check kept: the index may be -5..=5");
    assert!(project.files().is_empty());

    project.edit(SIGNED, UNSIGNED);
    assert_has(&project.snapshot(0, &pin).stdout, "1 written");
    assert_has(&project.snapshot(0, &[]).stdout, "1 unchanged");

    let pinned = project.files();
    project.edit(UNSIGNED, SIGNED);
    assert_has(&project.snapshot(1, &["--update"]).stdout, "expected no range-check in loops, but found");
    assert_eq!(project.files(), pinned);
}

#[test]
fn a_change_gives_a_diff_and_is_accepted_by_an_update() {
    let project = Project::new();
    assert_has(&project.snapshot(1, &["next"]).stdout, "missing: Dice::next(I)I");
    project.snapshot(0, &["next", "--update"]);
    project.edit("12345", "54321");
    let ran = project.snapshot(1, &[]);
    let changes: Vec<&str> =
        ran.stdout.lines().filter(|line| line.starts_with("- ") || line.starts_with("+ ")).collect();
    assert!(
        matches!(changes[..], [old, new] if old.contains("12345") && new.contains("54321")),
        "{}",
        ran.stdout
    );
    assert_has(&ran.stderr, "--update");
    assert!(!ran.stdout.contains('\u{1b}'), "a pipe gets no colour");
    project.snapshot(0, &["--update"]);
    project.snapshot(0, &[]);
}

#[test]
fn counts_at_an_osr_entry_outlast_an_edit_that_moves_the_loop() {
    let project = Project::new();
    let bci = last_loop(text(&project.source()), "roll");
    project.snapshot(0, &["roll", "--bci", &bci, "--update", "--counts-only", "--expect", "no allocation"]);
    let expected = "seaway snapshot 1\nmethod: Dice::roll(II)[I\nosr-loop: 1\nexpect: no allocation\n";
    assert_eq!(project.files(), [("Dice.roll@loop1.ir".into(), expected.into())].into());
    project.edit("int[] counts", "seed ^= 1000; int[] counts");
    project.snapshot(0, &["roll"]);
    assert_has(&project.snapshot(2, &["roll", "--bci", "1"]).stderr, "no loop header at bci 1");
    assert_has(&project.snapshot(2, &["--expect", "no alocation"]).stderr, "choose from allocation");
    assert_has(&project.snapshot(1, &["--expect", "no load in the loop at line 3"]).stdout, "are at line 8");
}

#[test]
fn an_update_loses_nothing_when_something_fails() {
    let project = Project::new();
    project.edit("static int next", "static long next(long seed) { return seed; }\n static int next");
    project.snapshot(0, &["--update", "--osr"]);
    let pinned = project.files();
    let names = [
        "Dice.init.ir",
        "Dice.main.ir",
        "Dice.next-2.ir",
        "Dice.next.ir",
        "Dice.roll.ir",
        "Dice.roll@loop1.ir",
    ];
    assert!(pinned.keys().eq(names), "{:?}", pinned.keys());

    project.edit("next(long", "previous(long");
    assert_has(&project.snapshot(1, &["--update"]).stdout, "remove its snapshot");
    project.edit("return", "retrun");
    assert_has(&project.snapshot(1, &["--update"]).stderr, "error");
    assert_eq!(project.files(), pinned);

    project.edit("retrun", "return");
    fs::write(project.pins().join("Dice.roll.ir"), "seaway snapshot 2\n").unwrap();
    assert_has(&project.snapshot(1, &["--update"]).stderr, "it has version 2");
    assert_eq!(project.files()["Dice.roll.ir"], "seaway snapshot 2\n");
}
