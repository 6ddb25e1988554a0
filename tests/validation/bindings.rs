//! Resources against an explicit layout.

use super::*;
use wgslc::Options;
use wgslc::reflection::TexelFormat;
use wgslc::validation::{SamplerType, StorageTextureAccess};

/// Validates a compute shader that uses `var{declaration}`, whose name is `item`.
fn validate_variable(
    validator: Validator,
    declaration: &str,
    layout: &PipelineLayout,
) -> Result<(), Error> {
    let reflection = reflect(&format!(
        "@group(0) @binding(0) var{declaration}; @group(3) @binding(9) var unused: sampler;
         @compute @workgroup_size(1) fn main() {{ _ = {}item; }}",
        if declaration.starts_with('<') { "&" } else { "" }
    ));
    validator.validate_bindings(&reflection.entry_points[0], layout)
}

/// Returns the labelled entries of [`every_variable_matches_only_its_entries`].
fn list_entry_types() -> Vec<(&'static str, BindingType)> {
    use StorageTextureAccess::{Atomic, ReadOnly, ReadWrite, WriteOnly};
    use TextureSampleType::{Depth, Float, Sint, Uint, UnfilterableFloat};
    let create_texture = |sample_type, dimension, multisampled| BindingType::Texture {
        sample_type,
        dimension,
        multisampled,
    };
    let create_image =
        |access, format, dimension| BindingType::StorageTexture { access, format, dimension };
    let r32 = Some(TexelFormat::R32Uint);
    vec![
        ("uniform", create_buffer_type(BufferType::Uniform, 0)),
        ("storage", create_buffer_type(BufferType::Storage, 0)),
        ("read-only-storage", create_buffer_type(BufferType::ReadOnlyStorage, 0)),
        ("filtering", BindingType::Sampler(SamplerType::Filtering)),
        ("non-filtering", BindingType::Sampler(SamplerType::NonFiltering)),
        ("comparison", BindingType::Sampler(SamplerType::Comparison)),
        ("float", create_texture_type(Float)),
        ("unfilterable", create_texture_type(UnfilterableFloat)),
        ("depth", create_texture_type(Depth)),
        ("sint", create_texture_type(Sint)),
        ("uint", create_texture_type(Uint)),
        ("1d", create_texture(Float, Dimension::D1, false)),
        ("2d-array", create_texture(Float, Dimension::D2Array, false)),
        ("3d", create_texture(Float, Dimension::D3, false)),
        ("cube", create_texture(Float, Dimension::Cube, false)),
        ("cube-array", create_texture(Float, Dimension::CubeArray, false)),
        ("depth-cube", create_texture(Depth, Dimension::Cube, false)),
        ("multisampled", create_texture(UnfilterableFloat, Dimension::D2, true)),
        ("depth-multisampled", create_texture(Depth, Dimension::D2, true)),
        ("read", create_image(ReadOnly, r32, Dimension::D2)),
        ("write", create_image(WriteOnly, r32, Dimension::D2)),
        ("read-write", create_image(ReadWrite, r32, Dimension::D2)),
        ("atomic", create_image(Atomic, r32, Dimension::D2)),
        ("read-write-3d", create_image(ReadWrite, r32, Dimension::D3)),
        ("read-write-float", create_image(ReadWrite, Some(TexelFormat::R32Float), Dimension::D2)),
        ("no-format", create_image(WriteOnly, None, Dimension::D2)),
        ("external", BindingType::ExternalTexture),
        ("acceleration", BindingType::AccelerationStructure { vertex_return: false }),
    ]
}

#[test]
fn every_variable_matches_only_its_entries() {
    let cases = [
        ("<uniform> item: u32", "uniform"),
        ("<storage, read_write> item: u32", "storage"),
        ("<storage> item: u32", "read-only-storage"),
        (" item: sampler", "filtering non-filtering"),
        (" item: sampler_comparison", "comparison"),
        (" item: texture_2d<f32>", "float unfilterable depth"),
        (" item: texture_2d<i32>", "sint"),
        (" item: texture_2d<u32>", "uint"),
        (" item: texture_depth_2d", "depth"),
        (" item: texture_1d<f32>", "1d"),
        (" item: texture_2d_array<f32>", "2d-array"),
        (" item: texture_3d<f32>", "3d"),
        (" item: texture_cube<f32>", "cube depth-cube"),
        (" item: texture_cube_array<f32>", "cube-array"),
        (" item: texture_multisampled_2d<f32>", "multisampled depth-multisampled"),
        (" item: texture_depth_multisampled_2d", "depth-multisampled"),
        (" item: texture_storage_2d<r32uint, read>", "read"),
        (" item: texture_storage_2d<r32uint, write>", "write read-write"),
        (" item: texture_storage_2d<r32uint, read_write>", "read-write"),
        (" item: texture_storage_3d<r32uint, write>", "read-write-3d"),
        (" item: texture_storage_2d<r32float, write>", "read-write-float"),
        (" item: texture_external", "external"),
    ];
    for (declaration, expected) in cases {
        let mut accepted = Vec::new();
        for (label, ty) in list_entry_types() {
            match validate_variable(Validator::default(), declaration, &create_layout(&[ty])) {
                Ok(()) => accepted.push(label),
                result => assert_error(result, &format!("but the layout has {ty}")),
            }
        }
        assert_eq!(accepted.join(" "), expected, "var{declaration}");
    }
}

