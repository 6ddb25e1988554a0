//! Standard input and output, and pipes.

use crate::{INVALID, RunResult, TestDirectory, VALID, compile_with_library, decode_words};
use std::fs::File;

#[test]
fn a_dash_is_standard_input_or_output() {
    let run = |source, arguments| {
        let directory = TestDirectory::with_shader(source);
        RunResult::from_command(
            directory
                .create_command(arguments)
                .stdin(File::open(directory.path("shader.wgsl")).unwrap()),
        )
    };
    assert_eq!(decode_words(&run(VALID, "- -o -").stdout), compile_with_library(VALID));
    assert!(run(VALID, "- --reflect -").text().contains("\"name\": \"main\""));
    assert!(run(VALID, "- -o - --emit c").text().contains(" stdin_spv["));
    run(INVALID, "- --check").assert_failure(1, "--> <stdin>:2:18");
    run(VALID, "- --include - --check").assert_failure(2, "only once");
    run(VALID, "- -o - --reflect -").assert_failure(2, "another output has the same destination");
}

/// Creates a pipe whose read end is closed.
fn create_closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let directory = TestDirectory::with_shader(VALID);
    // Exceeds the pipe's capacity, so the write fails even if another test's child process briefly
    // inherits the read end.
    directory.write("long.wgsl", format!("{VALID}//{}", "-".repeat(1 << 21)));
    let run = RunResult::from_command(
        directory.create_command("long.wgsl -g -o -").stdout(create_closed_pipe()),
    );
    assert_eq!((run.status, &*run.stderr), (2, ""));
    for arguments in ["--help", "--version", "--completions bash"] {
        let run = RunResult::from_command(
            directory.create_command(arguments).stdout(create_closed_pipe()),
        );
        assert!(matches!(run.status, 0 | 2) && run.stderr.is_empty(), "{run:?}");
    }

    directory.write("bad.wgsl", INVALID);
    let run = RunResult::from_command(
        directory.create_command("bad.wgsl shader.wgsl -o out").stderr(create_closed_pipe()),
    );
    assert_eq!(
        (run.status, directory.read_words("out/shader.spv")),
        (1, compile_with_library(VALID))
    );
}

#[cfg(unix)]
#[test]
fn a_named_pipe_is_written_and_not_replaced() {
    let directory = TestDirectory::with_shader(VALID);
    directory.create_fifos("pipe");
    let path = directory.path("pipe");
    let reader = std::thread::spawn(|| std::fs::read(path).unwrap());
    directory.run("shader.wgsl -o pipe").assert_success();
    assert!(!directory.path("pipe").is_file());
    assert_eq!(decode_words(&reader.join().unwrap()), compile_with_library(VALID));
}

#[test]
fn the_file_behind_standard_output_is_not_replaced() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("log", "older\n");
    let log = File::options().append(true).open(directory.path("log")).unwrap();
    RunResult::from_command(
        directory.create_command("shader.wgsl -o /dev/stdout --emit spvasm").stdout(log),
    )
    .assert_success();
    assert!(directory.text("log").starts_with("older\n; SPIR-V"));
}
