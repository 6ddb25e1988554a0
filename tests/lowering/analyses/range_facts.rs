//! Checks that a dominating condition removes, each beside the nearest one that it must not.

use wgslc::Options;

use crate::{Listing, compile_shader_with};

fn compile_body(options: &Options, body: &str) -> Listing {
    let source = format!(
        "@group(0) @binding(0) var<storage> table: array<u32, 37>;
         @group(0) @binding(1) var<storage> others: array<u32>;
         @group(0) @binding(2) var image: texture_2d<u32>;
         @group(0) @binding(3) var other_image: texture_2d<u32>;
         @group(0) @binding(4) var<storage, read_write> shared_index: u32;
         fn read(p: ptr<storage, u32>) -> u32 {{ return *p; }}
         fn look_up(index: u32) -> u32 {{ return table[index]; }}
         fn look_up_row(xy: vec2u) -> u32 {{ return table[xy.x * 12]; }}
         @compute @workgroup_size(4, 37) fn main(@builtin(local_invocation_id) id: vec3u) {{
             {body}
         }}"
    );
    compile_shader_with(options, &source)
}

/// Each template has alternatives, `<<<safe ~ unsafe>>>`, and only the second must contain `check`.
/// `@` adds to the output.
#[track_caller]
fn assert_edges(check: &str, templates: &[&str]) {
    let mut failures = Vec::new();
    for (template, side) in templates.iter().flat_map(|template| [(template, 0), (template, 1)]) {
        let (prefix, rest) = template.split_once("<<<").unwrap();
        let (alternatives, suffix) = rest.split_once(">>>").unwrap();
        let body = format!("{prefix}{}{suffix}", alternatives.split(" ~ ").nth(side).unwrap());
        let body = body.replace('@', "out[0] += ").replace("LENGTH", "arrayLength(&words)");
        let body = body.replace("SIZE", "textureDimensions(image)");
        if compile_body(&Options::default(), &body).count(check).min(1) != side {
            failures.push(body);
        }
    }
    assert!(failures.is_empty(), "`{check}` is wrongly present or absent in {failures:#?}");
}

const TABLE_CLAMP: &str = "UMin %uint_36";

#[test]
fn a_comparison_bounds_an_index() {
    assert_edges(
        TABLE_CLAMP,
        &[
            "if u <<< < ~ <= >>> 37 { @table[u]; }",
            "if <<<37 ~ 38>>> > u { @table[u]; }",
            "if <<<36 ~ 37>>> >= u { @table[u]; }",
            "if u == <<<36 ~ 37>>> { @table[u]; }",
            "if u <= 37 && u != <<<37 ~ 36>>> { @table[u]; }",
            "if !(u > <<<36 ~ 37>>>) { @table[u]; }",
            "if u < v && v <= <<<37 ~ 38>>> { @table[u]; }",
            "let scaled = u * 4 + <<<0 ~ 1>>>; if u < 10 { @table[scaled]; }",
            "if u <<< > ~ >= >>> 0 && u < 38 { @table[u - 1]; }",
            "if u >= <<<100 ~ 99>>> && u < 137 { @table[u - 100]; }",
            "if <<<u ~ u + 1>>> < 37 { @table[u]; }",
            "if id.y <<< >= ~ <= >>> u { @table[id.y - u]; }",
            "if <<<i32(id.y) >= i && i >= 0 ~ i32(id.y) >= i>>> { @table[i32(id.y) - i]; }",
            "if <<<u ~ u * 2>>> < 37 { @table[u]; }",
            "if <<<u ~ u32(f32(u))>>> < 37 { @table[u]; }",
        ],
    );
}

#[test]
fn a_signed_index_needs_both_bounds() {
    assert_edges(
        TABLE_CLAMP,
        &[
            "if i >= <<<0 ~ -1>>> && i < 37 { @table[i]; }",
            "if i < <<<37 ~ 38>>> && i > -1 { @table[i]; }",
            "if <<<u32(i) ~ i>>> < 37 { @table[i]; }",
            "if <<<u ~ i32(u)>>> < 37 { @table[u]; }",
            "if i >= <<<-3 ~ -4>>> && i <= 3 { @table[i + 3]; }",
            "if i >= <<<0 ~ -8>>> { @table[i % 37]; }",
            "if i >= <<<0 ~ -8>>> && i < 74 { @table[i >> 1]; }",
            "@table[min(max(i, <<<0 ~ -1>>>), 35)];",
        ],
    );
}

