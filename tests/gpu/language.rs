//! Evaluation order, and WGSL's language extensions.

use testkit::gpu::wgpu::{Features, TextureFormat};
use testkit::gpu::{
    Buffer, Draw, FULLSCREEN_VERTEX_SHADER, Sampler, Shader, Texture, get_gpu, run_compute,
};

use crate::stages::render_pixels;

/// Runs `body`, which sets `out`. `record(n)` returns `n`, and appends it to the digits of `log`.
#[track_caller]
fn assert_output(body: &str, expected: [u32; 4]) {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> out: vec4u;
        @group(0) @binding(1) var<storage> one: u32;
        var<private> log: u32;
        var<private> list: array<u32, 4>;
        var<private> v = vec4(1u, 2, 3, 4);
        var<workgroup> workgroup_vector: vec4u;
        fn record(n: u32) -> u32 {{ log = log * 10 + n; return n * one; }}
        fn modify_globals() -> u32 {{ list[1] = 500; v += vec4(100); return 7; }}
        @compute @workgroup_size(1) fn main() {{ _ = one; {body} }}"
    );
    assert_eq!(run_compute::<u32, u32>(&source, &[1], 4), expected, "after `{body}`");
}

#[test]
fn operands_and_arguments_are_evaluated_left_to_right() {
    let body = "let sum = record(1) + record(2) * select(record(3), record(4), record(5) > 0);
        out = vec4(sum, log, array(record(6), record(7))[record(1)], log);";
    assert_output(body, [9, 12345, 7, 12_345_671]);
}

#[test]
fn assignment_evaluates_its_left_side_first() {
    assert_output("list[record(1)] = record(2); out = vec4(list[1], log, 0, 0);", [2, 12, 0, 0]);
}

#[test]
fn compound_assignment_evaluates_its_left_side_once_and_loads_it_first() {
    let body = "list[1] = 30; list[record(1)] += modify_globals(); out = vec4(list[1], log, 0, 0);";
    assert_output(body, [37, 1, 0, 0]);
}

#[test]
fn logical_operators_short_circuit() {
    let body = "let either = record(1) > 0 || record(2) > 0;
        let both = record(3) > 5 && record(4) > 0;
        out = vec4(u32(either), u32(both), u32(record(5) > 0 && record(6) > 0), log);";
    assert_output(body, [1, 0, 1, 1356]);
}

#[test]
fn pointer_captures_its_index_at_creation() {
    let body = "var index = one; let p = &list[index]; index++; *p = 9; out = vec4(list[1], list[2], index, 0);";
    assert_output(body, [9, 0, 2, 0]);
}

#[test]
fn swizzle_assignment_changes_only_its_components() {
    for (statement, expected) in [
        ("x.zx = vec2(7, 8);", [8, 2, 7, 4]),
        ("x.wzyx = x;", [4, 3, 2, 1]),
        ("x.gba += x.rgb;", [1, 3, 5, 7]),
        ("x.yw *= 10;", [1, 20, 3, 40]),
        ("x.wzy.yz = vec2(7, 8);", [1, 8, 7, 4]),
        ("x.zy[one] = 9;", [1, 9, 3, 4]),
        ("x.wx[one + 5] = 9;", [9, 2, 3, 4]),
        ("x.yyz.yz = vec2(7, 8); x.ww[one] = 9; x.xx.y = 6;", [6, 7, 8, 9]),
        ("(x.wz[one])++; x.yx.x--; (x.xw)[one] *= 2;", [1, 1, 4, 8]),
    ] {
        for declaration in
            ["var local: vec4u; let x = &local;", "let x = &out;", "let x = &workgroup_vector;"]
        {
            let statement = statement.replace("= x;", "= *x;");
            assert_output(&format!("{declaration} *x = v * one; {statement} out = *x;"), expected);
        }
    }
}

#[test]
fn component_assignments_keep_the_last_values() {
    for (assignments, expected) in [
        ("x.w = record(5); x.x = record(6); x.z = record(7); x.y = record(8);", [6, 8, 7, 5]),
        ("x.x = record(5); x.y = record(6); x.x = record(7); x.z = record(8);", [7, 6, 8, 4]),
        ("x = vec4(x.w, one, 8, 9); x.z = x.x; x.x = record(5);", [5, 1, 4, 9]),
        ("x = vec4(x.zw * 2, one, 9); x.y = record(5);", [6, 5, 1, 9]),
    ] {
        assert_output(&format!("var x = v * one; {assignments} out = x;"), expected);
    }
}

#[test]
fn dynamically_indexed_value_is_from_the_current_iteration() {
    let body = "var last = array(0u, 1);
        for (var iteration = 0u; iteration < 4; iteration++) {
            let old = last;
            last = array(0, 10 * iteration + 11);
            out[iteration] = old[one];
        }";
    assert_output(body, [1, 11, 21, 31]);
}

