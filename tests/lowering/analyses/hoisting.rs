//! Generated code that is invariant in a loop is computed before it, if that is always defined.

use crate::listing::Listing;
use crate::{compile_kernel, compile_kernel_with};
use wgslc::Options;

const DECLARATIONS: &str = "@group(0) @binding(0) var image: texture_2d<u32>;";

/// `statement` in a branch in two loops, whose variables are `x` and then `y`.
fn format_loops(statement: &str) -> String {
    format!(
        "for (var x = 0u; x < u; x++) {{ for (var y = 0u; y < u; y++) {{
            if out[1] > 1 {{ {statement} }}
        }} }}"
    )
}

/// Asserts how many of the nested loops begin before the first instruction of each opcode.
#[track_caller]
fn assert_depths(listing: &Listing, expected: &[(&str, usize)]) {
    for &(op, depth) in expected {
        let instructions = listing.assert_contains(op).instructions.iter();
        let preceding = instructions.take_while(|instruction| instruction.op != op);
        let loop_count = preceding.filter(|instruction| instruction.op == "LoopMerge").count();
        assert_eq!(loop_count, depth, "the loop depth of `{op}` in\n{listing}");
    }
}

#[track_caller]
fn assert_statement_depths(statement: &str, expected: &[(&str, usize)]) {
    assert_depths(&compile_kernel(DECLARATIONS, &format_loops(statement)), expected);
}

#[test]
fn clamp_moves_to_the_outermost_loop_in_which_it_is_invariant() {
    assert_statement_depths("out[0] = words[y];", &[("ArrayLength", 0), ("ISub", 0), ("UMin", 2)]);
    assert_statement_depths("out[0] = words[v];", &[("UMin", 0)]);
    let listing = compile_kernel(
        "",
        "for (var x = 0u; x < u; x++) { let row = x * 3;
        for (var y = 0u; y < u; y++) { out[0] += words[row]; } }",
    );
    assert_depths(&listing, &[("ArrayLength", 0), ("UMin", 1)]);
}

#[test]
fn divisor_guard_moves_and_division_stays() {
    assert_statement_depths("out[0] = y / v;", &[("UMax", 0), ("UDiv", 2)]);
    assert_statement_depths("out[0] = words[v / w];", &[("UMax", 0), ("UDiv", 2), ("UMin", 2)]);
    assert_statement_depths("out[0] = u32(i32(out[2]) / i);", &[("IEqual", 0), ("SDiv", 2)]);
}

#[test]
fn texture_queries_move() {
    let load = "out[0] = textureLoad(image, vec2(x, y), v).x;";
    let expected = [("ImageQueryLevels", 0), ("ImageQuerySizeLod", 0), ("ImageFetch", 2)];
    assert_statement_depths(load, &expected);
    let load = "out[0] = textureLoad(image, vec2(x, y), y).x;";
    assert_statement_depths(load, &[("ImageQueryLevels", 0), ("ImageQuerySizeLod", 2)]);
}

#[test]
fn operations_that_may_be_undefined_stay() {
    assert_statement_depths("out[0] = words[u32(f)];", &[("ConvertFToU", 2), ("UMin", 2)]);
    assert_statement_depths("out[0] = words[out[2]];", &[("UMin", 2)]);
    let mut options = Options::default();
    options.safety.texture_bounds = false;
    let body = format_loops("out[0] = textureDimensions(image, v).x;");
    assert_depths(&compile_kernel_with(&options, DECLARATIONS, &body), &[("ImageQuerySizeLod", 2)]);
}

#[test]
fn descriptor_that_may_be_unbound_is_not_queried_early() {
    let declarations = "@group(0) @binding(0) var images: binding_array<texture_2d<u32>, 4>;";
    let body = format_loops("out[0] = textureLoad(images[1], vec2(x, y), 0).x;");
    let listing = crate::wgpu::compile_kernel_with(&Options::default(), declarations, &body);
    assert_depths(&listing, &[("ImageQuerySizeLod", 2)]);
}
