//! Task and mesh shaders, drawn to a target of one row.

use testkit::gpu::wgpu::{Features, PrimitiveState, PrimitiveTopology};
use testkit::gpu::{Buffer, Draw, DrawCall, assert_close};
use wgslc::TaskLimits;

use super::Builds;
use crate::stages::render_pixels;

const WIDTH: u32 = 8;

/// A fragment's red is its per-vertex value, and its green is its per-primitive value.
/// `add_triangle` covers the center of one pixel with the vertices from `3 * index`.
const TRIANGLE_DECLARATIONS: &str = "enable wgpu_mesh_shader;
    struct Vertex { @builtin(position) position: vec4f, @location(0) red: f32 }
    struct Primitive {
        @builtin(triangle_indices) indices: vec3u,
        @builtin(cull_primitive) is_culled: bool,
        @location(1) @per_primitive green: f32,
    }
    struct Geometry {
        @builtin(vertices) vertices: array<Vertex, 12>,
        @builtin(primitives) primitives: array<Primitive, 4>,
        @builtin(vertex_count) vertex_count: u32,
        @builtin(primitive_count) primitive_count: u32,
    }
    struct Fragment { @location(0) red: f32, @location(1) @per_primitive green: f32 }
    @group(0) @binding(0) var<storage> input: array<u32>;
    var<workgroup> geometry: Geometry;

    fn add_triangle(index: u32, column: u32, green: f32) {
        for (var corner = 0u; corner < 3; corner++) {
            let offset = array(vec2(-0.1, -0.5), vec2(0.1, -0.5), vec2(0, 0.5))[corner];
            let position = offset + vec2((f32(column) + 0.5) / 4 - 1, 0);
            geometry.vertices[3 * index + corner] = Vertex(vec4(position, 0, 1), f32(corner));
        }
        geometry.primitives[index] = Primitive(3 * index + vec3(0u, 1, 2), false, green);
    }
    @fragment fn shade(fragment: Fragment) -> @location(0) vec4f {
        return vec4(fragment.red, fragment.green, 0, 0);
    }";

/// The corners have the values 0, 1 and 2, and the weights 1/4, 1/4 and 1/2.
const CENTER_RED: f32 = 1.25;

/// lavapipe aborts on naga's code for `cull_primitive`.
fn create_builds(stages: &str) -> Builds {
    Builds::new([TRIANGLE_DECLARATIONS, stages].concat(), Features::EXPERIMENTAL_MESH_SHADER)
        .without_naga()
}

/// `greens` has 0 for each pixel that no triangle covers.
#[track_caller]
fn check_triangles(builds: &Builds, call: DrawCall, input: &[u32], greens: [u8; WIDTH as usize]) {
    let expected =
        greens.map(|green| [if green == 0 { 0.0 } else { CENTER_RED }, green.into(), 0.0, 0.0]);
    builds.run(|shader| {
        let shader = shader.bind(0, 0, Buffer::new(input).as_read_only_storage());
        let pixels = render_pixels(&shader, [WIDTH, 1], Draw { call, ..Draw::default() });
        assert_close(pixels.as_flattened(), expected.as_flattened(), 0.02);
    });
}

/// There are more vertices than invocations, and one invocation returns early.
#[test]
fn workgroups_output_and_cull_their_primitives() {
    let builds = create_builds(
        "@mesh(geometry) @workgroup_size(5)
         fn emit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) i: u32) {
             if i == 4 { geometry.vertex_count = 12; geometry.primitive_count = 4; return; }
             let column = 4 * group.x + i;
             add_triangle(i, column, f32(column + 1));
             geometry.primitives[i].is_culled = column == input[0];
         }",
    );
    check_triangles(&builds, DrawCall::Mesh([2, 1, 1]), &[5], [1, 2, 3, 4, 5, 0, 7, 8]);
}

const TASK_STAGES: &str = "
    struct Job { first_column: u32, is_doubled: bool, greens: array<f32, 3>, unwritten: f32 }
    var<task_payload> job: Job;
    @task @payload(job) @workgroup_size(3)
    fn dispatch(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) i: u32)
        -> @builtin(mesh_task_size) vec3u
    {
        job.greens[i] = f32(i + 1);
        if i == 0 { job.first_column = 4 * group.x; job.is_doubled = group.x == 1; }
        if group.x == 1 { return vec3(input[0], input[1], 1); }
        return vec3(2, 1, 1);
    }
    @mesh(geometry) @payload(job) @workgroup_size(1) fn emit(@builtin(workgroup_id) group: vec3u) {
        let green = job.greens[group.x] * select(1.0, 2, job.is_doubled) + job.unwritten;
        add_triangle(0, job.first_column + group.x, green);
        geometry.vertex_count = 3;
        geometry.primitive_count = 1;
    }";

