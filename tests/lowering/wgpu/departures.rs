//! The run-time meaning of the departures from the specification.

use super::{compile_expression, compile_kernel, compile_kernel_with, compile_shader};
use crate::configure_safety;

#[test]
fn an_assignment_to_an_atomic_is_atomic() {
    compile_kernel("@group(0) @binding(0) var<storage, read_write> a: atomic<u32>;", "a = u;")
        .assert_contains("AtomicStore")
        .assert_absent("Store");
}

#[test]
fn a_constant_may_be_infinite() {
    compile_expression("f32", "min(f, bitcast<f32>(0x7f800000u))")
        .assert_computes("NMin(f, 0x1p+128)");
}

#[test]
fn a_loop_without_an_exit_is_bounded() {
    let body = "loop { out[0]++; }";
    compile_kernel("", body).assert_contains("Name \"loop_counter\"");
    compile_kernel_with(&configure_safety(|safety| safety.loop_bounds = false), "", body)
        .assert_absent("Name \"loop_counter\"");
}

#[test]
fn a_final_discard_returns_zero_to_a_helper_invocation() {
    compile_shader("fn reject() -> f32 { discard; } @fragment fn main() -> @location(0) f32 { return dpdx(reject()); }")
        .assert_in_order(&["Store %is_active %false", "ReturnValue %float_0"]);
}

#[test]
fn aliased_arguments_are_one_parameter() {
    let callees = "fn write_both(p: ptr<function, u32>, q: ptr<function, u32>) -> u32 { *p = 1; *q = 2; return *p; }
        fn forward(p: ptr<function, u32>, q: ptr<function, u32>) -> u32 { return write_both(q, p); }";
    compile_kernel(callees, "var x = u; out[0] = forward(&x, &x);")
        .assert_count(2, "FunctionParameter")
        .assert_contains("ReturnValue %uint_2");
    compile_kernel(callees, "var x = u; var y = v; out[0] = forward(&x, &y);")
        .assert_count(4, "FunctionParameter")
        .assert_contains("ReturnValue %uint_1");
}
