//! The instructions of each member of `Workarounds`, and the reconvergence modes.

use wgslc::{Device, Dialect, Driver, Features, Options, Workarounds};

use crate::listing::Listing;
use crate::{compile_expression_with, compile_kernel_with, compile_shader_with, wgpu};

const MANUAL: &str = include_str!("../../docs/drivers.md");

fn create_options(workarounds: Workarounds) -> Options {
    Options { workarounds, ..Options::default() }
}

/// Compiles without and with `optimize`. Calls `check_enabled` on the code that has only the
/// workaround `name`, and asserts that `original` is in the code that has all the others.
#[track_caller]
fn check_workaround(
    name: &str,
    compile: impl Fn(&Options) -> Listing,
    original: &str,
    check_enabled: impl Fn(&Listing) -> &Listing,
) {
    let flag = Workarounds::FLAGS.iter().find(|flag| flag.name() == name).unwrap();
    let (mut only, mut others) = (Workarounds::NONE, Workarounds::ALL);
    flag.set(&mut only, true);
    flag.set(&mut others, false);
    for optimize in [false, true] {
        let compile = |workarounds| compile(&Options { optimize, ..create_options(workarounds) });
        compile(others).assert_contains(original);
        check_enabled(compile(only).assert_absent(original));
        compile(Workarounds::ALL.union(only)).assert_absent(original);
    }
}

fn create_expression_compiler(ty: &str, source: &str) -> impl Fn(&Options) -> Listing {
    move |options| compile_expression_with(options, ty, source)
}

fn create_kernel_compiler(declarations: &str, body: &str) -> impl Fn(&Options) -> Listing {
    move |options| compile_kernel_with(options, declarations, body)
}

#[test]
fn min_max_and_clamp_are_scalarized() {
    for (ty, source, op, scalar) in [
        ("vec4f", "min(fv, gv)", "NMin", "float"),
        ("vec4i", "max(iv, jv)", "SMax", "int"),
        ("vec4f", "saturate(fv)", "NClamp", "float"),
    ] {
        let original = format!("{op} %v4{scalar}");
        check_workaround(
            "scalarize_min_max_clamp",
            create_expression_compiler(ty, source),
            &original,
            |listing| listing.assert_count(4, &format!("{op} %{scalar}")),
        );
    }
}

#[test]
fn generated_clamps_are_scalarized() {
    let declarations = "
        @group(0) @binding(0) var image: texture_2d<u32>;
        @group(0) @binding(1) var video: texture_external;
        @group(0) @binding(2) var linear: sampler;";
    for (body, op, vector, scalar) in [
        ("out[0] = textureLoad(image, uv.xy, 0).x;", "UMin", "%v2uint", "%uint"),
        (
            "out[0] = pack4x8unorm(textureSampleBaseClampToEdge(video, linear, fv.xy));",
            "NMax",
            "%v2float",
            "%float",
        ),
    ] {
        let (compile, original) =
            (create_kernel_compiler(declarations, body), format!("{op} {vector}"));
        check_workaround("scalarize_min_max_clamp", compile, &original, |listing| {
            listing.assert_contains(&format!("{op} {scalar}"))
        });
    }
}

fn compile_comparison(options: &Options, texture: &str, call: &str) -> Listing {
    let source = format!(
        "@group(0) @binding(0) var t: texture_depth_{texture};
        @group(0) @binding(1) var s: sampler_comparison;
        @fragment fn main() -> @location(0) f32 {{ return {call}; }}"
    );
    compile_shader_with(options, &source)
}

#[test]
fn a_comparison_sample_is_a_gather() {
    for (builtin, original) in [
        ("textureSampleCompare", "ImageSampleDrefImplicitLod"),
        ("textureSampleCompareLevel", "ImageSampleDrefExplicitLod"),
    ] {
        for (name, texture, arguments, blend) in [
            ("gather_compare_2d", "2d", "fv.xy, f", "FMix"),
            ("gather_compare_2d", "2d_array", "fv.xy, u, f, vec2(1, -2)", "FMix"),
            ("gather_compare_cube_array", "cube_array", "fv.xyz, u, f", "Dot"),
        ] {
            let call = format!("{builtin}(t, s, {arguments})");
            let compile = |options: &Options| compile_comparison(options, texture, &call);
            check_workaround(name, compile, original, |listing| {
                listing.assert_in_order(&["ImageDrefGather", blend])
            });
        }
        let call = format!("{builtin}(t, s, fv.xyz, f)");
        compile_comparison(&create_options(Workarounds::ALL), "cube", &call)
            .assert_contains(original);
    }
}

