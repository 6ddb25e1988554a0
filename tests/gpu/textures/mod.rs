//! Every texture type with every texture builtin.

mod builtins;
mod external;
mod external_colors;
mod frame_reference;
mod model;
mod seeds;
mod storage_formats;

use testkit::gpu::{Binding, Sampler, Shader, apply_test_environment, wgpu};

/// For a test of comparisons with mip levels or a nearest filter, which two workarounds of
/// `WGSLC_DRIVER` ignore by design.
fn compile_with_native_comparisons(source: &str) -> Shader {
    let mut options = apply_test_environment(&wgslc::Options::default());
    options.workarounds.gather_compare_2d = false;
    options.workarounds.gather_compare_cube_array = false;
    let output = wgslc::compile(source, &options).unwrap_or_else(|error| panic!("{error}"));
    Shader::from_words(output.words)
}

/// The repeat address mode exposes any sample that is not clamped half a texel inside the edges.
fn create_repeat_sampler() -> Binding {
    Sampler::from_descriptor(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    })
}
