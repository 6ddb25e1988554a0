//! Tests of `wgslc::validation`, which need no device.

mod bindings;
mod default_layout;
mod dialect;
mod draw_time;
mod entry_points;
mod matrices;
mod render;

use std::fmt::Debug;
use std::num::NonZeroU64;
use wgslc::reflection::Dimension;
use wgslc::validation::{
    BindingType, BufferType, LayoutEntry, Limits, PipelineLayout, Rules, Stages, TextureSampleType,
    Validator,
};
use wgslc::{Binding, Error, ErrorKind, Module, Reflection};

/// The order of the columns in the manual's table.
const RULES: [Rules; 3] = [Rules::WebGpu, Rules::Wgpu, Rules::Wgpu30];

#[track_caller]
fn reflect(source: &str) -> Reflection {
    Module::parse(source).unwrap().reflection().clone()
}

fn create_validator(rules: Rules) -> Validator {
    Validator::new(Limits::default(), rules)
}

/// Returns a layout with `types` at consecutive bindings of group 0.
fn create_layout(types: &[BindingType]) -> PipelineLayout {
    let visibility = Stages::VERTEX | Stages::FRAGMENT | Stages::COMPUTE;
    let entries = (0..)
        .zip(types)
        .map(|(binding, &ty)| (Binding { group: 0, binding }, LayoutEntry::new(visibility, ty)));
    PipelineLayout::new(entries, 0)
}

fn create_buffer_type(ty: BufferType, min_size: u64) -> BindingType {
    BindingType::Buffer { ty, min_size: NonZeroU64::new(min_size) }
}

fn create_texture_type(sample_type: TextureSampleType) -> BindingType {
    BindingType::Texture { sample_type, dimension: Dimension::D2, multisampled: false }
}

fn declare_variables(count: u32) -> String {
    (0..count).map(|location| format!("@location({location}) v{location}: f32,")).collect()
}

#[track_caller]
fn assert_error<T: Debug>(result: Result<T, Error>, expected: &str) {
    let error = result.expect_err(expected);
    assert_eq!(error.kind(), ErrorKind::PipelineCreation);
    assert!(error.to_string().contains(expected), "expected `{expected}` in: {error}");
}

/// Asserts which of [`RULES`] accept a use, and that the others report `message`.
#[track_caller]
fn assert_accepted_by<T: Debug>(
    expected: [bool; 3],
    message: &str,
    validate: impl Fn(Validator) -> Result<T, Error>,
) {
    for (rules, is_accepted) in RULES.into_iter().zip(expected).chain([(Rules::Permissive, true)]) {
        let result = validate(create_validator(rules));
        assert_eq!(result.is_ok(), is_accepted, "{rules:?}: {result:?}");
        if !is_accepted {
            assert_error(result, message);
        }
    }
}
