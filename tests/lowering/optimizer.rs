//! What `optimize` inlines, promotes and removes, and what it must keep.

use crate::listing::Listing;
use crate::{compile_expression_with, compile_kernel_with, compile_shader_with};
use wgslc::{Module, Options};

fn create_options() -> Options {
    Options { optimize: true, ..Options::default() }
}

fn optimize_shader(source: &str) -> Listing {
    compile_shader_with(&create_options(), source)
}

fn optimize_kernel(declarations: &str, body: &str) -> Listing {
    compile_kernel_with(&create_options(), declarations, body)
}

#[test]
fn a_variable_is_promoted_through_an_inlined_pointer_parameter() {
    let declarations = "
        fn add(p: ptr<function, u32>) { if u > 1 { *p += v; return; } out[1] = 1; *p *= w; }";
    optimize_kernel(declarations, "var x = u; while x < 100 { add(&x); } out[0] = x;")
        .assert_absent("FunctionCall")
        .assert_absent("Variable Function");
}

#[test]
fn a_variable_that_a_remaining_call_takes_stays_in_memory() {
    let declarations = "fn add(p: ptr<function, u32>) { *p += v; }";
    optimize_kernel(declarations, "var x = u; add(&x); add(&x); out[0] = x;")
        .assert_count(2, "FunctionCall %add")
        .assert_contains("Variable Function");
}

#[test]
fn an_expression_is_inlined_at_every_call_only_if_the_code_shrinks() {
    let declarations = "
        fn square(x: u32) -> u32 { return x * x; }
        fn hash(x: u32) -> u32 {
            let a = (x ^ (x >> 16)) * 7; let b = (a ^ (a >> 15)) * 9; return (b ^ (b >> 13)) * 11;
        }";
    optimize_kernel(declarations, "out[0] = square(u) + square(v) + hash(u) + hash(v) + hash(w);")
        .assert_absent("FunctionCall %square")
        .assert_computes("IMul(v, v)")
        .assert_count(3, "FunctionCall %hash");
}

#[test]
fn only_the_modified_member_of_a_structure_has_a_phi() {
    let body =
        "var s = S(f, u, iv); while s.b < v { s.b *= 3; } out[0] = s.b + u32(s.a) + u32(s.c.x);";
    optimize_kernel("struct S { a: f32, b: u32, c: vec4i }", body)
        .assert_contains("Phi %uint")
        .assert_absent("Phi %float")
        .assert_absent("Name %S");
}

#[test]
fn each_entry_point_promotes_its_own_copy_of_a_private_variable() {
    let source = "
        var<private> total = 7u;
        @compute @workgroup_size(1) fn first() { total += u; out[0] = total; }
        @compute @workgroup_size(1) fn second() { total *= v; out[0] = total; }";
    optimize_shader(source)
        .assert_absent("Variable Private")
        .assert_computes("IAdd(7, u)")
        .assert_computes("IMul(7, v)");
}

#[test]
fn a_private_variable_that_a_remaining_callee_uses_stays_in_memory() {
    let declarations = "var<private> total = 7u; fn get_total() -> u32 { return total; }";
    optimize_kernel(
        declarations,
        "total = u; out[0] = get_total(); total = v; out[1] = get_total();",
    )
    .assert_count(1, "Variable Private")
    .assert_count(2, "Store %total");
}

const UNUSED_INPUTS: &str = "
    @fragment fn main(
        @builtin(position) position: vec4f,
        @builtin(front_facing) is_front: bool,
        @location(0) unused: f32,
        @location(1) used: f32,
    ) -> @location(0) f32 { return used; }";

#[test]
fn unused_inputs_are_removed() {
    optimize_shader(UNUSED_INPUTS)
        .assert_count(1, "Variable Input")
        .assert_contains("Decorate %used Location 1");
}

#[test]
fn an_unused_input_that_enables_sample_shading_stays() {
    for (input, decoration) in [
        ("@builtin(sample_index) index: u32", "Decorate %index BuiltIn SampleId"),
        ("@location(0) @interpolate(linear, sample) value: f32", "Decorate %value Sample"),
    ] {
        optimize_shader(&format!("@fragment fn main({input}) {{ }}")).assert_contains(decoration);
    }
}

#[test]
fn entry_points_share_equal_variables() {
    let source = "
        @vertex fn first(@location(0) a: vec4f) -> @builtin(position) vec4f { return a; }
        @vertex fn second(@location(0) a: vec4f) -> @builtin(position) vec4f { return -a; }
        @vertex fn third(@location(0) b: vec4f) -> @invariant @builtin(position) vec4f { return b; }
        @fragment fn fourth(@location(0) a: vec4f) { out[0] = u32(a.x); }";
    optimize_shader(source)
        .assert_count(1, "Variable Input")
        .assert_absent("Name \"a\"")
        .assert_count(2, "Decorate BuiltIn Position")
        .assert_count(1, "Decorate BuiltIn PointSize");
}

