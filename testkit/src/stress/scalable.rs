//! Valid shaders with a size parameter. Compile time and memory must be linear in it.

use super::{generate_callers, generate_lines, generate_shader};

pub struct ScalableShader {
    pub name: &'static str,
    pub generate: fn(usize) -> String,
}

const fn define_shader(name: &'static str, generate: fn(usize) -> String) -> ScalableShader {
    ScalableShader { name, generate }
}

pub const SCALABLE_SHADERS: &[ScalableShader] = &[
    define_shader("statements", |count| {
        generate_shader("", &generate_lines(count, |i| format!("io[{i}] = io[{i} + 1] * 3 + {i};")))
    }),
    define_shader("let chain", |count| {
        let chain = generate_lines(count, |i| format!("let v{} = v{i} * 3 + {i};", i + 1));
        generate_shader("", &format!("let v0 = io[0]; {chain} io[0] = v{count};"))
    }),
    define_shader("functions", |count| {
        let functions =
            generate_lines(count, |i| format!("fn f{i}(x: u32) -> u32 {{ return x * {i} + 1; }}"));
        generate_shader(&functions, &generate_lines(count, |i| format!("io[0] = f{i}(io[1]);")))
    }),
    define_shader("call chain", |count| {
        let chain = generate_lines(count, |i| {
            format!("fn f{i}(x: u32) -> u32 {{ return f{}(x) + 1; }}", i + 1)
        });
        generate_shader(
            &format!("{chain} fn f{count}(x: u32) -> u32 {{ return x; }}"),
            "io[0] = f0(io[0]);",
        )
    }),
    define_shader("pointer call chain", |count| {
        let pointer = "p: ptr<storage, u32, read_write>";
        let chain =
            generate_lines(count, |i| format!("fn f{i}({pointer}) {{ *p += 1; f{}(p); }}", i + 1));
        generate_shader(&format!("{chain} fn f{count}({pointer}) {{}}"), "f0(&io[io[0]]);")
    }),
    define_shader("sampling call chain", |count| {
        let chain = generate_lines(count, |i| {
            let texture = format!("@group(1) @binding({i}) var t{i}: texture_depth_2d;");
            let sample = format!("textureSampleLevel(t{i}, s, vec2(), 0)");
            format!("{texture} fn f{i}() {{ io[0] = u32({sample}); f{}(); }}", i + 1)
        });
        generate_shader(
            &format!("@group(0) @binding(1) var s: sampler; {chain} fn f{count}() {{}}"),
            "f0();",
        )
    }),
    define_shader("forward constants", |count| {
        let chain = generate_lines(count, |i| format!("const c{i} = c{} + 1;", i + 1));
        generate_shader(&format!("{chain} const c{count} = 0;"), "io[0] = c0;")
    }),
    define_shader("forward overrides", |count| {
        let chain = generate_lines(count, |i| format!("override o{i} = o{} + 1;", i + 1));
        generate_shader(&format!("{chain} override o{count} = 0u;"), "io[0] = o0;")
    }),
    define_shader("structs", |count| {
        let structs =
            generate_lines(count, |i| format!("struct S{i} {{ a: u32, b: array<u32, 2> }}"));
        generate_shader(
            &structs,
            &generate_lines(count, |i| {
                format!("var s{i}: S{i}; s{i}.b[io[1]] = 1; io[0] = s{i}.b[io[2]];")
            }),
        )
    }),
    define_shader("variables, branches, barrier", |count| {
        let variables = generate_lines(count, |i| format!("var v{i} = 0u;"));
        let branches = generate_lines(count, |i| format!("if io[0] == {i} {{ v{i} = 1; }}"));
        let uses = generate_lines(count, |i| format!("io[1] += v{i};"));
        generate_shader("", &format!("{variables} {branches} workgroupBarrier(); {uses}"))
    }),
    define_shader("loops", |count| {
        generate_shader(
            "",
            &generate_lines(count, |i| {
                format!("for (var i = 0u; i < io[0]; i += 2) {{ io[i] = {i}; }}")
            }),
        )
    }),
    define_shader("exits from one loop", |count| {
        let exits = generate_lines(count, |i| format!("if io[0] == {i} {{ break; }} x += io[1];"));
        generate_shader("", &format!("var x = 0u; loop {{ {exits} }} io[0] = x;"))
    }),
    define_shader("entry points", |count| {
        let entries = generate_lines(count, |i| {
            format!("@compute @workgroup_size(1) fn e{i}() {{ put({i}); }}")
        });
        generate_shader(&format!("fn put(x: u32) {{ io[0] = x; }} {entries}"), "")
    }),
    define_shader("callers of override checks", |count| {
        let divisions = generate_lines(count, |i| format!("io[0] /= divisor + {i};"));
        let function = format!("override divisor = 1u; fn shared_code() {{ {divisions} }}");
        generate_shader(&(function + &generate_callers(count)), "")
    }),
    define_shader("callers of a long function", |count| {
        let function = format!("fn shared_code() {{ {} }}", "io[0] += 1;".repeat(count));
        generate_shader(&(function + &generate_callers(count)), "")
    }),
    define_shader("chain of array counts", |count| {
        let chain = generate_lines(count, |i| {
            format!("override n{0} = n{i} + 1; var<workgroup> w{i}: array<u32, n{0}>;", i + 1)
        });
        generate_shader(
            &format!("override n0 = 1u; {chain}"),
            &generate_lines(count, |i| format!("w{i}[0] = 1;")),
        )
    }),
    define_shader("equal workgroup sizes", |count| {
        let entries = generate_lines(count, |i| {
            format!("@compute @workgroup_size(width * 2) fn e{i}() {{}}")
        });
        format!("override width = 4u; {entries}")
    }),
    define_shader("resources", |count| {
        let buffers = generate_lines(count, |i| {
            format!("@group(1) @binding({i}) var<uniform> m{i}: mat2x2f;")
        });
        generate_shader(&buffers, &generate_lines(count, |i| format!("io[0] += u32(m{i}[1].x);")))
    }),
    define_shader("workgroup variables", |count| {
        let variables =
            generate_lines(count, |i| format!("var<workgroup> w{i}: array<u32, {}>;", i + 1));
        generate_shader(&variables, &generate_lines(count, |i| format!("io[0] += w{i}[io[1]];")))
    }),
    define_shader("sum", |count| {
        generate_shader("", &format!("let x = io[0]; io[0] = x{};", " + x".repeat(count)))
    }),
    define_shader("logical chain", |count| {
        let chain = generate_lines(count, |i| format!("&& io[{i}] != 0"));
        generate_shader("", &format!("io[0] = u32(true {chain});"))
    }),
    define_shader("swizzle chain", |count| {
        generate_shader("", &format!("io[0] = vec2(io[0], io[1]){}.x;", ".yx".repeat(count)))
    }),
    define_shader("unary chain", |count| {
        generate_shader("", &format!("io[0] = {}io[0];", "~".repeat(count)))
    }),
    define_shader("array constructor", |count| {
        let elements = generate_lines(count, |i| format!("x + {i},"));
        generate_shader("", &format!("let x = io[0]; io[0] = array({elements})[io[1]];"))
    }),
];
