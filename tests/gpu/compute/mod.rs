//! The compute stage: built-in values, workgroup memory and subgroup operations.

mod elision;
mod indices;
mod subgroups;
mod workgroup;
