//! The limits of lowering and of SPIR-V, at each maximum and one above it. The front end tests its
//! own.

use testkit::spirv::{Op, assert_valid};
use wgslc::{Options, SpirvVersion};
use wgslc_ir::limits;

fn compile(source: &str) -> Result<Vec<u32>, String> {
    let output = wgslc::compile(source, &Options::default());
    output.map(|output| output.words).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_rejected(source: &str, message: &str) {
    let error = compile(source).map(drop).expect_err("the shader should be rejected");
    assert!(error.contains(message), "{error:.300}");
}

#[test]
fn long_debug_name_is_truncated_at_a_character_boundary() {
    let name = "é".repeat(40_000);
    let words = compile(&format!("@group(0) @binding(0) var {name}: sampler;")).unwrap();
    assert_valid(&words);
    let truncated = format!("\"{}\"", "é".repeat(32_767));
    assert!(wgslc::disassemble(&words).unwrap().contains(&truncated));
}

#[test]
fn entry_point_name_is_never_truncated() {
    let generate_source =
        |length| format!("@compute @workgroup_size(1) fn {}() {{}}", "n".repeat(length));
    assert_valid(&compile(&generate_source(65_535)).unwrap());
    assert_rejected(&generate_source(65_536), "too many bytes in an entry point's name");
}

#[test]
fn else_if_chain_has_a_nesting_limit() {
    let generate_source = |arm_count| {
        let chain: String =
            (0..arm_count).map(|arm| format!("if n == {arm} {{ n = {arm} + 1; }} else ")).collect();
        let buffer = "@group(0) @binding(0) var<storage, read_write> n: u32;";
        format!("{buffer} @compute @workgroup_size(1) fn main() {{ {chain} {{}} }}")
    };
    // The validator takes a minute on the longest chain.
    assert_valid(&compile(&generate_source(60)).unwrap());
    assert!(compile(&generate_source(1023)).is_ok());
    assert_rejected(&generate_source(1024), "too many levels of nested control flow");
}

fn generate_items(count: usize, generate_item: impl Fn(usize) -> String) -> String {
    (0..count).map(generate_item).collect()
}

fn generate_kernel(declarations: &str, body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> n: u32; {declarations}
         @compute @workgroup_size(1) fn main() {{ {body} }}"
    )
}

/// Asserts that `max_count` items compile and one more fails with `message`. Returns the module,
/// which is too large to validate.
#[track_caller]
fn assert_limit(
    max_count: usize,
    message: &str,
    generate_source: impl Fn(usize) -> String,
) -> Vec<u32> {
    assert_rejected(&generate_source(max_count + 1), message);
    compile(&generate_source(max_count)).unwrap()
}

#[test]
fn module_scope_variable_limit() {
    assert_limit(limits::spirv::MAX_GLOBAL_VARIABLES, "too many module-scope variables", |count| {
        generate_items(count, |index| format!("@group(0) @binding({index}) var s{index}: sampler;"))
    });
}

#[test]
fn function_variable_limit() {
    // Each dynamically indexed value is spilled to a variable.
    assert_limit(
        limits::spirv::MAX_LOCAL_VARIABLES,
        "too many variables in one function",
        |count| {
            let lets = "x=g()[x];".repeat(count);
            generate_kernel(
                "fn g() -> array<u32, 2> { return array(n, n); }",
                &format!("var x = n; {lets} n = x;"),
            )
        },
    );
}

#[test]
fn id_bound_limit() {
    let generate_source =
        |operators| generate_kernel("", &format!("n = {}n;", "~".repeat(operators)));
    let base_id_count = compile(&generate_source(0)).unwrap()[3] as usize;
    let words =
        assert_limit(limits::spirv::MAX_ID_BOUND - base_id_count, "too many ids", generate_source);
    assert_eq!(words[3] as usize, limits::spirv::MAX_ID_BOUND);
}

#[test]
fn instruction_word_limit() {
    // From SPIR-V 1.4 an entry point lists every variable that it uses.
    let options = Options { version: SpirvVersion::V1_4, ..Options::default() };
    let compile = |count| {
        let variables = generate_items(count, |index| format!("var<private> v{index}: u32;"));
        let uses = generate_items(count, |index| format!("v{index} += n;"));
        wgslc::compile(&generate_kernel(&variables, &uses), &options)
    };
    let max_count = limits::spirv::MAX_INSTRUCTION_WORDS - 6;
    assert!(compile(max_count).unwrap().words.iter().any(|word| word >> 16 == 0xffff));
    let error = compile(max_count + 1).unwrap_err().to_string();
    assert!(error.contains("too many words in one instruction"), "{error}");
}

