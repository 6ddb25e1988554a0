//! Runs `common` on wgpu 31.

use ::wgpu;
use wgslc::wgpu as api;

#[path = "common/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each version of wgpu")]
mod common;

pub use common::gpu::Gpu;

/// Whether wgpu zeroes the immediate data that a pass does not set.
const ZEROES_IMMEDIATES: bool = false;

/// The descriptor's fields depend on the version.
fn describe_texture(
    format: wgpu::TextureFormat,
    [width, height]: [u32; 2],
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
