//! Prints the results.

use bench_compile::candidate::PHASES;
use bench_compile::timing::{self, TimingPair};
use spirv::Op;

use crate::benchmark::Benchmark;

const MICROSECONDS_PER_SECOND: f64 = 1e6;

/// Prints a row for each file, in descending order of speedup.
pub fn print_file_table(benchmarks: &[Benchmark]) {
    let mut benchmarks: Vec<&Benchmark> = benchmarks.iter().collect();
    benchmarks.sort_by(|a, b| b.end_to_end.speedup().total_cmp(&a.end_to_end.speedup()));
    println!("   bytes   wgslc µs    naga µs   speed  pipeline   words      -O  file");
    for benchmark in benchmarks {
        println!(
            "{:8} {:10.1} {:10.1} {:6.2}x {:8.2}x {:6.2}x {:6.2}x  {}",
            benchmark.shader.source.len(),
            benchmark.end_to_end.candidate * MICROSECONDS_PER_SECOND,
            benchmark.end_to_end.baseline * MICROSECONDS_PER_SECOND,
            benchmark.end_to_end.speedup(),
            benchmark.pipeline.speedup(),
            compute_size_ratio(benchmark),
            compute_optimized_size_ratio(benchmark),
            benchmark.shader.name,
        );
    }
    println!();
}

pub fn print_summary(benchmarks: &[Benchmark], file_count: usize) {
    println!("\n{} of {file_count} files are compiled by both", benchmarks.len());
    println!("{:34}geometric mean   worst file", "against naga");
    let print_row = |title: &str, ratio: fn(&Benchmark) -> f64, to_sort_key: fn(f64) -> f64| {
        let worst = benchmarks
            .iter()
            .max_by(|a, b| to_sort_key(ratio(a)).total_cmp(&to_sort_key(ratio(b))));
        let worst = worst.expect("`benchmarks` is not empty");
        let mean = compute_geometric_mean(benchmarks, ratio);
        println!("  {title:32}{mean:13.2}x   {:.2}x {}", ratio(worst), worst.shader.name);
    };
    print_row("speed, source to words", |benchmark| benchmark.end_to_end.speedup(), f64::recip);
    print_row(
        "speed, parsed module to words",
        |benchmark| benchmark.pipeline.speedup(),
        f64::recip,
    );
    print_row(
        "speed with -O",
        |benchmark| benchmark.end_to_end.baseline / benchmark.optimized,
        f64::recip,
    );
    print_row("words, names stripped", compute_size_ratio, f64::abs);
    print_row("words with -O", compute_optimized_size_ratio, f64::abs);

    let throughput = |time: fn(TimingPair) -> f64| {
        compute_geometric_mean(benchmarks, |benchmark| {
            benchmark.shader.source.len() as f64 / time(benchmark.end_to_end)
        }) / 1e6
    };
    let (candidate, baseline) =
        (throughput(|timing| timing.candidate), throughput(|timing| timing.baseline));
    println!("MB/s of source, geometric mean: wgslc {candidate:.1}, naga {baseline:.1}");

    println!("wgslc by phase    all files, µs   mean share of a file");
    for (index, phase) in PHASES.iter().enumerate() {
        let total: f64 = benchmarks.iter().map(|benchmark| benchmark.phases[index]).sum();
        let share =
            |benchmark: &Benchmark| benchmark.phases[index] / benchmark.phases.iter().sum::<f64>();
        let share = benchmarks.iter().map(share).sum::<f64>() / benchmarks.len() as f64;
        println!("  {phase:14}{:15.1}{:22.1}%", total * MICROSECONDS_PER_SECOND, share * 100.0);
    }
}

fn compute_geometric_mean(benchmarks: &[Benchmark], metric: impl Fn(&Benchmark) -> f64) -> f64 {
    timing::compute_geometric_mean(benchmarks.iter().map(metric))
}

pub fn compute_size_ratio(benchmark: &Benchmark) -> f64 {
    count_stripped_words(&benchmark.candidate.words) as f64
        / count_stripped_words(&benchmark.baseline.words) as f64
}

pub fn compute_optimized_size_ratio(benchmark: &Benchmark) -> f64 {
    count_stripped_words(&benchmark.candidate.optimized.1) as f64
        / count_stripped_words(&benchmark.baseline.words) as f64
}

/// Counts the words outside debug instructions.
fn count_stripped_words(words: &[u32]) -> usize {
    use Op::{Line, MemberName, ModuleProcessed, Name, NoLine, Source, SourceContinued, String};
    let debug = testkit::spirv::iter_instructions(words).filter(|(opcode, _)| {
        [Name, MemberName, Source, SourceContinued, String, Line, NoLine, ModuleProcessed]
            .contains(opcode)
    });
    words.len() - debug.map(|(_, operands)| 1 + operands.len()).sum::<usize>()
}
