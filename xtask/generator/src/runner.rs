//! Differential comparison of a worker's results with the interpreter's, with retries after a
//! driver crash.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::failure::{Failure, FailureKind};
use crate::interpreter::{Execution, Feature, run_program};
use crate::test_case::TestCase;
use crate::worker::{BufferContents, Compiler, Worker, WorkerConfig};

pub struct Runner {
    workers: Vec<Worker>,
}

#[derive(Debug)]
pub struct Report {
    /// The result of the last attempt. It is an error if the driver crashed in every attempt.
    pub result: Result<(), Failure>,
    /// One element for each attempt in which the driver crashed or timed out.
    pub driver_crashes: Vec<Failure>,
    /// The features that the program executed in the interpreter.
    pub features: BTreeSet<Feature>,
}

impl Runner {
    /// A program runs under `configs[0]`, and after each driver crash under the next configuration.
    pub fn new(configs: &[WorkerConfig], timeout: Duration) -> Self {
        assert!(!configs.is_empty(), "`configs` must not be empty");
        Self {
            workers: configs.iter().map(|config| Worker::new(config.clone(), timeout)).collect(),
        }
    }

    pub fn describe_device(&mut self) -> Result<String, Failure> {
        self.workers[0].describe_device()
    }

    /// Compiles, validates and dispatches `test_case`, and compares the writable buffers.
    pub fn check_case(&mut self, test_case: &TestCase, compiler: Compiler) -> Report {
        let mut report =
            Report { result: Ok(()), driver_crashes: Vec::new(), features: BTreeSet::new() };
        let executions =
            test_case.inputs.iter().map(|inputs| run_program(&test_case.program, inputs));
        let executions = match executions.collect::<Result<Vec<_>, _>>() {
            Ok(executions) => executions,
            Err(error) => {
                report.result = Err(Failure::new(FailureKind::Interpreter, format!("{error:?}")));
                return report;
            }
        };
        report.features.extend(executions.iter().flat_map(|execution| &execution.features));
        for worker in &mut self.workers {
            let job = test_case.to_job(compiler, worker.config.preloads_buffers);
            report.result =
                worker.run_job(&job).and_then(|outputs| compare_outputs(&outputs, &executions));
            match &report.result {
                Err(failure) if failure.kind.is_driver_crash() => {
                    report.driver_crashes.push(failure.clone());
                }
                Ok(()) | Err(_) => break,
            }
        }
        report
    }
}

fn compare_outputs(outputs: &[BufferContents], executions: &[Execution]) -> Result<(), Failure> {
    assert_eq!(outputs.len(), executions.len(), "the worker must run every dispatch");
    for (buffers, execution) in outputs.iter().zip(executions) {
        assert_eq!(buffers.len(), execution.outputs.len(), "the worker must read every output");
        for (actual, (name, expected)) in buffers.iter().zip(&execution.outputs) {
            let is_equal = actual.len() == expected.len()
                && expected.iter().zip(actual).all(|(word, &bits)| word.matches_bits(bits));
            if !is_equal {
                let expected: Vec<u32> = expected.iter().map(|word| word.bits).collect();
                let message = format!("{name} is {actual:?}, expected {expected:?}");
                return Err(Failure::new(FailureKind::WrongResult, message));
            }
        }
    }
    Ok(())
}
