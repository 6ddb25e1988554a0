//! A fragment shader's built-in values, and its outputs.

use testkit::gpu::wgpu::{self, Features, TextureFormat};
use testkit::gpu::{
    Buffer, ColorTarget, DepthTarget, Draw, FULLSCREEN_VERTEX_SHADER, Shader, Texture, TextureSpec,
    assert_close, get_gpu,
};

use super::{iter_pixels, render_pixels};

#[test]
fn position_is_in_pixels_from_the_top_left() {
    const SOURCE: &str = "
        @vertex fn transform(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, f32(i & 2) / 2, 1) * 4;
        }
        @fragment fn shade(@builtin(position) position: vec4f) -> @location(0) vec4f { return position; }";
    // The depth rises from 0 at the bottom to 0.5 at the top, before the viewport halves it.
    let expected = iter_pixels([3, 2]).flat_map(|[x, y]| {
        [x as f32 + 0.5, y as f32 + 0.5, 0.5 + [0.375, 0.125][y as usize] / 2.0, 0.25]
    });
    let draw = Draw { depth_range: 0.5..1.0, ..Draw::default() };
    let image = render_pixels(&Shader::new(SOURCE), [3, 2], draw);
    assert_close(image.as_flattened(), &expected.collect::<Vec<_>>(), 1e-4);
}

/// Each triangle covers the center of one pixel of a 3 by 2 target, in the row of its instance. The
/// second of three is clockwise.
const TRIANGLES: &str = "
    @vertex fn transform(@builtin(vertex_index) i: u32, @builtin(instance_index) row: u32)
        -> @builtin(position) vec4f
    {
        let corner = array(vec2(-0.2, -0.2), vec2(0.2, -0.2), vec2(0, 0.2))[i % 3];
        let center = vec2((f32(i / 3) - 1) * 2 / 3, 0.5 - f32(row));
        return vec4(center + corner * vec2(select(1.0, -1, i / 3 == 1), 1), 0, 1);
    }";

fn render_triangles(fragment: &str) -> Vec<f32> {
    let draw = Draw { vertices: 0..9, instances: 0..2, ..Draw::default() };
    let image = render_pixels(&Shader::new(&[fragment, TRIANGLES].concat()), [3, 2], draw);
    image.into_iter().map(|[red, ..]| red).collect()
}

#[test]
fn counter_clockwise_triangles_are_front_facing() {
    let fragment =
        "@fragment fn shade(@builtin(front_facing) is_front: bool) -> @location(0) vec4f {
        return vec4f(select(-1.0, 1.0, is_front));
    }";
    assert_eq!(render_triangles(fragment), [1.0, -1.0, 1.0].repeat(2));
}

#[test]
fn primitive_index_restarts_in_each_instance() {
    let fragment = "enable primitive_index;
    @fragment fn shade(@builtin(primitive_index) index: u32) -> @location(0) vec4f {
        return vec4(f32(index + 1));
    }";
    if get_gpu().check_features(Features::PRIMITIVE_INDEX) {
        assert_eq!(render_triangles(fragment), [1.0, 2.0, 3.0].repeat(2));
    }
}

#[test]
fn each_location_writes_its_own_target() {
    let fragment = "
        struct Out { @location(2) signed: vec2i, @location(0) float: f32, @location(1) bits: vec4u }
        @fragment fn shade() -> Out { return Out(vec2(-5, 6), 0.25, vec4(1, 2, 3, 0xffffffff)); }";
    let formats = [TextureFormat::R32Float, TextureFormat::Rgba32Uint, TextureFormat::Rg32Sint];
    let targets = formats.map(|format| Texture::new_2d(format, 1, 1));
    let colors = targets.iter().map(ColorTarget::new).collect();
    Shader::new(&[FULLSCREEN_VERTEX_SHADER, fragment].concat())
        .draw(&Draw { colors, ..Draw::default() });
    assert_eq!(targets[0].read::<f32>(0), [0.25]);
    assert_eq!(targets[1].read::<u32>(0), [1, 2, 3, u32::MAX]);
    assert_eq!(targets[2].read::<i32>(0), [-5, 6]);
}

