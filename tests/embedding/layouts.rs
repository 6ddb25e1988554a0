//! wgpu layouts: derivation, compatibility checks and wgpu's binding renumbering.
#![expect(unsafe_code, reason = "wgpu cannot check passthrough modules")]

use testkit::gpu::wgpu::{
    self, BindGroupLayoutEntry, BindingType, BufferSize, SamplerBindingType, ShaderStages,
    TextureFormat, TextureSampleType,
};
use testkit::gpu::{Buffer, Texture, get_gpu};
use wgslc::reflection::TexelFormat;
use wgslc::wgpu::{Layout, features_for, options_for, required_features};
use wgslc::{Binding, DepthRange, ExternalTextureParams, Module, Options, Output};

const fn binding_at(group: u32, binding: u32) -> Binding {
    Binding { group, binding }
}

fn compile(source: &str) -> Output {
    wgslc::compile(source, &Options::default()).unwrap()
}

fn derive_layout(source: &str) -> Layout {
    let options = Options { dialect: wgslc::Dialect::Wgpu, ..Options::default() };
    wgslc::wgpu::compile(source, &options).unwrap().layout
}

fn dispatch_with_layout(
    layout: &Layout,
    output: &Output,
    resources: &[(Binding, testkit::gpu::Binding)],
) {
    let device = &get_gpu().device;
    let layouts = layout.create(device).unwrap();
    // SAFETY: the module has every safety check, and is used with the layout that renumbered it.
    let module =
        unsafe { device.create_shader_module_passthrough(layout.descriptor(output).unwrap()) };
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&layouts.pipeline),
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    get_gpu().wait_for_submission(get_gpu().submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        for (&group, layout) in &layouts.groups {
            let entries: Vec<_> =
                (resources.iter().filter(|(binding_point, _)| binding_point.group == group))
                    .map(|(binding_point, resource)| wgpu::BindGroupEntry {
                        binding: binding_point.binding,
                        resource: resource.as_resource(),
                    })
                    .collect();
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
            pass.set_bind_group(group, &device.create_bind_group(&descriptor), &[]);
        }
        pass.dispatch_workgroups(1, 1, 1);
    }));
}

const DIGITS_SHADER: &str = "
    @group(0) @binding(900) var<uniform> hundreds: u32;
    @group(0) @binding(7) var<uniform> tens: u32;
    @group(0) @binding(5) var<uniform> unused: u32;
    @group(2) @binding(30) var<uniform> ones: u32;
    @group(2) @binding(3) var<storage, read_write> out: u32;
    @compute @workgroup_size(1) fn main() { out = 100 * hundreds + 10 * tens + ones; }";

/// Runs [`DIGITS_SHADER`], with 9 at each binding that it must not read.
fn run_digits_shader(layout: &Layout, output: &Output, binding_points: [Binding; 4]) -> u32 {
    let out = Buffer::zeroed::<u32>(1);
    let entries = layout.groups.iter().flat_map(|(&group, entries)| {
        entries.iter().map(move |entry| binding_at(group, entry.binding))
    });
    let resources = entries.map(|binding_point| {
        match binding_points.iter().position(|&candidate| candidate == binding_point) {
            Some(0) => (binding_point, out.as_storage()),
            digit => (binding_point, Buffer::new(&[digit.unwrap_or(9) as u32]).as_uniform()),
        }
    });
    dispatch_with_layout(layout, output, &resources.collect::<Vec<_>>());
    out.read()[0]
}

const USED_BINDINGS: [Binding; 4] =
    [binding_at(2, 3), binding_at(0, 900), binding_at(0, 7), binding_at(2, 30)];

#[test]
fn sparse_groups_and_bindings_reach_their_variables() {
    let shader = wgslc::wgpu::compile(DIGITS_SHADER, &Options::default()).unwrap();
    assert_eq!(shader.layout.entry(binding_at(0, 5)), None);
    assert_eq!(run_digits_shader(&shader.layout, &shader.output, USED_BINDINGS), 123);
}

