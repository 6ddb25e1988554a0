//! Compiles the shaders of a wgpu application with wgslc.
//!
//! ```no_run
//! let instance = wgslc::wgpu::wrap_instance(wgpu::Instance::default());
//! ```
//!
//! | Interface | For |
//! | --- | --- |
//! | [`wrap_instance`] | Any application. Its code and its libraries stay as they are |
//! | `create_compute_pipeline`, `create_render_pipeline` | One pipeline on a plain device |
//! | `compile`, `Layout::descriptor` | A passthrough module, which is `unsafe` to create |
//!
//! The Cargo feature `wgpu` selects wgpu 31, and `wgpu-30` selects wgpu 30. [`wrap_instance`] and
//! the queries on its devices accept either. The other items of this module are for wgpu 31, and
//! `v30` has the same for wgpu 30.

#[cfg(feature = "wgpu-30")]
pub mod v30;
#[cfg(feature = "wgpu")]
mod v31;
mod vulkan;

#[cfg(feature = "wgpu")]
pub use v31::*;

/// Compiles the manual's examples.
#[cfg(all(doctest, feature = "wgpu"))]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/wgpu.md")]
struct Manual;

/// Returns an instance whose devices compile WGSL and naga modules with wgslc.
///
/// Everything else is forwarded to `instance`. An adapter that is not Vulkan 1.1 or later is
/// returned as it is, so it keeps wgpu's compiler; [`is_active`] tells which one a device has.
pub fn wrap_instance<I: Instance>(instance: I) -> I {
    instance.wrap()
}

/// Whether `device` compiles its shaders with wgslc.
pub fn is_active(device: &impl Device) -> bool {
    get_statistics(device).is_some()
}

/// Returns what `device` has compiled so far, or `None` if it uses wgpu's compiler.
pub fn get_statistics(device: &impl Device) -> Option<Statistics> {
    device.get_statistics()
}

/// Returns the device that `device` forwards to, or else `device` itself.
///
/// wgpu's `as_hal` and `create_*_from_hal` work only on this one. The two devices share their
/// queue, buffers, textures and samplers, but not their shaders, layouts and bind groups.
pub fn get_inner_device<D: Device>(device: &D) -> &D {
    device.get_inner().unwrap_or(device)
}

/// Counts of the objects that a device of [`wrap_instance`] has created.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The shader modules that wgslc parsed.
    pub shader_modules: u64,
    /// The pipelines that wgslc compiled.
    pub pipelines: u64,
    /// The pipelines that were left to wgpu, because wgslc had not parsed one of their modules.
    pub fallback_pipelines: u64,
}

/// `wgpu::Instance`, of each version of wgpu that a Cargo feature selects.
pub trait Instance: sealed::Instance {}

/// `wgpu::Device`, of each version of wgpu that a Cargo feature selects.
pub trait Device: sealed::Device {}

mod sealed {
    pub trait Instance {
        fn wrap(self) -> Self;
    }

    pub trait Device {
        fn get_statistics(&self) -> Option<super::Statistics>;
        fn get_inner(&self) -> Option<&Self>;
    }
}