#[test]
fn the_second_blend_source_scales_the_destination() {
    let fragment = "enable dual_source_blending;
        struct Out { @location(0) @blend_src(1) keep: vec4f, @location(0) @blend_src(0) add: vec4f }
        @fragment fn shade() -> Out { return Out(vec4(1, 0.5, 0.25, 0), vec4(10, 20, 30, 40) / 255.0); }";
    if !get_gpu().check_features(Features::DUAL_SOURCE_BLENDING) {
        return;
    }
    let target = Texture::new_2d(TextureFormat::Rgba8Unorm, 1, 1).with_texels(&[200u8; 4]);
    let dst_factor = wgpu::BlendFactor::Src1;
    let mix = wgpu::BlendComponent { dst_factor, ..wgpu::BlendComponent::REPLACE };
    let blend = Some(wgpu::BlendState { color: mix, alpha: mix });
    let colors = vec![ColorTarget { load: wgpu::LoadOp::Load, blend, ..ColorTarget::new(&target) }];
    Shader::new(&[fragment, FULLSCREEN_VERTEX_SHADER].concat())
        .draw(&Draw { colors, ..Draw::default() });
    let codes: Vec<f32> = target.read::<u8>(0).into_iter().map(f32::from).collect();
    assert_close(&codes, &[210.0, 120.0, 80.0, 40.0], 1.0);
}

/// Returns the depth buffer after a `compare` test against `clear_depth`. The triangle's own depth
/// is 0.5.
fn render_depths(
    mode: &str,
    output_depths: [f32; 4],
    compare: wgpu::CompareFunction,
    clear_depth: f32,
) -> Vec<f32> {
    let source = format!(
        "{FULLSCREEN_VERTEX_SHADER}
        @group(0) @binding(0) var<uniform> output_depths: vec4f;
        @fragment fn shade(in: Covered) -> @builtin(frag_depth{mode}) f32 {{
            return output_depths[u32(in.position.x)];
        }}"
    );
    let texture = Texture::new_2d(TextureFormat::Depth32Float, 4, 1);
    let load = wgpu::LoadOp::Clear(clear_depth);
    let depth = Some(DepthTarget { load, compare, ..DepthTarget::new(&texture) });
    Shader::new(&source)
        .bind(0, 0, Buffer::new(&output_depths).as_uniform())
        .draw(&Draw { depth, ..Draw::default() });
    texture.read(0)
}

#[test]
fn frag_depth_is_clamped_and_replaces_the_depth() {
    let written = render_depths("", [-3.0, 0.25, 0.75, 7.0], wgpu::CompareFunction::Always, 0.5);
    assert_eq!(written, [0.0, 0.25, 0.75, 1.0]);
}

#[test]
fn conservative_depth_tests_the_shaders_depth() {
    // The triangle's own depth fails both tests, so the opposite mode would let a device cull it.
    let less = render_depths(", less", [0.0, 0.125, 0.375, 0.5], wgpu::CompareFunction::Less, 0.25);
    assert_eq!(less, [0.0, 0.125, 0.25, 0.25]);
    let output_depths = [0.5, 0.625, 0.875, 1.0];
    let greater = render_depths(", greater", output_depths, wgpu::CompareFunction::Greater, 0.75);
    assert_eq!(greater, [0.75, 0.75, 0.875, 1.0]);
}

/// Returns the red channel, in 0..=255, of each sample of a one-pixel target.
fn render_samples(source: &str) -> Vec<u32> {
    const READER: &str = "
        @group(0) @binding(0) var samples: texture_multisampled_2d<f32>;
        @group(0) @binding(1) var<storage, read_write> out: array<u32, 4>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) index: u32) {
            out[index] = u32(round(textureLoad(samples, vec2(0), index).r * 255));
        }";
    let spec = TextureSpec { samples: 4, ..TextureSpec::new_2d(TextureFormat::Rgba8Unorm, 1, 1) };
    let (target, out) = (Texture::new(spec), Buffer::zeroed::<u32>(4));
    Shader::new(source).draw(&Draw::with_color_target(&target));
    Shader::new(READER)
        .bind(0, 0, target.as_sampled())
        .bind(0, 1, out.as_storage())
        .dispatch([1, 1, 1]);
    out.read()
}

#[test]
fn each_sample_is_shaded_with_its_own_index() {
    let fragment = "@fragment fn shade(@builtin(sample_index) index: u32) -> @location(0) vec4f {
        return vec4(f32(index + 1) * 40 / 255);
    }";
    assert_eq!(render_samples(&[FULLSCREEN_VERTEX_SHADER, fragment].concat()), [40, 80, 120, 160]);
}

#[test]
fn sample_mask_input_is_coverage_and_output_masks_samples() {
    // The triangle covers samples 2 and 3. It needs no clipping, which could split it.
    const SOURCE: &str = "
        @vertex fn transform(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4(array(vec2f(-1, 1), vec2(-1, -1), vec2(1, -1))[i], 0, 1);
        }
        struct Out { @builtin(sample_mask) mask: u32, @location(0) color: vec4f }
        @fragment fn shade(@builtin(sample_mask) covered: u32) -> Out {
            return Out(0xfffffffb, vec4(f32(covered) / 255));
        }";
    assert_eq!(render_samples(SOURCE), [0, 0, 0, 0b1100]);
}
