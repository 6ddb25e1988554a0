//! The wrapped device.

use super::context::Context;
use super::encoder::CommandEncoder;
use super::error_sink::Operation;
use super::passes::RenderBundleEncoder;
use super::{bind_group, descriptors, external_texture, layouts, shader_module, wgpu};
use crate::Error;
use std::pin::Pin;
use std::sync::Arc;
use wgpu::custom::*;

#[derive(Debug)]
pub(super) struct Device {
    pub inner: DispatchDevice,
    pub context: Arc<Context>,
}

pub(super) fn unwrap_device(device: &DispatchDevice) -> &DispatchDevice {
    device.as_custom::<Device>().map_or(device, |wrapper| &wrapper.inner)
}

impl Device {
    /// Checks a feature of which wgpu-core's device has another value than the application's.
    pub fn check_feature(&self, feature: wgpu::Features) -> Result<(), Error> {
        match self.context.features.contains(feature) {
            true => Ok(()),
            false => Err(Error::from_message(format!("the device lacks the feature {feature}"))),
        }
    }
}

impl DeviceInterface for Device {
    fn features(&self) -> wgpu::Features {
        self.context.features
    }

    fn create_shader_module(
        &self,
        descriptor: wgpu::ShaderModuleDescriptor,
        checks: wgpu::ShaderRuntimeChecks,
    ) -> DispatchShaderModule {
        shader_module::create_shader_module(self, descriptor, checks)
    }

    #[expect(unsafe_code, reason = "the trait's method is unsafe")]
    unsafe fn create_shader_module_passthrough(
        &self,
        descriptor: &wgpu::ShaderModuleDescriptorPassthrough,
    ) -> DispatchShaderModule {
        let label = descriptor.label;
        // SAFETY: the inner method has the same contract, and rejects a descriptor without code.
        let create =
            |descriptor| unsafe { self.inner.create_shader_module_passthrough(descriptor) };
        let Err(error) = self.check_feature(wgpu::Features::PASSTHROUGH_SHADERS) else {
            return create(descriptor);
        };
        let operation = Operation { name: "Device::create_shader_module_passthrough", label };
        let empty = wgpu::ShaderModuleDescriptorPassthrough { label, ..Default::default() };
        self.context.errors.fail(operation.convert_error(error), || create(&empty))
    }

    fn create_bind_group_layout(
        &self,
        descriptor: &wgpu::BindGroupLayoutDescriptor,
    ) -> DispatchBindGroupLayout {
        DispatchBindGroupLayout::custom(layouts::BindGroupLayout::new(
            &self.context,
            descriptor,
            None,
        ))
    }

    fn create_pipeline_layout(
        &self,
        descriptor: &wgpu::PipelineLayoutDescriptor,
    ) -> DispatchPipelineLayout {
        layouts::create_pipeline_layout(self, descriptor)
    }

    fn create_bind_group(&self, descriptor: &wgpu::BindGroupDescriptor) -> DispatchBindGroup {
        bind_group::create_bind_group(self, descriptor)
    }

    fn create_external_texture(
        &self,
        descriptor: &wgpu::ExternalTextureDescriptor,
        planes: &[&wgpu::TextureView],
    ) -> DispatchExternalTexture {
        external_texture::create_external_texture(self, descriptor, planes)
    }

    fn create_compute_pipeline(
        &self,
        descriptor: &wgpu::ComputePipelineDescriptor,
    ) -> DispatchComputePipeline {
        descriptors::create_compute_pipeline(self, descriptor)
    }

    fn create_render_pipeline(
        &self,
        descriptor: &wgpu::RenderPipelineDescriptor,
    ) -> DispatchRenderPipeline {
        descriptors::create_render_pipeline(self, descriptor)
    }

    fn create_mesh_pipeline(
        &self,
        descriptor: &wgpu::MeshPipelineDescriptor,
    ) -> DispatchRenderPipeline {
        descriptors::create_mesh_pipeline(self, descriptor)
    }

    fn create_command_encoder(
        &self,
        descriptor: &wgpu::CommandEncoderDescriptor,
    ) -> DispatchCommandEncoder {
        let inner = self.inner.create_command_encoder(descriptor);
        DispatchCommandEncoder::custom(CommandEncoder::new(inner, &self.context))
    }

    fn create_render_bundle_encoder(
        &self,
        descriptor: &wgpu::RenderBundleEncoderDescriptor,
    ) -> DispatchRenderBundleEncoder {
        let inner = self.inner.create_render_bundle_encoder(descriptor);
        DispatchRenderBundleEncoder::custom(RenderBundleEncoder::new(inner, &self.context))
    }

    fn on_uncaptured_error(&self, handler: Arc<dyn wgpu::UncapturedErrorHandler>) {
        self.context.errors.set_handler(handler);
    }

    fn push_error_scope(&self, filter: wgpu::ErrorFilter) -> u32 {
        self.context.errors.push_scope(filter)
    }

    fn pop_error_scope(&self, index: u32) -> Pin<Box<dyn PopErrorScopeFuture>> {
        Box::pin(std::future::ready(self.context.errors.pop_scope(index)))
    }

    forward! {
        fn limits(&self) -> wgpu::Limits;
        fn adapter_info(&self) -> wgpu::AdapterInfo;
        fn create_buffer(&self, descriptor: &wgpu::BufferDescriptor) -> DispatchBuffer;
        fn create_texture(&self, descriptor: &wgpu::TextureDescriptor) -> DispatchTexture;
        fn create_sampler(&self, descriptor: &wgpu::SamplerDescriptor) -> DispatchSampler;
        fn create_query_set(&self, descriptor: &wgpu::QuerySetDescriptor) -> DispatchQuerySet;
        fn create_tlas(&self, descriptor: &wgpu::CreateTlasDescriptor) -> DispatchTlas;
        fn create_blas(
            &self,
            descriptor: &wgpu::CreateBlasDescriptor,
            sizes: wgpu::BlasGeometrySizeDescriptors
        ) -> (Option<u64>, DispatchBlas);
        fn set_device_lost_callback(&self, callback: BoxDeviceLostCallback);
        fn poll(&self, poll_type: wgpu::wgt::PollType<u64>)
            -> Result<wgpu::PollStatus, wgpu::PollError>;
        fn get_internal_counters(&self) -> wgpu::InternalCounters;
        fn generate_allocator_report(&self) -> Option<wgpu::AllocatorReport>;
        fn destroy(&self);
    }

    forward! {
        unsafe fn create_pipeline_cache(&self, descriptor: &wgpu::PipelineCacheDescriptor)
            -> DispatchPipelineCache;
        unsafe fn start_graphics_debugger_capture(&self);
        unsafe fn stop_graphics_debugger_capture(&self);
    }

    since_31! {
        fn is_surface_supported(&self, surface: &DispatchSurface) -> bool {
            self.inner.is_surface_supported(super::instance::unwrap_surface(surface))
        }

        fn create_ray_tracing_pipeline(
            &self,
            descriptor: &wgpu::RayTracingPipelineDescriptor,
        ) -> DispatchRayTracingPipeline {
            super::ray_tracing::create_ray_tracing_pipeline(self, descriptor)
        }

        forward! {
            fn queue(&self) -> DispatchQueue;
        }
    }
}
