//! The forms of `texture_external`: each emits the bindings and the code that it needs, and no more.

use crate::Listing;
use wgslc::reflection::ResourceKind;
use wgslc::{
    Binding, ExternalBindings, ExternalPlanes, ExternalTextureLayout, ExternalTextureOptions,
    Options,
};

/// Passes `t` through two functions, to every builtin that takes an external texture.
const SOURCE: &str = "
    @group(0) @binding(0) var t: texture_external;
    @group(0) @binding(1) var s: sampler;
    fn read(frame: texture_external, filtering: sampler, uv: vec2f) -> vec4f {
        return textureSampleBaseClampToEdge(frame, filtering, uv)
            + textureLoad(frame, vec2u(uv * vec2f(textureDimensions(frame))));
    }
    fn forward(frame: texture_external, uv: vec2f) -> vec4f { return read(frame, s, uv); }
    @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f { return forward(t, uv); }";

/// Passes `first` and `second` to the same function.
const TWO_TEXTURES: &str = "
    @group(0) @binding(0) var first: texture_external;
    @group(0) @binding(1) var second: texture_external;
    fn read(frame: texture_external) -> vec4f { return textureLoad(frame, vec2(1, 2)); }
    @fragment fn main() -> @location(0) vec4f { return read(first) + read(second); }";

fn binding_at(binding: u32) -> Binding {
    Binding { group: 0, binding }
}

fn configure_external(configure: impl FnOnce(&mut ExternalTextureOptions)) -> Options {
    let mut options = Options::default();
    configure(&mut options.external_textures);
    options
}

fn compile_planes(planes: ExternalPlanes) -> Listing {
    Listing::new(SOURCE, &configure_external(|external| external.planes = planes))
}

#[test]
fn every_form_is_valid_and_has_the_bindings_that_reflection_reports() {
    for (&layout, &planes) in (ExternalTextureLayout::ALL.iter())
        .flat_map(|layout| ExternalPlanes::ALL.iter().map(move |planes| (layout, planes)))
    {
        for (skip_color_conversion, optimize) in [(false, false), (false, true), (true, false)] {
            let external_textures = ExternalTextureOptions {
                layout,
                planes,
                skip_color_conversion,
                ..Default::default()
            };
            let options = Options { external_textures, optimize, ..Options::default() };
            let listing = Listing::new(SOURCE, &options);
            let reflection = wgslc::compile(SOURCE, &options).unwrap().reflection;
            let ResourceKind::ExternalTexture {
                plane1,
                plane2,
                params,
                layout: actual_layout,
                planes: actual_planes,
                skip_color_conversion: is_skipped,
                ..
            } = reflection.entry_points[0].resources[0].kind
            else {
                panic!("{reflection:?}");
            };
            assert_eq!((actual_layout, actual_planes), (layout, planes));
            assert_eq!(is_skipped, skip_color_conversion);
            for (name, actual, number, is_expected) in [
                ("t_plane1", plane1, 2, planes.image_count() > 1),
                ("t_params", params, 3, true),
                ("t_plane2", plane2, 4, planes.image_count() > 2),
            ] {
                assert_eq!(actual, is_expected.then_some(binding_at(number)), "{name}, {planes}");
                listing.assert_count(is_expected.into(), &format!("Decorate Binding {number}"));
                if is_expected {
                    listing.assert_contains(&format!("Decorate %{name} Binding {number}"));
                }
            }
            let json = serde_json::to_value(&*reflection).unwrap();
            assert_eq!(json["resources"][0]["layout"], layout.size());
            assert_eq!(json["resources"][0]["planes"], planes.name());
            assert_eq!(serde_json::from_value::<wgslc::Reflection>(json).unwrap(), *reflection);
        }
    }
}

#[test]
fn a_known_plane_count_has_no_code_for_other_counts() {
    use ExternalPlanes::*;
    // Each count is for one of the two helper functions.
    for (planes, read_count, matrix_count, branch_count) in [
        (One, 1, 0, 0),
        (Two, 2, 1, 0),
        (Three, 3, 1, 0),
        (OneOrTwo, 2, 1, 1),
        (UpToThree, 3, 1, 2),
    ] {
        let options = configure_external(|external| {
            external.planes = planes;
            external.skip_color_conversion = true;
        });
        Listing::new(SOURCE, &options)
            .assert_count(read_count, "ImageSampleExplicitLod")
            .assert_count(read_count, "ImageFetch")
            .assert_count(2 * matrix_count, "VectorTimesMatrix")
            .assert_count(2 * branch_count, "BranchConditional");
    }
}

#[test]
fn skip_color_conversion_omits_the_transfer_functions_and_the_gamut_matrix() {
    for &layout in ExternalTextureLayout::ALL {
        let mut options = configure_external(|external| external.layout = layout);
        let has_hdr = layout == ExternalTextureLayout::Bytes288;
        Listing::new(SOURCE, &options)
            .assert_contains("Pow")
            .assert_count(2, "MatrixTimesVector %v3float")
            .assert_count(if has_hdr { 4 } else { 0 }, "Exp");
        options.external_textures.skip_color_conversion = true;
        Listing::new(SOURCE, &options)
            .assert_absent("Pow")
            .assert_absent("Exp")
            .assert_absent("MatrixTimesVector %v3float");
    }
}

