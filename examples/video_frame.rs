//! Renders two video frames through a `texture_external` to a PNG:
//! `cargo run --features wgpu --example video_frame -- frame.png`
//!
//! The top half is an 8-bit NV12 frame, and the bottom half is a 10-bit HLG frame (P010) of the same
//! scene. Each is stored as a phone's camera would store it: rotated, and with padding that the
//! crop removes. Both halves should show the same upright colour bars over a ramp from black to
//! white.

mod support;

use std::path::Path;

use support::{Gpu, Result};
use wgpu::{BindingResource, TextureFormat};
use wgslc::external_texture::{ColorSpace, Crop, ExternalTextureBlock, Frame, Rotation};
use wgslc::reflection::ResourceKind;

const SOURCE: &str = "
    @group(0) @binding(0) var video: texture_external;
    @group(0) @binding(1) var linear: sampler;

    @vertex fn vertex_main(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
        return vec4(vec2f(vec2(corner & 1, corner >> 1)) * 2 - 1, 0, 1);
    }

    @fragment fn fragment_main(@builtin(position) position: vec4f) -> @location(0) vec4f {
        let uv = fract(position.xy / vec2f(textureDimensions(video)));
        return textureSampleBaseClampToEdge(video, linear, uv);
    }";

/// The size of an upright frame, and that of its planes.
const DISPLAY_SIZE: [u32; 2] = [320, 180];
const PLANE_SIZE: [u32; 2] = [192, 320];

/// A video format, and the encoder that stands in for a camera.
struct VideoFormat {
    frame: Frame,
    plane_formats: [TextureFormat; 2],
    /// Converts an sRGB colour to the texels of Y, U and V.
    encode_color: fn([f32; 3]) -> [u16; 3],
}

const FORMATS: [VideoFormat; 2] = [
    VideoFormat {
        frame: Frame { source: ColorSpace::SRGB, ..Frame::nv12(PLANE_SIZE) },
        plane_formats: [TextureFormat::R8Unorm, TextureFormat::Rg8Unorm],
        encode_color: encode_nv12,
    },
    VideoFormat {
        frame: Frame::p010_hlg(PLANE_SIZE),
        plane_formats: [TextureFormat::R16Unorm, TextureFormat::Rg16Unorm],
        encode_color: encode_p010_hlg,
    },
];

fn main() -> Result<()> {
    support::run_with_output_path(run)
}

pub fn run(path: &Path) -> Result<()> {
    let gpu = Gpu::open_plain(wgpu::Features::TEXTURE_FORMAT_16BIT_NORM)?;
    let mut options = wgslc::wgpu::options_for(&gpu.device.limits());
    options.external_textures.layout = wgslc::ExternalTextureLayout::Bytes288;
    let shader = wgslc::wgpu::compile(SOURCE, &options)?;
    let layouts = shader.layout.create(&gpu.device)?;
    // SAFETY: the code has all its run-time checks, and goes only into a valid pipeline of `layouts`.
    #[expect(unsafe_code, reason = "wgpu cannot check passthrough modules")]
    let module = unsafe { gpu.device.create_shader_module_passthrough(shader.descriptor) };
    let entry_points = ["vertex_main", "fragment_main"].map(Some);
    let pipeline = gpu.create_pipeline_from_module(Some(&layouts.pipeline), &module, entry_points);
    let sampler = gpu.create_linear_sampler();

    let mut groups = Vec::new();
    for format in &FORMATS {
        let frame = Frame {
            crop: Some(Crop { origin: [0, 0], size: [DISPLAY_SIZE[1], DISPLAY_SIZE[0]] }),
            rotation: Rotation::Clockwise90,
            ..format.frame
        };
        let block = ExternalTextureBlock::new(&frame, &options.external_textures)?;
        let uniform = gpu.create_buffer(wgpu::BufferUsages::UNIFORM, &block.to_bytes());
        let [luma, chroma] = format.create_planes(&gpu);

        let mut entries = Vec::new();
        for resource in &shader.output.reflection.resources {
            match resource.kind {
                ResourceKind::ExternalTexture {
                    plane1: Some(plane1),
                    params: Some(params),
                    ..
                } => {
                    entries.push((resource.emitted, BindingResource::TextureView(&luma)));
                    entries.push((plane1, BindingResource::TextureView(&chroma)));
                    entries.push((params, uniform.as_entire_binding()));
                }
                _ => entries.push((resource.emitted, BindingResource::Sampler(&sampler))),
            }
        }
        let entries = entries.into_iter();
        let entries = entries
            .map(|(slot, resource)| wgpu::BindGroupEntry { binding: slot.binding, resource });
        groups.push(gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        }));
    }

    let [width, height] = DISPLAY_SIZE;
    gpu.render_to_png([width, 2 * height], path, |pass| {
        pass.set_pipeline(&pipeline);
        for (index, group) in (0..).zip(&groups) {
            pass.set_scissor_rect(0, index * height, width, height);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..4, 0..1);
        }
    })
}

