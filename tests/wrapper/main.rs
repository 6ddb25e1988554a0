//! Tests of `wgslc::wgpu` as an application uses it, under Vulkan's validation layer.

mod adapters;
mod invalid;
mod ray_tracing;
mod v30;
mod v31;
mod ycbcr_sampler;
