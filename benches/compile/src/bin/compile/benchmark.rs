//! The measurements of one shader.

use std::hint::black_box;

use bench_compile::candidate::{self, PHASES};
use bench_compile::timing::{TimingPair, measure_min_time, measure_pair};
use bench_compile::{Shader, baseline};

/// A shader that both compilers accept, and its minimum times so far, in seconds.
pub struct Benchmark<'a> {
    pub shader: &'a Shader,
    pub candidate: candidate::CompiledShader,
    pub baseline: baseline::CompiledShader,
    /// From source text to words.
    pub end_to_end: TimingPair,
    /// From a parsed and checked module to words.
    pub pipeline: TimingPair,
    /// From source text to words with `-O`, which has no equivalent in naga.
    pub optimized: f64,
    pub phases: [f64; PHASES.len()],
}

impl<'a> Benchmark<'a> {
    pub fn new(
        shader: &'a Shader,
        candidate: candidate::CompiledShader,
        baseline: baseline::CompiledShader,
    ) -> Self {
        let phases = [f64::INFINITY; PHASES.len()];
        Self {
            shader,
            candidate,
            baseline,
            end_to_end: TimingPair::INFINITY,
            pipeline: TimingPair::INFINITY,
            optimized: f64::INFINITY,
            phases,
        }
    }

    /// Takes one more sample of each metric. Each sample includes its allocations and
    /// deallocations.
    pub fn run_round(&mut self, round: u32) {
        let source = || black_box(self.shader.source.as_str());
        let Self { candidate, baseline, .. } = &*self;
        let end_to_end = measure_pair(
            round,
            || wgslc::compile(source(), &candidate.options),
            || baseline::Module::parse(source())?.compile(&baseline.settings),
        );
        let pipeline = measure_pair(
            round,
            || black_box(&candidate.module).compile(&candidate.options),
            || black_box(&baseline.module).compile(&baseline.settings),
        );
        let optimized = measure_min_time(|| wgslc::compile(source(), &candidate.optimized.0));
        let mut phases = self.phases;
        measure_min_time(|| {
            for (best, time) in phases.iter_mut().zip(candidate.time_phases(source())) {
                *best = best.min(time.as_secs_f64());
            }
        });
        self.phases = phases;
        self.optimized = self.optimized.min(optimized);
        self.end_to_end.update_min(end_to_end);
        self.pipeline.update_min(pipeline);
    }
}