#[test]
fn unused_layout_entries_affect_renumbering() {
    let (output, mut layout) = (compile(DIGITS_SHADER), derive_layout(DIGITS_SHADER));
    let template = *layout.entry(binding_at(0, 7)).unwrap();
    // Unsorted entries before, between and after the used ones, with various visibilities.
    let unused = [(0, 950), (0, 8), (0, 5), (0, 0), (1, 2), (2, 4), (2, 1)];
    let stages = [ShaderStages::COMPUTE, ShaderStages::NONE, ShaderStages::FRAGMENT];
    for ((group, binding), visibility) in unused.into_iter().zip(stages.into_iter().cycle()) {
        let entry = BindGroupLayoutEntry { binding, visibility, ..template };
        layout.groups.entry(group).or_default().push(entry);
        assert_eq!(
            run_digits_shader(&layout, &output, USED_BINDINGS),
            123,
            "with {group}, {binding}"
        );
    }
}

#[test]
fn binding_map_determines_the_layout() {
    let mut options = Options::default();
    options
        .bindings
        .moved
        .extend([(binding_at(0, 900), binding_at(2, 0)), (binding_at(2, 3), binding_at(1, 77))]);
    let shader = wgslc::wgpu::compile(DIGITS_SHADER, &options).unwrap();
    let binding_points = [binding_at(1, 77), binding_at(2, 0), binding_at(0, 7), binding_at(2, 30)];
    assert_eq!(run_digits_shader(&shader.layout, &shader.output, binding_points), 123);
}

#[test]
fn an_external_texture_is_three_entries() {
    let source = "
        @group(0) @binding(2) var video: texture_external;
        @group(0) @binding(6) var<storage, read_write> out: vec4f;
        @compute @workgroup_size(1) fn main() { out = textureLoad(video, vec2(0)); }";
    let layout = derive_layout(source);
    assert_eq!(
        layout.groups[&0].iter().map(|entry| entry.binding).collect::<Vec<_>>(),
        [2, 6, 7, 8]
    );

    let params = ExternalTextureParams::new(&wgslc::external_texture::Frame::nv12([1, 1])).unwrap();
    let out = Buffer::zeroed::<f32>(4);
    // BT.709's red.
    let luma = Texture::new_2d(TextureFormat::R8Unorm, 1, 1).with_texels(&[63u8]);
    let chroma = Texture::new_2d(TextureFormat::Rg8Unorm, 1, 1).with_texels(&[102u8, 240]);
    let resources = [
        (binding_at(0, 2), luma.as_sampled()),
        (binding_at(0, 6), out.as_storage()),
        (binding_at(0, 7), chroma.as_sampled()),
        (binding_at(0, 8), Buffer::new(&params.to_bytes()).as_uniform()),
    ];
    dispatch_with_layout(&layout, &compile(source), &resources);
    testkit::gpu::assert_close(&out.read(), &[1.0, 0.0, 0.0, 1.0], 0.03);
}

#[test]
fn a_third_plane_is_a_fourth_entry_and_a_ycbcr_sampler_is_an_error() {
    use wgslc::external_texture::{ExternalTextureBlock, Frame};
    let source = "
        @group(0) @binding(2) var video: texture_external;
        @group(0) @binding(6) var<storage, read_write> out: vec4f;
        @compute @workgroup_size(1) fn main() { out = textureLoad(video, vec2(0)); }";
    let mut options = Options::default();
    options.external_textures.layout = wgslc::ExternalTextureLayout::Bytes288;
    options.external_textures.planes = wgslc::ExternalPlanes::Three;
    options.bindings.external_plane2.insert(binding_at(0, 2), binding_at(0, 1));
    let shader = wgslc::wgpu::compile(source, &options).unwrap();

    let block =
        ExternalTextureBlock::new(&Frame::i420([1, 1]), &options.external_textures).unwrap();
    let out = Buffer::zeroed::<f32>(4);
    // BT.709's red.
    let [y, u, v] = [63u8, 102, 240].map(|code| {
        Texture::new_2d(TextureFormat::R8Unorm, 1, 1).with_texels(&[code]).as_sampled()
    });
    let resources = [
        (binding_at(0, 1), v),
        (binding_at(0, 2), y),
        (binding_at(0, 6), out.as_storage()),
        (binding_at(0, 7), u),
        (binding_at(0, 8), Buffer::new(&block.to_bytes()).as_uniform()),
    ];
    dispatch_with_layout(&shader.layout, &shader.output, &resources);
    testkit::gpu::assert_close(&out.read(), &[1.0, 0.0, 0.0, 1.0], 0.03);

    options = Options::default();
    options.external_textures.planes = wgslc::ExternalPlanes::YcbcrSampler;
    let error = wgslc::wgpu::compile(source, &options).unwrap_err().to_string();
    assert!(error.contains("binding 2 is a combined image sampler, which wgpu cannot"), "{error}");
}

