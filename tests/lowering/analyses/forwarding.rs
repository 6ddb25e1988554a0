//! Store forwarding and dead store elimination. A load is removed only if no write can intervene,
//! and a store only if no read can. The GPU tests check function variables by their results.

use crate::{Listing, compile_kernel};

fn compile_with_shared_memory(body: &str) -> Listing {
    let declarations = "
        var<workgroup> cell: u32;
        var<workgroup> flag: atomic<u32>;
        var<private> private_value: u32;
        fn change() { for (var r = 0u; r < u; r++) { cell ^= words[r]; private_value ^= words[r]; } }";
    compile_kernel(declarations, body)
}

#[test]
fn stored_value_is_forwarded_to_a_load() {
    compile_with_shared_memory("cell = u; out[0] = cell;").assert_absent("Load %cell");
    compile_with_shared_memory("var x = u; x += v; out[0] = x;").assert_absent("Variable Function");
}

#[test]
fn vector_assigned_by_component_is_constructed_once() {
    compile_kernel("", "var x = uv.xyz; x.z = u; x.x = v; x.y = w; out[0] = dot(x, vv.xyz);")
        .assert_computes("CompositeConstruct(v, w, u)")
        .assert_absent("CompositeInsert");
}

#[test]
fn shared_memory_is_loaded_again_after_synchronization() {
    for between in [
        "workgroupBarrier();",
        "storageBarrier();",
        "textureBarrier();",
        "atomicAdd(&flag, 1);",
        "out[1] = atomicLoad(&flag);",
    ] {
        compile_with_shared_memory(&format!("cell = u; {between} out[0] = cell;"))
            .assert_contains("Load %cell");
    }
    compile_with_shared_memory("cell = u; while cell != 0 {}")
        .assert_in_order(&["Branch", "Load %cell"]);
}

#[test]
fn two_bindings_may_alias() {
    let declarations = "@group(0) @binding(0) var<storage, read_write> alias_of_out: u32;";
    compile_kernel(declarations, "alias_of_out = u; out[0] = v; out[1] = alias_of_out;")
        .assert_computes("Store(out, alias_of_out)");
}

#[test]
fn dead_store_is_eliminated() {
    compile_with_shared_memory("private_value = u; out[0] = v;")
        .assert_absent("Store %private_value");
    compile_with_shared_memory(
        "private_value = u; private_value = v; change(); out[0] = private_value;",
    )
    .assert_computes("Store(private_value, v)");
}

#[test]
fn store_is_kept_if_a_branch_may_skip_the_next_store() {
    for exit in ["break", "continue"] {
        let loop_body =
            format!("private_value = u; if words[r] > 1 {{ {exit}; }} private_value = v;");
        compile_with_shared_memory(&format!(
            "for (var r = 0u; r < w; r++) {{ {loop_body} }} out[0] = private_value;"
        ))
        .assert_computes("Store(private_value, u)");
    }
}

#[test]
fn a_store_that_another_invocation_may_read_is_kept() {
    compile_with_shared_memory("cell = u; workgroupBarrier(); cell = v;")
        .assert_computes("Store(cell, u)")
        .assert_computes("Store(cell, v)");
}
