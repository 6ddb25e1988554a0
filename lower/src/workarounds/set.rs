//! The set of driver workarounds.

use crate::options::flag_table;
use crate::{Device, Flag};

flag_table! {
    /// Rewrites that avoid driver bugs. They also apply to the code that the compiler generates.
    ///
    /// Fields may be added in any release, so end a literal with `..Default::default()`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Workarounds;
    flags {
        /// `min`, `max` and `clamp` of vectors are one instruction for each component.
        scalarize_min_max_clamp,
        /// A comparison sample of a 2D texture is a gather and a bilinear blend.
        /// It reads level 0, and ignores the sampler's filters.
        gather_compare_2d,
        /// A comparison sample of a cube array is the mean of a gather.
        /// It reads level 0, and ignores the sampler's filters.
        gather_compare_cube_array,
        /// An argument that contains a matrix is passed by pointer.
        pass_matrices_by_pointer,
        /// `pack4x8snorm`, `pack4x8unorm` and their inverses are arithmetic.
        emulate_4x8_norm_packing,
        /// A cooperative matrix's stride counts matrix components.
        /// This is wrong on a driver that does not have the bug.
        matrix_stride_in_components,
        /// The device feature `zero_workgroup_memory` is not used.
        emulate_workgroup_zeroing,
        /// A `switch` whose selectors, as `u32`, span 2^31 - 2 or more is a sequence of `if`s.
        wide_switch_as_if,
        /// Neither reconvergence feature of the device is used.
        omit_reconvergence_modes,
        /// Negation and `abs` of `f32` and `f16` are operations on the sign bit.
        float_sign_as_bits,
        /// `length` and `distance` of scalars use `abs`.
        scalar_length_as_abs,
        /// `subgroupMin` or `subgroupMax` of the result of either is that result.
        collapse_subgroup_min_max,
        /// `saturate` of an `f16` vector is `max` and `min`.
        f16_saturate_as_min_max,
        /// An atomic store to workgroup memory is an exchange.
        atomic_store_as_exchange,
        /// Unsigned `x == 0` is `x < 1`.
        zero_test_as_less_than,
    }
}

impl Workarounds {
    /// No workaround.
    pub const NONE: Self = Self::splat(false);

    /// The workarounds that change no result, and add no instruction to common code.
    pub const DEFAULT: Self = Self {
        wide_switch_as_if: true,
        scalar_length_as_abs: true,
        collapse_subgroup_min_max: true,
        f16_saturate_as_min_max: true,
        atomic_store_as_exchange: true,
        zero_test_as_less_than: true,
        ..Self::NONE
    };

    /// Every workaround that a conforming driver can run: all but `matrix_stride_in_components`.
    pub const ALL: Self = Self { matrix_stride_in_components: false, ..Self::splat(true) };

    /// Returns the workarounds that are in `self` or in `other`.
    #[must_use]
    pub fn union(mut self, other: Self) -> Self {
        for flag in Self::FLAGS.iter().filter(|flag| flag.get(other)) {
            flag.set(&mut self, true);
        }
        self
    }

    /// Returns `device` without the features that these workarounds forbid. Compilation applies
    /// this itself, so a host needs it only to avoid enabling those features.
    #[must_use]
    pub const fn restrict_device(self, mut device: Device) -> Device {
        device.zero_workgroup_memory &= !self.emulate_workgroup_zeroing;
        device.maximal_reconvergence &= !self.omit_reconvergence_modes;
        device.subgroup_uniform_control_flow &= !self.omit_reconvergence_modes;
        device
    }
}

impl Default for Workarounds {
    fn default() -> Self {
        Self::DEFAULT
    }
}
