//! Records the location of a panic, which the payload that `wgslc::catch_panic` receives lacks.

use std::cell::Cell;

thread_local! {
    static LAST_LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// Replaces the default hook, which would print out of order and ignore `--message-format`.
pub fn install_hook() {
    std::panic::set_hook(Box::new(|panic| {
        LAST_LOCATION.set(panic.location().map(ToString::to_string));
    }));
}

/// Returns the location of this thread's last panic, once.
pub fn take_location() -> Option<String> {
    LAST_LOCATION.take()
}

#[cfg(test)]
mod tests {
    use crate::failure::{Failure, Status};

    #[test]
    fn panic_is_reported_with_location_and_version() {
        super::install_hook();
        let failure = wgslc::catch_panic::<(), Failure>(|| panic!("two\nlines")).unwrap_err();
        drop(std::panic::take_hook());
        assert_eq!(failure.status, Status::CompileError);
        let text = failure.diagnostics[0].to_string();
        assert!(text.starts_with("error: internal compiler error: two lines"), "{text}");
        for expected in ["panics.rs", env!("CARGO_PKG_VERSION"), "please report"] {
            assert!(text.contains(expected), "{text}");
        }
    }
}
