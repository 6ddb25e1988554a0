//! The invariants that the fuzzers check, and a structure-aware mutator. The `cargo fuzz` targets
//! and the property tests share both.
//!
//! An input is WGSL source. A leading line comment, if any, encodes the compiler options.

mod grammar;
mod mutate;
mod options;
mod property;
mod tokens;
mod wesl;
mod wesl_generator;

pub use mutate::{mutate_shader, mutate_tokens};
pub use property::{Outcome, check_input};
pub use wesl::{check_wesl_input, link_wesl_input, mutate_wesl};
pub use wesl_generator::generate_wesl;
