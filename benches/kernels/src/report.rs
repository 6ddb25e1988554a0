//! Prints the results.

use bench_compile::timing::compute_geometric_mean;

use crate::benchmark::{Benchmark, Samples};
use crate::builds::Build;

/// `builds` are those that ran.
pub fn print_report(benchmarks: &[Benchmark], builds: &[Build]) {
    let select_columns = |columns: &[(Build, Build)]| -> Vec<_> {
        let has_samples = |&(build, baseline): &(Build, Build)| {
            builds.contains(&build) && builds.contains(&baseline)
        };
        columns.iter().copied().filter(has_samples).collect()
    };
    let safe_builds = Build::SAFETY_PAIRS.map(|(safe, _)| safe).into_iter().chain([Build::Control]);
    let over_naga =
        select_columns(&safe_builds.map(|build| (build, Build::Naga)).collect::<Vec<_>>());
    let over_unchecked = select_columns(&Build::SAFETY_PAIRS);

    let title = "Time from WGSL to a pipeline, over naga's";
    print_table(title, benchmarks, &over_naga, |benchmark| &benchmark.creation);
    let title = "Execution time, over naga's";
    print_table(title, benchmarks, &over_naga, |benchmark| &benchmark.execution);
    let title = "Execution time, safe over unchecked";
    print_table(title, benchmarks, &over_unchecked, |benchmark| &benchmark.execution);

    println!("\nLower is better. The control is naga again: its distance from 1 is the noise.");
    for Benchmark { kernel, .. } in benchmarks {
        if kernel.needs_zeroing && !over_unchecked.is_empty() {
            println!("{} needs workgroup zeroing, so its unchecked builds keep it.", kernel.name);
        }
    }
    if cfg!(debug_assertions) {
        println!(
            "This is a debug build, so the times to a pipeline include unoptimized compilers."
        );
    }
}

/// Each of `columns` is a build and its baseline. The first baseline's time is printed too.
fn print_table(
    title: &str,
    benchmarks: &[Benchmark],
    columns: &[(Build, Build)],
    get_samples: impl Fn(&Benchmark) -> &Samples,
) {
    let Some(&(_, first_baseline)) = columns.first() else { return };
    let print_row = |name: &str, time: &str, format_cell: &dyn Fn(Build, Build) -> String| {
        print!("{name:<14}{time:>24}");
        for &(build, baseline) in columns {
            print!("{:>11}", format_cell(build, baseline));
        }
        println!();
    };
    println!("\n{title}");
    let time_heading = format!("{}, ms", first_baseline.get_name());
    print_row("kernel", &time_heading, &|build, _| build.get_name());
    for benchmark in benchmarks {
        let samples = get_samples(benchmark);
        let time = format!("{:.3}", samples.compute_median_time(first_baseline) * 1e3);
        print_row(benchmark.kernel.name, &time, &|build, baseline| {
            format!("{:.3}", samples.compute_ratio(build, baseline))
        });
    }
    print_row("geometric mean", "", &|build, baseline| {
        let ratios = benchmarks
            .iter()
            .map(|benchmark| get_samples(benchmark).compute_ratio(build, baseline));
        format!("{:.3}", compute_geometric_mean(ratios))
    });
}
