//! Sources of non-uniformity at each scope. WGSL: Uniformity Rules for Expressions

use wgslc_ir::{Features, LanguageFeature};

use crate::{
    assert_body_accepted, assert_body_rejected, assert_module_accepted, assert_module_rejected,
    collect_diagnostics,
};

fn format_compute_shader(parameter: &str, body: &str) -> String {
    format!("@compute @workgroup_size(1) fn f({parameter}) {{ {body} }}")
}

#[test]
fn only_specific_builtin_inputs_are_uniform() {
    let format_input = |name: &str, ty: &str| {
        format_compute_shader(
            &format!("@builtin({name}) a: {ty}"),
            "require_uniform(i32(vec3(a).x));",
        )
    };
    assert_module_accepted(&format_input("workgroup_id", "vec3u"));
    assert_module_accepted(&format_input("num_workgroups", "vec3u"));
    assert_module_accepted(&format_input("subgroup_size", "u32"));
    assert_module_accepted(&format_input("num_subgroups", "u32"));
    assert_module_rejected(&format_input("local_invocation_index", "u32"));
    assert_module_rejected(&format_input("subgroup_id", "u32"));
    assert_module_rejected(&format_input("workgroup_index", "u32"));
    assert_module_rejected(&format_input("global_invocation_index", "u32"));
    let body = "{ if a == 0 { _ = dpdx(1.0); } }";
    assert_module_rejected(&format!("@fragment fn f(@builtin(subgroup_size) a: u32) {body}"));
    assert_module_rejected(&format!("@fragment fn f(@location(0) a: f32) {body}"));
}

#[test]
fn structure_input_is_uniform_only_if_every_member_is() {
    let format_input = |other: &str| {
        let members = format!("@builtin(workgroup_id) a: vec3u, @builtin({other}) b: vec3u");
        format!(
            "struct S {{ {members} }} {}",
            format_compute_shader("s: S", "require_uniform(i32(s.a.x));")
        )
    };
    assert_module_accepted(&format_input("num_workgroups"));
    assert_module_rejected(&format_input("local_invocation_id"));
}

#[test]
fn writable_module_scope_memory_is_non_uniform() {
    let format_read = |declaration: &str, value: &str| {
        format!("{declaration}; fn f() {{ require_uniform({value}); }}")
    };
    let format_binding = |rest: &str| format!("@group(0) @binding(1) var{rest}");
    assert_module_accepted(&format_read(&format_binding("<storage> m: i32"), "m"));
    assert_module_rejected(&format_read(&format_binding("<storage, read_write> m: i32"), "m"));
    assert_module_accepted(&format_read(
        &format_binding("<storage, read_write> m: array<i32>"),
        "i32(arrayLength(&m))",
    ));
    assert_module_rejected(&format_read("var<workgroup> m: i32", "m"));
    assert_module_rejected(&format_read("var<workgroup> m: atomic<i32>", "atomicLoad(&m)"));
    assert_module_accepted(&format_read("var<workgroup> m: i32", "workgroupUniformLoad(&m)"));
    assert_module_accepted(&format_read("override m: i32", "m"));
    let texel = "textureLoad(m, 0).x";
    assert_module_accepted(&format_read(
        &format_binding(" m: texture_storage_1d<r32sint, read>"),
        texel,
    ));
    assert_module_rejected(&format_read(
        &format_binding(" m: texture_storage_1d<r32sint, read_write>"),
        texel,
    ));
    assert_module_rejected("fn f(p: ptr<private, i32>) { require_uniform(*p); }");
}

#[test]
fn derivative_result_is_non_uniform() {
    assert_module_rejected("fn f() { if dpdx(1.0) > 0 { _ = dpdy(1.0); } }");
}

#[test]
fn builtin_parameters_can_be_required_to_be_uniform() {
    assert_body_rejected("_ = subgroupShuffleXor(1, u32(non_uniform));");
    assert_body_rejected("_ = subgroupShuffleUp(1, u32(non_uniform));");
    assert_body_accepted(
        "_ = subgroupShuffleDown(non_uniform, 1); _ = subgroupShuffle(1, non_uniform);",
    );
    let memory = "var<workgroup> m: array<i32, 2>;";
    assert_module_rejected(&format!(
        "{memory} fn f() {{ _ = workgroupUniformLoad(&m[non_uniform]); }}"
    ));
    let g = "fn g(p: ptr<workgroup, i32>) { _ = workgroupUniformLoad(p); }";
    assert_module_rejected(&format!("{memory} {g} fn f() {{ g(&m[non_uniform]); }}"));
}

#[test]
fn subgroup_operations_require_only_subgroup_uniformity() {
    let by_id = format_compute_shader(
        "@builtin(subgroup_id) id: u32",
        "if id == 0 { _ = subgroupAdd(1); }",
    );
    let by_sum = format_compute_shader("", "if subgroupAdd(1) == 0 { _ = subgroupElect(); }");
    let without_feature = Features::ALL.without(LanguageFeature::SubgroupUniformity);
    for module in [by_id, by_sum] {
        assert_module_accepted(&module);
        assert_eq!(collect_diagnostics(&module, without_feature).len(), 1);
    }
    assert_module_rejected(&format_compute_shader(
        "",
        "if subgroupElect() { _ = subgroupAdd(1); }",
    ));
    assert_module_rejected(&format_compute_shader("", "require_uniform(subgroupAdd(1));"));
}
