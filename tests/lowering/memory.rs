//! Bounds, workgroup zeroing, pointer parameters, atomics and barriers.

use wgslc::Options;

use crate::{
    compile_kernel, compile_kernel_with, compile_shader, compile_shader_with, configure_device,
    configure_safety,
};

#[test]
fn indices_are_clamped_in_every_address_space() {
    let types = "struct Data { rows: array<vec4f, 5>, grid: mat3x4f, vector: vec4f }";
    let spaces = [
        ("@group(0) @binding(0) var<storage> x: Data;", ""),
        ("@group(0) @binding(0) var<uniform> x: Data;", ""),
        ("var<workgroup> x: Data;", ""),
        ("var<private> x: Data; fn fill() { x.rows[u & 1] = fv; x.vector[u & 1] = f; }", "fill();"),
        ("@group(0) @binding(0) var<storage> y: Data;", "var x = y; x.rows[u & 1] = fv;"),
        ("@group(0) @binding(0) var<storage, read_write> y: Data;", "let x = y;"),
    ];
    for (declaration, setup) in spaces {
        let body = format!("{setup} out[0] = u32(x.rows[i].x + x.grid[j].x + x.vector[v]);");
        compile_kernel(&format!("{types} {declaration}"), &body)
            .assert_computes("UMin(Bitcast(i), 4)")
            .assert_computes("UMin(Bitcast(j), 2)")
            .assert_computes("UMin(v, 3)");
    }
    compile_kernel("var<immediate> x: mat3x4f;", "out[0] = u32(x[u][v]);")
        .assert_computes("UMin(u, 2)")
        .assert_computes("UMin(v, 3)");
}

#[test]
fn a_runtime_sized_array_is_clamped_to_its_length() {
    let body = "out[v] = words[u];";
    compile_kernel("", body)
        .assert_computes("AccessChain(words, 0, UMin(u, ISub(ArrayLength(words, 0), 1)))");
    compile_kernel("", "out[0] = words[1];")
        .assert_computes("UMin(1, ISub(ArrayLength(words, 0), 1))");
    compile_kernel_with(&configure_device(|device| device.robust_buffer_access = true), "", body)
        .assert_computes("AccessChain(words, 0, u)")
        .assert_computes("AccessChain(out, 0, UMin(v, 63))");
    compile_kernel_with(&configure_safety(|safety| safety.index_bounds = false), "", body)
        .assert_absent("UMin");
}

const WORKGROUP_SHADER: &str = "
    struct Cell { count: atomic<u32>, sum: u32 }
    var<workgroup> cells: array<Cell, 1000>;
    var<workgroup> unused: u32;
    @compute @workgroup_size(8, 8) fn main() { out[0] = atomicAdd(&cells[u].count, cells[v].sum); }";

#[test]
fn workgroup_zeroing_is_distributed_over_invocations() {
    compile_shader(WORKGROUP_SHADER)
        .assert_contains("Decorate BuiltIn LocalInvocationIndex")
        .assert_computes("IAdd(_, 64)")
        .assert_in_order(&["LoopMerge", "AtomicExchange", "Store", "ControlBarrier", "AtomicIAdd"])
        .assert_count(1, "Variable Workgroup")
        .assert_absent("ConstantNull");
}

#[test]
fn workgroup_zeroing_can_be_native_or_disabled() {
    compile_shader_with(
        &configure_device(|device| device.zero_workgroup_memory = true),
        WORKGROUP_SHADER,
    )
    .assert_computes("Variable(Workgroup, 0)")
    .assert_absent("ControlBarrier");
    compile_shader_with(
        &configure_safety(|safety| safety.workgroup_zeroing = false),
        WORKGROUP_SHADER,
    )
    .assert_computes("Variable(Workgroup)")
    .assert_absent("ControlBarrier");
}

#[test]
fn only_whole_function_variables_are_passed_as_pointers() {
    let declarations = "
        var<workgroup> shared_rows: array<array<u32, 4>, 4>;
        fn in_storage(p: ptr<storage, u32, read_write>) { if u > 1 { *p += 1; } }
        fn in_workgroup(p: ptr<workgroup, array<u32, 4>>) { if u > 1 { p[v] += 1; } }
        fn in_function(p: ptr<function, u32>) { if u > 1 { *p += 1; } }";
    let body = "var local: array<u32, 4>;
        in_storage(&out[u]); in_workgroup(&shared_rows[v]); in_function(&local[w]);
        out[0] = local[u];";
    let listing = compile_kernel(declarations, body);
    listing
        .assert_absent("Capability VariablePointers")
        .assert_absent("Capability VariablePointersStorageBuffer");
    for argument in listing.find_all("FunctionCall").flat_map(|call| &call.operands[2..]) {
        assert_ne!(listing.find_definition(argument).unwrap().op, "AccessChain", "{listing}");
    }
}

