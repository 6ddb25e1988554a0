//! Fuzzes imports and conditions over several modules. The mutator generates its own seeds.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use testkit::fuzz::{Outcome, check_wesl_input, mutate_wesl};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    wgslc_fuzz::run_input(bytes, check_wesl_input, Outcome::InvalidShader)
});

fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mutated = mutate_wesl(&String::from_utf8_lossy(&bytes[..size]), seed.into());
    wgslc_fuzz::write_input(&mutated, &mut bytes[..max_size])
});
