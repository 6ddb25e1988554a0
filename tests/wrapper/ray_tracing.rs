//! Ray tracing pipelines on a wrapped device, which wgpu has since version 31.

#[expect(dead_code, reason = "only the scene is used")]
#[path = "../../examples/ray_shadow.rs"]
mod example;

use example::support::Gpu;
use wgpu::{BufferUsages, Features};

const DECLARATIONS: &str = "
    enable wgpu_ray_tracing_pipeline;
    var<incoming_ray_payload> result: u32;";

/// The rays go down through the first instance, through the second one, and past both.
const GENERATION: &str = "
    @group(0) @binding(0) var scene: acceleration_structure;
    @group(0) @binding(1) var<storage, read_write> results: array<u32>;
    var<ray_payload> payload: u32;
    @ray_generation fn generate(@builtin(ray_invocation_id) id: vec3u) {
        let point = array(vec2(-0.45, 0.4), vec2(0.15, -0.05), vec2(0.9, 0.9))[id.x];
        payload = 0;
        let ray = RayDesc(RAY_FLAG_FORCE_NO_OPAQUE, 0xff, 0.1, 10, vec3(point, 2), vec3(0, 0, -1));
        traceRay(scene, ray, &payload);
        results[id.x] = payload;
    }";

const HIT_AND_MISS: &str = "
    override value: u32;
    @miss @incoming_payload(result) fn record_miss() { result += value; }
    @any_hit @incoming_payload(result) fn record_candidate() { result = value; }
    @closest_hit @incoming_payload(result) fn record_hit(@builtin(instance_custom_data) data: u32) {
        result += value + data;
    }";

fn describe_stage<'a>(
    module: &'a wgpu::ShaderModule,
    constants: &'a [(&str, f64)],
) -> wgpu::RayTracingStage<'a> {
    let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
    wgpu::RayTracingStage { module, entry_point: None, compilation_options }
}

#[test]
fn each_stage_has_its_own_module_and_constants() {
    testkit::validation_layer::enable();
    let features = example::FEATURES | Features::EXPERIMENTAL_RAY_TRACING_PIPELINES;
    let harness = testkit::gpu::get_gpu();
    if !harness
        .check_support("a ray tracing pipeline", harness.adapter.features().contains(features))
    {
        return;
    }
    let gpu = Gpu::open_wrapped(features).unwrap();
    let [generation, shading] = [GENERATION, HIT_AND_MISS].map(|text| {
        let source = wgpu::ShaderSource::Wgsl(format!("{DECLARATIONS}{text}").into());
        gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    });
    let pipeline = gpu.device.create_ray_tracing_pipeline(&wgpu::RayTracingPipelineDescriptor {
        label: None,
        layout: None,
        ray_generation: describe_stage(&generation, &[]),
        miss: describe_stage(&shading, &[("value", 7.0)]),
        intersections: &[wgpu::RayTracingIntersectionDescriptor::Triangle {
            closest_hit: describe_stage(&shading, &[("value", 20.0)]),
            any_hit: Some(describe_stage(&shading, &[("value", 300.0)])),
        }],
        max_recursion_depth: 1,
        cache: None,
    });
    assert_eq!(wgslc::wgpu::get_statistics(&gpu.device).unwrap().pipelines, 1);

    let scene = example::build_scene(&gpu).unwrap();
    let results = gpu.create_buffer(BufferUsages::STORAGE | BufferUsages::COPY_SRC, &[0; 12]);
    let resources = [scene.as_binding(), results.as_entire_binding()];
    let group = gpu.create_bind_group(&pipeline.get_bind_group_layout(0), &resources);
    let gpu = crate::v31::Gpu { device: gpu.device, queue: gpu.queue };
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_ray_tracing_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.trace_rays(3, 1, 1);
    });
    assert_eq!(gpu.read_buffer(&results), [320, 321, 7]);
}
