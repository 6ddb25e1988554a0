//! Defers termination signals while temporary files exist.
//!
//! The signals are blocked, not handled. This preserves inherited dispositions, such as `nohup`'s,
//! and the exit status of a killed process. A single input needs no additional thread.

use nix::sys::signal::{SigSet, SigmaskHow, Signal, raise};
use std::sync::RwLock;

/// Read-locked by each thread that has temporary files, and write-locked to deliver a signal.
static DELIVERY_LOCK: RwLock<()> = RwLock::new(());

fn get_termination_signals() -> SigSet {
    use Signal::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ].into_iter().collect()
}

/// Calls `operation`. A termination signal that arrives meanwhile takes effect after it returns.
pub fn defer_termination<T>(operation: impl FnOnce() -> T) -> T {
    let _guard = DELIVERY_LOCK.read();
    let previous_mask = get_termination_signals().thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let result = operation();
    _ = previous_mask.and_then(|mask| mask.thread_set_mask());
    result
}

/// Makes one thread the receiver of all termination signals, since a signal mask is per thread.
/// Call it before any other thread is spawned, so that each inherits the mask.
pub fn spawn_signal_thread() -> std::io::Result<()> {
    let signals = get_termination_signals();
    signals.thread_block()?;
    let deliver_signals = move || -> nix::Result<()> {
        loop {
            let signal = signals.wait()?;
            let _guard = DELIVERY_LOCK.write();
            raise(signal)?;
            // This terminates the process, unless the signal is ignored.
            signals.thread_unblock()?;
            signals.thread_block()?;
        }
    };
    std::thread::Builder::new().spawn(deliver_signals).map(drop)
}