#[test]
fn describes_both_types_of_a_mismatch() {
    let layout = create_layout(&[create_texture_type(TextureSampleType::Uint)]);
    assert_error(
        validate_variable(Validator::default(), " item: texture_cube<f32>", &layout),
        "`main` uses `item` at group 0, binding 0, as a cube texture with sample type float, \
         but the layout has a 2d texture with sample type uint",
    );
}

#[test]
fn requires_a_visible_entry() {
    let validate = |layout: &_| validate_variable(Validator::default(), " item: sampler", layout);
    assert_error(validate(&PipelineLayout::default()), "binding 0, where the layout has no entry");
    let mut layout = create_layout(&[BindingType::Sampler(SamplerType::Filtering)]);
    validate(&layout).unwrap();
    layout.entries.values_mut().for_each(|entry| entry.visibility = Stages::VERTEX | Stages::MESH);
    assert_error(validate(&layout), "not visible to the compute stage");
}

#[test]
fn compares_minimum_sizes_with_one_element_of_a_runtime_sized_array() {
    let validate = |size| {
        let layout = create_layout(&[create_buffer_type(BufferType::ReadOnlyStorage, size)]);
        validate_variable(Validator::default(), "<storage> item: array<vec3f>", &layout)
    };
    for size in [0, 16, u64::MAX] {
        validate(size).unwrap();
    }
    assert_error(validate(15), "needs 16 bytes, but the layout's minimum binding size is 15");
}

#[test]
fn only_webgpu_reads_a_depth_entry_as_float() {
    let layout = create_layout(&[create_texture_type(TextureSampleType::Depth)]);
    assert_accepted_by([true, false, false], "sample type depth", |validator| {
        validate_variable(validator, " item: texture_2d<f32>", &layout)
    });
}

fn validate_gather(
    validator: Validator,
    sample_type: TextureSampleType,
    sampler: SamplerType,
) -> Result<(), Error> {
    let (texture_type, component) = match sample_type {
        TextureSampleType::Depth => ("texture_depth_2d", ""),
        TextureSampleType::Sint => ("texture_2d<i32>", "0,"),
        TextureSampleType::Uint => ("texture_2d<u32>", "0,"),
        _ => ("texture_2d<f32>", "0,"),
    };
    // The pair is formed in a callee, from its parameters.
    let reflection = reflect(&format!(
        "@group(0) @binding(0) var image: {texture_type}; @group(0) @binding(1) var linear: sampler;
         fn gather(t: {texture_type}, s: sampler) {{
             _ = textureGather({component} t, s, vec2f());
         }}
         @fragment fn main() {{ gather(image, linear); }}"
    ));
    let layout = create_layout(&[create_texture_type(sample_type), BindingType::Sampler(sampler)]);
    validator.validate_bindings(&reflection.entry_points[0], &layout)
}

#[test]
fn a_filtering_sampler_needs_a_filterable_texture() {
    use TextureSampleType::{Depth, Float, Sint, Uint, UnfilterableFloat};
    let message = "`main` samples `image` with `linear`";
    for validator in RULES.map(create_validator) {
        validate_gather(validator, Float, SamplerType::Filtering).unwrap();
        for sample_type in [UnfilterableFloat, Sint, Uint] {
            validate_gather(validator, sample_type, SamplerType::NonFiltering).unwrap();
            assert_error(validate_gather(validator, sample_type, SamplerType::Filtering), message);
        }
    }
    assert_accepted_by([false, true, true], message, |validator| {
        validate_gather(validator, Depth, SamplerType::Filtering)
    });
}

