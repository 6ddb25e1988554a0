//! Code shared by the targets: checks the invariants, and counts inputs by outcome.

use std::process::abort;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use libfuzzer_sys::Corpus;
use testkit::fuzz::Outcome;

/// Checks one input, and keeps it in the corpus only if its outcome is at least `min_outcome`. The
/// library takes a `str`, so invalid UTF-8 is rejected.
pub fn run_input(bytes: &[u8], check: fn(&str) -> Outcome, min_outcome: Outcome) -> Corpus {
    const REPORT_INTERVAL: u64 = 10_000;
    static INPUT_COUNT: AtomicU64 = AtomicU64::new(0);
    static VALID_COUNT: AtomicU64 = AtomicU64::new(0);
    static COMPILED_COUNT: AtomicU64 = AtomicU64::new(0);

    let Ok(input) = str::from_utf8(bytes) else { return Corpus::Reject };
    let outcome = std::panic::catch_unwind(|| check(input)).unwrap_or_else(|_| abort());
    let increment_if = |count: &AtomicU64, condition: bool| {
        count.fetch_add(condition.into(), Relaxed) + u64::from(condition)
    };
    let input_count = increment_if(&INPUT_COUNT, true);
    let valid_count = increment_if(&VALID_COUNT, outcome != Outcome::InvalidShader);
    let compiled_count = increment_if(&COMPILED_COUNT, outcome == Outcome::Compiled);
    if input_count.is_multiple_of(REPORT_INTERVAL) {
        eprintln!(
            "of {input_count} inputs, {valid_count} were valid and {compiled_count} compiled"
        );
    }
    if outcome >= min_outcome { Corpus::Keep } else { Corpus::Reject }
}

/// Copies `input` to `output` and returns its length, or 0 if it is too long. libFuzzer retries on 0.
pub fn write_input(input: &str, output: &mut [u8]) -> usize {
    output.get_mut(..input.len()).map_or(0, |output| {
        output.copy_from_slice(input.as_bytes());
        output.len()
    })
}
