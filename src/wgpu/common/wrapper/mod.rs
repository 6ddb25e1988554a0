//! A custom wgpu back end that compiles shaders with wgslc, and forwards the rest to wgpu-core.
//!
//! Only the objects that affect shaders or their validation are wrapped. Queues, buffers, textures,
//! samplers, query sets, acceleration structures and command buffers are wgpu-core's own, so they
//! cost nothing and need no unwrapping. Each wrapper holds its target in a field named `inner`.

#[macro_use]
mod forward;

mod adapter;
mod bind_group;
mod compilation_info;
mod context;
mod descriptors;
mod device;
mod encoder;
mod error_sink;
mod external_params;
mod external_texture;
mod handles;
mod instance;
mod layouts;
mod pass_state;
mod passes;
mod pipeline;
since_31! { mod ray_tracing; }
mod shader_module;

use super::wgpu;
use crate::wgpu::{Statistics, sealed};

impl crate::wgpu::Instance for wgpu::Instance {}

impl sealed::Instance for wgpu::Instance {
    fn wrap(self) -> Self {
        Self::from_custom(instance::Instance { inner: self })
    }
}

impl crate::wgpu::Device for wgpu::Device {}

impl sealed::Device for wgpu::Device {
    fn get_statistics(&self) -> Option<Statistics> {
        Some(self.as_custom::<device::Device>()?.context.get_statistics())
    }

    fn get_inner(&self) -> Option<&Self> {
        Some(&self.as_custom::<device::Device>()?.context.device)
    }
}
