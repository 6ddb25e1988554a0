//! The code that is compiled once for each version of wgpu.
//!
//! Each file imports `wgpu` from its parent, which shadows the crate of that name. `since_31!` and
//! `before_31!` mark where the versions differ.

mod convert;
mod debug_info;
mod device;
mod features;
mod hal;
mod layout;
mod passthrough;
mod pipeline;
mod render_state;
mod stage;
mod wrapper;

use super::{RULES, parse_naga, wgpu};

pub use device::{options_for, options_for_device, query_matrix_support};
pub use features::{features_for, required_features};
pub use layout::{DeviceLayouts, Layout};
pub use passthrough::{Descriptor, Shader, compile};
pub use pipeline::{
    ComputePipelineDescriptor, RenderPipelineDescriptor, create_compute_pipeline,
    create_render_pipeline,
};
pub use stage::ShaderStage;
