//! Resources against explicit and default layouts.

use super::descriptor::VERTEX_SHADER;
use super::*;
use wgpu::BufferBindingType::{Storage, Uniform};
use wgpu::SamplerBindingType::{Comparison, Filtering, NonFiltering};
use wgpu::StorageTextureAccess::{ReadOnly, ReadWrite, WriteOnly};
use wgpu::TextureFormat::{R32Float, R32Uint};
use wgpu::TextureSampleType::{Depth, Float, Sint, Uint};
use wgpu::TextureViewDimension::{Cube, D2, D2Array, D3};
use wgpu::{BindingType, ShaderStages};

const FILTERABLE: wgpu::TextureSampleType = Float { filterable: true };
const UNFILTERABLE: wgpu::TextureSampleType = Float { filterable: false };
const READ_ONLY: wgpu::BufferBindingType = Storage { read_only: true };
const WRITABLE: wgpu::BufferBindingType = Storage { read_only: false };

/// Creates a pipeline whose fragment shader evaluates `expression`. `variables` and `types` are
/// both at consecutive bindings of group 0.
pub fn bind_resources(run: &Run, variables: &[&str], expression: &str, types: &[BindingType]) {
    let declarations: String = (variables.iter().enumerate())
        .map(|(binding, variable)| format!("@group(0) @binding({binding}) {variable};"))
        .collect();
    let source =
        format!("{declarations} {VERTEX_SHADER} @fragment fn fs() {{ let value = {expression}; }}");
    let group = run.create_group_layout(ShaderStages::FRAGMENT, types);
    Descriptor::new(source).with_layout(run.create_layout(&[Some(&group)], 0)).create_render(run);
}

fn bind_buffer(run: &Run, variable: &str, ty: wgpu::BufferBindingType, min_size: u64) {
    bind_resources(run, &[variable], "data[0]", &[create_buffer_type(ty, min_size)]);
}

fn bind_texture(run: &Run, texture_type: &str, ty: BindingType) {
    bind_resources(
        run,
        &[&format!("var image: {texture_type}")],
        "textureDimensions(image)",
        &[ty],
    );
}

fn bind_view(
    run: &Run,
    texture_type: &str,
    view_dimension: wgpu::TextureViewDimension,
    multisampled: bool,
) {
    let ty = BindingType::Texture { sample_type: UNFILTERABLE, view_dimension, multisampled };
    bind_texture(run, texture_type, ty);
}

fn bind_storage_texture(
    run: &Run,
    shader_access: &str,
    (access, format): (wgpu::StorageTextureAccess, wgpu::TextureFormat),
    view_dimension: wgpu::TextureViewDimension,
) {
    let ty = BindingType::StorageTexture { access, format, view_dimension };
    bind_texture(run, &format!("texture_storage_2d<r32uint, {shader_access}>"), ty);
}

fn bind_pair(run: &Run, scalar: &str, sample_type: wgpu::TextureSampleType, sampler: BindingType) {
    let variables = [&format!("var image: texture_2d<{scalar}>"), "var linear: sampler"];
    let types = [create_texture_type(sample_type), sampler];
    bind_resources(run, &variables, "textureGather(0, image, linear, vec2f())", &types);
}

/// Creates a pipeline whose stages both read a uniform buffer at `group`.
fn bind_in_both_stages(run: &Run, group: u32, layout: Option<wgpu::PipelineLayout>) {
    let source = format!(
        "@group({group}) @binding(0) var<uniform> data: vec4f;
         @vertex fn vs() -> @builtin(position) vec4f {{ return data; }}
         @fragment fn fs() {{ let value = data; }}"
    );
    Descriptor { layout, ..Descriptor::new(source) }.create_render(run);
}

fn create_uniform_group(run: &Run, visibility: ShaderStages) -> wgpu::BindGroupLayout {
    run.create_group_layout(visibility, &[create_buffer_type(Uniform, 0)])
}

fn restrict_visibility(run: &Run, invalid: ShaderStages) {
    let group = create_uniform_group(run, run.pick(ShaderStages::VERTEX_FRAGMENT, invalid));
    bind_in_both_stages(run, 0, Some(run.create_layout(&[Some(&group)], 0)));
}

/// Derives the layout of two stages that each declare binding 0, and evaluate an expression.
fn merge_stages(run: &Run, vertex: (&str, &str), fragment: (&str, &str)) {
    let source = format!(
        "@group(0) @binding(0) {}; @group(0) @binding(0) {};
         @group(0) @binding(1) var linear: sampler;
         @vertex fn vs() -> @builtin(position) vec4f {{ let value = {}; return vec4f(); }}
         @fragment fn fs() {{ let value = {}; }}",
        vertex.0, fragment.0, vertex.1, fragment.1
    );
    Descriptor::new(source).create_render(run);
}

