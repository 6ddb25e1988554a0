//! Converts wgpu's description of an external texture to wgslc's parameter block.

use super::wgpu::{
    ExternalTextureDescriptor, ExternalTextureFormat, ExternalTextureTransferFunction,
};
use crate::ExternalTextureParams;
use crate::external_texture::TransferParams;
use std::array;

const IDENTITY_TRANSFORM: [f32; 6] = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

/// Describes the whole of an RGBA texture view.
pub(super) fn describe_rgba_view() -> ExternalTextureDescriptor<'static> {
    ExternalTextureDescriptor {
        label: None,
        width: 0,
        height: 0,
        format: ExternalTextureFormat::Rgba,
        yuv_conversion_matrix: [0.0; 16],
        gamut_conversion_matrix: [0.0; 9],
        src_transfer_function: Default::default(),
        dst_transfer_function: Default::default(),
        sample_transform: IDENTITY_TRANSFORM,
        load_transform: IDENTITY_TRANSFORM,
    }
}

pub(super) fn convert_descriptor(
    descriptor: &ExternalTextureDescriptor,
    [size0, size1]: [[u32; 2]; 2],
) -> ExternalTextureParams {
    let size = match [descriptor.width, descriptor.height] {
        [0, 0] => size0,
        size => size,
    };
    let sample_transform = split_columns(&descriptor.sample_transform);
    let yuv_columns: [[f32; 4]; 4] = split_columns(&descriptor.yuv_conversion_matrix);
    ExternalTextureParams {
        num_planes: descriptor.num_planes() as u32,
        // wgpu's Metal and Direct3D back ends apply no color conversion to an RGBA plane.
        yuv_to_rgb_only: descriptor.format == ExternalTextureFormat::Rgba,
        yuv_to_rgb: array::from_fn(|row| yuv_columns.map(|column| column[row])),
        decode: convert_to_decode(descriptor.src_transfer_function),
        encode: convert_to_encode(descriptor.dst_transfer_function),
        gamut: split_columns(&descriptor.gamut_conversion_matrix),
        sample_transform,
        load_transform: split_columns(&descriptor.load_transform),
        plane0_rect: compute_sampled_rect(sample_transform, size0),
        plane1_rect: compute_sampled_rect(sample_transform, size1),
        last_texel: size.map(|length| length.saturating_sub(1)),
        plane1_factor: array::from_fn(|axis| size1[axis] as f32 / size0[axis] as f32),
    }
}

fn split_columns<const COLUMNS: usize, const ROWS: usize>(
    matrix: &[f32],
) -> [[f32; ROWS]; COLUMNS] {
    array::from_fn(|column| array::from_fn(|row| matrix[column * ROWS + row]))
}

/// wgpu's function is `k * x` below `b`, and otherwise `a * x^(1/g) - (a - 1)`.
fn convert_to_encode(function: ExternalTextureTransferFunction) -> TransferParams {
    let ExternalTextureTransferFunction { a, b, g, k } = function;
    TransferParams { g: 1.0 / g, a: a.powf(g), b: 0.0, c: k, d: b, e: 1.0 - a, f: 0.0 }
}

/// The inverse of [`convert_to_encode`].
fn convert_to_decode(function: ExternalTextureTransferFunction) -> TransferParams {
    let ExternalTextureTransferFunction { a, b, g, k } = function;
    TransferParams { g, a: 1.0 / a, b: (a - 1.0) / a, c: 1.0 / k, d: k * b, e: 0.0, f: 0.0 }
}

/// Returns the corners of the unit square after `transform`, inset by half a texel of a plane of
/// `size`, so that filtering reads no texel outside it.
fn compute_sampled_rect(transform: [[f32; 2]; 3], size: [u32; 2]) -> [[f32; 2]; 2] {
    let [x_axis, y_axis, origin] = transform;
    [-1.0, 1.0].map(|direction| {
        array::from_fn(|axis| {
            let half_extent = (x_axis[axis] + y_axis[axis]) / 2.0;
            let inset_extent = (half_extent.abs() - 0.5 / size[axis] as f32).max(0.0);
            origin[axis] + half_extent + direction * inset_extent
        })
    })
}
