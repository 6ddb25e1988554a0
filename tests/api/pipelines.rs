//! Pipeline-creation errors caused by options, and specialization constants.

use testkit::spirv::{Op, assert_valid, iter_instructions, validate_for};
use wgslc::{
    Binding, DepthRange, ExternalBindings, Options, Output, SpirvVersion, WorkgroupLimits,
};

#[track_caller]
fn compile_valid(source: &str, options: &Options) -> Output {
    let output = wgslc::compile(source, options).unwrap();
    assert_valid(&output.words);
    output
}

#[track_caller]
fn assert_rejected(source: &str, options: &Options, message: &str) {
    let error =
        wgslc::compile(source, options).expect_err("the shader should be rejected").to_string();
    assert!(error.contains(message), "{error}");
}

fn specialization_options() -> Options {
    Options { specialization_constants: true, ..Options::default() }
}

#[test]
fn each_workgroup_limit_is_inclusive() {
    let options = Options { workgroup_limits: Some(WorkgroupLimits::WEBGPU), ..Options::default() };
    let shader = |(size, words)| {
        format!(
            "var<workgroup> a: array<u32, {words}>; var<workgroup> b: u32;
             @compute @workgroup_size({size}) fn main() {{ a[0] = b; }}"
        )
    };
    for (max_input, excess_input, limit) in [
        (("256", 1), ("257", 1), "width is 257, and `maxComputeWorkgroupSizeX` allows 256"),
        (("1, 256", 1), ("1, 257", 1), "maxComputeWorkgroupSizeY"),
        (("1, 1, 64", 1), ("1, 1, 65", 1), "maxComputeWorkgroupSizeZ"),
        (("16, 16", 1), ("16, 17", 1), "maxComputeInvocationsPerWorkgroup"),
        (("1", 4092), ("1", 4093), "is 16400, and `maxComputeWorkgroupStorageSize`"),
    ] {
        compile_valid(&shader(max_input), &options);
        assert_rejected(&shader(excess_input), &options, limit);
        compile_valid(&shader(excess_input), &Options::default());
    }
}

#[test]
fn only_a_texture_and_a_sampler_share_a_binding() {
    let source = "
        @group(0) @binding(0) var t: texture_2d<f32>;
        @group(0) @binding(1) var s: sampler;
        @group(0) @binding(2) var<uniform> u: vec2f;
        @group(0) @binding(3) var video: texture_external;
        @group(0) @binding(4) var other: sampler;
        @group(0) @binding(5) var<uniform> unused: f32;
        @fragment fn main() -> @location(0) vec4f {
            _ = video; _ = other;
            return textureSample(t, s, u);
        }";
    let binding_at = |binding| Binding { group: 0, binding };
    let remap_bindings = |moves: &[(u32, u32)]| {
        let mut options = Options::default();
        options
            .bindings
            .moved
            .extend(moves.iter().map(|&(from, to)| (binding_at(from), binding_at(to))));
        options
    };
    for allowed in [&[(1, 0)][..], &[(5, 0)], &[(0, 2), (2, 0)]] {
        compile_valid(source, &remap_bindings(allowed));
    }
    assert_rejected(
        source,
        &remap_bindings(&[(2, 0)]),
        "puts `t` and `u` both at group 0, binding 0",
    );
    assert_rejected(source, &remap_bindings(&[(1, 0), (4, 0)]), "puts `s` and `other`");
    assert_rejected(source, &remap_bindings(&[(2, 7)]), "both at group 0, binding 7");
    let mut options = Options::default();
    options
        .bindings
        .external
        .insert(binding_at(3), ExternalBindings { plane1: binding_at(3), params: binding_at(9) });
    assert_rejected(source, &options, "two parts of `video`");
}

#[test]
fn depth_range_must_be_aligned_and_not_overlap_immediates() {
    let source = "var<immediate> data: vec3f;
        @fragment fn main() -> @builtin(frag_depth) f32 { return data.x; }";
    let with_depth_range = |depth_range| Options { depth_range, ..Options::default() };
    let at_offset = |offset| with_depth_range(DepthRange::PushConstants { offset });
    compile_valid(source, &at_offset(12));
    assert_rejected(source, &at_offset(8), "at offset 8 overlaps `data`, which has 12 bytes");
    assert_rejected(source, &at_offset(14), "multiple of 4");
    let disassemble = |options| wgslc::disassemble(&compile_valid(source, &options).words).unwrap();
    assert!(disassemble(Options::default()).contains("NClamp"));
    assert!(!disassemble(with_depth_range(DepthRange::Unclamped)).contains("ExtInst"));
}

#[test]
fn specialization_ids_do_not_depend_on_the_options() {
    let source = "
        enable f16;
        override dependent = first + 1; @id(0) override first: u32; override half = 1h; override unused = 1;
        var<workgroup> memory: array<f16, dependent>;
        @compute @workgroup_size(first) fn main() { memory[0] = half; }";
    let format_ids = |output: &Output| -> Vec<_> {
        let constants = output.reflection.specialization_constants.iter();
        constants
            .map(|constant| format!("{} {} {:?}", constant.name, constant.id, constant.is_set_id))
            .collect()
    };
    let all_specialized = compile_valid(source, &specialization_options());
    assert_eq!(
        format_ids(&all_specialized),
        ["first 0 None", "dependent 1 Some(4)", "half 2 None"]
    );
    let entry = &all_specialized.reflection.entry_points[0];
    assert_eq!((entry.workgroup_size, entry.workgroup_storage), (None, None));

    let one_overridden = compile_valid(
        source,
        &Options { overrides: vec![("0".into(), 8.0)], ..specialization_options() },
    );
    assert_eq!(format_ids(&one_overridden), ["dependent 1 None", "half 2 None"]);
    assert_eq!(one_overridden.reflection.entry_points[0].workgroup_size, Some([8, 1, 1]));
}

