//! Runs the shaders whose interface `tests/seeds` specifies.

use testkit::gpu::wgpu::{
    self, StorageTextureAccess, TextureFormat, TextureViewDimension as Dimension,
};
use testkit::gpu::{
    Buffer, Draw, FULLSCREEN_VERTEX_SHADER, Sampler, Shader, Texture, TextureSpec, assert_close,
};
use wgslc::external_texture::Frame;

use super::external::{generate_video_frame, upload_frame};
use super::model::{SampleType, TexelAddress, TextureModel};

fn create_model(sample_type: SampleType, dimension: Dimension) -> TextureModel {
    TextureModel { sample_type, dimension, multisampled: false }
}

fn draw_pixel(shader: Shader) -> Vec<f32> {
    let target = Texture::new_2d(TextureFormat::Rgba32Float, 1, 1);
    shader.draw(&Draw::with_color_target(&target));
    target.read(0)
}

#[test]
fn external_texture() {
    const READER: &str = "
        @group(1) @binding(0) var<storage, read_write> out: vec4f;
        @compute @workgroup_size(1) fn main() { out = textureLoad(randomTexture, vec2(5, 2)); }";
    let video = generate_video_frame(Frame::nv12([8, 4]), 1);
    let ([plane0, plane1, params], out) = (upload_frame(&video), Buffer::zeroed::<f32>(4));
    Shader::new(&[include_str!("../../seeds/external-texture.wgsl"), READER].concat())
        .bind(0, 1, plane0)
        .bind(0, 3, plane1)
        .bind(0, 4, params)
        .bind(1, 0, out.as_storage())
        .dispatch([1, 1, 1]);
    assert_close(&out.read(), &video.load_texel([5, 2]).map(|value| value as f32), 1.0 / 255.0);
}

#[test]
fn fetch_without_sampler() {
    let image = create_model(SampleType::Float, Dimension::D2);
    let shader = Shader::new(
        &[include_str!("../../seeds/fetch-without-sampler.wgsl"), FULLSCREEN_VERTEX_SHADER]
            .concat(),
    );
    let pixel = draw_pixel(shader.bind(0, 0, image.create_texture().as_sampled()).bind(
        0,
        1,
        Sampler::nearest(),
    ));
    // The loads are out of bounds. The coordinates span the texture in one pixel, so the samples
    // read the center of the last level, which is the corner of four texels.
    let loaded = image.get_texel(TexelAddress { coords: [15, 7, 0], level: 0 });
    let is_sum_with = |coords| {
        let sampled = image.get_texel(TexelAddress { coords, level: 2 });
        (0..4).all(|component| pixel[component] == 2.0 * (loaded[component] + sampled[component]))
    };
    assert!([[1, 0, 0], [2, 0, 0], [1, 1, 0], [2, 1, 0]].into_iter().any(is_sum_with), "{pixel:?}");
}

