//! Adapts the descriptors of compute, render and mesh pipelines to a [`PipelineRequest`].

use super::super::render_state::FixedFunctionState;
use super::super::stage::PipelineKind;
use super::device::Device;
use super::error_sink::Operation;
use super::pipeline::{Pipeline, PipelineRequest, StageDescriptor, Substitutes, describe_stage};
use super::wgpu::{self, FragmentState};
use wgpu::custom::*;

pub(super) fn create_compute_pipeline(
    device: &Device,
    descriptor: &wgpu::ComputePipelineDescriptor,
) -> DispatchComputePipeline {
    let request = PipelineRequest {
        operation: Operation { name: "Device::create_compute_pipeline", label: descriptor.label },
        layout: descriptor.layout,
        stages: vec![describe_stage!(Compute, descriptor)],
        kind: PipelineKind::Compute,
    };
    let create_inner = |Substitutes { layout, modules }: Substitutes| {
        device.inner.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            layout,
            module: &modules[0],
            ..descriptor.clone()
        })
    };
    request.create(&device.context, create_inner, DispatchComputePipeline::custom)
}

pub(super) fn create_render_pipeline(
    device: &Device,
    descriptor: &wgpu::RenderPipelineDescriptor,
) -> DispatchRenderPipeline {
    let wgpu::RenderPipelineDescriptor { vertex, fragment, .. } = descriptor;
    let state = FixedFunctionState {
        buffers: vertex.buffers,
        primitive: descriptor.primitive,
        depth_stencil: descriptor.depth_stencil.as_ref(),
        multisample: descriptor.multisample,
        targets: fragment.as_ref().map_or(&[], |fragment| fragment.targets),
    };
    let stages = [Some(describe_stage!(Vertex, vertex)), describe_fragment(fragment)];
    let request = PipelineRequest {
        operation: Operation { name: "Device::create_render_pipeline", label: descriptor.label },
        layout: descriptor.layout,
        stages: stages.into_iter().flatten().collect(),
        kind: PipelineKind::Render(state.import()),
    };
    let create_inner = |Substitutes { layout, modules }: Substitutes| {
        device.inner.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            layout,
            vertex: wgpu::VertexState { module: &modules[0], ..vertex.clone() },
            fragment: substitute_fragment(fragment, modules),
            ..descriptor.clone()
        })
    };
    request.create(&device.context, create_inner, DispatchRenderPipeline::custom)
}

pub(super) fn create_mesh_pipeline(
    device: &Device,
    descriptor: &wgpu::MeshPipelineDescriptor,
) -> DispatchRenderPipeline {
    let wgpu::MeshPipelineDescriptor { task, mesh, fragment, .. } = descriptor;
    let state = FixedFunctionState {
        buffers: &[],
        primitive: descriptor.primitive,
        depth_stencil: descriptor.depth_stencil.as_ref(),
        multisample: descriptor.multisample,
        targets: fragment.as_ref().map_or(&[], |fragment| fragment.targets),
    };
    let task_stage = task.as_ref().map(|task| describe_stage!(Task, task));
    let stages = [task_stage, Some(describe_stage!(Mesh, mesh)), describe_fragment(fragment)];
    let request = PipelineRequest {
        operation: Operation { name: "Device::create_mesh_pipeline", label: descriptor.label },
        layout: descriptor.layout,
        stages: stages.into_iter().flatten().collect(),
        kind: PipelineKind::Render(state.import()),
    };
    let create_inner = |Substitutes { layout, modules }: Substitutes| {
        device.inner.create_mesh_pipeline(&wgpu::MeshPipelineDescriptor {
            layout,
            task: task.clone().map(|task| wgpu::TaskState { module: &modules[0], ..task }),
            mesh: wgpu::MeshState { module: &modules[usize::from(task.is_some())], ..mesh.clone() },
            fragment: substitute_fragment(fragment, modules),
            ..descriptor.clone()
        })
    };
    request.create(&device.context, create_inner, DispatchRenderPipeline::custom)
}

fn describe_fragment<'a>(fragment: &Option<FragmentState<'a>>) -> Option<StageDescriptor<'a>> {
    fragment.as_ref().map(|fragment| describe_stage!(Fragment, fragment))
}

fn substitute_fragment<'a>(
    fragment: &Option<FragmentState<'a>>,
    modules: &'a [wgpu::ShaderModule],
) -> Option<FragmentState<'a>> {
    Some(FragmentState { module: modules.last()?, ..fragment.clone()? })
}

impl ComputePipelineInterface for Pipeline<DispatchComputePipeline> {
    fn get_bind_group_layout(&self, index: u32) -> DispatchBindGroupLayout {
        let layout = self.state.get_bind_group_layout(index);
        layout.unwrap_or_else(|| self.inner.get_bind_group_layout(index))
    }

    since_31! { forward! {
        fn get_subgroup_size(&self) -> Option<u32>;
    }}
}

impl RenderPipelineInterface for Pipeline<DispatchRenderPipeline> {
    fn get_bind_group_layout(&self, index: u32) -> DispatchBindGroupLayout {
        let layout = self.state.get_bind_group_layout(index);
        layout.unwrap_or_else(|| self.inner.get_bind_group_layout(index))
    }
}