#[test]
fn logical_operators_combine_facts() {
    assert_edges(
        TABLE_CLAMP,
        &[
            "if v > 0 <<<&& ~ ||>>> u < 37 { @table[u]; }",
            "if (v > 0) <<<& ~ |>>> (u < 37) { @table[u]; }",
            "if v > 0 <<<|| ~ &&>>> u >= 37 { return; } @table[u];",
            "let x = u; if x < <<<37 ~ 38>>> && shared_index > 0 && v > 0 { @table[x]; }",
            "let x = u; if (v > 0 <<<&& ~ ||>>> (shared_index > 0 && x < 37)) { @table[x]; }",
            "@u32(u < 37 <<<&& ~ ||>>> table[u] > 0);",
            "@u32(u >= 37 <<<|| ~ &&>>> table[u] > 0);",
            "let x = uv; if <<<all ~ any>>>(x < vec4(37)) { @table[x.z]; }",
            "let x = uv; if <<<any ~ all>>>(x >= vec4(37)) { return; } @table[x.w];",
            "let x = uv; if all(x.yx < vec2(37, 38)) { @table[x.<<<y ~ x>>>]; }",
        ],
    );
}

#[test]
fn a_fact_holds_only_where_its_branch_dominates() {
    assert_edges(
        TABLE_CLAMP,
        &[
            "if u <<< >= ~ < >>> 37 { out[1] = 1; } else { @table[u]; }",
            "if u >= 37 { <<<return; ~ out[1] = 1;>>> } @table[u];",
            "if u >= 37 { if <<<true ~ v > 0>>> { return; } } @table[u];",
            "if u < 37 { out[1] = 1; } else { <<<return; ~ out[2] = 1;>>> } @table[u];",
            "let x = u; if v > 0 { <<<return; ~ out[1] = 1;>>> } else if x >= 37 { return; } @table[x];",
            "let x = u + 1; if u < 36 { @table[u + 1]; } @table[<<<0 ~ u + 1>>>];",
            "if u < 37 { @table[u]; } @table[<<<0 ~ u>>>];",
            "loop { if u >= 37 { break; } @table[u]; } @table[<<<0 ~ u>>>];",
            "let x = u; loop { if x >= 37 { continue; } @table[x];
                 continuing { @table[<<<0 ~ x>>>]; break if v > 0; } }",
            "let x = u; loop { if v > 0 { continue; } if x >= 37 { break; } @table[x];
                 continuing { @table[<<<0 ~ x>>>]; } }",
            "let x = u; switch v { case 0 { if x >= 37 { break; } @table[x]; }
                 default { @table[<<<0 ~ x>>>]; } }",
            "let x = u; switch v { default { if x >= 37 { break; } @table[x]; } } @table[<<<0 ~ x>>>];",
            "var x = u; if x < 37 { <<<_ = 0; ~ x = v;>>> @table[x]; }",
            "var x = u; if x < 37 { loop { @table[x]; if v > 0 { break; } <<<_ = 0; ~ x++;>>> } }",
            "if shared_index < 37 { <<<_ = 0; ~ out[1] = 1;>>> let x = table[shared_index]; @x; }",
        ],
    );
}

#[test]
fn each_component_of_the_local_id_has_its_own_bound() {
    assert_edges(
        TABLE_CLAMP,
        &["@table[(id.xy * 12).<<<x ~ y>>>];", "@table[(id + <<<0 ~ 1>>>).y];"],
    );
}

#[test]
fn a_function_with_one_caller_gets_the_bounds_of_its_arguments() {
    assert_edges(
        TABLE_CLAMP,
        &[
            "@look_up(id.y + <<<0 ~ 1>>>);",
            "for (var x = 0u; x < <<<37 ~ 38>>>; x++) { @look_up(x); }",
            "@look_up(id.x); @look_up(id.y + <<<0 ~ 1>>>);",
            "@look_up_row(id.<<<xy ~ yx>>>);",
            "@look_up(id.y); <<<_ = 0; ~ @look_up(u);>>>",
        ],
    );
}

#[test]
fn a_specialization_constant_bounds_the_local_id() {
    let options = Options { specialization_constants: true, ..Options::default() };
    for (size, index, clamp_count) in [
        ("N", "id.x", 0),
        ("N", "index", 0),
        ("N", "id.x + 1", 1),
        ("M", "id.x", 1),
        ("N, 2", "index", 1),
    ] {
        let source = format!(
            "override N: u32; override M: u32; var<workgroup> tile: array<u32, N>;
             @compute @workgroup_size({size}) fn main(
                 @builtin(local_invocation_id) id: vec3u,
                 @builtin(local_invocation_index) index: u32,
             ) {{ out[0] = tile[{index}]; }}"
        );
        compile_shader_with(&options, &source).assert_count(clamp_count, "UMin");
    }
}

