//! Traces shadows with ray queries in a fragment shader:
//! `cargo run --features wgpu --example ray_shadow -- shadow.png`
//!
//! Two triangles float above the ground. The orange one casts a shadow on the lower blue one.

pub mod support;

use std::path::Path;

use support::{Gpu, Result};
use wgpu::{AccelerationStructureFlags, AccelerationStructureUpdateMode, Features};

pub const FEATURES: Features = Features::EXPERIMENTAL_RAY_QUERY;

const TRIANGLE: [[f32; 3]; 3] = [[-0.4, -0.3, 0.0], [0.4, -0.3, 0.0], [0.0, 0.4, 0.0]];
const POSITIONS: [[f32; 3]; 2] = [[-0.45, 0.4, 0.6], [0.15, -0.05, 0.3]];

fn main() -> Result<()> {
    support::run_with_output_path(run)
}

pub fn run(path: &Path) -> Result<()> {
    let gpu = Gpu::open_wrapped(FEATURES)?;
    let pipeline = gpu.create_render_pipeline(None, wgpu::include_wgsl!("dialect/ray_shadow.wgsl"));
    let scene = build_scene(&gpu)?;
    let group = gpu.create_bind_group(&pipeline.get_bind_group_layout(0), &[scene.as_binding()]);
    gpu.render_to_png([400, 400], path, |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..4, 0..1);
    })
}

pub fn build_scene(gpu: &Gpu) -> Result<wgpu::Tlas> {
    let flags = AccelerationStructureFlags::PREFER_FAST_TRACE;
    let update_mode = AccelerationStructureUpdateMode::Build;
    let size = wgpu::BlasTriangleGeometrySizeDescriptor {
        vertex_format: wgpu::VertexFormat::Float32x3,
        vertex_count: 3,
        index_format: None,
        index_count: None,
        flags: wgpu::AccelerationStructureGeometryFlags::OPAQUE,
    };
    let blas = gpu.device.create_blas(
        &wgpu::CreateBlasDescriptor { label: None, flags, update_mode },
        wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: vec![size.clone()] },
    );
    let mut tlas = gpu.device.create_tlas(&wgpu::CreateTlasDescriptor {
        label: None,
        max_instances: 2,
        flags,
        update_mode,
    });
    for (index, [x, y, z]) in POSITIONS.into_iter().enumerate() {
        let transform = [1.0, 0.0, 0.0, x, 0.0, 1.0, 0.0, y, 0.0, 0.0, 1.0, z];
        tlas[index] = Some(wgpu::TlasInstance::new(
            &blas,
            transform,
            index as u32,
            0xff,
            0,
            wgpu::AccelerationStructureInstanceFlags::empty(),
        ));
    }

    let bytes: Vec<u8> =
        TRIANGLE.as_flattened().iter().flat_map(|value| value.to_ne_bytes()).collect();
    let vertex_buffer = &gpu.create_buffer(wgpu::BufferUsages::BLAS_INPUT, &bytes);
    let geometry = wgpu::BlasGeometries::TriangleGeometries(vec![wgpu::BlasTriangleGeometry {
        size: &size,
        vertex_buffer,
        first_vertex: 0,
        vertex_stride: size_of::<[f32; 3]>() as u64,
        index_buffer: None,
        first_index: None,
        transform_buffer: None,
        transform_buffer_offset: None,
    }]);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder
        .build_acceleration_structures([&wgpu::BlasBuildEntry { blas: &blas, geometry }], [&tlas]);
    gpu.queue.submit([encoder.finish()]).ok_or("wgpu rejected the commands")?;
    Ok(tlas)
}
