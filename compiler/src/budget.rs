//! Ends a compilation that has grown too large or run too long.
//!
//! Making a node and visiting one both spend from the budget, so it reaches into nearly any pass that has run away.
//! Neither can return an error, so an overdraft unwinds to the driver, which drops the graph.

use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use crate::Bailout;

/// Reading the clock costs more than making a node.
const STEPS_PER_CHECK: u32 = 64;

/// What one compilation may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The most nodes that it may make, counting those that it removes again.
    pub nodes: usize,
    /// The longest that it may take. With no limit, whether a method compiles does not depend on the machine.
    pub time: Option<Duration>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { nodes: 2_000_000, time: None }
    }
}

pub(crate) struct Meter {
    budget: Budget,
    start: Instant,
    steps: u32,
}

/// The limit that was passed.
struct Overdraft(&'static str);

impl Meter {
    pub(crate) fn start(budget: Budget) -> Meter {
        Meter { budget, start: Instant::now(), steps: 0 }
    }

    #[inline]
    pub(crate) fn step(&mut self, nodes: usize) {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(STEPS_PER_CHECK) {
            self.check(nodes);
        }
    }

    #[cold]
    fn check(&self, nodes: usize) {
        let limit = match self.budget {
            Budget { nodes: most, .. } if nodes > most => "nodes",
            Budget { time: Some(most), .. } if self.start.elapsed() > most => "time",
            _ => return,
        };
        panic::resume_unwind(Box::new(Overdraft(limit)));
    }
}

/// Makes an overdraft a bailout. A real panic goes on.
pub(crate) fn enforce<T>(work: impl FnOnce() -> Result<T, Bailout>) -> Result<T, Bailout> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        match payload.downcast::<Overdraft>() {
            Ok(overdraft) => Err(Bailout::OverBudget(overdraft.0)),
            Err(payload) => panic::resume_unwind(payload),
        }
    })
}
