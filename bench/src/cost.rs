//! The processor time and the memory that one compilation takes.

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use seaway::vm::{Request, Vm};
use seaway::{Compiled, Options};
use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    /// The most that it had allocated at any one time.
    pub(crate) peak_bytes: u64,
}

impl Cost {
    pub(crate) fn megabytes(self) -> f64 {
        self.peak_bytes as f64 / 1e6
    }
}

pub(crate) fn of_compiling(vm: &dyn Vm, request: &Request, options: &Options) -> Result<(Compiled, Cost)> {
    let (start, mut result) = (ThreadTime::now(), None);
    let allocations =
        allocation_counter::measure(|| result = Some(seaway::pipeline::compile(vm, request, options)));
    let cost = Cost { seconds: start.elapsed().as_secs_f64(), peak_bytes: allocations.bytes_max };
    Ok((result.context("it did not run")??, cost))
}
