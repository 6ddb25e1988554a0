//! `--include`.

use crate::{RunResult, TestDirectory, VALID, compile_with_library};

const SAMPLING_FUNCTION: &str = "@group(0) @binding(0) var t: texture_2d<f32>;
@group(0) @binding(1) var s: sampler;
fn fetch(x: f32) -> vec4f { if x > 0 { return textureSample(t, s, vec2(x)); } return vec4f(); }";
const SAMPLING_ENTRY_POINT: &str =
    "@fragment fn main(@location(0) x: f32) -> @location(0) vec4f { return fetch(x); }";

fn check_with_include(common: &str, shader: &str) -> RunResult {
    let directory = TestDirectory::with_shader(shader);
    directory.write("common.wgsl", common);
    directory.run("shader.wgsl --include common.wgsl --check")
}

#[test]
fn files_with_their_own_directives_compile_as_if_concatenated() {
    let first = "const HALF = 0.5h; // No line feed follows.";
    let second = "fn scaled(x: f16) -> f32 { return f32(x * HALF * GAIN); }";
    let shader = "const GAIN = 2; @fragment fn main() -> @location(0) f32 { return scaled(3); }";
    let directory = TestDirectory::with_shader(format!(
        "enable f16; requires pointer_composite_access; {shader}"
    ));
    directory.write("first.wgsl", format!("enable f16;\n{first}"));
    directory.write("second.wgsl", format!("diagnostic(off, derivative_uniformity);\n{second}"));
    directory
        .run("shader.wgsl --include first.wgsl --include second.wgsl -o a.spv")
        .assert_success();
    assert_eq!(
        directory.read_words("a.spv"),
        compile_with_library(&["enable f16;", first, second, shader].join("\n"))
    );
}

#[test]
fn diagnostic_filter_applies_to_every_file_unless_an_attribute_overrides_it() {
    let off = "diagnostic(off, derivative_uniformity);\n";
    check_with_include(SAMPLING_FUNCTION, SAMPLING_ENTRY_POINT)
        .assert_failure(1, "--> common.wgsl:3:");
    check_with_include(SAMPLING_FUNCTION, &[off, SAMPLING_ENTRY_POINT].concat()).assert_success();
    check_with_include(&[off, SAMPLING_ENTRY_POINT].concat(), SAMPLING_FUNCTION).assert_success();
    let strict =
        SAMPLING_FUNCTION.replace("fn fetch", "@diagnostic(error, derivative_uniformity) fn fetch");
    check_with_include(&strict, &[off, SAMPLING_ENTRY_POINT].concat())
        .assert_failure(1, "--> common.wgsl:3:");
    check_with_include(off, &off.replace("off", "info"))
        .assert_failure(1, "two filters set the severity");
}

#[test]
fn diagnostics_point_into_the_right_file() {
    check_with_include("\n\nconst a = b;", VALID).assert_failure(1, "--> common.wgsl:3:11\n");
    check_with_include("// é\nconst a = 1;\n", "const c = b;")
        .assert_failure(1, "--> shader.wgsl:1:11\n");
    check_with_include("", "?").assert_failure(1, "--> shader.wgsl:1:1\n");
    check_with_include("const a = 1;", "const b = 2;\nenable f16;")
        .assert_failure(1, "--> shader.wgsl:2:1\n");
    insta::assert_snapshot!(check_with_include("\nconst twice = 1;", "fn twice() {}").stderr);
}

#[test]
fn unclosed_construct_does_not_continue_into_the_next_file() {
    let fragments =
        [("/* open", "*/"), ("fn f() {", "}"), ("const a =", "1;"), ("@fragment", "fn f() {}")];
    for (start, end) in fragments {
        check_with_include(start, end).assert_failure(1, "--> common.wgsl:1:");
    }
    let run = check_with_include("fn f() { let a = 1 < 2", VALID);
    run.assert_failure(1, "never closed");
    assert!(!run.stderr.contains("shader.wgsl"), "{run:?}");
}

#[test]
fn file_is_included_once_and_not_into_itself() {
    let directory = TestDirectory::with_shader("@compute @workgroup_size(N) fn main() {}");
    directory.write("n.wgsl", "const N = 4;");
    directory.run("n.wgsl shader.wgsl --include n.wgsl --include ./n.wgsl -o out").assert_success();
    assert_eq!(directory.list_files(), ["n.wgsl", "out/n.spv", "out/shader.spv", "shader.wgsl"]);
}
