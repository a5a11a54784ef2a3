//! Claims about what compiled code contains, which outlast the changes that make whole graphs churn.

use std::fmt;
use std::str::FromStr;

use seaway_compiler::report::{Counts, LoopCounts, THINGS, Tally};
use seaway_vm::Bci;

use crate::Compiled;

/// As `no allocation`, `at most 2 loads in loops` or `1 range-check in the loop at line 12`.
///
/// The things that can be counted are [`THINGS`]. A loop is named by the line or bci of its header, and counts with
/// the loops inside it. Where the compiler has made several loops of one, that with the most is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expectation {
    amount: Amount,
    thing: &'static str,
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Amount {
    Exactly(u32),
    AtMost(u32),
    AtLeast(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Method,
    Loops,
    LoopAtLine(u32),
    LoopAtBci(Bci),
}

impl Expectation {
    /// Says what was found instead.
    pub fn check(&self, counts: &Counts) -> Result<(), String> {
        let count = |tally: &Tally| tally.get(self.thing).copied().unwrap_or(0);
        let most = |is_meant: &dyn Fn(&LoopCounts) -> bool| {
            counts.loops.iter().filter(|it| is_meant(it)).map(|it| count(&it.things)).max()
        };
        let found = match self.place {
            Place::Method => Some(count(&counts.method)),
            Place::Loops => Some(count(&counts.in_loops)),
            Place::LoopAtLine(line) => most(&|it| it.line == Some(line)),
            Place::LoopAtBci(bci) => most(&|it| it.bci == bci),
        };
        let found = found.ok_or_else(|| format!("expected {self}, but {}", list_loops(counts)))?;
        let holds = match self.amount {
            Amount::Exactly(wanted) => found == wanted,
            Amount::AtMost(limit) => found <= limit,
            Amount::AtLeast(limit) => found >= limit,
        };
        if holds { Ok(()) } else { Err(format!("expected {self}, but found {found}")) }
    }

    pub(crate) fn thing(&self) -> &'static str {
        self.thing
    }
}

impl Compiled {
    /// Panics unless an [`Expectation`] holds. Some stage must have been printed.
    ///
    /// ```
    /// let classes = seaway::Input::new("examples/Ledger.java").open()?;
    /// let method = classes.choose(&"Ledger::total".parse()?)?;
    /// let compiled = seaway::compile(&classes, &method, Some(18), &seaway::Options::printing(&["ir"]))?;
    /// compiled.assert("no allocation").assert("no null-check in loops");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn assert(&self, expectation: &str) -> &Compiled {
        assert!(!self.report.assembly.is_empty(), "nothing was counted: compile with `Options::printing`");
        if let Err(problem) = expectation.parse().and_then(|it: Expectation| it.check(&self.report.counts)) {
            let listing = self.listing("ir").or(self.listing("asm")).unwrap_or_default();
            panic!("{}: {problem}\n{listing}", self.report.method);
        }
        self
    }
}

fn list_loops(counts: &Counts) -> String {
    let describe = |it: &LoopCounts| match it.line {
        Some(line) => format!("line {line} (bci {})", it.bci),
        None => format!("bci {}", it.bci),
    };
    let mut loops: Vec<String> = counts.loops.iter().map(describe).collect();
    loops.dedup();
    if loops.is_empty() {
        "the code has no loop".into()
    } else {
        format!("the loops are at {}", loops.join(", "))
    }
}

impl FromStr for Expectation {
    type Err = String;

    fn from_str(text: &str) -> Result<Expectation, String> {
        let malformed = || {
            format!(
                "`{text}` is no expectation; write one as `no allocation`, `at most 2 loads in loops` or \
                 `1 range-check in the loop at line 12`"
            )
        };
        let number = |word: &str| word.parse::<u32>().map_err(|_| malformed());
        let words: Vec<&str> =
            text.split_whitespace().filter(|word| !matches!(*word, "the" | "this")).collect();
        let (claim, place) =
            words.split_at(words.iter().position(|&word| word == "in").unwrap_or(words.len()));
        let (amount, thing) = match claim {
            ["no", thing @ ..] => (Amount::Exactly(0), thing),
            ["at", "most", count, thing @ ..] => (Amount::AtMost(number(count)?), thing),
            ["at", "least", count, thing @ ..] => (Amount::AtLeast(number(count)?), thing),
            [count, thing @ ..] => (Amount::Exactly(number(count)?), thing),
            [] => return Err(malformed()),
        };
        let place = match place {
            [] | ["in", "method"] => Place::Method,
            ["in", "loops" | "loop"] => Place::Loops,
            ["in", "loop", "at", "line", line] => Place::LoopAtLine(number(line)?),
            ["in", "loop", "at", "bci", bci] => Place::LoopAtBci(number(bci)?),
            _ => return Err(malformed()),
        };
        let name = thing.join("-");
        let thing = THINGS.iter().find(|&&known| name == known || name.strip_suffix('s') == Some(known));
        let thing =
            thing.ok_or_else(|| format!("`{name}` is not counted; choose from {}", THINGS.join(", ")))?;
        Ok(Expectation { amount, thing, place })
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (bound, count) = match self.amount {
            Amount::Exactly(count) => ("", count),
            Amount::AtMost(count) => ("at most ", count),
            Amount::AtLeast(count) => ("at least ", count),
        };
        match self.amount {
            Amount::Exactly(0) => write!(f, "no {}", self.thing)?,
            _ => write!(f, "{bound}{count} {}{}", self.thing, if count == 1 { "" } else { "s" })?,
        }
        match self.place {
            Place::Method => Ok(()),
            Place::Loops => write!(f, " in loops"),
            Place::LoopAtLine(line) => write!(f, " in the loop at line {line}"),
            Place::LoopAtBci(bci) => write!(f, " in the loop at bci {bci}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_read_as_it_is_written() {
        for text in ["no allocation", "at most 2 loads in loops", "at least 1 poll in the loop at bci 4"] {
            assert_eq!(text.parse::<Expectation>().unwrap().to_string(), text);
        }
        let loose: Expectation = "0 range checks in loop at line 3".parse().unwrap();
        assert_eq!(loose.to_string(), "no range-check in the loop at line 3");
        for text in ["", "no", "some loads", "no laod", "no load in", "no load in loop at line x"] {
            assert!(text.parse::<Expectation>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_copy_of_a_loop_with_the_most_is_judged() {
        let copy = |loads| LoopCounts { bci: 4, line: Some(3), things: [("load", loads)].into() };
        let counts = Counts { loops: vec![copy(4), copy(1)], ..Counts::default() };
        let check = |text: &str| text.parse::<Expectation>().unwrap().check(&counts);
        assert_eq!(check("4 loads in the loop at line 3"), Ok(()));
        assert!(check("at most 3 loads in the loop at bci 4").unwrap_err().ends_with("but found 4"));
        assert!(check("no load in the loop at line 9").unwrap_err().ends_with("are at line 3 (bci 4)"));
    }
}
