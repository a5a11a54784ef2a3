//! Sets results out as a Markdown table of ratios to C2.

use crate::programs::Group;
use crate::results::{Compiler, Figures, Results, Row, median, spread};

/// Added to both sides of a ratio of allocation, which is otherwise nought or infinite once it is all removed.
const ALLOCATION_FLOOR: f64 = 256.0;

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Instructions,
    Time,
    Allocation,
    Code,
}

impl Measure {
    fn samples(self, figures: &Figures) -> &[f64] {
        match self {
            Measure::Instructions => &figures.instructions,
            Measure::Time => &figures.nanoseconds,
            Measure::Allocation => &figures.allocated_bytes,
            Measure::Code => &figures.code_bytes,
        }
    }

    fn title(self) -> &'static str {
        match self {
            Measure::Instructions => "instr.",
            Measure::Time => "ns",
            Measure::Allocation => "alloc.",
            Measure::Code => "code",
        }
    }
}

#[derive(Clone, Copy)]
enum Column {
    Absolute(Compiler, Measure),
    Ratio(Compiler, Measure),
    LowerTiers(Compiler),
}

impl Column {
    fn title(self) -> String {
        match self {
            Column::Absolute(compiler, measure) => format!("{compiler:?} {}", measure.title()),
            Column::Ratio(compiler, Measure::Time) => format!("{compiler:?} time"),
            Column::Ratio(compiler, measure) => format!("{compiler:?} {}", measure.title()),
            Column::LowerTiers(compiler) => format!("{compiler:?} cold"),
        }
    }

    fn cell(self, results: &Results, program: &str) -> Option<String> {
        let figures = |compiler| results.find(program, compiler).map(|row| &row.figures);
        match self {
            Column::Absolute(compiler, measure) => {
                median(measure.samples(figures(compiler)?)).map(|median| format!("{median:.0}"))
            }
            Column::Ratio(compiler, measure) => {
                let ratio = ratio(results, program, compiler, measure)?;
                if matches!(measure, Measure::Allocation | Measure::Code) {
                    return Some(format!("{ratio:.2}"));
                }
                let spread_of = |compiler| spread(measure.samples(figures(compiler)?));
                let spread = spread_of(compiler)? + spread_of(Compiler::C2)?;
                Some(format!("{ratio:.3} ±{:4.1}%", spread * 100.0))
            }
            Column::LowerTiers(compiler) => {
                median(&figures(compiler)?.lower_tier_share).map(|share| format!("{:.1}%", share * 100.0))
            }
        }
    }

    /// The geometric mean, unless a program lacks its ratio.
    fn mean(self, results: &Results, programs: &[&Row]) -> Option<String> {
        let Column::Ratio(compiler, measure) = self else { return None };
        let logarithms =
            programs.iter().map(|row| Some(ratio(results, &row.program, compiler, measure)?.ln()));
        Some(format!("{:.3}", (logarithms.sum::<Option<f64>>()? / programs.len() as f64).exp()))
    }
}

fn ratio(results: &Results, program: &str, compiler: Compiler, measure: Measure) -> Option<f64> {
    let floor = if measure == Measure::Allocation { ALLOCATION_FLOOR } else { 0.0 };
    let value = |compiler| Some(median(measure.samples(&results.find(program, compiler)?.figures))? + floor);
    Some(value(compiler)? / value(Compiler::C2)?)
}

fn columns(results: &Results) -> Vec<Column> {
    let is_counted = results.conditions.emulator.is_some();
    let measures = [Measure::Instructions, Measure::Allocation, Measure::Code, Measure::Time];
    let measures = &measures[usize::from(!is_counted)..];
    let ran = |compiler| results.rows.iter().any(|row| row.compiler == compiler);
    let mut columns = Vec::new();
    for compiler in Compiler::ALL.into_iter().filter(|&compiler| ran(compiler)) {
        let is_relative = compiler != Compiler::C2 && ran(Compiler::C2);
        let column = if is_relative { Column::Ratio } else { Column::Absolute };
        columns.extend(measures.iter().map(|&measure| column(compiler, measure)));
        if is_counted && compiler != Compiler::C1 {
            columns.push(Column::LowerTiers(compiler));
        }
    }
    columns
}

