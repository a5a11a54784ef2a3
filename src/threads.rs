//! Where compilations run: on threads with deep stacks, and behind a wall that a panic does not pass.

use std::cell::RefCell;
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::Error;

/// Only the pages that a compilation touches are ever backed by memory.
const STACK_SIZE: usize = 256 << 20;

thread_local! {
    /// `Some` inside [`contain`], where it takes the text of a panic in place of stderr.
    static LAST_PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs some work, and gives the message and place of its panic if there is one. Nothing is printed, unless
/// `RUST_BACKTRACE` asks for it.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    let outer = LAST_PANIC.replace(Some("a panic with no message".to_owned()));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let text = LAST_PANIC.replace(outer);
    result.map_err(|_| text.unwrap_or_default())
}

fn install_hook() {
    let print = panic::take_hook();
    let wants_backtrace = std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0");
    panic::set_hook(Box::new(move |info| {
        let is_contained = LAST_PANIC.with_borrow(Option::is_some);
        if is_contained {
            let place =
                info.location().map(|at| format!(" ({}:{})", at.file(), at.line())).unwrap_or_default();
            LAST_PANIC.set(Some(format!("{}{place}", info.payload_as_str().unwrap_or("a panic"))));
        }
        if wants_backtrace || !is_contained {
            print(info);
        }
    }));
}

/// Runs some work on a stack that is deep enough for the compiler.
pub(crate) fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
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
