//! Measures how time and peak memory scale with input size. The allocator counts allocations, so
//! these times are comparable only with each other.

use std::hint::black_box;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use bench_compile::{Selection, baseline, candidate, try_compile};
use clap::Parser;
use peak_alloc::PeakAlloc;
use testkit::stress::{EXTREME_SHADERS, SCALABLE_PACKAGES, SCALABLE_SHADERS, run_on_small_stack};
use wgslc::wesl::{MemoryResolver, Packages};
use wgslc::{Features, Options, Output, SpirvVersion};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const SIZES: [usize; 2] = [2_000, 20_000];
const ROUNDS: usize = 11;
const MAX_REPORTED_SHADERS: usize = 10;
const MEBIBYTE: f64 = (1 << 20) as f64;

/// Measures time and peak memory on generated shaders, on a 512 KiB stack. Given a directory,
/// compares peak memory with naga's on its largest shaders instead.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench-scale")]
struct Arguments {
    /// A directory to search recursively for .wgsl files
    directory: Option<PathBuf>,
    /// Compile with the optimizer
    #[arg(short = 'O', long)]
    optimize: bool,
    /// Compile overrides to specialization constants
    #[arg(long)]
    specialization_constants: bool,
    /// Write SPIR-V 1.4, where an entry point lists every variable that it uses
    #[arg(long)]
    spirv_1_4: bool,
    /// Compile only the extreme shaders, which aborts if one overflows the stack
    #[arg(long)]
    extreme: bool,
    /// Compile only this scalable shader, once, and print the time in ms and the memory in MiB
    #[arg(long, value_name = "NAME", requires = "item_count")]
    shape: Option<String>,
    /// The size parameter of the shader that `--shape` selects
    #[arg(long = "items", value_name = "COUNT")]
    item_count: Option<usize>,
}

fn main() -> Result<()> {
    let Arguments {
        directory,
        optimize,
        specialization_constants,
        spirv_1_4,
        extreme,
        shape,
        item_count,
    } = Arguments::parse();
    let version = if spirv_1_4 { SpirvVersion::V1_4 } else { SpirvVersion::default() };
    let options = Options { optimize, specialization_constants, version, ..Options::default() };
    if let Some(directory) = directory {
        return compare_memory_with_naga(&Selection { directory, filter: None });
    }
    if let Some((name, item_count)) = shape.zip(item_count) {
        let Measurement { time, memory, result } = measure_shape(&name, item_count, &options)?;
        result.map_err(anyhow::Error::msg)?;
        println!("{time} {memory}");
        return Ok(());
    }
    if !extreme {
        report_scaling()?;
    }
    report_extreme_shaders(&options);
    Ok(())
}

struct Measurement {
    /// In milliseconds.
    time: f64,
    /// In MiB.
    memory: f64,
    /// The number of words, or the first error.
    result: Result<usize, String>,
}

fn measure_shape(name: &str, item_count: usize, options: &Options) -> Result<Measurement> {
    if let Some(shape) = SCALABLE_SHADERS.iter().find(|shader| shader.name == name) {
        let source = (shape.generate)(item_count);
        return Ok(measure_compilation(options, || wgslc::compile(&source, options)));
    }
    let shape = SCALABLE_PACKAGES.iter().find(|package| package.name == name);
    let modules = (shape.context("unknown shader name")?.generate)(item_count);
    let mut packages = Packages::new();
    packages.add_package("app", MemoryResolver::from_iter(modules))?;
    Ok(measure_compilation(options, || {
        let module = packages.link("app::main", &["ON"], &Features::ALL)?;
        black_box(module.to_wgsl()?);
        module.compile(options)
    }))
}

