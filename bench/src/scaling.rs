//! Compiles generated methods of each shape at two sizes, to show that time and memory grow about linearly, and
//! that the verifiers keep in step.

use anyhow::{Context, Result};
use seaway::vm::Request;
use seaway::{Input, Options};
use serde::Serialize;

use crate::cost::{self, Cost};
use crate::table::markdown;

const GROWTH: usize = 10;
/// How often each method is compiled. The fastest run counts.
const RUNS: usize = 15;

struct MethodShape {
    name: &'static str,
    /// Ten times this is the larger size. Most shapes then nearly fill a method's 64 KB, or javac's stack.
    size: usize,
    /// The members of a class, among them the method `run`.
    members: fn(usize) -> String,
}

const SHAPES: [MethodShape; 10] = [
    MethodShape {
        name: "straight",
        size: 150,
        members: |size| around_a_loop(size, ["", "x = x * 31 + a[y + #]; a[#] = x;", "", "", ""]),
    },
    MethodShape {
        name: "branchy",
        size: 130,
        members: |size| around_a_loop(size, ["", "", "if (a[#] > x) x += y; else y ^= x;", "", ""]),
    },
    MethodShape {
        name: "nested",
        size: 8,
        members: |size| {
            around_a_loop(size, ["", "", "while (x < y) { x += a[x]; if (x > #) {", "} y--; }", ""])
        },
    },
    MethodShape {
        name: "locals",
        size: 100,
        members: |size| around_a_loop(size, ["", "int v# = x + #;", "v# += v@ ^ i;", "", "x += v#;"]),
    },
    MethodShape {
        name: "slices",
        size: 130,
        members: |size| around_a_loop(size, ["int f#;", "", "if (x > #) f# += f@;", "", ""]),
    },
    MethodShape {
        name: "counters",
        size: 20,
        members: |size| around_a_loop(size, ["", "", "for (int i# = 0; i# < y; i#++) {", "x++; }", ""]),
    },
    MethodShape { name: "carried", size: 6, members: loops_that_carry_locals },
    MethodShape { name: "cases", size: 18, members: cases_that_set_locals },
    MethodShape { name: "fields", size: 50, members: fields_set_under_conditions },
    MethodShape { name: "chained", size: 40, members: chained_allocations },
];

/// A line for each number from 1 to `count`, in which `#` stands for that number and `@` for the one before.
fn repeat(line: &str, count: usize) -> String {
    let numbered =
        |number: usize| line.replace('#', &number.to_string()).replace('@', &(number - 1).to_string());
    (1..=count).map(|number| numbered(number) + "\n").collect()
}

/// The lines to repeat are a member of the class, and a line before, in, closing and after the method's loop.
fn around_a_loop(size: usize, lines: [&str; 5]) -> String {
    let [members, before, within, closing, after] = lines.map(|line| repeat(line, size));
    format!(
        "int f0; {members} int run(int[] a, int x, int y, int v0) {{ {before}
            for (int i = 0; i < v0; i++) {{ {within} {closing} }} {after} return x + y; }}"
    )
}

/// A nest of loops, the innermost of which changes 60 locals, so that each loop has a phi for each.
fn loops_that_carry_locals(loops: usize) -> String {
    const LOCALS: usize = 60;
    let [before, within, after] =
        ["int v# = x + #;", "v# += v@;", "x += v#;"].map(|line| repeat(line, LOCALS));
    let loops = repeat("for (int i# = 0; i# < y; i#++)", loops);
    format!("int run(int x, int y, int v0) {{ {before} {loops} {{ {within} }} {after} return x; }}")
}

/// A loop round a switch, as in a generated parser of messages. Each case sets a local of its own.
fn cases_that_set_locals(cases: usize) -> String {
    let [before, within, after] =
        ["int v# = x + #;", "case #: v# = i; break;", "x = x * 31 + v#;"].map(|line| repeat(line, cases));
    format!(
        "int run(int[] a, int x) {{ {before} for (int i = 0; i < a.length; i++) switch (a[i]) {{ {within} }} {after} return x; }}"
    )
}

/// A new object that a generated mapper fills in.
fn fields_set_under_conditions(fields: usize) -> String {
    let [members, stores] = ["int f#;", "if (x > #) row.f# = y;"].map(|line| repeat(line, fields));
    format!(
        "static class Row {{ {members} }} Row run(int x, int y) {{ Row row = new Row(); {stores} return row; }}"
    )
}

/// Each new object holds the one before it.
fn chained_allocations(count: usize) -> String {
    let links = repeat("link = new Link(link, x + #);", count);
    format!("record Link(Link next, int value) {{}} Link run(Link link, int x) {{ {links} return link; }}")
}

