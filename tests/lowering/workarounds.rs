//! The driver workarounds that the manual documents.

use crate::{compile_expression, compile_kernel};

#[test]
fn every_access_chain_starts_at_a_variable() {
    let declarations = "
        struct Skin { bones: array<mat4x4f, 4> }
        @group(0) @binding(0) var<storage> skin: Skin;";
    let body = "let bone = &skin.bones[u]; out[0] = u32(determinant(*bone) + bone[v][w]);";
    let listing = compile_kernel(declarations, body);
    for chain in listing.assert_contains("AccessChain %skin").find_all("AccessChain") {
        assert_eq!(
            listing.find_definition(&chain.operands[1]).unwrap().op,
            "Variable",
            "{listing}"
        );
    }
}

#[test]
fn a_uniform_vector_is_loaded_whole() {
    compile_kernel("@group(0) @binding(0) var<uniform> x: vec4f;", "out[0] = u32(x.y + x[u]);")
        .assert_contains("Load %v4float")
        .assert_absent("TypePointer Uniform %float");
}

#[test]
fn no_bitcast_is_to_the_same_type() {
    compile_expression("u32", "bitcast<u32>(u) + bitcast<u32>(bitcast<i32>(v))")
        .assert_absent("Bitcast");
}

#[test]
fn quantize_to_f16_is_scalarized() {
    compile_expression("vec4f", "quantizeToF16(fv)").assert_count(4, "QuantizeToF16 %float");
}
