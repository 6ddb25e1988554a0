//! Invalid WGSL that naga accepts has naga's meaning.

use testkit::gpu::wgpu::{Features, TextureFormat};
use testkit::gpu::{Draw, FULLSCREEN_VERTEX_SHADER, Sampler, Texture};

use super::{Builds, create_options, declare_buffers};
use crate::stages::render_pixels;

/// Asserts that `source` is an error by default, and a warning in the dialect.
#[track_caller]
fn create_builds(source: String, features: Features) -> Builds {
    assert!(wgslc::Module::parse(&source).is_err(), "this is standard WGSL: {source}");
    let output =
        wgslc::compile(&source, &create_options()).unwrap_or_else(|error| panic!("{error}"));
    assert!(!output.warnings.is_empty(), "there is no warning for: {source}");
    Builds::new(source, features)
}

/// Runs `body` in one invocation, with `a`, `b` and `c` equal to 3, 5 and 2.
fn format_shader(declarations: &str, body: &str) -> String {
    format!(
        "{declarations} {}
         @compute @workgroup_size(1) fn main() {{
             let a = input[0]; let b = input[1]; let c = input[2]; {body}
         }}",
        declare_buffers("u32", "u32")
    )
}

#[track_caller]
fn check_statements(declarations: &str, body: &str, expected: &[u32]) {
    create_builds(format_shader(declarations, body), Features::empty())
        .assert_output(&[3u32, 5, 2], expected);
}

#[test]
fn mixed_operators_have_the_precedence_of_c() {
    let (a, b, c) = (3u32, 5, 2);
    let cases = [
        ("a * b >> c", (a * b) >> c),
        ("a << c + a", a << (c + a)),
        ("a << c << c", (a << c) << c),
        ("a | b & c + 2", a | (b & (c + 2))),
        ("a ^ b | c ^ a & b", (a ^ b) | (c ^ (a & b))),
        ("u32(a < b || a > b && a > b)", 1),
        ("u32(a < b == b < c)", 0),
    ];
    let stores =
        cases.iter().enumerate().map(|(index, (text, _))| format!("out[{index}] = {text};"));
    check_statements("", &stores.collect::<String>(), &cases.map(|(_, value)| value));
}

#[test]
fn constants_beyond_their_range_are_accepted() {
    check_statements(
        "const MAX: f32 = 3.40282347e38;",
        "out[0] = bitcast<u32>(MAX);",
        &[f32::MAX.to_bits()],
    );
    let body = "let infinity = bitcast<f32>(0x7F800000u); out[0] = bitcast<u32>(-infinity);";
    check_statements("", body, &[f32::NEG_INFINITY.to_bits()]);
    check_statements("", "let mask = 0xFFFFFFFF; out[0] = mask - a;", &[u32::MAX - 3]);
    check_statements("", "out[0] = bitcast<u32>(-1i) << 4u;", &[u32::MAX << 4]);
}

#[test]
fn assignment_stores_to_an_atomic() {
    let body = "counter = b; atomicAdd(&counter, a); out[0] = atomicLoad(&counter);";
    check_statements("var<workgroup> counter: atomic<u32>;", body, &[8]);
}

#[test]
fn aliased_pointers_refer_to_the_same_memory() {
    let function = "fn update(first: ptr<function, u32>, second: ptr<function, u32>) -> u32 {
        *first = 10; *second += 1; return *first;
    }";
    check_statements(function, "var x = a; out[0] = update(&x, &x); out[1] = x;", &[11, 11]);
    let declarations = "var<private> total: u32;
        fn update(value: ptr<private, u32>) -> u32 { total = 10; *value += 1; return total; }";
    check_statements(declarations, "out[0] = update(&total);", &[11]);
}

#[test]
fn a_let_is_a_case_selector() {
    let body = "let three = 3u; switch a { case three { out[0] = 1; } default { out[0] = 2; } }";
    check_statements("", body, &[1]);
}

#[test]
fn a_loop_without_an_exit_has_no_effect_unless_it_is_reached() {
    check_statements("", "if a > b { loop { out[1] = 1; } } out[0] = 7;", &[7, 0]);
}

#[test]
fn a_barrier_runs_under_a_condition_that_is_uniform_only_at_run_time() {
    let source = format!(
        "{} var<workgroup> exchange: array<u32, 64>;
         @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {{
             if input[i] > 0 {{ exchange[i] = input[i]; workgroupBarrier(); out[i] = exchange[63 - i]; }}
         }}",
        declare_buffers("u32", "u32")
    );
    let input: Vec<u32> = (1..=64).collect();
    let expected: Vec<u32> = (1..=64).rev().collect();
    create_builds(source, Features::empty()).assert_output(&input, &expected);
}

#[test]
fn subgroups_need_no_directive_and_ballot_needs_no_predicate() {
    let body = "out[0] = subgroupAdd(a); out[1] = dot(countOneBits(subgroupBallot()), vec4(1u));";
    create_builds(format_shader("", body), Features::SUBGROUP)
        .assert_output(&[3u32, 5, 2], &[3u32, 1]);
}

/// Each quad takes one branch, so its derivatives are defined.
#[test]
fn derivatives_run_in_non_uniform_control_flow_before_a_final_discard() {
    let source = format!(
        "{FULLSCREEN_VERTEX_SHADER}
         @group(0) @binding(0) var image: texture_2d<f32>;
         @group(0) @binding(1) var nearest: sampler;
         @fragment fn shade(@builtin(position) position: vec4f) -> @location(0) vec4f {{
             if position.x < 2 {{
                 return vec4(dpdx(3 * position.x), textureSample(image, nearest, position.xy).x, 0, 1);
             }}
             discard;
         }}"
    );
    create_builds(source, Features::empty()).run(|shader| {
        let image = Texture::new_2d(TextureFormat::R8Unorm, 1, 1).with_texels(&[255u8]);
        let shader = shader.bind(0, 0, image.as_sampled()).bind(0, 1, Sampler::nearest());
        let (drawn, discarded) = ([3.0, 1.0, 0.0, 1.0], [0.0; 4]);
        let expected = [drawn, drawn, discarded, discarded].repeat(2);
        assert_eq!(render_pixels(&shader, [4, 2], Draw::default()), expected);
    });
}
