//! The items of [`wgslc::wgpu`](super) that name wgpu's types, for wgpu 30.

use crate::validation::Rules;
use crate::{Error, Features, Module};
use wgpu_30 as wgpu;

/// Expands to its input if the version of wgpu is at least 31.
macro_rules! since_31 {
    ($($tokens:tt)*) => {};
}

/// Expands to its input if the version of wgpu is below 31.
macro_rules! before_31 {
    ($($tokens:tt)*) => { $($tokens)* };
}

#[path = "common/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each version of wgpu")]
mod common;

pub use common::*;

const RULES: Rules = Rules::Wgpu30;

fn parse_naga(module: &wgpu::naga::Module, features: &Features) -> Result<Module, Error> {
    crate::naga::v30::convert_module(module, features)
}
