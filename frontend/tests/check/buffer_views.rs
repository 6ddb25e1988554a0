//! Validation of a buffer view's byte range against every buffer that is passed to it.

use crate::{assert_rejected, assert_valid};

/// The template list of the variable and of its pointer type, for each address space.
const ADDRESS_SPACES: [(&str, &str); 4] = [
    ("@group(0) @binding(0) var<storage>", "storage, BUFFER"),
    ("@group(0) @binding(0) var<storage, read_write>", "storage, BUFFER, read_write"),
    ("@group(0) @binding(0) var<uniform>", "uniform, BUFFER"),
    ("var<workgroup>", "workgroup, BUFFER"),
];

/// Views of `p` that need a buffer of at least 64 bytes. `n` is a runtime value.
const VIEWS: [&str; 7] = [
    "bufferView<vec4f>(p, 48)",
    "bufferView<mat4x4f>(p, n)",
    "bufferView<array<vec2f>>(p, 56)",
    "bufferArrayView<array<u32>>(p, 16, 48)",
    "bufferArrayView<array<u32>>(p, n, 64)",
    "bufferArrayView<array<u32>>(p, 60, n)",
    "bufferArrayView<array<mat4x4f>>(p, n, n)",
];

/// Passes a variable of type `types[0]` through parameters of the other `types`, to `statement`.
fn build_call_chain(space: (&str, &str), types: &[&str], statement: &str) -> String {
    let (variable, pointer) = space;
    let mut source = format!("{variable} data: {}; fn f0(n: u32) {{ let p = &data;", types[0]);
    for (depth, ty) in types.iter().enumerate().skip(1) {
        let pointer = pointer.replace("BUFFER", ty);
        source +=
            &format!("f{depth}(n, p); }} fn f{depth}(n: u32, q: ptr<{pointer}>) {{ let p = &*q;");
    }
    source + statement + "}"
}

#[test]
fn a_view_must_fit_the_smallest_buffer_in_its_call_stack() {
    let chains: [&[&str]; 5] = [
        &["SMALLEST"],
        &["SMALLEST", "buffer"],
        &["SMALLEST", "buffer", "buffer", "buffer"],
        &["buffer<256>", "SMALLEST"],
        &["buffer<256>", "buffer<128>", "SMALLEST", "buffer", "buffer"],
    ];
    for space in ADDRESS_SPACES {
        for (types, view) in chains.iter().flat_map(|types| VIEWS.map(|view| (types, view))) {
            let source = build_call_chain(space, types, &format!("_ = {view};"));
            assert_valid(&source.replace("SMALLEST", "buffer<64>"));
            assert_rejected(
                &source.replace("SMALLEST", "buffer<60>"),
                "needs 64 bytes of a buffer that has 60",
            );
        }
    }
}

#[test]
fn the_largest_view_counts_even_if_it_is_unreachable() {
    for statements in [
        "_ = bufferView<u32>(p, 64); _ = bufferView<u32>(p, 0);",
        "_ = bufferView<u32>(p, 0); return; _ = bufferView<u32>(p, 64);",
    ] {
        let source = build_call_chain(ADDRESS_SPACES[0], &["buffer<64>", "buffer"], statements);
        assert_rejected(&source, "needs 68 bytes");
    }
}

#[test]
fn each_parameter_has_its_own_required_size() {
    let build_source = |arguments| {
        format!(
            "var<workgroup> small: buffer<4>; var<workgroup> large: buffer<64>;
             alias P = ptr<workgroup, buffer>;
             fn view(a: P, b: P) {{ _ = bufferView<u32>(a, 60); _ = bufferLength(b); }}
             fn swap(a: P, b: P) {{ view(b, a); }}
             fn f() {{ swap({arguments}); }}"
        )
    };
    assert_valid(&build_source("&small, &large"));
    assert_rejected(&build_source("&large, &small"), "needs 64 bytes of a buffer that has 4");
}

#[test]
fn the_end_of_a_view_must_fit_in_u32() {
    for (last_valid, overflowing) in [
        ("bufferView<vec4u>(p, 0xffffffe0u)", "bufferView<vec4u>(p, 0xfffffff0u)"),
        (
            "bufferArrayView<array<u32>>(p, 0xfffffff8u, n)",
            "bufferArrayView<array<u32>>(p, 0xfffffffcu, n)",
        ),
        (
            "bufferArrayView<array<u32>>(p, 1u << 31, 1u << 30)",
            "bufferArrayView<array<u32>>(p, 1u << 31, 1u << 31)",
        ),
    ] {
        for types in [&["buffer"][..], &["buffer", "buffer"]] {
            let build = |view| build_call_chain(ADDRESS_SPACES[0], types, &format!("_ = {view};"));
            assert_valid(&build(last_valid));
            assert_rejected(&build(overflowing), "overflows `u32`");
        }
    }
}

#[test]
fn a_call_graph_with_exponentially_many_paths_is_checked() {
    let functions: String = (0..2000)
        .map(|depth| format!("fn f{depth}(p: P) {{ f{0}(p); f{0}(p); }}", depth + 1))
        .collect();
    let source = format!(
        "alias P = ptr<workgroup, buffer>; var<workgroup> data: buffer<4>; {functions}
         fn f2000(p: P) {{ _ = bufferView<u32>(p, 4); }} fn g() {{ f0(&data); }}"
    );
    assert_rejected(&source, "needs 8 bytes");
}
