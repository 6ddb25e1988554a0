//! The dialect's attributes and built-in values of vertex and fragment shaders.

use testkit::gpu::wgpu::util::DrawIndirectArgs;
use testkit::gpu::wgpu::{CompareFunction, Features, LoadOp, TextureFormat, TextureViewDimension};
use testkit::gpu::{
    Buffer, DepthTarget, Draw, DrawCall, FULLSCREEN_VERTEX_SHADER, Shader, Texture, TextureSpec,
    assert_close, get_gpu,
};

use super::Builds;
use crate::stages::render_pixels;

/// The clip-space position of vertex `i` of a triangle that covers the target.
const CORNER_FUNCTION: &str = "fn get_corner(i: u32) -> vec4f { return vec4(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0.5, 1); }";

/// Draws one fragment at depth 0.5, and returns the depth that results from `initial_depth`.
fn draw_with_depth_test(shader: &Shader, initial_depth: f32) -> f32 {
    let depth = Texture::new_2d(TextureFormat::Depth32Float, 1, 1);
    let (load, compare) = (LoadOp::Clear(initial_depth), CompareFunction::Less);
    let target = DepthTarget { load, compare, ..DepthTarget::new(&depth) };
    render_pixels(shader, [1, 1], Draw { depth: Some(target), ..Draw::default() });
    depth.read(0)[0]
}

#[test]
fn a_forced_early_depth_test_precedes_side_effects_and_discard() {
    let source = format!(
        "{FULLSCREEN_VERTEX_SHADER}
         @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
         @fragment @early_depth_test(force) fn shade() -> @location(0) vec4f {{
             if atomicAdd(&count, 1u) == 0 {{ discard; }}
             return vec4(1);
         }}"
    );
    Builds::new(source, Features::SHADER_EARLY_DEPTH_TEST).run(|shader| {
        for (initial_depth, expected) in [(0.25, (0.25, 0u32)), (0.75, (0.5, 1))] {
            let count = Buffer::zeroed::<u32>(1);
            let shader = shader.clone().bind(0, 0, count.as_storage());
            assert_eq!((draw_with_depth_test(&shader, initial_depth), count.read()[0]), expected);
        }
    });
}

#[test]
fn conservative_depth_is_written() {
    let cases = [
        ("greater_equal", "DepthGreater", 0.75),
        ("less_equal", "DepthLess", 0.25),
        ("unchanged", "DepthUnchanged", 0.5),
    ];
    for (argument, execution_mode, depth) in cases {
        let source = format!(
            "{FULLSCREEN_VERTEX_SHADER}
             struct Shaded {{ @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }}
             @fragment @early_depth_test({argument}) fn shade() -> Shaded {{
                 return Shaded(vec4(1), {depth});
             }}"
        );
        Builds::new(source, Features::SHADER_EARLY_DEPTH_TEST)
            .assert_instructions(&[execution_mode])
            .run(|shader| assert_eq!(draw_with_depth_test(&shader, 1.0), depth));
    }
}

/// At the center of the target the screen-space weights are 1/2, 1/4 and 1/4.
#[test]
fn barycentrics_are_the_interpolation_weights() {
    let cases = [
        ("barycentric", "BuiltIn BaryCoordKHR", [2.0 / 3.25, 1.0 / 3.25, 0.25 / 3.25, 1.0]),
        ("barycentric_no_perspective", "BuiltIn BaryCoordNoPerspKHR", [0.5, 0.25, 0.25, 1.0]),
    ];
    for (name, decoration, expected) in cases {
        let source = format!(
            "{CORNER_FUNCTION}
             @vertex fn transform(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
                 return get_corner(i) * select(1.0, 4, i == 2);
             }}
             @fragment fn shade(@builtin({name}) weights: vec3f) -> @location(0) vec4f {{
                 return vec4(weights, 1);
             }}"
        );
        Builds::new(source, Features::SHADER_BARYCENTRICS)
            .assert_instructions(&["OpCapability FragmentBarycentricKHR", decoration])
            .run(|shader| {
                assert_close(&render_pixels(&shader, [1, 1], Draw::default())[0], &expected, 1e-3);
            });
    }
}

#[test]
fn a_per_vertex_input_has_the_value_of_each_vertex() {
    let source = format!(
        "enable wgpu_per_vertex; {CORNER_FUNCTION}
         struct Corner {{ @builtin(position) position: vec4f, @location(0) value: f32 }}
         @vertex fn transform(@builtin(vertex_index) i: u32) -> Corner {{
             return Corner(get_corner(i), f32(10 + i));
         }}
         @fragment fn shade(@location(0) @interpolate(per_vertex) values: array<f32, 3>)
             -> @location(0) vec4f
         {{
             return vec4(values[0], values[1], values[2], 1);
         }}"
    );
    Builds::new(source, Features::SHADER_PER_VERTEX)
        .assert_instructions(&["OpCapability FragmentBarycentricKHR", "PerVertexKHR"])
        .run(|shader| {
            assert_eq!(render_pixels(&shader, [1, 1], Draw::default()), [[10.0, 11.0, 12.0, 1.0]]);
        });
}

