//! The C library: parse or link, diagnostics, compile, reflection, and the parameter
//! blocks of external textures.
//!
//! `include/wgslc.h` is generated from these files, so their doc comments address C callers.
#![expect(unsafe_code, reason = "is called from C")]
#![expect(clippy::missing_safety_doc, reason = "the header states the rules once, at its top")]
#![warn(missing_docs)]

mod diagnostics;
mod extensible;
mod external_options;
mod ffi;
mod frame;
mod host_types;
/// cbindgen:ignore
mod legacy;
mod module;
mod options;
mod output;
mod packages;
mod reflection;
mod resolver;
mod version;
mod workarounds;

pub use diagnostics::*;
pub use external_options::*;
pub use ffi::WgslcStatus;
pub use frame::*;
pub use host_types::*;
pub use module::*;
pub use options::*;
pub use output::*;
pub use packages::*;
pub use reflection::*;
pub use resolver::*;
pub use version::*;
pub use workarounds::*;
