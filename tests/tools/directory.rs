//! Making and renewing a home.

use std::fs;
use std::os::unix::fs::symlink;

use crate::{RESULT, Site, assert_has, run};

#[test]
fn a_home_is_renewed_and_keeps_what_the_user_has_put_there() {
    let site = Site::new(25);
    let release = || fs::read_to_string(site.home.join("release")).unwrap();
    assert_has(&release(), "JAVA_VERSION=\"25");
    for name in ["lib/modules", "include/jni.h", "bin/jar", "bin/javac", "bin/jdb", "bin/jwebserver"] {
        assert!(site.home.join(name).is_file(), "{name}");
    }
    fs::write(site.home.join("bin/mine"), "mine").unwrap();
    run(0, site.seaway().args(["home", "home", "--jdk", "17"]));
    assert_has(&release(), "JAVA_VERSION=\"17");
    assert!(site.home.join("bin/mine").exists() && !site.home.join("bin/jwebserver").exists());

    fs::write(site.home.join("bin/javac"), "mine").unwrap();
    let refused = run(1, site.seaway().args(["home", "home", "--jdk", "25"]));
    assert_has(&refused.stderr, "home/bin/javac was not made by Seaway");
    assert_has(&release(), "JAVA_VERSION=\"17");
    assert_eq!(fs::read_to_string(site.home.join("bin/javac")).unwrap(), "mine");
}

#[test]
fn a_directory_that_is_in_use_is_left_alone() {
    let site = Site::new(17);
    fs::write(site.path("reports/notes"), "").unwrap();
    assert_has(
        &run(1, site.seaway().args(["home", "reports"])).stderr,
        "is not empty, and is not a Seaway home",
    );
    assert_has(
        &run(1, site.seaway().args(["home", "reports/notes"])).stderr,
        "cannot make a home in reports/notes",
    );
    assert_eq!(site.path("reports").read_dir().unwrap().count(), 1);
}

#[test]
fn a_home_that_has_lost_its_jdk_says_how_to_renew_it() {
    let site = Site::new(17);
    fs::copy(site.home.join("bin/java"), site.path("copy")).unwrap();
    assert_has(&run(1, site.command("bash").arg("copy")).stderr, "not in the bin directory of a Seaway home");
    fs::remove_file(site.home.join("seaway-jdk")).unwrap();
    symlink(site.path("absent"), site.home.join("seaway-jdk")).unwrap();
    assert_has(&run(1, &mut site.java()).stderr, "absent, which is gone. Run `seaway home` on it again");
    run(0, site.seaway().args(["home", "home"]));
    assert!(site.home.join("release").is_file());
}

#[test]
fn a_home_as_java_home_stands_for_its_jdk() {
    let site = Site::new(17);
    let ran =
        run(0, site.seaway().env("JAVA_HOME", &site.home).args(["java", "--compiler=none", "--version"]));
    assert_has(&ran.stdout, "openjdk 17");
}

#[test]
fn any_path_serves_and_a_home_can_be_moved_and_linked_to() {
    const ODD: &str = "it's a \"$HOME\" `id` *\n;";
    let site = Site::new(17);
    let (program, built) = (site.path(ODD), env!("CARGO_BIN_EXE_seaway"));
    // A symbolic link would not change the path that the program takes for its own.
    run(0, site.command("cp").arg(built).arg(&program));
    run(0, site.command(&program).args(["home", "home"]));
    let moved = site.home.with_file_name(format!("{ODD} moved"));
    fs::rename(&site.home, &moved).unwrap();
    fs::create_dir_all(site.home.join("bin")).unwrap();
    symlink(moved.join("bin/java"), site.home.join("bin/java")).unwrap();
    let ran = run(0, site.java().arg("shop.Probe"));
    assert_eq!(
        ran.stdout,
        format!("lacks Unsafe\nnull\n{}\nnull\nnull\nnull\n{}\n", moved.display(), *RESULT)
    );
    assert_eq!(site.jvms_that_worked(), 1);
}