#[test]
fn a_shared_callees_view_is_checked_for_each_entry_point() {
    let source = "override offset = 16u;
        var<workgroup> large: buffer<32>; var<workgroup> small: buffer<16>;
        fn read(p: ptr<workgroup, buffer>) { _ = *bufferView<u32>(p, offset); }
        @compute @workgroup_size(1) fn first() { read(&large); }
        @compute @workgroup_size(1) fn second() { read(&small); }";
    compile_valid(source, &Options { entry_point: Some("first".into()), ..Options::default() });
    let error = wgslc::compile(source, &Options::default()).unwrap_err();
    assert_eq!(error.diagnostics()[0].location.as_ref().unwrap().line, 5, "{error}");
}

fn make_two_kernels(first_size: &str, second_size: &str) -> String {
    format!(
        "override w = 4u; override h = 2u; override signed_w = 4; const two = 2;
         @compute @workgroup_size({first_size}) fn first() {{}}
         @compute @workgroup_size({second_size}) fn second() {{}}"
    )
}

#[test]
fn equal_specialized_workgroup_sizes_share_one_constant() {
    for (first_size, second_size) in [
        ("w * 2", "w * 2"),
        ("w * 2", "(two * w), 1, 1"),
        ("1, w + h", "1, h + w"),
        ("2, 1, w / h", "two, 1, w / h"),
        ("min(w, h), max(w, 8)", "min(h, w), max(8, w)"),
        ("signed_w % 3 + 1", "1 + signed_w % 3"),
        ("(vec2(w, h) * 2).y", "h * 2"),
        ("w * 1 + 0", "w"),
    ] {
        let words =
            compile_valid(&make_two_kernels(first_size, second_size), &specialization_options())
                .words;
        let composites =
            iter_instructions(&words).filter(|(op, _)| *op == Op::SpecConstantComposite);
        assert_eq!(composites.count(), 1, "{first_size}");
    }
}

#[test]
fn different_specialized_workgroup_sizes_need_spirv_1_6() {
    for (first_size, second_size) in [
        ("w * 2", "w * 3"),
        ("w - h", "h - w"),
        ("w, 1", "1, w"),
        ("min(w, h)", "max(w, h)"),
        ("4", "w"),
    ] {
        let source = make_two_kernels(first_size, second_size);
        let options = Options { version: SpirvVersion::V1_5, ..specialization_options() };
        assert_rejected(&source, &options, "cannot differ in a workgroup size");

        let options = Options { version: SpirvVersion::V1_6, ..specialization_options() };
        let words = wgslc::compile(&source, &options).unwrap().words;
        assert_eq!(validate_for("vulkan1.3", &words), Ok(()));
        let modes = iter_instructions(&words).filter(|(op, _)| *op == Op::ExecutionModeId);
        let sizes: Vec<_> = modes.map(|(_, operands)| &operands[2..]).collect();
        assert!(sizes.len() == 2 && sizes[0] != sizes[1], "{first_size}: {sizes:?}");
        // A `WorkgroupSize` constant would take precedence over both.
        assert!(iter_instructions(&words).all(|(op, _)| op != Op::SpecConstantComposite));
        let text = wgslc::disassemble(&words).unwrap();
        assert_eq!(testkit::round_trip::check_round_trip(&words, &text), Ok(()));
    }
}

#[test]
fn equal_specialized_array_counts_make_one_type() {
    let source = "override n = 4u;
        var<workgroup> a: array<u32, n * 2>; var<workgroup> b: array<u32, 2 * n>;
        @compute @workgroup_size(n * 2) fn main() { a[0] = b[1]; }";
    let words = compile_valid(source, &specialization_options()).words;
    let count = |opcode| iter_instructions(&words).filter(|&(op, _)| op == opcode).count();
    assert_eq!([Op::SpecConstantOp, Op::TypeArray].map(count), [1, 1]);
}

#[test]
fn a_size_may_default_to_zero() {
    let source = "override n = 0u; var<workgroup> a: array<u32, n>;
        @compute @workgroup_size(n) fn main() { a[0] = 1; }";
    compile_valid(source, &specialization_options());
}

#[test]
fn checks_independent_of_specialization_constants_still_run() {
    let source = "override given = 1; override left = 1;
        @compute @workgroup_size(1) fn main() { var x = 1; x = x / given + x / left; }";
    assert_rejected(
        source,
        &Options { overrides: vec![("given".into(), 0.0)], ..specialization_options() },
        "zero",
    );
}

#[test]
fn unsupported_specialization_is_reported() {
    for (source, message) in [
        (
            "override x = 2.0; @compute @workgroup_size(u32(x)) fn main() {}",
            "1:44: a workgroup size cannot compute this from a specialization constant",
        ),
        (
            "override n = 2; var<workgroup> a: array<u32, countOneBits(n)>;
             @compute @workgroup_size(1) fn main() { a[0] = 1; }",
            "an array count cannot compute this",
        ),
        (
            "enable subgroups, subgroup_size_control; override n = 4;
             @compute @workgroup_size(64) @subgroup_size(n) fn main() {}",
            "`@subgroup_size` cannot be a specialization constant",
        ),
        (
            "override n = 2; @compute @workgroup_size(n) fn a() {} @compute @workgroup_size(1) fn b() {}",
            "cannot differ in a workgroup size",
        ),
    ] {
        assert_rejected(source, &specialization_options(), message);
        compile_valid(source, &Options::default());
    }
}
