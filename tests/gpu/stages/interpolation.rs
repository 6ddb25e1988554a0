//! Every interpolation type and sampling, over a triangle whose vertices differ in `w`.

use std::collections::BTreeSet;

use testkit::gpu::wgpu::TextureFormat;
use testkit::gpu::{Buffer, Draw, Shader, Texture, TextureSpec, assert_close};

use super::{iter_pixels, render_pixels};

/// The triangle has a vertex at the top left of an 8 by 8 target, and two sides of this length. It
/// covers two samples of each pixel on the diagonal, but not the center.
const SIDE: f32 = 7.875;
const CORNER_W: [f32; 3] = [1.0, 2.0, 4.0];
/// Vulkan's standard sample locations, which WebGPU requires.
const SAMPLES: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];
/// A rasterizer may have only 4 bits of subpixel precision. All these points are on that grid.
const TOLERANCE: f32 = 1.0 / 256.0;

/// One fragment shader invocation.
struct Fragment {
    pixel: [u32; 2],
    /// The interpolation location in pixels, obtained by interpolating the vertex positions
    /// linearly.
    location: [f32; 2],
}

/// Draws with `sampling`, and checks that `perspective` agrees with `linear` at each fragment.
fn render_fragments(sampling: &str) -> Vec<Fragment> {
    let [w0, w1, w2] = CORNER_W;
    let source = format!(
        "struct Varyings {{
            @builtin(position) position: vec4f,
            @location(0) @interpolate(linear{sampling}) linear_value: vec2f,
            @location(1) @interpolate(perspective{sampling}) perspective_value: vec2f,
        }}
        @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
        @group(0) @binding(1) var<storage, read_write> records: array<array<vec2f, 3>>;
        @vertex fn transform(@builtin(vertex_index) i: u32) -> Varyings {{
            let corner = vec2f(vec2(i & 1, i >> 1)) * {SIDE};
            return Varyings(vec4(corner.x / 4 - 1, 1 - corner.y / 4, 0, 1) * vec3f({w0}, {w1}, {w2})[i], corner, corner);
        }}
        @fragment fn shade(in: Varyings) -> @location(0) vec4f {{
            records[atomicAdd(&count, 1)] = array(in.position.xy, in.linear_value, in.perspective_value);
            return vec4(in.linear_value, in.perspective_value);
        }}"
    );
    let (count, records) = (Buffer::zeroed::<u32>(1), Buffer::zeroed::<[[f32; 2]; 3]>(512));
    let spec = TextureSpec { samples: 4, ..TextureSpec::new_2d(TextureFormat::Rgba8Unorm, 8, 8) };
    Shader::new(&source)
        .bind(0, 0, count.as_storage())
        .bind(0, 1, records.as_storage())
        .draw(&Draw::with_color_target(&Texture::new(spec)));

    let records = records.read::<[[f32; 2]; 3]>().into_iter().take(count.read::<u32>()[0] as usize);
    let fragments = records.map(|[position, location, perspective_value]| {
        let weights = [(SIDE - location[0] - location[1]) / w0, location[0] / w1, location[1] / w2];
        let expected = [1, 2].map(|corner| SIDE * weights[corner] / weights.iter().sum::<f32>());
        assert_close(&perspective_value, &expected, 4.0 * TOLERANCE);
        Fragment { pixel: position.map(|coordinate| coordinate as u32), location }
    });
    let fragments: Vec<_> = fragments.collect();
    let shaded: BTreeSet<_> = fragments.iter().map(|fragment| fragment.pixel).collect();
    assert_eq!(shaded, iter_pixels([8, 8]).filter(|[x, y]| x + y < 8).collect());
    fragments
}

#[test]
fn center_is_the_default_even_outside_the_triangle() {
    for Fragment { pixel, location } in ["", ", center"].into_iter().flat_map(render_fragments) {
        assert_close(&location, &pixel.map(|coordinate| coordinate as f32 + 0.5), TOLERANCE);
    }
}

#[test]
fn centroid_stays_inside_the_pixel_and_the_triangle() {
    for Fragment { pixel, location } in render_fragments(", centroid") {
        assert_close(&location, &pixel.map(|coordinate| coordinate as f32 + 0.5), 0.5);
        assert!(
            location[0] + location[1] <= SIDE + TOLERANCE,
            "{location:?} is outside the triangle"
        );
    }
}

