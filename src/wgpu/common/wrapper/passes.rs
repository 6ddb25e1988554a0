//! Wrapped passes and render bundle encoders, which check their state at each draw and dispatch.

use super::context::Context;
use super::error_sink::Operation;
use super::pass_state::{DeferredError, PassState};
use super::wgpu::{self, BufferAddress, IndexFormat};
use std::ops::Range;
use std::sync::Arc;
use wgpu::custom::*;

since_31! { type BoundSize = Option<BufferAddress>; }
before_31! { type BoundSize = Option<wgpu::BufferSize>; }

/// `P` is wgpu-core's handle of a pass.
#[derive(Debug)]
pub(super) struct Pass<P> {
    pub inner: P,
    pub state: PassState,
}

impl<P> Pass<P> {
    pub fn new(inner: P, error: &Arc<DeferredError>) -> Self {
        Self { inner, state: PassState::new(Arc::clone(error)) }
    }
}

/// wgpu's traits require this. Dropping `inner` ends the pass.
impl<P> Drop for Pass<P> {
    fn drop(&mut self) {}
}

#[derive(Debug)]
pub(super) struct RenderBundleEncoder {
    inner: DispatchRenderBundleEncoder,
    state: PassState,
}

impl RenderBundleEncoder {
    pub fn new(inner: DispatchRenderBundleEncoder, context: &Arc<Context>) -> Self {
        Self { inner, state: PassState::new(DeferredError::new(context)) }
    }
}

/// Implements WebGPU's `GPUBindingCommandsMixin`, and `set_pipeline` for the handle `$pipeline`.
macro_rules! impl_binding_commands {
    ($pipeline:ty) => {
        fn set_pipeline(&mut self, pipeline: &$pipeline) {
            self.inner.set_pipeline(self.state.set_pipeline(pipeline, pipeline.as_custom()));
        }

        fn set_bind_group(
            &mut self,
            index: u32,
            group: Option<&DispatchBindGroup>,
            offsets: &[u32],
        ) {
            self.inner.set_bind_group(index, self.state.set_bind_group(index, group), offsets);
        }

        fn set_immediates(&mut self, offset: u32, data: &[u8]) {
            self.state.set_immediates(offset, data.len());
            self.inner.set_immediates(offset, data);
        }
    };
}
since_31! { pub(super) use impl_binding_commands; }

/// Implements the rest of WebGPU's `GPURenderCommandsMixin`.
macro_rules! impl_render_commands {
    () => {
        forward! {
            fn set_index_buffer(
                &mut self,
                buffer: &DispatchBuffer,
                format: IndexFormat,
                offset: BufferAddress,
                size: BoundSize
            );
            fn set_vertex_buffer(
                &mut self,
                slot: u32,
                buffer: Option<&DispatchBuffer>,
                offset: BufferAddress,
                size: BoundSize
            );
        }

        forward_checked! {
            fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>);
            fn draw_indexed(&mut self, indices: Range<u32>, base_vertex: i32, instances: Range<u32>);
            fn draw_indirect(&mut self, buffer: &DispatchBuffer, offset: BufferAddress);
            fn draw_indexed_indirect(&mut self, buffer: &DispatchBuffer, offset: BufferAddress);
        }
    };
}

/// Implements WebGPU's `GPUDebugCommandsMixin`.
macro_rules! impl_debug_commands {
    () => {
        forward! {
            fn insert_debug_marker(&mut self, label: &str);
            fn push_debug_group(&mut self, label: &str);
            fn pop_debug_group(&mut self);
        }
    };
}
since_31! { pub(super) use impl_debug_commands; }

macro_rules! impl_query_commands {
    () => {
        forward! {
            fn write_timestamp(&mut self, query_set: &DispatchQuerySet, index: u32);
            fn begin_pipeline_statistics_query(&mut self, query_set: &DispatchQuerySet, index: u32);
            fn end_pipeline_statistics_query(&mut self);
        }
    };
}

/// Implements the multi-draw methods: those with a count, and those with a count buffer.
macro_rules! impl_multi_draws {
    ($($with_count:ident, $with_count_buffer:ident;)*) => {$(
        forward_checked! {
            fn $with_count(&mut self, buffer: &DispatchBuffer, offset: BufferAddress, count: u32);
            fn $with_count_buffer(
                &mut self,
                buffer: &DispatchBuffer,
                offset: BufferAddress,
                count_buffer: &DispatchBuffer,
                count_offset: BufferAddress,
                max_count: u32
            );
        }
    )*};
}

impl ComputePassInterface for Pass<DispatchComputePass> {
    impl_binding_commands!(DispatchComputePipeline);
    impl_debug_commands!();
    impl_query_commands!();

    forward_checked! {
        fn dispatch_workgroups(&mut self, x: u32, y: u32, z: u32);
        fn dispatch_workgroups_indirect(&mut self, buffer: &DispatchBuffer, offset: BufferAddress);
    }

    fn transition_resources<'a>(
        &mut self,
        buffers: &mut dyn Iterator<Item = wgpu::BufferTransition<&'a DispatchBuffer>>,
        views: &mut dyn Iterator<Item = wgpu::TextureTransition<&'a DispatchTextureView>>,
    ) {
        self.inner.transition_resources(buffers, views);
    }
}

impl RenderPassInterface for Pass<DispatchRenderPass> {
    impl_binding_commands!(DispatchRenderPipeline);
    impl_render_commands!();
    impl_debug_commands!();
    impl_query_commands!();

    impl_multi_draws! {
        multi_draw_indirect, multi_draw_indirect_count;
        multi_draw_indexed_indirect, multi_draw_indexed_indirect_count;
        multi_draw_mesh_tasks_indirect, multi_draw_mesh_tasks_indirect_count;
    }

    forward_checked! {
        fn draw_mesh_tasks(&mut self, x: u32, y: u32, z: u32);
        fn draw_mesh_tasks_indirect(&mut self, buffer: &DispatchBuffer, offset: BufferAddress);
    }

    forward! {
        fn set_blend_constant(&mut self, color: wgpu::Color);
        fn set_scissor_rect(&mut self, x: u32, y: u32, width: u32, height: u32);
        fn set_viewport(&mut self, x: f32, y: f32, width: f32, height: f32, min: f32, max: f32);
        fn set_stencil_reference(&mut self, reference: u32);
        fn begin_occlusion_query(&mut self, index: u32);
        fn end_occlusion_query(&mut self);
    }

    fn execute_bundles(&mut self, bundles: &mut dyn Iterator<Item = &DispatchRenderBundle>) {
        // wgpu-core resets the state after each bundle, so it keeps the state if there is none.
        self.inner.execute_bundles(&mut bundles.inspect(|_| self.state.reset()));
    }
}

impl RenderBundleEncoderInterface for RenderBundleEncoder {
    impl_binding_commands!(DispatchRenderPipeline);
    impl_render_commands!();
    since_31! { impl_debug_commands!(); }

    fn finish(self, descriptor: &wgpu::RenderBundleDescriptor) -> DispatchRenderBundle {
        let DispatchRenderBundleEncoder::Core(inner) = self.inner else {
            unreachable!("only wgpu-core has Vulkan adapters");
        };
        let operation = Operation { name: "RenderBundleEncoder::finish", label: descriptor.label };
        self.state.error.report_with(operation, || inner.finish(descriptor))
    }

    fn finish_boxed(
        self: Box<Self>,
        descriptor: &wgpu::RenderBundleDescriptor,
    ) -> DispatchRenderBundle {
        self.finish(descriptor)
    }
}
