//! Valid WESL packages with a size parameter. Compile time and memory must be linear in it.

use super::{generate_lines, generate_shader};

/// So that 20,000 items stay within the limit on the number of modules.
const ITEMS_PER_MODULE: usize = 10;

/// Module paths and their sources. The root module is `main`, and the only true flag is `ON`.
type Modules = Vec<(String, String)>;

pub struct ScalablePackage {
    pub name: &'static str,
    pub generate: fn(usize) -> Modules,
}

const fn define_package(name: &'static str, generate: fn(usize) -> Modules) -> ScalablePackage {
    ScalablePackage { name, generate }
}

pub const SCALABLE_PACKAGES: &[ScalablePackage] = &[
    define_package("import chain", |count| {
        let count = count / ITEMS_PER_MODULE;
        let modules = generate_modules(count + 1, |i| match i < count {
            true => format!(
                "import package::m{}::f as next; fn f() -> u32 {{ return next() + 1; }}",
                i + 1
            ),
            false => "fn f() -> u32 { return 1; }".into(),
        });
        add_root(modules, "", "io[0] = package::m0::f();")
    }),
    define_package("re-export chains", |count| {
        const CHAIN_LENGTH: usize = 100;
        let count = count / ITEMS_PER_MODULE;
        let modules = generate_modules(count + 1, |i| match i < count && i % CHAIN_LENGTH > 0 {
            true => format!("public import package::m{}::value;", i + 1),
            false => "public const value = 1u;".into(),
        });
        add_root(
            modules,
            "",
            &generate_lines(count, |i| format!("io[{i}] = package::m{i}::value;")),
        )
    }),
    define_package("modules with one name", |count| {
        let count = count / ITEMS_PER_MODULE;
        let modules = generate_modules(count, |i| format!("fn f() -> u32 {{ return {i}; }}"));
        add_root(modules, "", &generate_lines(count, |i| format!("io[{i}] = package::m{i}::f();")))
    }),
    define_package("wildcard fan-out", |count| {
        let count = count / ITEMS_PER_MODULE;
        let modules = generate_modules(count, |i| format!("const c{i} = {i}u;"));
        let imports = generate_lines(count, |i| format!("import package::m{i}::*;"));
        add_root(modules, &imports, &generate_lines(count, |i| format!("io[{i}] = c{i};")))
    }),
    define_package("wildcard fan-in", |item_count| {
        let count = item_count / ITEMS_PER_MODULE;
        let mut modules =
            generate_modules(count, |i| format!("import package::items::*; const value = c{i};"));
        modules
            .push(("items".into(), generate_lines(item_count, |i| format!("const c{i} = {i}u;"))));
        add_root(
            modules,
            "",
            &generate_lines(count, |i| format!("io[{i}] = package::m{i}::value;")),
        )
    }),
    define_package("imported items", |count| {
        let modules =
            generate_modules(1, |_| generate_lines(count, |i| format!("const c{i} = {i}u;")));
        let imports = generate_lines(count, |i| format!("import package::m0::c{i};"));
        add_root(modules, &imports, &generate_lines(count, |i| format!("io[{i}] = c{i};")))
    }),
    define_package("conditional statements", |count| {
        let body = generate_lines(count, |i| {
            format!("@if(F{i} || !ON) let v{i} = 1u; @else let v{i} = io[{i}]; io[0] += v{i};")
        });
        add_root(Vec::new(), "", &body)
    }),
    define_package("conditional locals", |count| {
        let body = generate_lines(count, |i| format!("@if(F{i}) let v = {i}u; io[{i}] = v;"));
        add_root(Vec::new(), "const v = 1u;", &body)
    }),
    define_package("@elif chain", |count| {
        let arms = generate_lines(count, |i| format!("@elif(F{i}) const c = {i}u;"));
        let declarations = format!("@if(!ON) const c = 0u; {arms} @else const c = 1u;");
        add_root(Vec::new(), &declarations, &generate_lines(count, |i| format!("io[{i}] = c;")))
    }),
];

fn generate_modules(count: usize, generate_source: impl Fn(usize) -> String) -> Modules {
    (0..count).map(|index| (format!("m{index}"), generate_source(index))).collect()
}

fn add_root(mut modules: Modules, prefix: &str, body: &str) -> Modules {
    modules.push(("main".into(), format!("{prefix}\n{}", generate_shader("", body))));
    modules
}
