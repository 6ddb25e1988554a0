//! Subgroup matrices in both spellings. Each shader is also validated with `optimize`, with
//! `debug_info` and with no safety check.

use wgslc::{Dialect, Features, Module, Options, Safety};

use crate::capabilities::assert_capabilities;
use crate::{Listing, configure_device, configure_safety, declare_inputs};

const LOAD: &str = "CooperativeMatrixLoadKHR";
const STORE: &str = "CooperativeMatrixStoreKHR";

/// `M` has 4 rows of 8 columns.
const DAWN_PRELUDE: &str = "enable f16, chromium_experimental_subgroup_matrix;
    alias M = subgroup_matrix_result<f32, 8, 4>;";
const WGPU_PRELUDE: &str = "enable f16, wgpu_cooperative_matrix; alias M = coop_mat8x8<f32, C>;";

fn format_source(dialect: Dialect, declarations: &str, body: &str) -> (String, Features) {
    let prelude = if dialect == Dialect::Dawn { DAWN_PRELUDE } else { WGPU_PRELUDE };
    let source = format!(
        "{prelude}\n{declarations}\n@compute @workgroup_size(64) fn main() {{\n{body}\n}}\n{}",
        declare_inputs(&[])
    );
    (source, Features::ALL.with_dialect(dialect))
}

#[track_caller]
fn compile_with(dialect: Dialect, options: &Options, declarations: &str, body: &str) -> Listing {
    let (source, features) = format_source(dialect, declarations, body);
    Listing::with_features(&source, &features, &Options { optimize: true, ..options.clone() });
    Listing::with_features(
        &source,
        &features,
        &Options { safety: Safety::NONE, ..options.clone() },
    );
    let module = Module::parse_with(&source, &features).unwrap();
    let words = module.compile(&Options { debug_info: true, ..options.clone() }).unwrap().words;
    testkit::round_trip::check_round_trip(&words, &wgslc::disassemble(&words).unwrap()).unwrap();
    Listing::with_features(&source, &features, options)
}

#[track_caller]
fn compile_dawn(declarations: &str, body: &str) -> Listing {
    compile_with(Dialect::Dawn, &Options::default(), declarations, body)
}

#[track_caller]
fn compile_wgpu(declarations: &str, body: &str) -> Listing {
    compile_with(Dialect::Wgpu, &Options::default(), declarations, body)
}

fn declare_data(ty: &str) -> String {
    format!("@group(0) @binding(0) var<storage, read_write> data: {ty};")
}

fn format_store(offset: &str, stride: &str) -> String {
    format!("subgroupMatrixStore<row_major>(&data, {offset}, M(f), {stride});")
}

/// Loads from `data`, and stores to `out` with no check.
fn format_load(offset: &str, stride: &str) -> String {
    format!(
        "let m = subgroupMatrixLoad<M, row_major>(&data, {offset}, {stride});
        subgroupMatrixStore<row_major>(&out, 0, m, 8);"
    )
}

#[test]
fn a_matrix_adds_its_capability_and_the_memory_model() {
    let body = format!("{} storageBarrier();", format_store("0", "8"));
    let listing = compile_dawn(&declare_data("array<f32, 32>"), &body);
    assert_capabilities(&listing, "CooperativeMatrixKHR VulkanMemoryModel");
    listing
        .assert_contains("Extension \"SPV_KHR_cooperative_matrix\"")
        .assert_computes("TypeCooperativeMatrixKHR(3, 4, 8, 2)")
        .assert_contains("TypeCooperativeMatrixKHR %float")
        .assert_contains(&format!("{STORE} MakePointerAvailable|NonPrivatePointer %uint_2"));
}

#[test]
fn a_matrix_that_is_not_emitted_adds_nothing() {
    let unused = "fn unused() { subgroupMatrixStore<row_major>(&out, 0, M(), 8); }";
    let body = "var m = M(f); let l = subgroupMatrixLoad<M, row_major>(&out, 0, 8); out[0] = u;";
    assert_capabilities(&compile_dawn(unused, body), "");
}

#[test]
fn a_matrix_that_is_only_passed_to_a_function_needs_the_memory_model() {
    let listing = compile_dawn("fn take(m: array<M, 2>) {}", "take(array<M, 2>());");
    assert_capabilities(&listing, "CooperativeMatrixKHR VulkanMemoryModel");
}

