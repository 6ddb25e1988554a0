//! A CPU reference implementation of external texture loads and samples.
//!
//! It is independent of `ExternalTextureParams`: frames are cropped and rotated as texel grids, and
//! colors use the formulas and rounded matrices of BT.601, BT.709, BT.2020 and BT.2100.

use wgslc::external_texture::{
    ColorSpace, Crop, Frame, Planes, Primaries, Rotation, Transfer, YuvEncoding, YuvMatrix,
    YuvRange,
};

/// A plane's samples as integer codes, row by row.
#[derive(Clone)]
pub struct Plane {
    pub size: [u32; 2],
    pub codes: Vec<[u16; 4]>,
}

impl Plane {
    fn get_texel(&self, [x, y]: [u32; 2]) -> [f64; 4] {
        self.codes[(y * self.size[0] + x) as usize].map(f64::from)
    }

    /// Filters bilinearly at `point`, in texels.
    fn sample_bilinear(&self, point: [f64; 2]) -> [f64; 4] {
        let [columns, rows] = [0, 1].map(|axis| {
            let coordinate = (point[axis] - 0.5).clamp(0.0, f64::from(self.size[axis] - 1));
            [
                (coordinate as u32, 1.0 - coordinate.fract()),
                (coordinate.ceil() as u32, coordinate.fract()),
            ]
        });
        let corners = rows.iter().flat_map(|row| columns.map(|column| (column, *row)));
        corners.fold([0.0; 4], |sum, ((x, weight_x), (y, weight_y))| {
            std::array::from_fn(|component| {
                sum[component] + self.get_texel([x, y])[component] * weight_x * weight_y
            })
        })
    }
}

pub struct VideoFrame {
    pub frame: Frame,
    pub planes: Vec<Plane>,
}

impl VideoFrame {
    fn get_crop(&self) -> Crop {
        self.frame.crop.unwrap_or(Crop { origin: [0, 0], size: self.planes[0].size })
    }

    /// Returns the displayed rows. Each entry is the coordinate of the stored texel at that
    /// position.
    pub fn get_displayed_texels(&self) -> Vec<Vec<[u32; 2]>> {
        let Crop { origin: [left, top], size: [width, height] } = self.get_crop();
        let row = |y| (left..left + width).map(|x| [x, y]).collect();
        let mut rows: Vec<Vec<_>> = (top..top + height).map(row).collect();
        for _ in 0..self.count_quarter_turns() {
            // The left column, read upwards, becomes the top row.
            rows =
                (0..rows[0].len()).map(|x| rows.iter().rev().map(|row| row[x]).collect()).collect();
        }
        if self.frame.mirrored {
            rows.iter_mut().for_each(|row| row.reverse());
        }
        rows
    }

    fn count_quarter_turns(&self) -> usize {
        match self.frame.rotation {
            Rotation::None => 0,
            Rotation::Clockwise90 => 1,
            Rotation::Clockwise180 => 2,
            Rotation::Clockwise270 => 3,
        }
    }

    /// `textureLoad`, which treats a negative coordinate as unsigned.
    pub fn load_texel(&self, texel: [i32; 2]) -> [f64; 4] {
        self.load_displayed_texel(&self.get_displayed_texels(), texel)
    }

    /// The same, given the result of [`Self::get_displayed_texels`].
    pub fn load_displayed_texel(&self, displayed: &[Vec<[u32; 2]>], [x, y]: [i32; 2]) -> [f64; 4] {
        let row = &displayed[(y as usize).min(displayed.len() - 1)];
        let texel = row[(x as usize).min(row.len() - 1)];
        self.compute_color(|plane| {
            plane.get_texel(
                [0, 1]
                    .map(|axis| texel[axis] / self.planes[0].size[axis].div_ceil(plane.size[axis])),
            )
        })
    }