#[test]
fn view_index_is_the_layer_in_both_stages() {
    let source = format!(
        "{CORNER_FUNCTION}
         struct Corner {{ @builtin(position) position: vec4f, @location(0) @interpolate(flat) view: u32 }}
         @vertex fn transform(@builtin(vertex_index) i: u32, @builtin(view_index) view: u32) -> Corner {{
             return Corner(get_corner(i), view);
         }}
         @fragment fn shade(corner: Corner, @builtin(view_index) view: u32) -> @location(0) u32 {{
             return 100 + 10 * corner.view + view;
         }}"
    );
    Builds::new(source, Features::MULTIVIEW).run(|shader| {
        let spec = TextureSpec::new_2d(TextureFormat::R32Uint, 1, 1);
        let dimension = TextureViewDimension::D2Array;
        let target = Texture::new(TextureSpec { dimension, size: [1, 1, 3], ..spec });
        shader.draw(&Draw { view_count: 3, ..Draw::with_color_target(&target) });
        assert_eq!(target.read::<u32>(0), [100, 111, 122]);
    });
}

/// Draws `call` with a shader from [`format_vertex_writer`], and compares the buffer `out`.
#[track_caller]
fn check_vertex_writes(builds: Builds, call: DrawCall, expected: &[u32]) {
    builds.run(|shader| {
        let output = Buffer::zeroed::<u32>(expected.len());
        let shader = shader.bind(0, 0, output.as_storage());
        render_pixels(&shader, [1, 1], Draw { call, ..Draw::default() });
        assert_eq!(output.read::<u32>(), expected);
    });
}

fn format_vertex_writer(directives: &str, parameters: &str, value: &str) -> String {
    format!(
        "{directives} {CORNER_FUNCTION}
         @group(0) @binding(0) var<storage, read_write> out: array<u32>;
         @vertex fn transform(@builtin(vertex_index) i: u32, {parameters}) -> @builtin(position) vec4f {{
             out[i] = {value};
             return get_corner(i % 3);
         }}
         @fragment fn shade() -> @location(0) vec4f {{ return vec4(1); }}"
    )
}

#[test]
fn a_vertex_shader_writes_storage() {
    let builds =
        Builds::new(format_vertex_writer("", "", "7 + i"), Features::VERTEX_WRITABLE_STORAGE);
    check_vertex_writes(builds, DrawCall::Direct, &[7, 8, 9]);
}

#[test]
fn draw_index_counts_the_draws_of_one_command() {
    let source =
        format_vertex_writer("enable draw_index;", "@builtin(draw_index) draw: u32", "draw + 1");
    let draws = [3, 0].map(|first_vertex| DrawIndirectArgs {
        vertex_count: 3,
        instance_count: 1,
        first_vertex,
        first_instance: 0,
    });
    let builds =
        Builds::new(source, Features::VERTEX_WRITABLE_STORAGE | Features::SHADER_DRAW_INDEX)
            .assert_instructions(&["BuiltIn DrawIndex"]);
    check_vertex_writes(builds, DrawCall::Indirect(&draws), &[2, 2, 2, 1, 1, 1]);
}

/// The value does not depend on which vertices share a subgroup.
#[test]
fn a_vertex_shader_uses_subgroups() {
    let value = "i + subgroupAdd(5u) / dot(countOneBits(subgroupBallot(true)), vec4(1u))";
    let features =
        Features::VERTEX_WRITABLE_STORAGE | Features::SUBGROUP | Features::SUBGROUP_VERTEX;
    let builds = Builds::new(format_vertex_writer("", "", value), features)
        .assert_instructions(&["OpGroupNonUniformIAdd", "OpGroupNonUniformBallot"]);
    check_vertex_writes(builds, DrawCall::Direct, &[5, 6, 7]);
}

#[test]
fn a_triangle_is_culled_if_one_distance_is_negative_at_every_vertex() {
    let source = format!(
        "{CORNER_FUNCTION}
         struct Corner {{
             @builtin(position) position: vec4f,
             @builtin(cull_distances) distances: array<f32, 2>,
         }}
         @group(0) @binding(0) var<storage> distances: array<array<f32, 2>, 3>;
         @vertex fn transform(@builtin(vertex_index) i: u32) -> Corner {{
             return Corner(get_corner(i), distances[i]);
         }}
         @fragment fn shade() -> @location(0) vec4f {{ return vec4(1); }}"
    );
    let builds = Builds::new(source, Features::empty())
        .without_naga()
        .assert_instructions(&["OpCapability CullDistance", "BuiltIn CullDistance"]);
    // wgpu cannot enable `shaderCullDistance`, which lavapipe implements whether or not it is enabled.
    let is_lavapipe = get_gpu().adapter.get_info().driver == "llvmpipe";
    if !get_gpu().check_support("a test of cull distances", is_lavapipe) {
        return;
    }
    builds.run(|shader| {
        for (last_distance, expected) in [(1.0f32, 1.0), (-1.0, 0.0)] {
            let distances = Buffer::new(&[[1.0, -9.0], [-1.0, -9.0], [1.0, last_distance]]);
            let shader = shader.clone().bind(0, 0, distances.as_read_only_storage());
            assert_eq!(render_pixels(&shader, [1, 1], Draw::default()), [[expected; 4]]);
        }
    });
}
