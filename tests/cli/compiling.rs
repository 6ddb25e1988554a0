//! The flags, the diagnostics and the exit statuses.

use crate::{INVALID, TestDirectory, WITH_WARNING, compile_with_library};

const PIPELINES: &str = "
    @id(7) override width: u32;
    override tall = false;
    @compute @workgroup_size(width, select(1u, 2u, tall)) fn sized() {}
    @fragment fn other() {}";

#[test]
fn example_output_matches_the_library() {
    let source = include_str!("../../examples/blur.wgsl");
    let directory = TestDirectory::with_shader(source);
    directory.run("shader.wgsl -o shader.spv").assert_success();
    let words = directory.read_words("shader.spv");
    testkit::spirv::assert_valid(&words);
    assert_eq!(words, compile_with_library(source));
    assert_eq!(directory.list_files(), ["shader.spv", "shader.wgsl"]);
}

#[test]
fn invalid_shader_is_reported_with_its_location_and_nothing_is_written() {
    let directory = TestDirectory::with_shader(INVALID);
    let run = directory.run("shader.wgsl -o shader.spv --reflect shader.json");
    run.assert_failure(1, "--> shader.wgsl:2:18\n");
    run.assert_failure(1, "2 |     let a: u32 = missing;\n");
    assert_eq!(directory.list_files(), ["shader.wgsl"]);
}

#[test]
fn error_preserves_the_existing_output() {
    for source in [INVALID, PIPELINES] {
        let directory = TestDirectory::with_shader(source);
        directory.write("shader.spv", "older");
        directory.run("shader.wgsl -o shader.spv").assert_failure(1, "shader.wgsl:");
        assert_eq!(directory.read("shader.spv"), b"older");
    }
}

#[test]
fn a_warning_is_shown_and_does_not_fail() {
    let directory = TestDirectory::with_shader(WITH_WARNING);
    let run = directory.run("shader.wgsl -o shader.spv");
    assert!(run.status == 0 && run.stderr.starts_with("warning"), "{run:?}");
    testkit::spirv::assert_valid(&directory.read_words("shader.spv"));
}

#[test]
fn check_validates_only_the_module_and_writes_nothing() {
    let directory = TestDirectory::with_shader(PIPELINES);
    directory.run("shader.wgsl --check -o shader.spv").assert_success();
    assert_eq!(directory.list_files(), ["shader.wgsl"]);
    TestDirectory::with_shader(INVALID).run("shader.wgsl --check").assert_failure(1, "missing");
}

#[test]
fn entry_point_and_overrides_apply_to_the_pipeline() {
    let directory = TestDirectory::with_shader(PIPELINES);
    let flags = "--entry-point sized --override 7=16 --override tall=true";
    directory
        .run(&format!("shader.wgsl -o shader.spv --reflect shader.json {flags}"))
        .assert_success();
    let listing = testkit::spirv::disassemble(&directory.read_words("shader.spv")).unwrap();
    assert!(listing.contains("LocalSize 16 2 1") && !listing.contains("other"), "{listing}");
    let reflection: wgslc::Reflection =
        serde_json::from_slice(&directory.read("shader.json")).unwrap();
    assert_eq!(reflection.entry_points.len(), 1);
    assert_eq!(reflection.entry_points[0].workgroup_size, Some([16, 2, 1]));
}

#[test]
fn pipeline_errors_and_usage_errors_have_distinct_exit_statuses() {
    let directory = TestDirectory::with_shader(PIPELINES);
    directory
        .run("shader.wgsl -o shader.spv --entry-point absent")
        .assert_failure(1, "`sized`, `other`");
    directory.run("shader.wgsl -o shader.spv --override width").assert_failure(2, "NAME=VALUE");
    directory
        .run("shader.wgsl -o shader.spv --override width=wide")
        .assert_failure(2, "not a number");
    directory.run("shader.wgsl").assert_failure(2, "--output");
}

#[test]
fn a_missing_override_shows_the_flag_and_an_unknown_one_lists_the_others() {
    let directory = TestDirectory::with_shader(PIPELINES);
    directory
        .run("shader.wgsl -o shader.spv")
        .assert_failure(1, "help: add `--override width=VALUE`");
    directory
        .run("shader.wgsl -o shader.spv --override wdth=1")
        .assert_failure(1, "`@id(7) width`, `tall`");

    let error = wgslc::compile(PIPELINES, &Default::default()).unwrap_err();
    assert_eq!(error.diagnostics()[0].missing_override.as_deref(), Some("width"));
    assert!(!error.to_string().contains("--"), "{error}");
}

#[test]
fn denied_warnings_are_errors_and_nothing_is_written() {
    let directory = TestDirectory::with_shader(WITH_WARNING);
    directory
        .run("shader.wgsl -o shader.spv --deny-warnings")
        .assert_failure(1, "`--deny-warnings` makes");
    directory.run("shader.wgsl --check --deny-warnings").assert_failure(1, "no_such_rule");
    assert_eq!(directory.list_files(), ["shader.wgsl"]);
    TestDirectory::with_shader(PIPELINES)
        .run("shader.wgsl --check --deny-warnings")
        .assert_success();
}
