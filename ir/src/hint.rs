//! Branch hints.
//!
//! A compile runs most of its code only a few times, so its speed depends on instruction fetch: on
//! how many branches are taken, and on how many cache lines the executed code spans.

/// Moves the calling branch out of line. It has no effect at the start of a closure.
///
/// This is `std::hint::cold_path`, which requires Rust 1.95.
#[cold]
#[inline(always)]
pub const fn cold_path() {}

/// Returns `condition`, which is expected to be false.
#[inline(always)]
pub const fn unlikely(condition: bool) -> bool {
    if condition {
        cold_path();
    }
    condition
}

/// [`Vec::push`], with reallocation out of line.
#[inline(always)]
pub fn push<T>(items: &mut Vec<T>, item: T) {
    #[cold]
    #[inline(never)]
    fn grow_and_push<T>(items: &mut Vec<T>, item: T) {
        items.push(item);
    }

    if items.len() == items.capacity() { grow_and_push(items, item) } else { items.push(item) }
}