#[test]
fn too_many_parameters_after_specialization_are_an_error() {
    let generate_list =
        |item: fn(usize) -> String| (0..128).map(item).collect::<Vec<_>>().join(",");
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32, 2>;
         @group(0) @binding(1) var<storage> grid: array<array<u32, 4>, 4>;
         fn wide({}) {{ out[0] = dot(vec2(1u), vec2(0u, 0u{})); }}
         @compute @workgroup_size(1) fn main() {{ wide({}); }}",
        generate_list(|n| format!("p{n}: ptr<storage, u32>")),
        generate_list(|n| format!("+ *p{n}")).replace(',', ""),
        generate_list(|_| "&grid[out[0]][out[1]]".to_owned()),
    );
    let error = wgslc::compile(&source, &Options::default()).map(drop).unwrap_err().to_string();
    assert!(error.contains("parameters") && error.contains("255"), "{error}");
}

#[test]
fn access_decorations_follow_the_access_mode() {
    let declarations = "
        @group(0) @binding(0) var source: texture_storage_2d<r32uint, read>;
        @group(0) @binding(1) var sink: texture_storage_2d<r32uint, write>;
        @group(0) @binding(2) var both: texture_storage_2d<r32uint, read_write>;
        @group(0) @binding(3) var<uniform> factor: u32;";
    compile_kernel(declarations, "_ = source; _ = sink; _ = both; out[0] = u * factor;")
        .assert_contains("Decorate %u NonWritable")
        .assert_absent("Decorate %factor NonWritable")
        .assert_contains("Decorate %source NonWritable")
        .assert_contains("Decorate %sink NonReadable")
        .assert_absent("Decorate %both NonWritable")
        .assert_absent("Decorate %both NonReadable");
}

#[test]
fn atomics_are_relaxed_and_scoped_by_address_space() {
    let declarations = "@group(0) @binding(0) var<storage, read_write> global: atomic<u32>;
        var<workgroup> local: atomic<i32>;";
    compile_kernel(declarations, "atomicMax(&global, u); atomicMax(&local, i);")
        .assert_computes("AtomicUMax(global, 1, 0, u)")
        .assert_computes("AtomicSMax(local, 2, 0, i)");
}

#[test]
fn each_barrier_orders_its_own_memory() {
    for (barrier, semantics) in [("workgroup", 0x108), ("storage", 0x48), ("texture", 0x808)] {
        compile_kernel("", &format!("{barrier}Barrier();"))
            .assert_computes(&format!("ControlBarrier(2, 2, {semantics})"));
    }
}

#[test]
fn overrides_are_substituted_and_folded() {
    let source = "override width = 2u;
        var<workgroup> tile: array<u32, width * 3>;
        @compute @workgroup_size(width) fn main() { out[0] = tile[u]; out[1] = width + 1; }";
    let options =
        |width| Options { overrides: vec![("width".into(), width)], ..Options::default() };
    compile_shader_with(&options(5.0), source)
        .assert_contains("ExecutionMode LocalSize 5 1 1")
        .assert_computes("UMin(u, 14)")
        .assert_computes("Store(out, 6)")
        .assert_absent("SpecConstant");
    let source = "override width = 2u; @compute @workgroup_size(width) fn main() {}";
    let error = wgslc::compile(source, &options(0.0)).unwrap_err();
    assert_eq!(error.kind(), wgslc::ErrorKind::PipelineCreation);
}

#[test]
fn word_backed_immediates_are_indexed_by_constants() {
    let declarations = "
        struct Data { scale: f16, transform: mat4x4h, color: vec4h }
        var<immediate> data: Data;
        fn read_column(column: ptr<immediate, vec4h>) -> f16 { return column[v]; }";
    let body =
        "out[0] = u32(data.color[u] + read_column(&data.transform[w]) + read_column(&data.color));";
    let listing = compile_kernel(declarations, body);
    for chain in listing.assert_contains("AccessChain %data").find_all("AccessChain %data") {
        for index in &chain.operands[2..] {
            assert_eq!(listing.find_definition(index).unwrap().op, "Constant", "{listing}");
        }
    }
}
