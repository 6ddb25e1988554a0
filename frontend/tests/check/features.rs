//! Each extension and language feature, on a device that supports it and on one that does not.

use wgslc_ir::{Dialect, Extension, Features, LanguageFeature, Op};

use crate::{assert_rejected, assert_rejected_with, assert_valid, assert_valid_with};

const BINDING: &str = "@group(0) @binding(0)";

/// Returns shaders that are valid if and only if `feature` is supported.
fn build_shaders_using(feature: LanguageFeature) -> Vec<String> {
    let build_compute_shader =
        |input: &str| format!("@compute @workgroup_size(1) fn f(@builtin({input}) i: u32) {{}}");
    match feature {
        LanguageFeature::ReadonlyAndReadwriteStorageTextures => vec![
            format!("{BINDING} var t: texture_storage_2d<r32uint, read>;"),
            format!("{BINDING} var t: texture_storage_2d<r32uint, read_write>;"),
            "fn f() { textureBarrier(); }".into(),
        ],
        LanguageFeature::Packed4x8IntegerDotProduct => vec!["const x = dot4U8Packed(1, 2);".into()],
        LanguageFeature::UnrestrictedPointerParameters => vec![
            "fn f(p: ptr<workgroup, u32>) {}".into(),
            "fn f(p: ptr<function, i32>) {} fn g() { var a = array(1); let p = &a[0]; f(p); }"
                .into(),
        ],
        LanguageFeature::PointerCompositeAccess => vec![
            "fn f(p: ptr<function, vec2f>) { _ = p.yx; }".into(),
            "fn f(p: ptr<function, vec2f>) { p[0] = 1; }".into(),
        ],
        LanguageFeature::SubgroupId => ["subgroup_id", "num_subgroups"]
            .map(|name| format!("enable subgroups; {}", build_compute_shader(name)))
            .into(),
        LanguageFeature::TextureAndSamplerLet => vec!["fn f(s: sampler) { let t = s; }".into()],
        LanguageFeature::TextureFormatsTier1 => {
            vec![format!("{BINDING} var t: texture_storage_2d<r8unorm, write>;")]
        }
        LanguageFeature::LinearIndexing => {
            ["global_invocation_index", "workgroup_index"].map(build_compute_shader).into()
        }
        LanguageFeature::ImmediateAddressSpace => vec!["var<immediate> x: mat2x2f;".into()],
        LanguageFeature::FragmentDepth => {
            vec!["@fragment fn f() -> @builtin(frag_depth, greater) f32 { return 1; }".into()]
        }
        LanguageFeature::BufferView => vec!["var<workgroup> b: buffer<16>;".into()],
        LanguageFeature::SwizzleAssignment => {
            ["v.zx = vec2(1);", "v.zx.y = 1;", "v.zx[1] = 1;", "var u: vec2u; u.yx[0]++;"]
                .map(|statement| format!("fn f() {{ var v: vec3f; {statement} }}"))
                .into()
        }
        LanguageFeature::SizedBindingArray => {
            vec![format!("{BINDING} var t: binding_array<texture_2d<f32>, 4>;")]
        }
        // These two relax a rule and add no syntax.
        LanguageFeature::UniformBufferStandardLayout | LanguageFeature::SubgroupUniformity => {
            vec![]
        }
    }
}

#[test]
fn a_language_feature_must_be_supported() {
    for &feature in LanguageFeature::ALL {
        for source in
            build_shaders_using(feature).into_iter().chain([format!("requires {feature};")])
        {
            let features = Features::ALL.with_dialect(feature.dialect());
            assert_valid_with(&source, features);
            assert_rejected_with(&source, features.without(feature), feature.name());
        }
    }
}

#[test]
fn an_extension_must_be_supported() {
    for &extension in
        Extension::ALL.iter().filter(|extension| extension.dialect() == Dialect::Webgpu)
    {
        let source = format!("enable {extension};");
        assert!(assert_valid(&source).enabled_extensions.contains(&extension));
        assert_rejected_with(&source, Features::ALL.without(extension), "does not support");
    }
}

#[test]
fn core_wgsl_needs_no_feature() {
    let source = "fn set_x(p: ptr<function, vec2f>) { (*p).x = 1; }
                  fn f() { var v: vec2f; let p = &v; set_x(&*p); _ = v.yx.x; }";
    assert_valid_with(source, Features::NONE);
}

