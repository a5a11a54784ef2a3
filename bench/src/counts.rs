//! Reads what the instruction counter wrote, and attributes it to the code that ran.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use crate::code_map::{CodeMap, Region};

/// Every figure is for one iteration.
pub(crate) struct InstructionCounts {
    /// The instructions of each batch.
    pub(crate) samples: Vec<f64>,
    /// By address. qemu's blocks overlap wherever a branch enters another's middle, so they are taken apart.
    pub(crate) instructions: BTreeMap<u64, Executed>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Executed {
    pub(crate) word: u32,
    pub(crate) times: f64,
}

/// What one region contributed.
pub(crate) struct Part<'a> {
    pub(crate) region: &'a Region,
    pub(crate) instructions: f64,
}

impl InstructionCounts {
    pub(crate) fn parse(text: &str, batch: u32) -> Result<InstructionCounts> {
        let mut counts = InstructionCounts { samples: Vec::new(), instructions: BTreeMap::new() };
        for line in text.lines() {
            counts.add(line, f64::from(batch)).with_context(|| format!("the counter wrote `{line}`"))?;
        }
        ensure!(
            !counts.instructions.is_empty(),
            "the counter saw no instructions; try another release of qemu"
        );
        Ok(counts)
    }

    /// The samples precede the blocks.
    fn add(&mut self, line: &str, batch: f64) -> Option<()> {
        let mut fields = line.split(' ');
        if fields.next()? == "sample" {
            self.samples.push(fields.next()?.parse::<f64>().ok()? / batch);
            return Some(());
        }
        let start = u64::from_str_radix(fields.next()?, 16).ok()?;
        let times = fields.next()?.parse::<f64>().ok()? / (batch * self.samples.len() as f64);
        for (address, word) in (start..).step_by(4).zip(fields) {
            let word = u32::from_str_radix(word, 16).ok()?;
            self.instructions.entry(address).or_insert(Executed { word, times: 0.0 }).times += times;
        }
        Some(())
    }

    pub(crate) fn mean(&self) -> f64 {
        self.samples.iter().sum::<f64>() / self.samples.len() as f64
    }

    /// The regions that ran, hottest first.
    pub(crate) fn attribute<'a>(&self, code: &'a CodeMap) -> Vec<Part<'a>> {
        let mut parts: BTreeMap<u64, Part> = BTreeMap::new();
        for (&address, executed) in &self.instructions {
            let region = code.at(address);
            parts.entry(region.range.start).or_insert(Part { region, instructions: 0.0 }).instructions +=
                executed.times;
        }
        let mut parts: Vec<Part> = parts.into_values().collect();
        parts.sort_by(|a, b| b.instructions.total_cmp(&a.instructions));
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_blocks_add_up_for_each_instruction() {
        let counts =
            InstructionCounts::parse("sample 50\nsample 70\nblock 100 20 a b c\nblock 104 30 b c\n", 10)
                .unwrap();
        assert_eq!(counts.samples, [5.0, 7.0]);
        let times: Vec<f64> = counts.instructions.values().map(|executed| executed.times).collect();
        assert_eq!(times, [1.0, 2.5, 2.5]);
        assert_eq!(times.iter().sum::<f64>(), counts.mean());
    }
}
