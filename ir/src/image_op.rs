//! The image instructions of the lowered form, which correspond to SPIR-V's `OpImage*` family.

use crate::named_enum;

/// An image instruction: (image, operands of `opcode`..., operands of `lod`..., constant offset?)
///
/// Coordinates include the array layer. A result has four components, except that of a
/// `SampleCompare` or a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageOp {
    pub opcode: ImageOpcode,
    pub lod: LodOperand,
    pub has_offset: bool,
}

named_enum! {
    pub enum ImageOpcode {
        /// (sampler, coordinates)
        Sample = "sample",
        /// (coordinates) From a combined image sampler.
        SampleCombined = "sample_combined",
        /// (sampler, coordinates, reference)
        SampleCompare = "sample_compare",
        /// (sampler, coordinates, component)
        Gather = "gather",
        /// (sampler, coordinates, reference)
        GatherCompare = "gather_compare",
        /// (coordinates) From a sampled image.
        Fetch = "fetch",
        /// (coordinates) From a storage image.
        Read = "read",
        /// (coordinates, texel)
        Write = "write",
        /// The size, with the layer count as an additional component.
        Size = "size",
        Levels = "levels",
        Samples = "samples",
    }
}

named_enum! {
    /// The image operand that selects the mip level or the sample.
    pub enum LodOperand {
        /// No operand: the level comes from implicit derivatives, or the image has no levels.
        Implicit = "implicit",
        /// (bias)
        Bias = "bias",
        /// (level)
        Level = "level",
        /// (ddx, ddy)
        Gradient = "gradient",
        /// (sample index)
        Sample = "sample",
    }
}

impl ImageOp {
    /// The total operand count, including the image.
    pub const fn operand_count(self) -> usize {
        let lod_operand_count = match self.lod {
            LodOperand::Implicit => 0,
            LodOperand::Bias | LodOperand::Level | LodOperand::Sample => 1,
            LodOperand::Gradient => 2,
        };
        1 + self.opcode.operand_count() + lod_operand_count + self.has_offset as usize
    }
}

impl ImageOpcode {
    /// The number of operands that the variant documents.
    pub const fn operand_count(self) -> usize {
        match self {
            Self::Size | Self::Levels | Self::Samples => 0,
            Self::SampleCombined | Self::Fetch | Self::Read => 1,
            Self::Sample | Self::Write => 2,
            Self::SampleCompare | Self::Gather | Self::GatherCompare => 3,
        }
    }

    pub const fn has_sampler(self) -> bool {
        matches!(self, Self::Sample | Self::SampleCompare | Self::Gather | Self::GatherCompare)
    }

    pub const fn is_query(self) -> bool {
        matches!(self, Self::Size | Self::Levels | Self::Samples)
    }
}
