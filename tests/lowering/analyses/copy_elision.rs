//! Large values stay in memory unless a write can intervene.

use crate::{Listing, compile_kernel, wgpu};

const DECLARATIONS: &str = "
    alias Row = array<u32, 64>;
    struct Table { count: u32, rows: array<Row, 4> }
    @group(0) @binding(0) var<storage> constant: Table;
    @group(0) @binding(1) var<uniform> block: Table;
    @group(0) @binding(2) var<storage, read_write> mutable_table: Table;
    var<workgroup> tile: Table;
    var<private> own: Table;
    fn get_item(row: Row, index: u32) -> u32 { return row[index]; }
    fn get_cell(table: Table, index: u32) -> u32 { return get_item(table.rows[v], index); }
    fn get_row(table: Table, index: u32) -> Row { return table.rows[index]; }
    fn get_table() -> Table { return mutable_table; }
    fn read_pointer(table: ptr<function, Table>) -> u32 { return table.rows[u][v]; }
    fn clear_cell() { mutable_table.rows[u][v] = 0; }
    fn clear_pointer(cell: ptr<storage, u32, read_write>) { *cell = 0; }
    fn clear_then_get(table: Table) -> u32 { clear_cell(); return table.rows[u][w]; }
    fn get_then_clear() -> Table { let table = mutable_table; clear_cell(); return table; }";

/// Whether the module loads an array or a structure, or has one in a function variable.
fn has_copy(listing: &Listing) -> bool {
    let is_aggregate = |id: &String| {
        let ty = listing.find_definition(id).unwrap();
        let ty = match ty.op.as_str() {
            "TypePointer" => listing.find_definition(&ty.operands[1]).unwrap(),
            _ => ty,
        };
        ty.op == "TypeArray" || ty.op == "TypeStruct"
    };
    let mut candidates = listing.find_all("Load").chain(listing.find_all("Variable Function"));
    candidates.any(|instruction| is_aggregate(&instruction.operands[0]))
}

#[track_caller]
fn assert_copy(is_expected: bool, body: &str) {
    let listing = compile_kernel(DECLARATIONS, body);
    assert_eq!(has_copy(&listing), is_expected, "{body}\n{listing}");
}

#[test]
fn values_that_are_only_indexed_are_not_copied() {
    for source in ["constant", "block", "mutable_table", "tile", "own"] {
        for body in [
            "let t = SOURCE; out[0] = t.rows[u][v]; out[1] = t.rows[v][w];",
            "var t = SOURCE; for (var n = 0; n < 9; n++) { out[n] = t.rows[u][n]; }",
            "out[0] = get_cell(SOURCE, u);",
            "var t: Table; if u > 0 { t = SOURCE; out[0] = read_pointer(&t); }",
            "let row = get_row(SOURCE, u); out[0] = row[v]; out[1] = get_item(row, w);",
            "var t = SOURCE; out[0] = read_pointer(&t);",
        ] {
            assert_copy(false, &format!("own.count = u; {}", body.replace("SOURCE", source)));
        }
    }
    assert_copy(false, "let t = get_table(); out[0] = t.rows[u][v]; out[1] = t.rows[v][u];");
}