#[test]
fn majorness_selects_the_layout() {
    let body = "let m = subgroupMatrixLoad<M, col_major>(&tile, 0, 4);
        subgroupMatrixStore<row_major>(&out, 0, m, 16);";
    compile_dawn("var<workgroup> tile: array<f32, 32>;", body)
        .assert_contains(&format!(
            "{LOAD} %uint_1 %uint_4 MakePointerVisible|NonPrivatePointer %uint_2"
        ))
        .assert_contains(&format!("{STORE} %uint_0 %uint_16"));
}

#[test]
fn multiplication_has_the_signedness_of_each_operand() {
    const INPUTS: &str = "MatrixASignedComponentsKHR|MatrixBSignedComponentsKHR";
    const OUTPUTS: &str = "MatrixCSignedComponentsKHR|MatrixResultSignedComponentsKHR";
    for (input, output, expected) in [
        ("f16", "f32", None),
        ("u8", "u32", None),
        ("i8", "u32", Some(INPUTS.to_owned())),
        ("u32", "i8", Some(OUTPUTS.to_owned())),
        ("i32", "i32", Some(format!("{INPUTS}|{OUTPUTS}"))),
    ] {
        let body = format!(
            "let product = subgroupMatrixMultiply<{output}>(
                subgroup_matrix_left<{input}, 2, 4>(1), subgroup_matrix_right<{input}, 16, 2>(2));
            subgroupMatrixStore<row_major>(&out, 0, product, 16);"
        );
        let listing = compile_dawn("", &body);
        let product = listing.find_all("CooperativeMatrixMulAddKHR").next().unwrap();
        assert_eq!(product.operands.get(4), expected.as_ref(), "{listing}");
    }
}

#[test]
fn a_scalar_is_clamped_to_an_8_bit_component() {
    for (component, scalar, formula) in [
        ("u8", "u", "UConvert(UMin(u, 255))"),
        ("u8", "u & 255", "UConvert(BitwiseAnd(u, 255))"),
        ("u8", "u & 256", "UConvert(UMin(BitwiseAnd(u, 256), 255))"),
        ("i8", "i", "SConvert(SClamp(i, -128, 127))"),
        ("i8", "i & 128", "SConvert(SMin(BitwiseAnd(i, 128), 127))"),
        ("i8", "-200", "SConvert(-128)"),
    ] {
        let ty = format!("subgroup_matrix_left<{component}, 16, 8>");
        for (function, opcode) in
            [("Add", "IAdd"), ("Subtract", "ISub"), ("Multiply", "MatrixTimesScalar")]
        {
            let matrix = format!("subgroupMatrixScalar{function}({ty}(), {scalar})");
            let listing =
                compile_dawn("", &format!("subgroupMatrixStore<row_major>(&out, 0, {matrix}, 4);"));
            listing.assert_computes(formula).assert_contains(opcode);
            assert_capabilities(&listing, "CooperativeMatrixKHR VulkanMemoryModel Int8");
        }
    }
}

#[test]
fn a_store_is_unchecked_exactly_up_to_the_end_of_the_array() {
    // With a stride of 12, the matrix spans 3 * 12 + 8 = 44 elements.
    for (count, is_checked) in [(44 + 12, false), (44 + 11, true)] {
        let listing = compile_dawn(
            &declare_data(&format!("array<f32, {count}>")),
            &format_store("u & 12", "12"),
        );
        assert_eq!(listing.is_conditional(STORE), is_checked, "{listing}");
        if is_checked {
            listing.assert_computes("ULessThan(BitwiseAnd(u, 12), 12)");
        }
    }
}

#[test]
fn a_bounded_stride_is_unchecked_exactly_up_to_the_end_of_the_array() {
    for (count, is_checked) in [(44, false), (43, true)] {
        let listing = compile_dawn(
            &declare_data(&format!("array<f32, {count}>")),
            &format_load("0", "u & 12"),
        );
        assert_eq!(listing.is_conditional(LOAD), is_checked, "{listing}");
    }
}

