//! Host structures that match a shader's buffers, as C or Rust source.

use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use crate::extensible::read_extensible;
use crate::ffi::{
    Failure, StringCache, check_non_null, create_object, free_object, read_object, read_reference,
    read_string, run_operation, to_c_string,
};
use crate::{WgslcDiagnostics, WgslcModule, WgslcOptions, WgslcStatus};

/// A shader's structures, constants, bindings and vertex layouts, for generating host code.
pub struct WgslcHostTypes {
    types: wgslc::HostTypes,
    rust_source: OnceLock<CString>,
    c_sources: StringCache,
}

/// Computes the host types of `module` with `options`, and retains no pointer to either.
///
/// `*types` becomes null on failure. `diagnostics` is as for `wgslc_parse`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_module_host_types_sized(
    module: *const WgslcModule,
    options: *const WgslcOptions,
    options_size: usize,
    types: *mut *mut WgslcHostTypes,
    diagnostics: *mut *mut WgslcDiagnostics,
) -> WgslcStatus {
    unsafe {
        create_object(("types", types), diagnostics, || {
            let module = &read_reference("module", module)?.module;
            let options = read_extensible("options", options, options_size)?.to_options()?;
            let types = module.host_types(&options);
            let types = types.map_err(|error| Failure::from_error(&error, &module.files()))?;
            let (rust_source, c_sources) = Default::default();
            Ok((WgslcHostTypes { types, rust_source, c_sources }, WgslcDiagnostics::new(&[], &[])))
        })
    }
}

/// Returns the header of `--emit c-types`. `name` becomes the prefix of its identifiers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_host_types_to_c(
    types: *const WgslcHostTypes,
    name: *const c_char,
    text: *mut *const c_char,
) -> WgslcStatus {
    unsafe {
        run_operation(std::ptr::null_mut(), || {
            check_non_null("text", text)?;
            let WgslcHostTypes { types, c_sources, .. } = read_reference("types", types)?;
            text.write(c_sources.intern(&types.to_c(read_string("name", name)?)));
            Ok(())
        })
    }
}

/// Returns the source of `--emit rust-types`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_host_types_to_rust(
    types: *const WgslcHostTypes,
    text: *mut *const c_char,
) -> WgslcStatus {
    let read = |object: &WgslcHostTypes| {
        object.rust_source.get_or_init(|| to_c_string(&object.types.to_rust())).as_ptr()
    };
    unsafe { read_object(types, text, read) }
}

/// Frees host types, or does nothing if the pointer is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_host_types_free(types: *mut WgslcHostTypes) {
    unsafe { free_object(types) }
}
