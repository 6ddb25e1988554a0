//! The wrapped command encoder.

use super::context::Context;
use super::error_sink::Operation;
use super::pass_state::DeferredError;
use super::passes::Pass;
use super::wgpu::{self, BufferAddress, Extent3d, TexelCopyBufferInfo, TexelCopyTextureInfo};
use std::sync::Arc;
use wgpu::custom::*;

#[derive(Debug)]
pub(super) struct CommandEncoder {
    inner: DispatchCommandEncoder,
    error: Arc<DeferredError>,
}

impl CommandEncoder {
    pub fn new(inner: DispatchCommandEncoder, context: &Arc<Context>) -> Self {
        Self { inner, error: DeferredError::new(context) }
    }
}

impl CommandEncoderInterface for CommandEncoder {
    fn begin_compute_pass(&self, descriptor: &wgpu::ComputePassDescriptor) -> DispatchComputePass {
        let inner = self.inner.begin_compute_pass(descriptor);
        DispatchComputePass::custom(Pass::new(inner, &self.error))
    }

    fn begin_render_pass(&self, descriptor: &wgpu::RenderPassDescriptor) -> DispatchRenderPass {
        let inner = self.inner.begin_render_pass(descriptor);
        DispatchRenderPass::custom(Pass::new(inner, &self.error))
    }

    since_31! {
        fn begin_ray_tracing_pass(
            &self,
            descriptor: &wgpu::RayTracingPassDescriptor,
        ) -> DispatchRayTracingPass {
            let inner = self.inner.begin_ray_tracing_pass(descriptor);
            DispatchRayTracingPass::custom(Pass::new(inner, &self.error))
        }
    }

    fn finish(&mut self) -> DispatchCommandBuffer {
        let operation = Operation { name: "CommandEncoder::finish", label: None };
        self.error.report_with(operation, || self.inner.finish())
    }

    fn mark_acceleration_structures_built<'a>(
        &self,
        blas: &mut dyn Iterator<Item = &'a wgpu::Blas>,
        tlas: &mut dyn Iterator<Item = &'a wgpu::Tlas>,
    ) {
        self.inner.mark_acceleration_structures_built(blas, tlas);
    }

    fn build_acceleration_structures<'a>(
        &self,
        blas: &mut dyn Iterator<Item = &'a wgpu::BlasBuildEntry<'a>>,
        tlas: &mut dyn Iterator<Item = &'a wgpu::Tlas>,
    ) {
        self.inner.build_acceleration_structures(blas, tlas);
    }

    fn transition_resources<'a>(
        &mut self,
        buffers: &mut dyn Iterator<Item = wgpu::BufferTransition<&'a DispatchBuffer>>,
        textures: &mut dyn Iterator<Item = wgpu::TextureTransition<&'a DispatchTexture>>,
    ) {
        self.inner.transition_resources(buffers, textures);
    }

    forward! {
        fn copy_buffer_to_buffer(
            &self,
            source: &DispatchBuffer,
            source_offset: BufferAddress,
            target: &DispatchBuffer,
            target_offset: BufferAddress,
            size: Option<BufferAddress>
        );
        fn copy_buffer_to_texture(
            &self, source: TexelCopyBufferInfo, target: TexelCopyTextureInfo, size: Extent3d
        );
        fn copy_texture_to_buffer(
            &self, source: TexelCopyTextureInfo, target: TexelCopyBufferInfo, size: Extent3d
        );
        fn copy_texture_to_texture(
            &self, source: TexelCopyTextureInfo, target: TexelCopyTextureInfo, size: Extent3d
        );
        fn clear_texture(&self, texture: &DispatchTexture, range: &wgpu::ImageSubresourceRange);
        fn clear_buffer(
            &self, buffer: &DispatchBuffer, offset: BufferAddress, size: Option<BufferAddress>
        );
        fn insert_debug_marker(&self, label: &str);
        fn push_debug_group(&self, label: &str);
        fn pop_debug_group(&self);
        fn write_timestamp(&self, query_set: &DispatchQuerySet, index: u32);
        fn resolve_query_set(
            &self,
            query_set: &DispatchQuerySet,
            first_index: u32,
            count: u32,
            target: &DispatchBuffer,
            target_offset: BufferAddress
        );
    }
}
