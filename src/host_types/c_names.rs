//! The identifiers of C and C++, where a macro of any header can replace any identifier.
//!
//! A file-scope identifier starts with a Pascal-case prefix and `_`, and never ends with `_`. A
//! member that has that form gets a trailing `_`, so no generated macro replaces a member.

use super::names::{MAX_IDENTIFIER_BYTES, WordList};
use std::fmt::Write;

/// The keywords of C23 and C++26, and those that GCC and MSVC add.
static KEYWORDS: WordList = WordList::new(
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch \
    cdecl char char8_t char16_t char32_t class co_await co_return co_yield compl concept const \
    const_cast consteval constexpr constinit continue contract_assert decltype default delete do \
    double dynamic_cast else enum explicit export extern false float for friend goto if inline int \
    long mutable namespace new noexcept not not_eq nullptr operator or or_eq pascal private \
    protected public register reinterpret_cast requires restrict return short signed sizeof static \
    static_assert static_cast struct switch template this thread_local throw true try typedef \
    typeid typename typeof typeof_unqual union unsigned using virtual void volatile wchar_t while \
    xor xor_eq",
);

/// The object-like macros of compilers, and of C, POSIX, Windows, X11 and Qt headers, that
/// [`is_reserved_form`] does not cover.
static MACROS: WordList = WordList::new(
    "Always Bool Complex Convex False None Status Success True complex d_fileno \
    emit errno far h_addr h_errno hyper i386 imaginary interface linux math_errhandling mips near \
    noreturn sa_handler sa_sigaction sched_priority signals slots small sparc st_atime st_ctime \
    st_mtime stderr stdin stdout sun unix I IN",
);

pub(super) fn escape_member_name(name: String) -> String {
    // C reserves `_X`, and MSVC predefines or treats as keywords some of the form `_x`.
    let is_implementation_name = name.strip_prefix('_').is_some_and(|rest| {
        rest.starts_with(|first: char| first.is_ascii_uppercase()) || KEYWORDS.contains(rest)
    });
    if is_implementation_name {
        return format!("m{name}");
    }
    let is_reserved = is_reserved_form(&name) || KEYWORDS.contains(&name) || MACROS.contains(&name);
    if is_reserved && !name.ends_with('_') { name + "_" } else { name }
}

/// Whether `name` has the form of a macro, such as `EOF`, `M_PI` or `PRIu32`, or of a fixed-width
/// integer type, whose meaning a C++ member must not change.
fn is_reserved_form(name: &str) -> bool {
    let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let is_capitalized = name.starts_with(|first: char| first.is_ascii_uppercase());
    let is_uppercase = name.len() > 2 && !name.bytes().any(|byte| byte.is_ascii_lowercase());
    is_capitalized && (is_uppercase || name.contains('_'))
        || has_prefix(&["PRI", "SCN", "si_", "sigev_"])
        || has_prefix(&["int", "uint"]) && name.ends_with("_t")
}

/// Makes `name` fit to follow the prefix and its `_`.
pub(super) fn escape_global_name(name: String) -> String {
    name.trim_matches('_').to_owned()
}

/// Converts `name` to Pascal case. The result has a lowercase letter and no `_`, unlike the start
/// of a standard macro, so that no prefix and name spell the identifier of another prefix.
pub(super) fn derive_prefix(name: &str) -> String {
    let mut prefix = String::new();
    for word in name.split(|separator: char| separator.is_ascii() && !separator.is_alphanumeric()) {
        let is_digit = |character: char| character.is_ascii_digit();
        if prefix.ends_with(is_digit) && word.starts_with(is_digit) {
            prefix.push('x');
        }
        for (index, character) in word.chars().enumerate() {
            match character {
                _ if prefix.len() >= 4 * MAX_IDENTIFIER_BYTES => break,
                _ if !character.is_ascii() => _ = write!(prefix, "U{:04x}", u32::from(character)),
                _ if index == 0 => prefix.push(character.to_ascii_uppercase()),
                _ => prefix.push(character),
            }
        }
    }
    let is_valid = prefix.starts_with(|first: char| first.is_ascii_uppercase())
        && prefix.contains(|character: char| character.is_ascii_lowercase());
    if is_valid { prefix } else { format!("Shader{prefix}") }
}
