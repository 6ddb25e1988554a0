//! Buffer types and their layout decorations. The validator checks most of these.

use wgslc::{Options, SpirvVersion};

use crate::{Listing, compile_expression, compile_kernel, compile_kernel_with, configure_device};

#[test]
fn store_does_not_write_padding() {
    compile_expression("array<vec3f, 2>", "array(fv.xyz, gv.xyz)").assert_count(2, "Store");
    compile_expression("mat3x3f", "mat3x3f(fv.xyz, gv.xyz, fv.wzy)").assert_count(3, "Store");
    compile_expression("mat2x2f", "m").assert_count(1, "Store");
    let declarations = "struct Padded { a: u32, @align(16) b: u32 }
        @group(0) @binding(0) var<storage, read_write> padded: Padded;";
    compile_kernel(declarations, "padded = Padded(u, v);").assert_count(2, "Store");
}

#[test]
fn every_buffer_has_its_own_block_type() {
    let declarations = "
        struct Inner { x: u32 }
        struct Outer { first: Inner, matrices: array<array<mat2x4f, 2>, 2> }
        struct Unused { tail: array<u32> }
        @group(0) @binding(0) var<storage> inner: Inner;
        @group(0) @binding(1) var<storage> outer: Outer;";
    compile_kernel(
        declarations,
        "out[0] = inner.x + outer.first.x + u32(outer.matrices[1][1][1].w);",
    )
    .assert_count(3, "Decorate Block")
    .assert_contains("MemberDecorate 1 ColMajor")
    .assert_contains("MemberDecorate 1 MatrixStride 16")
    .assert_absent("TypeRuntimeArray");
}

fn compile_uniform_read(options: &Options, ty: &str, scalar: &str) -> Listing {
    let declarations = format!(
        "struct Sprite {{ transform: mat3x2f, layer: u32 }}
         @group(0) @binding(0) var<uniform> x: {ty};"
    );
    compile_kernel_with(options, &declarations, &format!("out[0] = u32({scalar});"))
}

#[test]
fn uniform_matrices_are_split_unless_their_columns_fill_16_bytes() {
    let default = Options::default();
    for (ty, scalar) in [
        ("mat2x2f", "x[u][v]"),
        ("mat3x3f", "x[u][v]"),
        ("mat4x4h", "x[u][v]"),
        ("array<mat4x2f, 2>", "x[u][v].y"),
        ("array<Sprite, 2>", "x[u].transform[v].y"),
    ] {
        compile_uniform_read(&default, ty, scalar).assert_absent("MemberDecorate MatrixStride");
    }
    compile_uniform_read(&default, "mat3x4f", "x[u][v]")
        .assert_contains("MemberDecorate MatrixStride 16");
    compile_uniform_read(
        &configure_device(|device| device.standard_uniform_layout = true),
        "mat3x3f",
        "x[u][v]",
    )
    .assert_contains("MemberDecorate MatrixStride 16");
}

#[test]
fn view_argument_is_clamped_to_a_binding_that_ends_within_a_vector() {
    compile_kernel(
        "@group(0) @binding(0) var<uniform> x: buffer<20>;
         fn read(p: ptr<uniform, u32>) -> u32 { return *p; }",
        "out[0] = read(bufferView<u32>(&x, u));",
    )
    .assert_computes("BitwiseAnd(ShiftRightLogical(UMin(_, 19), 2), 3)");
}

#[test]
fn only_a_layout_that_vulkan_rejects_is_read_as_words() {
    let default = Options::default();
    compile_uniform_read(&default, "array<f32, 8>", "x[u]")
        .assert_contains("Bitcast")
        .assert_absent("Decorate ArrayStride 8");
    compile_uniform_read(&default, "array<vec4f, 8>", "x[u].y").assert_absent("Bitcast");
}

#[test]
fn only_buffers_have_layouts_in_every_version() {
    let declarations = "
        struct Probe { origin: vec3f, weights: array<f32, 3>, basis: mat2x2f }
        @group(0) @binding(0) var<storage, read_write> probes: array<Probe>;
        var<workgroup> staged: array<Probe, 2>;
        var<private> copies: array<Probe, 2>;";
    let body = "staged[u] = probes[u]; workgroupBarrier();
        var local = staged[v]; local.weights[w] += 1; copies[u] = local; probes[v] = copies[w];";
    for &version in SpirvVersion::ALL {
        let listing =
            compile_kernel_with(&Options { version, ..Options::default() }, declarations, body);
        let mut ty = &listing.find_definition("%staged").unwrap().operands[0];
        for operand in [1, 0] {
            ty = &listing.find_definition(ty).unwrap().operands[operand];
            listing.assert_absent(&format!("Decorate {ty} ArrayStride"));
        }
        listing.assert_absent(&format!("MemberDecorate {ty} Offset"));
    }
}

#[test]
fn immediates_are_indexed_only_by_constants() {
    let declarations = "struct Table { rows: mat3x4f, matrix: mat2x2f, vector: vec4u }
        var<immediate> table: Table;";
    let body = "out[0] = u32(table.rows[u][v] + table.matrix[u].x) + table.vector[w];";
    let listing = compile_kernel(declarations, body);
    listing.assert_contains("Variable PushConstant").assert_contains("AccessChain %table");
    for index in listing.find_all("AccessChain %table").flat_map(|chain| &chain.operands[2..]) {
        assert_eq!(listing.find_definition(index).unwrap().op, "Constant", "{listing}");
    }
}
