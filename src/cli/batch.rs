//! Compiles several inputs on a thread pool, and prints their reports in input order.

use crate::failure::Failure;
use crate::job::{Job, JobContext};
use crate::progress::ProgressBar;
use crate::report::{Printer, Report};
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// The main thread's stack size, so that a batch accepts the same shaders as a single job.
const STACK_BYTES: usize = 8 << 20;

/// The time before the progress bar appears, and its maximum refresh interval.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

pub fn run_batch(
    jobs: &[Job],
    context: &JobContext,
    thread_count: Option<NonZeroUsize>,
    printer: &mut Printer,
) -> Result<(), Failure> {
    #[cfg(unix)]
    crate::signals::spawn_signal_thread().map_err(report_spawn_error)?;
    let thread_count = thread_count.or_else(|| std::thread::available_parallelism().ok());
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count.map_or(1, usize::from).min(jobs.len()))
        .stack_size(STACK_BYTES)
        .build()
        .map_err(report_spawn_error)?;
    pool.in_place_scope_fifo(|scope| {
        let (sender, reports) = mpsc::channel();
        for (index, job) in jobs.iter().enumerate() {
            let sender = sender.clone();
            scope.spawn_fifo(move |_| _ = sender.send((index, job.run(context))));
        }
        drop(sender);
        print_in_order(&reports, jobs.len(), printer);
    });
    Ok(())
}

fn report_spawn_error(error: impl std::fmt::Display) -> Failure {
    Failure::from_usage_error(format!("cannot start threads: {error}"))
}

/// Prints each report as soon as all earlier reports have arrived.
fn print_in_order(reports: &Receiver<(usize, Report)>, job_count: usize, printer: &mut Printer) {
    let start = Instant::now();
    let mut bar = ProgressBar::default();
    let (mut pending, mut printed_count) = (BTreeMap::new(), 0);
    loop {
        match reports.recv_timeout(PROGRESS_DELAY) {
            Ok((index, report)) => _ = pending.insert(index, report),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        while let Some(report) = pending.remove(&printed_count) {
            printed_count += 1;
            if !report.is_empty() {
                bar.clear();
            }
            printer.print(report);
        }
        if printer.is_human_readable() && start.elapsed() >= PROGRESS_DELAY {
            bar.show(printed_count + pending.len(), job_count);
        }
    }
    bar.clear();
}