const VERTEX: &str = "
    @group(0) @binding(4) var<uniform> shared_block: vec4f;
    @group(0) @binding(6) var image: texture_2d<f32>;
    var<immediate> shift: f32;
    @vertex fn transform() -> @builtin(position) vec4f {
        return shared_block + textureLoad(image, vec2(0), 0) + shift;
    }";

const FRAGMENT: &str = "
    @group(0) @binding(1) var linear: sampler;
    @group(0) @binding(4) var<uniform> shared_block: array<vec4f, 2>;
    @group(0) @binding(6) var image: texture_2d<f32>;
    var<immediate> tint: vec2f;
    @fragment fn shade() -> @location(0) vec4f {
        return shared_block[1] * textureSample(image, linear, tint);
    }";

#[test]
fn stages_of_different_modules_merge_their_entries() {
    let stages = [VERTEX, FRAGMENT].map(compile);
    let [vertex, fragment] = stages.each_ref().map(|output| &output.reflection.entry_points[0]);
    let layout = Layout::of([vertex, fragment]).unwrap();
    assert_eq!(layout, Layout::of([fragment, vertex]).unwrap());
    assert_eq!(layout.immediate_size, 8);
    let [sampler, block, image] = layout.groups[&0][..] else { panic!("{layout:?}") };
    assert_eq!(sampler.visibility, ShaderStages::FRAGMENT);
    assert_eq!([block.visibility, image.visibility], [ShaderStages::VERTEX_FRAGMENT; 2]);
    assert!(
        matches!(block.ty, BindingType::Buffer { min_binding_size: size, .. } if size == BufferSize::new(32))
    );
    let filterable = |entry: &BindGroupLayoutEntry| {
        matches!(
            entry.ty,
            BindingType::Texture { sample_type: TextureSampleType::Float { filterable: true }, .. }
        )
    };
    assert!(
        filterable(&image) && !filterable(derive_layout(VERTEX).entry(binding_at(0, 6)).unwrap())
    );

    // The vertex stage's numbering includes the sampler that only the fragment stage uses.
    let words = layout.descriptor(&stages[0]).unwrap().spirv.unwrap();
    let listing = wgslc::disassemble(&words).unwrap();
    assert!(listing.contains("%shared_block Binding 1") && listing.contains("%image Binding 2"));
}

#[test]
fn incompatible_layout_is_rejected() {
    fn get_entry(layout: &mut Layout, binding: u32) -> &mut BindGroupLayoutEntry {
        layout.entry_mut(binding_at(0, binding)).unwrap()
    }
    type Mutation = fn(&mut Layout);
    let mutations: [(Mutation, &str); 7] = [
        (
            |layout| _ = layout.groups.get_mut(&0).unwrap().pop(),
            "`image` at group 0, binding 6, where",
        ),
        (
            |layout| get_entry(layout, 4).visibility = ShaderStages::VERTEX,
            "not visible to the fragment stage",
        ),
        (|layout| get_entry(layout, 4).ty = get_entry(layout, 6).ty, "as a uniform buffer"),
        (
            |layout| get_entry(layout, 4).ty = get_entry(&mut derive_layout(VERTEX), 4).ty,
            "minimum binding size is 16",
        ),
        (
            |layout| get_entry(layout, 6).ty = get_entry(&mut derive_layout(VERTEX), 6).ty,
            "is not filterable",
        ),
        (
            |layout| get_entry(layout, 1).ty = BindingType::Sampler(SamplerBindingType::Comparison),
            "a comparison sampler",
        ),
        (|layout| layout.immediate_size = 4, "needs 8 bytes of immediate data"),
    ];
    let output = compile(FRAGMENT);
    for (mutate, expected) in mutations {
        let mut layout = derive_layout(FRAGMENT);
        mutate(&mut layout);
        let error = layout.descriptor(&output).expect_err(expected).to_string();
        assert!(error.contains(expected), "{error}");
    }

    let mut layout = derive_layout(FRAGMENT);
    get_entry(&mut layout, 6).ty = get_entry(&mut derive_layout(VERTEX), 6).ty;
    get_entry(&mut layout, 1).ty = BindingType::Sampler(SamplerBindingType::NonFiltering);
    let ty = wgpu::BufferBindingType::Uniform;
    get_entry(&mut layout, 4).ty =
        BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: None };
    layout.descriptor(&output).unwrap();
}

