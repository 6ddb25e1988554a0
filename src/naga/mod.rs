//! Conversion of naga's modules. `common` is compiled once for each supported version of naga.

#[cfg(feature = "wgpu-30")]
pub(crate) mod v30;
#[cfg(feature = "naga")]
mod v31;

#[cfg(feature = "naga")]
pub use v31::naga_to_wgsl;
