//! Entry point selection, stage order and workgroup limits.

use super::*;
use wgslc::validation::{RenderState, Requirements, Shader};
use wgslc::{Options, Stage};

const STAGES: &str = "
    @vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }
    @compute @workgroup_size(1) fn first() {}
    @compute @workgroup_size(1) fn second() {}";

#[test]
fn selects_by_stage_and_name() {
    let reflection = reflect(STAGES);
    let select = |stage, name| {
        Shader::select(&reflection, stage, name).map(|shader| shader.entry_point.name.as_str())
    };
    assert_eq!(select(Stage::Vertex, None), Ok("vs"));
    assert_eq!(select(Stage::Compute, Some("second")), Ok("second"));
    assert_error(select(Stage::Fragment, None), "no fragment entry point");
    assert_error(select(Stage::Compute, None), "than one compute entry point (`first`, `second`)");
    assert_error(select(Stage::Compute, Some("vs")), "`vs` is a vertex entry point");
    assert_error(select(Stage::Vertex, Some("main")), "`main`; for the vertex stage it has `vs`");
    assert_error(select(Stage::Fragment, Some("main")), "for the fragment stage it has none");
}

#[test]
fn truncates_a_long_list_of_entry_points() {
    let source: String =
        (0..100).map(|index| format!("@compute @workgroup_size(1) fn f{index}() {{}}")).collect();
    assert_error(Shader::select(&reflect(&source), Stage::Compute, None), "`f7`, ...)");
}

#[test]
fn rejects_a_stage_that_the_pipeline_does_not_have() {
    let reflection = reflect(STAGES);
    let [vertex, compute] = [0, 1].map(|i| Shader::new(&reflection, &reflection.entry_points[i]));
    let (validator, layout, state) =
        (Validator::default(), PipelineLayout::default(), RenderState::default());
    assert_error(
        validator.validate_compute_pipeline(vertex, &layout),
        "a compute pipeline cannot have the stages [vertex]",
    );
    let validate = |shaders| validator.validate_render_pipeline(shaders, &layout, &state);
    let (valid, with_compute, repeated) = ([vertex], [compute], [vertex, vertex]);
    validate(&valid).unwrap();
    assert_error(validate(&with_compute), "a render pipeline cannot have the stages [compute]");
    assert_error(validate(&repeated), "[vertex, vertex]");
    assert_error(validate(&[]), "[]");
    assert_error(validator.validate_ray_tracing_pipeline(&valid, &layout), "[vertex]");
}

fn validate_compute(reflection: &Reflection) -> Result<Requirements, Error> {
    let shader = Shader::select(reflection, Stage::Compute, None)?;
    Validator::default().validate_compute_pipeline(shader, &PipelineLayout::default())
}

#[test]
fn limits_the_workgroup_size() {
    let validate = |size: &str| {
        validate_compute(&reflect(&format!("@compute @workgroup_size({size}) fn main() {{}}")))
    };
    for size in ["256", "1, 256", "1, 1, 64", "16, 16"] {
        validate(size).unwrap();
    }
    assert_error(validate("257"), "257 in x, but the compute stage's limit is 256");
    assert_error(validate("1, 257"), "257 in y");
    assert_error(validate("1, 1, 65"), "65 in z, but the compute stage's limit is 64");
    assert_error(validate("16, 17"), "272 invocations");
}

#[test]
fn rounds_each_workgroup_variable_up_to_16_bytes() {
    let validate = |count: u32| {
        validate_compute(&reflect(&format!(
            "var<workgroup> flag: u32; var<workgroup> data: array<u32, {count}>;
             var<workgroup> unused: array<u32, 9999>;
             @compute @workgroup_size(1) fn main() {{ data[0] = flag; }}"
        )))
    };
    validate(4092).unwrap();
    assert_error(validate(4093), "16400 bytes of workgroup memory");
}

#[test]
fn limits_a_workgroup_size_from_overrides() {
    let module =
        Module::parse("override n: u32; @compute @workgroup_size(n) fn main() {}").unwrap();
    let validate = |value| {
        let options = Options { overrides: vec![("n".into(), value)], ..Options::default() };
        validate_compute(&module.compile(&options).unwrap().reflection)
    };
    validate(256.0).unwrap();
    assert_error(validate(257.0), "257 in x");
}
