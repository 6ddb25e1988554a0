//! A filtered, tinted quad, from vertex buffer to pixels.

use testkit::gpu::wgpu::{self, TextureFormat};
use testkit::gpu::{Buffer, Draw, Sampler, Shader, Texture, VertexBuffer, assert_close};

use crate::generate_random_bits;

const SOURCE: &str = "
    struct Uniforms { transform: mat4x4f, tint: vec4f }
    struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

    @group(0) @binding(0) var<uniform> uniforms: Uniforms;
    @group(1) @binding(0) var image: texture_2d<f32>;
    @group(1) @binding(1) var linear_sampler: sampler;

    @vertex fn transform_vertex(@location(0) position: vec2f, @location(1) uv: vec2f) -> Corner {
        return Corner(uniforms.transform * vec4(position, 0, 1), uv);
    }

    @fragment fn shade(corner: Corner) -> @location(0) vec4f {
        return textureSample(image, linear_sampler, corner.uv) * uniforms.tint;
    }";

const TEXTURE_SIDE: usize = 4;
const TARGET_SIDE: usize = 16;
const TINT: [f32; 4] = [1.0, 0.5, 0.75, 1.0];

#[test]
fn textured_quad_has_the_correct_orientation() {
    let texels: Vec<[u8; 4]> =
        generate_random_bits(6).map(u32::to_le_bytes).take(TEXTURE_SIDE.pow(2)).collect();
    let create_square_texture = |format, side| Texture::new_2d(format, side as u32, side as u32);
    let image = create_square_texture(TextureFormat::Rgba8Unorm, TEXTURE_SIDE).with_texels(&texels);
    let target = create_square_texture(TextureFormat::Rgba32Float, TARGET_SIDE);
    // Translates the quad to the top left quadrant, which detects a flipped axis.
    let uniforms = [
        [0.5, 0.0, 0.0, 0.0],
        [0.0, 0.5, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [-0.5, 0.5, 0.0, 1.0],
        TINT,
    ];
    let corners: [[f32; 4]; 4] = [
        [-1.0, 1.0, 0.0, 0.0],
        [1.0, 1.0, 1.0, 0.0],
        [-1.0, -1.0, 0.0, 1.0],
        [1.0, -1.0, 1.0, 1.0],
    ];
    let attributes = wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2];

    Shader::new(SOURCE)
        .bind(0, 0, Buffer::new(&uniforms).as_uniform())
        .bind(1, 0, image.as_sampled())
        .bind(1, 1, Sampler::linear())
        .draw(&Draw {
            vertex_buffers: vec![VertexBuffer::new(&corners, &attributes)],
            indices: Some(&[0, 1, 2, 2, 1, 3]),
            vertices: 0..6,
            ..Draw::with_color_target(&target)
        });

    let pixel = |index| compute_expected_pixel(&texels, index % TARGET_SIDE, index / TARGET_SIDE);
    let expected: Vec<f32> = (0..TARGET_SIDE.pow(2)).flat_map(pixel).collect();
    // Drivers may filter with eight bits of precision.
    assert_close(&target.read(0), &expected, 2.0 / 255.0);
}

fn compute_expected_pixel(texels: &[[u8; 4]], x: usize, y: usize) -> [f32; 4] {
    const QUAD_SIDE: usize = TARGET_SIDE / 2;
    if x >= QUAD_SIDE || y >= QUAD_SIDE {
        return [0.0; 4];
    }
    // The two texels on one axis that enclose a pixel's center, and their weights.
    let get_filter_taps = |pixel: usize| {
        let coordinate = (pixel as f32 + 0.5) / QUAD_SIDE as f32 * TEXTURE_SIDE as f32 - 0.5;
        let coordinate = coordinate.clamp(0.0, TEXTURE_SIDE as f32 - 1.0);
        [
            (coordinate.floor() as usize, 1.0 - coordinate.fract()),
            (coordinate.ceil() as usize, coordinate.fract()),
        ]
    };
    std::array::from_fn(|channel| {
        let mut sum = 0.0;
        for (row, row_weight) in get_filter_taps(y) {
            for (column, column_weight) in get_filter_taps(x) {
                let texel = f32::from(texels[row * TEXTURE_SIDE + column][channel]) / 255.0;
                sum += texel * row_weight * column_weight;
            }
        }
        sum * TINT[channel]
    })
}
