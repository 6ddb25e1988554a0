//! Converts a panic to an error message, so that it fails one case and not the run.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    /// Set by the hook, which alone receives the panic's location. `None` outside [`catch_panic`].
    static PANIC_MESSAGE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Installs a panic hook that records, and does not print, panics inside [`catch_panic`].
pub fn install_capture_hook() {
    let previous_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        PANIC_MESSAGE.with_borrow_mut(|captured| match captured {
            Some(message) => *message = panic.to_string().replacen('\n', " ", 1),
            None => previous_hook(panic),
        });
    }));
}

pub fn catch_panic<T>(function: impl FnOnce() -> T) -> Result<T, String> {
    PANIC_MESSAGE.set(Some(String::new()));
    let result = catch_unwind(AssertUnwindSafe(function));
    let message = PANIC_MESSAGE.take().unwrap_or_default();
    result.map_err(|_| message)
}
