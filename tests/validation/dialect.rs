//! Binding arrays, task and mesh shaders, ray tracing, and the other additions of wgpu's dialect.

use super::*;
use std::num::NonZeroU32;
use wgslc::reflection::TexelFormat;
use wgslc::validation::{
    ColorTarget, ComponentType, RenderState, Requirements, Shader, StorageTextureAccess, Topology,
    VertexAttribute,
};
use wgslc::{Dialect, Features, Options, WorkgroupLimits};

const FIRST: Binding = Binding { group: 0, binding: 0 };

#[track_caller]
fn parse_dialect(source: &str) -> Module {
    Module::parse_with(source, &Features::ALL.with_dialect(Dialect::Wgpu)).unwrap()
}

fn list_shaders(reflection: &Reflection) -> Vec<Shader<'_>> {
    reflection.entry_points.iter().map(|entry| Shader::new(reflection, entry)).collect()
}

/// Validates the entry points of `source`, in order, as a render pipeline.
#[track_caller]
fn validate_render(source: &str, state: &RenderState) -> Result<Requirements, Error> {
    let mut limits = Limits::default();
    limits.task = WorkgroupLimits { size: [32; 3], invocations: 64, storage_bytes: 16_384 };
    limits.mesh = WorkgroupLimits { size: [16; 3], invocations: 32, storage_bytes: 16_384 };
    limits.max_task_payload_size = 64;
    (limits.max_mesh_output_vertices, limits.max_mesh_output_primitives) = (8, 4);
    let module = parse_dialect(source);
    let shaders = list_shaders(module.reflection());
    Validator::new(limits, Rules::Wgpu).validate_render_pipeline(
        &shaders,
        &create_layout(&[]),
        state,
    )
}

fn parse_texture_array(arguments: &str) -> Module {
    parse_dialect(&format!(
        "enable wgpu_binding_array;
         @group(0) @binding(0) var images: binding_array<texture_2d<u32>{arguments}>;
         @compute @workgroup_size(1) fn main() {{ _ = textureDimensions(images[0]); }}"
    ))
}

fn validate_array(reflection: &Reflection, count: u32) -> Result<(), Error> {
    let entry = LayoutEntry::new(Stages::COMPUTE, create_texture_type(TextureSampleType::Uint));
    let layout = PipelineLayout::new([(FIRST, entry.with_count(NonZeroU32::new(count)))], 0);
    Validator::default().validate_bindings(&reflection.entry_points[0], &layout)
}

#[test]
fn a_sized_binding_array_needs_as_many_descriptors() {
    let (sized, unsized_array) = (parse_texture_array(", 4"), parse_texture_array(""));
    validate_array(sized.reflection(), 4).unwrap();
    validate_array(sized.reflection(), 5).unwrap();
    assert_error(validate_array(sized.reflection(), 3), "4 elements, but the layout's entry has 3");
    assert_error(validate_array(sized.reflection(), 0), "the layout's entry has 1");
    validate_array(unsized_array.reflection(), 1).unwrap();

    let mut options = Options::default();
    options.bindings.array_counts.insert(FIRST, NonZeroU32::new(3).unwrap());
    for module in [sized, unsized_array] {
        let output = module.compile(&options).unwrap();
        validate_array(&output.reflection, 3).unwrap();
        assert_error(validate_array(&output.reflection, 2), "has 3 elements");
    }
}

#[test]
fn wgpu_derives_no_count_for_a_binding_array() {
    let module = parse_texture_array(", 4");
    let counts = RULES.map(|rules| {
        let layout = create_validator(rules).derive_layout(&module.reflection().entry_points);
        layout.unwrap().entries[&FIRST].count.map(NonZeroU32::get)
    });
    assert_eq!(counts, [Some(4), None, None]);
}

#[test]
fn atomic_textures_and_acceleration_structures_match_exactly() {
    let create_image = |access| BindingType::StorageTexture {
        access,
        format: Some(TexelFormat::R32Uint),
        dimension: Dimension::D2,
    };
    let [plain, with_vertices] =
        [false, true].map(|vertex_return| BindingType::AccelerationStructure { vertex_return });
    let cases = [
        (
            "texture_storage_2d<r32uint, atomic>",
            create_image(StorageTextureAccess::Atomic),
            create_image(StorageTextureAccess::ReadWrite),
        ),
        ("acceleration_structure", plain, with_vertices),
        ("acceleration_structure<vertex_return>", with_vertices, plain),
    ];
    for (ty, expected, other) in cases {
        let module = parse_dialect(&format!(
            "enable wgpu_ray_query, wgpu_ray_query_vertex_return;
             @group(0) @binding(0) var item: {ty};
             @compute @workgroup_size(1) fn main() {{ _ = item; }}"
        ));
        let (validator, entry_point) = (Validator::default(), &module.reflection().entry_points[0]);
        assert_eq!(validator.derive_layout([entry_point]).unwrap().entries[&FIRST].ty, expected);
        validator.validate_bindings(entry_point, &create_layout(&[expected])).unwrap();
        let result = validator.validate_bindings(entry_point, &create_layout(&[other]));
        assert_error(result, &format!("as {expected}, but the layout has {other}"));
    }
}