/// GLSL.std.450: `Pow` and `Log` are undefined for a negative operand, and can be for 0.
#[test]
fn hdr_conversion_has_no_undefined_operand() {
    let options = configure_external(|external| external.layout = ExternalTextureLayout::Bytes288);
    Listing::new(SOURCE, &options)
        .assert_computes("Log(NClamp(_, _, 1))")
        .assert_computes("Pow(FDiv(NMax(_, 0), _), _)")
        .assert_computes("Select(FOrdLessThan(FAbs(_), _), 0, FMul(FSign(_), Pow(FAbs(_), _)))");
}

#[test]
fn a_ycbcr_texture_is_only_sampled_through_its_combined_variable() {
    let listing = compile_planes(ExternalPlanes::YcbcrSampler);
    listing.assert_contains("Decorate %t_ycbcr Binding 0").assert_absent("SampledImage");
    let image_instructions =
        listing.instructions.iter().filter(|inst| inst.op.starts_with("Image"));
    // VUID-RuntimeSpirv-OpTypeSampledImage-12206, VUID-RuntimeSpirv-OpTypeImage-12207
    let opcodes: Vec<_> = image_instructions.map(|inst| &inst.op).collect();
    assert_eq!(
        opcodes,
        ["ImageSampleExplicitLod", "Image", "ImageQuerySizeLod", "ImageSampleExplicitLod"]
    );
    let accesses = listing.find_all("ImageSampleExplicitLod");
    for access in accesses {
        assert_eq!(access.operands[3], "Lod");
        let load = listing.find_definition(&access.operands[1]).unwrap();
        assert_eq!((&*load.op, &*load.operands[1]), ("Load", "%t_ycbcr"));
        assert_eq!(listing.find_definition(&load.operands[0]).unwrap().op, "TypeSampledImage");
    }
}

#[test]
fn one_function_takes_textures_of_different_forms() {
    let options = configure_external(|external| {
        external.planes = ExternalPlanes::Three;
        external.planes_by_binding.insert(binding_at(0), ExternalPlanes::YcbcrSampler);
    });
    // Binding 2 and binding 6 stay reserved for the planes of `first`.
    Listing::new(TWO_TEXTURES, &options)
        .assert_count(1, "ImageSampleExplicitLod")
        .assert_count(3, "ImageFetch")
        .assert_contains("Decorate %first_params Binding 3")
        .assert_contains("Decorate %second_plane1 Binding 4")
        .assert_contains("Decorate %second_params Binding 5")
        .assert_contains("Decorate %second_plane2 Binding 7");
}

#[test]
fn the_binding_map_applies_to_plane_2() {
    let mut options = configure_external(|external| external.planes = ExternalPlanes::Three);
    options.bindings.moved.insert(binding_at(4), binding_at(8));
    Listing::new(SOURCE, &options).assert_contains("Decorate %t_plane2 Binding 8");
    options.bindings.external_plane2.insert(binding_at(0), Binding { group: 2, binding: 9 });
    Listing::new(SOURCE, &options)
        .assert_contains("Decorate %t_plane2 DescriptorSet 2")
        .assert_contains("Decorate %t_plane2 Binding 9");
}

#[track_caller]
fn assert_error(source: &str, options: &Options, expected: &str) {
    let error = wgslc::compile(source, options).unwrap_err().to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn only_emitted_bindings_conflict() {
    let mut options = Options::default();
    options.bindings.external_plane2.insert(binding_at(0), binding_at(3));
    wgslc::compile(SOURCE, &options).unwrap();
    options.external_textures.planes = ExternalPlanes::UpToThree;
    assert_error(SOURCE, &options, "two parts of `t` both at group 0, binding 3");

    let mut options = Options::default();
    let bindings = ExternalBindings { plane1: binding_at(0), params: binding_at(5) };
    options.bindings.external.insert(binding_at(0), bindings);
    assert_error(SOURCE, &options, "two parts of `t` both at group 0, binding 0");
    options.external_textures.planes = ExternalPlanes::One;
    wgslc::compile(SOURCE, &options).unwrap();
}

#[test]
fn a_sampler_cannot_share_the_binding_of_a_ycbcr_texture() {
    let mut options = Options::default();
    options.bindings.moved.insert(binding_at(1), binding_at(0));
    wgslc::compile(SOURCE, &options).unwrap();
    options.external_textures.planes = ExternalPlanes::YcbcrSampler;
    assert_error(SOURCE, &options, "`s` and `t` both at group 0, binding 0");
}

#[test]
fn plane_2_needs_a_binding_number_only_if_it_is_emitted() {
    let source = SOURCE.replace("@binding(1)", &format!("@binding({}u)", u32::MAX - 2));
    wgslc::compile(&source, &Options::default()).unwrap();
    let options = configure_external(|external| external.planes = ExternalPlanes::Three);
    assert_error(&source, &options, "no binding numbers are left");
}
