//! Variables, loops, returns and `discard`.

use wgslc::Options;

use crate::{
    Listing, compile_kernel, compile_kernel_with, compile_shader, compile_shader_with,
    configure_device, configure_safety,
};

#[test]
fn loop_variable_is_zeroed_in_every_iteration() {
    let body = "for (var r = 0u; r < u; r++) {
        var bins: array<u32, 4>;
        bins[words[r]] += 1;
        out[r] = bins[v];
    }";
    compile_kernel("", body).assert_in_order(&["Variable Function", "LoopMerge", "Store %bins"]);
}

#[test]
fn a_private_variable_has_an_initializer() {
    let declarations =
        "var<private> plain: array<u32, 4>; var<private> initialized = array(7u, 7);";
    compile_kernel(
        declarations,
        "plain[u] = v; initialized[u] = v; out[0] = plain[w] + initialized[w];",
    )
    .assert_computes("Variable(Private, 0)")
    .assert_computes("Variable(Private, 7)");
}

#[test]
fn dynamically_indexed_value_is_spilled_once() {
    let body = "let steps = array(u, v, w);
        if i > 0 { out[0] = steps[j]; } else { out[1] = steps[k]; }
        for (var r = 0u; r < u; r++) { out[r] = steps[r]; }";
    let listing = compile_kernel("", body);
    listing.assert_count(1, "Store %indexed");
    assert!(!listing.is_conditional("Store %indexed"), "{listing}");
}

#[test]
fn an_indexed_constant_has_one_variable_for_all_functions() {
    let declarations = "const table = array(2u, 3, 5, 7);
        fn first() { if u > 1 { out[0] = table[u]; } }
        fn second() { if v > 1 { out[1] = table[v]; } }";
    compile_kernel(declarations, "first(); second();")
        .assert_count(1, "Variable Private")
        .assert_absent("Variable Function");
}

#[test]
fn an_indexed_vector_needs_no_variable() {
    compile_kernel("", "out[0] = (uv + vv)[u];")
        .assert_contains("VectorExtractDynamic")
        .assert_absent("Variable Function");
}

#[test]
fn degenerate_loops_have_valid_structured_control_flow() {
    for body in [
        "loop { out[0] = u; break; continuing { out[1] = v; } }",
        "loop { if u > 1 { return; } else { break; } }",
        "loop { if u > 1 { break; } else { break; } }",
        "loop { out[0]++; if u > 1 { continue; } else { continue; } continuing { break if v > 1; } }",
        "loop { continuing { loop { out[0]++; if u > 1 { break; } } break if v > 1; } }",
        "loop { if u > 1 { break; } continuing { while true { out[0]++; } } }",
        "while u > 1 { switch v { case 0 { continue; } case 1 { return; } default { break; } } }",
        "switch v { case 0 { if u > 1 { break; } else { break; } } default { out[0]++; } }",
        "while u > 1 { out[0]++; switch v { default { if w > 1 { continue; } else { continue; } } } }",
        "if u > 1 { let unused = v + w; } else { let unused = v - w; } out[0] = 1;",
        "if u > 1 {} else {} return; out[0] = 1;",
    ] {
        for options in [Options::default(), configure_safety(|safety| safety.loop_bounds = false)] {
            let listing = compile_kernel_with(&options, "", body);
            for branch in listing.find_all("BranchConditional") {
                assert_ne!(branch.operands[1], branch.operands[2], "{listing}");
            }
        }
    }
}

#[test]
fn function_has_a_single_return_if_a_collective_operation_may_follow() {
    let callee = "fn pick(x: f32) -> f32 {
        if x < 1 { return 2; }
        for (var r = 0u; r < u; r++) { if f32(r) > x { return f32(r); } }
        return x;
    }";
    let fragment = |result: &str| {
        compile_shader(&format!(
            "{callee} @fragment fn main(@location(0) x: f32) {{ out[0] = u32({result}); }}"
        ))
    };
    fragment("dpdx(pick(x))").assert_count(1, "ReturnValue");
    fragment("subgroupAdd(pick(x))").assert_count(1, "ReturnValue");
    fragment("pick(x)").assert_count(3, "ReturnValue");
    compile_kernel(callee, "out[0] = u32(pick(f)); workgroupBarrier();")
        .assert_count(1, "ReturnValue");
}

#[test]
fn unbounded_loop_has_a_64_bit_iteration_counter() {
    let body = "while words[out[0]] != 0 { out[0]++; }";
    compile_kernel("", body)
        .assert_computes("Store(loop_counter, 4294967295)")
        .assert_computes("ISub(CompositeExtract(loop_counter, 0), 1)")
        .assert_computes("ULessThan(CompositeExtract(loop_counter, 1), 1)");
    compile_kernel_with(&configure_safety(|safety| safety.loop_bounds = false), "", body)
        .assert_absent("Name %loop_counter");
}

/// A fragment shader that may discard, and then runs `rest`.
fn compile_with_discard(options: &Options, rest: &str) -> Listing {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> cell: atomic<u32>;
         @group(0) @binding(1) var image: texture_storage_2d<r32uint, write>;
         @fragment fn main(@location(0) x: f32) {{ if x < 0 {{ discard; }} {rest} }}"
    );
    compile_shader_with(options, &source)
}

#[test]
fn discard_is_deferred_past_derivatives_and_guards_every_write() {
    for (write, pattern) in [
        ("out[0] = slope;", "Store"),
        ("atomicAdd(&cell, slope);", "AtomicIAdd"),
        ("atomicStore(&cell, slope);", "AtomicStore"),
        ("textureStore(image, uv.xy, vec4(slope));", "ImageWrite"),
    ] {
        compile_with_discard(&Options::default(), &format!("let slope = u32(dpdx(x)); {write}"))
            .assert_in_order(&["DPdx", "BranchConditional", pattern, "Kill"])
            .assert_count(1, "Kill");
    }
}

#[test]
fn discard_is_an_immediate_kill_without_derivatives() {
    compile_with_discard(&Options::default(), "out[0] = 1;")
        .assert_in_order(&["Kill", "Store"])
        .assert_absent("Variable Private");
}

#[test]
fn discard_uses_demote_to_helper_if_supported() {
    compile_with_discard(
        &configure_device(|device| device.demote_to_helper = true),
        "out[0] = u32(dpdx(x));",
    )
    .assert_contains("DemoteToHelperInvocation")
    .assert_contains("Extension \"SPV_EXT_demote_to_helper_invocation\"")
    .assert_absent("Kill");
}
