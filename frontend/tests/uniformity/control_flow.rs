//! Divergence and reconvergence. WGSL: Uniformity Rules for Statements

use crate::{assert_body_accepted, assert_body_rejected, assert_module_rejected};

#[test]
fn non_uniform_condition_affects_every_clause() {
    assert_body_rejected("if non_uniform == 0 { barrier(); }");
    assert_body_rejected("if non_uniform == 0 {} else { barrier(); }");
    assert_body_rejected("if non_uniform == 0 {} else if uniform_value == 0 { barrier(); }");
    assert_body_accepted("if uniform_value == 0 { barrier(); } else if non_uniform == 0 {}");
    assert_body_rejected("switch non_uniform { case 0 {} default { barrier(); } }");
}

#[test]
fn control_flow_reconverges_only_if_the_behavior_is_next() {
    assert_body_accepted("if non_uniform == 0 {} barrier();");
    assert_body_accepted("switch non_uniform { case 0 { break; } default {} } barrier();");
    assert_body_accepted("if non_uniform == 0 { discard; } barrier();");
    assert_body_rejected("if non_uniform == 0 { return; } barrier();");
    assert_body_rejected("if uniform_value == 0 { if non_uniform == 0 { return; } } barrier();");
    assert_body_rejected(
        "if uniform_value == 0 { return; } else if non_uniform == 0 { return; } barrier();",
    );
    assert_body_rejected("switch non_uniform { case 0 { return; } default {} } barrier();");
    assert_body_rejected(
        "switch uniform_value { default { if non_uniform == 0 { break; } barrier(); } }",
    );
    assert_body_accepted("barrier(); if non_uniform == 0 { return; }");
}

#[test]
fn loop_exit_affects_the_next_iteration() {
    assert_body_rejected("loop { barrier(); if non_uniform == 0 { break; } }");
    assert_body_rejected("loop { barrier(); continuing { break if non_uniform == 0; } }");
    assert_body_rejected("while non_uniform == 0 { barrier(); }");
    assert_body_rejected(
        "while uniform_value == 0 { barrier(); if non_uniform == 0 { continue; } }",
    );
    assert_body_rejected(
        "loop { if non_uniform == 0 { continue; } continuing { barrier(); break if true; } }",
    );
    assert_body_rejected(
        "while uniform_value == 0 { barrier(); switch non_uniform { case 0 { continue; } default {} } }",
    );
}

#[test]
fn loop_without_a_back_edge_has_no_next_iteration() {
    assert_body_accepted("loop { barrier(); if non_uniform == 0 { break; } return; }");
    assert_body_accepted(
        "loop { if non_uniform == 0 { break; } break; continuing { barrier(); } }",
    );
}

#[test]
fn control_flow_reconverges_after_a_loop_without_return() {
    assert_body_accepted("while non_uniform == 0 { if non_uniform == 1 { continue; } } barrier();");
    assert_body_rejected("while non_uniform == 0 { if uniform_value == 0 { return; } } barrier();");
    assert_body_rejected("loop { if non_uniform == 0 { return; } break; } barrier();");
}

#[test]
fn unreachable_code_is_not_analyzed() {
    let source = "var<private> p: bool; fn f() { if p { return; workgroupBarrier(); } }";
    assert!(wgslc_frontend::parse_and_check(source, wgslc_ir::Features::ALL).is_ok());
}

#[test]
fn short_circuit_left_operand_affects_only_the_right_operand() {
    let test = "fn test() -> bool { barrier(); return true; }";
    assert_module_rejected(&format!("{test} fn f() {{ _ = non_uniform == 0 && test(); }}"));
    assert_body_accepted("_ = non_uniform == 0 || uniform_value == 0; barrier();");
    assert_body_rejected("if non_uniform == 0 || true { barrier(); }");
}
