//! Module-scope declarations. Types and constants are declared lazily, at their first use.

mod annotations;
mod cache;
mod constants;
mod entry_points;
mod globals;
mod interface;
mod specialization;
mod subgroup_matrices;
mod types;

pub(crate) use cache::DeclarationCache;
pub(crate) use subgroup_matrices::declares_subgroup_matrix;
pub(crate) use types::get_storage_class;
