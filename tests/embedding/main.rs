//! The `wgpu` and `naga` features and the examples, on a Vulkan device.
//!
//! `cargo test --features gpu-tests,naga --test embedding` runs them.

mod examples;
mod from_naga;
mod layouts;
