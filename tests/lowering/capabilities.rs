//! A module declares exactly the capabilities that its code needs.

use crate::{Listing, MANUAL, compile_kernel, compile_shader};

#[track_caller]
pub fn assert_capabilities(listing: &Listing, names: &str) {
    let mut declared: Vec<_> =
        listing.find_all("Capability").map(|inst| &inst.operands[0]).collect();
    let mut expected: Vec<_> = names.split_whitespace().chain(["Shader"]).collect();
    declared.sort_unstable();
    expected.sort_unstable();
    assert_eq!(declared, expected, "{listing}");
    for name in expected {
        assert!(MANUAL.contains(&format!("`{name}`")), "the manual does not list `{name}`");
    }
}

#[test]
fn enable_directive_or_unreachable_code_needs_no_capability() {
    assert_capabilities(
        &compile_kernel("fn unused() -> f16 { return subgroupAdd(half); }", "out[0] = u;"),
        "",
    );
}

#[test]
fn f16_capabilities_depend_on_the_address_space() {
    assert_capabilities(&compile_kernel("", "out[0] = u32(f16(f) * 3);"), "Float16");
    for (space, access) in [
        ("@group(0) @binding(0) var<storage>", "StorageBuffer16BitAccess"),
        ("@group(0) @binding(0) var<uniform>", "UniformAndStorageBuffer16BitAccess"),
        ("var<immediate>", ""),
        ("var<workgroup>", ""),
    ] {
        let listing = compile_kernel(&format!("{space} x: vec2h;"), "out[0] = u32(x.y);");
        assert_capabilities(&listing, &format!("Float16 {access}"));
    }
}

#[test]
fn texture_capabilities() {
    for (texture, body, names) in [
        ("texture_2d<u32>", "", ""),
        ("texture_2d<u32>", "out[0] = textureNumLevels(t);", "ImageQuery"),
        ("texture_2d<u32>", "out[0] = textureLoad(t, uv.xy, 0).x;", "ImageQuery"),
        ("texture_1d<u32>", "", "Sampled1D"),
        ("texture_storage_1d<r32uint, write>", "", "Image1D"),
        ("texture_storage_2d<bgra8unorm, read>", "", "StorageImageReadWithoutFormat"),
        ("texture_storage_2d<bgra8unorm, write>", "", "StorageImageWriteWithoutFormat"),
        ("texture_cube<f32>", "", ""),
        ("texture_cube_array<f32>", "", "SampledCubeArray"),
        ("texture_depth_cube_array", "", "SampledCubeArray"),
    ] {
        let declaration = format!("@group(0) @binding(0) var t: {texture};");
        assert_capabilities(&compile_kernel(&declaration, &format!("_ = t; {body}")), names);
    }
}

#[test]
fn storage_format_capabilities() {
    let core = "rgba8unorm rgba8sint rgba16float rgba16uint r32float rgba32uint";
    let extended = "r8unorm rg8sint r16float rg16uint rg32float rgba16unorm rgba16snorm \
                    rgb10a2uint rgb10a2unorm rg11b10ufloat";
    for (formats, names) in [(core, ""), (extended, "StorageImageExtendedFormats")] {
        for format in formats.split_whitespace() {
            let texture =
                format!("@group(0) @binding(0) var t: texture_storage_2d<{format}, read>;");
            assert_capabilities(&compile_kernel(&texture, "_ = t;"), names);
        }
    }
}

#[test]
fn stage_feature_capabilities() {
    for (parameter, result, names) in [
        ("@location(0) x: f32", "dpdx(x) + dpdy(x) + fwidth(x)", ""),
        ("@location(0) x: f32", "dpdxFine(x)", "DerivativeControl"),
        ("@location(0) x: f32", "fwidthCoarse(x)", "DerivativeControl"),
        ("@location(0) @interpolate(linear, sample) x: f32", "x", "SampleRateShading"),
        ("@builtin(sample_index) x: u32", "x", "SampleRateShading"),
        ("@builtin(sample_mask) x: u32", "x", ""),
        ("@builtin(primitive_index) x: u32", "x", "Geometry"),
        ("@builtin(subgroup_size) x: u32", "x", "GroupNonUniform"),
    ] {
        let source = format!("@fragment fn main({parameter}) {{ out[0] = u32({result}); }}");
        assert_capabilities(&compile_shader(&source), names);
    }
    let clipped = compile_shader(
        "struct Out { @builtin(position) position: vec4f, @builtin(clip_distances) distances: array<f32, 2> }
         @vertex fn main() -> Out { return Out(fv, array(f, g)); }",
    );
    assert_capabilities(&clipped, "ClipDistance");
}

#[test]
fn subgroup_operation_capabilities() {
    for (call, suffixes) in [
        ("subgroupElect()", ""),
        ("subgroupAny(u > v)", "Vote"),
        ("subgroupBallot(u > v).x", "Ballot"),
        ("subgroupBroadcast(u, 1)", "Ballot"),
        ("subgroupBroadcastFirst(u)", "Ballot"),
        ("subgroupXor(u)", "Arithmetic"),
        ("subgroupShuffleXor(u, 1)", "Ballot Shuffle"),
        ("subgroupShuffleUp(u, 1)", "Ballot ShuffleRelative"),
        ("quadSwapX(u)", "Ballot Quad"),
    ] {
        let names: String =
            suffixes.split_whitespace().map(|suffix| format!(" GroupNonUniform{suffix}")).collect();
        let listing = compile_kernel("", &format!("out[0] = u32({call});"));
        assert_capabilities(&listing, &format!("GroupNonUniform{names}"));
    }
}
