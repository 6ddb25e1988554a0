//! The inputs and outputs of the vertex and fragment stages.

mod derivatives;
mod discard;
mod fragment;
mod interpolation;
mod vertex;

use testkit::gpu::wgpu::TextureFormat;
use testkit::gpu::{ColorTarget, Draw, Shader, Texture};

/// Runs `draw` on a zeroed float target, and returns its pixels in row-major order.
#[track_caller]
pub fn render_pixels(shader: &Shader, [width, height]: [u32; 2], draw: Draw) -> Vec<[f32; 4]> {
    let target = Texture::new_2d(TextureFormat::Rgba32Float, width, height);
    shader.draw(&Draw { colors: vec![ColorTarget::new(&target)], ..draw });
    target.read(0)
}

/// The column and row of each pixel, in the order of [`render_pixels`].
fn iter_pixels([width, height]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
}
