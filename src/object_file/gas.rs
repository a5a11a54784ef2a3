//! Assembly in the syntax of GNU as and LLVM, which assembles to the compiler's own bytes.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use seaway_compiler::report::InstructionView;

use super::{ALIGNMENT, Function, INSTRUCTION_BYTES, linked_target};
use crate::export::plain;
use crate::{Compiled, Error, Sources};

/// It has the instructions of every processor that Seaway compiles for.
const ARCHITECTURE: &str = "armv8.4-a+fp16+sve+sve2";

/// Assembly with source lines, in which each loop is a region for llvm-mca.
pub fn gas(compilations: &[Compiled], sources: &Sources) -> Result<String, Error> {
    let functions = Function::all(compilations, sources)?;
    let files: BTreeSet<&str> = functions.iter().flat_map(|it| &it.files).map(String::as_str).collect();
    let files: Vec<&str> = files.into_iter().collect();
    let mut text = format!("    .arch {ARCHITECTURE}\n    .text\n");
    for (number, file) in (1..).zip(&files) {
        _ = writeln!(text, "    .file {number} \"{}\"", file.replace('\\', "\\\\").replace('"', "\\\""));
    }
    for (number, function) in functions.iter().enumerate() {
        write_function(&mut text, function, number, &files);
    }
    Ok(text)
}

fn write_function(text: &mut String, function: &Function, number: usize, files: &[&str]) {
    let (symbol, instructions) = (&function.symbol, function.instructions());
    let words: Vec<u32> =
        function.compiled.code.bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
    let target =
        |index: usize| relative_target(words[index]).and_then(|distance| index.checked_add_signed(distance));
    let is_local = |&index: &usize| linked_target(&instructions[index]).is_none();
    let targets: BTreeSet<usize> = (0..instructions.len()).filter(is_local).filter_map(target).collect();
    let label = |index: usize| format!(".L{number}_{:x}", index as u32 * INSTRUCTION_BYTES);
    let (regions, places) = (regions(function), function.places());

    _ = writeln!(text, "\n// ; {}", plain(&function.compiled.report.title()));
    _ = writeln!(
        text,
        "    .balign {ALIGNMENT}\n    .globl \"{symbol}\"\n    .type \"{symbol}\", %function\n\"{symbol}\":"
    );
    let mut shown = None;
    for (index, word) in words.iter().enumerate() {
        if targets.contains(&index) {
            _ = writeln!(text, "{}:", label(index));
        }
        let Some(instruction) = instructions.get(index) else {
            _ = writeln!(text, "    .word {word:#010x}");
            continue;
        };
        for (name, _) in regions.iter().filter(|region| region.1.start == index) {
            _ = writeln!(text, "# LLVM-MCA-BEGIN {name}");
        }
        if let Some((file, line)) =
            function.file_and_line(places[index]).filter(|&it| shown.replace(it) != Some(it))
        {
            _ = writeln!(text, "    .loc {} {line}", 1 + files.partition_point(|&other| other < file));
        }
        let code = match (linked_target(instruction), target(index)) {
            (Some(symbol), _) => format!("{:<6} \"{symbol}\"", instruction.text),
            (None, Some(target)) => {
                let (start, _) = instruction.text.rsplit_once(' ').unwrap_or((&instruction.text, ""));
                format!("{start} {}", label(target))
            }
            (None, None) => instruction.text.clone(),
        };
        // The semicolon keeps a name from being read as a command to llvm-mca.
        let comment = if instruction.comment.is_empty() {
            String::new()
        } else {
            format!("// ; {}", plain(&instruction.comment))
        };
        _ = writeln!(text, "{}", format!("    {code:<40} {comment}").trim_end());
        for (name, _) in regions.iter().rev().filter(|region| region.1.end == index + 1) {
            _ = writeln!(text, "# LLVM-MCA-END {name}");
        }
    }
    _ = writeln!(text, "    .size \"{symbol}\", . - \"{symbol}\"");
}

/// For each loop, a name and the run of its instructions that has its header. Cold blocks lie elsewhere.
fn regions(function: &Function) -> Vec<(String, Range<usize>)> {
    let (report, blocks, instructions) =
        (&function.compiled.report, &function.graph.blocks, function.instructions());
    let mut regions = Vec::new();
    for (header, block) in blocks.iter().enumerate().filter(|(index, it)| it.loops.first() == Some(index)) {
        let is_inside =
            |it: &InstructionView| it.block.is_some_and(|block| blocks[block].loops.contains(&header));
        let head = instructions.iter().position(|it| it.block == Some(header));
        let Some(head) = head.or_else(|| instructions.iter().position(is_inside)) else { continue };
        let start = instructions[..head].iter().rposition(|it| !is_inside(it)).map_or(0, |last| last + 1);
        let end = head + instructions[head..].iter().take_while(|it| is_inside(it)).count();
        let at = block.nodes.first().and_then(|&node| function.graph.node(node)).map(|node| node.at);
        let place = at.and_then(|at| report.frames(at).last()).map(|at| match report.line(at) {
            Some(line) => format!(" at line {line}"),
            None => format!(" at bci {}", at.bci),
        });
        let mut name = format!("{} loop B{header}{}", function.symbol, place.unwrap_or_default());
        let elsewhere = instructions.iter().filter(|it| is_inside(it)).count() - (end - start);
        name.extend((elsewhere > 0).then(|| format!(", without {elsewhere} cold instructions")));
        regions.push((name, start..end));
    }
    regions
}

/// How many words away the target of a branch, an `adr` or the load of a literal is.
fn relative_target(word: u32) -> Option<isize> {
    let field = |lowest: u32, bits: u32| ((word << (32 - lowest - bits)) as i32 >> (32 - bits)) as isize;
    let is = |mask: u32, value: u32| word & mask == value;
    let (is_jump, is_bit_test) = (is(0x7c00_0000, 0x1400_0000), is(0x7e00_0000, 0x3600_0000));
    let is_conditional = is(0xff00_0000, 0x5400_0000) || is(0x7e00_0000, 0x3400_0000);
    let is_address = is(0x9f00_0000, 0x1000_0000) || is(0x3b00_0000, 0x1800_0000);
    if is_jump {
        Some(field(0, 26))
    } else if is_bit_test {
        Some(field(5, 14))
    } else {
        (is_conditional || is_address).then(|| field(5, 19))
    }
}
