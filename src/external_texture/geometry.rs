//! Crop, rotation and mirroring, as affine transforms from shader to plane coordinates.

use super::{Frame, Rotation};

/// One axis of plane 0. Rotation and mirroring map it to exactly one shader axis.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// The corresponding shader axis: 0 for x and 1 for y.
    shader_axis: usize,
    /// Whether the two run in opposite directions.
    is_reversed: bool,
    /// The crop's first texel and its length, in texels.
    start: u32,
    length: u32,
    plane_length: u32,
}

impl Axis {
    /// Returns the x and y axes of a validated `frame`.
    pub fn from_frame(frame: &Frame) -> [Self; 2] {
        let directions = match frame.rotation {
            Rotation::None => [(0, false), (1, false)],
            Rotation::Clockwise90 => [(1, false), (0, true)],
            Rotation::Clockwise180 => [(0, true), (1, true)],
            Rotation::Clockwise270 => [(1, true), (0, false)],
        };
        let (crop, [plane_length, _]) = (frame.effective_crop(), frame.planes.sizes());
        [0, 1].map(|axis| {
            let (shader_axis, is_reversed) = directions[axis];
            Self {
                shader_axis,
                is_reversed: is_reversed != (frame.mirrored && shader_axis == 0),
                start: crop.origin[axis],
                length: crop.size[axis],
                plane_length: plane_length[axis],
            }
        })
    }

    /// Returns the start and end of the crop, scaled so that the plane's length is `extent`.
    fn scale_edges(self, extent: f64) -> [f64; 2] {
        let edges = [self.start, self.start + self.length];
        edges.map(|edge| f64::from(edge) * extent / f64::from(self.plane_length))
    }
}

/// `step_and_ends` returns, for an axis, the plane distance per shader unit and the crop's bounds.
fn build_affine_transform(
    axes: [Axis; 2],
    step_and_ends: impl Fn(Axis) -> (f64, [f64; 2]),
) -> [[f32; 2]; 3] {
    let mut columns = [[0.0; 2]; 3];
    for (row, axis) in axes.into_iter().enumerate() {
        let (step, [first, last]) = step_and_ends(axis);
        let (step, origin) = if axis.is_reversed { (-step, last) } else { (step, first) };
        columns[axis.shader_axis][row] = step as f32;
        columns[2][row] = origin as f32;
    }
    columns
}

pub(super) fn compute_sample_transform(axes: [Axis; 2]) -> [[f32; 2]; 3] {
    build_affine_transform(axes, |axis| {
        let [start, end] = axis.scale_edges(1.0);
        (end - start, [start, end])
    })
}

pub(super) fn compute_load_transform(axes: [Axis; 2]) -> [[f32; 2]; 3] {
    build_affine_transform(axes, |axis| {
        (1.0, [axis.start, axis.start + axis.length - 1].map(f64::from))
    })
}

pub(super) fn compute_last_texel(axes: [Axis; 2]) -> [u32; 2] {
    let mut last = [0; 2];
    for axis in axes {
        last[axis.shader_axis] = axis.length - 1;
    }
    last
}

/// Returns the corners of the crop, inset by half a texel of a plane of `size`, so that filtering
/// reads no texel outside the crop.
pub(super) fn compute_sampled_rect(axes: [Axis; 2], size: [u32; 2]) -> [[f32; 2]; 2] {
    let [x, y] = [0, 1].map(|index| {
        let (axis, texels) = (axes[index], f64::from(size[index]));
        let [start, end] = axis.scale_edges(texels);
        let ends = match end - start < 1.0 {
            // A crop narrower than a chroma texel samples only the texel that contains it.
            true => [start.midpoint(end).floor() + 0.5; 2],
            false => [start + 0.5, end - 0.5],
        };
        ends.map(|coordinate| (coordinate / texels) as f32)
    });
    [[x[0], y[0]], [x[1], y[1]]]
}
