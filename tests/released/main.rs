//! What release 0.1.0 wrote still opens, and what was written against it still compiles.
//!
//! That release made the files beside this one from `Till.java`. Never write them again with a later one.

mod library;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

fn seaway(arguments: &[&str]) -> Output {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    Command::new(env!("CARGO_BIN_EXE_seaway")).args(arguments).current_dir(directory).output().unwrap()
}

#[track_caller]
fn succeed(arguments: &[&str]) -> String {
    let output = seaway(arguments);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_recording_replays_with_its_profile() {
    let report: Value =
        serde_json::from_str(&succeed(&["replay", "total.seaway", "--verify", "--json"])).unwrap();
    assert_eq!((&report["recordings"], &report["compiled"]), (&1.into(), &1.into()));
    let listing = succeed(&["replay", "total.seaway", "--print", "ir"]);
    for from_the_profile in ["else untaken-branch", "else type-profile", "Till$Item"] {
        assert!(listing.contains(from_the_profile), "{listing}");
    }
}

#[test]
fn snapshots_of_counts_still_hold() {
    let output = seaway(&["snapshot", "Till.java", "--dir", "counts"]);
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("1 snapshot"), "{output:?}");
}

/// A better compiler may list other code, so only the headers must stay.
#[test]
fn snapshots_of_listings_open_and_keep_their_settings_through_an_update() {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/listings");
    let names = ["Till.doubled.ir", "Till.total.ir", "Till.total@loop1.ir"];
    let copy = TempDir::new().unwrap();
    for name in names {
        fs::copy(released.join(name), copy.path().join(name)).unwrap();
    }
    let check = ["snapshot", "Till.java", "--dir", copy.path().to_str().unwrap()];
    succeed(&[&check[..], &["--update"]].concat());
    succeed(&check);
    assert_eq!(copy.path().read_dir().unwrap().count(), names.len());
    for name in names {
        let [before, after] = [&released, copy.path()].map(|it| fs::read_to_string(it.join(name)).unwrap());
        let header = |text: &str| text.split_once("\n\n").map(|parts| parts.0.to_owned());
        assert_eq!(header(&before), header(&after));
        assert!(after.contains("return"), "{after}");
    }
}
