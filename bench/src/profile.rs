//! Shows where the counted instructions went: by kind of code, by method, and instruction by instruction.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use capstone::prelude::*;
use seaway::hotspot::TrapCount;

use crate::code_map::{CodeKind, CodeMap, Region};
use crate::counts::{Executed, InstructionCounts};
use crate::cycles;

/// A block with less of its method's instructions than this is left out.
const LEAST_SHARE: f64 = 0.001;

/// How much to show.
#[derive(clap::Args)]
#[command(next_help_heading = "Profile")]
pub(crate) struct Detail {
    /// How many methods to list
    #[arg(long, value_name = "N", default_value_t = 20, requires = "profile")]
    top: usize,
    /// How many of the hottest compiled methods to disassemble
    #[arg(long, value_name = "N", default_value_t = 3, requires = "profile")]
    disassemble: usize,
    /// Disassemble only the methods or stubs whose name contains this
    #[arg(long, value_name = "TEXT", requires = "profile")]
    method: Option<String>,
    /// Estimate the cycles on the emulated processor with this llvm-mca, of LLVM 17 or later
    #[arg(long, value_name = "PROGRAM", requires = "profile")]
    llvm_mca: Option<PathBuf>,
}

impl Detail {
    pub(crate) fn render(
        &self,
        counts: &InstructionCounts,
        code: &CodeMap,
        traps: &[TrapCount],
        cpu: seaway::vm::Cpu,
    ) -> Result<String> {
        let total = counts.mean();
        let parts = counts.attribute(code);
        let mut kinds: BTreeMap<CodeKind, f64> = BTreeMap::new();
        for part in &parts {
            *kinds.entry(part.region.kind).or_default() += part.instructions;
        }
        let kinds: Vec<String> =
            kinds.iter().map(|(kind, sum)| format!("{} {:.1}%", kind.label(), 100.0 * sum / total)).collect();
        let mut text = format!("{total:.0} instructions an iteration: {}\n", kinds.join(", "));
        if let Some(llvm_mca) = &self.llvm_mca {
            text += &cycles::estimate(llvm_mca, cpu, counts, code)?;
        }

        writeln!(text, "\n share  instructions   bytes  kind         name")?;
        // What escapes the top tier is listed however far down it comes.
        let is_elsewhere = |region: &Region| !matches!(region.kind, CodeKind::Compiled { level: 4 });
        let further_down = parts
            .iter()
            .skip(self.top)
            .filter(|it| is_elsewhere(it.region) && it.instructions >= LEAST_SHARE * total);
        for part in parts.iter().take(self.top).chain(further_down.take(self.top)) {
            let (share, region) = (100.0 * part.instructions / total, part.region);
            let (size, kind) = (region.size(), region.kind.label());
            writeln!(text, "{share:5.1}% {:13.0} {size:7}  {kind:11}  {}", part.instructions, region.name)?;
        }

        text += &self.rank_traps(traps);

        let disassembler = Capstone::new().arm64().mode(arch::arm64::ArchMode::Arm).build()?;
        let is_wanted = |region: &Region| match &self.method {
            Some(text) => region.name.contains(text),
            None => matches!(region.kind, CodeKind::Compiled { .. }),
        };
        for part in parts.iter().filter(|part| is_wanted(part.region)).take(self.disassemble) {
            let Region { name, kind, range, .. } = part.region;
            writeln!(text, "\n{name}, {}: {:.0} instructions", kind.label(), part.instructions)?;
            let executed: Vec<(u64, Executed)> =
                counts.instructions.range(range.clone()).map(|(&address, &it)| (address, it)).collect();
            let mut next = range.start;
            for block in executed.chunk_by(|a, b| a.0 + 4 == b.0 && a.1.times == b.1.times) {
                let (start, Executed { times, .. }) = block[0];
                let instructions = times * block.len() as f64;
                if instructions < LEAST_SHARE * part.instructions {
                    continue;
                }
                if start != next {
                    writeln!(text, "{:>24}", "...")?;
                }
                let mut heading = format!("{:5.1}% {times:9.1}x", 100.0 * instructions / total);
                for &(address, Executed { word, .. }) in block {
                    let assembly = disassemble(&disassembler, word, address, part.region, code);
                    writeln!(text, "{heading:17} {:6x}  {assembly}", address - range.start)?;
                    heading.clear();
                    next = address + 4;
                }
            }
        }
        Ok(text)
    }

    fn rank_traps(&self, traps: &[TrapCount]) -> String {
        let mut sites: BTreeMap<String, u64> = BTreeMap::new();
        for trap in traps {
            *sites.entry(format!("{:16} {} @{}", trap.reason.name(), trap.method, trap.bci)).or_default() +=
                trap.count;
        }
        let mut sites: Vec<(String, u64)> = sites.into_iter().collect();
        sites.sort_by_key(|site| Reverse(site.1));
        let lines = sites.iter().take(self.top).map(|(site, count)| format!("{count:6}  {site}\n"));
        let heading = (!sites.is_empty())
            .then(|| "\n traps  reason           site, over the whole launch\n".to_owned());
        heading.into_iter().chain(lines).collect()
    }
}

/// A target within the region is shown as an offset, and any other by its name.
fn disassemble(disassembler: &Capstone, word: u32, address: u64, region: &Region, code: &CodeMap) -> String {
    let decoded = disassembler.disasm_all(&word.to_le_bytes(), address);
    let Some(instruction) = decoded.iter().flat_map(|all| all.iter()).next() else {
        return format!(".word   {word:#010x}");
    };
    let (mnemonic, operands) = (instruction.mnemonic().unwrap_or("?"), instruction.op_str().unwrap_or(""));
    let target = operands.rsplit_once("#0x").and_then(|(rest, digits)| {
        let target = u64::from_str_radix(digits, 16).ok()?;
        if region.range.contains(&target) {
            return Some(format!("{rest}{:x}", target - region.range.start));
        }
        let callee = code.at(target);
        (callee.kind != CodeKind::Unknown).then(|| format!("{rest}{}", callee.name))
    });
    format!("{mnemonic:7} {}", target.as_deref().unwrap_or(operands)).trim_end().to_owned()
}
