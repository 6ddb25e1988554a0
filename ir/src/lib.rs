//! The typed intermediate representation that the front end, lowering and the back end share.

#![forbid(unsafe_code)]

pub mod eval;
pub mod hint;
pub mod limits;

mod buffer_size;
mod builtin;
mod capability;
mod code;
mod constant;
mod control_flow;
mod diagnostic;
mod features;
mod image_op;
mod index_vec;
mod intrinsic;
mod io;
mod lazy;
mod matrix_op;
mod module;
mod named_enum;
mod names;
mod op;
mod reflection;
mod root_tracer;
mod scalar;
mod scalar_value;
#[cfg(feature = "serde")]
mod serialize;
mod static_use;
mod target;
mod text;
mod types;
mod usage;
mod verify;

pub use buffer_size::*;
pub use builtin::*;
pub use capability::*;
pub use code::*;
pub use constant::*;
pub use control_flow::*;
pub use diagnostic::*;
pub use features::*;
pub use image_op::*;
pub use index_vec::*;
pub use intrinsic::*;
pub use io::*;
pub use lazy::{Lazy, LazyBTreeMap, LazyVec};
pub use matrix_op::MatrixOp;
pub use module::*;
pub use names::*;
pub use op::*;
pub use reflection::check_reflection_size;
pub use root_tracer::RootTracer;
pub use scalar::*;
pub use scalar_value::*;
pub use static_use::*;
pub use target::*;
pub use types::*;
pub use usage::*;
pub use verify::{IrForm, verify_module};
