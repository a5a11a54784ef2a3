//! Where compilations run: on threads with deep stacks.

use std::num::NonZero;
use std::panic::{self};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::{Error, contain};

/// Only the pages that a compilation touches are ever backed by memory.
const STACK_SIZE: usize = 256 << 20;

/// Runs some work on a stack that is deep enough for the compiler.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    thread::scope(|scope| spawn(scope, work).map(join))
}

/// Maps items on every core, keeping their order.
pub(crate) fn map_on_all_cores<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get).min(items.len());
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| spawn(scope, take_turns)).collect::<Result<_, _>>()?;
        let mut results: Vec<_> = workers.into_iter().flat_map(join).collect();
        results.sort_unstable_by_key(|&(index, _)| index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    })
}

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<ScopedJoinHandle<'scope, Result<T, String>>, Error> {
    let builder = thread::Builder::new().name("compiler".to_owned()).stack_size(STACK_SIZE);
    builder.spawn_scoped(scope, || contain(work)).map_err(Error::doing("start a compiler thread"))
}

/// A panic that the work did not contain itself goes on in the waiting thread.
fn join<T>(thread: ScopedJoinHandle<Result<T, String>>) -> T {
    let result = thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
    result.unwrap_or_else(|text| panic!("{text}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_only_its_own_item() {
        let items: Vec<u32> = (0..100).collect();
        let results =
            map_on_all_cores(&items, |&item| contain(|| assert!(item != 7, "unlucky")).map(|()| item));
        for (item, result) in (0..).zip(results.unwrap()) {
            match result {
                Ok(value) => assert_eq!(value, item),
                Err(text) => assert!(item == 7 && text.starts_with("unlucky (src/threads.rs:"), "{text}"),
            }
        }
    }
}
