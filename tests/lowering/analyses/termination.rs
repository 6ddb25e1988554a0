//! Termination analysis: a loop has no iteration counter only if it provably terminates, or has a
//! test that ends it when it would not.

use crate::{compile_kernel, compile_kernel_with};
use wgslc::Options;

const DECLARATIONS: &str = "
    var<private> global: u32;
    var<private> pair: vec2u;
    var<workgroup> cell: u32;
    fn reset(p: ptr<function, u32>) { *p = words[*p]; }
    fn reset_global() { global = words[global]; }";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Guard {
    None,
    /// Other instructions than without `loop_bounds`, but no counter.
    Test,
    Counter,
}

/// In each of `loops`, `$` is a placeholder for a statement with a side effect.
#[track_caller]
fn assert_guard(expected: Guard, loops: &[&str]) {
    let mut unguarded_options = Options::default();
    unguarded_options.safety.loop_bounds = false;
    let classify_guard = |body: &str| {
        let body = body.replace('$', "out[0] = words[out[0]];");
        let listing = compile_kernel(DECLARATIONS, &body);
        let unguarded = compile_kernel_with(&unguarded_options, DECLARATIONS, &body);
        match listing.assert_contains("LoopMerge").count("Name \"loop_counter\"") {
            0 if listing.to_string() == unguarded.to_string() => Guard::None,
            0 => Guard::Test,
            _ => Guard::Counter,
        }
    };
    let guards = loops.iter().map(|body| (body, classify_guard(body)));
    let mismatches: Vec<_> = guards.filter(|&(_, guard)| guard != expected).collect();
    assert!(mismatches.is_empty(), "expected {expected:?}, found {mismatches:#?}");
}

