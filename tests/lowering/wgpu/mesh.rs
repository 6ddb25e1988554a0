//! Task and mesh shaders.

use wgslc::{Options, SpirvVersion, TaskLimits};

use super::{compile_shader, compile_shader_with, try_compile};
use crate::capabilities::assert_capabilities;
use crate::{configure_device, configure_safety};

const TASK: &str = "var<task_payload> payload: array<u32, 4>;
    @task @payload(payload) @workgroup_size(4)
    fn main(@builtin(local_invocation_index) id: u32) -> @builtin(mesh_task_size) vec3u {
        if id == u { return vec3u(); }
        payload[id] = v;
        return uv.xyz;
    }";
const TRIANGLES: &str = "@builtin(triangle_indices) indices: vec3u";

/// A mesh shader with `vertex_members` after the position, and with `primitive_members`.
fn format_mesh(vertex_members: &str, primitive_members: &str) -> String {
    format!(
        "struct Vertex {{ @builtin(position) position: vec4f, {vertex_members} }}
         struct Primitive {{ {primitive_members} }}
         struct Geometry {{
             @builtin(vertices) vertices: array<Vertex, 6>, @builtin(vertex_count) vertex_count: u32,
             @builtin(primitives) primitives: array<Primitive, 2>, @builtin(primitive_count) primitive_count: u32,
         }}
         var<workgroup> geometry: Geometry;
         @mesh(geometry) @workgroup_size(4) fn main() {{
             if u == 0 {{ return; }}
             geometry.vertex_count = u; geometry.primitive_count = v;
         }}"
    )
}

#[test]
fn a_task_shader_zeroes_its_payload_and_dispatches_once() {
    for options in
        [Options::default(), configure_device(|device| device.zero_workgroup_memory = true)]
    {
        let listing = compile_shader_with(&options, TASK);
        listing
            .assert_in_order(&[
                "Store %uint_0",
                "ControlBarrier",
                "FunctionCall",
                "EmitMeshTasksEXT %payload",
            ])
            .assert_count(1, "EmitMeshTasksEXT")
            .assert_count(1, "ReturnValue");
        assert_capabilities(&listing, "MeshShadingEXT");
    }
}

#[test]
fn a_grid_beyond_the_limits_is_empty() {
    let task_limits = TaskLimits { workgroups_per_dimension: 100, workgroup_count: 5000 };
    compile_shader_with(&Options { task_limits, ..Options::default() }, TASK)
        .assert_computes("All(ULessThanEqual(FunctionCall(_, _), 100))")
        .assert_computes("INotEqual(UDiv(UDiv(UDiv(5000, _), _), _), 0)")
        .assert_computes("Select(_, FunctionCall(_, _), 0)");
    compile_shader_with(&configure_safety(|safety| safety.task_dispatch = false), TASK)
        .assert_absent("Select");
}

#[test]
fn mesh_counts_and_indices_are_clamped() {
    let source = format_mesh("", TRIANGLES);
    compile_shader(&source)
        .assert_in_order(&[
            "FunctionCall",
            "ControlBarrier",
            "SetMeshOutputsEXT",
            "AccessChain %position",
        ])
        .assert_computes(
            "SetMeshOutputsEXT(UMin(geometry, 6), Select(INotEqual(_, 0), UMin(geometry, 2), _))",
        )
        .assert_computes("UMin(_, ISub(UMin(geometry, 6), 1))");
    compile_shader_with(&configure_safety(|safety| safety.mesh_indices = false), &source)
        .assert_computes("SetMeshOutputsEXT(UMin(geometry, 6), UMin(geometry, 2))")
        .assert_absent("UMin %v3uint");
}

#[test]
fn each_member_is_an_output_array() {
    let vertex = "@builtin(clip_distances) clip: array<f32, 2>, @location(0) color: vec2h";
    let primitive = format!(
        "{TRIANGLES}, @builtin(cull_primitive) culled: bool, @builtin(primitive_index) id: u32,
         @location(1) @per_primitive tint: vec4f"
    );
    let options = Options { flip_y: true, ..Options::default() };
    let listing = compile_shader_with(&options, &format_mesh(vertex, &primitive));
    for name in ["culled", "id", "tint"] {
        listing.assert_contains(&format!("Decorate %{name} PerPrimitiveEXT"));
    }
    listing
        .assert_absent("Decorate %color PerPrimitiveEXT")
        .assert_contains("ExecutionMode OutputVertices 6")
        .assert_contains("ExecutionMode OutputPrimitivesEXT 2")
        .assert_contains("FConvert %v2float")
        .assert_count(1, "FNegate");
}

#[test]
fn only_points_have_a_size() {
    for (indices, mode, point_size_count) in [
        ("@builtin(point_index) index: u32", "OutputPoints", 1),
        ("@builtin(line_indices) indices: vec2u", "OutputLinesEXT", 0),
        (TRIANGLES, "OutputTrianglesEXT", 0),
    ] {
        compile_shader(&format_mesh("", indices))
            .assert_contains(&format!("ExecutionMode {mode}"))
            .assert_count(point_size_count, "Decorate BuiltIn PointSize");
    }
}

#[test]
fn the_version_is_the_lowest_that_has_the_selected_entry_points() {
    let source = format!(
        "{TASK} @compute @workgroup_size(1) fn kernel() {{}}
         @fragment fn shade(@location(0) @per_primitive tint: vec4f) {{ out[0] = u32(tint.x); }}"
    );
    let compile = |name: &str, version| {
        let options = Options { entry_point: Some(name.into()), version, ..Options::default() };
        try_compile(&options, &source).map(|output| output.words[1] >> 8 & 0xff)
    };
    assert_eq!(compile("kernel", SpirvVersion::Auto), Ok(3));
    for name in ["main", "shade"] {
        assert_eq!(compile(name, SpirvVersion::Auto), Ok(4));
        assert_eq!(compile(name, SpirvVersion::V1_6), Ok(6));
        let error = compile(name, SpirvVersion::V1_3).unwrap_err();
        assert!(
            error.contains(&format!("`{name}` needs SPIR-V 1.4, and the target is 1.3")),
            "{error}"
        );
    }
}

#[test]
fn only_constants_are_stored_to_cull_primitive() {
    let source = format_mesh("", &format!("{TRIANGLES}, @builtin(cull_primitive) culled: bool"));
    for optimize in [false, true] {
        compile_shader_with(&Options { optimize, ..Options::default() }, &source)
            .assert_computes("Store(AccessChain(culled, _), True)")
            .assert_computes("Store(AccessChain(culled, _), False)")
            .assert_count(1, "AccessChain %culled");
    }
}
