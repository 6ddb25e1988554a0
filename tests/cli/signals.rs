//! A signal terminates the process and leaves no temporary file.

use crate::{RunResult, TestDirectory, VALID, compile_with_library};
use nix::sys::signal::Signal;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

/// A preloaded `write` that sends `$SIGNAL` to the process while a temporary file is open.
const INTERPOSER: &str = "
    #include <signal.h>
    #include <stdlib.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    ssize_t write(int descriptor, const void *bytes, size_t count) {
        if (descriptor > 2) {
            kill(getpid(), atoi(getenv(\"SIGNAL\")));
            usleep(20000);
        }
        return syscall(SYS_write, descriptor, bytes, count);
    }";

fn create_directory_with_interposer() -> TestDirectory {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("interposer.c", INTERPOSER);
    RunResult::from_command(
        &mut directory.create_program_command("cc", "-shared -fPIC interposer.c -o interposer.so"),
    )
    .assert_success();
    directory
}

fn inject_signal(directory: &TestDirectory, mut command: Command, signal: Signal) -> Command {
    command.env("LD_PRELOAD", directory.path("interposer.so"));
    command.env("SIGNAL", (signal as i32).to_string());
    command
}

fn assert_no_temporary_file(directory: &TestDirectory) {
    let files = directory.list_files();
    assert!(!files.iter().any(|name| name.contains(".tmp")), "{files:?}");
}

#[test]
fn a_signal_during_a_write_leaves_no_temporary_file() {
    let directory = create_directory_with_interposer();
    directory.create_fifos("pipe");
    // Nothing opens the other end of the pipe, so only the signal can end those runs.
    for arguments in [
        "shader.wgsl -o out/ --emit spv,c",
        "shader.wgsl pipe -j 2 -o out/",
        "shader.wgsl -o out/ --reflect pipe",
    ] {
        for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
            // The test runner may itself have been started with these signals ignored.
            let mut command = directory.create_program_command("env", "--default-signal");
            command.arg(env!("CARGO_BIN_EXE_wgslc")).args(arguments.split(' '));
            let status = inject_signal(&directory, command, signal).status().unwrap();
            assert_eq!(status.signal(), Some(signal as i32), "{arguments}: {status}");
            assert_no_temporary_file(&directory);
        }
    }
    assert_eq!(directory.read_words("out/shader.spv"), compile_with_library(VALID));
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let directory = create_directory_with_interposer();
    directory.write("second.wgsl", VALID);
    for inputs in ["shader.wgsl", "shader.wgsl second.wgsl"] {
        let mut command = directory.create_program_command("env", "--ignore-signal=HUP");
        command.args([env!("CARGO_BIN_EXE_wgslc"), "-j1", "-oout/"]).args(inputs.split(' '));
        RunResult::from_command(&mut inject_signal(&directory, command, Signal::SIGHUP))
            .assert_success();
    }
    assert_eq!(directory.read_words("out/second.spv"), compile_with_library(VALID));
}

#[test]
fn the_file_size_limit_leaves_the_old_output() {
    let directory = TestDirectory::with_shader(VALID);
    directory.write("shader.spv", "older");
    let script = "ulimit -c 0; ulimit -f 0; exec \"$0\" shader.wgsl -o shader.spv";
    let mut command = directory.create_program_command("sh", "-c");
    assert!(
        !command.args([script, env!("CARGO_BIN_EXE_wgslc")]).output().unwrap().status.success()
    );
    assert_eq!(directory.text("shader.spv"), "older");
    assert_no_temporary_file(&directory);
}
