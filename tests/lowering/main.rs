//! Asserts on the emitted instructions, where execution cannot detect a bug: a driver may return
//! the expected result for code whose behavior Vulkan leaves undefined.
//!
//! Each shader reads its inputs from buffers and writes its results to one, which prevents constant
//! folding and dead code elimination. Each test checks one property, not a whole listing.

mod analyses;
mod arithmetic;
mod builtins;
mod capabilities;
mod control_flow;
mod entry_points;
mod external_textures;
mod layout;
mod listing;
mod memory;
mod memory_model;
mod optimizer;
mod options;
mod subgroup_matrices;
mod subgroups;
mod textures;
mod wgpu;
mod workarounds;
mod workarounds_by_driver;

use listing::Listing;
use wgslc::{Device, Options, Safety};

const MANUAL: &str = include_str!("../../docs/guarantees.md");

/// The inputs that any test shader may read, by type. Unused ones are not emitted.
const INPUTS: [(&str, &[&str]); 9] = [
    ("i32", &["i", "j", "k"]),
    ("u32", &["u", "v", "w"]),
    ("f32", &["f", "g", "h"]),
    ("vec4i", &["iv", "jv"]),
    ("vec4u", &["uv", "vv"]),
    ("vec4f", &["fv", "gv"]),
    ("mat2x2f", &["m", "n"]),
    ("f16", &["half"]),
    ("array<u32>", &["words"]),
];

/// Declares the [`INPUTS`], any `extra_inputs`, and `out`, an output array of `u32`.
fn declare_inputs(extra_inputs: &[(&str, &[&str])]) -> String {
    let mut text =
        "@group(3) @binding(0) var<storage, read_write> out: array<u32, 64>;\n".to_owned();
    let inputs = INPUTS.iter().chain(extra_inputs);
    let inputs = inputs.flat_map(|(ty, names)| names.iter().map(move |name| (name, ty)));
    for (binding, (name, ty)) in (1..).zip(inputs) {
        let space = if ty.starts_with("acceleration_structure") { "" } else { "<storage>" };
        text += &format!("@group(3) @binding({binding}) var{space} {name}: {ty};\n");
    }
    text
}

fn compile_shader_with(options: &Options, source: &str) -> Listing {
    let directive = "enable f16, subgroups, clip_distances, dual_source_blending, primitive_index;";
    Listing::new(&format!("{directive}\n{source}\n{}", declare_inputs(&[])), options)
}

fn compile_shader(source: &str) -> Listing {
    compile_shader_with(&Options::default(), source)
}

fn format_kernel(declarations: &str, body: &str) -> String {
    format!("{declarations}\n@compute @workgroup_size(1) fn main() {{\n{body}\n}}")
}

/// Compiles a compute shader with `body`.
fn compile_kernel_with(options: &Options, declarations: &str, body: &str) -> Listing {
    compile_shader_with(options, &format_kernel(declarations, body))
}

fn compile_kernel(declarations: &str, body: &str) -> Listing {
    compile_kernel_with(&Options::default(), declarations, body)
}

/// Compiles a compute shader that stores `expression`, of type `ty`.
fn compile_expression_with(options: &Options, ty: &str, expression: &str) -> Listing {
    let result = format!("@group(0) @binding(0) var<storage, read_write> result: {ty};");
    compile_kernel_with(options, &result, &format!("result = {expression};"))
}

fn compile_expression(ty: &str, source: &str) -> Listing {
    compile_expression_with(&Options::default(), ty, source)
}

/// Asserts, for each type, expression and formula, that some instruction computes the formula.
#[track_caller]
fn assert_formulas(cases: &[(&str, &str, &str)]) {
    for (ty, source, formula) in cases {
        compile_expression(ty, source).assert_computes(formula);
    }
}

fn configure_device(configure: impl FnOnce(&mut Device)) -> Options {
    let mut options = Options::default();
    configure(&mut options.device);
    options
}

fn configure_safety(configure: impl FnOnce(&mut Safety)) -> Options {
    let mut options = Options::default();
    configure(&mut options.safety);
    options
}