#[test]
fn image_queries() {
    const UPWARDS: &str = "
        struct Out { @builtin(position) position: vec4f, @location(0) direction: vec3f }
        @vertex fn upwards(@builtin(vertex_index) i: u32) -> Out {
            return Out(vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1), vec3f(0.1, 1, 0.1));
        }";
    // Each face has one color, at every level.
    let size = [8, 8, 18];
    let spec = TextureSpec::new_2d(TextureFormat::Rgba32Float, 0, 0);
    let sky =
        Texture::new(TextureSpec { dimension: Dimension::CubeArray, size, mip_levels: 4, ..spec });
    for level in 0..4 {
        let face = |face| vec![[face as f32, 10.0 * face as f32, 0.5, 0.25]; 64 >> (2 * level)];
        sky.write(level, &(0..18).flat_map(face).collect::<Vec<_>>());
    }
    let shadow = create_model(SampleType::Depth, Dimension::CubeArray);
    let multisampled_model =
        TextureModel { multisampled: true, ..create_model(SampleType::Signed, Dimension::D2) };
    let source = [include_str!("../../seeds/image-queries.wgsl"), UPWARDS].concat();
    let shader = super::compile_with_native_comparisons(&source)
        .bind(0, 0, Sampler::nearest())
        .bind(0, 1, Sampler::comparison(wgpu::CompareFunction::Less))
        .bind(0, 2, sky.as_sampled())
        .bind(0, 3, shadow.create_texture().as_sampled())
        .bind(0, 4, create_model(SampleType::Signed, Dimension::D1).create_texture().as_sampled())
        .bind(0, 5, create_model(SampleType::Unsigned, Dimension::D3).create_texture().as_sampled())
        .bind(0, 6, multisampled_model.create_texture().as_sampled());
    // +Y is face 2, of layer 0 in `sky` and of layer 1 in `shadow`.
    let lit =
        f32::from(0.5 < shadow.get_texel(TexelAddress { coords: [4, 4, 6 + 2], level: 0 })[0]);
    let queried =
        [1.0 + 8.0 + 16.0 + 16.0 + 16.0, 1.0 + 8.0 + 8.0 + 16.0 + 8.0, 3.0 + 3.0 + 4.0, lit];
    let up = [2.0, 20.0, 0.5, 0.25];
    assert_eq!(
        draw_pixel(shader),
        [0, 1, 2, 3].map(|component| queried[component] + 2.0 * up[component] + up[1])
    );
}

#[test]
fn sample_and_store() {
    let input = Texture::new(TextureSpec {
        mip_levels: 2,
        ..TextureSpec::new_2d(TextureFormat::Rgba8Unorm, 4, 4)
    });
    let colors: [[u8; 4]; 4] = [[255, 0, 0, 0], [0, 255, 0, 255], [0, 0, 255, 0], [255; 4]];
    input.write(1, &colors);
    let output = Texture::new_2d(TextureFormat::Rgba8Unorm, 4, 2);
    Shader::new(include_str!("../../seeds/sample-and-store.wgsl"))
        .with_immediates(&[0.75f32, 0.25, 9.0, 9.0, 0.0, 0.0, 1.0, 0.0])
        .bind(0, 0, Sampler::nearest())
        .bind(0, 1, input.as_sampled())
        .bind(0, 2, output.as_storage(StorageTextureAccess::WriteOnly))
        .dispatch([1, 1, 1]);
    // The workgroup is one column narrower than the output, and one row taller.
    assert_eq!(output.read::<[u8; 4]>(0), [colors[1], colors[1], colors[1], [0; 4]].repeat(2));
}

#[test]
fn storage_formats() {
    use TextureFormat::*;
    #[rustfmt::skip]
    let formats = [
        Rgba8Unorm, Rgba8Snorm, Rgba8Uint, Rgba8Sint, Rgba16Uint, Rgba16Sint, Rgba16Float, R32Uint,
        R32Sint, R32Float, Rg32Uint, Rg32Sint, Rg32Float, Rgba32Uint, Rgba32Sint, Rgba32Float,
    ];
    let sizes = Buffer::new(&[[7u32; 4]; 16]);
    let mut shader = Shader::new(include_str!("../../seeds/storage-formats.wgsl")).bind(
        1,
        0,
        sizes.as_storage(),
    );
    for (n, format) in (0..).zip(formats) {
        let spec = TextureSpec {
            dimension: Dimension::D3,
            size: [n + 1, 20 - n, 3],
            ..TextureSpec::new_2d(format, 0, 0)
        };
        shader = shader.bind(0, n, Texture::new(spec).as_storage(StorageTextureAccess::WriteOnly));
    }
    shader.dispatch([1, 1, 1]);
    assert_eq!(
        sizes.read::<[u32; 4]>(),
        (0..16).map(|n| [n + 1, 20 - n, 3, 7]).collect::<Vec<_>>()
    );
}
