//! Benchmarks the code that wgslc generates against naga's, on a Vulkan device.
//!
//! The binary needs only a Vulkan loader and a driver, so it can be copied to another machine.

mod benchmark;
mod builds;
mod kernels;
mod passes;
mod report;
mod timer;
mod workload;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use testkit::gpu::get_gpu;

use crate::benchmark::Benchmark;
use crate::builds::Build;
use crate::kernels::{KERNELS, Kernel};
use crate::timer::Timer;

/// Every module is unique, so a driver's disk cache would only add write time.
const NO_DISK_CACHES: [(&str, &str); 2] =
    [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];

/// The workload's side length on a software driver, and on hardware.
const SOFTWARE_SIDE_LENGTH: u32 = 256;
const HARDWARE_SIDE_LENGTH: u32 = 2048;

/// Times pipeline creation and execution for wgslc's code, safe and unchecked, and for naga's.
#[derive(Parser)]
#[command(
    bin_name = "cargo xtask bench-kernels",
    after_help = "WGSLC_GPU=NAME chooses the system's Vulkan device whose name contains NAME."
)]
struct Arguments {
    /// Use only the kernels whose name contains this
    filter: Option<String>,
    /// Run only these builds, and naga's
    #[arg(long, value_delimiter = ',')]
    builds: Vec<Build>,
    /// Start no further round that would end after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 100)]
    time_limit: u64,
    /// The maximum number of pipelines per build and kernel; each result is the median over them
    #[arg(long, default_value_t = 12, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

fn main() -> Result<()> {
    let Arguments { filter, builds: selected_builds, time_limit, rounds } = Arguments::parse();
    let start = Instant::now();
    let mut builds = Build::value_variants().to_vec();
    if !selected_builds.is_empty() {
        builds.retain(|build| *build == Build::Naga || selected_builds.contains(build));
    }
    let filter = filter.unwrap_or_default();
    let kernels: Vec<&Kernel> =
        KERNELS.iter().filter(|kernel| kernel.name.contains(&filter)).collect();
    let names = KERNELS.iter().map(|kernel| kernel.name).collect::<Vec<_>>().join(", ");
    ensure!(!kernels.is_empty(), "no kernel's name contains {filter:?}; the kernels are {names}");

    for (name, value) in NO_DISK_CACHES {
        // SAFETY: there is no other thread yet.
        #[expect(unsafe_code, reason = "drivers are configured through the environment")]
        unsafe {
            std::env::set_var(name, value);
        }
    }
    let timer = Timer::for_device();
    let side_length = if matches!(timer, Timer::ProcessCpuTime) {
        SOFTWARE_SIDE_LENGTH
    } else {
        HARDWARE_SIDE_LENGTH
    };
    println!("device: {}", get_gpu().description());
    println!("clock: {}", timer.description());
    println!("workload: {side_length} x {side_length} elements");
    println!("wrapper's device features: {}", builds::list_wrapper_features()?.join(", "));

    let benchmarks = kernels.into_iter().map(|kernel| Benchmark::new(kernel, side_length, &timer));
    let mut benchmarks = benchmarks.collect::<Result<Vec<_>>>()?;
    // Interleaving limits a burst of noise to one round of each kernel.
    for round_count in 1..=rounds {
        let round_start = Instant::now();
        benchmarks.iter_mut().try_for_each(|benchmark| benchmark.run_round(&builds, &timer))?;
        // Rotates the order, since the first build runs with cold caches on an idle device.
        builds.rotate_left(1);
        let next_end = start.elapsed() + round_start.elapsed();
        if round_count == rounds || next_end > Duration::from_secs(time_limit) {
            println!("rounds: {round_count}, in {:.0} s", start.elapsed().as_secs_f64());
            break;
        }
    }
    report::print_report(&benchmarks, &builds);
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use crate::benchmark::Benchmark;
    use crate::builds::Build;
    use crate::kernels::{Comparison, KERNELS, MIN_SIDE_LENGTH};
    use crate::timer::Timer;

    #[test]
    fn wgslc_builds_are_valid_and_match_naga() -> anyhow::Result<()> {
        // Also on a software driver, so that the timestamp queries are tested.
        let timer = Timer::for_hardware();
        for kernel in KERNELS {
            let mut builds = Vec::new();
            for &build in Build::value_variants() {
                if let Some(options) = build.get_options(kernel)? {
                    testkit::spirv::assert_valid(&wgslc::compile(kernel.source, &options)?.words);
                    builds.push(build);
                }
            }
            Benchmark::new(kernel, MIN_SIDE_LENGTH, &timer)?.run_round(&builds, &timer)?;
        }
        Ok(())
    }

    #[test]
    fn comparison_finds_the_first_mismatch() {
        let expected = [1f32, 2.].map(f32::to_bits);
        let find_mismatch = |comparison: Comparison, actual: [f32; 2]| {
            comparison.find_mismatch(&actual.map(f32::to_bits), &expected)
        };
        assert_eq!(find_mismatch(Comparison::Exact, [1., 2.]), None);
        assert_eq!(find_mismatch(Comparison::Exact, [1., 2.00001]), Some(1));
        assert_eq!(find_mismatch(Comparison::Approximate, [1., 2.00001]), None);
        assert_eq!(find_mismatch(Comparison::Approximate, [1., 2.001]), Some(1));
        assert_eq!(find_mismatch(Comparison::Approximate, [f32::NAN, 2.]), Some(0));
    }
}
