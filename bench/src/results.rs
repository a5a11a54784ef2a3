//! The figures of a run, as they are saved in JSON and read back.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::programs::Group;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Compiler {
    Seaway,
    C2,
    C1,
}

impl Compiler {
    pub(crate) const ALL: [Compiler; 3] = [Compiler::Seaway, Compiler::C2, Compiler::C1];

    pub(crate) fn top_level(self) -> u8 {
        if self == Compiler::C1 { 1 } else { 4 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Collector {
    Serial,
    G1,
    Parallel,
    Zgc,
    Shenandoah,
}

impl Collector {
    pub(crate) fn flag(self) -> &'static str {
        match self {
            Collector::Serial => "-XX:+UseSerialGC",
            Collector::G1 => "-XX:+UseG1GC",
            Collector::Parallel => "-XX:+UseParallelGC",
            Collector::Zgc => "-XX:+UseZGC",
            Collector::Shenandoah => "-XX:+UseShenandoahGC",
        }
    }
}

/// What must agree for two runs' figures to be compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Conditions {
    #[serde(default = "first_release")]
    pub(crate) jdk: u32,
    pub(crate) gc: Collector,
    pub(crate) warm_up: f64,
    /// `None` on AArch64 hardware.
    pub(crate) emulator: Option<String>,
    /// The emulated processor, unless it is a Neoverse N1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cpu: Option<String>,
}

fn first_release() -> u32 {
    17
}

/// One program under one compiler. Each list has a sample for each batch, or for each launch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Figures {
    pub(crate) checksum: i64,
    pub(crate) warm_up_iterations: u64,
    /// This and the next two are for one iteration.
    pub(crate) instructions: Vec<f64>,
    pub(crate) nanoseconds: Vec<f64>,
    pub(crate) allocated_bytes: Vec<f64>,
    pub(crate) code_bytes: Vec<f64>,
    /// The part of the instructions that ran in the interpreter or in code that is waiting to be recompiled.
    pub(crate) lower_tier_share: Vec<f64>,
    pub(crate) launch_seconds: Vec<f64>,
    /// Seaway's bailouts and faults.
    pub(crate) uncompiled: usize,
}

impl Figures {
    fn absorb(&mut self, other: Figures) {
        self.instructions.extend(other.instructions);
        self.nanoseconds.extend(other.nanoseconds);
        self.allocated_bytes.extend(other.allocated_bytes);
        self.code_bytes.extend(other.code_bytes);
        self.lower_tier_share.extend(other.lower_tier_share);
        self.launch_seconds.extend(other.launch_seconds);
        self.uncompiled = self.uncompiled.max(other.uncompiled);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Row {
    pub(crate) program: String,
    pub(crate) group: Group,
    pub(crate) compiler: Compiler,
    #[serde(flatten)]
    pub(crate) figures: Figures,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Results {
    #[serde(flatten)]
    pub(crate) conditions: Conditions,
    /// Changes when the programs do.
    pub(crate) edition: String,
    pub(crate) rows: Vec<Row>,
    /// A message for each launch that gave no figures.
    pub(crate) failures: Vec<String>,
}

impl Results {
    /// An earlier run's, provided that they can stand beside figures taken under these conditions.
    pub(crate) fn read(path: &Path, conditions: &Conditions) -> Result<Results> {
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let results: Results = serde_json::from_str(&text)
            .with_context(|| format!("{} is not the output of --json", path.display()))?;
        ensure!(
            results.conditions == *conditions,
            "{} was measured under {}, and this run is under {}. Use the same options, or leave out --peers",
            path.display(),
            serde_json::to_string(&results.conditions)?,
            serde_json::to_string(conditions)?,
        );
        Ok(results)
    }

    pub(crate) fn find(&self, program: &str, compiler: Compiler) -> Option<&Row> {
        self.rows.iter().find(|row| row.program == program && row.compiler == compiler)
    }

    /// Adds a row, or its samples to those of an earlier launch. All of a program's launches must agree.
    pub(crate) fn add(&mut self, row: Row) -> Result<()> {
        if let Some(other) = self.rows.iter().find(|other| other.program == row.program) {
            let (found, expected) = (row.figures.checksum, other.figures.checksum);
            ensure!(found == expected, "the checksum is {found}, but {expected} under {:?}", other.compiler);
        }
        match self.rows.iter_mut().find(|it| it.program == row.program && it.compiler == row.compiler) {
            Some(earlier) => earlier.figures.absorb(row.figures),
            None => self.rows.push(row),
        }
        Ok(())
    }
}

pub(crate) fn median(samples: &[f64]) -> Option<f64> {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    Some((sorted.get(sorted.len() / 2)? + sorted[(sorted.len() - 1) / 2]) / 2.0)
}

/// Half the range, as a part of the median.
pub(crate) fn spread(samples: &[f64]) -> Option<f64> {
    let least = samples.iter().copied().reduce(f64::min)?;
    let greatest = samples.iter().copied().reduce(f64::max)?;
    Some((greatest - least) / 2.0 / median(samples)?)
}
