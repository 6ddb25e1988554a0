//! The extensions of the `wgpu` dialect.

use wgslc_frontend::parse_and_check;
use wgslc_frontend::syntax::PREDECLARED;
use wgslc_ir::{ArraySize, Capability, Dialect, Extension, Features, MeshTopology, Severity};

use crate::{DAWN, WGPU, assert_rejected, assert_valid, collect_errors, names_flag};

const BINDING: &str = "@group(0) @binding(0)";

const MESH_TYPES: &str = "
    struct Vertex { @builtin(position) position: vec4f, @location(0) color: vec4f }
    struct Primitive { @builtin(line_indices) indices: vec2u, @per_primitive @location(1) id: u32 }
    struct Mesh {
        @builtin(vertices) vertices: array<Vertex, 4>,
        @builtin(primitives) primitives: array<Primitive, 2>,
        @builtin(vertex_count) vertex_count: u32,
        @builtin(primitive_count) primitive_count: u32,
    }
    var<workgroup> output: Mesh;
    var<task_payload> payload: u32;
    var<task_payload> other_payload: u32;
";

const RAY_VARIABLES: &str = "
    @group(0) @binding(0) var scene: acceleration_structure;
    var<ray_payload> outgoing: vec4f;
    var<incoming_ray_payload> incoming: array<u32, 2>;
    var<incoming_ray_payload> other_incoming: u32;
";

/// A shader that uses the dialect's `extension`, without the directive that enables it.
fn build_shader_using(extension: Extension) -> Option<String> {
    Some(match extension {
        Extension::F16
        | Extension::ClipDistances
        | Extension::DualSourceBlending
        | Extension::Subgroups
        | Extension::PrimitiveIndex
        | Extension::SubgroupSizeControl
        | Extension::ChromiumExperimentalSubgroupMatrix => return None,
        Extension::WgpuCooperativeMatrix => "fn f() { var m: coop_mat8x8<f32, A>; }".into(),
        Extension::DrawIndex => "struct S { @builtin(draw_index) draw: u32 }".into(),
        Extension::WgpuBindingArray => {
            format!("{BINDING} var samplers: binding_array<sampler, 2>;")
        }
        Extension::WgpuF64 => "const half = 0.5lf; var<private> m: mat2x2<f64>;".into(),
        Extension::WgpuInt16 => "fn f(a: array<f32, 2>) { var i = u16(1); i++; _ = a[i]; }".into(),
        Extension::WgpuMeshShader => {
            format!("{MESH_TYPES} @mesh(output) @workgroup_size(1) fn f() {{}}")
        }
        Extension::WgpuPerVertex => {
            "@fragment fn f(@location(0) @interpolate(per_vertex) v: array<u32, 3>) {}".into()
        }
        Extension::WgpuRayQuery => "fn f() { var query: ray_query; let desc = RayDesc(); }".into(),
        Extension::WgpuRayQueryVertexReturn => {
            "enable wgpu_ray_query; fn f() { var query: ray_query<vertex_return>; }".into()
        }
        Extension::WgpuRayTracingPipeline => "@ray_generation fn f() {}".into(),
        Extension::WgpuRayTracingInvocationReorder => {
            "fn f() { var hit: hit_object; _ = hitObjectIsHit(&hit); }".into()
        }
        Extension::WgpuDebugPrintf => {
            r#"fn f() { debugPrintf("\"%d%% %8.3f %lx\"", 1, 2.0, 3); }"#.into()
        }
    })
}

#[test]
fn an_extension_needs_its_directive_its_dialect_and_device_support() {
    for &extension in Extension::ALL.iter().filter(|extension| extension.dialect() == Dialect::Wgpu)
    {
        let body = build_shader_using(extension).expect("the extension has an example");
        let source = format!("enable {extension}; {body}");
        assert_eq!(assert_valid(&source).warnings, []);
        let diagnostics =
            parse_and_check(&body, WGPU).map_or_else(|errors| errors, |checked| checked.warnings);
        let [diagnostic] = &diagnostics[..] else { panic!("{body}\nhas {diagnostics:#?}") };
        assert!(diagnostic.message.ends_with(&format!("needs the `{extension}` extension")));
        assert_eq!(diagnostic.severity == Severity::Warning, extension == Extension::WgpuF64);
        for source in [&source, &body] {
            let errors = collect_errors(source, Features::ALL);
            assert!(errors.iter().all(names_flag), "{source}\nhas {errors:#?}");
        }
        let errors = collect_errors(&source, WGPU.without(extension));
        assert_eq!(errors[0].message, format!("the device does not support `{extension}`"));
    }
}

