//! Vertex attributes, inter-stage variables and fragment outputs.

use super::*;
use wgslc::validation::{
    ColorTarget, ComponentType, RenderState, Shader, Topology, VertexAttribute,
};

/// A render pipeline. Each string is a list of parameters or of structure members.
#[derive(Default)]
struct Pipeline<'a> {
    vertex_inputs: &'a str,
    vertex_outputs: &'a str,
    fragment_inputs: &'a str,
    fragment_outputs: &'a str,
    state: RenderState,
}

impl Pipeline<'_> {
    fn validate_with(&self, validator: Validator) -> Result<(), Error> {
        let Self { vertex_inputs, vertex_outputs, fragment_inputs, fragment_outputs, state } = self;
        let fragment = match fragment_outputs.is_empty() {
            true => "{}".to_owned(),
            false => format!("-> Out {{ return Out(); }} struct Out {{ {fragment_outputs} }}"),
        };
        let reflection = reflect(&format!(
            "enable f16, clip_distances, dual_source_blending;
             struct Vertex {{ @builtin(position) position: vec4f, {vertex_outputs} }}
             @vertex fn vs({vertex_inputs}) -> Vertex {{ return Vertex(); }}
             @fragment fn fs({fragment_inputs}) {fragment}"
        ));
        let shaders = [0, 1].map(|i| Shader::new(&reflection, &reflection.entry_points[i]));
        validator.validate_render_pipeline(&shaders, &PipelineLayout::default(), state).map(drop)
    }

    fn validate(&self) -> Result<(), Error> {
        self.validate_with(Validator::default())
    }
}

fn connect_stages<'a>(vertex_outputs: &'a str, fragment_inputs: &'a str) -> Pipeline<'a> {
    Pipeline { vertex_outputs, fragment_inputs, ..Pipeline::default() }
}

fn connect_targets<'a>(fragment_outputs: &'a str, targets: &[Option<ColorTarget>]) -> Pipeline<'a> {
    let mut pipeline = Pipeline { fragment_outputs, ..Pipeline::default() };
    pipeline.state.color_targets = targets.to_vec();
    pipeline
}

#[test]
fn a_vertex_input_needs_an_attribute_of_its_numeric_type() {
    use ComponentType::{Float, Float64, Sint, Uint};
    for (ty, expected) in [("vec3f", Float), ("f16", Float), ("i32", Sint), ("vec4u", Uint)] {
        let vertex_inputs = &format!("@builtin(vertex_index) i: u32, @location(2) value: {ty}");
        let mut pipeline = Pipeline { vertex_inputs, ..Pipeline::default() };
        pipeline.state.vertex_attributes = vec![VertexAttribute::new(0, expected)];
        assert_error(
            pipeline.validate(),
            "no vertex attribute provides the vertex input `value` at `@location(2)` of `vs`",
        );
        for format in [Float, Sint, Uint, Float64] {
            pipeline.state.vertex_attributes = vec![VertexAttribute::new(2, format)];
            match format == expected {
                true => pipeline.validate().unwrap(),
                false => assert_error(pipeline.validate(), &format!("has a {format} format")),
            }
        }
    }
}

#[test]
fn a_fragment_input_needs_an_output_of_its_type() {
    let output = "@location(1) uv: vec2f, @location(5) unused: f32";
    connect_stages(output, "@location(1) renamed: vec2f").validate().unwrap();
    for validator in RULES.map(create_validator) {
        let validate = |input| connect_stages(output, input).validate_with(validator);
        assert_error(validate("@location(0) uv: vec2f"), "no output of the vertex shader `vs`");
        assert_error(validate("@location(1) uv: vec3f"), "has type `vec3<f32>`, but the vertex");
        assert_error(validate("@location(1) uv: vec2h"), "has type `vec2<f16>`");
        assert_error(validate("@location(1) uv: f16"), "has type `f16`");
    }
    assert_accepted_by([false, false, true], "has type `f32`", |validator| {
        connect_stages(output, "@location(1) u: f32").validate_with(validator)
    });
}

#[test]
fn interpolation_must_match_after_defaults_apply() {
    let classes: [&[&str]; 6] = [
        &["", "@interpolate(perspective)", "@interpolate(perspective, center)"],
        &["@interpolate(perspective, centroid)"],
        &["@interpolate(linear)", "@interpolate(linear, center)"],
        &["@interpolate(linear, sample)"],
        &["@interpolate(flat)", "@interpolate(flat, first)"],
        &["@interpolate(flat, either)"],
    ];
    let declarations: Vec<_> = (classes.iter().enumerate())
        .flat_map(|(class, attributes)| {
            attributes.iter().map(move |text| (class, format!("@location(0) {text} value: f32")))
        })
        .collect();
    for (output_class, output) in &declarations {
        for (input_class, input) in &declarations {
            let result = connect_stages(output, input).validate();
            match output_class == input_class {
                true => result.unwrap(),
                false => assert_error(result, "`fs` has `@interpolate("),
            }
        }
    }
}