#[test]
fn conflicting_bindings_across_entry_points_are_an_error() {
    let source = "
        @group(0) @binding(0) var<storage> a: u32;
        @group(0) @binding(0) var<storage, read_write> b: u32;
        @fragment fn reads() { _ = a; }
        @fragment fn writes() { b = 1; }";
    let error = wgslc::wgpu::compile(source, &Options::default()).unwrap_err().to_string();
    assert!(error.contains("`writes` uses `b` at group 0, binding 0"), "{error}");
}

#[test]
fn a_sampler_that_gathers_integers_does_not_filter() {
    let layout = derive_layout(
        "@group(0) @binding(0) var s: sampler;
         @group(0) @binding(1) var t: texture_2d<u32>;
         @fragment fn main() { _ = textureGather(0, t, s, vec2f()); }",
    );
    assert_eq!(layout.groups[&0][0].ty, BindingType::Sampler(SamplerBindingType::NonFiltering));
}

#[test]
fn each_texel_format_maps_to_the_wgpu_format_of_the_same_name() {
    for format in TexelFormat::ALL {
        let layout = derive_layout(&format!(
            "@group(0) @binding(0) var t: texture_storage_2d<{format}, write>;
             @fragment fn main() {{ _ = t; }}"
        ));
        let entry = format!("{:?}", layout.groups[&0][0].ty).to_lowercase();
        assert!(entry.contains(&format!("format: {format},")), "{entry}");
    }
}

#[test]
fn the_depth_range_counts_as_immediate_data() {
    let source = "@fragment fn main() -> @builtin(frag_depth) f32 { return 2; }";
    let depth_range = DepthRange::PushConstants { offset: 16 };
    let shader = wgslc::wgpu::compile(source, &Options { depth_range, ..Options::default() });
    assert_eq!(shader.unwrap().layout.immediate_size, 24);
}

#[test]
fn out_of_range_group_and_malformed_module_are_errors() {
    let layout =
        derive_layout("@group(2000000000) @binding(0) var s: sampler; @fragment fn f() { _ = s; }");
    let error = layout.create(&get_gpu().device).unwrap_err().to_string();
    assert!(error.contains("`@group(2000000000)` is beyond"), "{error}");

    let words = compile(DIGITS_SHADER).words;
    let mut zero_word_count = words.clone();
    zero_word_count[5] = 0;
    for malformed in [vec![], words[1..].to_vec(), words[..20].to_vec(), zero_word_count] {
        assert!(layout.unchecked_descriptor(malformed, ShaderStages::all()).is_err());
    }
}

#[test]
fn features_and_limits_convert_in_both_directions() {
    use wgpu::Features as F;
    let cases = [
        ("enable f16;", "", F::SHADER_F16),
        ("enable subgroups;", "", F::SUBGROUP),
        ("enable clip_distances;", "", F::CLIP_DISTANCES),
        ("enable dual_source_blending;", "", F::DUAL_SOURCE_BLENDING),
        ("enable primitive_index;", "", F::PRIMITIVE_INDEX),
        ("var<immediate> n: u32;", "_ = n;", F::IMMEDIATES),
    ];
    let required = |module: &Module| {
        required_features(module.reflection()).map(|features| features - F::PASSTHROUGH_SHADERS)
    };
    for (declaration, body, feature) in cases {
        let source = format!("{declaration} @fragment fn main() {{ {body} }}");
        let error = Module::parse_with(&source, &features_for(F::all() - feature)).unwrap_err();
        assert_eq!(error.kind(), wgslc::ErrorKind::ShaderCreation);
        let module = Module::parse_with(&source, &features_for(feature)).unwrap();
        assert_eq!(required(&module), Some(feature));
    }
    let storage = |arguments| {
        let variable = format!("@group(0) @binding(0) var t: texture_storage_2d<{arguments}>;");
        required(&Module::parse(&(variable + "@fragment fn main() { _ = t; }")).unwrap()).unwrap()
    };
    assert_eq!(storage("r32float, read_write") | storage("rgba8unorm, read"), F::empty());
    assert_eq!(storage("bgra8unorm, write"), F::BGRA8UNORM_STORAGE);
    assert_eq!(storage("r8uint, write"), F::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);
    let sized = Module::parse("enable subgroups, subgroup_size_control;").unwrap();
    assert_eq!(required(&sized), None);

    let options = options_for(&wgpu::Limits::default());
    assert_eq!(options.workgroup_limits, Some(wgslc::WorkgroupLimits::WEBGPU));
}