#[test]
fn lowered_instruction_limit() {
    // The others are an access chain, a load and a return.
    let message = format!("past the limit of {} instructions", limits::MAX_INSTRUCTIONS);
    assert_limit(limits::MAX_INSTRUCTIONS - 3, &message, |count| {
        generate_kernel("", &format!("_ = {}n;", "~".repeat(count)))
    });
}

#[test]
fn expansion_limit() {
    // One store becomes an access chain and a store for each padded vector.
    const ROWS: usize = 512;
    assert_limit(limits::EXPANSION_INSTRUCTIONS / ROWS / 2, "expands past the limit", |columns| {
        let row = generate_items(columns, |index| format!("m{index}: vec3f,"));
        let rows = generate_items(ROWS, |index| format!("m{index}: Row,"));
        let buffer = "@group(0) @binding(1) var<storage, read_write> s: S;";
        generate_kernel(
            &format!("struct Row {{ {row} }} struct S {{ {rows} }} {buffer}"),
            "s = S();",
        )
    });
}

#[test]
fn entry_point_use_limit() {
    let sqrt_limit = limits::MAX_ENTRY_POINT_USES.isqrt();
    assert_limit(sqrt_limit, "the entry points together reach", |entry_points| {
        let constants = generate_items(sqrt_limit - 1, |index| format!("override o{index} = 0;"));
        let uses = generate_items(sqrt_limit - 1, |index| format!("_ = o{index};"));
        let entries =
            generate_items(entry_points, |index| format!("@fragment fn e{index}() {{ f(); }}"));
        format!("{constants} fn f() {{ {uses} }} {entries}")
    });
}

#[test]
fn operand_limit() {
    // Only a block's access chain counts. It has a base, a wrapper's member and the indices.
    const DEPTH: usize = 240;
    let message = format!("past the limit of {} operands", limits::MAX_OPERANDS);
    assert_limit(limits::MAX_OPERANDS / (DEPTH + 2), &message, |block_count| {
        let ty = format!("{}u32{}", "array<".repeat(DEPTH), ", 1>".repeat(DEPTH));
        let (path, blocks) = ("[0]".repeat(DEPTH), "if c { *p = 1; }".repeat(block_count));
        generate_kernel(
            &format!("@group(0) @binding(1) var<storage, read_write> s: {ty};"),
            &format!("let c = n == 1; let p = &s{path}; {blocks}"),
        )
    });
}

#[test]
fn interface_steps_count_distinct_uses_and_not_instructions() {
    // Each table that is indexed at run time becomes a variable. With the call and `n`, an entry
    // point takes `sqrt_limit` steps.
    let sqrt_limit = limits::MAX_INTERFACE_STEPS.isqrt();
    let options = Options { version: SpirvVersion::V1_4, ..Options::default() };
    let compile = |entry_point_count| {
        let lookups = generate_items(sqrt_limit - 2, |index| format!("n = array({index}u, 1)[n];"));
        let entry_points = generate_items(entry_point_count - 1, |index| {
            format!("@compute @workgroup_size(1) fn e{index}() {{ f(); }}")
        });
        let declarations = format!("fn f() {{ {lookups} }} {entry_points}");
        wgslc::compile(&generate_kernel(&declarations, "f();"), &options)
    };
    compile(sqrt_limit).unwrap();
    let error = compile(sqrt_limit + 1).unwrap_err().to_string();
    assert!(error.contains(&format!("limit of {} steps", limits::MAX_INTERFACE_STEPS)), "{error}");
}

#[test]
fn total_interface_member_limit() {
    const MEMBER_COUNT: usize = 512;
    let parse = |entry_point_count| {
        let members =
            generate_items(MEMBER_COUNT, |index| format!("@location({index}) m{index}: f32,"));
        let entry_points =
            generate_items(entry_point_count, |index| format!("@fragment fn e{index}(s: S) {{}}"));
        wgslc::Module::parse(&format!("struct S {{ {members} }} {entry_points}"))
    };
    let message = format!("more than {} inputs and outputs", limits::MAX_TOTAL_INTERFACE_MEMBERS);
    let max_count = limits::MAX_TOTAL_INTERFACE_MEMBERS / MEMBER_COUNT;
    parse(max_count).unwrap();
    assert!(parse(max_count + 1).unwrap_err().to_string().contains(&message));
}

#[test]
fn reflection_size_limit() {
    // The name of a member's type dominates. The rest is less than one more such name.
    const NAME_BYTES: usize = 1 << 20;
    let message = format!("reflection exceeds the limit of {} bytes", limits::MAX_REFLECTION_BYTES);
    assert_limit(limits::MAX_REFLECTION_BYTES / NAME_BYTES - 1, &message, |member_count| {
        let name = "n".repeat(NAME_BYTES);
        let members = generate_items(member_count, |index| format!("m{index}: A,"));
        format!(
            "struct {name} {{ m: u32 }} alias A = {name}; struct S {{ {members} }}
             @group(0) @binding(0) var<storage> s: S;"
        )
    });
}

