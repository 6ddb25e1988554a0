//! Texture builtins, and the bounds of texture accesses.

use wgslc::Options;

use crate::{Listing, compile_shader, compile_shader_with, configure_device, configure_safety};

/// A fragment shader with a texture `t`, samplers `s` and `c`, and a `statement` that uses them.
fn compile_texture_statement(options: &Options, texture: &str, statement: &str) -> Listing {
    let source = format!(
        "@group(0) @binding(0) var t: {texture};
         @group(0) @binding(1) var s: sampler;
         @group(0) @binding(2) var c: sampler_comparison;
         @group(0) @binding(3) var<storage> coords: vec2f;
         @group(0) @binding(4) var<storage> xy: vec2u;
         @fragment fn main() {{ {statement}; }}"
    );
    compile_shader_with(options, &source)
}

fn compile_texture_read(texture: &str, scalar: &str) -> Listing {
    compile_texture_statement(
        &Options::default(),
        texture,
        &format!("out[0] = bitcast<u32>({scalar})"),
    )
}

#[test]
fn a_bias_is_clamped() {
    compile_texture_read("texture_2d<f32>", "textureSampleBias(t, s, coords, f).x")
        .assert_computes("ImageSampleImplicitLod(_, coords, Bias, NClamp(f, -16, 15.9899998))");
}

#[test]
fn clamp_to_edge_stays_half_a_texel_inside() {
    let half = "FDiv(0.5, ConvertUToF(ImageQuerySizeLod(t, 0)))";
    compile_texture_read("texture_2d<f32>", "textureSampleBaseClampToEdge(t, s, coords).x")
        .assert_computes(&format!(
            "ImageSampleExplicitLod(_, NMin(NMax(coords, {half}), FSub(1, {half})), Lod, 0)"
        ));
}

#[test]
fn array_layer_is_converted_and_appended_to_the_coordinates() {
    compile_texture_read("texture_2d_array<f32>", "textureSample(t, s, coords, i).x")
        .assert_computes("ImageSampleImplicitLod(_, CompositeConstruct(coords, ConvertSToF(i)))");
    compile_texture_read("texture_2d_array<f32>", "textureLoad(t, xy, i, 0).x")
        .assert_computes("CompositeConstruct(xy, Bitcast(i))");
}

#[test]
fn depth_is_the_first_component() {
    compile_texture_read("texture_depth_2d", "textureSample(t, s, coords)")
        .assert_computes("CompositeExtract(ImageSampleImplicitLod(_, coords), 0)");
}

#[test]
fn compare_level_samples_level_zero_with_a_constant_offset() {
    compile_texture_read("texture_depth_2d", "textureSampleCompareLevel(t, c, coords, f, vec2(3))")
        .assert_computes("ImageSampleDrefExplicitLod(_, coords, f, Lod|ConstOffset, 0, 3)");
}

#[test]
fn a_size_query_has_a_level_only_if_the_texture_does() {
    compile_texture_read("texture_2d<f32>", "textureDimensions(t).x")
        .assert_computes("ImageQuerySizeLod(t, 0)");
    for texture in ["texture_multisampled_2d<f32>", "texture_storage_2d<r32uint, write>"] {
        compile_texture_read(texture, "textureDimensions(t).x")
            .assert_computes("ImageQuerySize(t)");
    }
    compile_texture_read("texture_2d_array<f32>", "textureNumLayers(t)")
        .assert_computes("CompositeExtract(ImageQuerySizeLod(t, 0), 2)");
}

#[test]
fn a_load_clamps_its_level_and_then_its_coordinates() {
    let level = "UMin(u, ISub(ImageQueryLevels(t), 1))";
    let last = format!("ISub(ImageQuerySizeLod(t, {level}), 1)");
    compile_texture_read("texture_2d<f32>", "textureLoad(t, xy, u).x")
        .assert_computes(&format!("ImageFetch(t, UMin(xy, {last}), Lod, {level})"));
    compile_texture_read("texture_2d_array<f32>", "textureLoad(t, xy, v, u).x").assert_computes(
        &format!("ImageFetch(t, UMin(CompositeConstruct(xy, v), {last}), Lod, _)"),
    );
    compile_texture_read("texture_multisampled_2d<f32>", "textureLoad(t, xy, u).x")
        .assert_computes(
            "ImageFetch(t, UMin(xy, _), Sample, UMin(u, ISub(ImageQuerySamples(t), 1)))",
        );
    compile_texture_read("texture_storage_2d<r32uint, read>", "textureLoad(t, xy).x")
        .assert_computes("ImageRead(t, UMin(xy, ISub(ImageQuerySize(t), 1)))");
    compile_texture_read("texture_2d<f32>", "textureDimensions(t, u).x")
        .assert_computes(&format!("ImageQuerySizeLod(t, {level})"));
}

#[test]
fn a_robust_device_leaves_only_the_level_to_clamp() {
    let load = "out[0] = textureLoad(t, xy, u).x";
    compile_texture_statement(
        &configure_device(|device| device.robust_image_access = true),
        "texture_2d<u32>",
        load,
    )
    .assert_computes("ImageFetch(t, xy, Lod, UMin(u, _))");
    compile_texture_statement(
        &configure_safety(|safety| safety.texture_bounds = false),
        "texture_2d<u32>",
        load,
    )
    .assert_computes("ImageFetch(t, xy, Lod, u)");
}

#[test]
fn a_store_is_never_clamped() {
    let texture = "texture_storage_2d<rgba8unorm, write>";
    compile_texture_statement(&Options::default(), texture, "textureStore(t, xy, fv)")
        .assert_computes("ImageWrite(t, xy, fv)");
}

#[test]
fn bgra_has_no_format_unless_the_host_binds_an_rgba_view() {
    let texture = "texture_storage_2d<bgra8unorm, read_write>";
    let copy = "textureStore(t, xy, fv + textureLoad(t, xy))";
    compile_texture_statement(&Options::default(), texture, copy)
        .assert_contains("TypeImage Unknown")
        .assert_contains("Capability StorageImageReadWithoutFormat")
        .assert_contains("Capability StorageImageWriteWithoutFormat");
    compile_texture_statement(
        &Options { rgba_view_of_bgra: true, ..Options::default() },
        texture,
        copy,
    )
    .assert_contains("TypeImage Rgba8")
    .assert_count(2, "VectorShuffle 2 1 0 3");
}

#[test]
fn handle_parameters_are_specialized_and_depth_shares_the_image_type() {
    let listing = compile_shader(
        "@group(0) @binding(0) var first_texture: texture_2d<f32>;
         @group(0) @binding(1) var second_texture: texture_2d<f32>;
         @group(0) @binding(2) var depth: texture_depth_2d;
         @group(0) @binding(3) var s: sampler;
         fn twice(t: texture_2d<f32>, s: sampler) -> f32 {
             let first = textureSampleLevel(t, s, fv.xy, 0).x;
             if first > f { return textureSampleLevel(t, s, fv.zw, 0).x; }
             return first;
         }
         @fragment fn main() {
             out[0] = u32(twice(first_texture, s) + twice(second_texture, s) + textureLoad(depth, uv.xy, 0));
         }",
    );
    listing
        .assert_absent("FunctionParameter")
        .assert_count(1, "TypeImage")
        .assert_count(4, "SampledImage");
}