impl VideoFormat {
    /// Returns the Y plane, and the UV plane at half the size.
    fn create_planes(&self, gpu: &Gpu) -> [wgpu::TextureView; 2] {
        let [luma_format, chroma_format] = self.plane_formats;
        let sample_size = if luma_format == TextureFormat::R8Unorm { 1 } else { 2 };
        [(luma_format, 1, 0..1), (chroma_format, 2, 1..3)].map(|(format, step, channels)| {
            let mut bytes = Vec::new();
            for row in (0..PLANE_SIZE[1]).step_by(step) {
                for column in (0..PLANE_SIZE[0]).step_by(step) {
                    for sample in &self.encode_texel(column, row)[channels.clone()] {
                        bytes.extend(&sample.to_le_bytes()[..sample_size]);
                    }
                }
            }
            gpu.create_texture_view(format, PLANE_SIZE.map(|side| side / step as u32), &bytes)
        })
    }

    /// The padding is the green of zeroed memory.
    fn encode_texel(&self, column: u32, row: u32) -> [u16; 3] {
        match column < DISPLAY_SIZE[1] {
            true => (self.encode_color)(compute_pixel(DISPLAY_SIZE[0] - 1 - row, column)),
            false => [0; 3],
        }
    }
}

/// The upright image: white, yellow, cyan, green, magenta, red, blue and black, over a ramp.
fn compute_pixel(x: u32, y: u32) -> [f32; 3] {
    let bar = 7 - x * 8 / DISPLAY_SIZE[0];
    match y < DISPLAY_SIZE[1] * 3 / 4 {
        true => [bar >> 1 & 1, bar >> 2 & 1, bar & 1].map(|bit| bit as f32),
        false => [x as f32 / (DISPLAY_SIZE[0] - 1) as f32; 3],
    }
}

fn encode_nv12(rgb: [f32; 3]) -> [u16; 3] {
    encode_yuv(rgb, [0.2126, 0.7152, 0.0722], 8)
}

/// Follows BT.2100 for a display of 1000 cd/m², on which sRGB's white is 203 cd/m².
fn encode_p010_hlg(rgb: [f32; 3]) -> [u16; 3] {
    const BT709_TO_BT2020: [[f32; 3]; 3] =
        [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]];
    const LUMINANCE_WEIGHTS: [f32; 3] = [0.2627, 0.6780, 0.0593];
    const SYSTEM_GAMMA: f32 = 1.2;
    let linear = rgb.map(|value| match value <= 0.04045 {
        true => value / 12.92,
        false => ((value + 0.055) / 1.055).powf(2.4),
    });
    let display = BT709_TO_BT2020.map(|row| compute_dot_product(row, linear) * 0.203);
    let luminance = compute_dot_product(LUMINANCE_WEIGHTS, display).max(f32::MIN_POSITIVE);
    let scene = display.map(|value| value * luminance.powf(1.0 / SYSTEM_GAMMA - 1.0));
    let signal = scene.map(|value| match value <= 1.0 / 12.0 {
        true => (3.0 * value).sqrt(),
        false => 0.178_832_77 * (12.0 * value - 0.284_668_92).ln() + 0.559_910_7,
    });
    encode_yuv(signal, LUMINANCE_WEIGHTS, 10).map(|code| code << 6)
}

/// Returns limited-range codes of `bits` bits.
fn encode_yuv(rgb: [f32; 3], luma_weights: [f32; 3], bits: i32) -> [u16; 3] {
    let luma = compute_dot_product(luma_weights, rgb);
    let [u, v] = [2, 0].map(|index| (rgb[index] - luma) / (2.0 - 2.0 * luma_weights[index]));
    [16.0 + 219.0 * luma, 128.0 + 224.0 * u, 128.0 + 224.0 * v]
        .map(|code| (code * 2f32.powi(bits - 8)).round() as u16)
}

fn compute_dot_product(left: [f32; 3], right: [f32; 3]) -> f32 {
    (0..3).map(|index| left[index] * right[index]).sum()
}
