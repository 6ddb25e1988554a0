//! Stage inputs and outputs, and execution modes.

use wgslc::{Options, SpirvVersion};

use crate::{compile_shader, compile_shader_with, configure_device};

const VERTEX_AND_FRAGMENT: &str = "
    struct Varyings {
        @builtin(position) @invariant clip: vec4f,
        @location(0) plain: f32,
        @location(1) @interpolate(flat) level: f32,
        @location(2) @interpolate(linear) linear_value: f32,
        @location(3) @interpolate(perspective, centroid) centroid_value: f32,
        @location(4) @interpolate(linear, sample) sample_value: f32,
    }
    @vertex fn vertex(@location(7) @interpolate(flat) attribute_value: vec4f) -> Varyings {
        return Varyings(attribute_value, f, f, f, f, f);
    }
    struct Output { @location(0) @interpolate(flat) color: vec4f }
    @fragment fn fragment(x: Varyings) -> Output {
        return Output(x.clip + x.plain + x.level + x.linear_value + x.centroid_value + x.sample_value);
    }";

fn select_entry_point(name: &str) -> Options {
    Options { entry_point: Some(name.to_owned()), ..Options::default() }
}

#[test]
fn each_member_is_a_variable_that_the_entry_point_lists() {
    let listing = compile_shader_with(&select_entry_point("fragment"), VERTEX_AND_FRAGMENT);
    listing.assert_count(6, "Variable Input").assert_count(1, "Variable Output");
    listing.assert_contains("EntryPoint Fragment %clip %plain %level %linear_value %centroid_value %sample_value %color");
}

#[test]
fn resources_are_listed_from_version_1_4() {
    compile_shader_with(&select_entry_point("vertex"), VERTEX_AND_FRAGMENT)
        .assert_absent("EntryPoint %f");
    compile_shader_with(
        &Options { version: SpirvVersion::V1_4, ..select_entry_point("vertex") },
        VERTEX_AND_FRAGMENT,
    )
    .assert_contains("EntryPoint %f");
}

#[test]
fn interpolation_is_declared_between_the_stages_only() {
    for stage in ["vertex", "fragment"] {
        compile_shader_with(&select_entry_point(stage), VERTEX_AND_FRAGMENT)
            .assert_contains("Decorate %sample_value Location 4")
            .assert_contains("Decorate %level Flat")
            .assert_count(1, "Decorate Flat")
            .assert_contains("Decorate %linear_value NoPerspective")
            .assert_contains("Decorate %centroid_value Centroid")
            .assert_contains("Decorate %sample_value Sample");
    }
    compile_shader_with(&select_entry_point("vertex"), VERTEX_AND_FRAGMENT)
        .assert_contains("Decorate %clip Invariant");
}

#[test]
fn blend_sources_have_an_index() {
    compile_shader(
        "struct Both { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }
         @fragment fn main() -> Both { return Both(fv, gv); }",
    )
    .assert_contains("Decorate %a Index 0")
    .assert_contains("Decorate %b Index 1");
}

#[test]
fn integer_builtins_of_a_fragment_are_flat() {
    compile_shader(
        "@fragment fn main(@builtin(sample_index) sample_id: u32, @builtin(primitive_index) primitive_id: u32) {
             out[sample_id] = primitive_id + subgroupShuffle(u, v);
         }
         @compute @workgroup_size(8) fn other() { out[0] = subgroupShuffle(u, v); }",
    )
    .assert_contains("Decorate %sample_id Flat")
    .assert_contains("Decorate %primitive_id Flat")
    .assert_contains("Decorate %subgroup_size Flat");
}

#[test]
fn position_builtin_depends_on_the_stage() {
    compile_shader_with(&select_entry_point("vertex"), VERTEX_AND_FRAGMENT)
        .assert_contains("Decorate %clip BuiltIn Position");
    compile_shader_with(&select_entry_point("fragment"), VERTEX_AND_FRAGMENT)
        .assert_contains("Decorate %clip BuiltIn FragCoord");
}