#[test]
fn variables_swapped_in_each_iteration_do_not_overwrite_each_other() {
    let body = "var a = 1u; var b = 2u; var iterations = 0u; var completed = 0u;
        loop {
            let old = a; a = b; b = old;
            if iterations == one { continue; }
            completed++;
            continuing { iterations++; break if iterations >= 3 * one; }
        }
        out = vec4(a, b, iterations, completed);";
    assert_output(body, [2, 1, 3, 2]);
}

#[test]
fn swizzle_assignment_merges_after_its_right_side() {
    assert_output("v.xz = vec2(modify_globals()); out = v;", [7, 102, 7, 104]);
    // A compound assignment loads its components before it evaluates the right side.
    assert_output("v.xz += modify_globals(); out = v;", [8, 102, 10, 104]);
}

#[test]
fn an_indexed_swizzle_is_accessed_after_its_index() {
    // `modify_globals` adds 100 to each component of `v`, and the index is 1.
    for swizzle in ["v.zw", "(v.zw)", "v.wzx.yx", "(v.wwz).zy", "(&v).zw", "(*p).zw", "p.ba"] {
        let component = format!("{swizzle}[modify_globals() - 6]");
        for (statement, expected) in [
            (format!("let value = {component}; v.x = value;"), [104, 102, 103, 104]),
            (format!("{component} = v.x;"), [101, 102, 103, 101]),
            (format!("({component}) += modify_globals();"), [201, 202, 203, 111]),
            (format!("{component}++;"), [101, 102, 103, 105]),
        ] {
            assert_output(&format!("let p = &v; {statement} out = v;"), expected);
        }
    }
    // A value is loaded before its index.
    assert_output("out.x = (v.zw + 0)[modify_globals() - 6];", [4, 0, 0, 0]);
}

#[test]
fn constant_and_runtime_float_to_integer_conversions_agree() {
    let generate_conversions = |scale: &str| {
        format!(
            "out = vec4(u32(i32(3e9f {scale})), u32(i32(-3e9f {scale})), u32(5e9f {scale}),
                        u32(-1.5f {scale}));"
        )
    };
    for scale in ["", "* f32(one)"] {
        assert_output(&generate_conversions(scale), [2_147_483_520, 1 << 31, 4_294_967_040, 0]);
    }
}

#[test]
fn let_can_bind_a_texture_or_sampler() {
    const SOURCE: &str = "
        @group(0) @binding(0) var<storage, read_write> out: vec4f;
        @group(0) @binding(1) var first: texture_2d<f32>;
        @group(0) @binding(2) var second: texture_2d<f32>;
        @group(0) @binding(3) var nearest: sampler;
        fn right(t: texture_2d<f32>, s: sampler) -> f32 {
            let copy = t;
            return textureSampleLevel(copy, s, vec2(0.75, 0.5), 0).x;
        }
        @compute @workgroup_size(1) fn main() {
            let t = first;
            let s = nearest;
            for (var index = 0; index < 2; index++) {
                let outer = t;
                let t = second;
                out[index] = textureLoad(t, vec2(index, 0), 0).x;
                if index == 0 { out.z = right(outer, s); } else { out.w = right(t, s); }
            }
        }";
    let create_texture =
        |texels: [u8; 2]| Texture::new_2d(TextureFormat::R8Unorm, 2, 1).with_texels(&texels);
    let out = Buffer::zeroed::<f32>(4);
    Shader::new(SOURCE)
        .bind(0, 0, out.as_storage())
        .bind(0, 1, create_texture([0, 51]).as_sampled())
        .bind(0, 2, create_texture([102, 255]).as_sampled())
        .bind(0, 3, Sampler::nearest())
        .dispatch([1, 1, 1]);
    testkit::gpu::assert_close(&out.read(), &[0.4, 1.0, 0.2, 1.0], 1e-3);
}

#[test]
fn immediates_are_visible_to_both_stages_and_allow_non_uniform_indices() {
    let fragment = "
        struct Palette { first: u32, colors: mat3x4f }
        var<immediate> palette: Palette;
        fn color(p: ptr<immediate, mat3x4f>, index: u32) -> vec4f { return p[index]; }
        @fragment fn shade(in: Covered) -> @location(0) vec4f {
            return color(&palette.colors, (in.instance + u32(in.position.x)) % 3);
        }";
    if !get_gpu().check_features(Features::IMMEDIATES) {
        return;
    }
    let vertex = FULLSCREEN_VERTEX_SHADER.replace(", n);", ", n + palette.first);");
    let colors = [[1.0f32, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [9.0, 10.0, 11.0, 12.0]];
    let words = [&[[2, 0, 0, 0]], &colors.map(|color| color.map(f32::to_bits))[..]].concat();
    let shader = Shader::new(&(vertex + fragment)).with_immediates(&words);
    assert_eq!(render_pixels(&shader, [3, 1], Draw::default()), [colors[2], colors[0], colors[1]]);
}