#[test]
fn sample_runs_once_at_each_covered_sample() {
    let to_subpixels =
        |location: [f32; 2]| location.map(|coordinate| (coordinate * 16.0).round() as u32);
    let covered = iter_pixels([8, 8])
        .flat_map(|[x, y]| SAMPLES.map(|[dx, dy]| [x as f32 + dx, y as f32 + dy]))
        .filter(|[x, y]| x + y < SIDE);
    let shaded =
        render_fragments(", sample").into_iter().map(|fragment| to_subpixels(fragment.location));
    assert_eq!(shaded.collect::<BTreeSet<_>>(), covered.map(to_subpixels).collect());
}

#[test]
fn flat_values_come_from_the_first_vertex() {
    const SOURCE: &str = "
        struct Varyings {
            @builtin(position) position: vec4f,
            @location(0) @interpolate(flat) float: f32,
            @location(1) @interpolate(flat, first) signed: vec2i,
            @location(2) @interpolate(flat) unsigned: u32,
            @location(3) @interpolate(flat, either) any_end: u32,
        }
        @vertex fn transform(@builtin(vertex_index) i: u32) -> Varyings {
            let position = vec4(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
            return Varyings(position, f32(i) + 0.5, vec2(7, -3 - i32(i)), 0xfffffff1 + i, i);
        }
        @fragment fn shade(in: Varyings) -> @location(0) vec4f {
            return vec4(in.float, f32(in.signed.y), f32(~in.unsigned), f32(in.any_end % 2));
        }";
    assert_eq!(
        render_pixels(&Shader::new(SOURCE), [3, 3], Draw::default()),
        [[0.5, -3.0, 14.0, 0.0]; 9]
    );
}

#[test]
fn position_is_at_the_pixel_center_under_per_sample_shading() {
    const CORNER_DEPTH: [f32; 3] = [0.25, 0.5, 0.875];
    let ([w0, w1, w2], [z0, z1, z2]) = (CORNER_W, CORNER_DEPTH);
    for (input, read) in [
        ("@builtin(sample_index) index: u32", "f32(index)"),
        ("@location(0) @interpolate(perspective, sample) x: f32", "x"),
    ] {
        let source = format!(
            "struct Outputs {{
                @builtin(position) position: vec4f,
                @location(0) @interpolate(perspective, sample) x: f32,
            }}
            @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
            @group(0) @binding(1) var<storage, read_write> positions: array<vec4f>;
            @vertex fn transform(@builtin(vertex_index) i: u32) -> Outputs {{
                let corner = vec2f(vec2(i & 1, i >> 1)) * {SIDE};
                let ndc = vec4(corner.x / 4 - 1, 1 - corner.y / 4, vec3f({z0}, {z1}, {z2})[i], 1);
                return Outputs(ndc * vec3f({w0}, {w1}, {w2})[i], corner.x);
            }}
            @fragment fn shade(@builtin(position) position: vec4f, {input}) -> @location(0) vec4f {{
                positions[atomicAdd(&count, 1)] = position;
                return vec4({read});
            }}"
        );
        let (count, positions) = (Buffer::zeroed::<u32>(1), Buffer::zeroed::<[f32; 4]>(512));
        let spec =
            TextureSpec { samples: 4, ..TextureSpec::new_2d(TextureFormat::Rgba8Unorm, 8, 8) };
        Shader::new(&source)
            .bind(0, 0, count.as_storage())
            .bind(0, 1, positions.as_storage())
            .draw(&Draw::with_color_target(&Texture::new(spec)));

        // 28 whole pixels of 4 samples, and 8 on the diagonal of 2.
        assert_eq!(count.read::<u32>(), [128]);
        for position @ [x, y, ..] in positions.read::<[f32; 4]>().into_iter().take(128) {
            let [x, y] = [x, y].map(|coordinate| coordinate.floor() + 0.5);
            let interpolate = |[a, b, c]: [f32; 3]| a + (b - a) * x / SIDE + (c - a) * y / SIDE;
            let expected = [x, y, interpolate(CORNER_DEPTH), interpolate(CORNER_W.map(f32::recip))];
            assert_close(&position, &expected, 1e-5);
        }
    }
}
