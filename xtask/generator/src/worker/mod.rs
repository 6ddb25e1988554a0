//! Process isolation: the compiler and the driver run in a worker process, so a crash or a hang
//! affects one program. The protocol is JSON Lines over the worker's standard input and output.

mod client;
mod server;

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

pub use client::{Worker, WorkerConfig};
pub use server::serve_jobs;

use crate::ast::Dialect;
use crate::failure::Failure;
use crate::options::CompileFlag;

/// The words of several buffers, in binding order.
pub type BufferContents = Vec<Vec<u32>>;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Compiler {
    Wgslc,
    Naga,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum BindingKind {
    Uniform,
    ReadOnlyStorage,
    Storage,
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub compiler: Compiler,
    pub dialect: Dialect,
    pub source: String,
    pub flags: Vec<CompileFlag>,
    pub overrides: Vec<(String, f64)>,
    pub bindings: Vec<BindingKind>,
    /// One element for each dispatch.
    pub inputs: Vec<BufferContents>,
}

// A worker sends its device's description at startup, and then these two responses for each job.
// The client attributes a crash to the compiler or to the driver by which one is missing.

/// If this is an error, no [`DispatchResponse`] follows.
type CompileResponse = Result<(), Failure>;

/// The writable buffers after each dispatch.
type DispatchResponse = Result<Vec<BufferContents>, Failure>;

fn send_message(stream: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    stream.write_all((serde_json::to_string(message)? + "\n").as_bytes())?;
    stream.flush()
}
