//! The state that a wrapped device shares with the objects created from it.

use super::super::device::create_validator;
use super::super::features::get_dialect_features;
use super::super::hal::query_vulkan_features;
use super::super::options_for;
use super::error_sink::ErrorSink;
use super::wgpu::{self, custom::DispatchDevice};
use crate::validation::{Rules, Validator};
use crate::wgpu::Statistics;
use crate::wgpu::vulkan::VulkanFeatures;
use crate::{Features, Options};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Debug)]
pub(super) struct Context {
    /// wgpu-core's device.
    pub device: wgpu::Device,
    /// The handle of `device`.
    pub handle: DispatchDevice,
    /// The features that the application sees, which differ from those of `device`.
    pub features: wgpu::Features,
    pub shader_features: Features,
    pub vulkan: VulkanFeatures,
    pub options: Options,
    pub validator: Validator,
    pub max_bind_groups: u32,
    pub errors: Arc<ErrorSink>,
    statistics: Mutex<Statistics>,
}

impl Context {
    pub fn new(
        device: wgpu::Device,
        handle: DispatchDevice,
        features: wgpu::Features,
        adapter_limits: &wgpu::Limits,
    ) -> Self {
        let mut limits = device.limits();
        // wgpu 30 does not check workgroup memory, so its applications can exceed the requested limit.
        if super::super::RULES == Rules::Wgpu30 {
            limits.max_compute_workgroup_storage_size =
                adapter_limits.max_compute_workgroup_storage_size;
        }
        let vulkan = query_vulkan_features(&device).expect("only Vulkan 1.1 adapters are wrapped");
        Self {
            features,
            shader_features: get_dialect_features(features),
            options: vulkan.configure_options(options_for(&limits)),
            validator: create_validator(&limits),
            max_bind_groups: limits.max_bind_groups,
            errors: ErrorSink::attach(&device),
            statistics: Mutex::default(),
            device,
            handle,
            vulkan,
        }
    }

    pub fn get_statistics(&self) -> Statistics {
        *self.statistics.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn update_statistics(&self, update: impl FnOnce(&mut Statistics)) {
        update(&mut self.statistics.lock().unwrap_or_else(PoisonError::into_inner));
    }
}