#[test]
fn uniform_buffers_are_stricter_without_the_standard_layout() {
    let strict = Features::ALL.without(LanguageFeature::UniformBufferStandardLayout);
    let build_source = |members| {
        format!("struct In {{ x: f32 }} struct S {{ {members} }} {BINDING} var<uniform> u: S;")
    };
    for (members, expected) in [
        ("a: array<f32, 4>", "are 4 bytes apart"),
        ("a: array<array<vec2f, 2>, 2>", "are 8 bytes apart"),
        ("a: f32, b: In", "offset 4, but a uniform buffer needs a multiple of 16"),
        ("a: In, b: f32", "offset 4, but a uniform buffer needs at least 16"),
    ] {
        assert_valid(&build_source(members));
        assert_rejected_with(&build_source(members), strict, expected);
    }
    for members in ["a: array<vec3f, 2>", "a: f32, @align(16) b: In", "@size(16) a: In, b: f32"] {
        assert_valid_with(&build_source(members), strict);
    }
    assert_valid_with(&format!("{BINDING} var<storage> s: array<f32, 4>;"), strict);
}

#[test]
fn subgroup_size_control_enables_subgroups() {
    let build_source = |size| {
        format!(
            "enable subgroup_size_control; override base_size: u32; var<private> runtime_size: u32;
             @compute @workgroup_size(64) @subgroup_size({size}) fn f() {{ _ = subgroupElect(); }}"
        )
    };
    for size in ["32", "32u", "base_size * 2"] {
        assert!(assert_valid(&build_source(size)).entry_points[0].subgroup_size.is_some());
    }
    for size in ["0", "-8", "12"] {
        assert_rejected(&build_source(size), "power of two");
    }
    assert_rejected(&build_source("runtime_size"), "override-expression");
    assert_rejected(
        "enable subgroup_size_control; @fragment @subgroup_size(4) fn f() {}",
        "`@compute`",
    );
}

#[test]
fn immediates_are_read_only_plain_data() {
    assert_valid(
        "struct S { m: mat4x4f } var<immediate> x: S; fn f(p: ptr<immediate, S>) {} fn g() { f(&x); }",
    );
    assert_rejected("var<immediate> x: u32; fn f() { x = 1; }", "cannot assign");
    assert_rejected("var<immediate> x: u32 = 1;", "initializer");
    assert_rejected("var<immediate, read> x: u32;", "access mode");
    assert_rejected(&format!("{BINDING} var<immediate> x: u32;"), "no group or binding");
    for ty in ["bool", "atomic<u32>", "S", "buffer<4>"] {
        assert_rejected(
            &format!("struct S {{ a: array<u32, 1> }} var<immediate> x: {ty};"),
            "cannot hold",
        );
    }
}

#[test]
fn linear_indices_are_compute_inputs() {
    assert_rejected("@fragment fn f(@builtin(workgroup_index) i: u32) {}", "not an input");
    assert_rejected("struct S { @builtin(global_invocation_index) i: vec3u }", "has type `u32`");
}

#[test]
fn buffers_are_valid_only_in_storage_uniform_and_workgroup() {
    let build_source = |space: &str, ty| {
        let binding = if matches!(space, "storage" | "uniform") { BINDING } else { "" };
        format!("override size: u32; {binding} var<{space}> b: {ty};")
    };
    for (ty, spaces) in [
        ("buffer", &["storage"][..]),
        ("buffer<8>", &["storage", "uniform", "workgroup"]),
        ("buffer<size>", &["workgroup"]),
    ] {
        for space in ["storage", "uniform", "workgroup", "private"] {
            if spaces.contains(&space) {
                assert_valid(&build_source(space, ty));
            } else {
                assert_rejected(&build_source(space, ty), "cannot hold");
            }
        }
    }
    assert_valid("enable f16; alias B = buffer<6>;");
    assert_rejected("alias B = buffer<6>;", "multiple of 4");
    assert_rejected("alias B = buffer<0>;", "at least 1");
    assert_rejected("var<workgroup> b: buffer<8>; fn f() { _ = b; }", "cannot be read");
}

