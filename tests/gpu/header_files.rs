//! Runs the `.wgsl` files whose headers state their expected results; see `testkit::suite::header`.
//!
//! `reported/` has bugs that users reported in other compilers, and `regressions/` has past bugs of
//! this one. `matrices/` needs a device with 8 by 8 matrices of `u32`.

use std::path::Path;

use testkit::gpu::get_gpu;
use testkit::suite::{self, CliRunner};
use wgslc::reflection::MatrixComponent;

fn create_runner(flags: &[&str]) -> CliRunner {
    CliRunner {
        compiler: env!("CARGO_BIN_EXE_wgslc").into(),
        flags: flags.iter().map(|&flag| flag.into()).collect(),
        has_standard_layout: false,
    }
}

/// Runs each file of `tests/gpu/<directory_name>` by default and with `-O`.
fn check_directory(directory_name: &str) {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/gpu").join(directory_name);
    let mut failures = Vec::new();
    for path in suite::find_files(&directory).unwrap() {
        for flags in [&[][..], &["-O"]] {
            if let Err(error) = create_runner(flags).run_file(&path) {
                failures.push(format!("FAILED {} with {flags:?}: {error:#}", path.display()));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn reported_shaders_satisfy_their_headers() {
    check_directory("reported");
}

#[test]
fn regression_shaders_satisfy_their_headers() {
    check_directory("regressions");
}

#[test]
fn matrix_shaders_satisfy_their_headers() {
    let support = wgslc::wgpu::query_matrix_support(&get_gpu().device);
    let has_type = (support.configurations.iter())
        .any(|entry| (entry.result_component, entry.m, entry.n) == (MatrixComponent::U32, 8, 8));
    let is_supported = has_type && support.max_subgroup_size <= 8;
    if get_gpu().check_support("8 by 8 matrices of u32 in a workgroup of 8", is_supported) {
        check_directory("matrices");
    }
}

#[track_caller]
fn assert_fails(runner: &CliRunner, source: &str, message: &str) {
    let file = tempfile::Builder::new().prefix("help").suffix(".wgsl").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    let error = format!("{:#}", runner.run_file(file.path()).expect_err(source));
    assert!(error.contains(message), "{source}\n{error}");
}

#[test]
fn each_directive_can_fail() {
    let valid = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(1) fn main() { out[0] = 7; }";
    let invalid = "const_assert false;";
    for (header, shader, message) in [
        ("expect: error", valid, "an error was expected"),
        ("expect: compiles", invalid, "unexpected error"),
        ("expect: 8", valid, "got 7, expected 8"),
        ("flags: --entry-point absent", valid, "`absent`"),
        ("flags: --check", valid, "no SPIR-V output"),
        ("expect: error\n// flags: --no-such-flag", invalid, "'--no-such-flag'"),
        ("listing has: OpKill", valid, "Listing does not match `OpKill`"),
        ("listing lacks: OpLabel.*OpStore", valid, "Listing matches"),
        ("expect: error\n// listing lacks: OpKill", invalid, "no SPIR-V to disassemble"),
        ("reflection has: \"fragment\"", valid, "Reflection does not match"),
        // The file name contains `help`.
        ("expect: error\n// message has: help", invalid, "Message does not match `help`"),
    ] {
        assert_fails(&create_runner(&[]), &format!("// {header}\n{shader}"), message);
    }
}

#[test]
fn an_invalid_module_fails() {
    // Without `has_standard_layout`, the validator rejects a uniform array stride of 4.
    let source = "@group(0) @binding(0) var<uniform> table: array<f32, 4>;
        @fragment fn main() -> @location(0) f32 { return table[1]; }";
    assert_fails(&create_runner(&["--device", "all"]), source, "invalid SPIR-V");
}

#[cfg(unix)]
#[test]
fn an_internal_error_or_a_crash_is_not_the_expected_error() {
    for (script, message) in [
        ("echo 'error: internal compiler error: x' >&2; exit 1", "internal compiler error"),
        ("kill -KILL $$", "SIGKILL"),
    ] {
        // `sh - /dev/stdin` runs the test file itself as a mock compiler.
        let runner = CliRunner { compiler: "sh".into(), ..create_runner(&["/dev/stdin"]) };
        assert_fails(&runner, &format!("// expect: error\n{script}"), message);
    }
}
