//! No output destroys a source file, another output or the permissions of the file it replaces.

use crate::{RunResult, TestDirectory, VALID, compile_with_library, decode_words};
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

/// Runs `script` in `sh`, with the compiler as `$0`.
fn run_script(directory: &TestDirectory, script: &str) -> RunResult {
    RunResult::from_command(
        directory.create_program_command("sh", "-c").args([script, env!("CARGO_BIN_EXE_wgslc")]),
    )
}

#[test]
fn a_symlink_to_a_wgsl_file_is_rejected() {
    let directory = TestDirectory::with_shader(VALID);
    let sources = ["other.wgsl", "UPPER.WGSL", "store/object"];
    sources.iter().for_each(|name| directory.write(name, "// source"));
    fs::create_dir(directory.path("out")).unwrap();
    for (link, target) in [
        ("direct", "other.wgsl"),
        ("chain", "direct"),
        ("upper", "UPPER.WGSL"),
        ("dangling", "absent.wgsl"),
        ("stored.wgsl", "store/object"),
        ("intermediate", "stored.wgsl"),
        ("out/shader.h", "../chain"),
        ("cycle", "cycle"),
    ] {
        symlink(target, directory.path(link)).unwrap();
    }
    let files = directory.list_files();
    for link in ["direct", "chain", "upper", "dangling", "stored.wgsl", "intermediate"] {
        for flags in ["-o", "--reflect", "--emit rust -o"] {
            directory.run(&format!("shader.wgsl {flags} {link}")).assert_failure(2, "it is WGSL");
        }
    }
    directory.run("UPPER.WGSL shader.wgsl -o out --emit spv,c").assert_failure(2, "it is WGSL");
    directory.run("shader.wgsl -o cycle").assert_failure(2, "cannot write `cycle`");
    directory.run("shader.wgsl -o other.wgsl/.").assert_failure(2, "cannot write");
    assert!(sources.iter().all(|name| directory.text(name) == "// source"));
    assert_eq!(directory.list_files(), files);
}

#[test]
fn a_hard_link_never_changes_the_contents_of_another_name() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("other.wgsl", "// source");
    for (original, link) in [("shader.wgsl", "input"), ("other.wgsl", "a"), ("other.wgsl", "b")] {
        fs::hard_link(directory.path(original), directory.path(link)).unwrap();
    }
    directory.run("shader.wgsl -o input").assert_failure(2, "it is an input");
    directory
        .run("shader.wgsl -o a --reflect ./a")
        .assert_failure(2, "another output has the same destination");
    directory.run("shader.wgsl -o a --reflect b").assert_success();
    assert_eq!(directory.read_words("a"), compile_with_library(VALID));
    assert!(directory.text("b").starts_with('{'));
    assert_eq!(directory.text("other.wgsl"), "// source");
}

#[test]
fn an_alias_through_a_descriptor_is_rejected() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("source", VALID);
    directory.write("log", "older");
    for (arguments, expected) in [
        ("- -o source < source", "it is an input"),
        ("source -o - >> source", "it is an input"),
        ("shader.wgsl --include source -o /dev/fd/3 3>> source", "it is an input"),
        ("shader.wgsl -o - --reflect log >> log", "another output"),
        ("shader.wgsl -o - --reflect /dev/fd/1", "another output"),
        ("shader.wgsl -o /dev/fd/3 --reflect /dev/fd/4 3>> log 4>> log", "another output"),
        ("shader.wgsl -o /dev/fd/3 3< log", "not open for writing"),
        ("shader.wgsl -o /dev/fd/3 3>&-", "not open for writing"),
    ] {
        run_script(&directory, &format!("\"$0\" {arguments}")).assert_failure(2, expected);
        assert_eq!([directory.text("source"), directory.text("log")], [VALID, "older"]);
    }
}

#[test]
fn a_descriptor_is_written_at_its_offset() {
    let directory = TestDirectory::with_shader(VALID);
    symlink("/dev/fd/3", directory.path("link")).unwrap();
    symlink("/dev/fd", directory.path("descriptors")).unwrap();
    let json = directory.run("shader.wgsl --reflect -").text();
    let mut paths = vec!["/dev/fd/3", "link", "descriptors/3", "/dev/stderr", "/dev/./stdout"];
    if cfg!(target_os = "linux") {
        paths.extend(["/proc/self/fd/3", "/proc/thread-self/fd/3"]);
    }
    for path in paths {
        for (operator, prefix) in [(">", ""), (">>", "older\n")] {
            directory.write("log", "older\n");
            let commands = format!("echo before; \"$0\" shader.wgsl --reflect {path}; echo after");
            run_script(&directory, &format!("({commands}) 3{operator} log 1>&3 2>&3"))
                .assert_success();
            assert_eq!(directory.text("log"), format!("{prefix}before\n{json}after\n"), "{path}");
        }
    }
    let piped = run_script(&directory, "\"$0\" shader.wgsl -o /dev/fd/3 3>&1");
    assert_eq!(decode_words(&piped.stdout), compile_with_library(VALID));
}

#[cfg(target_os = "linux")]
#[test]
fn the_descriptor_of_the_parent_process_is_appended_to() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("log", "older\n");
    let script = "exec 3>> log; \"$0\" shader.wgsl --reflect /proc/$$/fd/3; echo after >&3";
    run_script(&directory, script).assert_success();
    let json = directory.run("shader.wgsl --reflect -").text();
    assert_eq!(directory.text("log"), format!("older\n{json}after\n"));
}

#[test]
fn a_replaced_file_keeps_its_mode() {
    let directory = TestDirectory::with_shader(VALID);
    let path = directory.path("shader.spv");
    for mode in [0o600, 0o640, 0o666, 0o755] {
        directory.write("shader.spv", "older");
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        directory.run("shader.wgsl -o shader.spv").assert_success();
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
        assert_eq!(directory.read_words("shader.spv"), compile_with_library(VALID));
    }
}

#[test]
fn a_read_only_file_is_an_error_and_no_other_output_is_written() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("shader.json", "older");
    fs::set_permissions(directory.path("shader.json"), Permissions::from_mode(0o444)).unwrap();
    for output in ["shader.spv", "-"] {
        let run = directory.run(&format!("shader.wgsl -o {output} --reflect shader.json"));
        run.assert_failure(2, "cannot write `shader.json`: the file is read-only");
        assert!(run.stdout.is_empty());
    }
    assert_eq!(directory.text("shader.json"), "older");
    assert_eq!(directory.list_files(), ["shader.json", "shader.wgsl"]);
}
