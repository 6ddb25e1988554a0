//! Times the wrapper beside stock wgpu. `README.md` describes the method.

mod draws;
mod first_frame;
mod report;
mod shaders;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{Parser, ValueEnum};
use integration::{Compiler, Gpu};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Benchmark {
    Modules,
    Pipelines,
    FirstFrame,
    Draws,
}

/// Times wgslc's wgpu wrapper beside stock wgpu. `WGSLC_GPU=NAME` selects the device.
#[derive(Parser)]
struct Arguments {
    /// A directory of .wgsl files, to time in addition to vello's shaders
    directory: Option<PathBuf>,
    /// Run only these benchmarks
    #[arg(long, value_delimiter = ',')]
    only: Vec<Benchmark>,
    /// The number of samples for each compiler [default: depends on the benchmark]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Take one sample of the first frame, as a child process of that benchmark
    #[arg(long, hide = true)]
    first_frame_sample: Option<Compiler>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if arguments.first_frame_sample.is_none() {
        for (name, value) in first_frame::DISABLE_CACHE_VARIABLES {
            // SAFETY: no other thread exists yet.
            unsafe { std::env::set_var(name, value) };
        }
    }
    let _loader = testkit::driver::load_vulkan().map_err(|reason| anyhow!(reason))?;
    if let Some(compiler) = arguments.first_frame_sample {
        return first_frame::print_sample(compiler);
    }

    let is_selected = |benchmark| arguments.only.is_empty() || arguments.only.contains(&benchmark);
    let get_round_count = |default| arguments.rounds.unwrap_or(default);
    let mut shader_sets = vec![shaders::load_vello_shaders()];
    if let Some(directory) = &arguments.directory {
        shader_sets.push(shaders::load_directory(directory)?);
    }

    report::print_header(&open_gpu(Compiler::Stock)?.device.adapter_info());
    for set in shader_sets.iter().filter(|_| is_selected(Benchmark::Modules)) {
        shaders::time_modules(set, get_round_count(21))?;
    }
    for set in shader_sets.iter().filter(|_| is_selected(Benchmark::Pipelines)) {
        shaders::time_pipelines(set, get_round_count(5))?;
    }
    if is_selected(Benchmark::FirstFrame) {
        first_frame::time_first_frame(get_round_count(7))?;
    }
    if is_selected(Benchmark::Draws) {
        draws::time_draws(get_round_count(201))?;
    }
    Ok(())
}

/// Opens a device with every stable feature and the highest limits, so that most shaders are valid.
fn open_gpu(compiler: Compiler) -> Result<Gpu> {
    // In a release build, the default flags do not load the validation layer.
    Gpu::open(compiler, wgpu::InstanceFlags::default(), |adapter| {
        let excluded_features =
            wgpu::Features::all_experimental_mask() | wgpu::Features::MAPPABLE_PRIMARY_BUFFERS;
        wgpu::DeviceDescriptor {
            required_features: adapter.features() - excluded_features,
            required_limits: adapter.limits(),
            ..Default::default()
        }
    })
}
