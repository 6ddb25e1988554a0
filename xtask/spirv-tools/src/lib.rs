//! Bundles SPIRV-Tools into an archive, which `cargo xtask setup` links into a shared library.

extern crate spirv_tools_sys;