#[test]
fn a_write_forces_a_copy_only_while_the_value_is_live() {
    let read = "out[0] += t.rows[u][w];";
    for write in [
        "mutable_table.rows[u][v] = 1;",
        "clear_cell();",
        "clear_pointer(&mutable_table.rows[u][v]);",
        "storageBarrier();",
    ] {
        for copy in [
            "let t = mutable_table;",
            "var t = mutable_table;",
            "var t: Table; t = mutable_table;",
            "let t = get_table();",
        ] {
            assert_copy(false, &format!("{write} {copy} {read} {write}"));
            assert_copy(false, &format!("while out[1] < u {{ {copy} {read} }} {write}"));
            assert_copy(true, &format!("{copy} {write} {read}"));
            assert_copy(true, &format!("{copy} for (var n = 0u; n < u; n++) {{ {read} {write} }}"));
        }
    }
    assert_copy(true, "out[0] = clear_then_get(mutable_table);");
    assert_copy(true, "out[0] = get_then_clear().rows[u][w];");
    assert_copy(true, "let row = get_row(mutable_table, u); clear_cell(); out[0] = row[w];");
    assert_copy(true, "var t = constant; t.rows[u][v] = 1; out[0] = t.rows[v][w];");
    assert_copy(true, "var t: Table; if u > 0 { t = constant; } out[0] = t.rows[v][w];");
    assert_copy(true, "var t: Table; let p = &t; t = constant; out[0] = p.rows[v][w];");
    assert_copy(true, "var t: Table; while out[1] < u { out[0] = t.rows[v][w]; t = constant; }");
    assert_copy(true, "let t = tile; workgroupBarrier(); out[0] = t.rows[u][w];");
}

#[test]
fn a_pointer_parameter_may_alias_a_variable_in_the_wgpu_dialect() {
    let declarations = "var<private> table: array<u32, 64>;
        fn read_late(p: ptr<private, array<u32, 64>>) { let t = *p; table[u] = 1; out[0] = t[v]; }";
    let listing =
        wgpu::compile_kernel_with(&Default::default(), declarations, "read_late(&table);");
    assert!(has_copy(&listing), "{listing}");
}

#[test]
fn a_variable_that_is_never_written_is_a_constant() {
    let table = "array(1u, 2, 3, 4, 5, 6, 7, 8, 9)";
    let get_item = "fn get_item(t: array<u32, 9>) -> u32 { return t[u]; }";
    for (declarations, body) in [
        (String::new(), format!("var t = {table}; out[0] = t[u];")),
        (String::new(), format!("var t: array<u32, 9>; t = {table}; out[0] = t[u];")),
        (
            format!("fn make_table() -> array<u32, 9> {{ var t = {table}; return t; }}"),
            "out[0] = make_table()[u];".to_owned(),
        ),
        (get_item.to_owned(), format!("var t = {table}; out[0] = get_item(t);")),
        (format!("{get_item} var<private> t = {table};"), "out[0] = get_item(t);".to_owned()),
        (
            format!("fn make_table() -> array<u32, 9> {{ return {table}; }}"),
            "out[0] = make_table()[u];".to_owned(),
        ),
    ] {
        let listing = compile_kernel(&declarations, &body);
        assert!(!has_copy(&listing), "{listing}");
    }
    compile_kernel("", "var t = mat2x2f(1, 2, 3, 4); out[0] = u32(t[u].x);")
        .assert_absent("Variable Function");
    let declarations = "var<private> scale = 3u; fn reset(p: ptr<private, u32>) { *p = u; }";
    compile_kernel(declarations, "out[0] = scale * 2;").assert_absent("Load");
    compile_kernel(declarations, "reset(&scale); out[0] = scale;").assert_contains("Load %scale");
}

#[test]
fn copies_of_callees_are_bounded() {
    // Each level passes on two orders of the arguments, which reaches all 8! of them.
    let parameters: String = "abcdefgh".chars().map(|name| format!("{name}: Row, ")).collect();
    let mut source =
        format!("alias Row = array<u32, 16>; fn level0({parameters}) {{ out[0] = a[u]; }}");
    for level in 0..30 {
        let calls =
            format!("level{level}(b, a, c, d, e, f, g, h); level{level}(b, c, d, e, f, g, h, a);");
        source += &format!("fn level{}({parameters}) {{ {calls} }}", level + 1);
    }
    for index in 0..8 {
        source += &format!("@group(0) @binding({index}) var<storage> t{index}: Row;");
    }
    let listing = compile_kernel(&source, "level30(t0, t1, t2, t3, t4, t5, t6, t7);");
    assert!(listing.count("Function") < 1000, "{}", listing.count("Function"));
}
