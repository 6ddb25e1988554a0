//! A WGSL to SPIR-V compiler, for Vulkan.
//!
//! ```
//! let source = "@compute @workgroup_size(64) fn main() {}";
//! let output = wgslc::compile(source, &wgslc::Options::default())?;
//! assert_eq!(output.words[0], 0x0723_0203);
//! # Ok::<(), wgslc::Error>(())
//! ```
//!
//! A runtime validates a shader once, and then compiles pipelines from it on any thread:
//!
//! ```
//! let module = wgslc::Module::parse("override n: u32; @compute @workgroup_size(n) fn main() {}")?;
//! assert_eq!(module.reflection().overrides[0].name, "n");
//!
//! let options = wgslc::Options { overrides: vec![("n".into(), 32.0)], ..Default::default() };
//! let output = module.compile(&options)?;
//! assert_eq!(output.reflection.entry_points[0].workgroup_size, Some([32, 1, 1]));
//! # Ok::<(), wgslc::Error>(())
//! ```
//!
//! # Cargo features
//!
//! | Feature | What it adds |
//! | --- | --- |
//! | `cli` (default) | The `wgslc` binary, and the five below |
//! | `render` | `Renderer`, which shows diagnostics with their source lines |
//! | `serde` | `Serialize` and `Deserialize` for reflection and diagnostics |
//! | `text` | `disassemble` and the IR as text, for golden files |
//! | `fs` | `wesl::DirectoryResolver` and `read_source`, which read and decode files |
//! | `wesl-toml` | `Packages::add_path` and `Packages::add_file`, which read `wesl.toml` |
//! | `naga` | `Module::from_naga`, for programs that hold a `naga::Module` |
//! | `wgpu` | The `wgpu` module, which switches a wgpu 31 application to wgslc |
//! | `wgpu-30` | The same for wgpu 30 |

// Only the calls into wgpu and Vulkan are unsafe.
#![cfg_attr(not(any(feature = "wgpu", feature = "wgpu-30")), forbid(unsafe_code))]
#![warn(missing_docs)]

#[cfg(doctest)]
mod compatibility_tests;
mod debug_info;
#[cfg(feature = "fs")]
mod decode;
mod diagnostics;
mod enums;
pub mod external_texture;
mod features;
mod host_types;
mod module;
#[cfg(any(feature = "naga", feature = "wgpu-30"))]
mod naga;
mod phases;
pub mod reflection;
mod source;
#[cfg(feature = "text")]
mod text;
pub mod validation;
pub mod wesl;
#[cfg(any(feature = "wgpu", feature = "wgpu-30"))]
pub mod wgpu;

#[cfg(feature = "fs")]
pub use decode::{ReadError, read_source, read_source_file};
#[cfg(feature = "render")]
pub use diagnostics::Renderer;
pub use diagnostics::{Diagnostic, Error, ErrorKind, Label, Location, catch_panic};
pub use enums::{Capability, Extension, LanguageFeature, Severity, Stage};
pub use external_texture::ExternalTextureParams;
pub use features::{Feature, Features};
pub use host_types::HostTypes;
pub use module::{Module, Output, compile};
#[cfg(feature = "naga")]
pub use naga::naga_to_wgsl;
pub use reflection::{PipelineReflection, Reflection};
pub use source::SourceFile;
#[cfg(feature = "text")]
pub use text::disassemble;
pub use wgslc_ir::{Binding, Dialect, SpirvVersion};
pub use wgslc_lower::{
    BindingMap, DepthRange, Device, Driver, ExternalBindings, ExternalPlanes,
    ExternalTextureLayout, ExternalTextureOptions, Flag, OperatingSystem, Options, Safety,
    TaskLimits, Workarounds, WorkgroupLimits,
};

/// Runs the examples in the README and the manual as doctests.
#[cfg(all(doctest, feature = "wgpu"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/options.md")]
#[doc = include_str!("../docs/drivers.md")]
struct Manual;
