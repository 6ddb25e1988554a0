//! Timing. Noise only adds time, so each result is the minimum of its samples.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// A sample repeats its function for at least this long.
const MIN_SAMPLE_DURATION: Duration = Duration::from_micros(500);

/// A time for each compiler: wgslc is the candidate, and naga the baseline.
#[derive(Clone, Copy)]
pub struct TimingPair {
    pub candidate: f64,
    pub baseline: f64,
}

impl TimingPair {
    /// The identity of `update_min`.
    pub const INFINITY: Self = Self { candidate: f64::INFINITY, baseline: f64::INFINITY };

    pub fn update_min(&mut self, other: Self) {
        *self = Self {
            candidate: self.candidate.min(other.candidate),
            baseline: self.baseline.min(other.baseline),
        };
    }

    /// The baseline's time divided by the candidate's.
    pub fn speedup(self) -> f64 {
        self.baseline / self.candidate
    }
}

/// Alternates the order by `round`, since the first function warms the caches for the second.
pub fn measure_pair<A, B>(
    round: u32,
    candidate: impl FnMut() -> A,
    baseline: impl FnMut() -> B,
) -> TimingPair {
    if round.is_multiple_of(2) {
        let candidate = measure_min_time(candidate);
        TimingPair { candidate, baseline: measure_min_time(baseline) }
    } else {
        let baseline = measure_min_time(baseline);
        TimingPair { baseline, candidate: measure_min_time(candidate) }
    }
}

/// Returns the minimum time of several runs of `function` in seconds, including dropping its
/// result.
pub fn measure_min_time<T>(mut function: impl FnMut() -> T) -> f64 {
    // The first run has cold caches, so even a slow compiler runs twice.
    const MIN_RUN_COUNT: usize = 2;
    let start = Instant::now();
    let (mut previous, mut min_time) = (start, Duration::MAX);
    for run in 1.. {
        drop(black_box(function()));
        let now = Instant::now();
        min_time = min_time.min(now - previous);
        previous = now;
        if run >= MIN_RUN_COUNT && now - start >= MIN_SAMPLE_DURATION {
            break;
        }
    }
    min_time.as_secs_f64()
}

pub fn compute_geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let logarithms: Vec<f64> = values.into_iter().map(f64::ln).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}