#[test]
fn a_load_with_a_constant_stride_clamps_its_offset() {
    let compile = |count: u32, offset| {
        compile_dawn(&declare_data(&format!("array<f32, {count}>")), &format_load(offset, "12"))
    };
    assert!(!compile(56, "u * 4").assert_computes("UMin(IMul(u, 4), 12)").is_conditional(LOAD));
    assert!(!compile(56, "u & 12").assert_absent("UMin").is_conditional(LOAD));
    compile(52, "u & 12").assert_computes("UMin(BitwiseAnd(u, 12), 8)");
    // The last offset that is in bounds, 11, is not aligned to 16 bytes.
    assert!(compile(55, "u").assert_computes("ULessThan(u, 12)").is_conditional(LOAD));
}

#[test]
fn the_check_of_a_runtime_sized_array_cannot_overflow() {
    let data = declare_data("array<f32>");
    let length = "ArrayLength(data, 0)";
    compile_dawn(&data, &format_store("u", "12"))
        .assert_computes(&format!("ULessThan(u, ISub({length}, UMin(43, {length})))"));
    let remaining = format!("ISub({length}, UMin(u, {length}))");
    // Every `vec4f` is aligned, and a row has two.
    compile_dawn(&declare_data("array<vec4f>"), &format_store("u", "v"))
        .assert_absent("IMul")
        .assert_absent("IAdd")
        .assert_computes(&format!(
            "Select(UGreaterThanEqual(v, 2), Select(UGreaterThanEqual({remaining}, 2), \
            ULessThanEqual(v, UDiv(ISub({remaining}, 2), 3)), False), False)"
        ));
    // The last index is 3 * stride + 7, which first exceeds 32 bits between these aligned strides.
    compile_dawn(&data, &format_store("0", "1431655760")).assert_count(1, STORE);
    compile_dawn(&data, &format_store("0", "1431655764")).assert_absent(STORE);
}

#[test]
fn alignment_is_checked_unless_it_is_provable() {
    let data = declare_data("array<f32, 4096>");
    for (offset, stride, is_checked) in [
        ("(u & 7) * 4", "8", false),
        ("(u & 7) * 2", "8", true),
        ("((u & 7) << 2) + 12", "12", false),
        ("((u & 7) << 2) + 14", "12", true),
        ("0", "(v & 4) + 8", false),
        ("0", "(v & 6) + 8", true),
    ] {
        let listing = compile_dawn(&data, &format_store(offset, stride));
        assert_eq!(listing.count("BitwiseAnd %uint_3"), usize::from(is_checked), "{listing}");
    }
    compile_dawn(&data, &format_store("u", "v")).assert_computes("BitwiseAnd(BitwiseOr(u, v), 3)");
}

#[test]
fn an_induction_variable_is_aligned_if_its_start_and_its_step_are() {
    for (start, step, extra, is_checked) in [
        ("0u", "4", "", false),
        ("u * 8", "12", "", false),
        ("2u", "4", "", true),
        ("0u", "6", "", true),
        ("0u", "4", "if u == n { n++; }", true),
    ] {
        let store = format_store("n", "8");
        let body = format!("for (var n = {start}; n < v; n += {step}) {{ {extra} {store} }}");
        let listing = compile_dawn(&declare_data("array<f32>"), &body);
        assert_eq!(listing.count("CooperativeMatrixLengthKHR"), usize::from(is_checked), "{body}");
    }
}

#[test]
fn the_clamp_of_a_wgpu_pointer_does_not_hide_its_alignment() {
    for ty in ["array<f32>", "array<f32, 1024>"] {
        for (index, copy_count) in [("u * 8", 0), ("u * 2", 2)] {
            let body = format!("coopStore(coopLoad<M>(&data[{index}], 8), &data[{index}], 8);");
            compile_wgpu(&declare_data(ty), &body)
                .assert_count(copy_count, "CooperativeMatrixLengthKHR");
        }
    }
}

#[test]
fn only_an_access_that_may_be_misaligned_adds_a_table() {
    let get_storage_bytes = |offset: &str| {
        let body = format!("tile[0] = f; {}", format_load(offset, "8"));
        let declarations = declare_data("array<f32>") + "var<workgroup> tile: array<f32, 4>;";
        let (source, features) = format_source(Dialect::Dawn, &declarations, &body);
        let module = Module::parse_with(&source, &features).unwrap();
        let has_copy = compile_dawn(&declarations, &body).count("CooperativeMatrixLengthKHR") > 0;
        (
            has_copy,
            module.compile(&Options::default()).unwrap().reflection.entry_points[0]
                .workgroup_storage,
        )
    };
    assert_eq!(get_storage_bytes("u * 4"), (false, Some(16)));
    assert_eq!(get_storage_bytes("u"), (true, Some(16 + 8 * 4)));
}

