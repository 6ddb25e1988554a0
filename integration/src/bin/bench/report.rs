//! Interleaved sampling, and the table of medians.

use std::time::Duration;

use anyhow::Result;
use integration::Compiler;

pub fn print_header(adapter: &wgpu::AdapterInfo) {
    println!("{}, {}", adapter.name, adapter.driver_info);
    println!("{:<60}  stock ms  wgslc ms speed-up     cost  cost of minima", "");
}

/// Calls `take_sample` for each compiler in each round, and prints a row for each of `names`.
/// A sample has one duration for each name.
pub fn compare_compilers<const N: usize>(
    names: [&str; N],
    round_count: u32,
    mut take_sample: impl FnMut(Compiler) -> Result<[Duration; N]>,
) -> Result<()> {
    let mut samples = [Vec::new(), Vec::new()];
    let mut order = [Compiler::Stock, Compiler::Wgslc];
    for _ in 0..round_count {
        for compiler in order {
            samples[compiler as usize].push(take_sample(compiler)?);
        }
        order.reverse();
    }
    for (index, name) in names.into_iter().enumerate() {
        let [(stock_min, stock), (wgslc_min, wgslc)] = samples.each_ref().map(|samples| {
            let mut times: Vec<Duration> = samples.iter().map(|sample| sample[index]).collect();
            times.sort();
            (times[0], times[times.len() / 2].as_secs_f64() * 1e3)
        });
        let (speedup, cost) = (stock / wgslc, wgslc / stock);
        let min_cost = wgslc_min.div_duration_f64(stock_min);
        println!(
            "{name:<60}{stock:>10.2}{wgslc:>10.2}{speedup:>8.2}x{cost:>8.2}x{min_cost:>15.2}x"
        );
    }
    Ok(())
}
