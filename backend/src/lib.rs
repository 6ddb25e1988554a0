//! The back end: single-pass emission of SPIR-V from lowered IR. Each IR instruction maps to about
//! one SPIR-V instruction, because lowering has already implemented WGSL's semantics.

#![forbid(unsafe_code)]

mod capabilities;
mod code;
mod debug_info;
mod declarations;
mod emitter;
mod id_table;
mod section;
#[cfg(feature = "text")]
mod text;

pub use capabilities::Capabilities;
pub use debug_info::{
    DebugFile, DebugFunction, DebugInfo, DebugLocal, DebugName, DebugScope, DebugSymbols, Line,
    ScopeId,
};
#[cfg(feature = "text")]
pub use text::disassemble;

use wgslc_ir::{Diagnostic, Module, SpirvVersion};

/// Options for [`emit`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub version: SpirvVersion,
    /// Omits `OpName` and `OpMemberName`.
    pub strip_names: bool,
    /// Declares a floating-point zero with `OpConstantNull`, which is one word shorter.
    pub null_float_zero: bool,
    /// Decorates floating-point arithmetic with `NoContraction`.
    pub precise_floats: bool,
    /// Declares the Vulkan memory model, even if the module has no cooperative matrix.
    pub vulkan_memory_model: bool,
    /// Declares `MaximallyReconvergesKHR` on each entry point that allows it.
    pub maximal_reconvergence: bool,
    /// Declares `SubgroupUniformControlFlowKHR` on the other entry points that allow it.
    pub subgroup_uniform_control_flow: bool,
    /// The source text and locations to embed.
    pub debug_info: Option<&'a DebugInfo<'a>>,
}

/// A SPIR-V module, with the capabilities and extensions that it requires.
#[derive(Clone, Debug)]
pub struct Spirv {
    pub words: Vec<u32>,
    pub capabilities: Capabilities,
    pub extensions: Vec<&'static str>,
}

/// Emits every global, function and entry point of a lowered `module`.
///
/// # Errors
/// If `module` exceeds a SPIR-V limit, or is not in lowered form.
pub fn emit(module: &Module, options: &Options) -> Result<Spirv, Diagnostic> {
    // SPV_KHR_cooperative_matrix: its capability requires `VulkanMemoryModel`.
    let vulkan_memory_model =
        options.vulkan_memory_model || declarations::declares_subgroup_matrix(module);
    let mut emitter = emitter::Emitter::new(module, Options { vulkan_memory_model, ..*options });
    if let Some(info) = options.debug_info {
        emitter.emit_sources(info);
    }
    emitter.require_stage_capabilities();
    emitter.declare_spec_constants();
    emitter.declare_globals();
    for function in module.functions.ids() {
        emitter.emit_function(function);
    }
    if let Some(DebugInfo { symbols: Some(symbols), .. }) = options.debug_info {
        emitter.describe_interface(symbols);
    }
    emitter.finish()
}
