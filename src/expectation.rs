//! Claims about what compiled code contains, which outlast the changes that make whole graphs churn.

mod decisions;
mod unresolved;

use std::fmt;
use std::str::FromStr;

use seaway_compiler::report::{Counts, LoopCounts, RemarkView, Report, THINGS, Tally};
use seaway_vm::{Bci, MethodPattern};
pub(crate) use unresolved::check_resolved;

use crate::Compiled;

/// As `no allocation`, `at most 2 loads in loops` or `1 range-check in the loop at line 12`, and as
/// `Dice::next is inlined` or `the loop at line 12 is vectorised`.
///
/// The things that can be counted are [`THINGS`]. A loop is named by the line or bci of its header, and counts with
/// the loops inside it. Where the compiler has made several loops of one, that with the most is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expectation {
    claim: Claim,
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Claim {
    Count(Amount, &'static str),
    Inlined(&'static str),
    Vectorised,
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
    /// Judges a count, and says what was found instead. The other claims need [`Expectation::check_report`].
    pub fn check(&self, counts: &Counts) -> Result<(), String> {
        let Claim::Count(amount, thing) = self.claim else {
            return Err(format!("counts cannot tell whether {self}; use `check_report`"));
        };
        let count = |tally: &Tally| tally.get(thing).copied().unwrap_or(0);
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
        let holds = match amount {
            Amount::Exactly(wanted) => found == wanted,
            Amount::AtMost(limit) => found <= limit,
            Amount::AtLeast(limit) => found >= limit,
        };
        if holds { Ok(()) } else { Err(format!("expected {self}, but found {found}")) }
    }

    /// Judges any claim. If `remarks` were printed, as all but counts need, the error has those that say why.
    pub fn check_report(&self, report: &Report) -> Result<(), String> {
        let result = match self.claim {
            Claim::Count(_, thing) => {
                return self.check(&report.counts).map_err(|it| it + &survivors(report, thing));
            }
            Claim::Inlined(callee) => decisions::check_inlined(report, callee),
            Claim::Vectorised => decisions::check_vectorised(report, self.place)
                .map_err(|problem| problem.unwrap_or_else(|| list_loops(&report.counts))),
        };
        result.map_err(|problem| format!("expected that {self}, but {problem}"))
    }
}

/// The remarks on the things of one kind that are still in the code.
fn survivors(report: &Report, thing: &str) -> String {
    let is_meant = |subject: &str| match thing {
        "check" => !matches!(subject, "call" | "load" | "store" | "allocation" | "lock" | "loop" | "branch"),
        _ => subject == thing,
    };
    let stays =
        |it: &RemarkView| !matches!(&*it.outcome, "removed" | "inlined" | "expanded" | "merged" | "hoisted");
    decisions::explain(
        report,
        report.remarks.iter().filter(|remark| is_meant(&remark.subject) && stays(remark)),
    )
}

impl Compiled {
    /// Panics unless an [`Expectation`] holds. Some stage must have been printed, and for a claim that is no count,
    /// `remarks`. It also panics if code was left out for want of a class, unless there was a profile.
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
        let check = |expectation: Expectation| {
            if !matches!(expectation.claim, Claim::Count(..)) && self.listing("remarks").is_none() {
                return Err(format!("print `remarks` to learn whether {expectation}"));
            }
            if !self.report.has_profile {
                check_resolved(self, &[])?;
            }
            expectation.check_report(&self.report)
        };
        if let Err(problem) = expectation.parse().and_then(check) {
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
                "`{text}` is no expectation; write one as `no allocation`, `at most 2 loads in loops`, \
                 `1 range-check in the loop at line 12`, `Dice::next is inlined` or `the loop at line 12 is vectorised`"
            )
        };
        let number = |word: &str| word.parse::<u32>().map_err(|_| malformed());
        let words: Vec<&str> =
            text.split_whitespace().filter(|word| !matches!(*word, "the" | "this")).collect();
        let loop_at = |words: &[&str]| match words {
            ["loop", "at", "line", line] => Ok(Place::LoopAtLine(number(line)?)),
            ["loop", "at", "bci", bci] => Ok(Place::LoopAtBci(number(bci)?)),
            _ => Err(malformed()),
        };
        match &words[..] {
            [callee @ .., "is", "inlined"] if callee.iter().any(|word| word.contains('(')) => {
                return Err(format!(
                    "in `{text}`, leave out the parameters: the name stands for every overload"
                ));
            }
            [callee, "is", "inlined"] => {
                callee.parse::<MethodPattern>().map_err(|error| error.to_string())?;
                return Ok(Expectation {
                    claim: Claim::Inlined(decisions::intern(callee)),
                    place: Place::Method,
                });
            }
            [subject @ .., "is", "vectorised" | "vectorized"] => {
                let place = if matches!(subject, ["a", "loop"] | ["loop"]) {
                    Place::Loops
                } else {
                    loop_at(subject)?
                };
                return Ok(Expectation { claim: Claim::Vectorised, place });
            }
            _ => {}
        }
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
            [_, named @ ..] => loop_at(named)?,
        };
        let name = thing.join("-");
        let thing = THINGS.iter().find(|&&known| name == known || name.strip_suffix('s') == Some(known));
        let thing =
            thing.ok_or_else(|| format!("`{name}` is not counted; choose from {}", THINGS.join(", ")))?;
        Ok(Expectation { claim: Claim::Count(amount, thing), place })
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (amount, thing) = match (self.claim, self.place) {
            (Claim::Count(amount, thing), _) => (amount, thing),
            (Claim::Inlined(callee), _) => return write!(f, "{callee} is inlined"),
            (Claim::Vectorised, Place::LoopAtLine(line)) => {
                return write!(f, "the loop at line {line} is vectorised");
            }
            (Claim::Vectorised, Place::LoopAtBci(bci)) => {
                return write!(f, "the loop at bci {bci} is vectorised");
            }
            (Claim::Vectorised, _) => return write!(f, "a loop is vectorised"),
        };
        let (bound, count) = match amount {
            Amount::Exactly(count) => ("", count),
            Amount::AtMost(count) => ("at most ", count),
            Amount::AtLeast(count) => ("at least ", count),
        };
        match amount {
            Amount::Exactly(0) => write!(f, "no {thing}")?,
            _ => write!(f, "{bound}{count} {thing}{}", if count == 1 { "" } else { "s" })?,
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
        let counts = ["no allocation", "at most 2 loads in loops", "at least 1 poll in the loop at bci 4"];
        let decisions =
            ["a.B::<init> is inlined", "a loop is vectorised", "the loop at line 3 is vectorised"];
        for text in counts.into_iter().chain(decisions) {
            assert_eq!(text.parse::<Expectation>().unwrap().to_string(), text);
        }
        let loose: Expectation = "0 range checks in loop at line 3".parse().unwrap();
        assert_eq!(loose.to_string(), "no range-check in the loop at line 3");
        for text in [
            "",
            "no",
            "some loads",
            "no laod",
            "no load in",
            "no load in loop at line x",
            "f(int) is inlined",
        ] {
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
