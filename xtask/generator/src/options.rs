//! Metamorphic testing: compile options that must not change a program's results.

use serde::{Deserialize, Serialize};
use wgslc::{Options, SpirvVersion, Workarounds};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum CompileFlag {
    Spirv14,
    Spirv16,
    Strip,
    PreciseFloats,
    NoLoopBounds,
    NativeWorkgroupZeroing,
    IntegerDotProduct,
    Optimize,
    AllWorkarounds,
}

impl CompileFlag {
    /// The flags that the seed selects.
    pub const RANDOMIZED: [Self; 7] = [
        Self::Spirv14,
        Self::Spirv16,
        Self::Strip,
        Self::PreciseFloats,
        Self::NoLoopBounds,
        Self::NativeWorkgroupZeroing,
        Self::IntegerDotProduct,
    ];

    pub fn apply_to(self, options: &mut Options) {
        match self {
            Self::Spirv14 => options.version = SpirvVersion::V1_4,
            Self::Spirv16 => options.version = SpirvVersion::V1_6,
            Self::Strip => options.strip = true,
            Self::PreciseFloats => options.precise_floats = true,
            Self::NoLoopBounds => options.safety.loop_bounds = false,
            Self::NativeWorkgroupZeroing => options.device.zero_workgroup_memory = true,
            Self::IntegerDotProduct => options.device.integer_dot_product = true,
            Self::Optimize => options.optimize = true,
            Self::AllWorkarounds => options.workarounds = Workarounds::ALL,
        }
    }
}
