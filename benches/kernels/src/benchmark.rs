//! Checks and times the builds of one kernel.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use crate::builds::Build;
use crate::kernels::{Kernel, MIN_SIDE_LENGTH};
use crate::timer::Timer;
use crate::workload::{Pipeline, Workload};

/// A sample repeats its workload for about this long, which amortizes the submission overhead.
const SAMPLE_SECONDS: f64 = 0.01;

/// How many times each pipeline's workload is timed.
const SAMPLES_PER_ROUND: usize = 6;

/// Times in seconds. Samples with the same index were taken together.
#[derive(Default)]
pub struct Samples(BTreeMap<Build, Vec<f64>>);

pub struct Benchmark {
    pub kernel: &'static Kernel,
    pub creation: Samples,
    pub execution: Samples,
    min_workload: Workload,
    workload: Workload,
    repeat_count: u32,
    /// naga's output, until the other builds have been compared with it.
    expected_output: Option<Vec<u32>>,
}

impl Benchmark {
    pub fn new(kernel: &'static Kernel, side_length: u32, timer: &Timer) -> Result<Self> {
        let [min_workload, workload] =
            [MIN_SIDE_LENGTH, side_length].map(|side_length| kernel.create_workload(side_length));
        let pipeline = Build::Naga.create_pipeline(kernel, &workload)?;
        // These runs are also the warm-up, so no build pays for a resource's first use.
        min_workload.run_passes(&pipeline, 1, None);
        let output = workload.compute_output(&pipeline);
        ensure!(output.iter().any(|&word| word != 0), "{} outputs only zeroes", kernel.name);
        let repeat_count =
            (SAMPLE_SECONDS / timer.time_workload(&workload, &pipeline, 1)).ceil() as u32;
        let (creation, execution) = Default::default();
        let expected_output = Some(output);
        Ok(Self {
            kernel,
            creation,
            execution,
            min_workload,
            workload,
            repeat_count,
            expected_output,
        })
    }

    /// Creates a new pipeline of each build, and times their workloads in turn. The first round
    /// fails unless every build's output agrees with naga's.
    pub fn run_round(&mut self, builds: &[Build], timer: &Timer) -> Result<()> {
        let expected_output = self.expected_output.take();
        let mut pipelines = Vec::new();
        for &build in builds {
            let (pipeline, time) = timer.time_host(|| {
                // lavapipe defers code generation until the first use.
                build
                    .create_pipeline(self.kernel, &self.workload)
                    .inspect(|pipeline| self.min_workload.run_passes(pipeline, 1, None))
            });
            let pipeline = pipeline?;
            if let Some(expected) = &expected_output {
                self.check_output(build, &pipeline, expected)?;
            }
            self.creation.add(build, time);
            pipelines.push((build, pipeline));
        }
        for _ in 0..SAMPLES_PER_ROUND {
            for (build, pipeline) in &pipelines {
                self.execution
                    .add(*build, timer.time_workload(&self.workload, pipeline, self.repeat_count));
            }
            pipelines.reverse();
        }
        Ok(())
    }

    fn check_output(&self, build: Build, pipeline: &Pipeline, expected: &[u32]) -> Result<()> {
        let actual = self.workload.compute_output(pipeline);
        if let Some(index) = self.kernel.comparison.find_mismatch(&actual, expected) {
            bail!(
                "word {index} of {} is {:#x} in the {} build, and {:#x} in naga's",
                self.kernel.name,
                actual[index],
                build.get_name(),
                expected[index],
            );
        }
        Ok(())
    }
}

impl Samples {
    fn add(&mut self, build: Build, time: f64) {
        self.0.entry(build).or_default().push(time);
    }

    pub fn compute_median_time(&self, build: Build) -> f64 {
        compute_median(self.0[&build].clone())
    }

    /// Returns the median ratio of `build`'s time to `baseline`'s. Pairing samples cancels
    /// clock-speed drift.
    pub fn compute_ratio(&self, build: Build, baseline: Build) -> f64 {
        let pairs = self.0[&build].iter().zip(&self.0[&baseline]);
        compute_median(pairs.map(|(time, baseline_time)| time / baseline_time).collect())
    }
}

fn compute_median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2].midpoint(values[(values.len() - 1) / 2])
}
