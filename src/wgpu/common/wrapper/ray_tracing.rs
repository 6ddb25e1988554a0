//! Ray tracing pipelines and passes, which wgpu has since version 31.

use super::super::stage::PipelineKind;
use super::device::Device;
use super::error_sink::Operation;
use super::passes::{Pass, impl_binding_commands, impl_debug_commands};
use super::pipeline::{Pipeline, PipelineRequest, StageDescriptor, Substitutes, describe_stage};
use super::wgpu::RayTracingIntersectionDescriptor::Triangle;
use super::wgpu::{self, BufferAddress, RayTracingStage};
use wgpu::custom::*;

pub(super) fn create_ray_tracing_pipeline(
    device: &Device,
    descriptor: &wgpu::RayTracingPipelineDescriptor,
) -> DispatchRayTracingPipeline {
    let mut stages = vec![
        describe_stage!(RayGeneration, descriptor.ray_generation),
        describe_stage!(Miss, descriptor.miss),
    ];
    for Triangle { closest_hit, any_hit } in descriptor.intersections {
        stages.push(describe_stage!(ClosestHit, closest_hit));
        stages.extend(any_hit.as_ref().map(|any_hit| describe_stage!(AnyHit, any_hit)));
    }
    let request = PipelineRequest {
        operation: Operation {
            name: "Device::create_ray_tracing_pipeline",
            label: descriptor.label,
        },
        layout: descriptor.layout,
        stages,
        kind: PipelineKind::RayTracing,
    };
    let create_inner = |Substitutes { layout, modules }: Substitutes| {
        // The stages are visited in the order above.
        let modules = &mut modules.iter();
        let ray_generation = substitute_stage(&descriptor.ray_generation, modules);
        let miss = substitute_stage(&descriptor.miss, modules);
        let intersections =
            descriptor.intersections.iter().map(|Triangle { closest_hit, any_hit }| Triangle {
                closest_hit: substitute_stage(closest_hit, modules),
                any_hit: any_hit.as_ref().map(|any_hit| substitute_stage(any_hit, modules)),
            });
        device.inner.create_ray_tracing_pipeline(&wgpu::RayTracingPipelineDescriptor {
            layout,
            ray_generation,
            miss,
            intersections: &intersections.collect::<Vec<_>>(),
            ..descriptor.clone()
        })
    };
    request.create(&device.context, create_inner, DispatchRayTracingPipeline::custom)
}

fn substitute_stage<'a>(
    stage: &RayTracingStage<'a>,
    modules: &mut impl Iterator<Item = &'a wgpu::ShaderModule>,
) -> RayTracingStage<'a> {
    RayTracingStage { module: modules.next().expect("each stage has a module"), ..stage.clone() }
}

impl RayTracingPipelineInterface for Pipeline<DispatchRayTracingPipeline> {
    fn get_bind_group_layout(&self, index: u32) -> DispatchBindGroupLayout {
        let layout = self.state.get_bind_group_layout(index);
        layout.unwrap_or_else(|| self.inner.get_bind_group_layout(index))
    }
}

impl RayTracingPassInterface for Pass<DispatchRayTracingPass> {
    impl_binding_commands!(DispatchRayTracingPipeline);
    impl_debug_commands!();

    forward_checked! {
        fn trace_rays(&mut self, x: u32, y: u32, z: u32);
        fn trace_rays_indirect(&mut self, buffer: &DispatchBuffer, offset: BufferAddress);
    }
}