#[test]
fn stages_share_a_location_only_if_its_type_and_decorations_are_equal() {
    let source = "
        @vertex fn first(@location(0) a: vec4f, @location(1) b: u32, @location(2) c: f32)
            -> @builtin(position) vec4f { return a * f32(b) * c; }
        @fragment fn second(
            @location(0) a: vec4f,
            @location(1) @interpolate(flat) b: u32,
            @location(2) c: vec2f,
        ) -> @location(0) vec4f { return a * f32(b) * c.x; }";
    optimize_shader(source)
        .assert_count(5, "Variable Input")
        .assert_contains("EntryPoint Vertex %a")
        .assert_contains("EntryPoint Fragment %a")
        .assert_count(1, "Decorate Flat");
}

#[test]
fn an_input_that_is_only_passed_on_is_copied() {
    let source = "
        struct Out { @builtin(position) p: vec4f, @location(0) x: vec2f, @location(1) y: vec4f }
        @vertex fn main(@location(0) a: vec2f, @location(1) b: vec4f) -> Out { return Out(-b, a, b); }";
    optimize_shader(source)
        .assert_count(1, "CopyMemory")
        .assert_contains("CopyMemory %x %a")
        .assert_absent("Load %a")
        .assert_computes("Store(y, b)");
}

/// A vertex shader with the inputs `a`, `b` and `c` at locations 3, 4 and 6.
fn optimize_vertex_shader(position: &str) -> Listing {
    let inputs = "@location(3) a: vec4f, @location(4) b: vec4f, @location(6) c: vec4f";
    optimize_shader(&format!(
        "@vertex fn main({inputs}) -> @builtin(position) vec4f {{ return {position}; }}"
    ))
}

#[test]
fn the_columns_of_a_matrix_at_consecutive_locations_are_one_input() {
    optimize_vertex_shader("mat2x4(a, b) * c.xy")
        .assert_count(2, "Variable Input")
        .assert_contains("Decorate %a Location 3")
        .assert_contains("Load %mat2v4float %a");
    for position in ["mat2x4(b, a) * c.xy", "mat2x4(b, c) * a.xy", "mat2x4(a, b) * c.xy + b"] {
        optimize_vertex_shader(position).assert_count(3, "Variable Input");
    }
    let fragment_shader = "@fragment fn main(@location(0) a: vec2f, @location(1) b: vec2f)
        -> @location(0) f32 { return determinant(mat2x2(a, b)); }";
    optimize_shader(fragment_shader).assert_count(2, "Variable Input");
}

fn optimize_expression(ty: &str, expression: &str) -> Listing {
    compile_expression_with(&create_options(), ty, expression)
}

#[test]
fn a_vector_with_one_new_component_is_an_insert() {
    for (expression, formula) in [
        ("vec4((-fv).xyz, f)", "CompositeInsert(f, FNegate(fv), 3)"),
        ("vec4((-fv).x, f, (-fv).zw)", "CompositeInsert(f, FNegate(fv), 1)"),
    ] {
        optimize_expression("vec4f", expression).assert_computes(formula);
    }
    for expression in ["vec4((-fv).yxz, f)", "vec4(f, (-fv).xyz)", "vec4((-fv).xy, f, g)"] {
        optimize_expression("vec4f", expression).assert_absent("CompositeInsert");
    }
}

/// Compiles `body` after the definitions of the vectors `a` and `b`.
fn optimize_vector_code(body: &str) -> Listing {
    let result = "@group(0) @binding(0) var<storage, read_write> result: vec4f;";
    optimize_kernel(result, &format!("let a = -fv; let b = normalize(fv.xy); {body}"))
}

#[test]
fn equal_operations_on_components_become_one_on_vectors() {
    optimize_vector_code("result = vec4(a.x * f + 1, a.y * f + 2, a.z * f + 3, a.w * f + 4);")
        .assert_computes("FAdd(VectorTimesScalar(FNegate(fv), f), _)")
        .assert_count(1, "FAdd")
        .assert_absent("CompositeExtract");
    optimize_vector_code("result = vec4(f, b.x / a.w, b.y / a.y, g);")
        .assert_computes("FDiv(Normalize(_), VectorShuffle(_, _, 3, 1))")
        .assert_count(1, "FDiv");
    optimize_vector_code("result = vec4(b.x, b.y, f, g);")
        .assert_computes("CompositeConstruct(Normalize(_), f, g)");
}

#[test]
fn an_operation_stays_scalar_if_it_differs_is_reused_or_is_in_another_block() {
    for body in [
        "result = vec4(b.x + a.x, b.y - a.y, f, g);",
        "let x = b.x + a.x; result = vec4(x, b.y + a.y, f, x);",
        "let x = b.x + a.x; for (var n = 0u; n < u; n++) { result += vec4(x, b.y + a.y, f, g); }",
    ] {
        optimize_vector_code(body).assert_contains("FAdd %float").assert_absent("FAdd %v2float");
    }
}

