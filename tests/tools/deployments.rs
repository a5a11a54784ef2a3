//! The forms in which a program is shipped.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{CLASSES, RESULT, Site, assert_has, run};

on_17_and_25!(
    a_module_runs,
    a_java_agent_runs,
    an_archive_of_classes_is_written_and_used,
    a_static_archive_is_written_and_used,
    a_linked_image_runs
);

/// The fixtures as a program that is its own Java agent.
fn jar(site: &Site) -> PathBuf {
    let path = site.path("shop.jar");
    let mut jar = ZipWriter::new(File::create(&path).unwrap());
    jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default()).unwrap();
    jar.write_all(b"Main-Class: shop.Probe\nPremain-Class: shop.Probe\nCan-Redefine-Classes: true\n")
        .unwrap();
    for class in ["shop/Probe.class", "shop/Work.class"] {
        jar.start_file(class, SimpleFileOptions::default()).unwrap();
        jar.write_all(&fs::read(CLASSES.join(class)).unwrap()).unwrap();
    }
    jar.finish().unwrap();
    path
}

#[track_caller]
fn run_with_seaway(site: &Site, command: &mut Command) -> String {
    let ran = run(0, command);
    assert_has(&ran.stdout, &format!("{}\n", *RESULT));
    assert_eq!((site.jvms_that_worked(), &*ran.stderr), (1, ""));
    ran.stdout
}

fn a_module_runs(release: u32) {
    let site = Site::new(release);
    let output =
        run_with_seaway(&site, site.tool("java").arg("-p").arg(&*CLASSES).args(["-m", "shop/shop.Probe"]));
    assert!(output.starts_with("lacks Unsafe\nshop\n"), "{output}");
}

fn a_java_agent_runs(release: u32) {
    let site = Site::new(release);
    let jar = jar(&site);
    let output = run_with_seaway(&site, site.tool("java").args(["-javaagent:shop.jar", "-jar"]).arg(jar));
    assert!(output.starts_with("the agent may redefine\nlacks Unsafe\nnull\n"), "{output}");
}

fn an_archive_of_classes_is_written_and_used(release: u32) {
    let site = Site::new(release);
    let jar = jar(&site);
    run_with_seaway(&site, site.tool("java").args(["-XX:ArchiveClassesAtExit=shop.jsa", "-jar"]).arg(&jar));
    let options = ["-Xshare:on", "-XX:SharedArchiveFile=shop.jsa", "-Xlog:class+load:file=loads", "-jar"];
    run_with_seaway(&site, site.tool("java").args(options).arg(&jar));
    assert_has(
        &fs::read_to_string(site.path("loads")).unwrap(),
        "shop.Work source: shared objects file (top)",
    );
}

fn a_static_archive_is_written_and_used(release: u32) {
    let site = Site::new(release);
    jar(&site);
    fs::write(site.path("classes"), "java/lang/Object\nshop/Work\n").unwrap();
    let archive = ["-XX:SharedArchiveFile=shop.jsa", "-cp", "shop.jar"];
    let dumped =
        run(0, site.tool("java").args(archive).args(["-Xshare:dump", "-XX:SharedClassListFile=classes"]));
    assert_eq!(dumped.stderr, "");
    run_with_seaway(
        &site,
        site.tool("java").args(archive).args(["-Xlog:class+load:file=loads", "shop.Work"]),
    );
    assert_has(&fs::read_to_string(site.path("loads")).unwrap(), "shop.Work source: shared objects file");
}

fn a_linked_image_runs(release: u32) {
    let maker = Site::new(release);
    let options = ["--add-modules", "shop,jdk.internal.vm.ci", "--output", "image", "--module-path"];
    run(0, maker.tool("jlink").args(options).arg(&*CLASSES));
    let release_file = maker.path("image/release");
    let description = fs::read_to_string(&release_file).unwrap();
    assert!(!description.contains("OS_ARCH"), "{description}");

    let site = Site::named("home", maker.path("image"));
    run_with_seaway(&site, site.tool("java").args(["-m", "shop/shop.Work"]));

    fs::write(&release_file, description.replace("jdk.internal.vm.ci", "")).unwrap();
    let refused = run(1, site.seaway().args(["java", "--jdk", "home", "-version"]));
    assert_has(&refused.stderr, "Give jlink --add-modules jdk.internal.vm.ci");
}