#[test]
fn an_argument_that_contains_a_matrix_is_a_pointer() {
    let declarations = "
        struct Skin { bones: array<mat2x2f, 1> }
        fn measure(a: mat2x2f, scale: f32, skin: Skin) -> u32 {
            workgroupBarrier(); // A side effect prevents inlining.
            return u32(determinant(a * skin.bones[0]) * scale);
        }";
    let body = "out[0] = measure(m, f, Skin(array(n))) + measure(n, g, Skin(array(m)));";
    let (compile, original) =
        (create_kernel_compiler(declarations, body), "FunctionParameter %mat2v2float");
    check_workaround("pass_matrices_by_pointer", compile, original, |listing| {
        listing.assert_absent("FunctionParameter %Skin").assert_in_order(&[
            "FunctionParameter %_ptr_Function_mat2v2float",
            "FunctionParameter %float",
            "FunctionParameter %_ptr_Function_Skin",
        ])
    });
}

#[test]
fn normalized_bytes_are_packed_by_arithmetic() {
    for (ty, source, original, conversion) in [
        ("u32", "pack4x8snorm(fv)", "PackSnorm4x8", "ConvertFToS"),
        ("u32", "pack4x8unorm(fv)", "PackUnorm4x8", "ConvertFToU"),
        ("vec4f", "unpack4x8snorm(u)", "UnpackSnorm4x8", "ConvertSToF"),
        ("vec4f", "unpack4x8unorm(u)", "UnpackUnorm4x8", "ConvertUToF"),
    ] {
        check_workaround(
            "emulate_4x8_norm_packing",
            create_expression_compiler(ty, source),
            original,
            |listing| listing.assert_contains(conversion),
        );
    }
}

#[test]
fn a_matrix_stride_counts_components() {
    for (component, element, expected) in [
        ("f32", "f32", 16),
        ("u8", "u32", 64),
        ("f16", "u32", 32),
        ("f32", "vec2h", 8),
        ("f32", "vec4f", 16),
    ] {
        let source = format!(
            "enable f16, chromium_experimental_subgroup_matrix;
            alias M = subgroup_matrix_left<{component}, 8, 8>;
            @group(0) @binding(0) var<storage, read_write> data: array<{element}, 512>;
            @compute @workgroup_size(64) fn main() {{
                let tile = subgroupMatrixLoad<M, row_major>(&data, 0, 16);
                subgroupMatrixStore<row_major>(&data, 256, tile, 16);
            }}"
        );
        let enabled = Workarounds { matrix_stride_in_components: true, ..Workarounds::NONE };
        for (workarounds, stride) in [(Workarounds::ALL, 16), (enabled, expected)] {
            let features = Features::ALL.with_dialect(Dialect::Dawn);
            Listing::with_features(&source, &features, &create_options(workarounds))
                .assert_contains(&format!("CooperativeMatrixLoadKHR %uint_0 %uint_{stride}"))
                .assert_contains(&format!("CooperativeMatrixStoreKHR %uint_0 %uint_{stride}"));
        }
    }
}

#[test]
fn native_workgroup_zeroing_is_not_used() {
    let compile = |options: &Options| {
        let options = Options { device: Device::ALL, ..options.clone() };
        compile_kernel_with(&options, "var<workgroup> x: array<u32, 2>;", "out[0] = x[u];")
    };
    let enabled = Workarounds { emulate_workgroup_zeroing: true, ..Workarounds::NONE };
    compile(&Options::default()).assert_absent("ControlBarrier");
    compile(&create_options(enabled)).assert_in_order(&["Store", "ControlBarrier"]);
}

#[test]
fn only_a_wide_switch_becomes_ifs() {
    let format_switch = |selector, first, second| {
        format!(
            "switch {selector} {{
                case {first} {{ out[0] = 1; }} default {{ out[1] = 2; }} case {second} {{ out[2] = 3; }}
            }}"
        )
    };
    for (selector, first, second) in [("i", "-1", "7"), ("u", "7", "2147483653")] {
        let body = format_switch(selector, first, second);
        check_workaround(
            "wide_switch_as_if",
            create_kernel_compiler("", &body),
            "Switch 7",
            |listing| listing.assert_computes(&format!("IEqual({selector}, 7)")),
        );
    }
    for (selector, first, second) in [("i", "-1", "-7"), ("u", "7", "2147483652")] {
        let body = format_switch(selector, first, second);
        compile_kernel_with(&create_options(Workarounds::ALL), "", &body).assert_absent("IEqual");
    }
}

