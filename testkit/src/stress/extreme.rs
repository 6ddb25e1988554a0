//! Inputs at the compiler's limits, and small inputs with exponential or quadratic expansion.

use super::{generate_callers, generate_lines, generate_shader};

pub struct ExtremeShader {
    pub name: &'static str,
    /// A substring of the error message, or `None` if the shader is valid.
    pub expected_error: Option<&'static str>,
    pub generate: fn() -> String,
}

const fn expect_valid(name: &'static str, generate: fn() -> String) -> ExtremeShader {
    ExtremeShader { name, expected_error: None, generate }
}

const fn expect_error(
    name: &'static str,
    message: &'static str,
    generate: fn() -> String,
) -> ExtremeShader {
    ExtremeShader { name, expected_error: Some(message), generate }
}

/// Literal values, since the docs guarantee these limits.
const EXPRESSION_DEPTH: usize = 254;
const STATEMENT_DEPTH: usize = 126;
const TYPE_DEPTH: usize = 249;

fn nest_text(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

/// Nests `open` and `close` to the maximum expression depth, at the maximum statement depth.
fn generate_max_nesting(declarations: &str, open: &str, close: &str) -> String {
    let assignment = format!("io[0] = {};", nest_text(open, "x", close, EXPRESSION_DEPTH));
    let body = nest_text("if x > 0 {", &assignment, "}", STATEMENT_DEPTH);
    generate_shader(declarations, &format!("let x = io[0]; {body}"))
}

/// `S0` has the members `first`. Each of the next `levels` structures has `members(previous)`.
fn generate_nested_structs(first: &str, levels: usize, members: impl Fn(&str) -> String) -> String {
    let rest = generate_lines(levels, |i| {
        format!("struct S{} {{ {} }}", i + 1, members(&format!("S{i}")))
    });
    format!("struct S0 {{ {first} }} {rest}")
}

fn generate_doubling_structs(first: &str, levels: usize) -> String {
    generate_nested_structs(first, levels, |inner| format!("a: {inner}, b: {inner}"))
}

fn generate_else_if_chain(arm_count: usize) -> String {
    generate_shader(
        "",
        &(generate_lines(arm_count, |i| format!("if io[0] == {i} {{ io[1] = {i}; }} else")) + "{}"),
    )
}

/// Declares `A240`, an array type of nesting depth 240.
fn generate_nested_aliases() -> String {
    generate_lines(240, |i| format!("alias A{} = array<A{i}, 1>;", i + 1)) + "alias A0 = u32;"
}

/// Forces 65,536 specializations of a function with `body`, one for each access path to its `p`.
fn generate_specializations(body: &str) -> String {
    let generate_level =
        |i: usize| format!("fn f{}(p: ptr<private, S{0}>) {{ f{i}(&p.a); f{i}(&p.b); }}", i + 1);
    let functions =
        format!("fn f0(p: ptr<private, S0>) {{ {body} }} {}", generate_lines(16, generate_level));
    let structs = generate_doubling_structs("m: u32", 16);
    generate_shader(&format!("{structs} var<private> s: S16; {functions}"), "f16(&s);")
}

const REFLECTION_ERROR: &str = "reflection exceeds the limit";
const BUFFER_PREFIX: &str = "@group(1) @binding(0) var";
const EXPANSION_ERROR: &str = "expands past the limit";

#[rustfmt::skip]
pub const EXTREME_SHADERS: &[ExtremeShader] = &[
    expect_valid("deepest parentheses", || generate_max_nesting("", "(x + ", ")")),
    expect_valid("deepest builtin calls", || generate_max_nesting("", "max(x, ", ")")),
    expect_valid("deepest constructors", || generate_max_nesting("", "u32(", ")")),
    expect_valid("deepest function calls", || generate_max_nesting("fn f(x: u32) -> u32 { return x; }", "f(", ")")),
    expect_valid("deepest indices", || generate_max_nesting("", "io[", "]")),
    expect_valid("deepest mix of operators", || {
        let mix = nest_text("u32(x > 0 || x == 1 + 2 * ~", "x", ")", EXPRESSION_DEPTH / 5);
        generate_shader("", &format!("let x = io[0]; io[0] = {mix};"))
    }),
    expect_valid("deepest loops", || generate_shader("", &nest_text("loop { if io[0] > 0 { break; }", "io[1]++;", "}", STATEMENT_DEPTH - 1))),
    expect_valid("deepest switches", || generate_shader("", &nest_text("switch io[0] { default {", "io[1]++;", "} }", STATEMENT_DEPTH / 2))),
    expect_valid("deepest array type", || {
        let ty = nest_text("array<", "mat2x2f", ", 1>", TYPE_DEPTH - 1);
        let path = "[io[0]]".repeat(TYPE_DEPTH - 1);
        let declarations = format!("{BUFFER_PREFIX}<uniform> u: {ty}; var<workgroup> w: {ty};");
        generate_shader(&declarations, &format!("w = u; let v = w; io[0] = u32(v{path}[0][0]);"))
    }),
    expect_valid("deepest structure", || {
        let (types, last) = (generate_nested_structs("m: vec3f", TYPE_DEPTH - 1, |inner| format!("m: {inner}")), TYPE_DEPTH - 1);
        let value = (0..=last).fold("vec3f(1)".to_owned(), |inner, level| format!("S{level}({inner})"));
        let declarations = format!("{types} {BUFFER_PREFIX}<storage, read_write> s: S{last}; var<workgroup> w: S{last};");
        generate_shader(&declarations, &format!("w = s; s = w; if io[0] > 0 {{ s = {value}; }}"))
    }),
    expect_valid("nested comments", || generate_shader(&nest_text("/*", "", "*/", 1_000_000), "")),
    expect_valid("500 arms of else if", || generate_else_if_chain(500)),
    expect_error("20,000 arms of else if", "too many levels of nested control flow", || generate_else_if_chain(20_000)),
    expect_valid("a sum of 200,000 terms", || generate_shader("", &format!("let x = io[0]; io[0] = x{};", " + x".repeat(200_000)))),
    expect_valid("a long sum of overrides as a size", || {
        generate_shader(&format!("override n = 1u; var<workgroup> w: array<u32, n{}>;", " + n".repeat(10_000)), "io[0] = w[io[0]];")
    }),
    expect_valid("a chain of pointers", || {
        let chain = generate_lines(20_000, |i| format!("let p{} = &*p{i};", i + 1));
        generate_shader("", &format!("let p0 = &io[0]; {chain} *p20000 = 1;"))
    }),
    expect_valid("a chain of aliases", || {
        generate_shader(&(generate_lines(20_000, |i| format!("alias A{i} = A{};", i + 1)) + "alias A20000 = u32;"), "io[0] = A0();")
    }),
    expect_valid("a name of a megabyte", || {
        let name = "n".repeat(1 << 20);
        generate_shader(&format!("var<private> {name}: u32;"), &format!("{name} = io[1]; io[0] = {name};"))
    }),
    expect_valid("a long name in a function with many specializations", || {
        let name = "n".repeat(1 << 20);
        let variables = generate_lines(3000, |i| format!("var<private> v{i}: array<u32, 2>;"));
        let function = format!("fn f({name}: ptr<private, u32>) {{ io[0] = *{name}; }}");
        generate_shader(&(variables + &function), &generate_lines(3000, |i| format!("f(&v{i}[io[0]]);")))
    }),
    expect_valid("a billion zeros", || {
        generate_shader("const zeros = array<u32, 1000000000>();", "var copy = zeros; copy[io[0]] = 1; io[0] = zeros[io[1]] + copy[io[1]];")
    }),
    expect_valid("a billion words of workgroup memory", || generate_shader("var<workgroup> w: array<u32, 1000000000>;", "io[0] = w[io[0]];")),
    expect_valid("a huge padded copy", || {
        generate_shader(&format!("{BUFFER_PREFIX}<storage, read_write> s: array<array<vec3f, 100000000>, 2>;"), "s[0] = s[1];")
    }),
    expect_error("a type of more than 4 GiB", "4 GiB", || generate_shader(&generate_doubling_structs("m: u32", 40), "var s: S40;")),
    expect_valid("constants that double", || {
        let levels = generate_lines(28, |i| format!("const c{} = array(c{i}, c{i});", i + 1));
        generate_shader(&format!("const c0 = 1; {levels}"), &format!("io[0] = u32(c28{});", "[io[0]]".repeat(28)))
    }),
    expect_valid("structures that double", || generate_shader(&generate_doubling_structs("m: u32", 28), "var s: S28; var t = s; io[0] = 1;")),
    expect_error("padded structures that double", EXPANSION_ERROR, || {
        generate_shader(&format!("{} {BUFFER_PREFIX}<storage, read_write> s: S26;", generate_doubling_structs("m: vec3f", 26)), "s = S26();")
    }),
    expect_error("uniform structures that double", EXPANSION_ERROR, || {
        generate_shader(&format!("{} {BUFFER_PREFIX}<uniform> u: S26; var<private> p: S26;", generate_doubling_structs("m: mat2x2f", 26)), "p = u;")
    }),
    expect_error("workgroup structures that double", EXPANSION_ERROR, || {
        generate_shader(&format!("{} var<workgroup> w: S26;", generate_doubling_structs("m: atomic<u32>", 26)), "_ = &w;")
    }),
    expect_valid("calls that double", || {
        generate_shader(&(generate_lines(60, |i| format!("fn f{i}() {{ f{0}(); f{0}(); }}", i + 1)) + "fn f60() { io[0]++; }"), "f0();")
    }),
    expect_error("pointer variants that double", EXPANSION_ERROR, || {
        let level = |i: usize| format!("fn f{}(p: ptr<private, S{0}>) {{ f{i}(&p.a); f{i}(&p.b); }}", i + 1);
        let functions = format!("fn f0(p: ptr<private, S0>) {{ io[0] += p.m; }} {}", generate_lines(28, level));
        generate_shader(&format!("{} var<private> s: S28; {functions}", generate_doubling_structs("m: u32", 28)), "f28(&s);")
    }),
    expect_error("texture variants that double", EXPANSION_ERROR, || {
        let list = |item: &dyn Fn(usize) -> String| (0..40).map(item).collect::<Vec<_>>().join(", ");
        let parameters = list(&|i| format!("t{i}: texture_2d<u32>"));
        let level = |level: usize| {
            let [a, b] = ["a", "b"].map(|name| list(&|i| if i == level { name.into() } else { format!("t{i}") }));
            format!("fn f{level}({parameters}) {{ f{0}({a}); f{0}({b}); }}", level + 1)
        };
        let textures = "@group(1) @binding(0) var a: texture_2d<u32>; @group(1) @binding(1) var b: texture_2d<u32>;";
        generate_shader(&format!("{textures} {} fn f40({parameters}) {{}}", generate_lines(40, level)), &format!("f0({});", list(&|_| "a".into())))
    }),
    expect_error("entry points times functions", "entry points together reach", || {
        let chain = generate_lines(5000, |i| format!("fn f{i}() {{ f{}(); }}", i + 1)) + "fn f5000() { io[0]++; }";
        generate_shader(&(chain + &generate_lines(5000, |i| format!("@compute @workgroup_size(1) fn e{i}() {{ f0(); }}"))), "")
    }),
    expect_error("textures times calls that pass a sampler", "samples and buffer views", || {
        let level = |i| format!("@group(1) @binding({i}) var t{i}: texture_depth_2d; fn f{i}(s: sampler) {{ _ = textureSampleLevel(t{i}, s, vec2(), 0); f{}(s); }}", i + 1);
        generate_lines(20_000, level) + "fn f20000(s: sampler) {}"
    }),
    expect_error("entry points times sampled pairs", "samples and buffer views", || {
        let resources = generate_lines(300, |i| format!("@group(0) @binding({i}) var t{i}: texture_depth_2d; @group(1) @binding({i}) var s{i}: sampler;"));
        let samples = generate_lines(300 * 300, |i| format!("_ = textureSampleLevel(t{}, s{}, vec2(), 0);", i / 300, i % 300));
        format!("{resources} fn f() {{ {samples} }} {}", generate_lines(5000, |i| format!("@fragment fn e{i}() {{ f(); }}")))
    }),
    expect_valid("members times type depth", || {
        let members = generate_lines(15_000, |i| format!("m{i}: A240,"));
        generate_shader(&format!("{} struct S {{ {members} }} {BUFFER_PREFIX}<storage> s: S;", generate_nested_aliases()), "_ = &s;")
    }),
    expect_error("members times a type's name", REFLECTION_ERROR, || {
        let (name, members) = ("n".repeat(1 << 20), generate_lines(15_000, |i| format!("m{i}: A,")));
        format!("struct {name} {{ m: u32 }} alias A = {name}; struct S {{ {members} }} {BUFFER_PREFIX}<storage> s: S;")
    }),
    expect_error("entry points times type depth", REFLECTION_ERROR, || {
        format!("{} {BUFFER_PREFIX}<storage> s: A240; fn shared_code() {{ _ = &s; }} {}", generate_nested_aliases(), generate_callers(30_000))
    }),
    expect_error("entry points times inputs", "inputs and outputs", || {
        let members = generate_lines(1023, |i| format!("@location({i}) m{i}: f32,"));
        format!("struct S {{ {members} }} {}", generate_lines(2000, |i| format!("@fragment fn e{i}(s: S) {{}}")))
    }),
    expect_error("blocks times access depth", "operands", || {
        let body = format!("let c = io[0] == 1; let p = &s{}; {}", "[0]".repeat(240), "if c{*p=1;}".repeat(100_000));
        generate_shader(&format!("{} {BUFFER_PREFIX}<storage, read_write> s: A240;", generate_nested_aliases()), &body)
    }),
    expect_valid("loads times the depth of a forwarded value", || {
        let loads = "x=*p;".repeat(200_000);
        generate_shader(&generate_nested_aliases(), &format!("var s: A240; let p = &s{}; var x = 0u; {loads} io[0] = x;", "[0]".repeat(240)))
    }),
    expect_error("specializations times constructor arguments", EXPANSION_ERROR, || {
        generate_specializations(&format!("let x = p.m; io[0] = array({})[x];", "x,".repeat(32_000)))
    }),
    expect_error("specializations times folded arguments", EXPANSION_ERROR, || {
        generate_specializations(&format!("let x = 1u; io[0] = array({})[0];", "x,".repeat(32_000)))
    }),
    expect_valid("more returns than a phi has operands", || {
        let returns = generate_lines(32_767, |i| format!("if io[0] == {i} {{ return {i}; }}"));
        generate_shader(&format!("fn find_index() -> u32 {{ {returns} return 0; }}"), "io[1] = find_index();")
    }),
    expect_valid("more breaks than a phi has operands", || {
        let breaks = generate_lines(32_767, |i| format!("x = {i}; if io[0] == {i} {{ break; }}"));
        generate_shader("", &format!("var x = 0u; loop {{ {breaks} }} io[1] = x;"))
    }),
    expect_valid("variables times cases", || {
        let cases = generate_lines(16_000, |i| format!("case {i} {{ return; }}"));
        let (variables, stores) = (generate_lines(20_000, |i| format!("var v{i} = 0u;")), generate_lines(20_000, |i| format!("v{i} = io[1];")));
        generate_shader("", &format!("{variables} switch io[0] {{ {cases} default {{ {stores} }} }} {}", generate_lines(20_000, |i| format!("io[0] += v{i};"))))
    }),
    expect_valid("variables times exits", || {
        let variables = generate_lines(5000, |i| format!("var v{i} = 0u;"));
        let exits = generate_lines(5000, |i| format!("v{i} = io[1]; if io[0] == {i} {{ break; }}"));
        generate_shader("", &format!("{variables} loop {{ {exits} }} {}", generate_lines(5000, |i| format!("io[0] += v{i};"))))
    }),
    expect_valid("the largest source, dense with code", || {
        generate_shader("", &format!("var x = io[0]; {}", "io[x]/=x;x=io[x];".repeat((1 << 23) / 17 - 20)))
    }),
    expect_valid("the largest source, one sum", || {
        generate_shader("", &format!("var x = io[0]; io[0] = x{};", "+x".repeat((1 << 22) - 100)))
    }),
    expect_valid("the largest source, all constants", || generate_lines(350_000, |i| format!("const c{i}={i};"))),
    expect_error("100,000 type errors", "there are more", || generate_shader("", &generate_lines(100_000, |i| format!("io[0] = missing{i};")))),
    expect_error("100,000 syntax errors", "there are more", || "const = 1;\n".repeat(100_000)),
    expect_error("100,000 misspelt names among as many", "there are more", || {
        generate_lines(100_000, |i| format!("const value{i} = valeu{i};"))
    }),
    expect_error("errors on a line of a megabyte", "there are more", || "const a: u32 = -1.5; ".repeat(50_000)),
    expect_error("errors far from the conflicting declaration", "there are more", || {
        format!("const a = 1;{}{}", " const_assert a == 1;".repeat(100_000), " const a = 1;".repeat(200))
    }),
    expect_error("an error about a name of a megabyte", "nnn", || generate_shader("", &format!("io[0] = {};", "n".repeat(1 << 20)))),
    expect_error("a cycle of 20,000 functions", "recursive", || generate_lines(20_000, |i| format!("fn f{i}() {{ f{}(); }}", (i + 1) % 20_000))),
    expect_error("a million open brackets", "nested more than", || format!("const a = {}", "(".repeat(1 << 20))),
    expect_error("a million angle brackets", "chained", || format!("const a = {}", "a<".repeat(1 << 20))),
];