const MESH_PIPELINE: &str = "
    enable wgpu_mesh_shader, primitive_index;
    var<task_payload> sent: array<u32, 16>;
    var<task_payload> received: array<f32, 16>;
    struct Vertex { @builtin(position) position: vec4f, @location(0) uv: vec2f }
    struct Primitive {
        @builtin(triangle_indices) indices: vec3u,
        @per_primitive @location(1) tint: vec4f,
    }
    struct Output {
        @builtin(vertices) vertices: array<Vertex, 8>,
        @builtin(primitives) primitives: array<Primitive, 4>,
        @builtin(vertex_count) vertex_count: u32,
        @builtin(primitive_count) primitive_count: u32,
    }
    var<workgroup> output: Output;
    @task @payload(sent) @workgroup_size(32, 2)
    fn ts() -> @builtin(mesh_task_size) vec3u { sent[0] = 1; return vec3u(); }
    @mesh(output) @payload(received) @workgroup_size(16, 2)
    fn ms() { output.vertex_count = u32(received[0]); }
    @fragment fn fs(@location(0) coordinates: vec2f, @per_primitive @location(1) color: vec4f) {}";

/// Validates [`MESH_PIPELINE`] after each replacement of the first text with the second.
#[track_caller]
fn validate_mesh(replacements: &[(&str, &str)]) -> Result<Requirements, Error> {
    let source = replacements.iter().fold(MESH_PIPELINE.to_owned(), |source, (old, new)| {
        assert!(source.contains(old), "the source has no `{old}`");
        source.replace(old, new)
    });
    validate_render(&source, &RenderState::default())
}

#[test]
fn limits_task_and_mesh_shaders() {
    validate_mesh(&[]).unwrap();
    validate_mesh(&[("uv: vec2f", "uv: vec2f, @location(31) last: f32")]).unwrap();
    let cases = [
        ("(32, 2)", "(33)", "33 in x, but the task stage's limit is 32"),
        ("(32, 2)", "(32, 3)", "96 invocations, but the task stage's limit is 64"),
        ("(16, 2)", "(1, 17)", "17 in y, but the mesh stage's limit is 16"),
        ("32, 16>", "32, 17>", "`sent` of `ts` has 68 bytes, but `max_task_payload_size` is 64"),
        ("Vertex, 8", "Vertex, 9", "9 vertices, but `max_mesh_output_vertices` is 8"),
        ("Primitive, 4", "Primitive, 5", "5 primitives, but `max_mesh_output_primitives` is 4"),
        ("uv: vec2f", "uv: vec2f, @location(32) last: f32", "a mesh shader has 32 locations"),
    ];
    for (old, new, message) in cases {
        assert_error(validate_mesh(&[(old, new)]), message);
    }
}

#[test]
fn a_mesh_shader_matches_its_task_shader() {
    let no_task = [
        ("@task @payload(sent) @workgroup_size(32, 2)", ""),
        ("@builtin(mesh_task_size) vec3u { sent[0] = 1;", "vec3u {"),
    ];
    let no_payload = [("@payload(received)", ""), ("u32(received[0])", "0")];
    assert_error(validate_mesh(&[("f32, 16", "f32, 15")]), "60 bytes of payload, but the task");
    assert_error(validate_mesh(&no_task), "the pipeline has no task shader");
    assert_error(
        validate_mesh(&no_payload),
        "has no task payload, but the task shader `ts` has 64",
    );
    validate_mesh(&[no_task, no_payload].concat()).unwrap();
}

#[test]
fn a_mesh_shader_matches_the_topology() {
    let lines = ("triangle_indices) indices: vec3u", "line_indices) indices: vec2u");
    assert_error(
        validate_mesh(&[lines]),
        "line-list, but the pipeline's topology is triangle-list",
    );
    let mut state = RenderState::default();
    state.topology = Topology::TriangleStrip;
    assert_error(validate_render(MESH_PIPELINE, &state), "topology is triangle-strip");
    state.topology = Topology::LineList;
    validate_render(&MESH_PIPELINE.replace(lines.0, lines.1), &state).unwrap();
}

