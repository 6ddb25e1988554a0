//! Errors for the dialect features that a module uses and its device does not support.

use wgslc_ir::{Capabilities, Diagnostic, Dialect, Module};

/// Appends an error at the first use of each unsupported capability. `module` must be valid.
pub fn check_capabilities(module: &Module, diagnostics: &mut Vec<Diagnostic>) {
    let supported = module.features.capabilities;
    if module.features.dialect == Dialect::Webgpu || supported == Capabilities::ALL {
        return;
    }
    for (capability, span) in module.find_unsupported_capabilities(supported) {
        let message = format!("the device does not support {}", capability.subject());
        let note = format!("this needs the `{capability}` capability");
        diagnostics.push(Diagnostic::error(span, message).with_note(note));
    }
}
