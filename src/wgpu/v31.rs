//! Instantiates `common` for wgpu 31.

use crate::validation::Rules;
use crate::{Error, Features, Module};
use ::wgpu;

/// Expands to its input if the version of wgpu is at least 31.
macro_rules! since_31 {
    ($($tokens:tt)*) => { $($tokens)* };
}

/// Expands to its input if the version of wgpu is below 31.
macro_rules! before_31 {
    ($($tokens:tt)*) => {};
}

#[path = "common/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each version of wgpu")]
mod common;

pub use common::*;

const RULES: Rules = Rules::Wgpu;

fn parse_naga(module: &naga::Module, features: &Features) -> Result<Module, Error> {
    Module::from_naga(module, features)
}
