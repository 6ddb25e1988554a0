//! Differential tests of errors: stock wgpu and the wrapper must fail in the same calls.
//!
//! Each case is one function that chooses between a valid and an invalid value with [`Run::pick`].
//! It runs four times, since the valid twin shows that the invalid value is the only cause.

/// Declares a test for each `name, "part of the wrapper's message", |run| body;`.
/// The first error of each must be in the call `$step`. `$features` are optional device features.
macro_rules! invalid_cases {
    ($step:ident: $($cases:tt)*) => {
        invalid_cases!($step if NO_FEATURES: $($cases)*);
    };
    ($step:ident if $features:ident: $($name:ident, $message:expr, $case:expr;)*) => {$(
        #[test]
        fn $name() {
            if check_features($features) {
                check_case(Step::$step, $message, $case);
            }
        }
    )*};
}

mod accepted;
mod bindings;
mod commands;
mod descriptor;
mod dialect;
mod harness;
mod interfaces;
mod stages;

use descriptor::{Descriptor, create_buffer_type, create_texture_type};
use harness::{Run, Step, check_accepted, check_case, check_features};

const NO_FEATURES: wgpu::Features = wgpu::Features::empty();