#[test]
fn a_comparison_with_the_array_length_bounds_an_index() {
    assert_edges(
        "UMin",
        &[
            "if u <<< < ~ <= >>> LENGTH { @words[u]; }",
            "if u >= LENGTH { return; } @<<<words ~ others>>>[u];",
            "if u < LENGTH { @words[u<<< / 2 ~  + 1>>>]; }",
            "if u < LENGTH && u <<< > ~ >= >>> 0 { @words[u - 1]; }",
            "if u < LENGTH - <<<1 ~ 2>>> { @words[u + 1]; }",
            "if <<<u ~ u + 1>>> < LENGTH { @words[u]; }",
            "if u < LENGTH { @words[LENGTH - <<<1 ~ 2>>> - u]; }",
            "if u < LENGTH / 4 { @words[u * 4 + <<<3 ~ 4>>>]; }",
            "if u < v && v <= LENGTH<<< ~  + 1>>> { @words[u]; }",
            "if LENGTH > <<<3 ~ 2>>> { @words[3]; }",
            "if i >= <<<0 ~ -1>>> && i < i32(LENGTH) { @words[i]; }",
            "@words[u % (LENGTH<<< ~  + 1>>>)];",
            "@words[LENGTH - <<<1 ~ 2>>>];",
            "@words[clamp(i, 0, i32(LENGTH)<<< - 1 ~ >>>)];",
            "for (var x = u; x <<< < ~ <= >>> LENGTH; x += 64) { @words[x]; }",
        ],
    );
    for (limit, count) in [("- 1", 1), ("", 2)] {
        let body = format!("out[0] = words[min(u, arrayLength(&words) {limit})];");
        compile_body(&Options::default(), &body).assert_count(count, "UMin");
    }
}

#[test]
fn a_comparison_with_the_texture_size_bounds_coordinates() {
    assert_edges(
        "UMin",
        &[
            "if all(uv.xy <<< < ~ <= >>> SIZE) { @textureLoad(image, uv.xy, 0).x; }",
            "if any(uv.xy >= SIZE) { return; } @textureLoad(<<<image ~ other_image>>>, uv.xy, 0).x;",
            "let size = SIZE; let x = u; let y = v; if x >= size.x || y >= size.<<<y ~ x>>> { return; }
             @textureLoad(image, vec2(x, y), 0).x;",
            "@textureLoad(image, clamp(iv.xy, vec2(<<<0 ~ -1>>>), vec2i(SIZE) - 1), 0).x;",
            "@textureLoad(image, uv.xy % SIZE<<< ~ .yx>>>, 0).x;",
        ],
    );
    let body =
        "if all(uv.xy < textureDimensions(image)) { out[0] = textureLoad(image, uv.xy, 1).x; }";
    compile_body(&Options::default(), body).assert_count(2, "UMin");
}

#[test]
fn a_comparison_removes_a_divisor_guard() {
    assert_edges(
        "UMax",
        &[
            "if v != <<<0 ~ 1>>> { @u / v; }",
            "if v <<< > ~ >= >>> 0 { @u % v; }",
            "if v == 0 { <<<return; ~ out[1] = 1;>>> } @u / v;",
            "if w <<< < ~ <= >>> v { @u / v; }",
            "if v != 0 { @u / (v<<< ~  * 2>>>); }",
            "@u / (<<<(v & 255) ~ v>>> + 1);",
            "@u / (v | <<<1 ~ w>>>);",
            "if <<<all ~ any>>>(vv != vec4(0)) { @(uv / vv).x; }",
        ],
    );
    assert_edges(
        "Select",
        &[
            "if j > <<<0 ~ -2>>> { @u32(i / j); }",
            "if j < <<<-1 ~ 0>>> { @u32(i / j); }",
            "if j != 0 { if j != <<<-1 ~ 1>>> { @u32(i / j); } }",
            "if j != 0 { if i <<< >= ~ <= >>> 0 { @u32(i / j); } }",
        ],
    );
}

#[test]
fn a_branch_that_replaces_a_check_is_never_flattened() {
    for (body, pattern) in [
        ("out[0] = u32(u < 37 && table[u] > 0);", "AccessChain %table"),
        ("var x = 0u; if u < 37 { x = table[u]; } out[0] = x;", "AccessChain %table"),
        ("var x = 0u; if u < 37 { x = read(&table[u]); } out[0] = x;", "AccessChain %table"),
        ("var x = 0u; if u < 37 { if v > 0 { x = table[u]; } } out[0] = x;", "AccessChain %table"),
        ("out[0] = u32(v != 0 && u / v > 1);", "UDiv"),
        ("var x = 0u; if v == 0 { x = 1; } else { x = u / v; } out[0] = x;", "UDiv"),
    ] {
        for optimize in [false, true] {
            let listing = compile_body(&Options { optimize, ..Options::default() }, body);
            listing
                .assert_absent("UMin")
                .assert_absent("UMax")
                .assert_contains("BranchConditional");
            // Without inlining, the access chain is in the callee.
            let is_in_callee = !optimize && body.contains("read(");
            assert!(is_in_callee || listing.is_conditional(pattern), "{body}\n{listing}");
        }
    }
}
