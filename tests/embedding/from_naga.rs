//! Import of naga modules with `Module::from_naga`.

use testkit::gpu::wgpu::{StorageTextureAccess, TextureFormat};
use testkit::gpu::{Buffer, Shader, Texture};
use wgslc::{Capability, Dialect, ErrorKind, Extension, Features, Module, Options};

fn parse_glsl(stage: naga::ShaderStage, source: &str) -> naga::Module {
    naga::front::glsl::Frontend::default().parse(&stage.into(), source).unwrap()
}

fn parse_wgsl(source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap()
}

fn compile(module: &naga::Module, options: &Options) -> wgslc::Output {
    Module::from_naga(module, &Features::ALL).unwrap().compile(options).unwrap()
}

#[test]
fn a_glsl_compute_shader_stores_its_push_constants_to_an_image() {
    let source = "#version 450
        layout(local_size_x = 3, local_size_y = 2) in;
        layout(push_constant) uniform Ramp { uint first; uvec2 steps; } ramp;
        layout(set = 0, binding = 5, r32ui) uniform writeonly uimage2D image0;
        void main() {
            uvec2 id = gl_GlobalInvocationID.xy;
            uint value = ramp.first + id.x * ramp.steps.x + id.y * ramp.steps.y;
            imageStore(image0, ivec2(id), uvec4(value));
        }";
    let output = compile(&parse_glsl(naga::ShaderStage::Compute, source), &Options::default());
    let main = output.reflection.entry_point("main").unwrap();
    assert_eq!((main.push_constant_size, &*main.resources[0].name), (16, "image0"));

    let image = Texture::new_2d(TextureFormat::R32Uint, 3, 2);
    Shader::from_words(output.words)
        .bind(0, 5, image.as_storage(StorageTextureAccess::WriteOnly))
        .with_immediates(&[100u32, 0xdead, 1, 10])
        .dispatch([1, 1, 1]);
    assert_eq!(image.read::<u32>(0), [100, 101, 102, 110, 111, 112]);
}

#[test]
fn entry_points_and_overrides_keep_the_names_that_nagas_writer_changes() {
    let module = parse_wgsl(
        "override unused0 = 5u; override base1 = 1u;
         @group(0) @binding(0) var<storage, read_write> out: u32;
         @compute @workgroup_size(1) fn pass1() { out = 1; }
         @compute @workgroup_size(1) fn pass2() { out = base1 * 2; }",
    );
    assert!(wgslc::naga_to_wgsl(&module).unwrap().contains("fn pass2_("));
    let (entry_point, overrides) = (Some("pass2".into()), vec![("base1".into(), 21.0)]);
    let output = compile(&module, &Options { entry_point, overrides, ..Options::default() });
    let out = Buffer::zeroed::<u32>(1);
    let shader = Shader::from_words(output.words).with_entry_point("pass2");
    shader.bind(0, 0, out.as_storage()).dispatch([1, 1, 1]);
    assert_eq!(out.read::<u32>(), [42]);
}

#[test]
fn entry_points_with_the_same_name_are_disambiguated() {
    let mut module = parse_wgsl("@fragment fn main() {} @compute @workgroup_size(1) fn other() {}");
    module.entry_points[1].name = "main".into();
    let reflection = compile(&module, &Options::default()).reflection;
    let names: Vec<_> =
        reflection.entry_points.iter().map(|entry_point| &entry_point.name).collect();
    assert_eq!(names, ["main", "main_1"]);
}

#[test]
fn glsl_may_take_derivatives_in_a_branch() {
    let source = "#version 450
        layout(location = 0) in float x;
        layout(location = 0) out vec4 color;
        void main() { if (x > 0.0) { color = vec4(dFdx(x)); } }";
    let output = compile(&parse_glsl(naga::ShaderStage::Fragment, source), &Options::default());
    testkit::spirv::assert_valid(&output.words);
}

#[test]
fn subgroups_are_enabled_only_for_a_module_that_uses_them() {
    let get_extensions = |body| {
        let module = parse_wgsl(&format!("@compute @workgroup_size(1) fn main() {{ {body} }}"));
        compile(&module, &Options::default()).reflection.enabled.clone()
    };
    assert_eq!(get_extensions("_ = subgroupAdd(1u);"), [Extension::Subgroups]);
    assert_eq!(get_extensions(""), []);
}

