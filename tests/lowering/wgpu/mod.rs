//! The `wgpu` dialect. Each shader is also validated with `optimize` and with `debug_info`.

mod atomics;
mod binding_arrays;
mod departures;
mod mesh;
mod ray_pipelines;
mod ray_queries;
mod scalars;
mod stages;

use wgslc::{Dialect, Features, Options};

use crate::Listing;

const EXTENSIONS: &str = "enable f16, clip_distances, primitive_index, draw_index, wgpu_f64, \
    wgpu_int16, wgpu_binding_array, wgpu_per_vertex, wgpu_debug_printf, wgpu_mesh_shader, \
    wgpu_ray_query, wgpu_ray_query_vertex_return, wgpu_ray_tracing_pipeline, \
    wgpu_ray_tracing_invocation_reorder;";

/// The inputs that the dialect adds to [`crate::INPUTS`].
const INPUTS: [(&str, &[&str]); 6] = [
    ("i64", &["il", "jl"]),
    ("u64", &["ul", "vl"]),
    ("i16", &["ish", "jsh"]),
    ("u16", &["ush", "vsh"]),
    ("f64", &["d"]),
    ("acceleration_structure<vertex_return>", &["scene"]),
];

fn get_features() -> Features {
    Features::ALL.with_dialect(Dialect::Wgpu)
}

fn complete_source(source: &str) -> String {
    format!("{EXTENSIONS}\n{source}\n{}", crate::declare_inputs(&INPUTS))
}

#[track_caller]
pub fn compile_shader_with(options: &Options, source: &str) -> Listing {
    let (source, features) = (complete_source(source), get_features());
    Listing::with_features(&source, &features, &Options { optimize: true, ..options.clone() });
    let module = wgslc::Module::parse_with(&source, &features).unwrap();
    let words = module.compile(&Options { debug_info: true, ..options.clone() }).unwrap().words;
    testkit::spirv::validate_for(testkit::spirv::get_min_environment(&words), &words).unwrap();
    Listing::with_features(&source, &features, options)
}

#[track_caller]
fn compile_shader(source: &str) -> Listing {
    compile_shader_with(&Options::default(), source)
}

#[track_caller]
pub fn compile_kernel_with(options: &Options, declarations: &str, body: &str) -> Listing {
    compile_shader_with(options, &crate::format_kernel(declarations, body))
}

#[track_caller]
fn compile_kernel(declarations: &str, body: &str) -> Listing {
    compile_kernel_with(&Options::default(), declarations, body)
}

/// Compiles a compute shader that stores `expression`, of type `ty`.
#[track_caller]
fn compile_expression(ty: &str, expression: &str) -> Listing {
    let result = format!("@group(0) @binding(0) var<storage, read_write> result: {ty};");
    compile_kernel(&result, &format!("result = {expression};"))
}

/// Returns the output, or the text of the error.
fn try_compile(options: &Options, source: &str) -> Result<wgslc::Output, String> {
    let module = wgslc::Module::parse_with(&complete_source(source), &get_features());
    module.and_then(|module| module.compile(options)).map_err(|error| error.to_string())
}
