//! Text forms of SPIR-V and of the IR, for golden files and for debugging.

use crate::catch_panic;
use crate::{Error, ErrorKind, Module, Options, phases};

/// Returns assembly text from which `spirv-as` produces an equivalent module.
///
/// Types, constants and globals have descriptive names, and values are numbered within their
/// function, so an edit to a shader changes few lines outside the edited function.
///
/// # Errors
/// If `words` are not a well-formed module.
pub fn disassemble(words: &[u32]) -> Result<String, Error> {
    wgslc_backend::disassemble(words)
        .map_err(|error| Error::new(ErrorKind::InvalidSpirv, "", [error]))
}

impl Module {
    /// Returns the front end's IR. The format may change in any release.
    pub fn checked_ir(&self) -> String {
        self.checked.to_string()
    }

    /// Returns the lowered IR of a pipeline. The format may change in any release.
    ///
    /// # Errors
    /// As for [`Module::compile`].
    pub fn lowered_ir(&self, options: &Options) -> Result<String, Error> {
        let source = self.source.as_source();
        catch_panic(|| Ok(phases::lower_module(source, &self.checked, options)?.module.to_string()))
    }
}
