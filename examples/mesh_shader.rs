//! Generates geometry with a task shader and a mesh shader:
//! `cargo run --features wgpu --example mesh_shader -- mesh.png`
//!
//! The image has regular polygons with 3 to 8 sides, and each triangle has a color of its own.

mod support;

use std::path::Path;

use support::{Gpu, Result};

pub const FEATURES: wgpu::Features = wgpu::Features::EXPERIMENTAL_MESH_SHADER;

fn main() -> Result<()> {
    support::run_with_output_path(run)
}

pub fn run(path: &Path) -> Result<()> {
    let gpu = Gpu::open_wrapped(FEATURES)?;
    let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("dialect/mesh_shader.wgsl"));
    let options = wgpu::PipelineCompilationOptions::default;
    let pipeline = gpu.device.create_mesh_pipeline(&wgpu::MeshPipelineDescriptor {
        label: None,
        layout: None,
        task: Some(wgpu::TaskState { module, entry_point: None, compilation_options: options() }),
        mesh: wgpu::MeshState { module, entry_point: None, compilation_options: options() },
        fragment: Some(support::describe_fragment(module)),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview: None,
        cache: None,
    });
    gpu.render_to_png([480, 320], path, |pass| {
        pass.set_pipeline(&pipeline);
        pass.draw_mesh_tasks(1, 1, 1);
    })
}