    /// `textureSampleBaseClampToEdge` with a linear filter.
    pub fn sample_texel(&self, [mut u, mut v]: [f64; 2]) -> [f64; 4] {
        if self.frame.mirrored {
            u = 1.0 - u;
        }
        for _ in 0..self.count_quarter_turns() {
            (u, v) = (v, 1.0 - u);
        }
        let crop = self.get_crop();
        self.compute_color(|plane| {
            plane.sample_bilinear([0, 1].map(|axis| {
                let scale = f64::from(plane.size[axis]) / f64::from(self.planes[0].size[axis]);
                let [start, length] =
                    [crop.origin, crop.size].map(|value| f64::from(value[axis]) * scale);
                match length < 1.0 {
                    true => start.floor() + 0.5,
                    false => start + ([u, v][axis] * length).clamp(0.5, length - 0.5),
                }
            }))
        })
    }

    fn compute_color(&self, read: impl Fn(&Plane) -> [f64; 4]) -> [f64; 4] {
        let first = read(&self.planes[0]);
        let (rgb, alpha) = match self.frame.planes {
            Planes::Rgba { .. } => {
                ([0, 1, 2].map(|component| first[component] / 255.0), first[3] / 255.0)
            }
            Planes::Yuv { encoding, .. } | Planes::SemiPlanar { encoding, .. } => {
                let [u, v, ..] = read(&self.planes[1]);
                (convert_yuv_to_rgb(encoding, [first[0], u, v]), 1.0)
            }
            Planes::Planar { encoding, .. } => {
                let [u, v] = [1, 2].map(|index| read(&self.planes[index])[0]);
                (convert_yuv_to_rgb(encoding, [first[0], u, v]), 1.0)
            }
            planes => unreachable!("{planes:?} is not modelled"),
        };
        let [r, g, b] = convert_color_space(self.frame.source, self.frame.destination, rgb);
        [r, g, b, alpha]
    }
}

fn convert_color_space(source: ColorSpace, destination: ColorSpace, rgb: [f64; 3]) -> [f64; 3] {
    if source == destination {
        return rgb;
    }
    let linear = match source.transfer {
        Transfer::Hlg { peak_luminance, reference_white } => {
            assert_eq!(source.primaries, Primaries::Bt2020);
            apply_hlg_eotf(rgb, peak_luminance.into())
                .map(|luminance| luminance / f64::from(reference_white))
        }
        Transfer::Pq { reference_white } => {
            rgb.map(|signal| apply_pq_eotf(signal) / f64::from(reference_white))
        }
        transfer => rgb.map(|value| to_linear(transfer, value.abs()).copysign(value)),
    };
    convert_primaries(source.primaries, destination.primaries, linear)
        .map(|value| from_linear(destination.transfer, value.abs()).copysign(value))
}

/// BT.2100, table 5, for a display with perfect black. The result is in cd/m².
pub fn apply_hlg_eotf(signal: [f64; 3], peak_luminance: f64) -> [f64; 3] {
    let a: f64 = 0.17883277;
    let (b, c) = (1.0 - 4.0 * a, 0.5 - a * (4.0 * a).ln());
    let scene = signal.map(|value| match value <= 0.5 {
        true => value * value / 3.0,
        false => (((value - c) / a).exp() + b) / 12.0,
    });
    let gamma = match (400.0..=2000.0).contains(&peak_luminance) {
        true => 1.2 + 0.42 * (peak_luminance / 1000.0).log10(),
        false => 1.2 * 1.111f64.powf((peak_luminance / 1000.0).log2()),
    };
    let luminance = 0.2627 * scene[0] + 0.6780 * scene[1] + 0.0593 * scene[2];
    if luminance == 0.0 {
        return [0.0; 3];
    }
    scene.map(|value| peak_luminance * luminance.powf(gamma - 1.0) * value)
}

/// BT.2100, table 4, whose domain is from 0 to 1. The result is in cd/m².
pub fn apply_pq_eotf(signal: f64) -> f64 {
    let (m1, m2, c2, c3) = (0.1593017578125, 78.84375, 18.8515625, 18.6875);
    let root = signal.clamp(0.0, 1.0).powf(1.0 / m2);
    10000.0 * ((root - (c3 - c2 + 1.0)).max(0.0) / (c2 - c3 * root)).powf(1.0 / m1)
}

