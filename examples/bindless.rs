//! Draws 16 quads in one call, with a texture for each from a `binding_array`:
//! `cargo run --features wgpu --example bindless -- bindless.png`
//!
//! Red increases with the column and green with the row. Each texture has its own stripe width.

mod support;

use std::num::NonZeroU32;
use std::path::Path;

use support::{Gpu, Result};
use wgpu::{BindingResource, BindingType, Features};

pub const FEATURES: Features = Features::TEXTURE_BINDING_ARRAY
    .union(Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING);

const TEXTURE_COUNT: u32 = 16;
const TEXTURE_SIZE: u32 = 80;

fn main() -> Result<()> {
    support::run_with_output_path(run)
}

pub fn run(path: &Path) -> Result<()> {
    let gpu = Gpu::open_wrapped(FEATURES)?;
    let visibility = wgpu::ShaderStages::FRAGMENT;
    let texture = BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let count = NonZeroU32::new(TEXTURE_COUNT);
    let group_layout = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[
            wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty: texture, count },
            wgpu::BindGroupLayoutEntry { binding: 1, visibility, ty: sampler, count: None },
        ],
    });
    let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&group_layout)],
        ..Default::default()
    });
    let pipeline =
        gpu.create_render_pipeline(Some(&layout), wgpu::include_wgsl!("dialect/bindless.wgsl"));

    let views: Vec<_> = (0..TEXTURE_COUNT).map(|index| create_texture_view(&gpu, index)).collect();
    let (views, sampler) = (Vec::from_iter(&views), gpu.create_linear_sampler());
    let resources = [BindingResource::TextureViewArray(&views), BindingResource::Sampler(&sampler)];
    let group = gpu.create_bind_group(&group_layout, &resources);
    gpu.render_to_png([400, 400], path, |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..4, 0..TEXTURE_COUNT);
    })
}

fn create_texture_view(gpu: &Gpu, index: u32) -> wgpu::TextureView {
    let get_texel = |texel: u32| {
        let stripe = (texel % TEXTURE_SIZE + texel / TEXTURE_SIZE) / (3 + index);
        [60 + index % 4 * 60, 60 + index / 4 * 60, stripe % 2 * 255, 255].map(|value| value as u8)
    };
    let texels: Vec<u8> = (0..TEXTURE_SIZE.pow(2)).flat_map(get_texel).collect();
    gpu.create_texture_view(wgpu::TextureFormat::Rgba8Unorm, [TEXTURE_SIZE; 2], &texels)
}