#[test]
fn limits_the_locations_of_vertex_outputs() {
    let validate = |outputs| connect_stages(outputs, "").validate();
    validate("@location(15) last: f32").unwrap();
    assert_error(validate("@location(16) a: f32"), "`max_inter_stage_shader_variables` is 16");
    assert_error(validate("@location(4000) a: f32"), "`@location(4000)` of `vs` is out of range");
    validate("@builtin(clip_distances) c: array<f32, 4>, @location(14) a: f32").unwrap();
    assert_error(
        validate("@builtin(clip_distances) c: array<f32, 5>, @location(14) a: f32"),
        "is 16, minus 2 for `clip_distances`",
    );
}

#[test]
fn a_point_list_uses_one_variable_but_no_location() {
    let validate = |outputs: &str, topology| {
        let mut pipeline = connect_stages(outputs, "");
        pipeline.state.topology = topology;
        pipeline.validate()
    };
    validate(&declare_variables(16), Topology::LineList).unwrap();
    validate(&(declare_variables(14) + "@location(15) last: f32"), Topology::PointList).unwrap();
    assert_error(
        validate(&declare_variables(16), Topology::PointList),
        "`vs` has 16 user-defined outputs, but `max_inter_stage_shader_variables` is 16, minus 1",
    );
}

#[test]
fn built_in_fragment_inputs_use_variables() {
    let outputs = declare_variables(16);
    let validate = |count, builtins| {
        connect_stages(&outputs, &(declare_variables(count) + builtins)).validate()
    };
    validate(16, "@builtin(position) p: vec4f").unwrap();
    let builtins = "@builtin(front_facing) f: bool, @builtin(sample_index) s: u32";
    validate(14, builtins).unwrap();
    assert_error(validate(15, builtins), "minus 1 for `front_facing`, minus 1 for `sample_index`");
}

#[test]
fn a_limit_of_zero_does_not_underflow() {
    let mut limits = Limits::default();
    limits.max_inter_stage_shader_variables = 0;
    let validator = Validator::new(limits, Rules::WebGpu);
    Pipeline::default().validate_with(validator).unwrap();
    let pipeline = connect_stages("@builtin(clip_distances) c: array<f32, 8>", "");
    assert_error(pipeline.validate_with(validator), "is 0, minus 2");
}

#[test]
fn a_color_output_covers_its_target() {
    use ComponentType::{Float, Sint, Uint};
    let validate = |ty: &str, format, component_count| {
        let targets = [None, Some(ColorTarget::new(format, component_count))];
        connect_targets(&format!("@location(1) color: {ty}"), &targets).validate()
    };
    validate("vec4f", Float, 1).unwrap();
    validate("vec2i", Sint, 2).unwrap();
    validate("u32", Uint, 1).unwrap();
    assert_error(validate("vec4f", Uint, 4), "`vec4<f32>`, but color target 1 has a uint format");
    assert_error(validate("vec4u", Sint, 4), "has a sint format");
    assert_error(validate("vec3f", Float, 4), "the format of color target 1 has 4 components");
    assert_accepted_by([true, true, false], "has type `vec4<f16>`", |validator| {
        connect_targets("@location(0) color: vec4h", &[Some(ColorTarget::new(Float, 4))])
            .validate_with(validator)
    });
}

#[test]
fn an_output_needs_no_target_but_is_limited() {
    connect_targets("@location(0) a: u32, @location(7) b: f32", &[None]).validate().unwrap();
    assert_error(
        connect_targets("@location(8) a: f32", &[]).validate(),
        "`max_color_attachments` is 8",
    );
}

#[test]
fn a_written_target_needs_an_output() {
    let mut target = ColorTarget::new(ComponentType::Float, 4);
    assert_accepted_by([false, false, true], "no output at `@location(1)`", |validator| {
        connect_targets("@location(0) a: vec4f", &[None, Some(target)]).validate_with(validator)
    });
    target.is_written = false;
    connect_targets("", &[Some(target)]).validate().unwrap();
}

#[test]
fn blending_needs_the_values_that_it_reads() {
    let mut target = ColorTarget::new(ComponentType::Float, 1);
    target.blends_source_alpha = true;
    connect_targets("@location(0) a: vec4f", &[Some(target)]).validate().unwrap();
    assert_accepted_by([false, false, true], "reads its alpha", |validator| {
        connect_targets("@location(0) a: vec3f", &[Some(target)]).validate_with(validator)
    });

    let both_sources = "@location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f";
    connect_targets(both_sources, &[Some(target)]).validate().unwrap();
    target.blends_second_source = true;
    connect_targets(both_sources, &[Some(target)]).validate().unwrap();
    assert_error(
        connect_targets("@location(0) a: vec4f", &[Some(target)]).validate(),
        "`fs` has no `@blend_src(1)` output",
    );
}

#[test]
fn frag_depth_needs_a_depth_attachment() {
    let mut pipeline = connect_targets("@builtin(frag_depth) depth: f32", &[]);
    assert_error(pipeline.validate(), "no depth attachment");
    pipeline.state.has_depth_attachment = true;
    pipeline.validate().unwrap();
}

#[test]
fn only_webgpu_rejects_sample_mask_with_alpha_to_coverage() {
    let mut pipeline = connect_targets("@builtin(sample_mask) mask: u32", &[]);
    pipeline.validate().unwrap();
    pipeline.state.alpha_to_coverage = true;
    assert_accepted_by([false, true, true], "alpha to coverage", |validator| {
        pipeline.validate_with(validator)
    });
}