#[test]
fn a_feature_without_a_directive_needs_the_dialect() {
    for source in [
        "const a = 1li;",
        "var<private> a: vec2<u64>;",
        "const a = RAY_FLAG_SKIP_AABBS;",
        "fn f() { subgroupBarrier(); }",
        "struct S { a: atomic<f32> }",
        "@group(0) @binding(0) var t: texture_storage_2d<r64uint, read>;",
        "@group(0) @binding(0) var t: texture_storage_2d<r32uint, atomic>; fn f() { \
         textureAtomicAdd(t, vec2(0), 1); }",
        "@group(0) @binding(0) var<storage, atomic> a: u32; fn f() { a = 1; }",
        "@group(0) @binding(0) @coherent @volatile var<storage, read_write> a: u32;",
        "@group(0) @binding(0) var t: texture_depth_2d; @group(0) @binding(1) var s: sampler;
         fn f() { _ = textureSampleGrad(t, s, vec2f(), vec2f(), vec2f()); }",
        "@fragment @early_depth_test(less_equal) fn f() {}",
        "@fragment fn f(@builtin(barycentric) b: vec3f, @builtin(view_index) view: u32) {}",
        "struct S { @builtin(cull_distances) d: array<f32, 2> }",
        "enable subgroups; @vertex fn f() -> @builtin(position) vec4f { return \
         subgroupAdd(vec4f()); }",
    ] {
        assert_eq!(assert_valid(source).warnings, [], "{source}");
        let errors = collect_errors(source, Features::ALL);
        assert!(errors.iter().all(names_flag), "{source}\nhas {errors:#?}");
    }
}

#[test]
fn a_shader_may_declare_any_name_of_a_dialect() {
    for (name, _) in
        PREDECLARED.iter().filter(|(_, predeclared)| predeclared.dialect() != Dialect::Webgpu)
    {
        for features in [Features::ALL, WGPU, DAWN] {
            for source in [
                format!("const {name} = 12345; const_assert {name} == 12345;"),
                format!(
                    "struct {name} {{ a: u32 }} fn f(s: {name}) -> u32 {{ return {name}(s.a).a; }}"
                ),
                format!(
                    "fn {name}(a: u32) {{}} fn f() {{ {name}(1); let {name} = 1; _ = {name}; }}"
                ),
            ] {
                assert_eq!(
                    parse_and_check(&source, features).map(|checked| checked.warnings),
                    Ok(vec![])
                );
            }
        }
    }
}

#[test]
fn the_default_dialect_suggests_only_its_own_names() {
    for source in [
        "alias A = ray_quer;",
        "enable wgpu_f6;",
        "@coheren var<private> a: u32;",
        "var<task_payloa> a: u32;",
        "struct S { @builtin(view_inde) a: u32 }",
    ] {
        let suggests = |features| {
            collect_errors(source, features)[0]
                .help
                .as_ref()
                .is_some_and(|help| help.starts_with("did you mean"))
        };
        assert!(suggests(WGPU) && !suggests(Features::ALL), "{source}");
    }
}

#[test]
fn a_missing_capability_is_an_error() {
    let errors = collect_errors("var<private> a: u64;", WGPU.without_capability(Capability::Int64));
    assert!(errors[0].message.starts_with("the device does not support"), "{errors:#?}");
}

