//! Every intrinsic gives what the Java or the native method that it replaces does.

use seaway::vm::Cpu;
use seaway::{Java, Options, Replay, ReplayReport};
use tempfile::TempDir;

use crate::suites::{
    Suites, assert_agrees, entered, finish, fixture, fixture_on, interpreted, java_agent, text, usual_release,
};

pub(crate) static INTRINSICS: Suites = Suites::with_flags(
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
        // `String.indexOf` may be compiled before its case forbids inlining these, whose own code would then never run.
        "-XX:CompileCommand=dontinline,java.lang.StringLatin1::indexOf([BII",
        "-XX:CompileCommand=dontinline,java.lang.StringUTF16::indexOf([BII",
        "-XX:CompileCommand=dontinline,java.lang.String::indexOf([B",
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
    raw-compare-and-exchange raw-get-and-add raw-get-and-set try-clone try-new-array try-copy-checked index-of-latin1";

/// These methods call nothing but intrinsics.
const CALL_FREE: &str = "Integers::ints Integers::longs Integers::exact Integers::boxes Reals::doubles Reals::floats \
    Reals::fused Reals::rawBits Classes::properties Classes::isAbove Classes::holds \
    Instances::current Raw::plain Raw::ordered Fields::longs Fields::objects Copies::chars \
    Copies::constantCounts Reflection::length";

pub(crate) fn launch(flags: &[&str]) -> Java {
    let mut java = INTRINSICS.java(flags);
    java.only.extend(CALLERS.map(|pattern| pattern.parse().unwrap()));
    java
}

pub(crate) fn graphs(recordings: &TempDir) -> ReplayReport {
    let options = Options { print: vec!["ir".into()], ..Options::default() };
    Replay { options }.run(recordings.path()).unwrap()
}

/// A stage of the last compilation of a case's method.
pub(crate) fn listing(recordings: &TempDir, stage: &str, method: &str) -> String {
    let options = Options { print: vec![stage.into()], ..Options::default() };
    let printed = Replay { options }.run(recordings.path()).unwrap().printed;
    let last = printed.iter().rfind(|it| it.report.method.contains(&format!("${method}(")));
    last.expect(method).listings[0].text.clone()
}

pub(crate) fn unused<'a>(replayed: &ReplayReport, operations: &'a str) -> Vec<&'a str> {
    let words = || replayed.printed.iter().flat_map(|it| it.listings[0].text.split([' ', '<', '\n']));
    operations.split(' ').filter(|&operation| words().all(|word| word != operation)).collect()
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

    let replayed = graphs(&recordings);
    let unused = unused(&replayed, OPERATIONS);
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

/// With low thresholds, the JDK's own callers of these routines are compiled early in the first of three rounds.
fn check_cryptography(release: u32, operations: &str) {
    let flags = ["-Xbatch", "-XX:CompileThresholdScaling=0.002", "-XX:Tier3InvokeNotifyFreqLog=0"];
    let callers = [
        "java.util.Base64*::*code0",
        "com.sun.crypto.provider.CipherBlockChaining::*",
        "com.sun.crypto.provider.CounterMode::*",
        "com.sun.crypto.provider.GaloisCounterMode::implGCMCrypt",
        "com.sun.crypto.provider.ML_KEM::*",
        "sun.security.provider.DigestBase::*",
        "sun.security.provider.ML_DSA::*",
        "jdk.internal.misc.Unsafe::*Memory",
    ];
    let recordings = TempDir::new().unwrap();
    let mut java = fixture_on(release, &flags, &["live.Cryptography"]);
    let expected = finish(&interpreted(&java)).stdout;
    java.only = callers.map(|pattern| pattern.parse().unwrap()).into();
    java.record = Some(recordings.path().into());
    java.options.set_asserts(true);
    let finished = finish(&java);
    assert_eq!(text(&finished.stdout), text(&expected));
    let mut replayed = graphs(&recordings);
    // Two compilations of a method that took in the same bytecode have the same routines.
    replayed.printed.retain(|compiled| {
        let (method, _) = compiled.report.method.split_once('(').unwrap();
        entered(&finished.report, method)
            .any(|it| (it.osr_bci, it.bytecodes) == (compiled.report.osr_bci, compiled.code.bytecodes))
    });
    assert_eq!(unused(&replayed, operations), [""; 0], "no code that was entered has these");
}

const FOR_WHOLE_MESSAGES: &str = "base64-encode base64-decode aes-cbc-encrypt aes-cbc-decrypt aes-ctr \
    md5-blocks sha1-blocks sha256-blocks copy-memory";

