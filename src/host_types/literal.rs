//! Prints a constant's value as a Rust expression or a C initializer.

use super::{Element, HostStruct};
use crate::reflection::{ConstantValue, Scalar};
use wgslc_ir::ScalarValue;

/// The syntax of one host language.
pub(super) trait LiteralSyntax {
    const ARRAY_DELIMITERS: [char; 2];

    /// Formats the decimal `digits`, or the name of a bool, as a value of `scalar`.
    fn format_scalar(scalar: Scalar, digits: String) -> String;
    fn format_padding(size: u32) -> String;
    /// The text before the brace that opens a value of the structure at `index`.
    fn format_struct_prefix(&self, index: usize) -> String;
    fn format_field_prefix(&self, struct_index: usize, field_index: usize) -> String;
}

/// Appends `value` to `text`. The recursion depth is the depth of the type.
pub(super) fn write_literal<S: LiteralSyntax>(
    text: &mut String,
    context: (&S, &[HostStruct]),
    (element, dimensions): (Element, &[u32]),
    value: &ConstantValue,
) {
    const ZERO: &ConstantValue = &ConstantValue::Int(0);
    let (syntax, structs) = context;
    let mut children = match value {
        ConstantValue::Composite(children) => children.iter(),
        _ => [].iter(),
    };
    // The padding component of a `vec3` has no value.
    let mut next_child = || children.next().unwrap_or(ZERO);
    match (element, dimensions) {
        (Element::Byte, _) => *text += &S::format_padding(dimensions.iter().product()),
        (_, [length, inner @ ..]) => {
            text.push(S::ARRAY_DELIMITERS[0]);
            for index in 0..*length {
                *text += if index == 0 { "" } else { ", " };
                write_literal(text, context, (element, inner), next_child());
            }
            text.push(S::ARRAY_DELIMITERS[1]);
        }
        (Element::Scalar(scalar), []) => {
            *text += &S::format_scalar(scalar, format_digits(scalar, value))
        }
        (Element::Struct(struct_index), []) => {
            *text += &syntax.format_struct_prefix(struct_index);
            for (index, field) in structs[struct_index].fields.iter().enumerate() {
                *text += if index == 0 { "{ " } else { ", " };
                *text += &syntax.format_field_prefix(struct_index, index);
                let child = if field.name.is_some() { next_child() } else { ZERO };
                write_literal(text, context, (field.ty.element, &field.ty.dimensions), child);
            }
            *text += " }";
        }
    }
}

fn format_digits(scalar: Scalar, value: &ConstantValue) -> String {
    let (integer, float) = match *value {
        ConstantValue::Bool(value) => (i128::from(value), 0.0),
        ConstantValue::Int(value) => (value.into(), 0.0),
        ConstantValue::Uint(value) => (value.into(), 0.0),
        ConstantValue::Float(value) => (0, value),
        ConstantValue::Composite(_) => unreachable!("a value has the shape of its type"),
    };
    match scalar {
        Scalar::Bool => (integer != 0).to_string(),
        Scalar::F16 => format!("{:#06x}", ScalarValue::from_f64(scalar.to_ir(), float).to_bits()),
        Scalar::F32 => format!("{:?}", float as f32),
        _ if scalar.is_float() => format!("{float:?}"),
        _ => integer.to_string(),
    }
}