fn convert_yuv_to_rgb(encoding: YuvEncoding, [y, u, v]: [f64; 3]) -> [f64; 3] {
    let step = f64::from(1 << (encoding.bits - 8));
    let [u, v] = [u, v].map(|code| code - 128.0 * step);
    let [y, u, v] = match encoding.range {
        YuvRange::Limited => [(y / step - 16.0) / 219.0, u / step / 224.0, v / step / 224.0],
        YuvRange::Full => [y, u, v].map(|code| code / (256.0 * step - 1.0)),
    };
    let [red_v, green_u, green_v, blue_u] = match encoding.matrix {
        YuvMatrix::Bt601 => [1.402, 0.344136, 0.714136, 1.772],
        YuvMatrix::Bt709 => [1.5748, 0.187324, 0.468124, 1.8556],
        YuvMatrix::Bt2020 => [1.4746, 0.164553, 0.571353, 1.8814],
        other => panic!("the reference does not support {other:?}"),
    };
    [y + red_v * v, y - green_u * u - green_v * v, y + blue_u * u]
}

/// The constants of BT.2020's OETF, which BT.601 and BT.709 round to 1.099 and 0.018.
const ALPHA: f64 = 1.09929682680944;
const BETA: f64 = 0.018053968510807;

fn to_linear(transfer: Transfer, value: f64) -> f64 {
    match transfer {
        Transfer::Linear => value,
        Transfer::Srgb if value <= 0.04045 => value / 12.92,
        Transfer::Srgb => ((value + 0.055) / 1.055).powf(2.4),
        Transfer::Bt709 if value < 4.5 * BETA => value / 4.5,
        Transfer::Bt709 => ((value + ALPHA - 1.0) / ALPHA).powf(1.0 / 0.45),
        Transfer::Bt1886 => value.powf(2.4),
        other => panic!("the reference does not support {other:?}"),
    }
}

fn from_linear(transfer: Transfer, linear: f64) -> f64 {
    match transfer {
        Transfer::Linear => linear,
        Transfer::Srgb if linear <= 0.0031308 => 12.92 * linear,
        Transfer::Srgb => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
        Transfer::Bt709 if linear < BETA => 4.5 * linear,
        Transfer::Bt709 => ALPHA * linear.powf(0.45) - (ALPHA - 1.0),
        Transfer::Bt1886 => linear.powf(1.0 / 2.4),
        other => panic!("the reference does not support {other:?}"),
    }
}

fn convert_primaries(from: Primaries, to: Primaries, rgb: [f64; 3]) -> [f64; 3] {
    use Primaries::*;
    let rows = match (from, to) {
        _ if from == to => return rgb,
        (Bt2020, Bt709) => [
            [1.660491, -0.587641, -0.072850],
            [-0.124550, 1.132900, -0.008349],
            [-0.018151, -0.100579, 1.118730],
        ],
        (Bt709, Bt2020) => [
            [0.627404, 0.329283, 0.043313],
            [0.069097, 0.919540, 0.011362],
            [0.016391, 0.088013, 0.895595],
        ],
        (Bt709, DisplayP3) => {
            [[0.822462, 0.177538, 0.0], [0.033194, 0.966806, 0.0], [0.017083, 0.072397, 0.910520]]
        }
        (Bt601Ntsc, Bt709) => [
            [0.939542, 0.050181, 0.010277],
            [0.017772, 0.965793, 0.016435],
            [-0.001622, -0.004370, 1.005991],
        ],
        (Bt601Pal, Bt709) => {
            [[1.044043, -0.044043, 0.0], [0.0, 1.0, 0.0], [0.0, 0.011793, 0.988207]]
        }
        other => panic!("the reference does not support {other:?}"),
    };
    rows.map(|row| row[0] * rgb[0] + row[1] * rgb[1] + row[2] * rgb[2])
}
