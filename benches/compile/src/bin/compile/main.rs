//! Benchmarks wgslc against naga, in one process, on a directory of shaders.

mod benchmark;
mod chart;
mod interfaces;
mod report;

use std::hint::black_box;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use bench_compile::{Selection, Shader, baseline, candidate, try_compile};
use clap::Parser;

use crate::benchmark::Benchmark;

/// Benchmarks wgslc against naga, from source to SPIR-V, on every shader that both compile.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// The number of passes over the files; each result is the minimum over all rounds
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Omit the per-file table
    #[arg(long)]
    summary: bool,
    /// Also time the other APIs: reflection, debug information, host types, text, C and diagnostics
    #[arg(long)]
    interfaces: bool,
    /// Plot each file's speed and size in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Only run wgslc, COUNT times on each file, for a profiler. All compilation happens inside
    /// `compile_repeatedly`; give callgrind `--toggle-collect='*compile_repeatedly*'`
    #[arg(long, value_name = "COUNT")]
    profile: Option<u32>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let shaders = arguments.selection.load_shaders()?;
    if let Some(count) = arguments.profile {
        return run_profile(&shaders, count);
    }

    let mut benchmarks = Vec::new();
    let mut rejections = Vec::new();
    for shader in &shaders {
        let candidate = try_compile(|| candidate::CompiledShader::new(shader));
        // naga runs even if wgslc failed, so that the list of rejections is complete.
        let baseline = try_compile(|| match &candidate {
            Ok(candidate) => baseline::CompiledShader::matching(&shader.source, candidate),
            Err(_) => baseline::CompiledShader::new(&shader.source, &[]),
        });
        match (candidate, baseline) {
            (Ok(candidate), Ok(baseline)) => {
                benchmarks.push(Benchmark::new(shader, candidate, baseline))
            }
            (candidate, baseline) => {
                for (compiler, reason) in [("wgslc", candidate.err()), ("naga", baseline.err())] {
                    let name = &shader.name;
                    rejections.extend(
                        reason.map(|reason| format!("{compiler} rejects {name}: {reason}")),
                    );
                }
            }
        }
    }
    // Interleaving limits a burst of noise to one round of each file.
    for round in 0..arguments.rounds {
        benchmarks.iter_mut().for_each(|benchmark| benchmark.run_round(round));
    }

    if !arguments.summary {
        report::print_file_table(&benchmarks);
    }
    rejections.sort();
    rejections.iter().for_each(|rejection| println!("{rejection}"));
    ensure!(!benchmarks.is_empty(), "no file is compiled by both");
    report::print_summary(&benchmarks, shaders.len());
    if arguments.interfaces {
        interfaces::print_report(&benchmarks, arguments.rounds);
    }
    arguments.chart.map_or(Ok(()), |path| chart::draw_chart(&benchmarks, &path))
}

fn run_profile(shaders: &[Shader], count: u32) -> Result<()> {
    let (mut file_count, mut byte_count) = (0, 0);
    for shader @ Shader { name, source, .. } in shaders {
        match try_compile(|| candidate::CompiledShader::new(shader)) {
            Ok(compiled) => {
                compile_repeatedly(source, &compiled.options, count);
                file_count += 1;
                byte_count += source.len();
            }
            Err(reason) => println!("wgslc rejects {name}: {reason}"),
        }
    }
    ensure!(file_count > 0, "no file compiles");
    println!("compiled {file_count} files of {byte_count} bytes in total, {count} times each");
    Ok(())
}

#[inline(never)]
fn compile_repeatedly(source: &str, options: &wgslc::Options, count: u32) {
    for _ in 0..count {
        drop(black_box(wgslc::compile(black_box(source), options)));
    }
}
