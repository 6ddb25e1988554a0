//! The options that the selected entry points determine.

use crate::Options;
use wgslc_ir::hint::unlikely;

use std::fmt::Display;
use wgslc_ir::{
    CapabilityAnalysis, Diagnostic, EntryPoint, Extension, Module, SpirvVersion, Stage,
};

/// The extensions through which a stage that SPIR-V 1.3 has can need a later version.
const VERSIONED_EXTENSIONS: [Extension; 2] =
    [Extension::WgpuMeshShader, Extension::WgpuRayQueryVertexReturn];

/// Returns `options` as they apply to `entry_points`, if that differs, and the SPIR-V version of the
/// output.
pub fn resolve_options(
    source: &Module,
    entry_points: &[EntryPoint],
    options: &Options,
) -> Result<(Option<Box<Options>>, SpirvVersion), Diagnostic> {
    let version = select_version(source, entry_points, options.version)?;
    let is_raised = version > options.version.max(SpirvVersion::V1_3);
    let mut device = options.workarounds.restrict_device(options.device);
    // A payload has no initializer, and wgpu reports drivers that ignore one in these stages.
    device.zero_workgroup_memory = device.zero_workgroup_memory
        && !entry_points.iter().any(|entry| matches!(entry.stage, Stage::Task | Stage::Mesh));
    let resolved = unlikely(is_raised || device != options.device).then(|| {
        let version = if is_raised { version } else { options.version };
        Box::new(Options { version, device, ..options.clone() })
    });
    Ok((resolved, version))
}

fn select_version(
    source: &Module,
    entry_points: &[EntryPoint],
    requested: SpirvVersion,
) -> Result<SpirvVersion, Diagnostic> {
    let mut version = requested.max(SpirvVersion::V1_3);
    let mut require = |entry: &EntryPoint, min_version, cause: &dyn Display| {
        if min_version > version && requested != SpirvVersion::Auto {
            return Err(report_low_version(source, entry, [min_version, requested], cause));
        }
        version = version.max(min_version);
        Ok(())
    };
    for entry in entry_points {
        require(entry, entry.stage.min_version(), &format_args!("`@{}`", entry.stage))?;
    }
    if VERSIONED_EXTENSIONS.iter().any(|extension| source.enabled_extensions.contains(extension)) {
        let analysis = CapabilityAnalysis::new(source);
        // The selection is one entry point, or all of them.
        let is_selected = |entry: &EntryPoint| match entry_points {
            [selected] => selected.function == entry.function,
            _ => true,
        };
        for (index, entry) in
            source.entry_points.iter().enumerate().filter(|(_, entry)| is_selected(entry))
        {
            for capability in analysis.entry_point_capabilities(index).iter() {
                require(entry, capability.min_version(), &capability.subject())?;
            }
        }
    }
    Ok(version)
}

#[cold]
fn report_low_version(
    source: &Module,
    entry: &EntryPoint,
    [min_version, requested]: [SpirvVersion; 2],
    cause: &dyn Display,
) -> Diagnostic {
    let function = &source.functions[entry.function];
    let name = &source.names[function.name];
    let message = format!("`{name}` needs SPIR-V {min_version}, and the target is {requested}");
    Diagnostic::error(function.span, message)
        .with_note(format!("it uses {cause}"))
        .with_help(format!("compile for SPIR-V {min_version} or later, or give no version"))
}
