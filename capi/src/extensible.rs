//! Reads structures whose layout comes from an older or a newer header.
//!
//! A structure that is a function's argument grows at its end, and the caller passes its size.
//! One that is a member of another has a fixed size, and grows into its `reserved` bytes.

use std::fmt::Display;
use std::mem::MaybeUninit;

use wgslc::Flag;

use crate::ffi::{Failure, Result, check_non_null, read_slice};

/// A structure that grows at its end.
///
/// # Safety
/// All zeros must be a valid value of each member.
pub(crate) unsafe trait Extensible {
    /// The size of the members that every caller must supply.
    const MIN_SIZE: usize;
}

/// Copies the caller's `size` bytes. The members that they do not include are zero.
pub(crate) unsafe fn read_extensible<T: Extensible>(
    name: &str,
    pointer: *const T,
    size: usize,
) -> Result<T> {
    check_non_null(name, pointer)?;
    let (min_size, alignment) = (T::MIN_SIZE, align_of::<T>());
    if size < min_size || size & (alignment - 1) != 0 {
        return Err(Failure::invalid_argument(format!(
            "`{name}_size` is {size}, but must be at least {min_size} and a multiple of {alignment}"
        )));
    }
    let (bytes, known_size) = (pointer.cast::<u8>(), size.min(size_of::<T>()));
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: the caller's structure has `size` bytes, and its appended members have no padding.
    unsafe {
        let appended = read_slice(name, bytes.add(known_size), size - known_size)?;
        check_unknown_members(name, known_size, appended)?;
        bytes.copy_to_nonoverlapping(value.as_mut_ptr().cast(), known_size);
        Ok(value.assume_init())
    }
}

/// Rejects a non-zero member that this library cannot apply. `bytes` start at `offset` in `name`.
pub(crate) fn check_unknown_members(name: impl Display, offset: usize, bytes: &[u8]) -> Result<()> {
    let Some(index) = bytes.iter().position(|&byte| byte != 0) else { return Ok(()) };
    Err(Failure::invalid_argument(format!(
        "byte {} of `{name}` is not zero, but wgslc {} has no member there: \
         zero-initialize the structure, or load a library that is as new as the header",
        offset + index,
        env!("CARGO_PKG_VERSION"),
    )))
}

/// Sets each of `flags` in the default value of `T` from the corresponding element of `bytes`.
/// The remaining elements are reserved.
pub(crate) fn read_flags<T: Default>(name: &str, flags: &[Flag<T>], bytes: &[u8]) -> Result<T> {
    let (values, reserved) = bytes.split_at(flags.len());
    check_unknown_members(format_args!("{name}.reserved"), 0, reserved)?;
    let mut target = T::default();
    for (flag, &value) in flags.iter().zip(values) {
        flag.set(&mut target, value != 0);
    }
    Ok(target)
}