#[test]
fn the_routines_for_whole_messages_agree_with_the_interpreter_on_17() {
    check_cryptography(17, FOR_WHOLE_MESSAGES);
}

#[test]
fn the_routines_for_whole_messages_and_lattices_agree_with_the_interpreter_on_25() {
    let lattices = "kyber-ntt kyber-inverse-ntt kyber-multiply kyber-add-two kyber-add-three kyber-unpack \
        kyber-reduce dilithium-ntt dilithium-inverse-ntt dilithium-multiply dilithium-scale dilithium-decompose";
    check_cryptography(25, &format!("{FOR_WHOLE_MESSAGES} aes-gcm set-memory {lattices}"));
}

#[test]
fn the_routines_for_sha3_agree_with_the_interpreter() {
    for (release, operations) in [(21, "sha3 sha3-blocks"), (25, "sha3 sha3-blocks double-keccak")] {
        let (suites, recordings) = (Suites::new(&["Keccak"]).on(release), TempDir::new().unwrap());
        let mut java = suites.java(&["-XX:+UseSHA3Intrinsics"]);
        java.launch.emulate(Cpu::NeoverseN2);
        java.only = vec!["sun.security.provider.*::*".parse().unwrap()];
        java.record = Some(recordings.path().into());
        java.options.set_asserts(true);
        suites.check(&java);
        assert_eq!(unused(&graphs(&recordings), operations), [""; 0]);
    }
}

#[test]
fn bytes_and_shorts_are_exchanged_with_and_without_atomic_instructions() {
    let suites = Suites::new(&["NarrowAtomics"]);
    for (flag, instructions) in [("-XX:+UseLSE", ["casalb", "casalh"]), ("-XX:-UseLSE", ["stlxrb", "stlxrh"])]
    {
        let recordings = TempDir::new().unwrap();
        suites.check(&Java { record: Some(recordings.path().into()), ..suites.java(&[flag]) });
        let code = listing(&recordings, "asm", "Updates::update");
        assert!(instructions.iter().all(|it| code.contains(it)), "{code}");
    }
}

#[test]
fn an_agent_learns_the_sizes_of_objects() {
    let (directory, recordings) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let agent = java_agent(directory.path());
    let mut java = fixture(&[&agent], &["live.Cases", "Sizes"]);
    java.only = vec!["sun.instrument.*::getObjectSize".parse().unwrap()];
    java.record = Some(recordings.path().into());
    assert_agrees(&finish(&java), text(&finish(&interpreted(&java)).stdout));
    assert_eq!(unused(&graphs(&recordings), "try-object-size"), [""; 0]);
}

#[test]
fn a_blackhole_keeps_what_it_is_given_and_costs_no_call() {
    // As JMH writes it for each fork. Its `inline` command does not take the blackhole's meaning away.
    let commands = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&commands, "quiet\ninline,live/Blackholes.*\nblackhole,live/Blackholes.consume\n")
        .unwrap();
    let file = format!("-XX:CompileCommandFile={}", commands.path().display());
    let flags = ["-XX:+UnlockExperimentalVMOptions", &file];
    for release in [17, 25] {
        let (suites, recordings) = (Suites::new(&["Blackholes"]).on(release), TempDir::new().unwrap());
        suites.check(&Java { record: Some(recordings.path().into()), ..suites.java(&flags) });
        assert!(!listing(&recordings, "ir", "Work::consumed").contains("call."));
        let [consumed, ignored] =
            ["Work::consumed", "Work::ignored"].map(|it| listing(&recordings, "asm", it));
        for work in ["rbit", "fsqrt", "NewInstance"] {
            assert!(consumed.contains(work) && !ignored.contains(work), "{work}:\n{consumed}\n{ignored}");
        }
    }
}

#[test]
fn an_empty_copy_to_the_end_of_the_heap_reads_no_card() {
    let flags =
        ["-Xbatch", "-Xms8m", "-Xmx1g", "-XX:G1HeapRegionSize=4m", "-XX:CompileCommand=dontinline,*::append"];
    let mut java = fixture(&flags, &["live.Brimful"]);
    java.only = vec!["live.Brimful::append".parse().unwrap()];
    let finished = finish(&java);
    assert!(text(&finished.stdout).ends_with(&"null\n".repeat(4)));
    assert!(entered(&finished.report, "live.Brimful::append").next().is_some());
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
