//! Selection of a dialect, and reflection of its stages and resources.

use std::num::NonZeroU32;

use wgslc::reflection::{Access, EarlyDepthTest, MeshTopology, ResourceKind, Slot, TexelFormat};
use wgslc::{
    Binding, Capability, Dialect, Extension, Features, Module, Options, Reflection, Stage,
};

const WGPU: Features = Features::ALL.with_dialect(Dialect::Wgpu);

fn create_options() -> Options {
    Options { dialect: Dialect::Wgpu, ..Options::default() }
}

/// Also checks that the reflection survives serialization.
fn reflect_module(source: &str) -> Reflection {
    let module = Module::parse_with(source, &WGPU).unwrap_or_else(|error| panic!("{error}"));
    let json = serde_json::to_string(module.reflection()).unwrap();
    let reflection = serde_json::from_str(&json).unwrap();
    assert_eq!(&reflection, module.reflection());
    reflection
}

#[test]
fn a_module_keeps_the_dialect_in_which_it_was_parsed() {
    let source = "var<private> x: u64; @compute @workgroup_size(1) fn main() { x++; }";
    let error = wgslc::compile(source, &Options::default()).unwrap_err().to_string();
    assert!(error.contains("--dialect wgpu"), "{error}");
    let expected = wgslc::compile(source, &create_options()).unwrap().words;
    let module = Module::parse_with(source, &WGPU).unwrap();
    assert_eq!(module.compile(&Options::default()).unwrap().words, expected);
}

#[test]
fn a_standard_shader_is_the_same_in_each_dialect() {
    let source = include_str!("fixtures/reflection-v1.wgsl");
    let outputs = Dialect::ALL.iter().map(|&dialect| {
        let options = Options { dialect, specialization_constants: true, ..Options::default() };
        let output = wgslc::compile(source, &options).unwrap();
        (output.words, serde_json::to_string(&output.reflection).unwrap())
    });
    let outputs: Vec<_> = outputs.collect();
    assert!(outputs.iter().all(|output| *output == outputs[0]));
}

#[test]
fn capabilities_are_listed_for_the_module_and_for_each_entry_point() {
    let source = "var<private> unused: u64;
        @fragment @early_depth_test(force) fn tested() {}
        @fragment fn viewed(@builtin(view_index) view: u32) {}
        @compute @workgroup_size(1) fn summed() { _ = subgroupAdd(1u); }";
    let reflection = reflect_module(source);
    let required = [Capability::Int64, Capability::EarlyDepthTest, Capability::Multiview];
    assert_eq!(reflection.required_capabilities, required);
    assert_eq!(reflection.enabled, [Extension::Subgroups]);
    let [tested, viewed, summed] = &reflection.entry_points[..] else { panic!("{reflection:?}") };
    assert_eq!(tested.early_depth_test, Some(EarlyDepthTest::Force));
    assert_eq!(tested.required_capabilities, [Capability::EarlyDepthTest]);
    assert_eq!(viewed.required_capabilities, [Capability::Multiview]);
    assert_eq!(summed.required_capabilities, []);

    let options = Options { entry_point: Some("viewed".into()), ..create_options() };
    let pipeline = wgslc::compile(source, &options).unwrap().reflection;
    assert_eq!(pipeline.entry_points, std::slice::from_ref(viewed));
    for capability in required {
        assert!(Module::parse_with(source, &WGPU.without(capability)).is_err(), "{capability}");
    }
}

const ARRAYS: &str = "enable wgpu_binding_array;
    struct Block { scale: f32, values: array<vec2f> }
    override count = 5u;
    @group(0) @binding(0) var<storage> blocks: binding_array<Block, 2>;
    @group(0) @binding(1) var images: binding_array<texture_2d<f32>>;
    @group(0) @binding(2) var samplers: binding_array<sampler, count>;
    @group(0) @binding(3) var counters: texture_storage_2d<r64uint, atomic>;
    @fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) vec4f {
        return textureSample(images[i], samplers[i], blocks[i].values[0]);
    }";

fn list_array_counts(reflection: &Reflection) -> Vec<Option<Option<u32>>> {
    reflection.resources.iter().map(|resource| resource.array.map(|array| array.count)).collect()
}

#[test]
fn a_binding_array_has_a_count_and_the_kind_of_its_element() {
    let reflection = reflect_module(ARRAYS);
    assert_eq!(list_array_counts(&reflection), [Some(Some(2)), Some(None), Some(None), None]);
    let kinds: Vec<_> = reflection.resources.iter().map(|resource| &resource.kind).collect();
    assert!(
        matches!(
            kinds[..],
            [
                ResourceKind::StorageBuffer { min_size: 16, .. },
                ResourceKind::Texture { .. },
                ResourceKind::Sampler { .. },
                ResourceKind::StorageTexture {
                    format: TexelFormat::R64Uint,
                    access: Access::Atomic,
                    ..
                },
            ]
        ),
        "{kinds:?}"
    );
    assert_eq!(reflection.structs[0].name, "Block");
    let [pair] = reflection.entry_points[0].sampled_pairs[..] else { panic!("{reflection:?}") };
    assert_eq!((pair.texture.binding, pair.sampler.binding), (1, 2));
}

