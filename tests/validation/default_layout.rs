//! The layout that `layout: "auto"` derives.

use super::*;
use wgslc::reflection::TexelFormat;
use wgslc::validation::{SamplerType, StorageTextureAccess};

/// Derives a layout, and validates each entry point with it.
fn derive_layout(validator: Validator, sources: &[&str]) -> Result<PipelineLayout, Error> {
    let reflections: Vec<_> = sources.iter().map(|source| reflect(source)).collect();
    let mut entry_points = reflections.iter().flat_map(|reflection| &reflection.entry_points);
    let layout = validator.derive_layout(entry_points.clone())?;
    entry_points.try_for_each(|entry_point| validator.validate_bindings(entry_point, &layout))?;
    Ok(layout)
}

#[test]
fn derives_the_used_resources_and_their_visibility() {
    let source = "
        @group(0) @binding(0) var<uniform> transform: mat4x4f;
        @group(0) @binding(2) var<storage> lights: array<vec3f>;
        @group(0) @binding(3) var<storage> unused: u32;
        @group(2) @binding(0) var sampled: texture_2d<f32>;
        @group(2) @binding(1) var loaded: texture_2d<f32>;
        @group(2) @binding(2) var linear: sampler;
        @group(2) @binding(3) var shadow: sampler_comparison;
        @group(2) @binding(4) var video: texture_external;
        var<immediate> scale: vec3f;
        @vertex fn vs() -> @builtin(position) vec4f { return transform[0] * scale.x; }
        @fragment fn fs() {
            _ = transform; _ = lights[0]; _ = loaded; _ = shadow; _ = video;
            _ = textureSample(sampled, linear, vec2f());
        }";
    let fragment = Stages::FRAGMENT;
    let entries = [
        (0, 0, Stages::VERTEX | fragment, create_buffer_type(BufferType::Uniform, 64)),
        (0, 2, fragment, create_buffer_type(BufferType::ReadOnlyStorage, 16)),
        (2, 0, fragment, create_texture_type(TextureSampleType::Float)),
        (2, 1, fragment, create_texture_type(TextureSampleType::UnfilterableFloat)),
        (2, 2, fragment, BindingType::Sampler(SamplerType::Filtering)),
        (2, 3, fragment, BindingType::Sampler(SamplerType::Comparison)),
        (2, 4, fragment, BindingType::ExternalTexture),
    ]
    .map(|(group, binding, stages, ty)| (Binding { group, binding }, LayoutEntry::new(stages, ty)));
    for validator in RULES.map(create_validator) {
        assert_eq!(derive_layout(validator, &[source]), Ok(PipelineLayout::new(entries, 12)));
    }
}

fn create_source(declaration: &str, expression: &str) -> String {
    format!(
        "@group(0) @binding(0) var{declaration}; @group(0) @binding(1) var s: sampler;
         @fragment fn main() {{ _ = {expression}; }}"
    )
}

#[test]
fn only_webgpu_merges_different_entries() {
    let read_write = BindingType::StorageTexture {
        access: StorageTextureAccess::ReadWrite,
        format: Some(TexelFormat::R32Uint),
        dimension: Dimension::D2,
    };
    let cases = [
        (
            create_source("<uniform> r: f32", "r"),
            create_source("<uniform> r: vec4f", "r"),
            create_buffer_type(BufferType::Uniform, 16),
        ),
        (
            create_source(" r: texture_2d<f32>", "r"),
            create_source(" r: texture_2d<f32>", "textureSample(r, s, vec2f())"),
            create_texture_type(TextureSampleType::Float),
        ),
        (
            create_source(" r: texture_storage_2d<r32uint, write>", "r"),
            create_source(" r: texture_storage_2d<r32uint, read_write>", "r"),
            read_write,
        ),
    ];
    for (first, second, expected) in &cases {
        for sources in [[&**first, second], [second, first]] {
            assert_accepted_by([true, false, false], "no default layout", |validator| {
                let layout = derive_layout(validator, &sources)?;
                assert_eq!(layout.entries[&Binding { group: 0, binding: 0 }].ty, *expected);
                Ok(())
            });
        }
    }
}

#[test]
fn rejects_incompatible_stages() {
    let cases = [
        ("<uniform> r: f32", "<storage> r: f32"),
        ("<storage, read_write> r: f32", "<storage> r: f32"),
        (" r: sampler", " r: sampler_comparison"),
        (" r: texture_2d<f32>", " r: texture_depth_2d"),
        (" r: texture_2d<f32>", " r: texture_3d<f32>"),
        (" r: texture_2d<f32>", " r: texture_external"),
        (" r: texture_storage_2d<r32uint, read>", " r: texture_storage_2d<r32uint, read_write>"),
        (" r: texture_storage_2d<r32sint, write>", " r: texture_storage_2d<r32uint, read_write>"),
    ];
    for (first, second) in cases {
        let sources = [&*create_source(first, "r"), &create_source(second, "r")];
        let result = derive_layout(create_validator(Rules::Permissive), &sources);
        assert_error(result, "but another stage uses that binding as");
    }
}

#[test]
fn derives_a_non_filtering_sampler_for_an_integer_texture() {
    let gather = create_source(" r: texture_2d<u32>", "textureGather(0, r, s, vec2f())");
    let other = create_source(" r: texture_2d<u32>", "s");
    for sources in [[&*gather, &other], [&other, &gather]] {
        assert_accepted_by([false, true, true], "not filterable", |validator| {
            let entry =
                derive_layout(validator, &sources)?.entries[&Binding { group: 0, binding: 1 }];
            assert_eq!(entry.ty, BindingType::Sampler(SamplerType::NonFiltering));
            Ok(())
        });
    }
}

#[test]
fn limits_groups_and_immediates() {
    let derive = |declaration: &str| {
        let source = format!("{declaration}; @fragment fn main() {{ _ = r; }}");
        derive_layout(Validator::default(), &[&source])
    };
    derive("@group(3) @binding(0) var r: sampler").unwrap();
    assert_error(derive("@group(4) @binding(0) var r: sampler"), "`max_bind_groups` is 4");
    derive("var<immediate> r: mat4x4f").unwrap();
    assert_error(
        derive("struct S { a: mat4x4f, b: f32 } var<immediate> r: S"),
        "needs 80 bytes of immediate data, but `max_immediate_size` is 64",
    );
}
