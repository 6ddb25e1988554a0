//! The compiler configurations that are compared.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result};
use clap::ValueEnum;
use testkit::gpu::{get_gpu, wgpu};
use wgslc::{Device, Options, Safety};

use crate::kernels::Kernel;
use crate::workload::{Pipeline, Stage, Workload};

/// A compiler with its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Build {
    /// The baseline, which always runs: wgpu compiles the WGSL, with its own options for the device
    Naga,
    /// wgslc with default options, which assume no device feature
    Default,
    /// The same, with `--safety none`
    DefaultUnchecked,
    /// wgslc with the options that its wgpu wrapper selects for the device
    Wrapper,
    /// The same, with `--safety none`
    WrapperUnchecked,
    /// The wrapper's options, with `-O`
    Optimized,
    /// The same, with `--safety none`
    OptimizedUnchecked,
    /// naga again, timed separately. The distance of its ratio from 1 measures noise
    Control,
}

impl Build {
    /// Each safe build of wgslc, with its unchecked counterpart.
    pub const SAFETY_PAIRS: [(Self, Self); 3] = [
        (Self::Default, Self::DefaultUnchecked),
        (Self::Wrapper, Self::WrapperUnchecked),
        (Self::Optimized, Self::OptimizedUnchecked),
    ];

    pub fn get_name(self) -> String {
        self.to_possible_value().expect("no build is skipped").get_name().to_owned()
    }

    /// Returns wgslc's options, or `None` for a build that wgpu compiles with naga.
    pub fn get_options(self, kernel: &Kernel) -> Result<Option<Options>> {
        let mut options = match self {
            Self::Naga | Self::Control => return Ok(None),
            Self::Default | Self::DefaultUnchecked => Options::default(),
            Self::Wrapper | Self::WrapperUnchecked => query_wrapper_options()?,
            Self::Optimized | Self::OptimizedUnchecked => {
                Options { optimize: true, ..query_wrapper_options()? }
            }
        };
        if Self::SAFETY_PAIRS.iter().any(|&(_, unchecked)| unchecked == self) {
            options.safety = Safety { workgroup_zeroing: kernel.needs_zeroing, ..Safety::NONE };
        }
        Ok(Some(options))
    }

    /// Compiles `kernel` with a random salt, so that no driver cache can contain its pipeline.
    pub fn create_pipeline(self, kernel: &Kernel, workload: &Workload) -> Result<Pipeline> {
        // With the highest and lowest bits set, every salt needs the same multiply instruction.
        let salt = f64::from(RandomState::new().hash_one(()) as u32 | 0x8000_0001);
        let options = self.get_options(kernel)?;
        workload.create_pipeline(kernel.source, &[("salt", salt)], |source, constants| {
            let Some(options) = &options else {
                let source = wgpu::ShaderSource::Wgsl(source.into());
                let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
                let module = get_gpu().device.create_shader_module(descriptor);
                return Ok(Stage { module, constants: constants.to_vec() });
            };
            let overrides = constants.iter().map(|&(name, value)| (name.into(), value)).collect();
            let output = wgslc::compile(source, &Options { overrides, ..options.clone() })?;
            Ok(Stage { module: create_passthrough_module(&output.words), constants: Vec::new() })
        })
    }
}

fn query_wrapper_options() -> Result<Options> {
    wgslc::wgpu::options_for_device(&get_gpu().device)
        .context("the device does not support Vulkan 1.1")
}

/// Returns the names of the device features that the wrapper's builds use.
pub fn list_wrapper_features() -> Result<Vec<&'static str>> {
    let device = query_wrapper_options()?.device;
    Ok(Device::FLAGS.iter().filter(|flag| flag.get(device)).map(|flag| flag.name()).collect())
}

fn create_passthrough_module(words: &[u32]) -> wgpu::ShaderModule {
    // Only Metal reads this size.
    let main = wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (1, 1, 1) };
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        entry_points: vec![main].into(),
        spirv: Some(words.into()),
        ..Default::default()
    };
    // SAFETY: this package's test validates each build, and no workload indexes out of bounds. No
    // validator is called here, so that the benchmark runs without one.
    #[expect(unsafe_code, reason = "wgpu cannot check passthrough modules")]
    unsafe {
        get_gpu().device.create_shader_module_passthrough(descriptor)
    }
}
