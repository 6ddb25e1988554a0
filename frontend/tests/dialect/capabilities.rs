//! The device capabilities that each construct requires.

use std::collections::BTreeSet;

use wgslc_ir::{Capability, CapabilityAnalysis};

use super::{WGPU, assert_valid, collect_errors};

const PRELUDE: &str = "enable wgpu_f64, wgpu_int16, wgpu_binding_array, wgpu_mesh_shader,
    wgpu_per_vertex, wgpu_ray_query, wgpu_ray_query_vertex_return, wgpu_ray_tracing_pipeline,
    wgpu_ray_tracing_invocation_reorder, wgpu_debug_printf, wgpu_cooperative_matrix,
    draw_index, subgroups;
    struct Block { n: u32 }";

/// A source, in which `BIND` is a binding's attributes, and exactly the capabilities it requires.
const CASES: &[(&str, &str)] = &[
    ("@compute @workgroup_size(1) fn f() { _ = subgroupAdd(1u); }", ""),
    ("fn f(x: f32) { _ = f64(x); }", "float64"),
    ("fn f() { var a: array<coop_mat8x8<f32, A>, 2>; }", "subgroup_matrix"),
    ("var<workgroup> a: array<f32, 64>; fn f() { coopStore(coop_mat8x8<f32, A>(), &a[0]); }", "subgroup_matrix"),
    ("struct S { a: array<vec2<i16>, 2> } var<private> s: S;", "int16"),
    ("BIND var<storage, read_write> a: atomic<u64>; fn f() { atomicMax(&a, 1); }", "int64 int64_atomic_min_max"),
    (
        "BIND var<storage, read_write> a: atomic<u64>; fn f() -> u64 { return atomicMax(&a, 1); }",
        "int64 int64_atomic_min_max int64_atomic_all_ops",
    ),
    ("var<workgroup> a: atomic<i64>; fn f() { atomicMin(&a, 1); }", "int64 int64_atomic_min_max int64_atomic_all_ops"),
    ("BIND var<storage, read_write> a: atomic<f32>;", "float32_atomic"),
    ("BIND var t: texture_storage_2d<r32uint, atomic>;", "texture_atomic"),
    ("BIND var t: texture_storage_2d<r64uint, atomic>;", "texture_int64_atomic"),
    ("BIND var t: binding_array<sampler>;", "texture_binding_array runtime_sized_binding_array"),
    ("BIND var t: binding_array<acceleration_structure, 2>;", "acceleration_structure_binding_array ray_query"),
    (
        "BIND var t: binding_array<texture_2d<f32>, 2>;
        @compute @workgroup_size(8) fn f(@builtin(local_invocation_index) i: u32) { _ = textureDimensions(t[i]); }",
        "texture_binding_array texture_non_uniform_indexing",
    ),
    (
        "BIND var t: binding_array<texture_storage_1d<r32uint, write>, 2>;
        @compute @workgroup_size(8) fn f(@builtin(local_invocation_index) i: u32) { _ = textureDimensions(t[i]); }",
        "storage_texture_binding_array storage_texture_non_uniform_indexing",
    ),
    (
        "BIND var<uniform> b: binding_array<Block, 2>;
        @compute @workgroup_size(8) fn f(@builtin(local_invocation_index) i: u32) { _ = b[i].n; }",
        "uniform_buffer_binding_array uniform_buffer_non_uniform_indexing",
    ),
    (
        "BIND var<storage> b: binding_array<Block, 2>;
        @compute @workgroup_size(8) fn f(@builtin(local_invocation_index) i: u32) { _ = b[i].n; }",
        "storage_buffer_binding_array storage_buffer_non_uniform_indexing",
    ),
    (
        "BIND var<storage> b: binding_array<Block, 2>;
        @compute @workgroup_size(8) fn f(@builtin(workgroup_id) i: vec3u) { _ = b[i.x].n; }",
        "storage_buffer_binding_array",
    ),
    ("fn f() { var q: ray_query<vertex_return>; }", "ray_query ray_hit_vertex_position"),
    (
        "BIND var t: acceleration_structure; @ray_generation fn f() { reorderThread(1, 1); }",
        "ray_tracing_pipeline ray_tracing_invocation_reorder",
    ),
    (
        "struct V { @builtin(position) p: vec4f, @builtin(cull_distances) c: array<f32, 1> }
        struct P { @builtin(point_index) i: u32 }
        struct M {
            @builtin(vertices) v: array<V, 1>, @builtin(primitives) p: array<P, 1>,
            @builtin(vertex_count) m: u32, @builtin(primitive_count) n: u32,
        }
        var<workgroup> m: M; @mesh(m) @workgroup_size(1) fn f() {}",
        "mesh_shader mesh_shader_point_topology cull_distances",
    ),
    ("@fragment fn f(@per_primitive @location(0) x: f32) {}", "mesh_shader"),
    (
        "@fragment @early_depth_test(force) fn f(@builtin(barycentric) b: vec3f, @builtin(view_index) v: u32,
            @location(0) @interpolate(per_vertex) x: array<f32, 3>) {}",
        "early_depth_test barycentrics per_vertex multiview",
    ),
    (
        "BIND var<storage, read_write> n: u32; fn g(i: u32) { n = subgroupAdd(i); }
        @vertex fn f(@builtin(draw_index) i: u32) -> @builtin(position) vec4f { g(i); return vec4f(); }",
        "draw_index subgroup_vertex_stage vertex_writable_storage",
    ),
    ("@coherent @volatile BIND var<storage> n: u32;", "coherent_memory volatile_memory"),
    (r#"fn f() { subgroupBarrier(); debugPrintf("text"); }"#, "subgroup_barrier debug_printf"),
];

fn expand_source(source: &str) -> String {
    format!("{PRELUDE}\n{}", source.replace("BIND", "@group(0) @binding(0)"))
}

#[test]
fn each_construct_requires_exactly_its_capabilities() {
    let mut covered = BTreeSet::new();
    for &(source, expected) in CASES {
        let module = assert_valid(&expand_source(source)).module;
        let required = CapabilityAnalysis::new(&module).module_capabilities();
        let names: Vec<_> = required.iter().map(Capability::name).collect();
        assert_eq!(names.join(" "), expected, "{source}");
        covered.extend(required.iter());
    }
    assert_eq!(Vec::from_iter(covered), Capability::ALL);
}

#[test]
fn an_entry_point_requires_only_what_it_statically_uses() {
    let source = "var<private> wide: u64; fn convert(x: f32) { _ = f64(x); }
        @fragment fn first() { _ = wide; } @fragment fn second() { convert(1); } @fragment fn third() {}";
    let analysis = CapabilityAnalysis::new(&assert_valid(&expand_source(source)).module);
    let required =
        [0, 1, 2].map(|index| Vec::from_iter(analysis.entry_point_capabilities(index).iter()));
    assert_eq!(required, [vec![Capability::Int64], vec![Capability::Float64], vec![]]);
}

#[test]
fn all_64_bit_atomic_operations_include_min_and_max() {
    let source =
        expand_source("BIND var<storage, read_write> a: atomic<u64>; fn f() { atomicMax(&a, 1); }");
    let features = WGPU.without_capability(Capability::Int64AtomicMinMax);
    assert!(wgslc_frontend::parse_and_check(&source, features).is_ok());
    let features = features.without_capability(Capability::Int64AtomicAllOps);
    assert_eq!(collect_errors(&source, features).len(), 1);
}
