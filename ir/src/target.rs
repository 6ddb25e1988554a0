//! The target SPIR-V version, shared by lowering and the back end.

use crate::named_enum;

named_enum! {
    /// A SPIR-V version. Vulkan 1.1 accepts up to 1.3, Vulkan 1.2 up to 1.5, and Vulkan 1.3 up to
    /// 1.6.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum SpirvVersion {
        /// The lowest version, from 1.3, that can express the shader.
        #[default]
        Auto = "auto",
        V1_3 = "1.3",
        V1_4 = "1.4",
        V1_5 = "1.5",
        V1_6 = "1.6",
    }
}

impl SpirvVersion {
    /// The minor version number. The major version is always 1. `Auto` counts as 1.3.
    pub const fn minor(self) -> u32 {
        match self {
            Self::Auto | Self::V1_3 => 3,
            Self::V1_4 => 4,
            Self::V1_5 => 5,
            Self::V1_6 => 6,
        }
    }
}
