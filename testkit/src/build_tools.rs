//! Finds the tools that build C and C++ programs: those of `cargo xtask setup`, or the system's.

use std::path::PathBuf;

use crate::tools;

/// The conda prefix of these tools. It is separate from the driver's, because installing the Vulkan
/// headers there would constrain the loader's version.
pub fn get_prefix() -> PathBuf {
    tools::get_root_directory().join("build-tools")
}

/// Returns the path of the program `name`, in the prefix or else in `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let directories = std::iter::once(get_prefix().join("bin"));
    let directories = directories.chain(std::env::split_paths(&search_path));
    directories.map(|directory| directory.join(name)).find(|path| path.is_file())
}

/// Returns the include directory that contains `vulkan/vulkan.h`.
pub fn find_vulkan_headers() -> Option<PathBuf> {
    let prefixes = [get_prefix(), "/usr/local".into(), "/usr".into()];
    let mut directories = prefixes.into_iter().map(|prefix| prefix.join("include"));
    directories.find(|directory| directory.join("vulkan/vulkan.h").is_file())
}