/// Each loop may be infinite, which a test detects. With a second exit it may also be finite for
/// the same operands, so it needs the counter.
#[track_caller]
fn assert_tested_if_only_exit(loops: &[&str]) {
    assert_guard(Guard::Test, loops);
    for exit in
        ["if out[1] > 1 { break; }", "for (var y = 0; y < k; y++) { if out[y] > 1 { return; } }"]
    {
        let bodies: Vec<_> =
            loops.iter().map(|body| body.replace('$', &format!("$ {exit}"))).collect();
        assert_guard(Guard::Counter, &bodies.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

#[test]
fn induction_variables_that_reach_their_bound() {
    assert_guard(
        Guard::None,
        &[
            "for (var x = 0u; x < u; x++) { $ }",
            "for (var x = i; j > x; x = 1 + x) { $ }",
            "for (var x = i; x > j; x--) { $ }",
            "for (var x = i; x >= 0; x -= 2) { $ }",
            "for (var x = u; x <= 0xfffffffe; x++) { $ }",
            "for (var x = u; x < 0xfffffffe; x += 2) { $ }",
            "for (var x = i; x < 0x7ffffffc; x += 4) { $ }",
            "for (var x = u; x > 1; x -= 2) { $ }",
            "for (var x = u; x < (v & 0xffff); x += 64) { $ }",
            "for (var x = u; x != 7; x += 3) { $ }",
            "for (var x = u; x > 0; x >>= 1) { $ }",
            "for (var x = i; x > 0; x /= 10) { $ }",
            "for (var x = 1u; x < 0x80000000; x *= 2) { $ }",
            "for (var x = 0u; x < u && v > 1; x++) { $ }",
            "for (global = 0; global < u; global++) { $ }",
            "var x = u; loop { $ continuing { x++; break if x >= v; } }",
            "var x = u; while x < v { x++; if out[1] > 1 { continue; } $ }",
            "for (var x = 0u; x < u; x++) { if out[1] > 1 { continue; } $ }",
        ],
    );
}

#[test]
fn unit_step_terminates_for_any_bound() {
    // Any value of the bound is at most the maximum of the type.
    assert_guard(Guard::None, &["var end = u; for (var x = 0u; x < end; x++) { $ reset(&end); }"]);
}

#[test]
fn induction_variables_that_wrap_past_their_bound() {
    assert_tested_if_only_exit(&[
        "for (var x = 0u; x <= u; x++) { $ }",
        "for (var x = i; x >= j; x--) { $ }",
        "for (var x = u; x >= 0; x--) { $ }",
        "for (var x = u; x <= 0xffffffff; x++) { $ }",
        "for (var x = i; x <= 0x7fffffff; x++) { $ }",
        "for (var x = u; x < 0xffffffff; x += 2) { $ }",
        "for (var x = i; x < 0x7ffffffd; x += 4) { $ }",
        "for (var x = 0u; x < u; x += 2) { $ }",
        "for (var x = u; x > 0; x -= 2) { $ }",
        "for (var x = u; x != 7; x += 2) { $ }",
        "for (var x = 1u; x <= 0x80000000; x *= 2) { $ }",
        "for (var x = 1u; x < u; x <<= 1) { $ }",
    ]);
}

#[test]
fn loops_that_exit_only_by_wrapping_around() {
    assert_guard(
        Guard::Counter,
        &[
            "for (var x = u; x >= 9; x++) { $ }",
            "for (var x = i; x > j; x += 3) { $ }",
            "for (var x = u - 1; x < u; x--) { $ }",
        ],
    );
    assert_guard(Guard::None, &["for (var x = u; x < v; x += 3) { $ }"]);
}

#[test]
fn steps_that_may_be_zero_or_negative() {
    assert_guard(
        Guard::Counter,
        &[
            "for (var x = i; x < 0x7fffffff; x += -2) { $ }",
            "for (var x = u; x < 9; x = 1 - x) { $ }",
            "for (var x = i; x != 0; x >>= 1) { $ }",
            "var x = u; let stale = x; while x < 9 { $ x = stale + 1; }",
        ],
    );
}

#[test]
fn bounds_that_change_in_the_loop() {
    assert_guard(
        Guard::Counter,
        &[
            "var end = 8u; for (var x = 0u; x != end; x++) { $ end++; }",
            "var end = 8u; for (var x = 0u; x <= end; x++) { $ end = words[x]; }",
            "var end = 8u; for (var x = 0u; x < end; x += 2) { $ reset(&end); }",
            "var end = 8u; let p = &end; for (var x = 0u; x < end; x += 2) { $ *p = u; }",
            "global = 8; for (var x = 0u; x < global; x += 2) { $ reset_global(); }",
        ],
    );
}

#[test]
fn induction_variables_with_other_writes() {
    assert_guard(
        Guard::Counter,
        &[
            "for (var x = 0u; x < 9; x++) { $ if out[1] > 1 { x = 0; } }",
            "for (var x = 0u; x < 9; x++) { $ reset(&x); }",
            "for (var x = 0u; x < 9; x++) { $ let p = &x; *p = u; }",
            "var x = 0u; let p = &x; for (; x < 9; x++) { $ *p = u; }",
            "var a = array(0u, 0); let p = &a[0]; for (; *p < 9; *p += 1) { $ a[u] = v; }",
            "for (var x = 0u; x < 9; x++) { for (var y = 0u; y < u; y++) { $ x--; } }",
            "for (global = 0; global < 9; global++) { reset_global(); $ }",
            "for (cell = 0; cell < 9; cell++) { $ }",
            "for (out[1] = 0; out[1] < 9; out[1]++) { out[words[out[1]]] = 0; }",
        ],
    );
}

#[test]
fn iterations_that_skip_the_step_or_the_condition() {
    assert_guard(
        Guard::Counter,
        &[
            "var x = 0u; while x < 9 { $ if out[1] > 1 { continue; } x++; }",
            "var x = 0u; while x < 9 { $ switch out[1] { case 1 { continue; } default {} } x++; }",
            "var x = 0u; while x < 9 { $ if out[1] > 1 { x++; } }",
            "var x = 0u; while x < 9 { for (var y = 0u; y < u; y++) { $ x++; } }",
            "for (var x = 0u; ; x++) { $ if out[1] > 1 { continue; } if x > 9 { break; } }",
            "for (var x = 0u; ; x++) { $ if out[1] > 1 { if x > 9 { break; } } }",
            "for (var x = 0u; x < 9 || u > 1; x++) { $ }",
            "for (var x = 0u; ; x++) { $ if x > 9 && u > 1 { break; } }",
            "loop { var x = u; $ if x > 9 { break; } x++; }",
        ],
    );
}

#[test]
fn steps_that_may_stall() {
    assert_tested_if_only_exit(&[
        "for (var x = u; x < 9; x += 0) { $ }",
        "let count = 32u; for (var x = u; x > 0; x >>= count) { $ }",
        "for (var x = u; x > 0; x /= 1) { $ }",
        "for (var x = 1u; x < 9; x *= 1) { $ }",
        "for (var x = u; x < 9; x += v) { $ }",
        "for (var x = u; x < 9; x *= 2) { $ }",
        "for (var x = 0u; x < 9; x *= 2) { $ }",
        "for (var x = i; x >= 0; x /= 2) { $ }",
        "for (var x = f; x < 1e9; x += 1) { $ }",
        "for (var x = 0u; x < 9; x++) { $ x -= u; }",
        "for (var x = u; x < v; x += w * 64 / 3) { $ }",
        "for (var x = i; x > j; x -= k) { $ }",
        "for (var x = u; x != v; x += 256) { $ }",
        "for (var x = 0u; x + u < v; x += 2) { $ }",
        "for (var x = u; x >= v; x >>= 1) { $ }",
        "for (var x = 0u; x < words[u]; x += 32) { $ }",
        "var end = 8u; if u > 1 { end = v; } for (var x = 0u; x < end; x += 2) { $ }",
        "var x = u; loop { $ continuing { x += 2; break if x >= v; } }",
    ]);
}

#[test]
fn infinite_loop_is_detected_before_it_starts() {
    let listing = compile_kernel("", "for (var x = 0u; x < u; x += 64) { out[0] += x; }");
    listing.assert_computes("ULessThan(x, Select(UGreaterThanEqual(4294967232, u), u, 0))");
    listing.assert_in_order(&["Select", "LoopMerge"]).assert_count(1, "Select");
}

#[test]
fn steps_that_cannot_skip_the_rejected_values() {
    assert_guard(
        Guard::None,
        &[
            "for (var x = 0u; x < 0xfffffffc; x += 4) { $ if out[1] > 1 { break; } }",
            "for (var x = 3u; x < 0xffffffff; x += 4) { $ }",
            "for (var x = u; x < 0xfffffffe; x += 6) { $ }",
            "for (var x = u; x != v; x--) { $ }",
            "for (var x = u; x < 0x80000000; x += max(v, 1)) { $ }",
            "for (var x = u; x < 0xfffffffc; x += 1 + (out[1] & 3)) { $ }",
            "for (var x = u; x + 1 < 8; x += 2) { $ }",
            "var x = u; while x < 0xfffffffd { $ if out[1] > 1 { x += 3; continue; } x += 2; }",
            "var x = u; while x < v { $ switch out[1] { case 1 { x++; } default { x += 1; } } }",
            "for (var x = 0u; x < u && words[x] > out[x]; x++) { $ }",
            "for (var x = u; x != 0; x &= x - 1) { $ }",
            "for (var x = u; x != 0; x <<= 1) { $ }",
            "for (var x = i; x != 0; x /= 10) { $ }",
            "for (var x = i; x > 0; x >>= 1) { $ }",
            "for (var x = 1u; x < 256; x += x) { $ }",
        ],
    );
    assert_guard(
        Guard::Test,
        &[
            "for (var x = 0u; x < 0xfffffffd; x += 4) { $ }",
            "for (var x = u; x < 0x80000001; x += max(v, 1)) { $ }",
        ],
    );
    assert_guard(
        Guard::Counter,
        &[
            "for (var x = u; x < 0xfffffffd; x += 1 + (out[1] & 3)) { $ }",
            "for (var x = u; x < 9; x += out[1] & 3) { $ }",
            "for (var x = u; x + (out[1] & 1) < 0xffffffff; x++) { $ }",
            "var x = u; while x < 0xfffffffe { $ if out[1] > 1 { x += 3; continue; } x += 2; }",
            "var x = u; while x < 9 { $ if out[1] > 1 { x++; } else { x--; } }",
            "var x = u; while x < v { $ switch out[1] { case 1 { break; } default { x += 1; } } }",
            "for (var x = u; x != 0; x &= x - 2) { $ }",
            "for (var x = u; x != 0; x *= 3) { $ }",
            "for (var x = i; x < 0; x >>= 1) { $ }",
            "for (var x = 0u; x < out[1]; x += 2) { $ }",
            "for (var x = 0u; x < u; x += words[x]) { $ }",
            // The load is not executed if the loop exits at once, and its index may be unclamped.
            "for (var x = 0u; x < u; x += words[v]) { $ }",
        ],
    );
}

#[test]
fn float_variables() {
    assert_guard(
        Guard::None,
        &[
            "for (var x = 0.0; x < 16777216; x += 1) { $ }",
            "for (var x = -16777216.0; x <= 16777215; x += 1) { $ }",
            "for (var x = 1.0; x > -1048576; x -= 0.1) { $ }",
            "var x = vec3(0.0); while x.y < 7 { $ if out[1] > 1 { x.x = f; } x.y += 1; }",
        ],
    );
    assert_tested_if_only_exit(&[
        "for (var x = 0.0; x < 16777218; x += 1) { $ }",
        "for (var x = 0.0; x <= 16777216; x += 1) { $ }",
        "for (var x = -16777218.0; x < 0; x += 1) { $ }",
        "for (var x = f; x >= g; x -= 0.25) { $ }",
    ]);
    assert_guard(
        Guard::Counter,
        &[
            "for (var x = 1.0; x > -1048577; x -= 0.1) { $ }",
            "for (var x = 0.0; x < f; x += 1.5) { $ }",
            "for (var x = 0.0; x < 4; x += f) { $ }",
            "for (var x = 0.0; x < 4; x -= 1) { $ }",
            "for (var x = 0.0; x != 4; x += 1) { $ }",
            "for (var x = 0.0; x < 1e-38; x += 1e-40) { $ }",
            "for (var x = 0h; x < 4096; x += 1) { $ }",
        ],
    );
}

#[test]
fn generated_loop_forms() {
    assert_guard(
        Guard::None,
        &[
            "var x = 0u; loop { if x < u { $ } else { break; } continuing { x += 1; } }",
            "var x = 0u; loop { if x < u { $ x++; continue; } break; }",
            "var x = 0u; while x < u { let sum = vec2(x) + vec2(10, 1); $ x = sum.y; }",
            "var x = 0u; while x < u { $ pair.x = x + 1; pair.y = 0; let copy = pair; x = copy.x; }",
            "var x = 0u; loop { if x >= u { out[1] = x; return; } $ x++; }",
            "var x = 0; var done: bool; loop { done = x >= i; if done { break; } $ x++; }",
            "var x = 0u; var t: u32; loop { let p = &x; if *p >= u { break; } $ t = *p + 1; x = t; }",
            "var x = 0; while x < i { $ x = bitcast<i32>(bitcast<u32>(x) + 1); }",
            "var x = 0u; var first = true;
         loop { if !first { x++; } first = false; if x >= u { break; } $ }",
        ],
    );
    assert_tested_if_only_exit(&[
        "var x = 0u; loop { if x < u { $ } else { break; } continuing { x += 2; } }",
        "var x = 0u; var first = true;
         loop { if !first { x += 2; } first = false; if x >= u { break; } $ }",
    ]);
    assert_guard(
        Guard::Counter,
        &[
            // The exit's code may rely on `x >= u`, so no other condition may lead there.
            "var x = 0u; loop { if x >= u { out[1] = x; break; } $ x += 2; }",
            "var x = 0u; loop { if x < u { $ } else if out[1] > 1 { break; } x++; }",
            "var x = 0u; while v > 0 { switch out[1] { default { if x >= u { break; } } } $ x++; }",
            "var x = 0u; var first = true;
         loop { if !first { x++; } first = out[1] > 1; if x >= u { break; } $ }",
            "var x = 0u; var first = true;
         loop { if first { x++; } first = false; if x >= u { break; } $ }",
            "var x = 0u; var first = true;
         loop { if first { x = v; } else { x += 2; } first = false; if x >= u { break; } $ }",
            "var x = vec2(0u); while x.y < 7 { $ x[u] = v; x.y += 1; }",
            "var x = 0u; while x < u { let sum = vec2(x, v) + vec2(10, 1); $ x = sum.y; }",
            "var x = 0u; while x < u { $ pair.x = x + 1; pair[v] = 0; let copy = pair; x = copy.x; }",
            "var x = 0u; while x < u { $ global = x + 1; reset_global(); x = global; }",
            "var x = 0u; while x < u { $ global = x + 1; if out[1] > 1 { global = 0; } x = global; }",
            "var x = vec2(0u); while x.y < 7 { $ x.y += 1; x = x.yx; }",
        ],
    );
}

#[test]
fn subgroup_size_and_count_are_nonzero_steps() {
    for (builtin, counter_count) in [("subgroup_size", 0), ("num_subgroups", 0), ("subgroup_id", 1)]
    {
        let listing = crate::compile_shader(&format!(
            "@compute @workgroup_size(64) fn main(@builtin({builtin}) step: u32) {{
                for (var x = u; x < 16 && x < v; x += step) {{ out[0] += x; }}
            }}"
        ));
        listing.assert_count(counter_count, "Name \"loop_counter\"");
    }
}
