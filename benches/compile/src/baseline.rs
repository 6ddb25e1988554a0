//! The baseline: naga, configured for the same work (validation, SPIR-V version, robustness).

use anyhow::Result;
use naga::back::pipeline_constants::process_overrides;
use naga::back::{PipelineConstants, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::candidate;

/// A shader that naga has compiled once, with the settings to repeat the compilation.
pub struct CompiledShader {
    pub settings: Settings<'static>,
    pub module: Module,
    pub words: Vec<u32>,
}

pub struct Settings<'a> {
    overrides: PipelineConstants,
    options: spv::Options<'a>,
}

impl Settings<'static> {
    pub fn with_debug_info<'a>(&self, source_code: &'a str) -> Settings<'a> {
        let (file_name, language) = ("shader.wgsl", spv::SourceLanguage::WGSL);
        let options = spv::Options {
            flags: self.options.flags | spv::WriterFlags::DEBUG,
            debug_info: Some(spv::DebugInfo { source_code, file_name, language }),
            ..self.options.clone()
        };
        Settings { overrides: self.overrides.clone(), options }
    }
}

/// Returns naga's diagnostic, if its front end rejects `source`.
pub fn render_error(source: &str) -> Option<String> {
    naga::front::wgsl::parse_str(source).err().map(|error| error.emit_to_string(source))
}

pub struct Module(naga::Module, ModuleInfo);

impl CompiledShader {
    pub fn new(source: &str, overrides: &[(String, f64)]) -> Result<Self> {
        Self::with_minor_version(source, overrides, 3)
    }

    /// Compiles `source` with the overrides and the SPIR-V version of `candidate`.
    pub fn matching(source: &str, candidate: &candidate::CompiledShader) -> Result<Self> {
        Self::with_minor_version(source, &candidate.options.overrides, candidate.minor_version())
    }

    fn with_minor_version(source: &str, overrides: &[(String, f64)], minor: u8) -> Result<Self> {
        let restrict = BoundsCheckPolicy::Restrict;
        let defaults = spv::Options::default();
        let options = spv::Options {
            lang_version: (1, minor),
            // wgslc does not flip Y either.
            flags: defaults.flags - spv::WriterFlags::ADJUST_COORDINATE_SPACE,
            bounds_check_policies: BoundsCheckPolicies {
                index: restrict,
                buffer: restrict,
                image_load: restrict,
                binding_array: restrict,
            },
            force_loop_bounding: true,
            zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
            ..defaults
        };
        let settings = Settings { overrides: overrides.iter().cloned().collect(), options };
        let module = Module::parse(source)?;
        let words = module.compile(&settings)?;
        Ok(Self { settings, module, words })
    }
}

impl Module {
    pub fn parse(source: &str) -> Result<Self> {
        let module = naga::front::wgsl::parse_str(source)?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
        Ok(Self(module, info))
    }

    pub fn compile(&self, settings: &Settings) -> Result<Vec<u32>> {
        let (module, info) = process_overrides(&self.0, &self.1, None, &settings.overrides)?;
        Ok(spv::write_vec(&module, &info, &settings.options, None)?)
    }
}
