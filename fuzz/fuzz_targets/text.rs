//! Fuzzes raw text with libFuzzer's built-in mutations. Run it with `wgsl.dict`.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use testkit::fuzz::{Outcome, check_input};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    wgslc_fuzz::run_input(bytes, check_input, Outcome::InvalidShader)
});