#[test]
fn a_task_shader_passes_its_payload_to_its_grid() {
    let builds = create_builds(TASK_STAGES);
    check_triangles(&builds, DrawCall::Task([2, 1, 1]), &[3, 1], [1, 2, 0, 0, 2, 4, 6, 0]);
}

#[test]
fn a_grid_beyond_the_task_limits_is_not_dispatched() {
    let (call, only_first_grid) = (DrawCall::Task([2, 1, 1]), [1, 2, 0, 0, 0, 0, 0, 0]);
    let builds = create_builds(TASK_STAGES);
    check_triangles(&builds, call, &[1 << 16, 1 << 16], only_first_grid);
    let builds = builds.with_options(|options| {
        options.task_limits = TaskLimits { workgroups_per_dimension: 3, workgroup_count: 6 };
    });
    check_triangles(&builds, call, &[3, 2], [1, 2, 0, 0, 2, 4, 6, 0]);
    check_triangles(&builds, call, &[3, 3], only_first_grid);
    check_triangles(&builds, call, &[1, 4], only_first_grid);
}

#[test]
fn counts_and_indices_are_clamped() {
    let builds = create_builds(
        "@mesh(geometry) @workgroup_size(1) fn emit() {
             for (var i = 0u; i < 4; i++) { add_triangle(i, i, f32(i + 1)); }
             geometry.vertex_count = input[0];
             geometry.primitive_count = input[1];
             geometry.primitives[3].indices.z = input[2];
         }",
    );
    let call = DrawCall::Mesh([1, 1, 1]);
    check_triangles(&builds, call, &[u32::MAX, 1000, 11], [1, 2, 3, 4, 0, 0, 0, 0]);
    check_triangles(&builds, call, &[12, 4, 1 << 30], [1, 2, 3, 4, 0, 0, 0, 0]);
    // The last two triangles collapse to vertex 5.
    check_triangles(&builds, call, &[6, 4, 11], [1, 2, 0, 0, 0, 0, 0, 0]);
    check_triangles(&builds, call, &[0, 4, 11], [0; 8]);
}

#[test]
fn counts_start_at_zero() {
    let builds = create_builds(
        "@mesh(geometry) @workgroup_size(1) fn emit(@builtin(workgroup_id) group: vec3u) {
             add_triangle(0, group.x, 1);
             if group.x == input[0] { geometry.vertex_count = 3; geometry.primitive_count = 1; }
         }",
    );
    check_triangles(&builds, DrawCall::Mesh([8, 1, 1]), &[1], [0, 1, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn points_and_lines_are_rasterized() {
    let cases = [
        (PrimitiveTopology::PointList, "@builtin(point_index) indices: u32", "1u", [5].as_slice()),
        (
            PrimitiveTopology::LineList,
            "@builtin(line_indices) indices: vec2u",
            "vec2(0u, 2u)",
            &[2, 3],
        ),
    ];
    for (topology, member, indices, columns) in cases {
        let source = format!(
            "enable wgpu_mesh_shader;
             struct Vertex {{ @builtin(position) position: vec4f }}
             struct Primitive {{ {member} }}
             struct Geometry {{
                 @builtin(vertices) vertices: array<Vertex, 3>,
                 @builtin(primitives) primitives: array<Primitive, 1>,
                 @builtin(vertex_count) vertex_count: u32,
                 @builtin(primitive_count) primitive_count: u32,
             }}
             var<workgroup> geometry: Geometry;
             @mesh(geometry) @workgroup_size(1) fn emit() {{
                 let vertices = array(
                     Vertex(vec4(-0.5, 0, 0, 1)), Vertex(vec4(0.375, 0, 0, 1)), Vertex(vec4(0, 0, 0, 1)));
                 geometry = Geometry(vertices, array(Primitive({indices})), 3, 1);
             }}
             @fragment fn shade() -> @location(0) vec4f {{ return vec4(1); }}"
        );
        let features =
            Features::EXPERIMENTAL_MESH_SHADER | Features::EXPERIMENTAL_MESH_SHADER_POINTS;
        Builds::new(source, features).without_naga().run(|shader| {
            let primitive = PrimitiveState { topology, ..PrimitiveState::default() };
            let draw = Draw { call: DrawCall::Mesh([1, 1, 1]), primitive, ..Draw::default() };
            let pixels = render_pixels(&shader, [WIDTH, 1], draw);
            let covered: Vec<_> = (0..pixels.len()).filter(|&x| pixels[x][0] == 1.0).collect();
            assert_eq!(covered, columns, "{topology:?}");
        });
    }
}
