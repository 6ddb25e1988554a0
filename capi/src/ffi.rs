//! The FFI boundary: validates the caller's pointers, and converts panics to statuses.

use std::collections::HashSet;
use std::ffi::{CStr, CString, c_char};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, PoisonError};

use wgslc::{Diagnostic, Error, ErrorKind, SourceFile, catch_panic};

use crate::WgslcDiagnostics;
use crate::packages::Dependencies;

/// The result of a call.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WgslcStatus {
    /// Success. There may be warnings.
    Ok = 0,
    /// A shader-creation or pipeline-creation error, or a WESL package that cannot be loaded.
    Refused = 1,
    /// A pointer is null, a string is not UTF-8, or a value is out of range.
    InvalidArgument = 2,
    /// A bug in the compiler. Every object remains valid.
    InternalError = 3,
}

pub(crate) struct Failure {
    pub status: WgslcStatus,
    pub diagnostics: Box<WgslcDiagnostics>,
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn invalid_argument(message: String) -> Self {
        let diagnostics = WgslcDiagnostics::new(&[Diagnostic::error(message)], &[]);
        Self { status: WgslcStatus::InvalidArgument, diagnostics }
    }

    /// The locations in `error` refer to `files`.
    pub fn from_error(error: &Error, files: &[SourceFile]) -> Self {
        let is_internal = error.kind() == ErrorKind::Internal;
        let status = if is_internal { WgslcStatus::InternalError } else { WgslcStatus::Refused };
        let mut diagnostics = WgslcDiagnostics::new(error.diagnostics(), files);
        diagnostics.dependencies = Dependencies::new(error.dependencies());
        Self { status, diagnostics }
    }
}

/// For a WESL error, which has its own files, and for that of `catch_panic`, which has no location.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::from_error(&error, &error.files())
    }
}

/// Implements a constructor. Stores the result of `construct` in `*object`, or null on failure.
pub(crate) unsafe fn create_object<T>(
    (name, object): (&str, *mut *mut T),
    diagnostics: *mut *mut WgslcDiagnostics,
    construct: impl FnOnce() -> Result<(T, Box<WgslcDiagnostics>)>,
) -> WgslcStatus {
    let (status, pointer, report) =
        match catch_panic(|| check_non_null(name, object).and_then(|()| construct())) {
            Ok((value, report)) => (WgslcStatus::Ok, Box::into_raw(Box::new(value)), report),
            Err(failure) => (failure.status, null_mut(), failure.diagnostics),
        };
    // SAFETY: the caller's pointers are null or writable.
    unsafe {
        if !object.is_null() {
            object.write(pointer);
        }
        if !diagnostics.is_null() {
            diagnostics.write(Box::into_raw(report));
        }
    }
    status
}

/// Implements a call that has no result other than its status and diagnostics.
pub(crate) unsafe fn run_operation(
    diagnostics: *mut *mut WgslcDiagnostics,
    operation: impl FnOnce() -> Result<()>,
) -> WgslcStatus {
    // A boxed `()` owns no memory, so the object is not freed.
    let construct = || operation().map(|()| ((), WgslcDiagnostics::new(&[], &[])));
    unsafe { create_object(("object", &mut null_mut()), diagnostics, construct) }
}

/// Implements an accessor. Stores `read(object)` in `*result`.
pub(crate) unsafe fn read_object<O, T>(
    object: *const O,
    result: *mut T,
    read: impl FnOnce(&O) -> T,
) -> WgslcStatus {
    // SAFETY: the caller's pointers are null, or else a live object and a writable location.
    let outcome: Result<()> = catch_panic(|| unsafe {
        check_non_null("result", result)?;
        result.write(read(read_reference("object", object)?));
        Ok(())
    });
    outcome.map_or_else(|failure| failure.status, |()| WgslcStatus::Ok)
}

pub(crate) unsafe fn free_object<T>(object: *mut T) {
    if !object.is_null() {
        // SAFETY: `create_object` boxed it, and the caller frees it once.
        drop(unsafe { Box::from_raw(object) });
    }
}

pub(crate) fn check_non_null<T>(name: &str, pointer: *const T) -> Result<()> {
    if pointer.is_null() {
        Err(Failure::invalid_argument(format!("`{name}` is null")))
    } else {
        Ok(())
    }
}

pub(crate) unsafe fn read_reference<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    // SAFETY: the caller's pointer is null or points to a live value.
    check_non_null(name, pointer).map(|()| unsafe { &*pointer })
}

pub(crate) unsafe fn read_slice<'a, T>(
    name: &str,
    first: *const T,
    count: usize,
) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_non_null(name, first)?;
    // C programs often pass -1 to mean "up to the NUL".
    if std::alloc::Layout::array::<T>(count).is_err() {
        return Err(Failure::invalid_argument(format!("`{name}` cannot have a length of {count}")));
    }
    // SAFETY: the caller's pointer points to `count` live values.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

/// Looks up `value` in `variants`, whose constants count up from 0.
pub(crate) fn read_enum<T: Copy>(name: &str, value: u32, variants: &[(u32, T)]) -> Result<T> {
    let found = variants.iter().find(|&&(constant, _)| constant == value);
    found.map(|&(_, variant)| variant).ok_or_else(|| {
        let max = variants.len() - 1;
        Failure::invalid_argument(format!("`{name}` is {value}, not from 0 to {max}"))
    })
}

pub(crate) unsafe fn read_string<'a>(name: &str, text: *const c_char) -> Result<&'a str> {
    check_non_null(name, text)?;
    // SAFETY: the caller's string ends in NUL.
    decode_utf8(name, unsafe { CStr::from_ptr(text) }.to_bytes())
}

pub(crate) fn decode_utf8<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str> {
    str::from_utf8(bytes)
        .map_err(|error| Failure::invalid_argument(format!("`{name}` is not UTF-8: {error}")))
}

/// Replaces each NUL with U+2400, since a message may quote one from the source.
pub(crate) fn to_c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{2400}")).expect("every NUL was replaced")
}

/// Owns the strings that an object has returned, so that each is valid until the object is freed.
#[derive(Default)]
pub(crate) struct StringCache(Mutex<HashSet<Arc<CStr>>>);

impl StringCache {
    pub fn intern(&self, text: &str) -> *const c_char {
        let text = Arc::<CStr>::from(to_c_string(text));
        let mut strings = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        strings.insert(Arc::clone(&text));
        strings.get(&text).expect("it was just inserted").as_ptr()
    }
}

pub(crate) fn serialize_json(value: &(impl serde::Serialize + ?Sized)) -> CString {
    to_c_string(&serde_json::to_string(value).expect("plain data always serializes"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panic_becomes_status_and_diagnostic() {
        let (mut object, mut diagnostics) = (std::ptr::dangling_mut::<u32>(), null_mut());
        let mut text = std::ptr::null();
        // SAFETY: every pointer points to a live local or to a new object.
        unsafe {
            let status = create_object(("object", &mut object), &mut diagnostics, || {
                panic!("no {}", std::hint::black_box(2))
            });
            assert_eq!((status, object), (WgslcStatus::InternalError, null_mut()));
            crate::wgslc_diagnostics_text(diagnostics, &mut text);
            let text = CStr::from_ptr(text).to_str().unwrap();
            assert!(text.starts_with("error: internal compiler error: no 2\n"), "{text}");
            free_object(diagnostics);
            assert_eq!(read_object(&0, &mut 0, |_| panic!("no")), WgslcStatus::InternalError);
        }
    }
}
