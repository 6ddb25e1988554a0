//! vello's start-up, from the creation of the instance to the end of the first frame.
//!
//! Each sample is a new process, since drivers keep compiled shaders in memory.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use integration::{Compiler, Gpu, build_vello_scene, render_vello_scene};

use crate::report::compare_compilers;

/// These disable the disk caches of Mesa and of NVIDIA's driver.
pub const DISABLE_CACHE_VARIABLES: [(&str, &str); 2] =
    [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];
const CACHE_DIRECTORY_VARIABLES: [&str; 2] =
    ["MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"];

pub fn time_first_frame(round_count: u32) -> Result<()> {
    let names = [
        "vello's first frame, empty driver cache",
        "  of which Renderer::new",
        "vello's first frame, populated driver cache",
        "  of which Renderer::new",
    ];
    compare_compilers(names, round_count, |compiler| {
        let cache_directory = tempfile::tempdir()?;
        let [cold_total, cold_renderer] = run_child(compiler, cache_directory.path())?;
        let [warm_total, warm_renderer] = run_child(compiler, cache_directory.path())?;
        Ok([cold_total, cold_renderer, warm_total, warm_renderer])
    })
}

fn run_child(compiler: Compiler, cache_directory: &Path) -> Result<[Duration; 2]> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["--first-frame-sample", &format!("{compiler:?}").to_lowercase()]);
    for (name, _) in DISABLE_CACHE_VARIABLES {
        command.env_remove(name);
    }
    command.envs(CACHE_DIRECTORY_VARIABLES.map(|name| (name, cache_directory)));
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the sample of {compiler:?} failed ({})", output.status);
    let text = String::from_utf8(output.stdout)?;
    let (total, renderer) = text.trim().split_once(' ').context("expected two durations")?;
    Ok([total.parse()?, renderer.parse()?].map(Duration::from_nanos))
}

/// Prints the total time and the time of `Renderer::new`, in nanoseconds.
pub fn print_sample(compiler: Compiler) -> Result<()> {
    let scene = build_vello_scene();
    let start = Instant::now();
    let gpu = Gpu::open(compiler, wgpu::InstanceFlags::default(), |_| Default::default())?;
    let renderer_start = Instant::now();
    let mut renderer = vello::Renderer::new(&gpu.device, Default::default())?;
    let renderer_time = renderer_start.elapsed();
    render_vello_scene(&gpu, &mut renderer, &scene, vello::AaConfig::Area)?;
    gpu.wait_until_idle()?;
    println!("{} {}", start.elapsed().as_nanos(), renderer_time.as_nanos());
    Ok(())
}
