//! The installation paths of `cargo xtask setup`, which all checkouts share.

use std::path::PathBuf;

/// Overrides the default directory, which is in the per-user cache.
const DIRECTORY_VARIABLE: &str = "WGSLC_TOOLS";

/// The directory that contains every installed tool.
pub fn get_root_directory() -> PathBuf {
    match std::env::var_os(DIRECTORY_VARIABLE) {
        Some(directory) => directory.into(),
        None => dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("wgslc"),
    }
}

/// The prefix of the conda environment.
pub fn get_conda_prefix() -> PathBuf {
    get_root_directory().join("conda")
}

/// The validator's library when it is built from the `spirv-tools-sys` crate.
pub fn get_built_validator_path() -> PathBuf {
    get_root_directory().join(crate::spirv::get_library_name())
}