#[test]
fn a_table_never_exceeds_the_workgroup_limit() {
    for (count, has_table) in [(4096 - 8, true), (4096 - 4, false)] {
        let declarations = format!("var<workgroup> data: array<f32, {count}>;");
        let (source, features) =
            format_source(Dialect::Dawn, &declarations, &format_store("u", "8"));
        let options = Options {
            workgroup_limits: Some(wgslc::WorkgroupLimits::WEBGPU),
            ..Options::default()
        };
        let output = Module::parse_with(&source, &features).unwrap().compile(&options).unwrap();
        let listing = wgslc::disassemble(&output.words).unwrap();
        assert_eq!(listing.contains("CooperativeMatrixLengthKHR"), has_table);
        let warnings = format!("{:?}", output.warnings);
        assert_eq!(warnings.contains("needs 32 bytes of workgroup memory"), !has_table);
    }
}

#[test]
fn alignment_counts_from_the_start_of_the_variable() {
    let body = "subgroupMatrixStore<row_major>(&data[u & 1], 0, M(f), 8);";
    for (count, is_checked) in [(36, false), (34, true)] {
        let listing = compile_dawn(&declare_data(&format!("array<array<f32, {count}>, 2>")), body);
        assert_eq!(listing.is_conditional(STORE), is_checked, "{listing}");
    }
}

#[test]
fn only_the_safety_option_removes_the_check() {
    let (data, body) = (declare_data("array<f32>"), format_store("u", "8"));
    let robust = configure_device(|device| device.robust_buffer_access = true);
    assert!(compile_with(Dialect::Dawn, &robust, &data, &body).is_conditional(STORE));
    let unchecked = configure_safety(|safety| safety.index_bounds = false);
    compile_with(Dialect::Dawn, &unchecked, &data, &body)
        .assert_absent("ArrayLength")
        .assert_count(1, STORE);
}

#[test]
fn the_check_counts_elements_of_the_array() {
    // A row of 32 bytes is 2 `vec4f` or 4 `vec2u`.
    for (element, limit) in [("vec4f", 100 - (3 * 16 + 2) + 1), ("vec2u", 100 - (3 * 16 + 4) + 1)] {
        compile_dawn(&declare_data(&format!("array<{element}, 100>")), &format_store("u", "16"))
            .assert_computes(&format!("ULessThan(u, {limit})"));
    }
}

#[test]
fn an_array_of_vec3_is_accessed_as_words() {
    for (element, word_stride) in [("vec3f", 16), ("vec3h", 8)] {
        for space in ["@group(0) @binding(0) var<storage, read_write>", "var<workgroup>"] {
            let body = format!("data[u].y = 1; {}", format_store("v", "4"));
            compile_dawn(&format!("{space} data: array<{element}, 64>;"), &body)
                .assert_absent("TypeArray %v3float")
                .assert_absent("TypeArray %v3half")
                .assert_contains(&format!("{STORE} %uint_0 %uint_{word_stride}"));
        }
    }
}

#[test]
fn a_view_is_bounded_by_its_buffer() {
    let body = "let view = bufferView<array<f32, 32>>(&data, u);
        subgroupMatrixStore<row_major>(view, 0, M(), 8);";
    compile_dawn("var<workgroup> data: buffer<256>;", body)
        .assert_computes("UDiv(ISub(256, UMin(BitwiseAnd(u, 4294967292), 256)), 4)")
        .assert_in_order(&["ControlBarrier", "BranchConditional", STORE]);
}

#[test]
fn a_specialization_constant_count_is_checked_at_run_time() {
    let options = Options { specialization_constants: true, ..Options::default() };
    let declarations = "override count = 64u; var<workgroup> data: array<f32, count>;";
    let listing = compile_with(Dialect::Dawn, &options, declarations, &format_store("0", "8"));
    assert!(listing.is_conditional(STORE), "{listing}");
}

#[test]
fn a_store_ends_forwarding_and_no_load_is_reused() {
    let load = "subgroupMatrixLoad<M, row_major>(&out, 0, 8)";
    let body = format!(
        "out[0] = u; subgroupMatrixStore<row_major>(&out, 0, {load}, 16);
        out[1] = out[0]; subgroupMatrixStore<row_major>(&out, 32, {load}, 8);"
    );
    for optimize in [false, true] {
        compile_with(Dialect::Dawn, &Options { optimize, ..Options::default() }, "", &body)
            .assert_in_order(&[LOAD, STORE, "Load %uint", LOAD, STORE]);
    }
}

