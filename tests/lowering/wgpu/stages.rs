//! The smaller stage features, memory attributes and `debugPrintf`.

use super::{compile_kernel, compile_shader};
use crate::capabilities::assert_capabilities;

#[test]
fn fragment_inputs_have_their_decorations_and_capabilities() {
    let barycentrics = "FragmentBarycentricKHR";
    for (parameter, value, decoration, names) in [
        ("@builtin(view_index) x: u32", "x", "BuiltIn ViewIndex", "MultiView"),
        ("@builtin(barycentric) x: vec3f", "x.x", "BuiltIn BaryCoordKHR", barycentrics),
        (
            "@builtin(barycentric_no_perspective) x: vec3f",
            "x.x",
            "BuiltIn BaryCoordNoPerspKHR",
            barycentrics,
        ),
        (
            "@location(0) @interpolate(per_vertex) x: array<f32, 3>",
            "x[u]",
            "PerVertexKHR",
            barycentrics,
        ),
        (
            "@location(0) @interpolate(per_vertex) x: array<f16, 3>",
            "x[u]",
            "PerVertexKHR",
            "FragmentBarycentricKHR Float16",
        ),
    ] {
        let listing =
            compile_shader(&format!("@fragment fn main({parameter}) {{ out[0] = u32({value}); }}"));
        assert_capabilities(listing.assert_contains(&format!("Decorate %x {decoration}")), names);
    }
}

#[test]
fn a_vertex_shader_reads_the_draw_index() {
    let listing = compile_shader(
        "@vertex fn main(@builtin(draw_index) x: u32) -> @builtin(position) vec4f { return vec4f(f32(x)); }",
    );
    assert_capabilities(listing.assert_contains("Decorate %x BuiltIn DrawIndex"), "DrawParameters");
}

#[test]
fn early_depth_tests_are_execution_modes() {
    compile_shader("@fragment @early_depth_test(force) fn main() {}")
        .assert_contains("ExecutionMode EarlyFragmentTests");
    compile_shader("@fragment @early_depth_test(less_equal) fn main() -> @builtin(frag_depth) f32 { return f; }")
        .assert_contains("ExecutionMode DepthLess");
}

#[test]
fn a_vertex_shader_has_its_own_subgroup_inputs() {
    compile_shader(
        "fn shuffle() -> f32 { return subgroupShuffle(f, u); }
         @vertex fn transform() -> @builtin(position) vec4f { return vec4f(shuffle()); }
         @fragment fn shade() -> @location(0) f32 { return shuffle(); }",
    )
    .assert_count(2, "Decorate BuiltIn SubgroupSize")
    .assert_count(1, "Decorate Flat");
}

#[test]
fn a_subgroup_barrier_ends_forwarding() {
    compile_kernel("", "out[0] = 1; subgroupBarrier(); out[1] = out[0];")
        .assert_in_order(&["ControlBarrier %uint_3", "Load %uint"]);
}

#[test]
fn every_access_to_a_volatile_buffer_is_emitted() {
    for access in ["read", "read_write"] {
        let declaration =
            format!("@volatile @group(0) @binding(0) var<storage, {access}> x: array<i32, 4>;");
        let source =
            "let copy = x; let a = x[0]; let b = x[0]; _ = x[1]; out[0] = u32(a + b + copy[u]);";
        for optimize in [false, true] {
            super::compile_kernel_with(
                &wgslc::Options { optimize, ..Default::default() },
                &declaration,
                source,
            )
            .assert_contains("Decorate %x Volatile")
            .assert_contains("Store %indexed")
            .assert_count(4, "Load %int");
        }
    }
}

#[test]
fn a_discarded_fragment_prints_nothing() {
    let source = r#"@fragment fn main() { if u > v { discard; } debugPrintf("%f", dpdx(f)); }"#;
    let listing = compile_shader(source);
    listing.assert_contains("ExtInstImport \"NonSemantic.DebugPrintf\"");
    listing.assert_in_order(&["DPdx", "Load %is_active", "DebugPrintf"]);
}
