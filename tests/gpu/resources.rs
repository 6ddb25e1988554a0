//! Each kind of resource and render target is bound correctly.

use testkit::gpu::wgpu::{self, StorageTextureAccess, TextureFormat, TextureViewDimension};
use testkit::gpu::{
    Buffer, ColorTarget, DepthTarget, Draw, FULLSCREEN_VERTEX_SHADER, Sampler, Shader, Texture,
    TextureSpec, assert_close,
};

#[test]
fn groups_and_bindings_may_have_gaps() {
    let out = Buffer::zeroed::<u32>(1);
    Shader::new(
        "@group(0) @binding(40) var<uniform> tens: u32;
         @group(2) @binding(7) var<storage> ones: u32;
         @group(2) @binding(3) var<storage, read_write> out: u32;
         @compute @workgroup_size(1) fn main() { out = 10 * tens + ones; }",
    )
    .bind(0, 40, Buffer::new(&[4u32]).as_uniform())
    .bind(2, 7, Buffer::new(&[2u32]).as_read_only_storage())
    .bind(2, 3, out.as_storage())
    .dispatch([1, 1, 1]);
    assert_eq!(out.read::<u32>(), [42]);
}

#[test]
fn immediates_are_visible_to_a_dispatch() {
    let out = Buffer::zeroed::<u32>(1);
    Shader::new(
        "var<immediate> pair: vec2u;
         @group(0) @binding(0) var<storage, read_write> out: u32;
         @compute @workgroup_size(1) fn main() { out = pair.x - pair.y; }",
    )
    .bind(0, 0, out.as_storage())
    .with_immediates(&[50u32, 8])
    .dispatch([1, 1, 1]);
    assert_eq!(out.read::<u32>(), [42]);
}

#[test]
fn array_mip_level_is_copied_to_a_3d_texture() {
    let base_spec = TextureSpec::new_2d(TextureFormat::R32Uint, 1, 1);
    let dimension = TextureViewDimension::D2Array;
    let layers =
        Texture::new(TextureSpec { dimension, size: [6, 4, 2], mip_levels: 2, ..base_spec });
    let dimension = TextureViewDimension::D3;
    let volume = Texture::new(TextureSpec { dimension, size: [3, 2, 2], ..base_spec });
    let texels: Vec<u32> = (1..=12).collect();
    layers.write(1, &texels);
    Shader::new(
        "@group(0) @binding(0) var layers: texture_2d_array<u32>;
         @group(0) @binding(1) var volume: texture_storage_3d<r32uint, write>;
         @compute @workgroup_size(3, 2, 2) fn main(@builtin(local_invocation_id) id: vec3u) {
             textureStore(volume, id, textureLoad(layers, id.xy, id.z, 1));
         }",
    )
    .bind(0, 0, layers.as_sampled())
    .bind(0, 1, volume.as_storage(StorageTextureAccess::WriteOnly))
    .dispatch([1, 1, 1]);
    assert_eq!(volume.read::<u32>(0), texels);
}

#[test]
fn depth_cube_is_compared_per_face() {
    let cube = Texture::new(TextureSpec {
        dimension: TextureViewDimension::Cube,
        size: [1, 1, 6],
        ..TextureSpec::new_2d(TextureFormat::Depth16Unorm, 1, 1)
    })
    .with_texels(&[u16::MAX, 0, 0, 0, 0, 0]);
    let out = Buffer::zeroed::<f32>(2);
    Shader::new(
        "@group(0) @binding(0) var cube: texture_depth_cube;
         @group(0) @binding(1) var compare_less: sampler_comparison;
         @group(0) @binding(2) var<storage, read_write> out: vec2f;
         @compute @workgroup_size(1) fn main() {
             out.x = textureSampleCompareLevel(cube, compare_less, vec3(1.0, 0, 0), 0.5);
             out.y = textureSampleCompareLevel(cube, compare_less, vec3(-1.0, 0, 0), 0.5);
         }",
    )
    .bind(0, 0, cube.as_sampled())
    .bind(0, 1, Sampler::comparison(wgpu::CompareFunction::Less))
    .bind(0, 2, out.as_storage())
    .dispatch([1, 1, 1]);
    assert_eq!(out.read::<f32>(), [1.0, 0.0]);
}

#[test]
fn depth_test_selects_the_blended_pixels() {
    let color = Texture::new_2d(TextureFormat::Rgba8Unorm, 2, 1).with_texels(&[10u8; 8]);
    let depth = Texture::new_2d(TextureFormat::Depth16Unorm, 2, 1).with_texels(&[0, u16::MAX]);
    let fragment = "@fragment fn shade() -> @location(0) vec4f { return vec4(0.2); }";
    let one = wgpu::BlendFactor::One;
    let add = wgpu::BlendComponent { dst_factor: one, ..wgpu::BlendComponent::REPLACE };
    Shader::new(&format!("{FULLSCREEN_VERTEX_SHADER}{fragment}")).draw(&Draw {
        colors: vec![ColorTarget {
            load: wgpu::LoadOp::Load,
            blend: Some(wgpu::BlendState { color: add, alpha: add }),
            ..ColorTarget::new(&color)
        }],
        depth: Some(DepthTarget {
            load: wgpu::LoadOp::Load,
            compare: wgpu::CompareFunction::Less,
            ..DepthTarget::new(&depth)
        }),
        ..Draw::default()
    });
    assert_eq!(color.read::<[u8; 4]>(0), [[10; 4], [61; 4]]);
    let depths: Vec<f32> = depth.read::<u16>(0).into_iter().map(f32::from).collect();
    assert_close(&depths, &[0.0, 32767.5], 0.5);
}