#[test]
fn overrides_that_nagas_writer_would_drop_are_an_error_until_processed() {
    for source in [
        "override n = 4u; @compute @workgroup_size(n) fn main() {}",
        "override a = 2u; override n = a * 2; @compute @workgroup_size(4) fn main() { _ = n; }",
    ] {
        let module = parse_wgsl(source);
        let error = Module::from_naga(&module, &Features::ALL).unwrap_err().to_string();
        assert!(error.contains("`process_overrides`"), "{error}");

        let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
        let info = validator.validate(&module).unwrap();
        let process_overrides = naga::back::pipeline_constants::process_overrides;
        let (processed, _) = process_overrides(&module, &info, None, &Default::default()).unwrap();
        let reflection = compile(&processed, &Options::default()).reflection;
        assert_eq!(reflection.entry_points[0].workgroup_size, Some([4, 1, 1]));
    }
}

#[test]
fn invalid_module_is_an_error() {
    let get_message = |module| Module::from_naga(&module, &Features::ALL).unwrap_err().to_string();
    let mut empty = parse_wgsl("@compute @workgroup_size(1) fn main() {}");
    empty.entry_points[0].workgroup_size = [0; 3];
    let message = get_message(empty);
    assert!(message.contains("naga rejects") && message.contains("size"), "{message}");
}

fn get_error_message(module: &naga::Module) -> String {
    let error = Module::from_naga(module, &Features::ALL).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ShaderCreation, "{error}");
    error.to_string()
}

/// Runs one workgroup with `words` in the storage buffer at binding 0, and returns its contents.
fn run_compute(module: &naga::Module, options: &Options, words: &[u32]) -> Vec<u32> {
    let buffer = Buffer::new(words);
    let shader = Shader::from_words(compile(module, options).words);
    shader.bind(0, 0, buffer.as_storage()).dispatch([1, 1, 1]);
    buffer.read()
}

#[test]
fn each_feature_that_nagas_writer_lacks_is_named_in_the_error() {
    let cull_distances = "struct Corner {
            @builtin(position) position: vec4f, @builtin(clip_distances) distances: array<f32, 1>,
        }";
    let mut culling = parse_wgsl(&format!("enable clip_distances; {cull_distances}"));
    let (handle, mut corner) =
        culling.types.iter().map(|(id, ty)| (id, ty.clone())).next_back().unwrap();
    let naga::TypeInner::Struct { members, .. } = &mut corner.inner else { panic!("{corner:?}") };
    members[1].binding = Some(naga::Binding::BuiltIn(naga::BuiltIn::CullDistance));
    culling.types.replace(handle, corner);
    let query = parse_wgsl("enable wgpu_ray_query; fn f() { var query: ray_query; }");
    for (module, expected) in [(culling, "`CullDistance`"), (query, "a ray query")] {
        let message = get_error_message(&module);
        assert!(message.contains(expected) && message.contains("cannot express"), "{message}");
    }
    for (source, expected) in [
        ("layout(std140, binding = 0) uniform U { float a[2]; }; void main() {}", "stride 16"),
        ("layout(location = 0) in float x; void main() { bool b = isnan(x); }", "IsNan"),
    ] {
        let module = parse_glsl(naga::ShaderStage::Fragment, &format!("#version 450\n{source}"));
        let message = get_error_message(&module);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn extreme_literals_keep_their_bits() {
    // 7.038531e-26 changes if its shortest decimal form is rounded to f64 and then to f32.
    let floats = [f32::MAX, f32::MIN, f32::MIN_POSITIVE, f32::from_bits(0x15ae_43fd)];
    let mut cases: Vec<_> = floats
        .iter()
        .map(|&value| ("f32", format!("f32({:e})", f64::from(value)), value.to_bits()))
        .collect();
    cases.extend([
        ("f16", "65504h".into(), 65504f32.to_bits()),
        ("f16", "-65504h".into(), (-65504f32).to_bits()),
        ("i32", "i32(-2147483648)".into(), 1 << 31),
        ("i32", "2147483647i".into(), i32::MAX as u32),
        ("u32", "4294967295u".into(), u32::MAX),
    ]);
    for (ty, literal, expected) in cases {
        let (enable, stored) = if ty == "f16" { ("enable f16;", "f32") } else { ("", ty) };
        let module = parse_wgsl(&format!(
            "{enable} const constant = {literal}; override setting = {literal};
             var<private> vector = vec2({literal}, 1);
             @group(0) @binding(0) var<storage, read_write> out: array<{stored}, 5>;
             @compute @workgroup_size(1) fn main() {{
                 var splat = vec3({literal});
                 out = array({stored}({literal}), {stored}(constant), {stored}(setting),
                     {stored}(vector.x), {stored}(splat.z));
             }}"
        ));
        assert_eq!(run_compute(&module, &Options::default(), &[0; 5]), [expected; 5], "{literal}");
    }
}

#[test]
fn a_ballot_without_a_predicate_has_every_active_invocation() {
    let module = parse_wgsl(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32, 2>;
         @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) index: u32) {
             if index > 0 { out[index - 1] = dot(countOneBits(subgroupBallot()), vec4(1)); }
         }",
    );
    assert_eq!(run_compute(&module, &Options::default(), &[0; 2]), [2, 2]);
}

