//! `wgslc_compile` and the output object.

use crate::extensible::read_extensible;
use crate::ffi::{Failure, create_object, free_object, read_object, read_reference};
use crate::reflection::ReflectionCache;
use crate::{WgslcDiagnostics, WgslcModule, WgslcOptions, WgslcStatus};

/// A compiled pipeline.
pub struct WgslcOutput {
    pub(crate) output: wgslc::Output,
    pub(crate) reflection: ReflectionCache,
}

/// A SPIR-V module.
#[repr(C)]
pub struct WgslcSpirv {
    /// Vulkan's `pCode`.
    pub words: *const u32,
    /// The length of `words`. Vulkan's `codeSize` is four times this.
    pub count: usize,
}

/// Compiles a pipeline from `module`, and retains no pointer to it or to `options`.
///
/// `*output` becomes null on failure. `diagnostics` may be null; otherwise it receives an object to
/// free, whatever the status. The shader's warnings are not repeated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_compile_sized(
    module: *const WgslcModule,
    options: *const WgslcOptions,
    options_size: usize,
    output: *mut *mut WgslcOutput,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    unsafe {
        create_object(("output", output), diagnostics, || {
            let module = &read_reference("module", module)?.module;
            let options = read_extensible("options", options, options_size)?;
            let output = module.compile(&options.to_options()?);
            let output = output.map_err(|error| Failure::from_error(&error, &module.files()))?;
            let warnings = match &output.warnings[module.warnings().len()..] {
                [] => WgslcDiagnostics::new(&[], &[]),
                warnings => WgslcDiagnostics::new(warnings, &module.files()),
            };
            Ok((WgslcOutput { output, reflection: ReflectionCache::default() }, warnings))
        })
    }
}

/// Returns the pipeline's SPIR-V.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_output_spirv(
    output: *const WgslcOutput,
    spirv: *mut WgslcSpirv,
) -> WgslcStatus {
    unsafe {
        read_object(output, spirv, |object| WgslcSpirv {
            words: object.output.words.as_ptr(),
            count: object.output.words.len(),
        })
    }
}

/// Frees an output, or does nothing if it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_output_free(output: *mut WgslcOutput) {
    unsafe { free_object(output) }
}
