//! The tools that read Seaway's object files and assembly: objdump, addr2line, gdb, llvm-mc and llvm-mca.

use std::fs;
use std::path::Path;
use std::process::Command;

use seaway::vm::Cpu;
use seaway::{Input, Options, Sources, object_file};
use tempfile::TempDir;

const SEAWAY: &str = env!("CARGO_BIN_EXE_seaway");

/// The output of a program that must succeed and have nothing to complain of.
#[track_caller]
fn run(directory: &TempDir, program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).current_dir(directory.path()).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && stderr.is_empty(), "{program} {arguments:?}\n{stderr}");
    stdout.into_owned()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// A directory in which the dice example has been compiled to a file. Its source's path needs quoting.
fn compile_dice(file: &str) -> TempDir {
    let directory = TempDir::with_prefix("a \"größe\\").unwrap();
    fs::copy(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/Dice.java"),
        directory.path().join("Dice.java"),
    )
    .unwrap();
    run(&directory, SEAWAY, &["compile", "Dice.java", "roll", "--line", "8", "-o", file]);
    directory
}

#[test]
fn objdump_and_gdb_find_the_symbol_the_lines_and_what_was_inlined() {
    let directory = compile_dice("roll.o");
    let dump = run(&directory, "aarch64-linux-gnu-objdump", &["-drlS", "--inlines", "roll.o"]);
    for part in
        ["<Dice.roll.osr7>:", "counts[face]++;", "R_AARCH64_CALL26\tvm.trap_range_check", "Dice.next():"]
    {
        assert_has(&dump, part);
    }
    assert_has(&dump, "Dice.java:9 (Dice.roll.osr7)");
    let commands = ["-ex", "info line Dice.java:11", "-ex", "disassemble /s 'Dice.roll.osr7'"];
    let session =
        run(&directory, "gdb-multiarch", &[&["-nx", "-batch"], &commands[..], &["roll.o"]].concat());
    for part in ["Line 11 of", "starts at address", "return seed * 1103515245 + 12345;", "\tret"] {
        assert_has(&session, part);
    }
}

#[test]
fn llvm_mca_analyses_each_loop() {
    let directory = compile_dice("roll.s");
    let report = run(&directory, "llvm-mca", &["-mtriple=aarch64", "-mcpu=neoverse-n1", "roll.s"]);
    let counts =
        run(&directory, SEAWAY, &["compile", "Dice.java", "roll", "--line", "8", "--format", "json"]);
    let counts: serde_json::Value = serde_json::from_str(&counts).unwrap();
    let regions: Vec<&str> = report.split("Code Region - ").skip(1).collect();
    assert_eq!(regions.len(), counts["compilations"][0]["counts"]["loops"].as_array().unwrap().len());
    for region in regions {
        assert!(region.starts_with("Dice.roll.osr7 loop B") && region.contains(" at line 8\n"), "{region}");
        let has = |mnemonic| region.split_whitespace().any(|word| word == mnemonic);
        assert!(region.contains("Block RThroughput") && has("str") && !has("ret"), "{region}");
    }
}

/// These have switches, locks, atomics, floating-point constants and vector loops.
#[test]
fn assembly_assembles_to_the_bytes_of_the_object_file() {
    let directory = TempDir::new().unwrap();
    let patterns = [
        "java.lang.Math",
        "java.util.Arrays::fill",
        "java.util.concurrent.atomic.AtomicLong",
        "java.util.Hashtable",
        "java.util.Formatter$Conversion",
    ];
    for cpu in [Cpu::NeoverseN1, Cpu::NeoverseV1] {
        let classes = Input::new("jrt:java.base").open().unwrap().for_cpu(cpu);
        let methods = patterns.iter().flat_map(|pattern| classes.find(&pattern.parse().unwrap()).unwrap());
        let compile = |method| {
            seaway::compile(&classes, &method, None, &Options::printing(object_file::STAGES)).unwrap()
        };
        let compiled: Vec<_> = methods.filter(|method| !method.code().is_empty()).map(compile).collect();
        let sources = Sources::default();
        fs::write(directory.path().join("all.s"), object_file::gas(&compiled, &sources).unwrap()).unwrap();
        fs::write(directory.path().join("ours.o"), object_file::elf(&compiled, &sources).unwrap()).unwrap();
        run(&directory, "llvm-mc", &["-triple=aarch64", "-filetype=obj", "all.s", "-o", "llvm.o"]);
        run(&directory, "aarch64-linux-gnu-as", &["all.s", "-o", "gnu.o"]);
        assert_has(&run(&directory, "llvm-dwarfdump", &["--verify", "ours.o"]), "No errors");
        for file in ["ours.o", "llvm.o", "gnu.o"] {
            run(&directory, "aarch64-linux-gnu-objcopy", &["-O", "binary", "-j", ".text", file, "text"]);
            let (text, mut start) = (fs::read(directory.path().join("text")).unwrap(), 0);
            for compiled in &compiled {
                for (index, word) in compiled.code.bytes.chunks(4).enumerate() {
                    let place = (&compiled.report.method, compiled.report.assembly.get(index));
                    assert_eq!(&text[start + 4 * index..][..4], word, "{file}: {place:?}");
                }
                start = (start + compiled.code.bytes.len()).next_multiple_of(64);
            }
        }
    }
}