#[derive(Serialize)]
pub(crate) struct ShapeFigures {
    shape: &'static str,
    bytecodes: [u32; 2],
    code_bytes: [u32; 2],
    costs: [Cost; 2],
    /// With the verifiers on, their time over that of the compilation itself.
    checks: [f64; 2],
    /// With the verifiers on.
    checked_costs: [Cost; 2],
}

#[derive(Clone, Copy)]
struct Run {
    bytecodes: u32,
    code_bytes: u32,
    cost: Cost,
    checks: f64,
}

pub(crate) fn measure(options: &Options) -> Result<Vec<ShapeFigures>> {
    measure_best_of(RUNS, options)
}

fn measure_best_of(count: usize, options: &Options) -> Result<Vec<ShapeFigures>> {
    let directory = tempfile::tempdir().context("cannot create a temporary directory")?;
    let path = directory.path().join("Shapes.java");
    let classes =
        |shape: &MethodShape| [1, GROWTH].map(|times| (format!("{}{times}", shape.name), times * shape.size));
    let sources = SHAPES.iter().flat_map(|shape| {
        classes(shape).map(|(name, size)| format!("class {name} {{ {} }}\n", (shape.members)(size)))
    });
    std::fs::write(&path, sources.collect::<String>())?;
    let input = Input::new(path).open()?;
    let fastest = |class: &str, verify: bool| {
        let (method, options) =
            (input.choose(&format!("{class}::run").parse()?)?, Options { verify, ..options.clone() });
        seaway::on_deep_stack(|| {
            let (vm, id) = input.vm_for(&method)?;
            let run = |_| {
                let (compiled, cost) = cost::of_compiling(&vm, &Request::new(id, None), &options)?;
                let checks = compiled.stats.check_seconds() / compiled.stats.seconds();
                Ok(Run {
                    bytecodes: compiled.code.bytecodes,
                    code_bytes: compiled.code.bytes.len() as u32,
                    cost,
                    checks,
                })
            };
            let mut runs: Vec<Run> = (0..count).map(run).collect::<Result<_>>()?;
            // Stages are timed by the wall clock, so a ratio may be disturbed in either direction.
            runs.sort_by(|a, b| a.checks.total_cmp(&b.checks));
            let checks = runs[count / 2].checks;
            // The first run also loads classes, so the least memory is that of a later one.
            let peak_bytes = runs.iter().map(|run| run.cost.peak_bytes).min().unwrap_or(0);
            let best = runs.into_iter().min_by(|a, b| a.cost.seconds.total_cmp(&b.cost.seconds));
            let best = best.context("nothing ran")?;
            anyhow::Ok(Run { checks, cost: Cost { peak_bytes, ..best.cost }, ..best })
        })?
    };
    let row = |shape: &MethodShape| {
        let [(small, _), (large, _)] = classes(shape);
        let plain = [fastest(&small, false)?, fastest(&large, false)?];
        let checked = [fastest(&small, true)?, fastest(&large, true)?];
        Ok(ShapeFigures {
            shape: shape.name,
            bytecodes: plain.map(|run| run.bytecodes),
            code_bytes: plain.map(|run| run.code_bytes),
            costs: plain.map(|run| run.cost),
            checks: checked.map(|run| run.checks),
            checked_costs: checked.map(|run| run.cost),
        })
    };
    SHAPES.iter().map(row).collect()
}

pub(crate) fn render(rows: &[ShapeFigures]) -> String {
    let mut lines = vec![
        [
            "Shape",
            "Bytes",
            "Growth",
            "ms",
            "Growth",
            "MB",
            "Growth",
            "Code",
            "Growth",
            "Checks",
            "MB with checks",
        ]
        .map(String::from)
        .to_vec(),
    ];
    for ShapeFigures { shape, bytecodes, code_bytes, costs, checks, checked_costs } in rows {
        let figures = [
            (bytecodes.map(f64::from), 0),
            (costs.map(|cost| 1e3 * cost.seconds), 1),
            (costs.map(|cost| cost.megabytes()), 1),
            (code_bytes.map(f64::from), 0),
        ];
        let cells = figures
            .map(|([small, large], digits)| [format!("{large:.digits$}"), format!("{:.1}", large / small)]);
        let checked = [format!("{:.1}", checks[1]), format!("{:.1}", checked_costs[1].megabytes())];
        lines.push(
            [shape.to_string()].into_iter().chain(cells.into_iter().flatten()).chain(checked).collect(),
        );
    }
    markdown(&lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_times_the_size_takes_at_most_fifteen_times_the_memory_and_code() {
        for ShapeFigures { shape, code_bytes, costs, .. } in measure_best_of(2, &Options::default()).unwrap()
        {
            let bytes = costs.map(|cost| cost.peak_bytes);
            assert!(code_bytes[1] <= 15 * code_bytes[0], "the code of {shape}: {code_bytes:?}");
            assert!(bytes[1] <= 15 * bytes[0], "the memory of {shape}: {bytes:?}");
        }
    }
}