#[test]
fn a_pipeline_has_the_counts_of_its_overrides_and_its_binding_map() {
    let mut options = create_options();
    let unbounded = wgslc::compile(ARRAYS, &options).unwrap();
    assert_eq!(
        list_array_counts(&unbounded.reflection),
        [Some(Some(2)), Some(None), Some(Some(5)), None]
    );
    let [warning] = &unbounded.warnings[..] else { panic!("{:?}", unbounded.warnings) };
    assert!(warning.message.contains("`images`") && warning.location.is_some(), "{warning}");

    for (binding, count) in [(0, 7), (1, 64)] {
        options
            .bindings
            .array_counts
            .insert(Binding { group: 0, binding }, NonZeroU32::new(count).unwrap());
    }
    options
        .bindings
        .moved
        .insert(Binding { group: 0, binding: 1 }, Binding { group: 3, binding: 0 });
    options.overrides.push(("count".into(), 9.0));
    let bounded = wgslc::compile(ARRAYS, &options).unwrap();
    assert_eq!(
        list_array_counts(&bounded.reflection),
        [Some(Some(7)), Some(Some(64)), Some(Some(9)), None]
    );
    assert_eq!(bounded.warnings, []);
}

#[test]
fn a_mesh_shader_has_its_geometry_and_payload() {
    let reflection = reflect_module(
        "enable wgpu_mesh_shader;
         struct Job { origin: vec3f, scale: vec2f }
         struct Vertex { @builtin(position) position: vec4f, @location(0) uv: vec2f }
         struct Line { @builtin(line_indices) indices: vec2u, @location(1) @per_primitive tint: f32 }
         struct Lines {
             @builtin(primitives) lines: array<Line, 2>, @builtin(primitive_count) line_count: u32,
             @builtin(vertices) vertices: array<Vertex, 4>, @builtin(vertex_count) vertex_count: u32,
         }
         var<task_payload> job: Job;
         var<workgroup> lines: Lines;
         @task @payload(job) @workgroup_size(2)
         fn dispatch() -> @builtin(mesh_task_size) vec3u { return vec3(1u); }
         @mesh(lines) @payload(job) @workgroup_size(3, 4) fn emit() {}",
    );
    let [dispatch, emit] = &reflection.entry_points[..] else { panic!("{reflection:?}") };
    assert_eq!((dispatch.stage, dispatch.workgroup_size), (Stage::Task, Some([2, 1, 1])));
    assert_eq!((emit.stage, emit.workgroup_size), (Stage::Mesh, Some([3, 4, 1])));
    assert_eq!(emit.workgroup_storage, Some(192));
    assert_eq!(dispatch.task_payload, emit.task_payload);
    assert_eq!(
        emit.task_payload.as_ref().map(|payload| (&*payload.name, payload.size)),
        Some(("job", 32))
    );
    let struct_names: Vec<_> = reflection.structs.iter().map(|ty| &ty.name).collect();
    assert_eq!(struct_names, ["Job", "Vertex", "Line", "Lines"]);

    let mesh = emit.mesh.as_ref().unwrap();
    assert_eq!(
        (mesh.topology, mesh.max_vertices, mesh.max_primitives),
        (MeshTopology::Lines, Some(4), Some(2))
    );
    let outputs = emit.outputs.iter().map(|output| {
        (&*output.name, matches!(output.slot, Slot::Location { per_primitive: true, .. }))
    });
    let expected = [("position", false), ("uv", false), ("indices", false), ("tint", true)];
    assert_eq!(outputs.collect::<Vec<_>>(), expected);
}

#[test]
fn ray_stages_have_their_payloads_and_acceleration_structures() {
    let reflection = reflect_module(
        "enable wgpu_ray_tracing_pipeline;
         @group(0) @binding(0) var scene: acceleration_structure;
         var<ray_payload> color: vec3f;
         var<ray_payload> shadow: u32;
         var<incoming_ray_payload> incoming: vec3f;
         @ray_generation fn generate() { traceRay(scene, RayDesc(), &shadow); traceRay(scene, RayDesc(), &color); }
         @closest_hit @incoming_payload(incoming) fn shade() { traceRay(scene, RayDesc(), &shadow); }",
    );
    let kind = &reflection.resources[0].kind;
    assert!(
        matches!(kind, ResourceKind::AccelerationStructure { vertex_return: false, .. }),
        "{kind:?}"
    );
    let payloads = reflection.entry_points.iter().map(|entry_point| {
        let outgoing: Vec<_> =
            entry_point.ray_payloads.iter().map(|payload| payload.size).collect();
        let incoming = entry_point.incoming_ray_payload.as_ref().map(|payload| payload.size);
        (entry_point.stage, incoming, outgoing)
    });
    let expected =
        [(Stage::RayGeneration, None, vec![12, 4]), (Stage::ClosestHit, Some(12), vec![4])];
    assert_eq!(payloads.collect::<Vec<_>>(), expected);
}
