//! The rules on which WebGPU and wgpu differ.

/// Whose rules apply where the WebGPU specification and wgpu differ.
///
/// The [module documentation](super#rules) lists the differences.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// The WebGPU specification.
    #[default]
    WebGpu,
    /// wgpu 31 on a native backend.
    Wgpu,
    /// wgpu 30 on a native backend.
    Wgpu30,
    /// Accepts every pipeline that any of the others accepts.
    Permissive,
}

/// A use that only some [`Rules`] accept.
#[derive(Clone, Copy)]
pub(super) enum Allowance {
    /// A `texture_2d<f32>`, or another float texture, at an entry with sample type `depth`.
    FloatVariableAtDepthEntry,
    /// Stages that derive different but compatible entries for one binding.
    MergedEntries,
    /// A default layout with the count of a sized binding array. wgpu derives one resource.
    DerivedArrayCount,
    /// A depth texture that is sampled with a filtering sampler.
    FilteredDepth,
    /// A default layout for a shader that gathers from an integer texture.
    DerivedIntegerGather,
    /// A `sample_mask` output together with alpha to coverage.
    SampleMaskWithAlphaToCoverage,
    /// A 16-bit output to a color target.
    HalfColorOutput,
    /// A color target that writes or blends a value which the shader does not output.
    UndefinedColorOutput,
    /// A fragment input with fewer components than its output.
    NarrowerInput,
    /// A draw or a dispatch that has not set all of the immediates. wgpu 30 zeroes them, and
    /// requires only the members that the shader loads, which reflection does not have.
    UnsetImmediates,
}

impl Rules {
    pub(super) const fn allows(self, allowance: Allowance) -> bool {
        use Allowance::*;
        let [in_webgpu, in_wgpu, in_wgpu_30] = match allowance {
            FloatVariableAtDepthEntry | MergedEntries | DerivedArrayCount => [true, false, false],
            FilteredDepth | DerivedIntegerGather | SampleMaskWithAlphaToCoverage => {
                [false, true, true]
            }
            HalfColorOutput => [true, true, false],
            UndefinedColorOutput | NarrowerInput | UnsetImmediates => [false, false, true],
        };
        match self {
            Self::WebGpu => in_webgpu,
            Self::Wgpu => in_wgpu,
            Self::Wgpu30 => in_wgpu_30,
            Self::Permissive => true,
        }
    }
}
