//! Fuzzes with structure-aware mutations that mostly preserve validity. Seed it with valid shaders.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_crossover, fuzz_mutator, fuzz_target};
use testkit::fuzz::{Outcome, check_input};

fuzz_target!(
    // The default hook aborts immediately. The mutator also calls the compiler, and a panic there
    // must recur in the target, where libFuzzer can save the input.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| -> Corpus { wgslc_fuzz::run_input(bytes, check_input, Outcome::InvalidPipeline) }
);

fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let input = bytes[..size].to_vec();
    write_mutation(&input, &input, &mut bytes[..max_size], seed)
});

fuzz_crossover!(|input: &[u8], donor: &[u8], output: &mut [u8], seed: u32| {
    write_mutation(input, donor, output, seed)
});

/// Writes a mutation to `output` and returns its length.
fn write_mutation(input: &[u8], donor: &[u8], output: &mut [u8], seed: u32) -> usize {
    let [input, donor] = [input, donor].map(String::from_utf8_lossy);
    let mutated = testkit::fuzz::mutate_shader(&input, &donor, seed.into());
    wgslc_fuzz::write_input(&mutated, output)
}