#[test]
fn a_sample_mask_is_an_array_of_one() {
    compile_shader(
        "@fragment fn main(@builtin(sample_mask) mask: u32) -> @builtin(sample_mask) u32 {
             return mask & u;
         }",
    )
    .assert_contains("TypeArray %uint %uint_1")
    .assert_count(2, "Decorate BuiltIn SampleMask");
}

#[test]
fn execution_modes_follow_the_attributes() {
    compile_shader("@compute @workgroup_size(2, 3, 4) fn main() {}")
        .assert_contains("ExecutionMode LocalSize 2 3 4");
    let compile_depth_output = |mode: &str| {
        compile_shader(&format!(
            "@fragment fn main() -> @builtin(frag_depth{mode}) f32 {{ return f; }}"
        ))
    };
    compile_depth_output("")
        .assert_contains("ExecutionMode OriginUpperLeft")
        .assert_contains("ExecutionMode DepthReplacing")
        .assert_count(2, "ExecutionMode")
        .assert_computes("Store(_, NClamp(f, 0, 1))");
    compile_depth_output(", less")
        .assert_contains("ExecutionMode DepthReplacing")
        .assert_contains("ExecutionMode DepthLess");
    compile_depth_output(", greater")
        .assert_contains("ExecutionMode DepthReplacing")
        .assert_contains("ExecutionMode DepthGreater");
}

#[test]
fn y_is_flipped_only_on_request() {
    compile_shader_with(&select_entry_point("vertex"), VERTEX_AND_FRAGMENT)
        .assert_absent("FNegate");
    compile_shader_with(
        &Options { flip_y: true, ..select_entry_point("vertex") },
        VERTEX_AND_FRAGMENT,
    )
    .assert_computes("FNegate(CompositeExtract(attribute_value, 1))");
}

#[test]
fn point_size_is_one_unless_omitted() {
    compile_shader_with(&select_entry_point("vertex"), VERTEX_AND_FRAGMENT)
        .assert_contains("Decorate %point_size BuiltIn PointSize")
        .assert_computes("Store(point_size, 1)");
    compile_shader_with(
        &Options { omit_point_size: true, ..select_entry_point("vertex") },
        VERTEX_AND_FRAGMENT,
    )
    .assert_absent("Decorate PointSize");
}

#[test]
fn f16_io_is_widened_unless_supported() {
    let source =
        "@fragment fn main(@location(0) x: vec2h) -> @location(0) f16 { return x.y * x.x; }";
    compile_shader(source)
        .assert_contains("TypePointer Input %v2float")
        .assert_contains("TypePointer Output %float")
        .assert_absent("Capability StorageInputOutput16");
    compile_shader_with(&configure_device(|device| device.f16_io = true), source)
        .assert_contains("Capability StorageInputOutput16")
        .assert_absent("FConvert");
}

#[test]
fn position_moves_to_the_pixel_center_only_under_per_sample_shading() {
    let compile = |input: &str, result: &str| {
        compile_shader(&format!(
            "struct Inputs {{ @builtin(position) position: vec4f, {input} }}
             @fragment fn main(in: Inputs) -> @location(0) vec2f {{ return in.position.{result}; }}"
        ))
    };
    for input in
        ["@builtin(sample_index) n: u32", "@location(0) @interpolate(linear, sample) x: f32"]
    {
        compile(input, "xy").assert_contains("Floor").assert_absent("DPdx");
        compile(input, "zw")
            .assert_contains("Floor")
            .assert_contains("DPdx")
            .assert_contains("DPdy");
    }
    for input in
        ["@builtin(sample_mask) n: u32", "@location(0) @interpolate(linear, centroid) x: f32"]
    {
        compile(input, "xz").assert_absent("Floor").assert_absent("DPdx");
    }
}
