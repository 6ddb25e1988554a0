//! Vertex attributes, inter-stage variables and fragment outputs.

use super::descriptor::VERTEX_SHADER;
use super::*;
use wgpu::PrimitiveTopology::{LineList, PointList};
use wgpu::TextureFormat::{R8Unorm, Rg8Unorm, Rgba8Sint, Rgba8Uint, Rgba8Unorm};
use wgpu::VertexFormat::{Float32x2, Sint32, Uint8x2, Uint32, Unorm8x2};
use wgpu::{BlendFactor, ColorTargetState};

const DIRECTIVES: &str = "enable f16; enable clip_distances; enable dual_source_blending;";

/// Provides an attribute at `shader_location` to a shader that reads location 1 as `ty`.
pub fn connect_attribute(run: &Run, ty: &str, format: wgpu::VertexFormat, shader_location: u32) {
    let source = format!(
        "{DIRECTIVES}
         @vertex fn vs(@location(1) input: {ty}) -> @builtin(position) vec4f {{ return vec4f(); }}"
    );
    let attributes = vec![wgpu::VertexAttribute { format, offset: 0, shader_location }];
    Descriptor { attributes, ..Descriptor::new(source) }.create_render(run);
}

fn describe_stages(outputs: &str, inputs: &str) -> Descriptor {
    Descriptor::new(format!(
        "{DIRECTIVES} struct Vertex {{ @builtin(position) position: vec4f, {outputs} }}
         @vertex fn vs() -> Vertex {{ return Vertex(); }} @fragment fn fs({inputs}) {{}}"
    ))
}

pub fn connect_stages(run: &Run, outputs: &str, inputs: &str) {
    describe_stages(outputs, inputs).create_render(run);
}

/// Connects an output of type `valid` to an input of type `valid` or `invalid`.
fn change_input_type(run: &Run, valid: &str, invalid: &str) {
    let declare = |ty| format!("@location(0) @interpolate(flat) value: {ty}");
    connect_stages(run, &declare(valid), &declare(run.pick(valid, invalid)));
}

/// Gives the output the interpolation `valid`, and the input `valid` or `invalid`.
fn change_interpolation(run: &Run, valid: &str, invalid: &str) {
    let declare = |arguments| format!("@location(0) @interpolate({arguments}) value: f32");
    connect_stages(run, &declare(valid), &declare(run.pick(valid, invalid)));
}

fn declare_variables(count: u32) -> String {
    (0..count).map(|location| format!("@location({location}) v{location}: f32,")).collect()
}

pub fn describe_outputs(outputs: &str, targets: &[Option<ColorTargetState>]) -> Descriptor {
    let source = format!(
        "{DIRECTIVES} {VERTEX_SHADER} struct Fragment {{ {outputs} }}
         @fragment fn fs() -> Fragment {{ return Fragment(); }}"
    );
    Descriptor { targets: targets.to_vec(), ..Descriptor::new(source) }
}

pub fn connect_target(run: &Run, ty: &str, target: impl Into<ColorTargetState>) {
    describe_outputs(&format!("@location(0) color: {ty}"), &[Some(target.into())])
        .create_render(run);
}

/// Returns a one-component target whose color is blended with `dst_factor`.
fn create_blended_target(dst_factor: BlendFactor) -> ColorTargetState {
    let color = wgpu::BlendComponent { dst_factor, ..wgpu::BlendComponent::REPLACE };
    let blend = wgpu::BlendState { color, ..wgpu::BlendState::REPLACE };
    ColorTargetState { blend: Some(blend), ..R8Unorm.into() }
}

fn write_depth(run: &Run, invalid: Option<wgpu::DepthStencilState>) {
    let outputs = "@location(0) color: f32, @builtin(frag_depth) depth: f32";
    let mut descriptor = describe_outputs(outputs, &[Some(R8Unorm.into())]);
    descriptor.depth_stencil = run.pick(descriptor.depth_stencil, invalid);
    descriptor.create_render(run);
}

