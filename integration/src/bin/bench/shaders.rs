//! The time to create shader modules, and modules with their compute pipelines.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use integration::Compiler;

use crate::open_gpu;
use crate::report::compare_compilers;

pub struct ShaderSet {
    name: &'static str,
    shaders: Vec<Shader>,
}

struct Shader {
    label: String,
    source: String,
}

pub fn load_vello_shaders() -> ShaderSet {
    macro_rules! list_shaders {
        ($($name:ident)*) => { [$(&vello_shaders::SHADERS.$name),*] };
    }
    // Those that `vello::Renderer::new` loads.
    let shaders = list_shaders!(
        pathtag_reduce pathtag_reduce2 pathtag_scan1 pathtag_scan_small pathtag_scan_large
        bbox_clear flatten draw_reduce draw_leaf clip_reduce clip_leaf binning tile_alloc
        path_count_setup path_count backdrop_dyn coarse path_tiling_setup path_tiling
        fine_area fine_msaa8 fine_msaa16
    );
    let shaders = shaders.map(|shader| Shader {
        label: shader.name.to_string(),
        source: shader.wgsl.code.to_string(),
    });
    ShaderSet { name: "vello", shaders: shaders.into() }
}

pub fn load_directory(directory: &Path) -> Result<ShaderSet> {
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(directory).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "wgsl") {
            let source = std::fs::read_to_string(&path)?;
            shaders.push(Shader { label: path.display().to_string(), source });
        }
    }
    ensure!(!shaders.is_empty(), "{} has no .wgsl file", directory.display());
    Ok(ShaderSet { name: "directory", shaders })
}

impl Shader {
    fn create_module(&self, device: &wgpu::Device) -> wgpu::ShaderModule {
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(&self.label),
            source: wgpu::ShaderSource::Wgsl(self.source.as_str().into()),
        })
    }

    fn create_pipeline(&self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&self.label),
            layout: None,
            module: &self.create_module(device),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }
}

pub fn time_modules(set: &ShaderSet, round_count: u32) -> Result<()> {
    time_creation("create_shader_module", set, round_count, Shader::create_module)
}

pub fn time_pipelines(set: &ShaderSet, round_count: u32) -> Result<()> {
    time_creation("module and compute pipeline", set, round_count, Shader::create_pipeline)
}

/// Times `create` over the shaders of `set` for which it succeeds with both compilers.
fn time_creation<T>(
    operation: &str,
    set: &ShaderSet,
    round_count: u32,
    create: fn(&Shader, &wgpu::Device) -> T,
) -> Result<()> {
    let [stock, wgslc] = [open_gpu(Compiler::Stock)?, open_gpu(Compiler::Wgslc)?];
    let mut shaders = Vec::new();
    for shader in &set.shaders {
        let find_error = |device: &wgpu::Device| {
            let outer_scope = device.push_error_scope(wgpu::ErrorFilter::Internal);
            let inner_scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
            create(shader, device);
            pollster::block_on(inner_scope.pop()).or(pollster::block_on(outer_scope.pop()))
        };
        if find_error(&stock.device).is_some() {
            continue;
        }
        let count_fallbacks =
            || wgslc::wgpu::get_statistics(&wgslc.device).map(|counts| counts.fallback_pipelines);
        let fallback_count = count_fallbacks();
        match find_error(&wgslc.device) {
            Some(error) => eprintln!("only stock wgpu accepts {}: {error}", shader.label),
            None if count_fallbacks() != fallback_count => {
                eprintln!("wgslc did not compile {}", shader.label)
            }
            None => shaders.push(shader),
        }
    }

    let name =
        format!("{operation}, {} ({} of {} shaders)", set.name, shaders.len(), set.shaders.len());
    if shaders.is_empty() {
        println!("{name}");
        return Ok(());
    }
    compare_compilers([&name], round_count, |compiler| {
        // A new device has an empty in-memory shader cache.
        let gpu = open_gpu(compiler)?;
        let start = Instant::now();
        // Dropped after the measurement.
        let _objects: Vec<T> = shaders.iter().map(|shader| create(shader, &gpu.device)).collect();
        Ok([start.elapsed()])
    })
}
