//! Range analysis: an index has no clamp only if it is provably in bounds.

use crate::compile_shader;

/// In each of `bodies`, `table` has 37 elements, so its clamp is the only `min` with 36.
#[track_caller]
fn assert_clamped(is_expected: bool, bodies: &[&str]) {
    for body in bodies {
        let body = match body.contains("table") {
            true => body.replace("table", "out[0] += table"),
            false => format!("out[0] = table[{body}];"),
        };
        let listing = compile_shader(&format!(
            "@group(0) @binding(0) var<storage> table: array<u32, 37>;
             fn reset(p: ptr<function, u32>) {{ *p = words[*p]; }}
             @compute @workgroup_size(37, 2) fn main(
                 @builtin(local_invocation_id) id: vec3u,
                 @builtin(local_invocation_index) index: u32,
                 @builtin(global_invocation_id) global: vec3u,
             ) {{ {body} }}"
        ));
        listing.assert_count(usize::from(is_expected), "UMin %uint_36");
    }
}

/// Each pair is an index that is at most the last element, and one that may exceed it.
#[track_caller]
fn assert_boundaries(pairs: &[[&str; 2]]) {
    for [in_bounds, out_of_bounds] in pairs {
        assert_clamped(false, &[in_bounds]);
        assert_clamped(true, &[out_of_bounds]);
    }
}

#[test]
fn ranges_of_arithmetic() {
    assert_boundaries(&[
        ["u % 37", "u % 38"],
        ["u & 36", "u & 37"],
        ["u >> 27", "u >> 26"],
        ["u / 116080198", "u / 116080197"],
        ["(u & 31) + 5", "(u & 31) + 6"],
        ["(u & 3) * 12", "(u & 3) * 13"],
        ["(u & 9) << 2", "(u & 9) << 3"],
        ["(u & 16) | (v & 15)", "(u & 32) | (v & 5)"],
        ["(u & 16) ^ (v & 15)", "(u & 32) ^ (v & 5)"],
        ["31 - (u & 31)", "30 - (u & 31)"],
        ["min(u, 35) + 1", "min(u, 35) + 2"],
        ["max(u & 7, v & 36)", "max(u & 7, v)"],
        ["select(u & 7, 36, v > w)", "select(u & 7, 37, v > w)"],
        ["(uv % 37).y", "(uv % vec4(37, 38, 37, 37)).y"],
    ]);
}

#[test]
fn ranges_of_values_that_may_be_negative_or_wrap() {
    assert_boundaries(&[
        ["(i & 0xffff) % 37", "i % 37"],
        ["clamp(i, 0, 36)", "clamp(i, -1, 36)"],
        ["min(i & 255, 36)", "min(i, 36)"],
        ["(i & 255) >> 3", "i >> 27"],
        ["(i & 255) / 8", "(i & 255) / j"],
        ["u % 37", "u % 37 - 1"],
        ["u % 37", "(u & 1) * 0x80000000 + (v & 1) * 0x80000000 + 1"],
        ["u % 37", "u % v"],
        ["u % 37", "u32(f32(u % 37) * f)"],
        ["u % 37", "bitcast<u32>(f32(u % 37))"],
    ]);
}

#[test]
fn ranges_of_built_in_values() {
    assert_boundaries(&[
        ["id.x", "id.x + id.y"],
        ["index / 2", "index / 2 + 1"],
        ["id.y", "global.y"],
    ]);
}

#[test]
fn ranges_of_induction_variables() {
    assert_boundaries(&[
        [
            "for (var x = u; x < 37; x++) { table[x]; }",
            "for (var x = u; x <= 37; x++) { table[x]; }",
        ],
        [
            "for (var x = 0; x < 37; x++) { table[x]; }",
            "for (var x = -1; x < 37; x++) { table[x]; }",
        ],
        [
            "for (var x = 0; x < 37; x++) { table[x]; }",
            "for (var x = i; x < 37; x++) { table[x]; }",
        ],
        [
            "for (var x = 0; x < 37; x++) { table[x]; }",
            "for (var x = 0; x < 37; x--) { table[x]; }",
        ],
        [
            "for (var x = 36; x >= 0; x--) { table[x]; }",
            "for (var x = 37; x >= 0; x--) { table[x]; }",
        ],
        [
            "for (var x = 36u; x > 0; x--) { table[x]; }",
            "for (var x = 36u; x >= 0; x--) { table[x]; }",
        ],
        [
            "for (var x = 36u; x > 1; x -= 2) { table[x]; }",
            "for (var x = 35u; x > 0; x -= 2) { table[x]; }",
        ],
        [
            "for (var x = 0; x < 37; x += 0x7fffffdb) { table[x]; }",
            "for (var x = 0; x < 37; x += 0x7fffffdc) { table[x]; }",
        ],
    ]);
}

#[test]
fn induction_variables_used_outside_their_condition_are_clamped() {
    assert_clamped(
        true,
        &[
            "var x = u; loop { table[x]; if x >= 37 { break; } x++; }",
            "var x = u; while x < 37 { x++; table[x]; }",
            "var x = u; for (; x < 37; x++) { out[1]++; } table[x];",
            "var x = u; loop { table[x]; continuing { x++; break if x >= 37; } }",
            "for (var x = 0u; x < 37; x++) { reset(&x); table[x]; }",
            "for (var x = 0u; x < 37; x++) { if out[1] > 1 { x = u; } table[x]; }",
            "for (var x = 0u; x < 37 || u > 1; x++) { table[x]; }",
            "var end = 37u; for (var x = 0u; x < end; x++) { table[x]; end = out[1]; }",
            "var x = 0u;
             loop {
                 let current = x;
                 if out[1] > 1 { continue; }
                 if current >= 37 { break; }
                 continuing { table[current]; x++; }
             }",
        ],
    );
}