#[test]
fn matrices_pass_through_composites_pointers_and_control_flow() {
    let declarations = "struct S { count: u32, tiles: array<M, 3> }
        fn scale(p: ptr<function, M>) { *p = subgroupMatrixScalarMultiply(*p, f); }
        fn choose(s: S) -> M { if u > 1 { return s.tiles[u]; } return array<M, 2>()[v]; }";
    let body = "var s: S; var m = M(1);
        for (var n = 0u; n < u; n++) { scale(&s.tiles[n]); if n > v { m = choose(s); } }
        subgroupMatrixStore<row_major>(&out, 0, m, 8);";
    compile_dawn(declarations, body).assert_count(1, "MatrixTimesScalar").assert_count(1, STORE);
}

#[test]
fn a_wgpu_pointer_is_bounded_by_its_array() {
    for (ty, pointer, is_emitted) in [
        ("array<f32, 68>", "&data[4]", true),
        ("array<f32, 67>", "&data[4]", false),
        ("array<array<f32, 8>, 9>", "&data[1][0]", true),
        ("array<array<f32, 8>, 9>", "&data[1][1]", false),
    ] {
        compile_wgpu(&declare_data(ty), &format!("coopStore(M(), {pointer}, 8);"))
            .assert_count(is_emitted.into(), STORE);
    }
    let declarations = declare_data("array<f32, 128>")
        + "fn put(p: ptr<storage, f32, read_write>) { coopStore(M(), p); }";
    compile_wgpu(&declarations, "put(&data[u]);").assert_computes("ULessThan(p_index, 65)");
}

#[test]
fn a_wgpu_store_with_overlapping_columns_is_dropped() {
    for (stride, is_emitted) in [(0, false), (7, false), (8, true)] {
        compile_wgpu(
            &declare_data("array<f32, 64>"),
            &format!("coopStore(M(), &data[0], {stride});"),
        )
        .assert_count(is_emitted.into(), STORE);
    }
}

#[test]
fn wgpu_operators_and_private_variables_are_lowered() {
    let declarations = declare_data("array<f32>") + "var<private> sum: M;";
    let body =
        "let m = coopLoadT<M>(&data[u], v); sum = (sum + m) * f - m; coopStore(sum, &data[0]);";
    let options = Options { precise_floats: true, ..Options::default() };
    compile_with(Dialect::Wgpu, &options, &declarations, body)
        .assert_in_order(&[LOAD, "FAdd", "MatrixTimesScalar", "FSub", STORE])
        .assert_count(3, "Decorate NoContraction");
}

#[test]
fn a_wgpu_pointer_outside_an_array_is_an_error() {
    let declarations =
        declare_data("vec4f") + "fn put(p: ptr<storage, vec4f, read_write>) { coopStore(M(), p); }";
    let (source, features) = format_source(Dialect::Wgpu, &declarations, "put(&data);");
    let module = Module::parse_with(&source, &features).unwrap();
    let error = module.compile(&Options::default()).unwrap_err().to_string();
    assert!(error.contains("must point to an element of an array"), "{error}");
}

#[test]
fn a_constant_that_vulkan_considers_misaligned_gives_a_warning() {
    let declarations = "struct S { header: vec2u, data: array<f32> }
        @group(0) @binding(0) var<storage, read_write> s: S;";
    for (offset, stride, expected) in [
        (2, 12, None),
        (0, 12, Some("offset of 8 bytes is not a multiple of 16")),
        (2, 10, Some("stride of 40 bytes is not a multiple of 16")),
    ] {
        let body = format!("subgroupMatrixStore<row_major>(&s.data, {offset}, M(), {stride});");
        let (source, features) = format_source(Dialect::Dawn, declarations, &body);
        let module = Module::parse_with(&source, &features).unwrap();
        let warnings = module.compile(&Options::default()).unwrap().warnings;
        assert_eq!(warnings.len(), usize::from(expected.is_some()), "{warnings:?}");
        assert!(expected.is_none_or(|text| format!("{warnings:?}").contains(text)), "{warnings:?}");
    }
}
