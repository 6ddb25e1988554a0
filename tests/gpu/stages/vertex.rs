//! A vertex shader's attributes, built-in values, points and clipping.

use testkit::gpu::wgpu::{self, Features};
use testkit::gpu::{Draw, Shader, VertexBuffer, assert_close, get_gpu};
use wgslc::Options;

use super::{iter_pixels, render_pixels};

/// Draws a point in each pixel of a 4 by 2 target, with the color that its vertex supplies.
const POINTS: &str = "
    struct Point { @builtin(position) @invariant position: vec4f, @location(3) color: vec4f }
    fn point(x: u32, y: u32, color: vec4f) -> Point {
        return Point(vec4(f32(x) / 2 - 0.75, 0.5 - f32(y), 0, 1), color);
    }
    @fragment fn shade(@location(3) color: vec4f) -> @location(0) vec4f { return color; }";

fn create_point_draw<'a>() -> Draw<'a> {
    let topology = wgpu::PrimitiveTopology::PointList;
    let primitive = wgpu::PrimitiveState { topology, ..Default::default() };
    Draw { primitive, vertices: 0..4, instances: 0..2, ..Draw::default() }
}

#[test]
fn indices_count_from_the_first_vertex_and_instance() {
    let source = format!(
        "{POINTS}
        @vertex fn transform(@builtin(instance_index) n: u32, @builtin(vertex_index) i: u32) -> Point {{
            return point(i - 10, n - 5, vec4(f32(i), f32(n), 0, 1));
        }}"
    );
    let (shader, draw) = (Shader::new(&source), Draw { instances: 5..7, ..create_point_draw() });
    let expected = iter_pixels([4, 2])
        .flat_map(|[x, y]| [x + 10, y + 5, 0, 1].map(|component| component as f32));
    let expected: Vec<f32> = expected.collect();
    for draw in [
        Draw { vertices: 10..14, ..draw.clone() },
        Draw { vertices: 1..5, indices: Some(&[0, 12, 10, 13, 11]), ..draw },
    ] {
        assert_close(render_pixels(&shader, [4, 2], draw).as_flattened(), &expected, 1e-4);
    }
}

#[test]
fn attributes_bind_to_parameters_and_members_by_location() {
    let source = format!(
        "{POINTS}
        struct Instance {{ @location(9) offset: vec2i, @builtin(instance_index) row: u32 }}
        struct Vertex {{ @location(2) weight: f32, @location(0) @interpolate(flat) column: u32 }}
        @vertex fn transform(instance: Instance, @location(5) tint: vec4f, vertex: Vertex) -> Point {{
            let color = vec4(vec2f(instance.offset), vertex.weight, tint.z);
            return point(vertex.column, instance.row, color);
        }}"
    );
    let vertex = |x: u32| [x, (x as f32 / 4.0).to_bits(), (x * 85) << 16];
    let per_vertex = wgpu::vertex_attr_array![0 => Uint32, 2 => Float32, 5 => Unorm8x4];
    let offsets = [[-1i32, 2], [30, -40]];
    let vertex_buffers = vec![
        VertexBuffer::new(&[2, 0, 3, 1].map(vertex), &per_vertex),
        VertexBuffer {
            step_mode: wgpu::VertexStepMode::Instance,
            ..VertexBuffer::new(&offsets, &wgpu::vertex_attr_array![9 => Sint32x2])
        },
    ];
    let expected = iter_pixels([4, 2]).flat_map(|[x, y]| {
        let [offset_x, offset_y] = offsets[y as usize].map(|component| component as f32);
        [offset_x, offset_y, x as f32 / 4.0, x as f32 / 3.0]
    });
    let image = render_pixels(
        &Shader::new(&source),
        [4, 2],
        Draw { vertex_buffers, ..create_point_draw() },
    );
    assert_close(image.as_flattened(), &expected.collect::<Vec<_>>(), 1e-4);
}

#[test]
fn f16_passes_through_both_stages() {
    const SOURCE: &str = "
        enable f16;
        struct Between {
            @builtin(position) position: vec4f,
            @location(0) pair: vec2h,
            @location(1) @interpolate(flat) sum: f16,
        }
        @vertex fn transform(@location(0) corner: vec2h, @location(1) scale: f16) -> Between {
            return Between(vec4(vec2f(corner), 0, 1), corner * scale, corner.x + corner.y);
        }
        @fragment fn shade(in: Between) -> @location(0) vec4h { return vec4(in.pair, in.sum, 0.1); }";
    if !get_gpu().check_features(Features::SHADER_F16) {
        return;
    }
    let (minus_one, three) = (0xbc00u16, 0x4200);
    let corners = [[minus_one, minus_one], [three, minus_one], [minus_one, three]];
    let native_options = get_gpu().options_if_supported("f16_io", |device| &mut device.f16_io);
    for options in [Options::default()].into_iter().chain(native_options) {
        let vertex_buffers = vec![
            VertexBuffer::new(&corners, &wgpu::vertex_attr_array![0 => Float16x2]),
            VertexBuffer::new(&[2.0f32; 3], &wgpu::vertex_attr_array![1 => Float32]),
        ];
        let shader = Shader::with_options(SOURCE, &options);
        let image = render_pixels(&shader, [2, 2], Draw { vertex_buffers, ..Draw::default() });
        let expected = [[-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
        let expected = expected.map(|[x, y]| [x, y, -2.0, 0.1]);
        assert_close(image.as_flattened(), expected.as_flattened(), 0.004);
    }
}

#[test]
fn each_clip_distance_clips_the_triangle() {
    if !get_gpu().check_features(Features::CLIP_DISTANCES) {
        return;
    }
    for (count, first, second) in [(2, 1, 0), (8, 3, 7)] {
        let source = format!(
            "enable clip_distances;
            struct Clipped {{
                @builtin(clip_distances) distances: array<f32, {count}>,
                @builtin(position) position: vec4f,
            }}
            @vertex fn transform(@builtin(vertex_index) i: u32) -> Clipped {{
                var out: Clipped;
                out.position = vec4(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
                for (var plane = 0; plane < {count}; plane++) {{ out.distances[plane] = 1; }}
                out.distances[{first}] = out.position.x + 0.5;
                out.distances[{second}] = out.position.y;
                return out;
            }}
            @fragment fn shade() -> @location(0) vec4f {{ return vec4(1); }}"
        );
        let expected = iter_pixels([4, 4]).map(|[x, y]| [f32::from(x >= 1 && y < 2); 4]);
        let image = render_pixels(&Shader::new(&source), [4, 4], Draw::default());
        assert_eq!(image, expected.collect::<Vec<_>>(), "with {count} distances");
    }
}
