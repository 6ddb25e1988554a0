//! WESL: the callback through which a host supplies modules.

use std::ffi::{c_char, c_void};

use wgslc::wesl::{LoadError, ModuleSource, Resolver};

use crate::ffi::{Failure, Result, read_reference, read_string, run_operation, to_c_string};
use crate::{WgslcFile, WgslcStatus};

/// Receives the result of one `load_module` call, and is valid only during that call.
pub struct WgslcLoadRequest(std::result::Result<Option<ModuleSource>, LoadError>);

/// Maps the module paths of one package to sources.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WgslcResolver {
    /// Loads the module at `path`, such as "util::noise", or "" for the package root module.
    ///
    /// It calls `wgslc_load_request_set_source` or `wgslc_load_request_set_error`, or neither if
    /// there is no such module. It runs on the threads that call `wgslc_link`, possibly
    /// concurrently, and must not use the `WgslcPackages`.
    pub load_module: Option<
        unsafe extern "C" fn(
            user_data: *mut c_void,
            path: *const c_char,
            request: *mut WgslcLoadRequest,
        ),
    >,
    /// Passed to `load_module`. It must remain valid until the packages are freed.
    pub user_data: *mut c_void,
}

// SAFETY: the header requires `load_module` to be callable from any thread.
unsafe impl Send for WgslcResolver {}
unsafe impl Sync for WgslcResolver {}

impl Resolver for WgslcResolver {
    fn load_module(&self, path: &str) -> std::result::Result<Option<ModuleSource>, LoadError> {
        let mut request = WgslcLoadRequest(Ok(None));
        if let Some(load_module) = self.load_module {
            // SAFETY: both pointers outlive the call.
            unsafe { load_module(self.user_data, to_c_string(path).as_ptr(), &mut request) };
        }
        request.0
    }
}

/// Answers `request` with a copy of `file`. If `file` is invalid, the link fails with the reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_load_request_set_source(
    request: *mut WgslcLoadRequest,
    file: *const WgslcFile,
) -> WgslcStatus {
    unsafe {
        answer_request(request, || {
            Ok(WgslcLoadRequest(Ok(Some(read_reference("file", file)?.to_module_source()?))))
        })
    }
}

/// Answers `request` with the reason why the module cannot be loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_load_request_set_error(
    request: *mut WgslcLoadRequest,
    message: *const c_char,
) -> WgslcStatus {
    unsafe {
        answer_request(request, || {
            Ok(WgslcLoadRequest(Err(LoadError::new(read_string("message", message)?))))
        })
    }
}

unsafe fn answer_request(
    request: *mut WgslcLoadRequest,
    create_answer: impl FnOnce() -> Result<WgslcLoadRequest>,
) -> WgslcStatus {
    // SAFETY: `request` is null, or the local of the `load_module` call in progress.
    unsafe {
        run_operation(std::ptr::null_mut(), || {
            let report_null = || Failure::invalid_argument("`request` is null".into());
            let request = request.as_mut().ok_or_else(report_null)?;
            *request = create_answer().inspect_err(|failure| {
                request.0 = Err(LoadError::new(failure.diagnostics.get_first_message()));
            })?;
            Ok(())
        })
    }
}
