//! Runs shaders on a Vulkan device through wgpu's SPIR-V passthrough.
//!
//! The shortest test is a source, an input and the expected output:
//!
//! ```
//! testkit::gpu::assert_compute_output(
//!     "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
//!      @group(0) @binding(1) var<storage> input: array<u32>;
//!      @compute @workgroup_size(1) fn main() { out[0] = input[0] * input[1]; }",
//!     &[6u32, 7],
//!     &[42u32],
//! );
//! ```
//!
//! For anything else, create [`Buffer`]s, [`Texture`]s and [`Sampler`]s, bind them to a [`Shader`],
//! dispatch or [`Draw`], and read them back. Every error panics.
//!
//! With `WGSLC_OPTIMIZE=1` in the environment, every shader is compiled with `optimize` set.
//! With `WGSLC_DRIVER=PROFILE`, every shader also has the workarounds of that profile.

mod binding;
mod buffer;
mod device;
mod draw;
mod features;
mod raw;
mod ray_tracing;
mod shader;
mod texture;
mod ycbcr;

use std::fmt::Debug;

use bytemuck::Pod;

pub use binding::Binding;
pub use buffer::Buffer;
pub use device::{Gpu, get_gpu};
pub use draw::{ColorTarget, DepthTarget, Draw, DrawCall, FULLSCREEN_VERTEX_SHADER, VertexBuffer};
pub use features::VulkanFeatures;
pub use raw::dispatch_specialized;
pub use ray_tracing::{Geometry, Instance, Scene};
pub use shader::{Kernel, Shader};
pub use texture::{Sampler, Texture, TextureSpec};
pub use ycbcr::{YcbcrDispatch, YcbcrImage};
pub use {ash::vk, bytemuck, wgpu};

/// Returns `options`, with `optimize` set if `WGSLC_OPTIMIZE=1`, and with the workarounds of the
/// profile `WGSLC_DRIVER` added.
pub fn apply_test_environment(options: &wgslc::Options) -> wgslc::Options {
    let is_requested = match std::env::var_os("WGSLC_OPTIMIZE") {
        Some(value) if value == "1" => true,
        Some(value) if value != "0" => panic!("WGSLC_OPTIMIZE must be 0 or 1, not {value:?}"),
        Some(_) | None => false,
    };
    let profile = std::env::var_os("WGSLC_DRIVER").map_or(wgslc::Workarounds::NONE, |name| {
        let profile = name.to_str().and_then(wgslc::Workarounds::for_profile);
        profile.unwrap_or_else(|| panic!("WGSLC_DRIVER must name a profile, not {name:?}"))
    });
    wgslc::Options {
        optimize: options.optimize || is_requested,
        workarounds: options.workarounds.union(profile),
        ..options.clone()
    }
}

/// Runs one workgroup and returns the `count` elements of its output.
///
/// Binding 0 of group 0 is the output, a zeroed `read_write` storage buffer. Binding 1 is `input`,
/// a read-only storage buffer, unless that is empty.
#[track_caller]
pub fn run_compute<I: Pod, O: Pod>(source: &str, input: &[I], count: usize) -> Vec<O> {
    let output = Buffer::zeroed::<O>(count);
    let mut shader = Shader::new(source).bind(0, 0, output.as_storage());
    if !input.is_empty() {
        shader = shader.bind(0, 1, Buffer::new(input).as_read_only_storage());
    }
    shader.dispatch([1, 1, 1]);
    output.read()
}

/// Asserts that [`run_compute`] returns `expected`.
#[track_caller]
pub fn assert_compute_output<I: Pod, O: Pod + PartialEq + Debug>(
    source: &str,
    input: &[I],
    expected: &[O],
) {
    assert_eq!(run_compute::<I, O>(source, input, expected.len()), expected);
}

/// Asserts that the slices are equally long and that no pair differs by more than `tolerance`.
#[track_caller]
pub fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(actual.len(), expected.len(), "the lengths differ");
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        let is_close = actual == expected || (actual - expected).abs() <= tolerance;
        assert!(is_close, "element {index} is {actual}, not within {tolerance} of {expected}");
    }
}
