//! Render pipelines on a wrapped device, compared with stock wgpu's.

use super::gpu::{Gpu, TARGET_FORMAT, TARGET_SIZE, describe_entry};
use super::wgpu::util::RenderEncoder;
use super::wgpu::{self, Features};

const SOURCE: &str = "
    struct Varyings { @builtin(position) position: vec4f, @location(2) uv: vec2f }
    override blue: f32;
    var<immediate> shift: f32;
    @group(0) @binding(5) var<uniform> gain: vec4f;
    @vertex fn transform(@location(3) corner: vec2f) -> Varyings {
        return Varyings(vec4(corner.x + shift, corner.y, 0, 1), corner);
    }
    @fragment fn shade(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
        return vec4(in.uv, blue, select(0.25, 1.0, is_front)) * gain;
    }";

/// A triangle that uses every kind of state. It is asymmetric, so that a flip would show.
struct Scene {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl Scene {
    fn new(gpu: &Gpu) -> Self {
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: None,
        };
        let (layout, group_layout) = gpu.create_layouts(&[describe_entry(5, ty)], 4);
        let module = &gpu.create_module(SOURCE);
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: 8,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &wgpu::vertex_attr_array![3 => Float32x2],
                })],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("shade"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[("blue", 0.6)],
                    ..Default::default()
                },
                targets: &[Some(TARGET_FORMAT.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let gains = gpu.create_buffer(&[[0; 64], [1f32.to_bits(); 64]].concat());
        let gain =
            wgpu::BufferBinding { buffer: &gains, offset: 0, size: wgpu::BufferSize::new(16) };
        Self {
            pipeline,
            group: gpu.create_group(&group_layout, &[(5, wgpu::BindingResource::Buffer(gain))]),
            vertices: gpu.create_buffer(&[0.0, 0.0, 1.0, 0.0, 0.0, 1.0].map(f32::to_bits)),
            indices: gpu.create_buffer(&[0, 1, 2]),
        }
    }

    fn draw<'a>(&'a self, encoder: &mut impl RenderEncoder<'a>) {
        encoder.set_pipeline(&self.pipeline);
        encoder.set_bind_group(0, Some(&self.group), &[256]);
        encoder.set_immediates(0, &(-0.5f32).to_ne_bytes());
        encoder.set_vertex_buffer(0, Some(self.vertices.slice(..)));
        encoder.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        encoder.draw_indexed(0..3, 0, 0..1);
    }
}

fn render_stock() -> Vec<u32> {
    let gpu = Gpu::open_plain(Features::IMMEDIATES);
    let scene = Scene::new(&gpu);
    let pixels = gpu.render(None, |pass| scene.draw(pass));
    assert!(count_covered(&pixels) > TARGET_SIZE * TARGET_SIZE / 10);
    pixels
}

fn count_covered(pixels: &[u32]) -> u32 {
    pixels.iter().filter(|&&pixel| pixel != 0).count() as u32
}

#[test]
fn pass_matches_stock_and_counts_its_samples() {
    let gpu = Gpu::open_wrapped(Features::IMMEDIATES);
    let scene = Scene::new(&gpu);
    let descriptor =
        wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Occlusion, count: 1 };
    let (query_set, results) =
        (gpu.device.create_query_set(&descriptor), gpu.create_buffer(&[0; 2]));
    let pixels = gpu.render(Some(&query_set), |pass| {
        pass.push_debug_group("triangle");
        pass.begin_occlusion_query(0);
        scene.draw(pass);
        pass.end_occlusion_query();
        pass.pop_debug_group();
    });
    assert!(pixels == render_stock());
    assert_eq!(gpu.count_pipelines(), [1, 0]);
    gpu.submit(|encoder| encoder.resolve_query_set(&query_set, 0..1, &results, 0));
    assert_ne!(gpu.read_buffer(&results), [0, 0]);
}

#[test]
fn bundle_matches_stock() {
    let gpu = Gpu::open_wrapped(Features::IMMEDIATES);
    let scene = Scene::new(&gpu);
    let mut encoder =
        gpu.device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
            color_formats: &[Some(TARGET_FORMAT)],
            sample_count: 1,
            ..Default::default()
        });
    scene.draw(&mut encoder);
    let bundle = encoder.finish(&Default::default());
    assert!(gpu.render(None, |pass| pass.execute_bundles([&bundle])) == render_stock());
}
