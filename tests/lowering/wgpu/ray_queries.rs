//! Ray queries: each instruction runs only in a state, and with operands, for which it is defined.

use wgslc::Options;

use super::{compile_kernel, compile_kernel_with};
use crate::capabilities::assert_capabilities;
use crate::{Listing, configure_safety};

const INITIALIZE: &str = "rayQueryInitialize(&query, scene, RayDesc(u, v, f, g, fv.xyz, gv.xyz));";

/// Each call that depends on the state of the query, and its instruction.
const STATEFUL_CALLS: [(&str, &str); 7] = [
    ("rayQueryTerminate(&query);", "RayQueryTerminateKHR"),
    ("rayQueryConfirmIntersection(&query);", "RayQueryConfirmIntersectionKHR"),
    ("rayQueryGenerateIntersection(&query, h);", "RayQueryGenerateIntersectionKHR"),
    ("out[0] = rayQueryGetCommittedIntersection(&query).kind;", "RayQueryGetIntersectionTypeKHR"),
    ("out[0] = rayQueryGetCandidateIntersection(&query).kind;", "RayQueryGetIntersectionTypeKHR"),
    (
        "out[0] = u32(getCommittedHitVertexPositions(&query)[u].x);",
        "RayQueryGetIntersectionTypeKHR",
    ),
    (
        "out[0] = u32(getCandidateHitVertexPositions(&query)[u].x);",
        "RayQueryGetIntersectionTypeKHR",
    ),
];

#[track_caller]
fn compile_query_with(options: &Options, body: &str) -> Listing {
    compile_kernel_with(options, "", &format!("var query: ray_query<vertex_return>; {body}"))
}

#[track_caller]
fn compile_query(body: &str) -> Listing {
    compile_query_with(&Options::default(), body)
}

#[test]
fn each_call_is_guarded_by_the_state() {
    let unchecked = configure_safety(|safety| safety.ray_queries = false);
    for (call, opcode) in STATEFUL_CALLS {
        let body = format!("{INITIALIZE} _ = rayQueryProceed(&query); {call}");
        let (checked, unchecked) = (compile_query(&body), compile_query_with(&unchecked, &body));
        for opcode in [opcode, "RayQueryInitializeKHR", "RayQueryProceedKHR"] {
            assert!(checked.is_conditional(opcode), "{opcode}\n{checked}");
            assert!(!unchecked.is_conditional(opcode), "{opcode}\n{unchecked}");
        }
        unchecked.assert_absent("Name \"query_state\"");
    }
}

#[test]
fn a_call_on_a_query_that_is_not_initialized_does_nothing() {
    for (call, opcode) in STATEFUL_CALLS {
        compile_query(&format!("out[1] = u32(rayQueryProceed(&query)); {call}"))
            .assert_absent(opcode)
            .assert_absent("RayQueryProceedKHR");
    }
}

#[test]
fn an_invalid_ray_is_ignored() {
    let infinity = "bitcast<f32>(infinity_bits)";
    for (flags, t_min, t_max, origin, is_valid) in [
        ("0x1", "0", "1", "0", true),
        ("0x104", "1", infinity, "0", true),
        ("0x3", "0", "1", "0", false),
        ("0x30", "0", "1", "0", false),
        ("0x110", "0", "1", "0", false),
        ("0x300", "0", "1", "0", false),
        ("0xc0", "0", "1", "0", false),
        ("0", "-1", "1", "0", false),
        ("0", "2", "1", "0", false),
        ("0", "0", "1", infinity, false),
    ] {
        let ray = format!("RayDesc({flags}, 0xff, {t_min}, {t_max}, vec3f({origin}), vec3f(1))");
        let listing = compile_kernel(
            "const infinity_bits = 0x7f800000u;",
            &format!("var query: ray_query; rayQueryInitialize(&query, scene, {ray});"),
        );
        listing.assert_count(is_valid.into(), "RayQueryInitializeKHR");
    }
}

#[test]
fn finiteness_is_tested_on_the_bits() {
    compile_query(INITIALIZE)
        .assert_computes("All(ULessThanEqual(BitwiseAnd(Bitcast(_), 2147483647), 2139095039))")
        .assert_computes("ULessThanEqual(BitwiseAnd(Bitcast(g), 2147483647), 2139095040)")
        .assert_absent("IsNan");
}

#[test]
fn a_loop_reloads_the_state() {
    let body = format!(
        "{INITIALIZE} while rayQueryProceed(&query) {{ rayQueryConfirmIntersection(&query); }}"
    );
    compile_query(&body).assert_in_order(&[
        "Store %loop_counter",
        "Label",
        "Load %uint",
        "RayQueryProceedKHR",
        "Store",
    ]);
}

#[test]
fn a_declaration_in_a_loop_resets_the_state() {
    let body = format!(
        "for (var n = 0u; n < u; n++) {{ var query: ray_query<vertex_return>;
             if n == v {{ {INITIALIZE} }} out[n] = u32(rayQueryProceed(&query)); }}"
    );
    compile_kernel("", &body).assert_in_order(&[
        "LoopMerge",
        "Store %query_state",
        "RayQueryInitializeKHR",
    ]);
}

#[test]
fn a_generated_hit_is_within_the_interval() {
    let body = format!(
        "{INITIALIZE} _ = rayQueryProceed(&query); rayQueryGenerateIntersection(&query, h);"
    );
    compile_query(&body)
        .assert_computes("FOrdLessThanEqual(RayQueryGetRayTMinKHR(query), h)")
        .assert_computes("FOrdLessThanEqual(h, Select(INotEqual(RayQueryGetIntersectionTypeKHR(query, 1), 0), _, _))");
}

#[test]
fn getters_are_guarded_by_the_kind() {
    let body = format!(
        "{INITIALIZE} let hit = rayQueryGetCommittedIntersection(&query); out[0] = u32(hit.t);"
    );
    let listing = compile_query_with(&configure_safety(|safety| safety.ray_queries = false), &body);
    for getter in ["T", "Barycentrics", "FrontFace", "InstanceId", "ObjectToWorld"] {
        assert!(listing.is_conditional(&format!("RayQueryGetIntersection{getter}KHR")), "{getter}");
    }
}

#[test]
fn vertex_positions_have_their_own_capability() {
    let proceed = format!("{INITIALIZE} _ = rayQueryProceed(&query);");
    assert_capabilities(&compile_query(&proceed), "RayQueryKHR");
    let listing = compile_query(&format!("{proceed} {}", STATEFUL_CALLS[5].0));
    assert_capabilities(&listing, "RayQueryKHR RayQueryPositionFetchKHR");
}
