//! Tests of the library's public API.

mod compatibility;
mod dialects;
mod error_kinds;
mod external_texture;
mod limits;
mod linked_wgsl;
mod manual;
mod modules;
mod options;
mod pipelines;
mod reflection;
mod stress;
mod text;
mod wesl;
