//! The worker's request loop: compiles, validates and dispatches each job.

use std::io;

use testkit::gpu::{Buffer, Shader, bytemuck, get_gpu};
use testkit::{panics, spirv};
use wgslc::{Features, Module, Options};

use super::{
    BindingKind, BufferContents, CompileResponse, Compiler, DispatchResponse, Job, send_message,
};
use crate::ast::Dialect;
use crate::failure::{Failure, FailureKind};

/// Runs the jobs on standard input until it is closed.
pub fn serve_jobs() -> io::Result<()> {
    let stdout = &mut io::stdout();
    send_message(stdout, &get_gpu().description())?;
    panics::install_capture_hook();
    for line in io::stdin().lines() {
        let job: Job = serde_json::from_str(&line?)?;
        match catch_panic(|| compile_job(&job)).flatten() {
            Ok(shader) => {
                send_message(stdout, &CompileResponse::Ok(()))?;
                let response: DispatchResponse = catch_panic(|| dispatch_job(&job, shader));
                send_message(stdout, &response)?;
            }
            Err(failure) => send_message(stdout, &CompileResponse::Err(failure))?,
        }
    }
    Ok(())
}

fn catch_panic<T>(function: impl FnOnce() -> T) -> Result<T, Failure> {
    panics::catch_panic(function).map_err(|message| Failure::new(FailureKind::Panic, message))
}

fn compile_job(job: &Job) -> Result<Shader, Failure> {
    if let Compiler::Naga = job.compiler {
        return Ok(Shader::compile_with_naga(&job.source));
    }
    let mut options = Options { overrides: job.overrides.clone(), ..Options::default() };
    job.flags.iter().for_each(|flag| flag.apply_to(&mut options));
    let features = Features::ALL.with_dialect(match job.dialect {
        Dialect::Webgpu => wgslc::Dialect::Webgpu,
        Dialect::Wgpu => wgslc::Dialect::Wgpu,
    });
    let output = Module::parse_with(&job.source, &features)
        .and_then(|module| module.compile(&options))
        .map_err(|error| Failure::new(FailureKind::CompileError, error))?;
    Shader::try_from_words(spirv::get_min_environment(&output.words), output.words)
        .map_err(|error| Failure::new(FailureKind::InvalidModule, error))
}

fn dispatch_job(job: &Job, mut shader: Shader) -> Vec<BufferContents> {
    let buffers: Vec<_> =
        job.inputs[0].iter().map(|words| Buffer::zeroed::<u32>(words.len())).collect();
    for (binding, (buffer, kind)) in (0..).zip(buffers.iter().zip(&job.bindings)) {
        let resource = match kind {
            BindingKind::Uniform => buffer.as_uniform(),
            BindingKind::ReadOnlyStorage => buffer.as_read_only_storage(),
            BindingKind::Storage => buffer.as_storage(),
        };
        shader = shader.bind(0, binding, resource);
    }
    let kernel = shader.create_kernel();
    let run_dispatch = |inputs: &BufferContents| {
        for (buffer, words) in buffers.iter().zip(inputs) {
            get_gpu().queue.write_buffer(&buffer.raw, 0, bytemuck::cast_slice(words));
        }
        kernel.dispatch([1, 1, 1]);
        let bindings = buffers.iter().zip(&job.bindings);
        let outputs = bindings.filter(|(_, kind)| **kind == BindingKind::Storage);
        outputs.map(|(buffer, _)| buffer.read()).collect()
    };
    job.inputs.iter().map(run_dispatch).collect()
}