invalid_cases! { CreatePipeline:
    missing_attribute, "no vertex attribute provides the vertex input `input`", |run| {
        connect_attribute(run, "vec2f", Float32x2, run.pick(1, 0))
    };
    float_input_of_uint_attribute, "has a uint format", |run| {
        connect_attribute(run, "vec2f", run.pick(Unorm8x2, Uint8x2), 1)
    };
    uint_input_of_normalized_attribute, "has a float format", |run| {
        connect_attribute(run, "vec2u", run.pick(Uint8x2, Unorm8x2), 1)
    };
    uint_input_of_sint_attribute, "has a sint format", |run| {
        connect_attribute(run, "u32", run.pick(Uint32, Sint32), 1)
    };

    missing_vertex_output, "no output of the vertex shader `vs` provides", |run| {
        let input = run.pick("@location(0) uv: vec2f", "@location(1) uv: vec2f");
        connect_stages(run, "@location(0) uv: vec2f", input)
    };
    wider_input, "`vec3<f32>`", |run| change_input_type(run, "vec2f", "vec3f");
    narrower_input, "`vec2<f32>`", |run| change_input_type(run, "vec4f", "vec2f");
    input_of_another_sign, "`i32`", |run| change_input_type(run, "u32", "i32");
    input_of_another_width, "`f16`", |run| change_input_type(run, "f32", "f16");
    interpolation_differs, "linear", |run| {
        change_interpolation(run, "perspective, center", "linear, center")
    };
    sampling_differs, "centroid", |run| {
        change_interpolation(run, "perspective, center", "perspective, centroid")
    };
    flat_sampling_differs, "either", |run| change_interpolation(run, "flat, first", "flat, either");
    output_location_beyond_the_limit, "`max_inter_stage_shader_variables` is 16", |run| {
        connect_stages(run, run.pick("@location(15) a: f32", "@location(16) a: f32"), "")
    };
    connected_location_beyond_the_limit, "`@location(4000)`", |run| {
        let variable = run.pick("@location(4) a: f32", "@location(4000) a: f32");
        connect_stages(run, variable, variable)
    };
    clip_distances_use_locations, "minus 2 for `clip_distances`", |run| {
        let count = run.pick(4, 5);
        let outputs =
            format!("@builtin(clip_distances) c: array<f32, {count}>, @location(14) a: f32");
        connect_stages(run, &outputs, "")
    };
    point_size_uses_a_variable, "minus 1 for `point-list`", |run| {
        let topology = run.pick(LineList, PointList);
        Descriptor { topology, ..describe_stages(&declare_variables(16), "") }.create_render(run)
    };
    built_in_input_uses_a_variable, "minus 1 for `front_facing`", |run| {
        let builtin = run.pick("@builtin(position) p: vec4f", "@builtin(front_facing) f: bool");
        connect_stages(run, &declare_variables(16), &(declare_variables(16) + builtin))
    };

    float_output_to_uint_target, "has a uint format", |run| {
        connect_target(run, "vec4f", run.pick(Rgba8Unorm, Rgba8Uint))
    };
    uint_output_to_sint_target, "has a sint format", |run| {
        connect_target(run, "vec4u", run.pick(Rgba8Uint, Rgba8Sint))
    };
    sint_output_to_float_target, "has a float format", |run| {
        connect_target(run, "vec4i", run.pick(Rgba8Sint, Rgba8Unorm))
    };
    output_lacks_components, "has 4 components", |run| {
        connect_target(run, run.pick("vec4f", "vec3f"), Rgba8Unorm)
    };
    scalar_output_to_two_components, "has 2 components", |run| {
        connect_target(run, "f32", run.pick(R8Unorm, Rg8Unorm))
    };
    written_target_without_output, "no output at `@location(1)`", |run| {
        let write_mask = run.pick(wgpu::ColorWrites::empty(), wgpu::ColorWrites::RED);
        let targets = [R8Unorm.into(), ColorTargetState { write_mask, ..R8Unorm.into() }];
        describe_outputs("@location(0) color: f32", &targets.map(Some)).create_render(run)
    };
    output_beyond_the_attachment_limit, "`max_color_attachments` is 8", |run| {
        let output = run.pick("@location(7) color: f32", "@location(8) color: f32");
        describe_outputs(output, &[]).create_render(run)
    };
    blending_without_alpha, "reads its alpha", |run| {
        let target = create_blended_target(BlendFactor::OneMinusSrcAlpha);
        connect_target(run, run.pick("vec4f", "vec3f"), target)
    };
    blending_without_second_source, "no `@blend_src(1)` output", |run| {
        let outputs = run.pick(
            "@location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f",
            "@location(0) a: vec4f",
        );
        let target = create_blended_target(BlendFactor::Src1);
        describe_outputs(outputs, &[Some(target)]).create_render(run)
    };
    depth_output_without_attachment, "no depth attachment", |run| write_depth(run, None);
    depth_output_to_stencil_attachment, "no depth attachment", |run| {
        let format = wgpu::TextureFormat::Stencil8;
        write_depth(run, Some(wgpu::DepthStencilState::stencil(format, Default::default())))
    };
    // wgpu itself reports this, and the wrapper must not hide it or panic first.
    depth_format_as_color_target, "Depth16Unorm", |run| {
        connect_target(run, "f32", run.pick(R8Unorm, wgpu::TextureFormat::Depth16Unorm))
    };
}
