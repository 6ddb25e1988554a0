#![doc = include_str!("../../docs/wesl.md")]

mod cache;
#[cfg(feature = "fs")]
mod directory;
#[cfg(feature = "wesl-toml")]
mod discovery;
mod link;
#[cfg(feature = "wesl-toml")]
mod manifest;
mod packages;
mod resolver;

#[cfg(feature = "fs")]
pub use directory::DirectoryResolver;
pub use link::Dependency;
pub(crate) use link::LinkResult;
pub use packages::{Package, Packages};
pub use resolver::{LoadError, MemoryResolver, ModuleSource, Resolver};
