//! The exports of the first header, which passed no sizes, for binaries that were built with it.
//!
//! The current header defines inline functions with these names, which call the `_sized` exports.

use std::mem::{MaybeUninit, offset_of};

use crate::{
    WgslcDiagnostics, WgslcFeatures, WgslcFile, WgslcModule, WgslcOptions, WgslcOutput,
    WgslcStatus, wgslc_compile_sized, wgslc_parse_sized,
};

const FLAGS_OFFSET: usize = offset_of!(WgslcOptions, flags);

/// The first header's `WgslcOptions`, which has no reserved bytes.
#[repr(C)]
struct LegacyOptions {
    /// The members whose offsets are unchanged: those before the flags, and eight flags.
    prefix: [MaybeUninit<u8>; FLAGS_OFFSET + 8],
    device: [u8; 7],
    unchecked: [u8; 5],
}

impl LegacyOptions {
    fn to_current(&self) -> WgslcOptions {
        let mut options = MaybeUninit::<WgslcOptions>::zeroed();
        // SAFETY: zero is valid for every member, and `prefix` has the same layout in both.
        let mut options = unsafe {
            self.prefix.as_ptr().copy_to(options.as_mut_ptr().cast(), self.prefix.len());
            options.assume_init()
        };
        options.device.flags[..self.device.len()].copy_from_slice(&self.device);
        options.unchecked.flags[..self.unchecked.len()].copy_from_slice(&self.unchecked);
        options
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn wgslc_parse(
    files: *const WgslcFile,
    file_count: usize,
    features: *const WgslcFeatures,
    module: *mut *mut WgslcModule,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    let features_size = offset_of!(WgslcFeatures, dialect);
    unsafe { wgslc_parse_sized(files, file_count, features, features_size, module, diagnostics) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn wgslc_compile(
    module: *const WgslcModule,
    options: *const LegacyOptions,
    output: *mut *mut WgslcOutput,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    let options = unsafe { options.as_ref() }.map(LegacyOptions::to_current);
    let options = options.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
    unsafe { wgslc_compile_sized(module, options, size_of::<WgslcOptions>(), output, diagnostics) }
}
