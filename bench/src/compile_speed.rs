//! Replays the compilations of a javac run, beside the host's C2 compiling for the same workload.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use seaway::hotspot::find_jdk_home;
use seaway::vm::recording::Recording;
use seaway::{Options, Replay, Stats};
use serde::Serialize;

use crate::cost;
use crate::programs::JAVAC;
use crate::results::Compiler;
use crate::suite::summarise;
use crate::table::markdown;
use crate::trial::Settings;
use crate::workbench::Workbench;

#[derive(Debug, PartialEq, Serialize)]
struct Speed {
    compilations: u64,
    /// Bytes of bytecode, inlined ones included.
    bytecodes: u64,
    /// Summed over the compiler's threads.
    seconds: f64,
}

impl Speed {
    fn rate(&self) -> f64 {
        self.bytecodes as f64 / self.seconds
    }
}

#[derive(Serialize)]
pub(crate) struct Comparison {
    seaway: Speed,
    c2: Speed,
    /// Seaway's time by stage.
    #[serde(flatten)]
    stats: Stats,
    /// The most memory that one of Seaway's compilations had allocated at once.
    peak_megabytes: f64,
    /// The recordings that gave no code, refusals aside.
    pub(crate) uncompiled: usize,
}

/// Replays the recordings named, or else makes them first.
pub(crate) fn compare(
    bench: &Workbench,
    settings: &Settings,
    recordings: Option<&Path>,
) -> Result<Comparison> {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build of Seaway; run with --release for a fair figure");
    }
    let recordings = match recordings {
        Some(directory) => directory.to_owned(),
        None => {
            let root = settings.record.clone().unwrap_or_else(|| bench.scratch.path().to_owned());
            let directory = root.join(JAVAC.name());
            ensure!(
                !directory.exists(),
                "{0} holds an earlier run. Remove it, or replay it with --compile-speed={0}",
                directory.display()
            );
            eprintln!("recording javac under Seaway");
            let recording = Settings { record: Some(root), ..settings.clone() };
            eprintln!("{}", summarise(&recording.run(bench, JAVAC, Compiler::Seaway)?));
            directory
        }
    };
    let replayed = Replay { options: settings.options.clone() }.run(&recordings)?;
    eprintln!("running javac under the host's C2");
    Ok(Comparison {
        seaway: Speed {
            compilations: replayed.compiled as u64,
            bytecodes: replayed.bytecodes,
            seconds: replayed.seconds,
        },
        c2: host_c2(bench, settings)?,
        stats: replayed.stats,
        peak_megabytes: seaway::on_deep_stack(|| peak_megabytes(&recordings, &settings.options))??,
        uncompiled: replayed.failures.len() + replayed.bad_input.len(),
    })
}

/// A replay of its own, so that counting allocations does not slow the timed one.
fn peak_megabytes(recordings: &Path, options: &Options) -> Result<f64> {
    let mut peak: f64 = 0.0;
    for entry in std::fs::read_dir(recordings)? {
        // The timed replay has counted what does not open or compile.
        let Ok(recording) = Recording::from_bytes(&std::fs::read(entry?.path())?) else { continue };
        let cost = cost::of_compiling(&recording, recording.request(), options);
        peak = peak.max(cost.map_or(0.0, |(_, cost)| cost.megabytes()));
    }
    Ok(peak)
}

fn host_c2(bench: &Workbench, settings: &Settings) -> Result<Speed> {
    const REMEDY: &str = "put a JDK 17 for this machine in JAVA_HOME";
    let java = find_jdk_home(None)?.join("bin/java");
    let output = Command::new(&java)
        .arg("-XX:+CITime")
        .args(settings.arguments(bench, JAVAC, Compiler::C2, bench.scratch.path()))
        .output()
        .with_context(|| format!("cannot run {}; {REMEDY}", java.display()))?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "{} ended with {}; {REMEDY}:\n{text}", java.display(), output.status);
    c2_totals(&text).with_context(|| format!("{} gave no times for C2; {REMEDY}", java.display()))
}

/// Adds up the `standard` and `osr` clauses of C2's line in the output of `-XX:+CITime`.
fn c2_totals(output: &str) -> Option<Speed> {
    let line = output.lines().find(|line| line.trim_start().starts_with("C2 {speed:"))?;
    let mut speed = Speed { compilations: 0, bytecodes: 0, seconds: 0.0 };
    for kind in ["standard:", "osr:"] {
        let words: Vec<&str> = line.split_once(kind)?.1.split_whitespace().collect();
        let [seconds, "s,", bytes, "bytes,", methods, ..] = words[..] else { return None };
        speed.seconds += seconds.parse::<f64>().ok()?;
        speed.bytecodes += bytes.parse::<u64>().ok()?;
        speed.compilations += methods.parse::<u64>().ok()?;
    }
    Some(speed)
}

impl Comparison {
    pub(crate) fn render(&self) -> String {
        let values = |it: &Speed| [it.compilations as f64, it.bytecodes as f64, it.seconds, it.rate()];
        let (seaway, c2) = (values(&self.seaway), values(&self.c2));
        let mut lines = vec![["", "Seaway", "C2", "Ratio"].map(String::from).to_vec()];
        let rows = [("Compilations", 0), ("Bytes of bytecode", 0), ("Seconds", 2), ("Bytes a second", 0)];
        for (((name, digits), ours), theirs) in rows.into_iter().zip(seaway).zip(c2) {
            let ratio = format!("{:.2}", ours / theirs);
            lines.push(vec![name.into(), format!("{ours:.digits$}"), format!("{theirs:.digits$}"), ratio]);
        }
        let peak = format!("The largest compilation took {:.1} MB.", self.peak_megabytes);
        format!("{}\n{peak}\n\n{}", markdown(&lines), self.render_stages())
    }

    fn render_stages(&self) -> String {
        let mut lines = vec![["Stage", "Seconds", "Share", "ns a byte"].map(String::from).to_vec()];
        for stage in self.stats.stages.iter().filter(|stage| stage.name != Stats::CHECKS) {
            lines.push(vec![
                stage.name.into(),
                format!("{:.3}", stage.seconds),
                format!("{:.1}%", 100.0 * stage.seconds / self.stats.seconds()),
                format!("{:.0}", 1e9 * stage.seconds / self.seaway.bytecodes as f64),
            ]);
        }
        markdown(&lines)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn c2_s_normal_and_osr_compilations_are_added() {
        let output = "  C1 {speed: 9.0 bytes/s; standard:  9.000 s, 81 bytes, 9 methods; osr:  0.000 s, 0 bytes, 0 methods}\n  \
             C2 {speed: 400.0 bytes/s; standard:  2.250 s, 900 bytes, 30 methods; osr:  0.250 s, 100 bytes, 2 methods; \
             nmethods_size: 1 bytes}";
        assert_eq!(c2_totals(output), Some(Speed { compilations: 32, bytecodes: 1000, seconds: 2.5 }));
        assert_eq!(c2_totals("no compilers"), None);
    }
}
