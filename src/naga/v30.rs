//! Instantiates `common` for naga 30, whose modules only the wrapper of wgpu 30 receives.

use naga_30 as naga;

/// A `match` with the arms that apply to this version of naga.
macro_rules! match_by_version {
    ($value:expr, { $($common:tt)* } since_31 $newer:tt $(before_31 { $($older:tt)* })?) => {
        match $value { $($common)* $($($older)*)? }
    };
}

#[path = "common/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is compiled once for each version of naga")]
mod common;

pub(crate) use common::convert_module;