#[test]
fn member_offsets_and_structure_sizes_are_preserved() {
    let module = parse_wgsl(
        "struct Inner { a: u32, @size(8) b: u32 }
         struct Data { a: u32, @align(16) pair: array<Inner, 2>, @size(8) b: u32, rest: array<u32> }
         @group(0) @binding(0) var<storage, read_write> data: Data;
         @compute @workgroup_size(1) fn main() {
             data.a = u32(modf(f32(data.a)).whole);
             data.pair = array(Inner(2, 3), Inner(4, 5));
             data.b = 6;
             data.rest[0] = 7;
         }",
    );
    let words = run_compute(&module, &Options::default(), &[1; 16]);
    assert_eq!(words, [1, 1, 1, 1, 2, 3, 1, 4, 5, 1, 6, 1, 7, 1, 1, 1]);

    let source = "#version 450
        layout(local_size_x = 1) in;
        layout(std140, binding = 0) buffer Data { uint a; uvec2 pair; uvec3 triple; };
        void main() { a = 1; pair.y = 2; triple.z = 3; }";
    let module = parse_glsl(naga::ShaderStage::Compute, source);
    let words = run_compute(&module, &Options::default(), &[0; 8]);
    assert_eq!(words, [1, 0, 0, 2, 0, 0, 3, 0]);
}

#[test]
fn an_override_sized_array_keeps_its_override() {
    let module = parse_wgsl(
        "override other = 1u; @id(7) override count1: u32;
         var<workgroup> values: array<vec2u, count1>;
         @group(0) @binding(0) var<storage, read_write> out: u32;
         @compute @workgroup_size(1) fn main() { values[2].y = 9; out = values[2].y; }",
    );
    let options = Options { overrides: vec![("7".into(), 6.0)], ..Options::default() };
    let reflection = compile(&module, &options).reflection;
    assert_eq!(reflection.entry_points[0].workgroup_storage, Some(48));
    assert_eq!(run_compute(&module, &options, &[0]), [9]);
}

#[test]
fn a_phony_assignment_keeps_a_resource_in_the_interface() {
    let module = parse_wgsl(
        "override required: u32;
         @group(0) @binding(0) var<uniform> unused: u32;
         @group(0) @binding(1) var<storage, read_write> data0: array<u32>;
         @group(0) @binding(2) var image: texture_2d<f32>;
         fn use_image() { _ = image; }
         @compute @workgroup_size(1) fn main() { _ = &data0; _ = required; use_image(); }",
    );
    let module = Module::from_naga(&module, &Features::ALL).unwrap();
    let resources = &module.reflection().entry_points[0].resources;
    let names: Vec<_> = resources.iter().map(|resource| &resource.name).collect();
    assert_eq!(names, ["data0", "image"]);
    assert!(module.compile(&Options::default()).unwrap_err().to_string().contains("`required`"));
}

#[test]
fn a_name_is_restored_when_the_writer_gave_it_to_another_declaration() {
    let module = parse_wgsl("override x_ = 1; override x = 2; override x_1 = 3;");
    let module = Module::from_naga(&module, &Features::ALL).unwrap();
    let overrides = &module.reflection().overrides;
    let names: Vec<_> = overrides.iter().map(|constant| &constant.name).collect();
    assert_eq!(names, ["x_", "x", "x_1"]);
}

