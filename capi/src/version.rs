//! The library's version. The header generator defines the corresponding macros.

use std::ffi::c_char;

/// The number in the shared library's SONAME. It changes only if existing binaries would break.
pub const WGSLC_ABI_VERSION: u32 = 1;

const VERSION: u32 = parse_component(env!("CARGO_PKG_VERSION_MAJOR")) * 1_000_000
    + parse_component(env!("CARGO_PKG_VERSION_MINOR")) * 1_000
    + parse_component(env!("CARGO_PKG_VERSION_PATCH"));

const fn parse_component(text: &str) -> u32 {
    match u32::from_str_radix(text, 10) {
        Ok(value) if value < 1_000 => value,
        _ => panic!("each component of the package version must be below 1000"),
    }
}

/// Returns the `WGSLC_VERSION` of the loaded library.
#[unsafe(no_mangle)]
pub extern "C" fn wgslc_get_version() -> u32 {
    VERSION
}

/// Returns the `WGSLC_VERSION_STRING` of the loaded library, which has static storage duration.
#[unsafe(no_mangle)]
pub extern "C" fn wgslc_get_version_string() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