#[test]
fn literals_have_64_bits() {
    assert_valid("enable wgpu_f64;
        const_assert 18446744073709551615lu == ~0lu && 0xFFFFFFFFFFFFFFFFlu >> 63 == 1;
        const_assert 9223372036854775807li == 0x7FFFFFFFFFFFFFFFli;
        const_assert 1lf + 1e-15lf > 1 && 0x1p1000lf > 1e300lf && 18446744073709551616lf == 0x1p64;");
    for (literal, expected) in [
        ("9223372036854775808li", "too large for `i64`"),
        ("18446744073709551616lu", "too large for `u64`"),
        ("1e309lf", "too large for `f64`"),
        ("1.0lu", "invalid suffix"),
        ("1ulu", "invalid suffix"),
        ("1flf", "invalid suffix"),
        ("0x1lf", "invalid suffix"),
    ] {
        assert_rejected(&format!("const a = {literal};"), expected);
    }
}

#[test]
fn scalar_types_are_restricted() {
    for (source, expected) in [
        ("override a: u64;", "cannot have type `u64`"),
        ("fn f(a: u64) { switch a { default {} } }", "must be an `i32` or a `u32`"),
        ("const a = array(1)[4294967296lu];", "out of range"),
        ("struct S { a: atomic<u16> }", "an atomic must hold"),
        ("var<workgroup> a: atomic<f32>; fn f() { atomicAdd(&a, 1); }", "needs `storage` memory"),
        (
            "@fragment fn f(@location(0) @interpolate(linear) a: f64) {}",
            "needs `@interpolate(flat)`",
        ),
        (
            "@fragment fn f(@location(0) a: vec3<f64>, @location(1) b: f32) {}",
            "`@location(1)` is used twice",
        ),
    ] {
        assert_rejected(&format!("enable wgpu_f64, wgpu_int16; {source}"), expected);
    }
}

#[test]
fn a_binding_array_is_only_the_type_of_a_resource() {
    let prelude = format!(
        "enable wgpu_binding_array; struct S {{ a: u32 }}
        {BINDING} var samplers: binding_array<sampler, 2>; {BINDING} var<storage> buffers: \
         binding_array<S>;"
    );
    assert_valid(&format!("{prelude} fn f() {{ _ = samplers; _ = buffers[100]; }}"));
    for (source, expected) in [
        ("alias A = binding_array<u32, 2>;", "cannot hold `u32`"),
        ("alias A = binding_array<texture_external, 2>;", "cannot hold `texture_external`"),
        ("alias A = binding_array<binding_array<S, 2>, 2>;", "cannot hold"),
        ("alias A = array<binding_array<S, 2>, 2>;", "an array element cannot"),
        ("struct T { a: binding_array<S, 2> }", "a structure member cannot"),
        ("var<private> a: binding_array<S, 2>;", "cannot hold"),
        ("@group(1) @binding(0) var a: binding_array<S, 2>;", "needs an address space"),
        ("@group(1) @binding(0) var<uniform> a: binding_array<sampler, 2>;", "cannot hold"),
        ("fn f(a: binding_array<sampler, 2>) {}", "a parameter cannot"),
        ("fn f(a: ptr<storage, binding_array<S>>) {}", "cannot hold"),
        ("fn f() { let a = buffers; }", "cannot be read as a whole"),
        ("fn f() { var a = samplers; }", "cannot be read as a whole"),
        ("fn f() { _ = &samplers[0]; }", "cannot take the address"),
        ("fn f() { _ = samplers[2]; }", "out of bounds"),
        ("fn f() { buffers[0].a = 1; }", "cannot assign"),
    ] {
        assert_rejected(&format!("{prelude} {source}"), expected);
    }
}

#[test]
fn a_mesh_shader_takes_its_limits_from_its_output_variable() {
    let module = assert_valid(&format!(
        "enable wgpu_mesh_shader; {MESH_TYPES}
        @mesh(output) @payload(payload) @workgroup_size(1) fn f() {{ output.vertex_count = \
         payload; }}"
    ))
    .module;
    let attributes = module.entry_points[0].attributes;
    let mesh = attributes.mesh.unwrap();
    assert_eq!(
        (mesh.topology, mesh.max_vertices, mesh.max_primitives),
        (MeshTopology::Lines, ArraySize::Fixed(4), ArraySize::Fixed(2))
    );
    assert_eq!(&module.names[module.globals[attributes.payload.unwrap()].name], "payload");
}

#[test]
fn task_and_mesh_entry_points_are_validated() {
    const TASK_RESULT: &str = "-> @builtin(mesh_task_size) vec3u";
    for (source, expected) in [
        (
            format!("@task @workgroup_size(1) fn f() {TASK_RESULT} {{ return vec3u(); }}"),
            "needs the `@payload` attribute",
        ),
        (
            format!("@task @payload(payload) fn f() {TASK_RESULT} {{ return vec3u(); }}"),
            "needs a `@workgroup_size`",
        ),
        (
            format!(
                "@task @payload(output) @workgroup_size(1) fn f() {TASK_RESULT} {{ return \
                 vec3u(); }}"
            ),
            "`var<task_payload>`",
        ),
        (
            format!(
                "@task @payload(payload) @workgroup_size(1) fn f() {TASK_RESULT} {{ return \
                 vec3(other_payload); }}"
            ),
            "not its payload",
        ),
        (
            "@task @payload(payload) @workgroup_size(1) fn f() {}".into(),
            "must return a `@builtin(mesh_task_size)`",
        ),
        ("@mesh(output) @workgroup_size(1) fn f() { _ = payload; }".into(), "not its payload"),
        (
            "@mesh(output) @workgroup_size(1) fn f() -> u32 { return 1; }".into(),
            "cannot return a value",
        ),
        (
            "@mesh(output) @workgroup_size(1) fn f(@location(0) a: f32) {}".into(),
            "only `@builtin` inputs",
        ),
        ("@mesh(output.vertices) @workgroup_size(1) fn f() {}".into(), "`var<workgroup>`"),
        (
            "fn write() { payload++; } @mesh(output) @payload(payload) @workgroup_size(1) fn f() \
             { write(); }"
                .into(),
            "cannot write to its task payload",
        ),
        (
            "@mesh(output) @payload(payload) @workgroup_size(1) fn f(@builtin(draw_index) i: u32) \
             {}"
            .into(),
            "has no `draw_index`",
        ),
        (
            "@compute @workgroup_size(1) fn f() { _ = payload; }".into(),
            "cannot use the task_payload variable",
        ),
        ("fn f(p: ptr<task_payload, u32>) {}".into(), "a parameter cannot point"),
        (
            "@fragment fn f() -> @per_primitive @location(0) f32 { return 1; }".into(),
            "can be `@per_primitive`",
        ),
    ] {
        assert_rejected(
            &format!("enable wgpu_mesh_shader, draw_index; {MESH_TYPES} {source}"),
            expected,
        );
    }
}

#[test]
fn mesh_outputs_are_validated() {
    for (original, replacement, expected) in [
        ("@builtin(position) position", "@location(2) position", "need a `@builtin(position)`"),
        ("@location(0) color: vec4f", "color: vec4f", "needs a `@location` or `@builtin`"),
        ("@location(0) color: vec4f", "@location(0) color: u32", "needs `@interpolate(flat)`"),
        ("@location(0) color: vec4f", "@location(1) color: f32", "used twice"),
        ("@location(0) color: vec4f", "@builtin(cull_primitive) cull: bool", "not a vertex output"),
        ("@per_primitive @location(1)", "@location(1)", "needs `@per_primitive`"),
        ("@per_primitive @location(1)", "@builtin(point_index)", "exactly one member"),
        ("@builtin(line_indices) indices: vec2u,", "", "exactly one member"),
        ("@builtin(vertex_count) vertex_count: u32,", "", "has no `@builtin(vertex_count)`"),
        ("vertex_count: u32,", "vertex_count: u32, extra: u32,", "has 5 members"),
        ("array<Vertex, 4>", "array<vec4f, 4>", "with a structure as T"),
        ("output: Mesh", "output: u32", "has no `@builtin(vertices)`"),
    ] {
        let types = MESH_TYPES.replace(original, replacement);
        assert_rejected(
            &format!(
                "enable wgpu_mesh_shader; {types} @mesh(output) @workgroup_size(1) fn f() {{}}"
            ),
            expected,
        );
    }
}

#[test]
fn ray_types_and_stages_are_validated() {
    let prelude = format!(
        "enable wgpu_ray_tracing_pipeline, wgpu_ray_query_vertex_return, \
         wgpu_ray_tracing_invocation_reorder; {RAY_VARIABLES}"
    );
    assert_valid(&format!("{prelude} @closest_hit @incoming_payload(incoming) fn f(@builtin(hit_barycentrics) b: vec2f) {{
        let p = &outgoing; traceRay(scene, RayDesc(), p); traceRay(scene, RayDesc(), &incoming); }}"));
    for (source, expected) in [
        ("var<private> query: ray_query;", "cannot hold"),
        ("var query: ray_query;", "a module-scope variable cannot"),
        ("fn f() { var queries: array<ray_query, 2>; }", "an array element cannot"),
        ("fn f() { var query: ray_query; let copy = query; }", "cannot be read as a whole"),
        ("fn f() { var query = ray_query(); }", "has no constructor"),
        ("fn f() { var query: ray_query<read>; }", "expected `vertex_return`"),
        (
            "fn f() { var query: ray_query<vertex_return>; rayQueryInitialize(&query, scene, \
             RayDesc()); }",
            "no vertex positions",
        ),
        (
            "fn f() { var query: ray_query; _ = getCommittedHitVertexPositions(&query); }",
            "no overload",
        ),
        ("fn f() { traceRay(scene, RayDesc(), &incoming[0]); }", "an entire variable"),
        ("@miss fn f() {}", "needs the `@incoming_payload` attribute"),
        ("@miss @incoming_payload(outgoing) fn f() {}", "`var<incoming_ray_payload>`"),
        ("@miss @incoming_payload(incoming) fn f() { other_incoming = 1; }", "not its payload"),
        (
            "@miss @incoming_payload(incoming) fn f(@builtin(hit_kind) kind: u32) {}",
            "not an input of a miss shader",
        ),
        (
            "@any_hit @incoming_payload(incoming) fn f() { traceRay(scene, RayDesc(), &incoming); \
             }",
            "an any_hit shader cannot use `traceRay`",
        ),
        (
            "@ray_generation fn f() { _ = incoming; }",
            "cannot use the incoming_ray_payload variable",
        ),
        (
            "@compute @workgroup_size(1) fn f() { var hit: hit_object; }",
            "cannot use a `hit_object`",
        ),
    ] {
        assert_rejected(&format!("{prelude} {source}"), expected);
    }
}

#[test]
fn attributes_are_validated() {
    for (source, expected) in [
        ("@compute @workgroup_size(1) @early_depth_test(force) fn f() {}", "`@fragment`"),
        ("@fragment @early_depth_test(always) fn f() {}", "unknown early depth test"),
        (
            "@fragment @early_depth_test(unchanged) fn f() -> @builtin(frag_depth, less) f32 { \
             return 1; }",
            "cannot have a depth mode",
        ),
        ("@coherent var<private> a: u32;", "only a `storage` variable"),
        (
            "@fragment fn f(@location(0) @interpolate(per_vertex) a: array<f32, 2>) {}",
            "an array of 3",
        ),
        (
            "@fragment fn f() -> @location(0) @interpolate(per_vertex) array<f32, 3> { return \
             array(1, 2, 3); }",
            "only a fragment input",
        ),
    ] {
        assert_rejected(&format!("enable wgpu_per_vertex; {source}"), expected);
    }
}

#[test]
fn a_format_string_must_match_its_arguments() {
    for (statement, expected) in [
        ("debugPrintf();", "must be a string"),
        ("debugPrintf(1);", "must be a string"),
        (r#"debugPrintf("%d");"#, "takes 1 value, but is given 0"),
        (r#"debugPrintf("%u", 1i);"#, "expected `u32`, found `i32`"),
        (r#"debugPrintf("%f", vec2f());"#, "expected `f32`"),
        (r#"debugPrintf("%é", 1);"#, "unknown format specifier `%é`"),
        (r#"debugPrintf("100%");"#, "unknown format specifier `%`"),
        ("debugPrintf(\"\0\");", "null character"),
        (r#"let text = "%d";"#, "no strings"),
    ] {
        assert_rejected(&format!("enable wgpu_debug_printf; fn f() {{ {statement} }}"), expected);
    }
    assert_rejected(r#"fn debugPrintf(a: u32) {} fn f() { debugPrintf("a"); }"#, "expected `u32`");
}
