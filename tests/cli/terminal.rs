//! Behavior on a terminal, tested through a pseudo-terminal.

use crate::{INVALID, RunResult, TestDirectory, VALID};
use rustix::pty::{self, OpenptFlags};
use std::fs::File;
use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// Converts a deadlock into a test failure.
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// A process whose standard output and error are a pseudo-terminal.
struct TerminalSession {
    child: Child,
    chunks: Receiver<Vec<u8>>,
    output: String,
}

impl TerminalSession {
    fn spawn(mut command: Command) -> Self {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
        let name = pty::ptsname(&master, []).unwrap().into_string().unwrap();
        let open_slave = || File::options().write(true).open(&name).unwrap();
        let child =
            command.env("TERM", "xterm").stdout(open_slave()).stderr(open_slave()).spawn().unwrap();
        let (sender, chunks) = mpsc::channel();
        std::thread::spawn(move || {
            let (mut master, mut buffer) = (File::from(master), [0; 4096]);
            while let Ok(count @ 1..) = master.read(&mut buffer) {
                _ = sender.send(buffer[..count].to_vec());
            }
        });
        Self { child, chunks, output: String::new() }
    }

    /// Reads one chunk of output. Returns false once the terminal is closed.
    fn read_chunk(&mut self) -> bool {
        let chunk = self.chunks.recv_timeout(TIMEOUT);
        chunk.map(|bytes| self.output += &String::from_utf8_lossy(&bytes)).is_ok()
    }

    /// Returns the exit status and all output.
    fn wait_for_exit(mut self) -> (i32, String) {
        while self.read_chunk() {}
        (self.child.wait().unwrap().code().unwrap(), self.output)
    }
}

#[test]
fn binary_output_is_rejected_and_text_is_allowed() {
    let directory = TestDirectory::with_shader(VALID);
    for arguments in ["shader.wgsl -o - --reflect a.json", "shader.wgsl -o /dev/stderr"] {
        let (status, output) =
            TerminalSession::spawn(directory.create_command(arguments)).wait_for_exit();
        assert!(
            status == 2 && output.contains("--emit spvasm") && !output.contains('\0'),
            "{output}"
        );
    }
    assert_eq!(directory.list_files(), ["shader.wgsl"]);
    let (status, output) =
        TerminalSession::spawn(directory.create_command("shader.wgsl -o - --emit spvasm"))
            .wait_for_exit();
    assert!(status == 0 && output.contains("OpEntryPoint"), "{output}");
}

#[test]
fn diagnostics_have_color_unless_disabled() {
    let directory = TestDirectory::with_shader(INVALID);
    let has_color = |command| TerminalSession::spawn(command).wait_for_exit().1.contains('\x1b');
    assert!(has_color(directory.create_command("shader.wgsl --check")));
    assert!(!has_color(directory.create_command("shader.wgsl --check --color never")));
    let mut no_color_command = directory.create_command("shader.wgsl --check");
    no_color_command.env("NO_COLOR", "1");
    assert!(!has_color(no_color_command));
}

#[test]
fn slow_batch_shows_a_progress_bar_only_on_a_terminal() {
    let directory = TestDirectory::with_shader(VALID);
    directory.create_fifos("slow.wgsl slower.wgsl");
    let mut piped = directory.create_command("shader.wgsl slower.wgsl --check");
    let piped = piped.stderr(Stdio::piped()).spawn().unwrap();

    let mut session = TerminalSession::spawn(
        directory.create_command("shader.wgsl slow.wgsl --check --color never"),
    );
    while !session.output.contains("] 1/2") && session.read_chunk() {}
    directory.write("slow.wgsl", INVALID);
    directory.write("slower.wgsl", VALID);
    let (status, output) = session.wait_for_exit();
    RunResult::from(piped.wait_with_output().unwrap()).assert_success();

    const CLEAR_LINE: &str = "\r\x1b[2K";
    assert!(status == 1 && output.contains("] 1/2"), "{output:?}");
    assert!(
        output.contains(&format!("{CLEAR_LINE}error")) && output.ends_with(CLEAR_LINE),
        "{output:?}"
    );
}
