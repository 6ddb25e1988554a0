//! Each departure from the specification: its diagnostic in each dialect, and its meaning.

use wgslc_frontend::Departure;
use wgslc_ir::{Builtin, Extension, Features, Op, Severity};

use crate::{WGPU, assert_rejected, assert_valid, collect_errors, names_flag};

const RESOURCES: &str = "
    @group(0) @binding(0) var color: texture_2d<f32>;
    @group(0) @binding(1) var depth: texture_depth_2d;
    @group(0) @binding(2) var linear: sampler;
    @group(0) @binding(3) var<storage, read_write> counter: atomic<u32>;
    @group(0) @binding(4) var image: texture_storage_2d<r32uint, write>;
    var<private> n: u32;
    var<private> x: f32;
";

/// Shaders that each contain `departure` once, and are otherwise valid.
fn get_examples(departure: Departure) -> &'static [&'static str] {
    match departure {
        Departure::MixedOperators => &[
            "fn f() { _ = n * n >> n; }",
            "fn f() { _ = n | n & n; }",
            "fn f() { _ = n << n << n; }",
            "fn f() { _ = n < n == true; }",
            "fn f() { _ = true || n > n && false; }",
        ],
        Departure::MisplacedAttribute => {
            &["@workgroup_size(1) fn f() {}", "@id(1) const a = 1;", "@compute struct S { a: u32 }"]
        }
        Departure::ImplicitExtension => &[
            "fn f() { _ = subgroupAdd(n) + quadSwapX(n); }",
            "fn f(a: f64) { _ = a + 1lf; }",
            "@compute @workgroup_size(1) fn f(@builtin(subgroup_size) size: u32) {}",
        ],
        Departure::RoundedFloatLimit => &[
            "const a = 3.40282347e38f;",
            "const a: f32 = -3.4028235e38;",
            "const a = vec2f(vec2(1, 3.40282347e38));",
            "var<private> a = array(array(1, 3.40282347e38));",
            "fn f() { _ = min(x, 3.40282347e38); }",
        ],
        Departure::LargeAbstractInteger => &[
            "fn f() { let mask = 0xFFFFFFFF; n = mask; }",
            "fn f() { n = 0x80000000 >> n; }",
            "fn f() { n = array(1, 0xFFFFFFFF)[n]; }",
            "fn f() { var large = vec2(1, 1 << 40); x = large.y; }",
        ],
        Departure::NonFiniteBitcast => &[
            "fn f() { x = -bitcast<f32>(0x7F800000u); }",
            "const nan = bitcast<vec2f>(vec2(0u, 0x7FC00000u));",
        ],
        Departure::RuntimeEvaluation => &[
            "fn f() { n = bitcast<u32>(-1i) << 4u; }",
            "fn f() { x = 1 / bitcast<f32>(0u); }",
            "fn f() { x = unpack2x16float(0x7C00u).x; }",
            "fn f() { x = smoothstep(1, 1, 0.5); }",
        ],
        Departure::ConstantArgument => &[
            "fn f() { x = clamp(x, 1, 0); }",
            "fn f() { x = smoothstep(1, 1, x); }",
            "fn f() { x = ldexp(x, 129); }",
            "enable subgroups; fn f() { x = quadBroadcast(x, 4u); }",
        ],
        Departure::TexelOffset => {
            &["fn f() { _ = textureSampleLevel(color, linear, vec2(x), 0, vec2(8, 0)); }"]
        }
        Departure::DepthGatherComponent => {
            &["fn f() { _ = textureGather(0, depth, linear, vec2(x)); }"]
        }
        Departure::BallotWithoutPredicate => {
            &["enable subgroups; fn f() { _ = subgroupBallot(); }"]
        }
        Departure::AtomicAssignment => {
            &["fn f() { counter = n; }", "fn f() { let p = &counter; *p = 1; }"]
        }
        Departure::ReadOnlyAtomic => &["struct S { count: atomic<u32>, size: u32 }
            @group(1) @binding(0) var<storage> s: S;
            fn f() { n = s.size; }"],
        Departure::AliasedPointers => &[
            "fn copy(a: ptr<private, u32>, b: ptr<private, u32>) { *a = *b; } fn f() { copy(&n, \
             &n); }",
            "fn copy(a: ptr<private, u32>) { *a = n; } fn f() { copy(&n); }",
        ],
        Departure::LetCaseSelector => {
            &["fn f() { let one = 1u; switch n { case one {} default {} } }"]
        }
        Departure::LoopWithoutExit => &[
            "fn f() { loop { n++; } }",
            "fn f() -> u32 { for (;;) {} return 1; }",
            "fn f() -> u32 { if x > 0 { loop { continue; } } return 1; }",
            "fn f() -> u32 { loop { if x > 0 { discard; n++; } continuing { discard; } } }",
        ],
        Departure::MissingReturn => &[
            "fn f() -> vec4f { discard; }",
            "fn f() -> u32 { if x > 0 { return 1; } else { discard; } }",
            "fn f() -> u32 { switch n { case 0 { return 1; } default { break; } } }",
        ],
        Departure::NonUniformCall => &[
            "fn f() { if x > 0 { _ = dpdx(x); } }",
            "fn f() { if x > 0 { return; } workgroupBarrier(); }",
            "enable subgroups; fn f() { if x > 0 { _ = subgroupAdd(x); } }",
        ],
        Departure::MixedWorkgroupSize => &[
            "@compute @workgroup_size(8u, 8i) fn f() {}",
            "override size: i32; @compute @workgroup_size(size, 1, 2u) fn f() {}",
        ],
        Departure::UnusedIoAttribute => &[
            "struct S { @location(0) view: mat4x4f }",
            "struct S { @builtin(position) position: vec3f }",
            "struct S { @location(0) a: f32, @location(0) b: f32 }",
        ],
        Departure::VertexWritableStorage => &[
            "@vertex fn f() -> @builtin(position) vec4f { _ = &counter; return vec4f(); }",
            "fn store() { textureStore(image, vec2(0), vec4u()); }
             @vertex fn f() -> @builtin(position) vec4f { store(); return vec4f(); }",
        ],
    }
}

#[test]
fn a_departure_is_a_warning_in_its_dialect_and_otherwise_an_error_that_names_the_flag() {
    for &departure in Departure::ALL {
        let has_meaning =
            |notes: &[String]| notes.iter().any(|note| note.ends_with(departure.meaning()));
        for example in get_examples(departure) {
            let source = format!("{example}{RESOURCES}");
            let warnings = assert_valid(&source).warnings;
            let [warning] = &warnings[..] else { panic!("{example}\nhas {warnings:#?}") };
            assert_eq!(warning.severity, Severity::Warning, "{example}");
            assert!(has_meaning(&warning.notes), "{example}\nhas {warning:#?}");
            assert!(warning.help.is_some(), "{example}\nhas no standard spelling");
            let errors = collect_errors(&source, Features::ALL);
            let [error] = &errors[..] else { panic!("{example}\nhas {errors:#?}") };
            assert!(names_flag(error) && has_meaning(&error.notes), "{example}\nhas {error:#?}");
        }
    }
}

#[test]
fn constants_have_the_values_that_naga_gives_them() {
    for assertion in [
        "3 * 4 >> 1 == 6",
        "(1 << 1 + 2) == 8",
        "(1 | 2 & 4) == 1",
        "(6 ^ 3 & 1 | 8) == 15",
        "(4 & 2 + 2) == 4",
        "(16 >> 1 >> 2) == 2",
        "true || true && false",
        "!(false & false == false)",
        "true == 1 < 2",
        "3.40282347e38f == 0x1.fffffep127f",
        "f32(-3.40282356e38) == -0x1.fffffep127f",
        "bitcast<u32>(bitcast<f32>(0xFF800000u)) == 0xFF800000u",
    ] {
        assert_valid(&format!("const_assert {assertion};"));
    }
}

#[test]
fn statements_have_the_meaning_that_naga_gives_them() {
    let collect_ops = |function: &str| -> Vec<Op> {
        let module = assert_valid(&format!("{function}{RESOURCES}")).module;
        module.functions.as_slice()[0].body.ids().map(|id| module.code[id].op).collect()
    };
    assert_eq!(collect_ops("fn f() { counter = 1u; }"), [Op::Builtin(Builtin::AtomicStore)]);
    assert_eq!(collect_ops("fn f() -> u32 { discard; }"), [Op::Discard, Op::Return]);
    assert_eq!(
        collect_ops("fn f() { loop { discard; } }"),
        [Op::Loop, Op::Discard, Op::Return, Op::Continuing, Op::End]
    );
}

#[test]
fn subgroups_without_a_directive_are_enabled_if_the_device_supports_them() {
    let source = "fn f() { _ = subgroupAdd(1); }";
    assert_eq!(*assert_valid(source).module.enabled_extensions, [Extension::Subgroups]);
    let errors = collect_errors(source, WGPU.without(Extension::Subgroups));
    assert_eq!(errors[0].notes, ["the device does not support it"]);
}

#[test]
fn errors_next_to_a_departure_stay_errors() {
    for (declarations, expected) in [
        ("const a = 3.4028236e38f;", "too large"),
        ("const a: f32 = 3.4028236e38;", "out of range"),
        ("const a: i32 = 0xFFFFFFFF;", "out of range"),
        ("const a = pow(-2.0, 0.5);", "undefined"),
        ("const a = bitcast<u32>(-1i) << 4u;", "overflows"),
        ("fn f() { x = 1.0 / 0.0; }", "divides by zero"),
        ("fn f() { n = n / 0; }", "division by zero"),
        ("fn f() { _ = (1 << 40) >> n; }", "out of range"),
        ("alias A = array<u32, 0x100000000>;", "out of range"),
        ("fn f() { counter += 1u; }", "cannot assign"),
        ("fn f() { n = counter; }", "cannot be read directly"),
        ("fn f() -> u32 { if x > 0 { discard; } }", "without returning"),
        ("fn f() { let a = n; switch n { case a {} default {} } }", "const-expression"),
        ("fn f() { _ = textureGather(1, depth, linear, vec2(x)); }", "no overload"),
        ("@group(0) fn f() {}", "cannot be put on"),
        ("@fragment @workgroup_size(1) fn f() {}", "only a `@compute`"),
        (
            "struct S { @location(0) m: mat2x2f } @fragment fn f(s: S) {}",
            "numeric scalar or vector",
        ),
        (
            "struct S { @location(0) a: f32, @location(0) b: f32 } @fragment fn f(s: S) {}",
            "used twice",
        ),
        (
            "var<workgroup> w: u32; @vertex fn f() -> @builtin(position) vec4f { _ = &counter; _ \
             = w; return vec4f(); }",
            "workgroup variable",
        ),
    ] {
        assert_rejected(&format!("{declarations}{RESOURCES}"), expected);
    }
}

#[test]
fn a_case_may_name_a_let_whose_instructions_were_removed() {
    let body =
        "loop { return; let a = n; continuing { let b = a; switch n { case b {} default {} } } }";
    assert_rejected(&format!("fn f() {{ {body} }}{RESOURCES}"), "const-expression");
}

#[test]
fn warnings_do_not_displace_an_error() {
    let warnings = "_ = 3.40282347e38f; _ = 1 * 1 >> 1; { let a = 0xFFFFFFFF; }".repeat(200);
    assert_rejected(&format!("fn f() {{ {warnings} _ = 1e39f; }}"), "too large");
}

#[test]
fn the_manual_lists_every_departure_with_its_meaning() {
    let manual = include_str!("../../../docs/language.md");
    for departure in Departure::ALL {
        assert!(manual.contains(&format!("| It {} |", departure.meaning())), "{departure:?}");
    }
}