fn count_instructions(words: &[u32], opcode: Op) -> usize {
    testkit::spirv::iter_instructions(words).filter(|&(op, _)| op == opcode).count()
}

fn compile_optimized(source: &str) -> Vec<u32> {
    wgslc::compile(source, &Options { optimize: true, ..Options::default() }).unwrap().words
}

#[test]
fn the_optimizer_falls_back_where_a_phi_is_too_long() {
    let make_source = |edge_count: usize| {
        let returns = generate_items(edge_count - 1, |index| {
            format!("if n == {index} {{ return {index}; }}")
        });
        generate_kernel(&format!("fn f() -> u32 {{ {returns} return 0; }}"), "n = f();")
    };
    let max_edge_count = (limits::spirv::MAX_INSTRUCTION_WORDS - 3) / 2;
    assert_eq!(count_instructions(&compile_optimized(&make_source(max_edge_count)), Op::Phi), 1);
    let source = make_source(max_edge_count + 1);
    assert!(compile_optimized(&source) == compile(&source).unwrap());
}

#[test]
fn the_optimizer_falls_back_where_inlining_joins_too_many_variables() {
    let lookups = "x=g()[x];".repeat(limits::spirv::MAX_LOCAL_VARIABLES / 2 + 1);
    let functions =
        generate_items(2, |index| format!("fn f{index}() {{ var x = n; {lookups} n = x; }}"));
    let declarations = format!("fn g() -> array<u32, 2> {{ return array(n, n); }} {functions}");
    let words = compile_optimized(&generate_kernel(&declarations, "f0(); f1();"));
    assert_eq!(count_instructions(&words, Op::Function), 4);
}

#[test]
fn a_chain_of_specialized_sizes_has_linear_size() {
    let count_operations = |size_count| {
        let chain = generate_items(size_count, |index| {
            let next = index + 1;
            format!(
                "override n{next} = n{index} + 1; var<workgroup> w{index}: array<u32, n{next}>;"
            )
        });
        let stores = generate_items(size_count, |index| format!("w{index}[0] = 1;"));
        let options = Options { specialization_constants: true, ..Options::default() };
        let output = wgslc::compile(
            &generate_kernel(&format!("override n0 = 1u; {chain}"), &stores),
            &options,
        );
        count_instructions(&output.unwrap().words, Op::SpecConstantOp)
    };
    // An addition and a select for each override.
    assert_eq!([3, 3000].map(count_operations), [6, 6000]);
}

#[test]
fn specialized_expression_that_emits_no_code_counts_against_the_limit() {
    let declarations = format!("override a = 1u; override b = a{};", " + 0".repeat(10_000));
    let body = format!("let c = n == 1; {}", "if c { n = b; }".repeat(10_000));
    let options = Options { specialization_constants: true, ..Options::default() };
    let error =
        wgslc::compile(&generate_kernel(&declarations, &body), &options).unwrap_err().to_string();
    assert!(error.contains("expands past the limit"), "{error}");
}

#[test]
fn passed_usage_limit() {
    let sqrt_limit = limits::MAX_PASSED_USAGES.isqrt();
    assert_limit(sqrt_limit, "samples and buffer views", |calls| {
        let textures = generate_items(sqrt_limit, |index| {
            format!("@group(1) @binding({index}) var t{index}: texture_2d<f32>;")
        });
        let samples = generate_items(sqrt_limit, |index| {
            format!("_ = textureSampleLevel(t{index}, s, vec2(), 0);")
        });
        let calls = "f(s);".repeat(calls);
        format!("{textures} fn f(s: sampler) {{ {samples} }} fn g(s: sampler) {{ {calls} }}")
    });
}

#[test]
fn debug_names_are_dropped_at_the_size_limit() {
    const LENGTH: usize = 65_000;
    let count_long_names = |copy_count| {
        let name = "n".repeat(LENGTH);
        let variables = generate_items(copy_count, |index| format!("var<private> v{index}: u32;"));
        let function = format!("fn f(p: ptr<private, u32>, {name}: u32) {{ n = *p; }}");
        let calls = generate_items(copy_count, |index| format!("f(&v{index}, 0);"));
        let words = compile(&generate_kernel(&(variables + &function), &calls)).unwrap();
        testkit::spirv::iter_instructions(&words)
            .filter(|(_, operands)| operands.len() > LENGTH / 4)
            .count()
    };
    let max_count = limits::MAX_DEBUG_NAME_BYTES / LENGTH;
    assert_eq!(count_long_names(max_count), max_count);
    assert!(count_long_names(max_count + 10) <= max_count + 1);
}
