//! Runs each compiler phase and converts its diagnostics. Debug builds verify the IR in between.

use crate::diagnostics::{Diagnostic, Error, ErrorKind, catch_panic, locate_diagnostics};
use crate::source::Source;
use crate::{Features, debug_info};
use std::sync::Arc;
use wgslc_backend::Spirv;
use wgslc_frontend::CheckedModule;
use wgslc_ir::{self as ir, IrForm};
use wgslc_lower::{Lowered, Options};

/// Returns the checked module and its warnings.
pub(crate) fn check_module(
    source: Source,
    features: Features,
) -> Result<(Arc<ir::Module>, Vec<Diagnostic>), Error> {
    catch_panic(|| {
        let Source { text, file_spans, .. } = source;
        convert_check_result(
            source,
            wgslc_frontend::parse_and_check_files(text, file_spans, features.0),
        )
    })
}

pub(crate) fn convert_check_result(
    source: Source,
    result: Result<CheckedModule, Vec<ir::Diagnostic>>,
) -> Result<(Arc<ir::Module>, Vec<Diagnostic>), Error> {
    let checked =
        result.map_err(|diagnostics| Error::new(ErrorKind::ShaderCreation, source, diagnostics))?;
    verify_module(source, &checked.module, IrForm::Checked)?;
    Ok((checked.module, locate_diagnostics(source, checked.warnings)))
}

pub(crate) fn lower_module(
    source: Source,
    checked: &ir::Module,
    options: &Options,
) -> Result<Lowered, Error> {
    let lowered = wgslc_lower::lower_module(checked, options)
        .map_err(|error| Error::new(ErrorKind::PipelineCreation, source, [error]))?;
    verify_module(source, &lowered.module, IrForm::Lowered)?;
    Ok(lowered)
}

pub(crate) fn emit_module(
    source: Source,
    checked: &ir::Module,
    Lowered { module: lowered, version, .. }: &Lowered,
    options: &Options,
) -> Result<Spirv, Error> {
    let debug_info = (options.debug_info || options.debug_lines)
        .then(|| debug_info::collect_debug_info(source, [checked, lowered], options));
    let device = options.workarounds.restrict_device(options.device);
    let options = wgslc_backend::Options {
        vulkan_memory_model: device.vulkan_memory_model,
        maximal_reconvergence: device.maximal_reconvergence,
        subgroup_uniform_control_flow: device.subgroup_uniform_control_flow,
        version: *version,
        strip_names: options.strip,
        null_float_zero: options.optimize,
        precise_floats: options.precise_floats,
        debug_info: debug_info.as_ref(),
    };
    wgslc_backend::emit(lowered, &options)
        .map_err(|error| Error::new(ErrorKind::PipelineCreation, source, [error]))
}

fn verify_module(source: Source, module: &ir::Module, form: IrForm) -> Result<(), Error> {
    if cfg!(debug_assertions) {
        ir::verify_module(module, form)
            .map_err(|error| Error::new(ErrorKind::Internal, source, [error]))?;
    }
    Ok(())
}