#[test]
fn structures_and_members_keep_their_names() {
    let module = parse_wgsl(
        "fn truncate(x: f32) -> f32 { return modf(x).whole; }
         struct Light0 { color0: vec4f, a__b: f32 }
         struct Scene1 { light_: Light0, light: Light0 }
         @group(0) @binding(0) var<uniform> scene: Scene1;
         @fragment fn main() -> @location(0) f32 { return truncate(scene.light.a__b); }",
    );
    let reflection = compile(&module, &Options::default()).reflection;
    let mut names = Vec::new();
    for ty in &reflection.structs {
        names.extend(ty.members.iter().map(|member| format!("{}.{}", ty.name, member.name)));
    }
    names.sort();
    assert_eq!(names, ["Light0.a__b", "Light0.color0", "Scene1.light", "Scene1.light_"]);
}

#[test]
fn control_barriers_synchronize_the_workgroup() {
    let source = "#version 450
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) buffer Data { uint values[64]; };
        shared uint exchanged[64];
        void main() {
            exchanged[gl_LocalInvocationIndex] = gl_LocalInvocationIndex;
            barrier();
            values[gl_LocalInvocationIndex] = exchanged[63 - gl_LocalInvocationIndex];
        }";
    let module = parse_glsl(naga::ShaderStage::Compute, source);
    let expected: Vec<u32> = (0..64).rev().collect();
    assert_eq!(run_compute(&module, &Options::default(), &[0; 64]), expected);

    let mut module = parse_wgsl("@compute @workgroup_size(2) fn main() { storageBarrier(); }");
    module.entry_points[0].function.body[0] =
        naga::Statement::ControlBarrier(naga::Barrier::empty());
    assert!(wgslc::naga_to_wgsl(&module).unwrap().contains("workgroupBarrier();"));
}

#[test]
fn discard_may_end_a_function_and_exits_a_loop() {
    let source = "#version 450
        layout(location = 0) in float x;
        layout(location = 0) out vec4 color;
        float clip(float value) { if (value > 0.0) { return value; } else { discard; } }
        void spin() { while (true) { if (x < 2.0) { discard; } } }
        void main() { color = vec4(clip(x)); spin(); }";
    let module = parse_glsl(naga::ShaderStage::Fragment, source);
    testkit::spirv::assert_valid(&compile(&module, &Options::default()).words);
    let text: String = wgslc::naga_to_wgsl(&module).unwrap().split_whitespace().collect();
    assert!(text.contains("discard;return;"), "{text}");
}

/// Each variable has a name that naga's writer changes.
const DIALECT_SHADERS: [&str; 9] = [
    "@fragment @early_depth_test(force) fn first() {}
     @fragment @early_depth_test(less_equal) fn second() -> @builtin(frag_depth) f32 { return 0; }",
    "@coherent @volatile @group(0) @binding(0) var<storage, read_write> data0: atomic<f32>;
     @group(0) @binding(1) var<storage, read_write> data1: atomic<u64>;
     @group(0) @binding(2) var image0: texture_storage_2d<r64uint, atomic>;
     @compute @workgroup_size(1) fn main() {
         _ = &data0; atomicMax(&data1, 1lu); textureAtomicMin(image0, vec2(0), 2lu);
         subgroupBarrier();
     }",
    "enable wgpu_int16, wgpu_f64;
     @fragment fn main(@location(0) x: f32) -> @location(0) f32 { return f32(i16(f64(x))); }",
    "enable wgpu_binding_array;
     struct Padded { @size(32) first: u32, second: u32 }
     override count0 = 3;
     @group(0) @binding(0) var<storage> buffers0: binding_array<Padded, 2>;
     @group(0) @binding(1) var images0: binding_array<texture_2d<u32>, count0>;
     @group(0) @binding(2) var samplers0: binding_array<sampler, 4>;
     @fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) vec4u {
         _ = samplers0;
         return textureLoad(images0[i], vec2(buffers0[i].second), 0);
     }",
    "enable wgpu_per_vertex, draw_index;
     @vertex fn transform(@builtin(draw_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i)); }
     @fragment fn shade(
         @builtin(view_index) view: u32, @builtin(barycentric) weights: vec3f,
         @location(0) @interpolate(per_vertex) corners: array<f32, 3>,
     ) -> @location(0) f32 { return weights[view] * corners[view]; }",
    "enable wgpu_mesh_shader;
     struct Vertex { @builtin(position) position: vec4f }
     struct Line { @builtin(line_indices) indices: vec2u, @location(0) @per_primitive color: f32 }
     struct Lines {
         @builtin(vertices) vertices: array<Vertex, 4>, @builtin(vertex_count) vertex_count: u32,
         @builtin(primitives) lines: array<Line, 2>, @builtin(primitive_count) line_count: u32,
     }
     var<task_payload> payload0: u32;
     var<workgroup> lines0: Lines;
     @task @payload(payload0) @workgroup_size(2)
     fn dispatch() -> @builtin(mesh_task_size) vec3u { payload0 = 1; return vec3(1u); }
     @mesh(lines0) @payload(payload0) @workgroup_size(3) fn emit() { lines0.line_count = payload0; }",
    "enable wgpu_ray_tracing_pipeline, wgpu_ray_tracing_invocation_reorder;
     @group(0) @binding(0) var scene0: acceleration_structure;
     struct Shading { color: vec4f }
     var<ray_payload> outgoing0: Shading;
     var<incoming_ray_payload> incoming0: Shading;
     @ray_generation fn generate() {
         var hit: hit_object;
         traceRay(scene0, RayDesc(0, 1, 0, 1, vec3(0), vec3(1)), &outgoing0);
         outgoing0.color.x = f32(hitObjectGetIntersection(&hit).primitive_index);
     }
     @miss @incoming_payload(incoming0) fn shade() { incoming0.color = vec4(1); }",
    "enable wgpu_ray_query;
     @group(0) @binding(0) var scene0: acceleration_structure;
     @compute @workgroup_size(1) fn main() { _ = scene0; }",
    r#"enable wgpu_debug_printf;
     @compute @workgroup_size(1) fn main() { debugPrintf("%u <2147483648>", 1u); }"#,
];

