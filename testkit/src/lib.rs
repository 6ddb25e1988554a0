//! Test infrastructure for wgslc: Khronos's validator and disassembler, and a Vulkan device.
//!
//! `cargo xtask setup` installs both. A function that needs a missing one panics with instructions.

pub mod build_tools;
pub mod driver;
#[cfg(feature = "fuzz")]
pub mod fuzz;
#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "suite")]
pub mod host_compilers;
pub mod panics;
pub mod round_trip;
pub mod spirv;
pub mod spirv_names;
pub mod stress;
#[cfg(feature = "suite")]
pub mod suite;
pub mod tools;
pub mod validation_layer;
#[cfg(feature = "wesl")]
pub mod wesl;
