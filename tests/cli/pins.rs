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

#[test]
fn a_snapshot_as_an_editor_saves_it_is_the_same_snapshot() {
    let project = Project::new();
    project.snapshot(0, &["roll", "--update", "--print", "ir,asm", "--expect", "no call"]);
    let (path, clean) = (project.pins().join("Dice.roll.ir"), project.files()["Dice.roll.ir"].clone());
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', " \t\r\n"),
        clean.replace('\n', "\r"),
        clean.trim_end().to_owned(),
        clean.replace(" = ", "\u{a0}= "),
        format!("\n{clean}\n\n"),
    ];
    for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
        fs::write(&path, &bytes).unwrap();
        assert_has(&project.snapshot(0, &["--update"]).stdout, "1 unchanged");
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
    fs::write(&path, [clean.as_bytes(), b"\xff"].concat()).unwrap();
    assert_has(&project.snapshot(1, &[]).stderr, "the text is not UTF-8");
    fs::write(&path, clean.replace("return", "\u{1b}[1mreturn")).unwrap();
    assert_has(&project.snapshot(1, &[]).stderr, "colour code");
}

#[test]
fn a_pin_fails_if_a_missing_class_hides_its_code() {
    let (directory, app) = inputs::application();
    let (classes, pins) = (directory.path().join("classes"), directory.path().join("pins"));
    inputs::write(&classes.join("app/App.class"), app);
    let pin =
        ["snapshot", text(&classes), "twice", "--dir", text(&pins), "--update", "--expect", "no allocation"];
    let said = seaway(1, &pin).stdout;
    assert_has(&said, "twice, line 1: invokestatic lib.Lib::add");
    assert_has(&said, "class lib.Lib was not found");
    assert!(!pins.exists());
    seaway(0, &[&pin[..], &["--class-path", text(&directory.path().join("lib/*"))]].concat());

    let classes = seaway::Input::new(&classes).open().unwrap();
    let method = classes.choose(&"twice".parse().unwrap()).unwrap();
    let compiled = seaway::compile(&classes, &method, None, &seaway::Options::printing(&["ir"])).unwrap();
    assert_has(&seaway::contain(|| _ = compiled.assert("no allocation")).unwrap_err(), "lib.Lib::add");
}

#[test]
fn a_loop_can_be_expected_to_be_vectorised_and_a_call_to_be_inlined() {
    let project = Project::new();
    let expect = |status, claim| {
        project.snapshot(status, &["roll", "--update", "--counts-only", "--expect", claim]).stdout
    };
    assert_has(&expect(1, "the loop at line 8 is vectorised"), "roll, line 8: loop not vectorised: ");
    assert_has(&expect(1, "the loop at line 3 is vectorised"), "the loops are at line 8");
    assert_has(&expect(1, "Dice::main is inlined"), "the code calls only Dice::next, java.lang.Math::abs");
    expect(0, "Math::abs is inlined");
    expect(0, "Dice::next is inlined");
    assert_has(&project.snapshot(0, &[]).stdout, "1 unchanged");
    project
        .edit("static int next(int seed) {", "static native int next(int seed); static int gone(int seed) {");
    assert_has(&project.snapshot(1, &[]).stdout, "expected that Dice::next is inlined, but it is not");

    let (pins, claim) =
        (TempDir::new().unwrap(), format!("the loop at line {} is vectorized", own_line("scale")));
    let pin = ["snapshot", OWN, "scale", "--dir", text(pins.path()), "--update", "--osr", "--expect", &claim];
    assert_has(&seaway(0, &pin).stdout, "2 written");
    assert_has(&seaway(1, &[&pin[..], &["--disable", "vectorize"]].concat()).stdout, "2 failed");
}

#[test]
fn a_recording_is_pinned_with_its_profile() {
    let (recorded, offline) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let snapshot = |status, input, pins: &TempDir, rest: &[&str]| {
        seaway(status, &[&["snapshot", input, "--dir", text(pins.path())], rest].concat()).stdout
    };
    let (recording, source) = ("tests/released/total.seaway", "tests/released/Till.java");
    let pin = ["Till::total", "--update", "--expect", "Price::cents is inlined"];
    assert_has(&snapshot(1, source, &offline, &pin), "Price::cents dispatched");
    assert_has(&snapshot(0, recording, &recorded, &pin), "compiled from recordings: 1 written");
    let file =
        fs::read_to_string(recorded.path().read_dir().unwrap().next().unwrap().unwrap().path()).unwrap();
    assert_has(&file, "from: recording\n");
    assert_has(&file, "else type-profile");
    assert_has(&snapshot(0, recording, &recorded, &[]), "1 unchanged");
    assert_has(&snapshot(1, source, &recorded, &["--update"]), "it was made from a recording");
    assert_has(&snapshot(1, "tests/cli/version-1.seaway", &recorded, &[]), "did not compile it in the run");
}

/// The file is never made again: it stands for those that users have kept.
#[test]
fn bytecode_that_was_pinned_in_the_first_notation_still_passes() {
    let (stored, directory) = ("tests/cli/first-notation", TempDir::new().unwrap());
    assert_has(&seaway(0, &["snapshot", LEDGER, "--dir", stored]).stdout, "1 unchanged");
    let edited = directory.path().join("Ledger.java");
    fs::write(&edited, fs::read_to_string(LEDGER).unwrap().replace("% 100", "% 99")).unwrap();
    assert_has(&seaway(1, &["snapshot", text(&edited), "--dir", stored]).stdout, "bipush 99");
}