#[test]
fn a_buffer_argument_may_shrink_but_not_grow() {
    let build_source = |from, to| {
        format!("fn f(p: ptr<workgroup, {to}>) {{}} fn g(p: ptr<workgroup, {from}>) {{ f(p); }}")
    };
    for to in ["buffer<16>", "buffer<8>", "buffer"] {
        assert_valid(&build_source("buffer<16>", to));
    }
    assert_rejected(&build_source("buffer<16>", "buffer<32>"), "expected");
    assert_rejected(&build_source("buffer", "buffer<4>"), "expected");
    assert_rejected(
        "fn f(p: ptr<storage, buffer>) {} fn g(p: ptr<uniform, buffer<4>>) { f(p); }",
        "expected",
    );
    assert_rejected(
        "fn f(p: ptr<storage, buffer<4>>) { let q: ptr<storage, buffer> = p; }",
        "expected",
    );
}

#[test]
fn views_of_one_buffer_alias() {
    let build_source = |from| {
        format!(
            "var<workgroup> a: buffer<16>; var<workgroup> b: buffer<16>;
             fn copy(to: ptr<workgroup, u32>, source: ptr<workgroup, array<u32>>) {{ *to = source[0]; }}
             fn f() {{ copy(bufferView<u32>(&a, 0), bufferView<array<u32>>(&{from}, 4)); }}"
        )
    };
    assert_valid(&build_source("b"));
    assert_rejected(&build_source("a"), "two arguments point into `a`");
}

#[test]
fn a_swizzle_is_assignable_if_its_components_are_distinct() {
    let build_source = |statement| {
        format!("fn f(i: i32, p: ptr<function, vec4i>) {{ var v: vec4i; {statement} }}")
    };
    for statement in [
        "v.wzy.yz = vec2(1, 2);",
        "v.zy[i] = 1;",
        "v.zy[i] <<= 1;",
        "p.ab *= 2;",
        "v.yx.x += 1;",
        "v.yx.x++;",
        "(p.yx[i])--;",
        "v.xx.x = 1;",
        "v.xx[i] = 1;",
        "v.xxy.yz = vec2(1);",
        "(v.xxyy).zxy.xy += 1;",
    ] {
        assert_valid(&build_source(statement));
    }
    for statement in
        ["v.xx = vec2(1);", "v.xxy.xy = vec2(1);", "v.xy.xx = vec2(1);", "v.xxyy.zxy.yz += 1;"]
    {
        assert_rejected(&build_source(statement), "cannot assign");
    }
    assert_rejected(&build_source("v.zy[2] = 1;"), "out of bounds for `vec2<i32>`");
    assert_rejected(&build_source("_ = v.zy[-1];"), "out of bounds for `vec2<i32>`");
    assert_rejected(&build_source("v.zy.x[0] = 1;"), "cannot be indexed");
    assert_rejected(&build_source("v.xy = vec3(1);"), "expected");
    for statement in ["_ = &v.xy;", "_ = &v.xy.x;", "_ = &v.xy[i];"] {
        assert_rejected(&build_source(statement), "cannot take the address");
    }
    assert_rejected(&build_source("v.yx++;"), "not `vec2<i32>`");
    assert_rejected("fn f(p: ptr<storage, vec2f>, i: i32) { p.xy[i] = 1; }", "cannot assign");
    assert_rejected(&build_source("let c = v; c.xy = v.xy;"), "cannot assign");
    assert_rejected("fn f(p: ptr<storage, vec2f>) { p.xy = vec2f(); }", "cannot assign");
}

#[test]
fn an_indexed_swizzle_is_loaded_before_its_index_only_without_swizzle_views() {
    let source = "fn g() -> u32 { return 0; } fn f(p: ptr<function, vec4u>) { _ = p.zw[g()]; }";
    let loads_first = |features| {
        let code = assert_valid_with(source, features).code;
        let mut ops = code.insts.as_slice().iter().map(|inst| inst.op);
        ops.find(|op| matches!(op, Op::Load | Op::Call(_))) == Some(Op::Load)
    };
    assert!(!loads_first(Features::ALL));
    assert!(loads_first(Features::ALL.without(LanguageFeature::SwizzleAssignment)));
}

#[test]
fn a_component_of_a_swizzle_view_has_the_root_identifier_of_its_vector() {
    let build_source = |statement| {
        format!(
            "fn f(p: ptr<function, vec4u>, q: ptr<function, vec4u>, i: u32) {{ {statement} }}
             fn g() {{ var v: vec4u; f(&v, &v, 0); }}"
        )
    };
    assert_valid(&build_source("_ = p.zw[i] + q.yx.x;"));
    for statement in ["p.zw[i] = q.yx.x;", "p.xx.x = q.zw[i];", "p.zw[i]++; _ = (q.xy)[0];"] {
        assert_rejected(&build_source(statement), "two arguments point into `v`");
    }
}
