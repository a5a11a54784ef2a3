//! What no run under an emulator would show of the stubs.

use capstone::arch::arm64::ArchMode;
use capstone::prelude::*;
use seaway_vm::code::Stub;
use seaway_vm::linkage::Symbol;
use seaway_vm::protocols::HOTSPOT_17;
use seaway_vm::runtime::KnownClasses;
use seaway_vm::{ClassId, Runtime};

fn runtime() -> Runtime {
    let [object, throwable, reference, object_array, boolean_array] = [0, 1, 2, 3, 4].map(ClassId);
    Runtime::hotspot_17(KnownClasses { object, throwable, reference, object_array, boolean_array })
}

fn disassembled() -> Vec<(Symbol, Vec<String>)> {
    let mut capstone = Capstone::new().arm64().mode(ArchMode::Arm).build().unwrap();
    capstone.set_skipdata(true).unwrap();
    let text = |it: &capstone::Insn| format!("{} {}", it.mnemonic().unwrap(), it.op_str().unwrap());
    let lines = |bytes: &[u8]| capstone.disasm_all(bytes, 0).unwrap().iter().map(text).collect();
    super::stubs(&runtime(), &HOTSPOT_17)
        .into_iter()
        .map(|(stub, it)| (stub, lines(&it.code.bytes)))
        .collect()
}

#[test]
fn monitor_exit_calls_the_vm_with_a_last_java_frame() {
    let thread = runtime().thread;
    let (_, lines) = disassembled().into_iter().find(|it| it.0 == Stub::MonitorExit.into()).unwrap();
    let call = lines.iter().position(|line| line.starts_with("blr")).unwrap();
    for offset in [thread.last_java_pc, thread.last_java_sp] {
        assert!(lines[..call].contains(&format!("str x8, [x28, #{offset:#x}]")), "{lines:#?}");
        assert!(lines[call..].contains(&format!("str xzr, [x28, #{offset:#x}]")), "{lines:#?}");
    }
}

/// Stubs are the same on every processor, and the Cortex-A53's erratum 835769 strikes only 64-bit results.
#[test]
fn no_stub_has_a_64_bit_multiply_add() {
    for (stub, lines) in disassembled() {
        let is_affected =
            |line: &&String| ["madd x", "msub x", "maddl x", "msubl x"].iter().any(|it| line.contains(it));
        assert_eq!(lines.iter().find(is_affected), None, "{stub:?}");
    }
}