#[test]
fn a_small_constant_array_is_indexed_as_vectors() {
    for declaration in ["const", "let", "var"] {
        let body = format!(
            "{declaration} table = array(vec2u(1, 2), vec2u(3, 4), vec2u(5, 6));
            out[0] = dot(table[u], uv.xy);"
        );
        optimize_kernel("", &body)
            .assert_computes("VectorExtractDynamic(ConstantComposite(1, 3, 5), UMin(u, 2))")
            .assert_computes("VectorExtractDynamic(ConstantComposite(2, 4, 6), UMin(u, 2))")
            .assert_absent("Variable Private");
    }
    optimize_kernel("const table = array(1u, 2, 3, 4, 5);", "out[0] = table[u];")
        .assert_contains("Variable Private");
}

#[test]
fn only_positive_float_zero_is_a_null_constant() {
    let zero = "out[0] = bitcast<u32>(max(f, 0.0f));";
    optimize_kernel("", zero)
        .assert_contains("ConstantNull %float")
        .assert_absent("Constant %float");
    optimize_kernel("", &zero.replace("0.0f", "-0.0f")).assert_absent("ConstantNull");
}

const UNIFORMS: &str = "
    struct U { a: mat4x4f, b: u32, c: vec4f, d: u32, e: u32 }
    @group(0) @binding(0) var<uniform> first: U;
    @group(0) @binding(1) var<uniform> second: U;
    @group(0) @binding(2) var<uniform> unread: U;";

#[test]
fn the_members_of_a_uniform_buffer_that_remain_keep_their_offsets() {
    optimize_kernel(UNIFORMS, "_ = unread.a; out[0] = first.b + second.d;")
        .assert_count(2, "MemberDecorate %U Offset")
        .assert_contains("MemberDecorate %U 0 Offset 64")
        .assert_contains("MemberDecorate %U 1 Offset 96")
        .assert_computes("IAdd(CompositeExtract(first, 0), CompositeExtract(second, 1))")
        .assert_contains("Decorate %unread Binding 2");
}

#[test]
fn a_uniform_buffer_that_is_loaded_whole_keeps_every_member() {
    let declarations = format!("{UNIFORMS} var<workgroup> copy: array<U, 2>;");
    optimize_kernel(&declarations, "copy[u] = first; out[0] = copy[v].b + second.d;")
        .assert_contains("MemberDecorate 4 Offset 100")
        .assert_computes("CompositeExtract(second, 3)");
}

#[test]
fn a_uniform_buffer_keeps_the_type_that_it_shares_with_a_storage_buffer() {
    let declarations = "
        struct U { a: u32, b: u32, c: u32 }
        @group(0) @binding(0) var<uniform> first: U;
        @group(0) @binding(1) var<storage> stored: U;";
    optimize_kernel(declarations, "out[0] = first.b + stored.c;").assert_count(1, "Name \"U\"");
}

#[test]
fn a_small_uniform_buffer_is_loaded_once_in_each_basic_block() {
    let body = "out[0] = first.b + first.d; if u > 1 { out[1] = first.e + u32(first.a[2].y); }";
    optimize_kernel(UNIFORMS, body)
        .assert_in_order(&["Load %first", "BranchConditional", "Load %first"])
        .assert_count(2, "Load %first")
        .assert_computes("CompositeExtract(first, 0, 2)")
        .assert_absent("AccessChain %first");
}

#[test]
fn a_dynamic_index_an_array_or_a_large_buffer_keeps_its_access_chain() {
    for (members, value, chain) in [
        ("a: mat4x4f", "u32(big.a[u].x)", "AccessChain %big %uint_0"),
        ("a: array<vec4u, 2>, b: u32", "big.a[1].x + big.b", "AccessChain %big %uint_1"),
        (
            "a: mat4x4f, b: mat4x4f, c: mat4x4f, d: mat4x4f, e: u32",
            "u32(determinant(big.a * big.b * big.c * big.d)) + big.e",
            "AccessChain %big %uint_4",
        ),
    ] {
        let declarations = format!(
            "struct Big {{ unread: u32, @align(16) {members} }}
            @group(0) @binding(0) var<uniform> big: Big;"
        );
        optimize_kernel(&declarations, &format!("out[0] = {value};"))
            .assert_contains(chain)
            .assert_absent("Load %Big");
    }
}

fn parse_unused_declarations() -> Module {
    let entry_point = UNUSED_INPUTS.replace("return used", "return first.c.x");
    Module::parse(&format!("{UNIFORMS}{entry_point}")).unwrap()
}

#[test]
fn a_debugger_sees_every_declaration() {
    let options = Options { debug_info: true, ..create_options() };
    let words = parse_unused_declarations().compile(&options).unwrap().words;
    let text = testkit::spirv::disassemble(&words).unwrap();
    assert!(text.contains("OpDecorate %unused Location 0"), "{text}");
    assert!(text.contains("OpMemberDecorate %U 4 Offset 100"), "{text}");
}

#[test]
fn reflection_does_not_depend_on_the_optimizer() {
    let module = parse_unused_declarations();
    let [default, optimized] =
        [Options::default(), create_options()].map(|options| module.compile(&options).unwrap());
    assert!(optimized.words.len() < default.words.len());
    assert_eq!(format!("{:?}", *optimized.reflection), format!("{:?}", *default.reflection));
}
