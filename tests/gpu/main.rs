//! Runs compiled shaders on a Vulkan device and compares the results with the CPU's.
//!
//! `cargo test --features gpu-tests --test gpu` runs them; `testkit::gpu` describes the harness.

mod bounds;
mod buffers;
mod compute;
mod depth_range;
mod dialect;
mod header_files;
mod language;
mod optimizer;
mod options;
mod programs;
mod resources;
mod specialization;
mod stages;
mod textured_draw;
mod textures;
mod wesl_example;
mod workarounds;

/// A deterministic pseudorandom sequence, from a linear congruential generator.
fn generate_random_bits(seed: u32) -> impl Iterator<Item = u32> {
    let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    std::iter::successors(Some(seed), next).skip(1).map(|state| state ^ state >> 16)
}

/// [`generate_random_bits`] mapped to the range -1 to 1.
fn generate_random_floats(seed: u32) -> impl Iterator<Item = f32> {
    generate_random_bits(seed).map(|bits| (bits >> 8) as f32 / (1 << 23) as f32 - 1.0)
}