invalid_cases! { CreatePipeline:
    missing_binding, "`data` at group 0, binding 1, where the layout has no entry", |run| {
        let types = [create_buffer_type(Uniform, 0); 2];
        let variables = ["var<uniform> unused: f32", "var<uniform> data: f32"];
        bind_resources(run, &variables, "data", &types[..run.pick(2, 1)])
    };
    group_beyond_the_layout, "group 1, binding 0, where the layout has no entry", |run| {
        let group = create_uniform_group(run, ShaderStages::VERTEX_FRAGMENT);
        bind_in_both_stages(run, run.pick(0, 1), Some(run.create_layout(&[Some(&group)], 0)))
    };
    group_is_a_hole, "group 0, binding 0, where the layout has no entry", |run| {
        let group = create_uniform_group(run, ShaderStages::VERTEX_FRAGMENT);
        bind_in_both_stages(run, run.pick(1, 0), Some(run.create_layout(&[None, Some(&group)], 0)))
    };
    invisible_to_vertex, "not visible to the vertex stage", |run| {
        restrict_visibility(run, ShaderStages::FRAGMENT)
    };
    invisible_to_fragment, "not visible to the fragment stage", |run| {
        restrict_visibility(run, ShaderStages::VERTEX | ShaderStages::COMPUTE)
    };
    invisible_to_compute_callee, "not visible to the compute stage", |run| {
        let source = "@group(0) @binding(0) var<uniform> data: f32;
            fn load() -> f32 { return data; }
            @compute @workgroup_size(1) fn main() { let value = load(); }";
        let visibility = run.pick(ShaderStages::COMPUTE, ShaderStages::VERTEX);
        let layout = run.create_layout(&[Some(&create_uniform_group(run, visibility))], 0);
        Descriptor::new(source).with_layout(layout).create_compute(run)
    };

    uniform_at_storage_entry, "as a uniform buffer", |run| {
        bind_buffer(run, "var<uniform> data: vec4f", run.pick(Uniform, READ_ONLY), 0)
    };
    storage_at_uniform_entry, "the layout has a uniform buffer", |run| {
        bind_buffer(run, "var<storage> data: vec4f", run.pick(READ_ONLY, Uniform), 0)
    };
    writable_at_read_only_entry, "the layout has a read-only-storage buffer", |run| {
        bind_buffer(run, "var<storage, read_write> data: vec4f", run.pick(WRITABLE, READ_ONLY), 0)
    };
    read_only_at_writable_entry, "the layout has a storage buffer", |run| {
        bind_buffer(run, "var<storage> data: vec4f", run.pick(READ_ONLY, WRITABLE), 0)
    };
    minimum_size_too_small, "needs 64 bytes", |run| {
        bind_buffer(run, "var<uniform> data: mat4x4f", Uniform, run.pick(64, 60))
    };
    minimum_size_below_one_element, "needs 16 bytes", |run| {
        bind_buffer(run, "var<storage> data: array<vec3f>", READ_ONLY, run.pick(16, 12))
    };
    buffer_at_sampler_entry, "the layout has a filtering sampler", |run| {
        let ty = run.pick(create_buffer_type(Uniform, 0), BindingType::Sampler(Filtering));
        bind_resources(run, &["var<uniform> data: f32"], "data", &[ty])
    };

    texture_at_buffer_entry, "the layout has a uniform buffer", |run| {
        let ty = run.pick(create_texture_type(Uint), create_buffer_type(Uniform, 0));
        bind_texture(run, "texture_2d<u32>", ty)
    };
    float_texture_at_uint_entry, "sample type uint", |run| {
        bind_texture(run, "texture_2d<f32>", create_texture_type(run.pick(FILTERABLE, Uint)))
    };
    uint_texture_at_sint_entry, "sample type sint", |run| {
        bind_texture(run, "texture_2d<u32>", create_texture_type(run.pick(Uint, Sint)))
    };
    depth_texture_at_float_entry, "sample type depth, but", |run| {
        bind_texture(run, "texture_depth_2d", create_texture_type(run.pick(Depth, UNFILTERABLE)))
    };
    float_texture_at_depth_entry, "sample type depth", |run| {
        bind_texture(run, "texture_2d<f32>", create_texture_type(run.pick(UNFILTERABLE, Depth)))
    };
    texture_at_array_entry, "has a 2d_array texture", |run| {
        bind_view(run, "texture_2d<f32>", run.pick(D2, D2Array), false)
    };
    cube_texture_at_3d_entry, "has a 3d texture", |run| {
        bind_view(run, "texture_cube<f32>", run.pick(Cube, D3), false)
    };
    texture_at_multisampled_entry, "has a multisampled", |run| {
        bind_view(run, "texture_2d<f32>", D2, run.pick(false, true))
    };
    multisampled_texture_at_plain_entry, "as a multisampled", |run| {
        bind_view(run, "texture_multisampled_2d<f32>", D2, run.pick(true, false))
    };

    storage_texture_at_sampled_entry, "as a 2d storage texture", |run| {
        let ty = run.pick("texture_2d<u32>", "texture_storage_2d<r32uint, read>");
        bind_texture(run, ty, create_texture_type(Uint))
    };
    storage_format_differs, "r32float", |run| {
        bind_storage_texture(run, "write", (WriteOnly, run.pick(R32Uint, R32Float)), D2)
    };
    storage_dimension_differs, "has a 3d storage texture", |run| {
        bind_storage_texture(run, "write", (WriteOnly, R32Uint), run.pick(D2, D3))
    };
    written_texture_at_read_only_entry, "read-only access", |run| {
        bind_storage_texture(run, "write", (run.pick(ReadWrite, ReadOnly), R32Uint), D2)
    };
    read_texture_at_read_write_entry, "read-write access", |run| {
        bind_storage_texture(run, "read", (run.pick(ReadOnly, ReadWrite), R32Uint), D2)
    };
    read_write_texture_at_write_only_entry, "write-only access", |run| {
        bind_storage_texture(run, "read_write", (run.pick(ReadWrite, WriteOnly), R32Uint), D2)
    };

    sampler_at_comparison_entry, "has a comparison sampler", |run| {
        bind_pair(run, "f32", FILTERABLE, BindingType::Sampler(run.pick(Filtering, Comparison)))
    };
    sampler_at_texture_entry, "as a non-comparison sampler", |run| {
        let ty = run.pick(BindingType::Sampler(Filtering), create_texture_type(FILTERABLE));
        bind_pair(run, "f32", FILTERABLE, ty)
    };
    comparison_sampler_at_plain_entry, "as a comparison sampler", |run| {
        let variables = ["var image: texture_depth_2d", "var shadow: sampler_comparison"];
        let sampler = BindingType::Sampler(run.pick(Comparison, NonFiltering));
        let call = "textureSampleCompare(image, shadow, vec2f(), 0.5)";
        bind_resources(run, &variables, call, &[create_texture_type(Depth), sampler])
    };
    filtered_unfilterable_texture, "samples `image` with `linear`", |run| {
        bind_pair(run, "f32", run.pick(FILTERABLE, UNFILTERABLE), BindingType::Sampler(Filtering))
    };
    filtered_uint_texture, "the sample type is uint", |run| {
        bind_pair(run, "u32", Uint, BindingType::Sampler(run.pick(NonFiltering, Filtering)))
    };
    filtered_sint_texture, "the sample type is sint", |run| {
        bind_pair(run, "i32", Sint, BindingType::Sampler(run.pick(NonFiltering, Filtering)))
    };

    derived_address_spaces_differ, "another stage uses that binding as a uniform buffer", |run| {
        let second = run.pick("var<uniform> b: f32", "var<storage> b: f32");
        merge_stages(run, ("var<uniform> a: f32", "a"), (second, "b"))
    };
    derived_sizes_differ, "of 8 bytes", |run| {
        let second = run.pick("var<uniform> b: u32", "var<uniform> b: vec2u");
        merge_stages(run, ("var<uniform> a: f32", "a"), (second, "b"))
    };
    derived_filtering_differs, "unfilterable-float", |run| {
        let call = run.pick("textureLoad(b, vec2u(), 0)", "textureSample(b, linear, vec2f())");
        let first = ("var a: texture_2d<f32>", "textureLoad(a, vec2u(), 0)");
        merge_stages(run, first, ("var b: texture_2d<f32>", call))
    };
    derived_binding_beyond_the_limit, "1000", |run| {
        let binding = run.pick(999, 1000);
        let source = format!(
            "@group(0) @binding({binding}) var<uniform> data: f32;
             @compute @workgroup_size(1) fn main() {{ let value = data; }}"
        );
        Descriptor::new(source).create_compute(run)
    };
    derived_writable_storage_in_vertex_stage, "VERTEX_WRITABLE_STORAGE", |run| {
        let first = run.pick("var<storage> a: f32", "var<storage, read_write> a: f32");
        merge_stages(run, (first, "a"), ("var<uniform> unused: f32", "0"))
    };
}

