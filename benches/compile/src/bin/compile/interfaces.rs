//! Times each library API, and naga's equivalent where it has one.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use bench_compile::baseline;
use bench_compile::timing::{TimingPair, compute_geometric_mean, measure_pair};
use wgslc::{Features, Module, Options, Renderer};

use crate::benchmark::Benchmark;

/// Appended to a shader, so that the whole shader is checked before the error is reported.
const INVALID_FUNCTION: &str = "\nfn has_an_error() -> f32 { return vec2(1.0) + misspelt; }\n";

/// Takes one sample. If naga has no equivalent API, the baseline is a default compilation.
type Interface = fn(&Benchmark, u32) -> TimingPair;

const INTERFACES: [(&str, Interface); 10] = [
    ("compile", |benchmark, round| {
        measure_against_naga_compile(benchmark, round, || {
            compile_shader(benchmark, &benchmark.candidate.options)
        })
    }),
    ("Module::parse", |benchmark, round| {
        measure_pair(
            round,
            || Module::parse_with(get_source(benchmark), &get_features(benchmark)),
            || baseline::Module::parse(get_source(benchmark)),
        )
    }),
    ("Module::compile", |benchmark, round| {
        let (candidate, baseline) = (&benchmark.candidate, &benchmark.baseline);
        measure_pair(
            round,
            || candidate.module.compile(&candidate.options),
            || baseline.module.compile(&baseline.settings),
        )
    }),
    ("compile, and read reflection", |benchmark, round| {
        measure_against_naga_compile(benchmark, round, || {
            compile_shader(benchmark, &benchmark.candidate.options).reflection.resources.len()
        })
    }),
    ("compile with debug lines", |benchmark, round| {
        let options = Options { debug_lines: true, ..benchmark.candidate.options.clone() };
        measure_against_naga_debug(benchmark, round, &options)
    }),
    ("compile with debug information", |benchmark, round| {
        let options = Options { debug_info: true, ..benchmark.candidate.options.clone() };
        measure_against_naga_debug(benchmark, round, &options)
    }),
    ("parse, and write Rust types", |benchmark, round| {
        measure_against_naga_compile(benchmark, round, || {
            Module::parse_with(get_source(benchmark), &get_features(benchmark))
                .and_then(|module| module.host_types(&benchmark.candidate.options))
                .expect("the first compilation succeeded")
                .to_rust()
        })
    }),
    ("compile to SPIR-V text", |benchmark, round| {
        measure_against_naga_compile(benchmark, round, || {
            wgslc::disassemble(&compile_shader(benchmark, &benchmark.candidate.options).words)
        })
    }),
    ("parse and compile from C", |benchmark, round| {
        measure_against_naga_compile(benchmark, round, || compile_with_c_api(benchmark))
    }),
    ("render a shader's error", |benchmark, round| {
        let source = format!("{}{INVALID_FUNCTION}", benchmark.shader.source);
        let candidate = || {
            let error = Module::parse_with(&source, &get_features(benchmark))
                .expect_err("the source is invalid");
            Renderer::new("shader.wgsl", &source).render(error.diagnostics())
        };
        measure_pair(round, candidate, || baseline::render_error(&source))
    }),
];

pub fn print_report(benchmarks: &[Benchmark], rounds: u32) {
    let mut by_size: Vec<_> = benchmarks.iter().collect();
    by_size.sort_by_key(|benchmark| benchmark.shader.source.len());
    let tenth = by_size.len().div_ceil(10);
    println!("\n{:34}mean µs  against naga  smallest tenth  largest tenth  worst file", "API");
    for (title, interface) in INTERFACES {
        let mut times = vec![TimingPair::INFINITY; benchmarks.len()];
        for round in 0..rounds {
            for (time, benchmark) in times.iter_mut().zip(&by_size) {
                time.update_min(interface(benchmark, round));
            }
        }
        let time = compute_geometric_mean(times.iter().map(|timing| timing.candidate * 1e6));
        let [all, smallest, largest] = [&times[..], &times[..tenth], &times[times.len() - tenth..]]
            .map(|times| compute_geometric_mean(times.iter().map(|timing| timing.speedup())));
        let worst = times.iter().map(|timing| timing.speedup()).fold(f64::INFINITY, f64::min);
        println!("  {title:32}{time:7.1}{all:13.2}x{smallest:15.2}x{largest:14.2}x{worst:11.2}x");
    }
}

fn get_source<'a>(benchmark: &'a Benchmark) -> &'a str {
    black_box(&benchmark.shader.source)
}

fn compile_shader(benchmark: &Benchmark, options: &Options) -> wgslc::Output {
    wgslc::compile(get_source(benchmark), options).expect("the first compilation succeeded")
}

fn get_features(benchmark: &Benchmark) -> Features {
    Features::ALL.with_dialect(benchmark.shader.dialect)
}

fn measure_against_naga_compile<T>(
    benchmark: &Benchmark,
    round: u32,
    candidate: impl FnMut() -> T,
) -> TimingPair {
    measure_pair(round, candidate, || {
        baseline::Module::parse(get_source(benchmark))?.compile(&benchmark.baseline.settings)
    })
}

fn measure_against_naga_debug(benchmark: &Benchmark, round: u32, options: &Options) -> TimingPair {
    let settings = benchmark.baseline.settings.with_debug_info(&benchmark.shader.source);
    measure_pair(
        round,
        || compile_shader(benchmark, options),
        || baseline::Module::parse(get_source(benchmark))?.compile(&settings),
    )
}

#[expect(unsafe_code, reason = "calls the C interface")]
fn compile_with_c_api(benchmark: &Benchmark) {
    use wgslc_c::*;
    let text = get_source(benchmark);
    let file =
        WgslcFile { name: c"shader".as_ptr(), text: text.as_ptr().cast(), length: text.len() };
    let keys: Vec<_> = benchmark
        .candidate
        .options
        .overrides
        .iter()
        .map(|entry| format!("{}\0", entry.0))
        .collect();
    let overrides: Vec<_> = (keys.iter().zip(&benchmark.candidate.options.overrides))
        .map(|(key, &(_, value))| WgslcOverride { key: key.as_ptr().cast(), value })
        .collect();
    let dialect = format!("{}\0", benchmark.shader.dialect);
    let features =
        WgslcFeatures { names: &c"all".as_ptr(), count: 1, dialect: dialect.as_ptr().cast() };
    let (mut module, mut output) = (null_mut(), null_mut());
    // SAFETY: zeroed options are the default ones, and each pointer outlives its call.
    unsafe {
        let mut options: WgslcOptions = MaybeUninit::zeroed().assume_init();
        (options.overrides, options.override_count) = (overrides.as_ptr(), overrides.len());
        wgslc_parse_sized(&file, 1, &features, size_of_val(&features), &mut module, null_mut());
        wgslc_compile_sized(module, &options, size_of_val(&options), &mut output, null_mut());
        assert!(!output.is_null(), "the first compilation succeeded");
        wgslc_output_free(output);
        wgslc_module_free(module);
    }
}
