//! Asks llvm-mca how many cycles the hot inner loops would take on the emulated processor.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use capstone::prelude::*;
use seaway::vm::Cpu;

use crate::code_map::{CodeKind, CodeMap};
use crate::counts::InstructionCounts;

/// A loop with less than this share of the program's instructions is not modelled.
const LEAST_SHARE: f64 = 0.005;
/// What is not modelled is taken to run at this many instructions a cycle.
const USUAL_RATE: f64 = 2.0;
const SIMULATED_TRIPS: u32 = 100;

struct Line {
    address: u64,
    times: f64,
    /// With any address replaced by a label.
    text: String,
    target: Option<u64>,
}

pub(crate) fn estimate(
    llvm_mca: &Path,
    cpu: Cpu,
    counts: &InstructionCounts,
    code: &CodeMap,
) -> Result<String> {
    let lines = disassemble(counts, code)?;
    let (total, mut modelled, mut cycles, mut done) = (counts.mean(), 0.0, 0.0, 0);
    for (end, last) in lines.iter().enumerate() {
        // Loops come in the order of their ends, so one that holds a modelled loop is passed over.
        let Some(target) = last.target.filter(|&target| target <= last.address) else { continue };
        let start = lines.partition_point(|line| line.address < target);
        let trips = lines[start].times.min(last.times);
        let body: Vec<&Line> = lines[start..=end].iter().filter(|line| line.times > 0.5 * trips).collect();
        let instructions = trips * body.len() as f64;
        if start >= done
            && instructions >= LEAST_SHARE * total
            && body.iter().all(|line| line.times < 2.0 * trips)
        {
            cycles += trips * cycles_of_a_trip(llvm_mca, cpu, &body)?;
            (modelled, done) = (modelled + instructions, end + 1);
        }
    }
    Ok(format!(
        "{:.0} cycles an iteration, of which {cycles:.0} are modelled, for {:.0}% of the instructions\n",
        cycles + (total - modelled).max(0.0) / USUAL_RATE,
        100.0 * modelled / total
    ))
}

/// The compiled code that ran, without its calls.
fn disassemble(counts: &InstructionCounts, code: &CodeMap) -> Result<Vec<Line>> {
    let disassembler = Capstone::new().arm64().mode(arch::arm64::ArchMode::Arm).build()?;
    let compiled =
        counts.instructions.iter().filter(|it| matches!(code.at(*it.0).kind, CodeKind::Compiled { .. }));
    let lines = compiled.filter_map(|(&address, executed)| {
        let decoded = disassembler.disasm_all(&executed.word.to_le_bytes(), address).ok()?;
        let instruction = decoded.iter().next()?;
        let text = format!(
            "{} {}",
            instruction.mnemonic().filter(|it| !it.starts_with("bl"))?,
            instruction.op_str()?
        );
        let reference = text.rsplit_once("#0x").and_then(|(rest, digits)| {
            let target = u64::from_str_radix(digits, 16).ok()?;
            (text.starts_with("adr") || code.at(address).range.contains(&target))
                .then(|| (format!("{rest}top"), target))
        });
        let (text, target) = reference.map_or((text, None), |(text, target)| (text, Some(target)));
        Some(Line { address, times: executed.times, text, target })
    });
    Ok(lines.collect())
}

fn cycles_of_a_trip(llvm_mca: &Path, cpu: Cpu, body: &[&Line]) -> Result<f64> {
    let mut child = Command::new(llvm_mca)
        .args(["-mtriple=aarch64", &format!("-mcpu={cpu}"), "-all-views=false", "-summary-view"])
        .arg(format!("-iterations={SIMULATED_TRIPS}"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| {
            format!("cannot run {}; name the llvm-mca of LLVM 17 or later", llvm_mca.display())
        })?;
    // Capstone shows the immediate of a mask without its sign, which LLVM refuses.
    let source = body
        .iter()
        .fold("top:\n".to_owned(), |source, line| source + &line.text.replace("/z, #0xff", "/z, #-1") + "\n");
    child.stdin.take().context("llvm-mca has no input")?.write_all(source.as_bytes())?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "llvm-mca refused this loop:\n{source}");
    let report = String::from_utf8_lossy(&output.stdout);
    let total =
        report.lines().find_map(|line| line.strip_prefix("Total Cycles:")?.trim().parse::<f64>().ok());
    Ok(total.context("llvm-mca gave no cycles")? / f64::from(SIMULATED_TRIPS))
}
