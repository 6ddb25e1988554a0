//! Instantiates `common` for naga 31, the version of the public API.

use crate::{Error, Features, Module};
use ::naga;

/// A `match` with the arms that apply to this version of naga.
macro_rules! match_by_version {
    ($value:expr, { $($common:tt)* } since_31 { $($newer:tt)* } $(before_31 $older:tt)?) => {
        match $value { $($common)* $($newer)* }
    };
}

#[path = "common/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each version of naga")]
mod common;

impl Module {
    /// Converts a naga 31 module, such as one from its GLSL or SPIR-V front end. The dialect is
    /// always [`Dialect::Wgpu`](crate::Dialect), whatever that of `features`.
    ///
    /// Declarations keep the names that reflection shows. Errors and debug information refer to
    /// the text that [`naga_to_wgsl`] returns. There are no warnings about that text.
    ///
    /// # Errors
    /// If naga finds the module invalid, or WGSL with `features` cannot express it.
    pub fn from_naga(module: &naga::Module, features: &Features) -> Result<Self, Error> {
        common::convert_module(module, features)
    }
}

/// Returns the WGSL, in the `wgpu` dialect, that [`Module::from_naga`] parses.
///
/// # Errors
/// If naga finds the module invalid, or part of it cannot be written as WGSL.
pub fn naga_to_wgsl(module: &naga::Module) -> Result<String, Error> {
    common::write_wgsl(module)
}