invalid_cases! { CreateShaderModule:
    group_beyond_the_limit, "`@group(4)`", |run| bind_in_both_stages(run, run.pick(3, 4), None);
}

/// Runs `statement` with a layout that lacks its variable in the invalid twin.
fn use_statically(run: &Run, statement: &str) {
    let source = format!(
        "@group(0) @binding(0) var<uniform> data: f32; const is_enabled = false;
         override is_overridden = false;
         @compute @workgroup_size(1) fn main() {{ {statement} }}"
    );
    let group = create_uniform_group(run, ShaderStages::COMPUTE);
    let layout = run.create_layout(&[run.pick(Some(&group), None)], 0);
    Descriptor::new(source).with_layout(layout).create_compute(run);
}

invalid_cases! { CreatePipeline:
    phony_assignment, "`data`", |run| use_statically(run, "_ = data;");
    phony_assignment_of_a_pointer, "`data`", |run| use_statically(run, "_ = &data;");
    unused_pointer, "`data`", |run| use_statically(run, "let p = &data;");
    constant_condition, "`data`", |run| use_statically(run, "if is_enabled { _ = data; }");
    overridden_condition, "`data`", |run| use_statically(run, "if is_overridden { _ = data; }");
    short_circuit, "`data`", |run| use_statically(run, "if is_enabled && data > 0 {}");
    unreachable_use, "`data`", |run| use_statically(run, "return; _ = data;");
}
