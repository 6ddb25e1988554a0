//! Errors and warnings: as a list, as text and as JSON.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char};

use wgslc::{Diagnostic, Renderer, Severity, SourceFile};

use crate::WgslcStatus;
use crate::ffi::{free_object, read_object, serialize_json, to_c_string};
use crate::packages::Dependencies;

/// The diagnostics of one call. There may be none.
pub struct WgslcDiagnostics {
    list: Vec<WgslcDiagnostic>,
    /// Owns the strings that `list` points to.
    messages: Vec<CString>,
    text: Cow<'static, CStr>,
    json: Cow<'static, CStr>,
    file_names: Vec<CString>,
    pub(crate) dependencies: Dependencies,
}

/// The severity of a diagnostic.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WgslcSeverity {
    /// The call failed.
    Error,
    /// The shader is valid, but probably has a mistake.
    Warning,
    /// An informational message.
    Info,
}

/// WebGPU's `GPUCompilationMessage`. If there is no source location, its position members are 0.
#[repr(C)]
pub struct WgslcDiagnostic {
    /// The severity.
    pub severity: WgslcSeverity,
    /// A one-line description.
    pub message: *const c_char,
    /// The zero-based index of the file.
    pub file: usize,
    /// The start offset in that file, in bytes.
    pub byte_offset: usize,
    /// The length in bytes.
    pub byte_length: usize,
    /// The one-based line number.
    pub line: u32,
    /// The one-based column, in UTF-16 code units.
    pub column: u32,
    /// The start offset in the file, in UTF-16 code units.
    pub offset: u32,
    /// The length in UTF-16 code units.
    pub length: u32,
}

/// An array of diagnostics, in source order.
#[repr(C)]
pub struct WgslcDiagnosticList {
    /// The first element.
    pub items: *const WgslcDiagnostic,
    /// The length of `items`.
    pub count: usize,
}

impl WgslcDiagnostics {
    pub(crate) fn new(diagnostics: &[Diagnostic], files: &[SourceFile]) -> Box<Self> {
        let messages: Vec<_> =
            diagnostics.iter().map(|diagnostic| to_c_string(&diagnostic.message)).collect();
        let list = diagnostics.iter().zip(&messages).map(|(diagnostic, message)| {
            let location = diagnostic.location.as_ref();
            WgslcDiagnostic {
                severity: match diagnostic.severity {
                    Severity::Error => WgslcSeverity::Error,
                    Severity::Warning => WgslcSeverity::Warning,
                    // `Info`, and any severity that is added later.
                    _ => WgslcSeverity::Info,
                },
                message: message.as_ptr(),
                file: location.map_or(0, |location| location.file),
                byte_offset: location.map_or(0, |location| location.span.start),
                byte_length: location.map_or(0, |location| location.span.len()),
                line: location.map_or(0, |location| location.line),
                column: location.map_or(0, |location| location.column),
                offset: location.map_or(0, |location| location.offset),
                length: location.map_or(0, |location| location.length),
            }
        });
        let files = if diagnostics.is_empty() { &[] } else { files };
        // A renderer copies the source, so none is created unless there are diagnostics.
        let (text, json) = match diagnostics {
            [] => (c"".into(), c"[]".into()),
            _ => (
                to_c_string(&Renderer::for_files(files).render(diagnostics)).into(),
                serialize_json(diagnostics).into(),
            ),
        };
        Box::new(Self {
            list: list.collect(),
            messages,
            text,
            json,
            file_names: files.iter().map(|file| to_c_string(file.name)).collect(),
            dependencies: Dependencies::default(),
        })
    }

    pub(crate) fn get_first_message(&self) -> String {
        self.messages.first().map(|message| message.to_string_lossy().into()).unwrap_or_default()
    }
}

/// Returns the diagnostics as an array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_diagnostics_list(
    diagnostics: *const WgslcDiagnostics,
    list: *mut WgslcDiagnosticList,
) -> WgslcStatus {
    unsafe {
        read_object(diagnostics, list, |object| WgslcDiagnosticList {
            items: object.list.as_ptr(),
            count: object.list.len(),
        })
    }
}

/// Returns the diagnostics with their source lines, as the `wgslc` binary prints them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_diagnostics_text(
    diagnostics: *const WgslcDiagnostics,
    text: *mut *const c_char,
) -> WgslcStatus {
    unsafe { read_object(diagnostics, text, |object| object.text.as_ptr()) }
}

/// Returns the diagnostics as a JSON array, with their labels, notes and help.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_diagnostics_json(
    diagnostics: *const WgslcDiagnostics,
    json: *mut *const c_char,
) -> WgslcStatus {
    unsafe { read_object(diagnostics, json, |object| object.json.as_ptr()) }
}

/// Returns the name of the file that a diagnostic's `file` indexes, or null if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_diagnostics_file_name(
    diagnostics: *const WgslcDiagnostics,
    file: usize,
    name: *mut *const c_char,
) -> WgslcStatus {
    unsafe {
        read_object(diagnostics, name, |object| {
            object.file_names.get(file).map_or(std::ptr::null(), |name| name.as_ptr())
        })
    }
}

/// Frees diagnostics, or does nothing if the pointer is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wgslc_diagnostics_free(diagnostics: *mut WgslcDiagnostics) {
    unsafe { free_object(diagnostics) }
}