pub(crate) fn render(results: &Results) -> String {
    let columns = columns(results);
    let line = |name: &str, cell: &dyn Fn(Column) -> Option<String>| -> Vec<String> {
        let cells = columns.iter().map(|&column| cell(column).unwrap_or_default());
        [name.to_owned()].into_iter().chain(cells).collect()
    };
    let mut programs: Vec<&Row> = results.rows.iter().collect();
    programs.dedup_by_key(|row| &row.program);

    let mut lines = vec![line("Program", &|column| Some(column.title()))];
    let mut groups = 0;
    for group in Group::ALL {
        let members: Vec<&Row> = programs.iter().copied().filter(|row| row.group == group).collect();
        lines.extend(members.iter().map(|row| line(&row.program, &|it| it.cell(results, &row.program))));
        if members.len() > 1 {
            lines.push(line(&format!("**{group:?}**"), &|column| column.mean(results, &members)));
        }
        groups += usize::from(!members.is_empty());
    }
    if groups > 1 {
        lines.push(line("**All**", &|column| column.mean(results, &programs)));
    }
    // With no ratios there are no means.
    lines.retain(|line| line[1..].iter().any(|cell| !cell.is_empty()));
    markdown(&lines)
}

/// The first line is the heading. All columns but the first are set to the right.
pub(crate) fn markdown(lines: &[Vec<String>]) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..lines.first().map_or(0, Vec::len)).map(width).collect();
    let mut text = String::new();
    for (number, line) in lines.iter().enumerate() {
        text += &format!("| {:1$} |", line[0], widths[0]);
        text.extend(line.iter().zip(&widths).skip(1).map(|(cell, width)| format!(" {cell:>width$} |")));
        if number == 0 {
            text += &format!("\n|{}|", "-".repeat(widths[0] + 2));
            text.extend(widths[1..].iter().map(|width| format!("{}:|", "-".repeat(width + 1))));
        }
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::{Collector, Conditions};

    fn table_of(rows: &[(&str, Compiler, &[f64])]) -> Vec<Vec<String>> {
        let rows = rows.iter().map(|&(program, compiler, instructions)| Row {
            program: program.into(),
            group: Group::Loops,
            compiler,
            figures: Figures { instructions: instructions.into(), ..Figures::default() },
        });
        let conditions = Conditions {
            jdk: 17,
            gc: Collector::Serial,
            warm_up: 1.0,
            emulator: Some("qemu".into()),
            cpu: None,
        };
        let results =
            Results { conditions, edition: String::new(), rows: rows.collect(), failures: Vec::new() };
        let cells = |line: &str| line.split('|').skip(1).take(2).map(|cell| cell.trim().to_owned()).collect();
        render(&results).lines().skip(2).map(cells).collect()
    }

    #[test]
    fn ratios_are_of_medians_and_their_mean_is_geometric() {
        let table = table_of(&[
            ("a", Compiler::Seaway, &[49.0, 51.0, 50.0]),
            ("a", Compiler::C2, &[200.0]),
            ("b", Compiler::Seaway, &[10.0]),
            ("b", Compiler::C2, &[9.0, 11.0]),
        ]);
        assert_eq!(table, [["a", "0.250 ± 2.0%"], ["b", "1.000 ±10.0%"], ["**Loops**", "0.500"]]);
    }

    #[test]
    fn a_program_that_failed_leaves_its_group_without_a_mean() {
        let table = table_of(&[
            ("a", Compiler::Seaway, &[1.0]),
            ("a", Compiler::C2, &[2.0]),
            ("b", Compiler::C2, &[2.0]),
        ]);
        assert_eq!(table, [["a", "0.500 ± 0.0%"], ["b", ""]]);
    }
}
