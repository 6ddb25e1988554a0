//! The diagnostics for exceeded limits. The sources are too large to commit, so they are generated.

use std::path::Path;

use wgslc::{Module, Options};
use wgslc_ir::limits;

use crate::{collect_diagnostics, snapshot};

fn generate_items(count: usize, generate_item: impl Fn(usize) -> String) -> String {
    (0..count).map(generate_item).collect()
}

fn generate_oversized_declarations() -> Vec<String> {
    let members =
        |limit| generate_items(limit + 1, |index| format!("@location({index}) m{index}: f32,"));
    let depth = usize::from(limits::MAX_TYPE_DEPTH) + 1;
    let sqrt_limit = limits::MAX_STATIC_USES.isqrt();
    vec![
        " ".repeat(limits::MAX_SOURCE_BYTES + 1),
        format!(
            "fn f({}) {{}}",
            generate_items(limits::MAX_PARAMETERS + 1, |index| format!("p{index}: f32,"))
        ),
        format!("struct S {{ {} }}", members(limits::MAX_STRUCT_MEMBERS)),
        format!(
            "struct S {{ {} }} @fragment fn f(s: S) {{}}",
            members(limits::MAX_INTERFACE_MEMBERS)
        ),
        format!(
            "alias T0 = f32; {}",
            generate_items(depth, |index| format!("struct T{} {{ m: T{index} }}", index + 1))
        ),
        format!(
            "{} alias A = array<u32, 0 {}>; {}",
            generate_items(sqrt_limit, |index| format!("override o{index} = 1;")),
            generate_items(sqrt_limit, |index| format!("+ o{index}")),
            generate_items(sqrt_limit, |index| format!("var<workgroup> v{index}: A;"))
        ),
    ]
}

fn generate_oversized_code() -> Vec<String> {
    let sqrt_limit = limits::MAX_ENTRY_POINT_USES.isqrt();
    let selectors = generate_items(limits::MAX_SWITCH_SELECTORS + 1, |index| format!("{index},"));
    let variables = generate_items(10_000, |index| format!("var v{index} = 0;"));
    let stores = generate_items(10_000, |index| format!("v{index} = a;"));
    let (open, close) = ("while a == 0 {".repeat(120), "}".repeat(120));
    let doubling =
        generate_items(24, |index| format!("struct S{} {{ a: S{index}, b: S{index} }}", index + 1));
    vec![
        format!("const a = array({});", "1,".repeat(limits::MAX_CONSTRUCTOR_ARGUMENTS + 1)),
        format!("fn f() {{ switch 0 {{ case {selectors} default {{}} }} }}"),
        format!(
            "{} fn f() {{ {} }} {}",
            generate_items(sqrt_limit, |index| format!("override o{index} = 1;")),
            generate_items(sqrt_limit, |index| format!("_ = o{index};")),
            generate_items(sqrt_limit, |index| format!("@fragment fn e{index}() {{ f(); }}"))
        ),
        format!("fn f(a: i32) {{ {variables} {open} {stores} workgroupBarrier(); {close} }}"),
        format!("fn f() {{ {} }}", "_ = missing;".repeat(limits::MAX_ERRORS + 1)),
        format!(
            "struct S0 {{ a: vec3f }} {doubling} @group(0) @binding(0) var<storage, read_write> s: S24; @fragment fn f() {{ s = S24(); }}"
        ),
    ]
}

#[test]
fn limits_match_their_snapshot() {
    let sources = [generate_oversized_declarations(), generate_oversized_code()].concat();
    let mut last_diagnostics: Vec<_> =
        sources.iter().filter_map(|source| collect_diagnostics(source).pop()).collect();

    let count = usize::from(u16::MAX) + 2;
    let (overrides, uses) = (
        generate_items(count, |index| format!("override o{index} = 1;")),
        generate_items(count, |index| format!("_ = o{index};")),
    );
    let module = Module::parse(&format!("{overrides} @fragment fn f() {{ {uses} }}")).unwrap();
    let options = Options { specialization_constants: true, ..Options::default() };
    last_diagnostics.extend_from_slice(module.compile(&options).unwrap_err().diagnostics());

    let lines = last_diagnostics.iter().map(|error| {
        let notes: String = error.notes.iter().map(|note| format!("  note: {note}\n")).collect();
        let help: String = error.help.iter().map(|help| format!("  help: {help}\n")).collect();
        format!("{}\n{notes}{help}", error.message)
    });
    let source_path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file!());
    snapshot::assert_adjacent_snapshot(&source_path, "", &lines.collect::<String>());
}
