//! Every intrinsic gives what the Java or the native method that it replaces does.

use seaway::{Java, Options, Replay};
use tempfile::TempDir;

use crate::suites::{Suites, text, usual_release};

static INTRINSICS: Suites = Suites::with_flags(
    &[
        "IntrinsicAccesses",
        "IntrinsicArrays",
        "IntrinsicNumbers",
        "IntrinsicObjects",
        "IntrinsicRefusals",
        "IntrinsicRoutines",
        "IntrinsicStrings",
    ],
    &[
        "--add-opens=java.base/java.math=ALL-UNNAMED",
        "--add-opens=java.base/com.sun.crypto.provider=ALL-UNNAMED",
        // On 25 each access through `sun.misc.Unsafe` would otherwise begin with a call that may warn.
        "-Dsun.misc.unsafe.memory.access=allow",
    ],
);

/// The classes whose methods call intrinsics that are private to the JDK.
const CALLERS: [&str; 10] = [
    "java.lang.String*::*",
    "java.lang.AbstractStringBuilder::setCharAt",
    "java.lang.ref.*::refersToImpl",
    "java.math.BigInteger::*",
    "java.util.Arrays::*",
    "java.util.zip.*::update*",
    "jdk.internal.util.ArraysSupport::mismatch",
    "sun.nio.cs.*::encode*",
    "sun.security.provider.*::implCompress",
    "com.sun.crypto.provider.*::*",
];

/// What some compilation's graph must hold. SHA-512 is missing since not every processor has its routine.
const OPERATIONS: &str = "equal-arrays mismatch compare-strings compare-mixed index-of-char index-of-string \
    has-negatives hash-string hash-array copy-bytes fill inflate narrow class-modifiers class-is-hidden superclass \
    refers-to is-locked-on-stack copy-references copy-any-array nano-time current-time-millis multiply-to-len \
    square-to-len mul-add montgomery-multiply montgomery-square shift-words-left shift-words-right crc32 crc32c \
    adler32 md5 sha1 sha256 aes-encrypt aes-decrypt ghash raw-load raw-store raw-compare-and-set \
    raw-compare-and-exchange raw-get-and-add raw-get-and-set";

/// These methods call nothing but intrinsics.
const CALL_FREE: &str = "Integers::ints Integers::longs Integers::exact Integers::boxes Reals::doubles Reals::floats \
    Reals::fused Reals::rawBits Classes::properties Classes::isAbove Classes::holds \
    Instances::current Raw::plain Raw::ordered Fields::longs Fields::objects Copies::chars \
    Copies::constantCounts Reflection::length";

fn launch(flags: &[&str]) -> Java {
    let mut java = INTRINSICS.java(flags);
    java.only.extend(CALLERS.map(|pattern| pattern.parse().unwrap()));
    java
}

#[test]
fn intrinsics_agree_with_the_interpreter_and_trap_only_on_what_they_refuse() {
    let recordings = TempDir::new().unwrap();
    let mut java = launch(&[]);
    java.record = Some(recordings.path().into());
    let finished = INTRINSICS.check(&java);

    let compilations = finished.report.compilations.iter();
    let trapped = compilations.filter(|it| it.traps.iter().any(|trap| trap.reason.name() == "intrinsic"));
    let (refusing, others): (Vec<_>, Vec<_>) =
        trapped.partition(|it| it.method.class == "live.IntrinsicRefusals$Sites");
    assert!(others.is_empty(), "these fell back on the method: {others:#?}");
    let refusals =
        text(&finished.stdout).lines().filter_map(|line| line.strip_prefix("refused ")?.split('[').next());
    let refusing: Vec<&str> = refusing.iter().map(|it| it.method.name.as_str()).collect();
    assert_eq!(refusing, refusals.collect::<Vec<_>>(), "each refusal is a trap of an expanded intrinsic");

    let options = Options { print: vec!["ir".into()], ..Options::default() };
    let replayed = Replay { options }.run(recordings.path()).unwrap();
    let graphs: Vec<&str> = replayed.printed.iter().map(|it| it.listings[0].text.as_str()).collect();
    let is_used = |operation: &str| {
        graphs.iter().any(|graph| graph.split([' ', '<', '\n']).any(|word| word == operation))
    };
    let unused: Vec<&str> = OPERATIONS.split(' ').filter(|operation| !is_used(operation)).collect();
    // From 25 on, `Class.getModifiers` reads a field.
    let needless: &[&str] = if usual_release() < 25 { &[] } else { &["class-modifiers"] };
    assert_eq!(unused, needless, "nothing was expanded to these");

    let graph_of = |method: &str| {
        let last = replayed.printed.iter().rfind(|it| it.report.method.contains(&format!("${method}(")));
        last.expect(method).listings[0].text.as_str()
    };
    let calling: Vec<&str> =
        CALL_FREE.split(' ').map(graph_of).filter(|graph| graph.contains("call.")).collect();
    assert!(calling.is_empty(), "these still call:\n{}", calling.join("\n"));
    assert!(!graph_of("Classes::caller").contains("::getCallerClass"));
    let making = graph_of("Instances::makeAndCopy");
    assert!(!making.contains("::allocateInstance") && !making.contains("::clone"), "{making}");
}

/// Elements then begin eight bytes later, and a referent takes more to decode.
#[test]
fn intrinsics_agree_with_wide_class_pointers_and_a_heap_base() {
    INTRINSICS.check(&launch(&["-XX:-UseCompressedClassPointers", "-XX:HeapBaseMinAddress=33g"]));
}

#[test]
fn every_call_keeps_the_preconditions_of_its_stub_or_routine() {
    let mut java = launch(&[]);
    java.options.set_asserts(true);
    INTRINSICS.check(&java);
}

/// Only `Unsafe` can make a string with no array, and so only then does the JDK break this precondition.
#[test]
fn a_broken_precondition_stops_the_program_under_assert() {
    let directory = TempDir::new().unwrap();
    let source = directory.path().join("Hollow.java");
    let program = r#"class Hollow {
        static int order(String a, String b) { return a.compareTo(b); }
        public static void main(String[] arguments) throws Exception {
            var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            String hollow = (String) ((sun.misc.Unsafe) field.get(null)).allocateInstance(String.class);
            for (int i = 0; i < 100_000; i++) order("a", "b");
            order("a", hollow);
        }
    }"#;
    std::fs::write(&source, program).unwrap();
    let classes = seaway::hotspot::compile_java(&[source], &[], None).unwrap();
    let flags = [
        "-Xbatch",
        "-XX:CompileCommand=dontinline,Hollow::order",
        "-cp",
        classes.to_str().unwrap(),
        "Hollow",
    ];
    let mut java = crate::suites::java(flags);
    java.only = vec!["Hollow::order".parse().unwrap()];
    java.options.set_asserts(true);
    let finished = java.run().unwrap();
    let complaint = text(&finished.stderr);
    assert!(!finished.status.success());
    assert!(complaint.contains("an object that native code takes is not null"), "{complaint}");
}