/// Calls `compile` once and reads the reflection, as an application would.
fn measure_compilation(
    options: &Options,
    compile: impl Fn() -> Result<Output, wgslc::Error> + Sync,
) -> Measurement {
    let summarize = |result: Result<Output, wgslc::Error>| match result {
        Ok(output) => {
            black_box(&*output.reflection);
            Ok(output.words.len())
        }
        Err(error) => Err(error.diagnostics()[0].message.clone()),
    };
    run_on_small_stack(|| {
        // Warm-up, to page in the compiler's code.
        _ = summarize(wgslc::compile(&(SCALABLE_SHADERS[0].generate)(1), options));
        let (start, mut result) = (Instant::now(), Ok(0));
        let memory = measure_peak_memory(|| result = summarize(compile()));
        Measurement { time: start.elapsed().as_secs_f64() * 1e3, memory, result }
    })
}

/// Returns the peak heap usage of `function`, in MiB.
fn measure_peak_memory<T>(function: impl FnOnce() -> T) -> f64 {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    drop(function());
    (HEAP.peak_usage() - before) as f64 / MEBIBYTE
}

/// Each sample runs in a new process. Within one process the allocator would reuse the small size's
/// pages and unmap the large size's, so that only the large size incurred page faults.
fn report_scaling() -> Result<()> {
    let [small_count, large_count] = SIZES;
    println!(
        "{:30} ms at {small_count} and {large_count}    MiB at {small_count} and {large_count}",
        "scalable shaders"
    );
    let shader_names = SCALABLE_SHADERS.iter().map(|shader| shader.name);
    for name in shader_names.chain(SCALABLE_PACKAGES.iter().map(|package| package.name)) {
        let (mut times, mut memory) = ([f64::INFINITY; 2], [0.0; 2]);
        for (size_index, item_count) in (0..ROUNDS).flat_map(|_| SIZES.iter().enumerate()) {
            let mut command = Command::new(std::env::current_exe()?);
            command.args(["--shape", name, "--items", &item_count.to_string()]);
            let output =
                command.args(std::env::args_os().skip(1)).stderr(Stdio::inherit()).output()?;
            let stdout = String::from_utf8(output.stdout)?;
            let (time, peak) = stdout.trim().split_once(' ').context("a sample failed")?;
            (times[size_index], memory[size_index]) =
                (times[size_index].min(time.parse()?), peak.parse()?);
        }
        let columns =
            |[small, large]: [f64; 2]| format!("{small:7.2} {large:7.2} {:5.1}x", large / small);
        println!("  {name:28}{}   {}", columns(times), columns(memory));
    }
    Ok(())
}

fn report_extreme_shaders(options: &Options) {
    println!("\n{:50}      ms     MiB", "extreme shaders");
    for shape in EXTREME_SHADERS {
        let source = (shape.generate)();
        let Measurement { time, memory, result } =
            measure_compilation(options, || wgslc::compile(&source, options));
        let result = result.map_or_else(|error| error, |words| format!("{words} words"));
        println!("  {:48}{time:8.1}{memory:8.1}  {result:.70}", shape.name);
    }
}

fn compare_memory_with_naga(selection: &Selection) -> Result<()> {
    let mut shaders = selection.load_shaders()?;
    shaders.sort_by_key(|shader| std::cmp::Reverse(shader.source.len()));
    println!("   bytes  wgslc MiB  naga MiB   ratio  file");
    let rows = shaders.iter().filter_map(|shader| {
        let (name, source) = (&shader.name, &shader.source);
        let compiled = try_compile(|| candidate::CompiledShader::new(shader)).ok()?;
        let settings =
            try_compile(|| baseline::CompiledShader::matching(source, &compiled)).ok()?.settings;
        let options = compiled.options;
        let candidate = measure_peak_memory(|| wgslc::compile(source, &options));
        let baseline = measure_peak_memory(|| baseline::Module::parse(source)?.compile(&settings));
        Some(format!(
            "{:8} {candidate:10.2} {baseline:9.2} {:6.2}x  {name}",
            source.len(),
            candidate / baseline
        ))
    });
    rows.take(MAX_REPORTED_SHADERS).for_each(|row| println!("{row}"));
    Ok(())
}
