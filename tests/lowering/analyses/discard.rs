//! `discard` terminates the invocation unless a collective operation can follow it.

use crate::{compile_shader, compile_shader_with, configure_device};

const FUNCTIONS: &str = "
    fn clip(x: f32) { if x < 0 { discard; } }
    fn differentiate(x: f32) { out[1] = u32(dpdx(x)); }";

fn format_fragment(name: &str, body: &str) -> String {
    format!("@fragment fn {name}(@location(0) x: f32) {{ {body} out[0] = 1; }}")
}

#[track_caller]
fn assert_helper(is_expected: bool, body: &str) {
    let source = format!("{FUNCTIONS} {}", format_fragment("main", body));
    compile_shader(&source).assert_count(is_expected.into(), "Name %is_active");
    let listing =
        compile_shader_with(&configure_device(|device| device.demote_to_helper = true), &source);
    listing.assert_count(is_expected.into(), "DemoteToHelperInvocation");
    if !is_expected {
        listing.assert_contains("Kill");
    }
}

#[test]
fn only_a_later_collective_operation_needs_a_helper() {
    for discard in ["if x < 0 { discard; }", "clip(x);"] {
        for collective in ["out[1] = u32(dpdx(x));", "differentiate(x);", "out[1] = quadSwapX(u);"]
        {
            for (is_expected, body) in [
                (false, "COLLECTIVE DISCARD"),
                (true, "DISCARD COLLECTIVE"),
                (false, "if u > 0 { DISCARD } else { COLLECTIVE }"),
                (true, "if u > 0 { DISCARD } else { out[2] = 1; } COLLECTIVE"),
                (false, "if u > 0 { DISCARD return; } COLLECTIVE"),
                (false, "switch u { case 0 { DISCARD } default { COLLECTIVE } }"),
                (true, "switch u { case 0 { DISCARD break; } default { return; } } COLLECTIVE"),
                (false, "COLLECTIVE for (var n = 0u; n < u; n++) { DISCARD }"),
                (true, "for (var n = 0u; n < u; n++) { COLLECTIVE DISCARD }"),
                (
                    true,
                    "for (var n = 0u; n < u; n++) { COLLECTIVE if v > 0 { DISCARD continue; } }",
                ),
                (false, "for (var n = 0u; n < u; n++) { COLLECTIVE if v > 0 { DISCARD break; } }"),
                (false, "COLLECTIVE loop { continuing { DISCARD break if out[2] > 0; } }"),
                (true, "loop { COLLECTIVE continuing { DISCARD break if u > 0; } }"),
            ] {
                let body = body.replace("DISCARD", discard).replace("COLLECTIVE", collective);
                assert_helper(is_expected, &body);
            }
        }
    }
}

#[test]
fn a_shared_function_has_a_copy_for_each_kind_of_call() {
    let early = format_fragment("early", "clip(x); differentiate(x);");
    let late = format_fragment("late", "differentiate(x); clip(x);");
    compile_shader(&format!("{FUNCTIONS} {early} {late}"))
        .assert_count(1, "Store %is_active %false")
        // One ends `early`, and the other is in the second copy of `clip`.
        .assert_count(2, "Kill");
}
