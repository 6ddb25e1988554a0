//! The `wgslc` binary.

#![forbid(unsafe_code)]

mod aliases;
mod args;
mod array;
mod batch;
mod depfile;
mod destination;
mod failure;
mod format;
mod input;
mod job;
mod options;
mod output;
mod panics;
mod plan;
mod prerequisites;
mod progress;
mod report;
#[cfg(unix)]
mod signals;
mod switches;
mod values;
mod wesl;

/// Other platforms have no signal masks.
#[cfg(not(unix))]
mod signals {
    pub fn defer_termination<T>(operation: impl FnOnce() -> T) -> T {
        operation()
    }
}

use args::Args;
use clap::{CommandFactory, Parser};
use failure::{Failure, Status};
use report::Printer;
use std::process::ExitCode;

fn main() -> ExitCode {
    panics::install_hook();
    let args = Args::parse();
    let mut printer = Printer::new(&args.messages);
    if let Err(failure) = wgslc::catch_panic(|| run_command(&args, &mut printer)) {
        printer.print(args.messages.format_failure(&failure));
    }
    printer.status().into()
}

fn run_command(args: &Args, printer: &mut Printer) -> Result<(), Failure> {
    if let Some(shell) = args.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Args::command(), "wgslc", &mut script);
        return output::write_outputs(&[(
            &destination::Destination::stdout(),
            output::Contents::Text(script),
        )]);
    }
    let plan = plan::Plan::new(args)?;
    let context = job::JobContext::new(args, &plan)?;
    match &plan.jobs[..] {
        [job] => printer.print(job.run(&context)),
        jobs => {
            context.check_imports_of_batch()?;
            batch::run_batch(jobs, &context, args.jobs, printer)?;
            if printer.status() == Status::Success {
                output::write_outputs(context.format_depfile()?.as_slice())?;
            }
        }
    }
    // The process is about to exit, so freeing the parsed packages would only take time.
    std::mem::forget(plan);
    Ok(())
}
