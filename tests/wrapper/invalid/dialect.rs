//! Binding arrays, mesh pipelines and ray tracing pipelines.

use super::commands::{
    TOO_SMALL, UnsizedLayout, create_buffer, dispatch_with_group, run_render_pass,
};
use super::harness::collect_errors;
use super::*;
use std::num::NonZeroU32;
use wgpu::{BindGroupLayoutEntry, Features, ShaderStages};

pub const BINDING_ARRAYS: Features = Features::TEXTURE_BINDING_ARRAY
    .union(Features::BUFFER_BINDING_ARRAY)
    .union(Features::STORAGE_RESOURCE_BINDING_ARRAY);
pub const MESH_SHADERS: Features = Features::EXPERIMENTAL_MESH_SHADER;
pub const RAY_TRACING: Features =
    Features::EXPERIMENTAL_RAY_TRACING_PIPELINES.union(Features::EXPERIMENTAL_RAY_QUERY);

/// Creates a pipeline that reads element 0 of `binding_array<{arguments}>` of buffers.
fn create_array_reader(
    run: &Run,
    arguments: &str,
    min_size: u64,
    count: u32,
) -> (wgpu::ComputePipeline, wgpu::BindGroupLayout) {
    let source = format!(
        "enable wgpu_binding_array; struct Item {{ matrix: mat4x4f }}
         @group(0) @binding(0) var<storage> data: binding_array<{arguments}>;
         @compute @workgroup_size(1) fn main() {{ let value = data[0].matrix; }}"
    );
    let entries = &[BindGroupLayoutEntry {
        binding: 0,
        visibility: ShaderStages::COMPUTE,
        ty: create_buffer_type(wgpu::BufferBindingType::Storage { read_only: true }, min_size),
        count: NonZeroU32::new(count),
    }];
    let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries };
    let group = run.device.create_bind_group_layout(&descriptor);
    let layout = run.create_layout(&[Some(&group)], 0);
    (Descriptor::new(source).with_layout(layout).create_compute(run), group)
}

#[test]
fn binding_array_is_resized_to_its_entry() {
    if check_features(BINDING_ARRAYS) {
        check_accepted(|run| {
            for arguments in ["Item", "Item, 1", "Item, 4"] {
                for count in [0, 1, 2, 8] {
                    create_array_reader(run, arguments, 0, count);
                }
            }
        });
    }
}

invalid_cases! { CreatePipeline if BINDING_ARRAYS:
    array_element_exceeds_the_minimum_size, "needs 64 bytes", |run| {
        create_array_reader(run, "Item", run.pick(64, 48), 2)
    };
}

/// Dispatches with an array of three buffers, which have `sizes`.
fn dispatch_with_array(run: &Run, sizes: [u64; 3]) {
    let (pipeline, layout) = &create_array_reader(run, "Item", 0, 3);
    let buffers = sizes.map(|size| create_buffer(run, size));
    let elements = buffers.each_ref().map(wgpu::Buffer::as_entire_buffer_binding);
    let resource = wgpu::BindingResource::BufferArray(&elements);
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
    let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries };
    dispatch_with_group(run, pipeline, &run.device.create_bind_group(&descriptor), &[]);
}

invalid_cases! { FinishEncoder if BINDING_ARRAYS:
    last_array_element_is_too_small, TOO_SMALL, |run| {
        dispatch_with_array(run, [64, 64, run.pick(64, 48)])
    };
}

/// Stock wgpu checks only the last element, so it lets a shader read beyond another.
#[test]
fn wrapper_checks_every_array_element() {
    if check_features(BINDING_ARRAYS) {
        let [_, errors] = collect_errors(false, |run| dispatch_with_array(run, [64, 48, 64]));
        let (step, message) = errors.first().expect("the wrapper should report an error");
        assert!(*step == Step::FinishEncoder && message.contains(TOO_SMALL), "{errors:#?}");
    }
}

const MESH_PIPELINE: &str = "
    enable wgpu_mesh_shader;
    @group(0) @binding(0) var<storage> data: mat4x4f;
    var<task_payload> sent: array<u32, 4>;
    var<task_payload> received: array<f32, 4>;
    struct Vertex { @builtin(position) position: vec4f, @location(0) uv: vec2f }
    struct Primitive {
        @builtin(triangle_indices) indices: vec3u,
        @per_primitive @location(1) tint: vec4f,
    }
    struct Output {
        @builtin(vertices) vertices: array<Vertex, 3>,
        @builtin(primitives) primitives: array<Primitive, 1>,
        @builtin(vertex_count) vertex_count: u32,
        @builtin(primitive_count) primitive_count: u32,
    }
    var<workgroup> output: Output;
    @task @payload(sent) @workgroup_size(1)
    fn ts() -> @builtin(mesh_task_size) vec3u { sent[0] = 0; return vec3u(1); }
    @mesh(output) @payload(received) @workgroup_size(2)
    fn ms() { output.vertex_count = u32(received[0] * data[0].x); output.primitive_count = 0; }
    @fragment fn fs(@location(0) coordinates: vec2f, @per_primitive @location(1) color: vec4f) {}";

/// Replaces `old` with `new` in the invalid twin of [`MESH_PIPELINE`].
fn change_mesh_source(run: &Run, old: &str, new: &str) {
    Descriptor::new(MESH_PIPELINE.replace(old, run.pick(old, new))).create_mesh(run, true);
}