#[test]
fn negation_and_abs_operate_on_the_sign_bit() {
    for (ty, source, original, formula) in [
        ("f32", "-f", "FNegate", "BitwiseXor(Bitcast(f), 2147483648)"),
        ("vec4f", "abs(fv)", "FAbs", "BitwiseAnd(Bitcast(fv), 2147483647)"),
        ("f16", "-half", "FNegate", "BitwiseXor(Bitcast(FConvert(half)), 2147483648)"),
    ] {
        check_workaround(
            "float_sign_as_bits",
            create_expression_compiler(ty, source),
            original,
            |listing| listing.assert_computes(formula),
        );
    }
    let radv = create_options(Workarounds::for_profile("radv").unwrap());
    compile_expression_with(&radv, "f32", "length(f) + distance(g, h)")
        .assert_absent("FAbs")
        .assert_count(2, "BitwiseAnd");
}

#[test]
fn scalar_length_and_distance_use_abs() {
    for (source, original, formula) in
        [("length(f)", "Length", "FAbs(f)"), ("distance(f, g)", "Distance", "FAbs(FSub(f, g))")]
    {
        check_workaround(
            "scalar_length_as_abs",
            create_expression_compiler("f32", source),
            original,
            |listing| listing.assert_computes(formula),
        );
    }
    compile_expression_with(
        &create_options(Workarounds::ALL),
        "f32",
        "length(fv) + distance(fv, gv)",
    )
    .assert_in_order(&["Length", "Distance"]);
}

#[test]
fn nested_subgroup_reductions_collapse() {
    for (ty, source, outer, inner) in [
        (
            "u32",
            "subgroupMin(subgroupMin(subgroupMax(u)))",
            "GroupNonUniformUMin",
            "GroupNonUniformUMax",
        ),
        ("f16", "subgroupMax(subgroupMin(half))", "GroupNonUniformFMax", "GroupNonUniformFMin"),
    ] {
        check_workaround(
            "collapse_subgroup_min_max",
            create_expression_compiler(ty, source),
            outer,
            |listing| listing.assert_count(1, inner),
        );
    }
}

#[test]
fn a_reduction_after_a_divergent_loop_does_not_collapse() {
    let source = "diagnostic(off, subgroup_uniformity);
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) index: u32) {
            var largest = 0u;
            var count = 0u;
            loop {
                largest = subgroupMax(count);
                if count == index { break; }
                count++;
            }
            out[0] = subgroupMin(largest);
        }";
    let mut options = Options { optimize: true, ..create_options(Workarounds::ALL) };
    options.safety.loop_bounds = false;
    compile_shader_with(&options, source).assert_contains("GroupNonUniformUMin");
}

#[test]
fn saturate_of_an_f16_vector_is_max_and_min() {
    let compile = create_expression_compiler("vec4h", "saturate(vec4h(fv))");
    let enabled = Workarounds { f16_saturate_as_min_max: true, ..Workarounds::NONE };
    compile(&create_options(Workarounds::NONE)).assert_contains("NClamp %v4half");
    compile(&create_options(enabled))
        .assert_absent("NClamp")
        .assert_in_order(&["NMax %v4half", "NMin %v4half"]);
    compile(&create_options(Workarounds::ALL)).assert_count(4, "NMax %half");
    create_expression_compiler("f16", "saturate(half)")(&create_options(enabled))
        .assert_contains("NClamp");
}

#[test]
fn a_workgroup_atomic_store_is_an_exchange() {
    // The second store is that of workgroup zeroing.
    for body in
        ["atomicStore(&cell, u); out[0] = atomicLoad(&cell);", "out[0] = atomicLoad(&cell);"]
    {
        let compile = create_kernel_compiler("var<workgroup> cell: atomic<u32>;", body);
        check_workaround("atomic_store_as_exchange", compile, "AtomicStore", |listing| {
            listing.assert_contains("AtomicExchange %cell")
        });
    }
    let declaration = "@group(0) @binding(0) var<storage, read_write> cell: atomic<u32>;";
    compile_kernel_with(&create_options(Workarounds::ALL), declaration, "atomicStore(&cell, u);")
        .assert_contains("AtomicStore");
}