#[test]
fn immediates_must_fit() {
    let reflection = reflect(
        "var<immediate> offset: vec3f; @compute @workgroup_size(1) fn main() { _ = offset; }",
    );
    let validate = |size| {
        let layout = PipelineLayout::new([], size);
        Validator::default().validate_bindings(&reflection.entry_points[0], &layout)
    };
    validate(12).unwrap();
    assert_error(validate(8), "12 bytes of immediate data for `offset`, and the layout has 8");
}

#[test]
fn emitted_bindings_are_remapped_and_expand_an_external_texture() {
    let source = "
        @group(1) @binding(5) var linear: sampler;
        @group(0) @binding(1) var video: texture_external;
        @fragment fn main() { _ = textureSampleBaseClampToEdge(video, linear, vec2f()); }";
    let mut options = Options::default();
    options
        .bindings
        .moved
        .insert(Binding { group: 1, binding: 5 }, Binding { group: 0, binding: 0 });
    let output = wgslc::compile(source, &options).unwrap();
    let entry_point = &output.reflection.entry_points[0];

    let plane = create_texture_type(TextureSampleType::Float);
    let params = create_buffer_type(BufferType::Uniform, wgslc::ExternalTextureParams::SIZE as u64);
    let mut types = [BindingType::Sampler(SamplerType::Filtering), plane, plane, params];
    let validator = Validator::default().with_emitted_bindings();
    let derived = validator.derive_layout([entry_point]).unwrap();
    assert_eq!(derived.entries.values().map(|entry| entry.ty).collect::<Vec<_>>(), types);

    let layout = create_layout(&types);
    validator.validate_bindings(entry_point, &layout).unwrap();
    assert_error(Validator::default().validate_bindings(entry_point, &layout), "external texture");
    assert_error(
        validator.validate_bindings(entry_point, &create_layout(&types[..3])),
        "binding 3",
    );
    types[2] = create_texture_type(TextureSampleType::UnfilterableFloat);
    assert_error(
        validator.validate_bindings(entry_point, &create_layout(&types)),
        "not filterable",
    );
}

#[test]
fn emitted_entries_follow_the_external_texture_options() {
    use wgslc::ExternalPlanes::{One, Three, Two, UpToThree, YcbcrSampler};
    let source = "
        @group(0) @binding(0) var linear: sampler;
        @group(0) @binding(1) var video: texture_external;
        @fragment fn main() { _ = textureSampleBaseClampToEdge(video, linear, vec2f()); }";
    let compile = |planes| {
        let layout = wgslc::ExternalTextureLayout::Bytes288;
        let external_textures =
            wgslc::ExternalTextureOptions { layout, planes, ..Default::default() };
        let output = wgslc::compile(source, &Options { external_textures, ..Options::default() });
        output.unwrap().reflection.entry_points[0].clone()
    };
    let sampler = BindingType::Sampler(SamplerType::Filtering);
    let plane = create_texture_type(TextureSampleType::Float);
    let params = create_buffer_type(BufferType::Uniform, 288);
    let cases: [(_, &[_]); 5] = [
        (One, &[(1, plane), (3, params)]),
        (Two, &[(1, plane), (2, plane), (3, params)]),
        (Three, &[(1, plane), (2, plane), (3, params), (4, plane)]),
        (UpToThree, &[(1, plane), (2, plane), (3, params), (4, plane)]),
        (YcbcrSampler, &[(1, BindingType::CombinedImageSampler), (3, params)]),
    ];
    let validator = Validator::default().with_emitted_bindings();
    for (planes, expected) in cases {
        let entry_point = compile(planes);
        let derived = validator.derive_layout([&entry_point]).unwrap();
        let entries = derived.entries.iter().map(|(slot, entry)| (slot.binding, entry.ty));
        assert_eq!(entries.skip(1).collect::<Vec<_>>(), expected, "{planes:?}");
        validator.validate_bindings(&entry_point, &derived).unwrap();
    }

    let validate =
        |planes, types: &[_]| validator.validate_bindings(&compile(planes), &create_layout(types));
    let small_params = create_buffer_type(BufferType::Uniform, 272);
    let unfilterable = create_texture_type(TextureSampleType::UnfilterableFloat);
    assert_error(validate(Two, &[sampler, plane, plane, small_params]), "needs 288 bytes");
    assert_error(validate(Three, &[sampler, plane, plane, params]), "binding 4");
    assert_error(validate(Three, &[sampler, plane, plane, params, unfilterable]), "not filterable");
    assert_error(
        validate(YcbcrSampler, &[sampler, plane, plane, params]),
        "as a combined image sampler",
    );
}