fn draw_mesh(run: &Run, draw: fn(&mut wgpu::RenderPass, &wgpu::Buffer)) {
    let layout = UnsizedLayout::with_options(run, ShaderStages::MESH, false);
    let descriptor = Descriptor { source: MESH_PIPELINE.into(), ..layout.describe_reader("vec4f") };
    run_render_pass(run, |pass| {
        pass.set_pipeline(&descriptor.create_mesh(run, true));
        pass.set_bind_group(0, &layout.create_picked_group(), &[]);
        draw(pass, &create_buffer(run, 64));
    });
}

invalid_cases! { CreatePipeline if MESH_SHADERS:
    task_workgroup_too_large, "4000", |run| change_mesh_source(run, "size(1)", "size(4000)");
    mesh_workgroup_too_large, "4000", |run| change_mesh_source(run, "size(2)", "size(4000)");
    task_payload_too_large, "`max_task_payload_size`", |run| {
        change_mesh_source(run, "32, 4>", "32, 20000>")
    };
    too_many_mesh_vertices, "`max_mesh_output_vertices`", |run| {
        change_mesh_source(run, "Vertex, 3", "Vertex, 300")
    };
    too_many_mesh_primitives, "`max_mesh_output_primitives`", |run| {
        change_mesh_source(run, "Primitive, 1", "Primitive, 300")
    };
    task_payloads_differ, "20 bytes of payload", |run| change_mesh_source(run, "f32, 4", "f32, 5");
    task_payload_without_task_shader, "no task shader", |run| {
        Descriptor::new(MESH_PIPELINE).create_mesh(run, run.pick(true, false))
    };
    mesh_topology_differs, "topology is line-list", |run| {
        let topology = run.pick(Default::default(), wgpu::PrimitiveTopology::LineList);
        Descriptor { topology, ..Descriptor::new(MESH_PIPELINE) }.create_mesh(run, true)
    };
    missing_mesh_output, "no output of the mesh shader `ms`", |run| {
        change_mesh_source(run, "(0) coordinates", "(2) coordinates")
    };
    per_primitive_differs, "`@per_primitive`", |run| {
        change_mesh_source(run, "@per_primitive @location(1) color", "@location(1) color")
    };
    invisible_to_mesh, "not visible to the mesh stage", |run| {
        let visibility = run.pick(ShaderStages::MESH, ShaderStages::TASK);
        let layout = UnsizedLayout::with_options(run, visibility, false);
        let descriptor = layout.describe_reader("vec4f");
        Descriptor { source: MESH_PIPELINE.into(), ..descriptor }.create_mesh(run, true)
    };
}

invalid_cases! { FinishEncoder if MESH_SHADERS:
    mesh_draw, TOO_SMALL, |run| draw_mesh(run, |pass, _| pass.draw_mesh_tasks(1, 1, 1));
    indirect_mesh_draw, TOO_SMALL, |run| {
        draw_mesh(run, |pass, buffer| pass.draw_mesh_tasks_indirect(buffer, 0))
    };
    multi_mesh_draw, TOO_SMALL, |run| {
        draw_mesh(run, |pass, buffer| pass.multi_draw_mesh_tasks_indirect(buffer, 0, 2))
    };
}

/// Creates a pipeline whose miss shader has a payload of type `ty`, and the others `vec2f`.
fn create_ray_tracer(run: &Run, ty: &str, layout: &UnsizedLayout) -> wgpu::RayTracingPipeline {
    let source = format!(
        "enable wgpu_ray_tracing_pipeline;
         @group(0) @binding(0) var<storage> data: mat4x4f;
         var<ray_payload> sent: vec2f;
         var<incoming_ray_payload> missed: {ty};
         var<incoming_ray_payload> hit: vec2f;
         @ray_generation fn generate() {{ sent = data[0].xy; }}
         @miss @incoming_payload(missed) fn on_miss() {{ missed = {ty}(); }}
         @closest_hit @incoming_payload(hit) fn on_hit() {{ hit = vec2f(); }}"
    );
    Descriptor { source, ..layout.describe_reader("vec4f") }.create_ray_tracing(run)
}

invalid_cases! { CreatePipeline if RAY_TRACING:
    ray_payloads_differ, "`missed` of `on_miss` has another type", |run| {
        let layout = UnsizedLayout::with_options(run, ShaderStages::RAY_GENERATION, false);
        create_ray_tracer(run, run.pick("vec2f", "vec2u"), &layout)
    };
    invisible_to_ray_generation, "not visible to the ray_generation stage", |run| {
        let visibility = run.pick(ShaderStages::RAY_GENERATION, ShaderStages::MISS);
        create_ray_tracer(run, "vec2f", &UnsizedLayout::with_options(run, visibility, false))
    };
}

invalid_cases! { FinishEncoder if RAY_TRACING:
    ray_launch, TOO_SMALL, |run| {
        let layout = UnsizedLayout::with_options(run, ShaderStages::RAY_GENERATION, false);
        run.submit(|encoder| {
            let mut pass = encoder.begin_ray_tracing_pass(&Default::default());
            pass.set_pipeline(&create_ray_tracer(run, "vec2f", &layout));
            pass.set_bind_group(0, &layout.create_picked_group(), &[]);
            pass.trace_rays(1, 1, 1);
        })
    };
}
