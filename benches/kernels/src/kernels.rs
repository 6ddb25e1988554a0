//! The table of kernels.
//!
//! A driver may compute its cache key after removing names and dead code, so each shader has an
//! `override salt` in live code. It is multiplied by a z coordinate that is always 0.

use fastrand::Rng;

use crate::passes;
use crate::workload::{Pass, Workload};

pub struct Kernel {
    pub name: &'static str,
    pub source: &'static str,
    pub comparison: Comparison,
    /// Whether the result depends on workgroup zeroing, which unchecked builds must then keep.
    pub needs_zeroing: bool,
    create_passes: fn(u32, &mut Rng) -> Vec<Pass>,
}

/// How the outputs of two builds must agree.
#[derive(Clone, Copy)]
pub enum Comparison {
    /// Bit for bit.
    Exact,
    /// As floats, within a tolerance: a driver may fuse and round each build differently.
    Approximate,
}

macro_rules! kernel {
    ($name:ident, $create_passes:ident, $comparison:ident) => {
        Kernel {
            name: stringify!($name),
            source: include_str!(concat!("../shaders/", stringify!($name), ".wgsl")),
            comparison: Comparison::$comparison,
            needs_zeroing: false,
            create_passes: passes::$create_passes,
        }
    };
}

pub static KERNELS: &[Kernel] = &[
    kernel!(matmul, create_matmul_passes, Exact),
    kernel!(matvec_q4, create_matvec_passes, Exact),
    kernel!(softmax, create_softmax_passes, Approximate),
    kernel!(layer_norm, create_layer_norm_passes, Approximate),
    kernel!(conv2d, create_conv2d_passes, Exact),
    kernel!(permute, create_permute_passes, Exact),
    kernel!(reduce, create_reduce_passes, Exact),
    kernel!(scan, create_scan_passes, Exact),
    kernel!(sort, create_sort_passes, Exact),
    Kernel { needs_zeroing: true, ..kernel!(histogram, create_histogram_passes, Exact) },
    kernel!(blur, create_blur_passes, Exact),
    kernel!(neighbours, create_neighbours_passes, Exact),
    kernel!(particles, create_particles_passes, Approximate),
    kernel!(lighting, create_lighting_passes, Approximate),
    kernel!(alpha_test, create_alpha_test_passes, Approximate),
];

/// The minimum side length that every kernel supports.
pub const MIN_SIDE_LENGTH: u32 = 32;

impl Kernel {
    /// Creates a deterministic workload of about `side_length`² elements. `side_length` is a power
    /// of two.
    pub fn create_workload(&self, side_length: u32) -> Workload {
        Workload::new((self.create_passes)(side_length, &mut Rng::with_seed(1)))
    }
}

impl Comparison {
    /// Returns the index of the first word of `actual` that does not agree with `expected`.
    pub fn find_mismatch(self, actual: &[u32], expected: &[u32]) -> Option<usize> {
        const RELATIVE_TOLERANCE: f32 = 1e-4;
        // Cancellation leaves a small result with the absolute error of its operands.
        const ABSOLUTE_TOLERANCE: f32 = 1e-5;
        actual.iter().zip(expected).position(|(&actual, &expected)| match self {
            Self::Exact => actual != expected,
            Self::Approximate => {
                let [actual, expected] = [actual, expected].map(f32::from_bits);
                let error = (actual - expected).abs();
                !error.is_finite()
                    || error > expected.abs() * RELATIVE_TOLERANCE + ABSOLUTE_TOLERANCE
            }
        })
    }
}