#[test]
fn a_fragment_shader_matches_its_mesh_shader() {
    let written = ("tint: vec4f,", "tint: vec4f, @builtin(primitive_index) id: u32");
    let read = ("fs(", "fs(@builtin(primitive_index) id: u32,");
    validate_mesh(&[written, read]).unwrap();
    let cases = [
        (written, "`fs` does not read it"),
        (read, "`ms` does not write it"),
        (("@location(0) coordinates", "@location(2) coordinates"), "of the mesh shader `ms`"),
        (("color: vec4f", "color: vec3f"), "`tint` at `@location(1)` of `ms` has type `vec4<f32>`"),
        (("@per_primitive @location(1) color", "@location(1) color"), "`@per_primitive`"),
        (("@location(0) coordinates", "@per_primitive @location(0) coordinates"), "or neither"),
    ];
    for (replacement, message) in cases {
        assert_error(validate_mesh(&[replacement]), message);
    }
}

#[track_caller]
fn validate_stages(outputs: &str, inputs: &str) -> Result<Requirements, Error> {
    let source = format!(
        "enable wgpu_per_vertex, wgpu_f64;
         struct Vertex {{ @builtin(position) position: vec4f, {outputs} }}
         @vertex fn vs() -> Vertex {{ return Vertex(); }} @fragment fn fs({inputs}) {{}}"
    );
    validate_render(&source, &RenderState::default())
}

#[test]
fn a_per_vertex_input_is_an_array_of_its_output() {
    let input = "@location(0) @interpolate(per_vertex) values: array<vec2f, 3>";
    validate_stages("@location(0) value: vec2f", input).unwrap();
    validate_stages("@location(0) @interpolate(flat) value: vec2f", input).unwrap();
    assert_error(validate_stages("@location(0) value: f32", input), "has type `f32`");
    assert_error(validate_stages("", input), "no output of the vertex shader");
}

#[test]
fn barycentrics_use_three_variables() {
    let validate = |count| {
        let variables = declare_variables(count);
        validate_stages(&variables, &format!("{variables} @builtin(barycentric) b: vec3f"))
    };
    validate(13).unwrap();
    assert_error(validate(14), "minus 3 for `barycentric`");
}

#[test]
fn a_wide_vector_uses_two_locations() {
    validate_stages("@location(15) @interpolate(flat) value: vec2<f64>", "").unwrap();
    let result = validate_stages("@location(15) @interpolate(flat) value: vec3<f64>", "");
    assert_error(result, "out of range");
}

#[test]
fn only_a_64_bit_format_matches_a_64_bit_variable() {
    use ComponentType::{Float, Float64, Sint, Uint};
    let cases = [("f64", Float64, Float), ("i16", Sint, Uint), ("u16", Uint, Float)];
    for (scalar, expected, other) in cases {
        let source = format!(
            "enable wgpu_f64, wgpu_int16;
             @vertex fn vs(@location(0) value: {scalar}) -> @builtin(position) vec4f {{
                 return vec4f();
             }}"
        );
        let mut state = RenderState::default();
        state.vertex_attributes = vec![VertexAttribute::new(0, expected)];
        validate_render(&source, &state).unwrap();
        state.vertex_attributes[0].ty = other;
        assert_error(validate_render(&source, &state), &format!("has a {other} format"));
    }
    let source = "@vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }
        @fragment fn fs() -> @location(0) u64 { return u64(); }";
    let mut state = RenderState::default();
    state.color_targets = vec![Some(ColorTarget::new(Uint, 1))];
    assert_error(validate_render(source, &state), "has type `u64`");
}

/// Validates two modules, whose payload types are `Sent` and `Received`.
fn validate_ray_payloads(sent: &str, received: &str) -> Result<Requirements, Error> {
    let generation = parse_dialect(&format!(
        "enable wgpu_ray_tracing_pipeline; {sent} var<ray_payload> sent: Sent;
         @ray_generation fn generate() {{ sent = Sent(); }}"
    ));
    let miss = parse_dialect(&format!(
        "enable wgpu_ray_tracing_pipeline; {received} var<incoming_ray_payload> received: Received;
         @miss @incoming_payload(received) fn miss() {{ received = Received(); }}
         @closest_hit @incoming_payload(received) fn hit() {{ received = Received(); }}"
    ));
    let shaders = [list_shaders(generation.reflection()), list_shaders(miss.reflection())].concat();
    Validator::default().validate_ray_tracing_pipeline(&shaders, &PipelineLayout::default())
}

#[test]
fn ray_payloads_match_by_layout() {
    let sent = "struct Inner { a: f32, b: vec2u } struct Sent { c: array<Inner, 2>, d: Inner }";
    let received =
        "struct Part { x: f32, y: vec2u } struct Received { z: array<Part, 2>, w: Part }";
    validate_ray_payloads(sent, received).unwrap();
    let changes = [
        ("x: f32", "x: u32"),
        ("x: f32", "@size(16) x: f32"),
        ("x: f32", "x: f32, padding: f32"),
        ("Part, 2", "Part, 3"),
        ("w: Part", "w: vec4f"),
    ];
    for (old, new) in changes {
        assert_error(
            validate_ray_payloads(sent, &received.replace(old, new)),
            "the ray payload `received` of `miss` has another type than `sent` of `generate`",
        );
    }
}
