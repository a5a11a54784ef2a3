//! A wall that a panic does not pass.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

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