#[test]
fn an_unsigned_zero_test_is_a_comparison_with_one() {
    for (ty, source, formula) in [
        ("u32", "u32(u == 0)", "ULessThan(u, 1)"),
        ("vec4u", "vec4u(vec4u() == uv)", "ULessThan(uv, 1)"),
    ] {
        let compile = create_expression_compiler(ty, source);
        check_workaround("zero_test_as_less_than", compile, "IEqual", |listing| {
            listing.assert_computes(formula)
        });
    }
    let options = create_options(Workarounds::ALL);
    compile_expression_with(&options, "u32", "u32(i == 0)").assert_computes("IEqual(i, 0)");
    // Both the loop counter and the converted switch compare with 0.
    let body =
        "loop { switch out[u] { case 0 { return; } case 0xffffffff { out[1]++; } default {} } }";
    let listing = compile_kernel_with(&options, "", body);
    listing.assert_absent("IEqual %uint_0").assert_computes("ULessThan(_, 1)");
}

const MAXIMAL: [&str; 2] =
    ["ExecutionMode MaximallyReconvergesKHR", "Extension \"SPV_KHR_maximal_reconvergence\""];
const UNIFORM: [&str; 2] = [
    "ExecutionMode SubgroupUniformControlFlowKHR",
    "Extension \"SPV_KHR_subgroup_uniform_control_flow\"",
];

#[test]
fn each_reconvergence_feature_adds_its_mode() {
    let source = "
        @compute @workgroup_size(8) fn reduce() { if u > 1 { out[0] = subgroupAdd(v); } }
        @fragment fn paint() { if u > 1 { discard; } out[0] = 1; }
        @vertex fn transform() -> @builtin(position) vec4f { return fv; }";
    for (maximal_reconvergence, subgroup_uniform_control_flow, profile, counts) in [
        (false, false, "default", [0, 0]),
        (true, false, "default", [3, 0]),
        (false, true, "default", [0, 2]),
        (true, true, "default", [3, 0]),
        (true, false, "imagination", [0, 0]),
        (false, true, "imagination", [0, 0]),
    ] {
        let device = Device { maximal_reconvergence, subgroup_uniform_control_flow, ..Device::ALL };
        let options =
            Options { device, ..create_options(Workarounds::for_profile(profile).unwrap()) };
        let listing = compile_shader_with(&options, source);
        for ([mode, extension], count) in [MAXIMAL, UNIFORM].into_iter().zip(counts) {
            listing.assert_count(count, mode).assert_count(count.min(1), extension);
        }
    }
    compile_shader_with(&Options { device: Device::ALL, ..Options::default() }, source)
        .assert_absent("ExecutionMode MaximallyReconvergesKHR")
        .assert_absent("ExecutionMode SubgroupUniformControlFlowKHR");
}

#[test]
fn a_ray_tracing_stage_has_no_reconvergence_mode() {
    let options = crate::configure_device(|device| device.maximal_reconvergence = true);
    wgpu::compile_shader_with(&options, "@ray_generation fn main() { out[0] = u; }")
        .assert_absent(MAXIMAL[0])
        .assert_absent(MAXIMAL[1]);
}

#[test]
fn a_driver_has_the_default_workarounds_and_its_own() {
    assert_eq!(Workarounds::for_driver(Driver::default()), Workarounds::default());
    let mali = Workarounds::for_driver(Driver { vendor_id: 0x13b5, ..Driver::default() });
    assert_eq!(Some(mali), Workarounds::for_profile("arm"));
    assert_eq!(
        mali.restrict_device(Device::ALL),
        Device { zero_workgroup_memory: false, ..Device::ALL }
    );
    assert_eq!(Workarounds::for_profile("mali"), None);
}

/// Each row of the manual ends with the profiles that have its workaround.
#[test]
fn the_manual_lists_the_profiles_of_each_workaround() {
    for flag in Workarounds::FLAGS {
        let start = format!("| `{}` |", flag.name());
        let row = MANUAL.lines().find(|line| line.starts_with(&start)).expect(&start);
        let has_flag =
            |name: &&str| *name != "all" && flag.get(Workarounds::for_profile(name).unwrap());
        let mut profiles: Vec<_> = Workarounds::list_profiles().filter(has_flag).collect();
        if flag.get(Workarounds::DEFAULT) {
            profiles.truncate(1);
        }
        assert!(row.ends_with(&format!("| `{}` |", profiles.join("`, `"))), "{row}");
    }
    for name in Workarounds::list_profiles() {
        assert!(MANUAL.contains(&format!("\n| `{name}` |")), "{name}");
    }
}
