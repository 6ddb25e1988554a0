//! Supervision of one worker process: lazy start, a timeout, and a restart after a crash.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::{CompileResponse, DispatchResponse, Job, send_message};
use crate::failure::{Failure, FailureKind};

/// Separate from the job timeout, which may be shorter than the time to load the driver.
const STARTUP_TIMEOUT: Duration = Duration::from_secs(120);

/// The command that starts a worker, and the form in which it gets programs.
#[derive(Clone)]
pub struct WorkerConfig {
    /// Identifies the configuration in crash reports.
    pub name: String,
    pub executable: PathBuf,
    pub arguments: Vec<OsString>,
    pub environment: Vec<(&'static str, &'static str)>,
    /// Whether each program first loads from every buffer; see `generate/preload.rs`.
    pub preloads_buffers: bool,
}

impl WorkerConfig {
    /// Configurations in which lavapipe generates different machine code, in the order to try.
    /// `executable` is this package's binary.
    pub fn for_lavapipe(executable: &Path) -> Vec<Self> {
        let settings = [("nopt", "128", false), ("", "256", false), ("nopt", "128", true)];
        let create_config = |(performance_flags, vector_width, preloads_buffers)| Self {
            name: format!(
                "GALLIVM_PERF={performance_flags} LP_NATIVE_VECTOR_WIDTH={vector_width}{}",
                if preloads_buffers { " and preloaded buffers" } else { "" }
            ),
            preloads_buffers,
            executable: executable.to_owned(),
            arguments: vec!["--worker".into()],
            // A program runs in one invocation, so nearly all its cost is pipeline creation and
            // the backtraces that a debug build of wgpu captures.
            environment: vec![
                ("GALLIVM_PERF", performance_flags),
                ("LP_NATIVE_VECTOR_WIDTH", vector_width),
                ("LP_NUM_THREADS", "0"),
                ("MESA_SHADER_CACHE_DISABLE", "true"),
                ("RUST_LIB_BACKTRACE", "0"),
            ],
        };
        settings.map(create_config).into()
    }
}

pub struct Worker {
    pub config: WorkerConfig,
    timeout: Duration,
    process: Option<WorkerProcess>,
}

impl Worker {
    pub fn new(config: WorkerConfig, timeout: Duration) -> Self {
        Self { config, timeout, process: None }
    }

    pub fn describe_device(&mut self) -> Result<String, Failure> {
        Ok(self.ensure_started()?.device_description.clone())
    }

    pub fn run_job(&mut self, job: &Job) -> DispatchResponse {
        use FailureKind::{CompilerCrash, CompilerTimeout, DriverCrash, DriverTimeout};
        // A write fails only if the worker has exited, which the next read reports with its status.
        _ = send_message(&mut self.ensure_started()?.stdin, job);
        self.receive_response::<CompileResponse>(CompilerCrash, CompilerTimeout)??;
        self.receive_response::<DispatchResponse>(DriverCrash, DriverTimeout)?
    }

    fn ensure_started(&mut self) -> Result<&mut WorkerProcess, Failure> {
        let process = self.process.take().map_or_else(|| WorkerProcess::start(&self.config), Ok);
        let process = process.map_err(|error| {
            let message = format!("cannot start {}: {error}", self.config.executable.display());
            Failure::new(FailureKind::WorkerStartup, message)
        })?;
        Ok(self.process.insert(process))
    }

    /// On an error, terminates the process so that the next job starts a new one.
    fn receive_response<T: DeserializeOwned>(
        &mut self,
        crash_kind: FailureKind,
        timeout_kind: FailureKind,
    ) -> Result<T, Failure> {
        let mut process = self.process.take().expect("a job was sent to the process");
        let response = process.receive_message(self.timeout).map_err(|error| {
            let is_timeout = error.kind() == io::ErrorKind::TimedOut;
            let kind = if is_timeout { timeout_kind } else { crash_kind };
            Failure::new(kind, format!("{error}, with {}", self.config.name))
        })?;
        self.process = Some(process);
        Ok(response)
    }
}

struct WorkerProcess {
    child: Child,
    stdin: ChildStdin,
    /// A thread forwards the lines, since a pipe has no read timeout.
    stdout_lines: Receiver<io::Result<String>>,
    device_description: String,
}

impl WorkerProcess {
    fn start(config: &WorkerConfig) -> io::Result<Self> {
        let mut child = Command::new(&config.executable)
            .args(&config.arguments)
            .envs(config.environment.iter().copied())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let stdin = child.stdin.take().expect("standard input is piped");
        let stdout = BufReader::new(child.stdout.take().expect("standard output is piped"));
        let (sender, stdout_lines) = mpsc::channel();
        std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line)));
        let mut process = Self { child, stdin, stdout_lines, device_description: String::new() };
        process.device_description = process.receive_message(STARTUP_TIMEOUT)?;
        Ok(process)
    }

    fn receive_message<T: DeserializeOwned>(&mut self, timeout: Duration) -> io::Result<T> {
        match self.stdout_lines.recv_timeout(timeout) {
            Ok(line) => Ok(serde_json::from_str(&line?)?),
            Err(RecvTimeoutError::Timeout) => {
                let message = format!("the worker did not respond within {timeout:?}");
                Err(io::Error::new(io::ErrorKind::TimedOut, message))
            }
            Err(RecvTimeoutError::Disconnected) => {
                Err(io::Error::other(format!("the worker exited ({})", self.child.wait()?)))
            }
        }
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
