//! Ends a compilation that has grown too large or run too long.
//!
//! Making a node and visiting one both spend from the budget, so it reaches into nearly any pass that has run away.
//! The back end and its checks look at the [`Deadline`] once for each block. None of these can return an error, so an
//! overdraft unwinds to [`within_budget`], which drops the graph.

use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use crate::Bailout;
use crate::ir::Graph;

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

/// When a compilation's time is up.
#[derive(Clone, Copy, Debug)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub const NONE: Deadline = Deadline(None);

    /// Unwinds to [`within_budget`] if it has passed.
    #[inline]
    pub fn enforce(self) {
        if self.0.is_some_and(|end| Instant::now() > end) {
            panic::resume_unwind(Box::new(Overdraft("time")));
        }
    }
}

impl Graph<'_> {
    pub fn deadline(&self) -> Deadline {
        self.meter.deadline
    }
}

pub(crate) struct Meter {
    max_nodes: usize,
    deadline: Deadline,
    steps: u32,
}

/// The limit that was passed.
struct Overdraft(&'static str);

impl Meter {
    pub(crate) fn start(budget: Budget) -> Meter {
        let deadline = Deadline(budget.time.and_then(|time| Instant::now().checked_add(time)));
        Meter { max_nodes: budget.nodes, deadline, steps: 0 }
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
        if nodes > self.max_nodes {
            panic::resume_unwind(Box::new(Overdraft("nodes")));
        }
        self.deadline.enforce();
    }
}

/// Makes an overdraft a bailout. A real panic goes on.
pub fn within_budget<T>(work: impl FnOnce() -> Result<T, Bailout>) -> Result<T, Bailout> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        match payload.downcast::<Overdraft>() {
            Ok(overdraft) => Err(Bailout::OverBudget(overdraft.0)),
            Err(payload) => panic::resume_unwind(payload),
        }
    })
}