#[test]
fn dialect_extensions_give_the_same_interface_as_from_source() {
    let describe_interface = |module: Module| {
        let output = module.compile(&Options::default()).unwrap();
        let environment = testkit::spirv::get_min_environment(&output.words);
        testkit::spirv::validate_for(environment, &output.words).unwrap();
        let mut reflection = (*output.reflection).clone();
        reflection.enabled.sort();
        // The writer does not keep the names of parameters.
        let inputs = reflection.entry_points.iter_mut().flat_map(|entry| &mut entry.inputs);
        inputs.for_each(|input| input.name.clear());
        reflection
    };
    for source in DIALECT_SHADERS {
        let converted = Module::from_naga(&parse_wgsl(source), &Features::ALL);
        let converted = converted.unwrap_or_else(|error| panic!("{error}\n{source}"));
        let parsed = Module::parse_with(source, &Features::ALL.with_dialect(Dialect::Wgpu));
        assert_eq!(describe_interface(converted), describe_interface(parsed.unwrap()), "{source}");
    }
}

#[test]
fn glsl_doubles_need_the_device_feature() {
    let source = "#version 450
        layout(local_size_x = 1) in;
        layout(binding = 0) buffer Data { double value; };
        void main() { value += double(0.25); }";
    let module = parse_glsl(naga::ShaderStage::Compute, source);
    let split_words = |value: f64| [value.to_bits() as u32, (value.to_bits() >> 32) as u32];
    let words = run_compute(&module, &Options::default(), &split_words(1e12));
    assert_eq!(words, split_words(1e12 + 0.25));
    let error =
        Module::from_naga(&module, &Features::ALL.without(Capability::Float64)).unwrap_err();
    assert!(error.to_string().contains("f64"), "{error}");
}

#[test]
fn departures_in_the_generated_text_give_no_warnings() {
    let module =
        parse_wgsl("@fragment fn main() -> @location(0) f32 { _ = subgroupBallot(); discard; }");
    assert_eq!(compile(&module, &Options::default()).warnings, []);
}

#[test]
fn cooperative_matrices_keep_their_roles_and_majorness() {
    let source = "enable f16, wgpu_cooperative_matrix;
        @group(0) @binding(0) var<storage, read_write> factors: array<f16>;
        @group(0) @binding(1) var<storage, read_write> sums: array<f32>;
        @compute @workgroup_size(64) fn main() {
            let left = coopLoad<coop_mat16x16<f16, A>>(&factors[0], 16u);
            let right = coopLoadT<coop_mat16x16<f16, B>>(&factors[256], 32u);
            var sum = coop_mat16x16<f32, C>();
            sum = coopMultiplyAdd(left, right, sum);
            coopStoreT(sum + sum, &sums[0], 16u);
        }";
    let options = Options { dialect: Dialect::Wgpu, strip: true, ..Options::default() };
    let converted = compile(&parse_wgsl(source), &options);
    assert_eq!(converted.words, wgslc::compile(source, &options).unwrap().words);
}
