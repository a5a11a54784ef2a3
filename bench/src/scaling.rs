//! Compiles generated methods of each shape at two sizes, to show that time and memory grow about linearly.

use std::fmt::Write;

use anyhow::{Context, Result};
use seaway::vm::Request;
use seaway::{Input, Options};
use serde::Serialize;

use crate::cost::{self, Cost};
use crate::table::markdown;

const GROWTH: usize = 10;
/// The fastest counts.
const RUNS: usize = 15;

struct Shape {
    name: &'static str,
    /// Ten times this nearly fills a method's 64 KB, or javac's stack.
    size: usize,
    /// What is repeated: a member of the class, and a line before, in, closing and after the method's loop. `#`
    /// stands for its number, and `@` for the one before.
    lines: [&'static str; 5],
}

const SHAPES: [Shape; 5] = [
    Shape { name: "straight", size: 150, lines: ["", "x = x * 31 + a[y + #]; a[#] = x;", "", "", ""] },
    Shape { name: "branchy", size: 130, lines: ["", "", "if (a[#] > x) x += y; else y ^= x;", "", ""] },
    Shape {
        name: "nested",
        size: 8,
        lines: ["", "", "while (x < y) { x += a[x]; if (x > #) {", "} y--; }", ""],
    },
    Shape { name: "locals", size: 100, lines: ["", "int v# = x + #;", "v# += v@ ^ i;", "", "x += v#;"] },
    Shape { name: "slices", size: 130, lines: ["int f#;", "", "if (x > #) f# += f@;", "", ""] },
];

impl Shape {
    fn source(&self, class: &str, size: usize) -> String {
        let [members, before, within, closing, after] = self.lines.map(|line| {
            (1..=size).fold(String::new(), |mut text, number| {
                let line = line.replace('#', &number.to_string()).replace('@', &(number - 1).to_string());
                _ = writeln!(text, "{line}");
                text
            })
        });
        format!(
            "class {class} {{ int f0; {members} int run(int[] a, int x, int y, int v0) {{ {before}
                for (int i = 0; i < v0; i++) {{ {within} {closing} }} {after} return x + y; }} }}"
        )
    }
}

#[derive(Serialize)]
pub(crate) struct Row {
    shape: &'static str,
    bytecodes: [u32; 2],
    costs: [Cost; 2],
}

pub(crate) fn measure(options: &Options) -> Result<Vec<Row>> {
    let directory = tempfile::tempdir().context("cannot create a temporary directory")?;
    let path = directory.path().join("Shapes.java");
    let classes =
        |shape: &Shape| [1, GROWTH].map(|times| (format!("{}{times}", shape.name), times * shape.size));
    let sources =
        SHAPES.iter().flat_map(|shape| classes(shape).map(|(name, size)| shape.source(&name, size)));
    std::fs::write(&path, sources.collect::<String>())?;
    let input = Input::new(path).open()?;
    let compile = |(class, _): (String, usize)| {
        let method = input.choose(&format!("{class}::run").parse()?)?;
        seaway::on_deep_stack(|| {
            let (vm, id) = input.vm_for(&method)?;
            let runs = (0..RUNS).map(|_| cost::of_compiling(&vm, &Request::new(id, None), options));
            let runs: Vec<(u32, Cost)> = runs.collect::<Result<_>>()?;
            runs.into_iter().min_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds)).context("nothing ran")
        })?
    };
    let row = |shape: &Shape| {
        let [small, large] = classes(shape).map(compile);
        let (small, large) = (small?, large?);
        Ok(Row { shape: shape.name, bytecodes: [small.0, large.0], costs: [small.1, large.1] })
    };
    SHAPES.iter().map(row).collect()
}

pub(crate) fn render(rows: &[Row]) -> String {
    let mut lines =
        vec![["Shape", "Bytes", "Growth", "ms", "Growth", "MB", "Growth"].map(String::from).to_vec()];
    for Row { shape, bytecodes, costs } in rows {
        let figures = [
            (bytecodes.map(f64::from), 0),
            (costs.map(|cost| 1e3 * cost.seconds), 1),
            (costs.map(|cost| cost.megabytes()), 1),
        ];
        let cells = figures
            .map(|([small, large], digits)| [format!("{large:.digits$}"), format!("{:.1}", large / small)]);
        lines.push([shape.to_string()].into_iter().chain(cells.into_iter().flatten()).collect());
    }
    markdown(&lines)
}
