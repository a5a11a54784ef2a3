//! The loops of a method, and the source lines that name them.

use std::ops::RangeInclusive;

use seaway_vm::Bci;
use seaway_vm::bytecode::{self, Instruction};

/// How far above its first code a loop may begin, as `do {` and `while (true) {` have none of their own.
const MAX_LINES_WITHOUT_CODE: u32 = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Loops {
    /// From each header to the loop's last instruction, in the order of the headers.
    extents: Vec<RangeInclusive<Bci>>,
    /// The line of each instruction that has one.
    lines: Vec<(Bci, u32)>,
}

impl Loops {
    /// Code that cannot be decoded has none.
    pub(crate) fn new(code: &[u8], line_starts: &[(Bci, u32)]) -> Loops {
        let instructions = bytecode::decode(code).unwrap_or_default();
        let mut extents: Vec<RangeInclusive<Bci>> = Vec::new();
        for header in bytecode::loop_headers(&instructions).into_iter().rev() {
            let goes_back = |(_, it): &&(Bci, Instruction)| it.targets().any(|target| target == header);
            let last_branch = instructions.iter().rfind(goes_back).map_or(header, |it| it.0);
            // A loop that ends with another may be continued from that one's test.
            let inner = extents.iter().filter(|inner| *inner.start() <= last_branch);
            extents.push(header..=inner.map(|inner| *inner.end()).fold(last_branch, Bci::max));
        }
        extents.reverse();
        let mut starts = line_starts.to_vec();
        starts.sort_by_key(|start| start.0);
        let line_at = |bci| Some((bci, starts[..starts.partition_point(|it| it.0 <= bci)].last()?.1));
        let lines =
            instructions.iter().filter(|_| !extents.is_empty()).filter_map(|it| line_at(it.0)).collect();
        Loops { extents, lines }
    }

    pub(crate) fn headers(&self) -> Vec<Bci> {
        self.extents.iter().map(|extent| *extent.start()).collect()
    }

    /// The header of the innermost loop that has code of this line, or of each if several stand side by side.
    pub(crate) fn at_line(&self, line: u32) -> Vec<Bci> {
        let with_line: Vec<_> =
            self.extents.iter().filter(|it| self.lines_of(it).any(|its| its == line)).collect();
        if !self.lines.iter().any(|it| it.1 == line) {
            let next = self.lines.iter().map(|it| it.1).filter(|&its| its > line).min();
            let next = next.filter(|next| next - line <= MAX_LINES_WITHOUT_CODE);
            let outermost =
                self.extents.iter().find(|it| next.is_some() && self.line_of(*it.start()) == next);
            return outermost.map(|it| *it.start()).into_iter().collect();
        }
        let holds_another = |outer: &RangeInclusive<Bci>| {
            with_line.iter().any(|&inner| inner != outer && outer.contains(inner.start()))
        };
        with_line.iter().filter(|it| !holds_another(it)).map(|it| *it.start()).collect()
    }

    /// Completes a sentence about the method, as "has loops at line 8 (bci 4), line 9 (bci 12)".
    pub(crate) fn describe(&self) -> String {
        let places = self.extents.iter().map(|extent| match self.lines_of(extent).min() {
            Some(line) => format!("line {line} (bci {})", extent.start()),
            None => format!("bci {}", extent.start()),
        });
        let places = places.collect::<Vec<_>>().join(", ");
        match self.extents.len() {
            0 => "has no loop".to_owned(),
            _ if self.lines.is_empty() => {
                format!("has no line numbers, so compile it with -g, or use --bci; its loops are at {places}")
            }
            1 => format!("has a loop at {places}"),
            _ => format!("has loops at {places}"),
        }
    }

    fn line_of(&self, bci: Bci) -> Option<u32> {
        self.lines.iter().find(|it| it.0 == bci).map(|it| it.1)
    }

    fn lines_of<'a>(&'a self, extent: &'a RangeInclusive<Bci>) -> impl Iterator<Item = u32> + 'a {
        self.lines.iter().filter(|it| extent.contains(&it.0)).map(|it| it.1)
    }
}
