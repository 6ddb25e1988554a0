//! Ray tracing pipelines and hit objects.

use super::{compile_shader, compile_shader_with};
use crate::capabilities::assert_capabilities;
use crate::configure_safety;

const RAY: &str = "RayDesc(u, v, f, g, fv.xyz, gv.xyz)";

fn format_generator(body: &str) -> String {
    format!("var<ray_payload> payload: u32; @ray_generation fn main() {{ {body} }}")
}

#[test]
fn an_invalid_ray_is_not_traced() {
    let source = format_generator(&format!("traceRay(scene, {RAY}, &payload);"));
    let listing = compile_shader(&source);
    assert!(listing.is_conditional("TraceRayKHR"));
    assert_capabilities(&listing, "RayTracingKHR");
    let unchecked = configure_safety(|safety| safety.traced_rays = false);
    assert!(!compile_shader_with(&unchecked, &source).is_conditional("TraceRayKHR"));
}

#[test]
fn the_payload_starts_as_zero_and_is_reloaded_after_a_trace() {
    let body = format!("payload += 7; traceRay(scene, {RAY}, &payload); out[0] = payload;");
    compile_shader(&format_generator(&body)).assert_in_order(&[
        "Store %payload %uint_7",
        "TraceRayKHR",
        "Load %payload",
    ]);
}

#[test]
fn hit_shaders_read_attributes_and_keep_an_unused_payload() {
    compile_shader(
        "var<incoming_ray_payload> payload: u32;
         @closest_hit @incoming_payload(payload)
         fn main(@builtin(hit_barycentrics) weights: vec2f, @builtin(instance_index) instance: u32) {
             out[instance] = u32(weights.x);
         }",
    )
    .assert_contains("Variable HitAttributeKHR")
    .assert_contains("Decorate %instance BuiltIn InstanceId")
    .assert_contains("EntryPoint %payload");
}

#[test]
fn a_hit_object_is_empty_until_a_valid_ray_is_traced() {
    let body = format!(
        "var hit: hit_object; out[0] = u32(hitObjectIsEmpty(&hit));
         hitObjectTraceRay(&hit, scene, {RAY}, &payload);
         reorderThread(&hit, u, v);
         hitObjectExecuteShader(&hit, &payload);
         out[1] = payload + u32(hitObjectGetIntersection(&hit).barycentrics.x);"
    );
    let listing = compile_shader(&format_generator(&body));
    listing
        .assert_in_order(&[
            "HitObjectRecordEmptyEXT",
            "HitObjectIsEmptyEXT",
            "HitObjectRecordEmptyEXT",
        ])
        .assert_in_order(&["HitObjectExecuteShaderEXT", "Load %payload"])
        .assert_computes("ReorderThreadWithHitObjectEXT(hit, u, UMin(v, 32))");
    assert!(listing.is_conditional("HitObjectTraceRayEXT"));
    assert!(listing.is_conditional("HitObjectGetAttributesEXT"));
    assert_capabilities(&listing, "RayTracingKHR ShaderInvocationReorderEXT");
}

#[test]
fn a_query_is_recorded_as_a_hit_or_a_miss() {
    let body = format!(
        "var query: ray_query; var hit: hit_object;
         rayQueryInitialize(&query, scene, {RAY}); while rayQueryProceed(&query) {{}}
         hitObjectRecordFromQuery(&hit, &query); reorderThread(&hit);"
    );
    let listing = compile_shader(&format_generator(&body));
    assert!(listing.is_conditional("HitObjectRecordFromQueryEXT"));
    assert!(listing.is_conditional("HitObjectRecordMissEXT"));
}

#[test]
fn undefined_flags_are_cleared_without_the_checks() {
    let ray = "RayDesc(0xffffffff, v, f, g, fv.xyz, gv.xyz)";
    let body = format!(
        "var query: ray_query; var hit: hit_object;
         traceRay(scene, {ray}, &payload); rayQueryInitialize(&query, scene, {ray});
         hitObjectTraceRay(&hit, scene, {ray}, &payload); hitObjectRecordMiss(&hit, {ray});"
    );
    let unchecked = configure_safety(|safety| *safety = wgslc::Safety::NONE);
    let listing = compile_shader_with(&unchecked, &format_generator(&body));
    for opcode in
        ["TraceRayKHR", "RayQueryInitializeKHR", "HitObjectTraceRayEXT", "HitObjectRecordMissEXT"]
    {
        listing.assert_contains(&format!("{opcode} %uint_1023"));
    }
}
