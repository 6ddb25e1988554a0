//! Pipelines that look invalid, or that WebGPU rejects, but that stock wgpu accepts.

use super::bindings::bind_resources;
use super::interfaces::{connect_attribute, connect_stages, connect_target, describe_outputs};
use super::*;
use wgpu::TextureFormat::{R8Unorm, Rgba8Unorm};
use wgpu::{BindingType, SamplerBindingType, TextureSampleType, VertexFormat};

#[test]
fn depth_texture_with_filtering_sampler() {
    check_accepted(|run| {
        let variables = ["var image: texture_depth_2d", "var linear: sampler"];
        let sampler = BindingType::Sampler(SamplerBindingType::Filtering);
        let types = [create_texture_type(TextureSampleType::Depth), sampler];
        bind_resources(run, &variables, "textureSample(image, linear, vec2f())", &types)
    });
}

#[test]
fn default_layout_of_integer_gather() {
    check_accepted(|run| {
        Descriptor::new(
            "@group(0) @binding(0) var image: texture_2d<u32>; @group(0) @binding(1) var s: sampler;
             @compute @workgroup_size(1)
             fn main() { let value = textureGather(0, image, s, vec2f()); }",
        )
        .create_compute(run)
    });
}

#[test]
fn unused_variable_that_does_not_match_its_entry() {
    check_accepted(|run| {
        let types = [create_texture_type(TextureSampleType::Uint)];
        bind_resources(run, &["var<uniform> unused: f32", "var absent: sampler"], "0", &types)
    });
}

#[test]
fn half_buffer_with_its_exact_minimum_size() {
    check_accepted(|run| {
        let source = "enable f16; @group(0) @binding(0) var<uniform> data: vec3h;
            @compute @workgroup_size(1) fn main() { let value = data; }";
        let ty = create_buffer_type(wgpu::BufferBindingType::Uniform, 6);
        let group = run.create_group_layout(wgpu::ShaderStages::COMPUTE, &[ty]);
        Descriptor::new(source)
            .with_layout(run.create_layout(&[Some(&group)], 0))
            .create_compute(run)
    });
}

#[test]
fn attribute_of_another_size() {
    check_accepted(|run| {
        connect_attribute(run, "vec4f", VertexFormat::Unorm8, 1);
        connect_attribute(run, "u32", VertexFormat::Uint32x4, 1);
        connect_attribute(run, "vec2h", VertexFormat::Float32x2, 1);
    });
}

#[test]
fn unused_outputs() {
    check_accepted(|run| {
        connect_stages(run, "@location(3) unused: f32", "");
        describe_outputs("@location(0) a: u32, @location(2) b: f32", &[None]).create_render(run);
        connect_target(run, "vec4h", R8Unorm);
    });
}

#[test]
fn sample_mask_with_alpha_to_coverage() {
    check_accepted(|run| {
        let outputs = "@location(0) color: vec4f, @builtin(sample_mask) mask: u32";
        let mut descriptor = describe_outputs(outputs, &[Some(Rgba8Unorm.into())]);
        descriptor.multisample.count = 4;
        descriptor.multisample.alpha_to_coverage_enabled = true;
        descriptor.create_render(run)
    });
}

#[test]
fn override_that_the_entry_point_does_not_use() {
    check_accepted(|run| {
        let source = "override unset: u32; override set_only: f32;
            @compute @workgroup_size(1) fn main() {}";
        Descriptor { constants: vec![("set_only", 1.0)], ..Descriptor::new(source) }
            .create_compute(run)
    });
}
