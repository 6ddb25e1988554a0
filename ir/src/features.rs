//! Dialects, enable-extensions, language extensions, and bit sets of them.
// WGSL: Enable Extensions, Language Extensions

use crate::{Capabilities, Capability, named_enum};

named_enum! {
    /// A variant of WGSL: the specification's, or what an implementation accepts beyond it.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Dialect {
        /// The WGSL specification.
        #[default]
        Webgpu = "webgpu",
        /// The specification, and what naga 31 accepts.
        Wgpu = "wgpu",
        /// The specification, and Tint's subgroup matrices and sized binding arrays.
        Dawn = "dawn",
    }
}

impl Dialect {
    /// Whether this dialect accepts the features of `other`. Every dialect extends `webgpu`.
    #[inline]
    pub const fn includes(self, other: Self) -> bool {
        matches!(other, Self::Webgpu) || self as u8 == other as u8
    }

    /// The dialect of the row at `index` in an enum whose `wgpu` rows start at `first_wgpu_index`.
    #[inline]
    pub(crate) const fn from_row(index: usize, first_wgpu_index: usize) -> Self {
        if index < first_wgpu_index { Self::Webgpu } else { Self::Wgpu }
    }
}

named_enum! {
    /// An extension that an `enable` directive turns on.
    pub enum Extension {
        F16 = "f16",
        ClipDistances = "clip_distances",
        DualSourceBlending = "dual_source_blending",
        Subgroups = "subgroups",
        PrimitiveIndex = "primitive_index",
        SubgroupSizeControl = "subgroup_size_control",
        // The `wgpu` dialect.
        DrawIndex = "draw_index",
        WgpuBindingArray = "wgpu_binding_array",
        WgpuF64 = "wgpu_f64",
        WgpuInt16 = "wgpu_int16",
        WgpuMeshShader = "wgpu_mesh_shader",
        WgpuPerVertex = "wgpu_per_vertex",
        WgpuRayQuery = "wgpu_ray_query",
        WgpuRayQueryVertexReturn = "wgpu_ray_query_vertex_return",
        WgpuRayTracingPipeline = "wgpu_ray_tracing_pipeline",
        WgpuRayTracingInvocationReorder = "wgpu_ray_tracing_invocation_reorder",
        WgpuDebugPrintf = "wgpu_debug_printf",
        WgpuCooperativeMatrix = "wgpu_cooperative_matrix",
        // The `dawn` dialect.
        ChromiumExperimentalSubgroupMatrix = "chromium_experimental_subgroup_matrix",
    }
}

impl Extension {
    /// The dialect that defines the extension.
    pub const fn dialect(self) -> Dialect {
        match self {
            Self::ChromiumExperimentalSubgroupMatrix => Dialect::Dawn,
            _ => Dialect::from_row(self as usize, Self::DrawIndex as usize),
        }
    }
}

named_enum! {
    /// A language extension. It is available without a directive; `requires` can name it.
    pub enum LanguageFeature {
        ReadonlyAndReadwriteStorageTextures = "readonly_and_readwrite_storage_textures",
        Packed4x8IntegerDotProduct = "packed_4x8_integer_dot_product",
        UnrestrictedPointerParameters = "unrestricted_pointer_parameters",
        PointerCompositeAccess = "pointer_composite_access",
        UniformBufferStandardLayout = "uniform_buffer_standard_layout",
        SubgroupId = "subgroup_id",
        SubgroupUniformity = "subgroup_uniformity",
        TextureAndSamplerLet = "texture_and_sampler_let",
        TextureFormatsTier1 = "texture_formats_tier1",
        LinearIndexing = "linear_indexing",
        ImmediateAddressSpace = "immediate_address_space",
        FragmentDepth = "fragment_depth",
        BufferView = "buffer_view",
        SwizzleAssignment = "swizzle_assignment",
        // The `dawn` dialect.
        SizedBindingArray = "sized_binding_array",
    }
}

impl LanguageFeature {
    /// The dialect that defines the language extension.
    pub const fn dialect(self) -> Dialect {
        match self {
            Self::SizedBindingArray => Dialect::Dawn,
            _ => Dialect::Webgpu,
        }
    }
}

/// An enable-extension or a language extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// An extension that a shader must `enable`.
    Extension(Extension),
    /// An extension that needs no directive.
    Language(LanguageFeature),
}

const _: () = assert!(Extension::ALL.len() <= 32 && LanguageFeature::ALL.len() <= 32);

impl Feature {
    const fn bit(self) -> u64 {
        match self {
            Self::Extension(extension) => 1 << extension as u32,
            Self::Language(feature) => 1 << (32 + feature as u32),
        }
    }
}

impl From<Extension> for Feature {
    fn from(extension: Extension) -> Self {
        Self::Extension(extension)
    }
}

impl From<LanguageFeature> for Feature {
    fn from(feature: LanguageFeature) -> Self {
        Self::Language(feature)
    }
}

/// A dialect, and the extensions, language features and capabilities that the host supports. The
/// default is [`Features::ALL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Features {
    bits: u64,
    pub capabilities: Capabilities,
    pub dialect: Dialect,
}

impl Features {
    /// Only core WGSL.
    pub const NONE: Self =
        Self { bits: 0, capabilities: Capabilities::NONE, dialect: Dialect::Webgpu };
    /// Every feature that the compiler supports, in the `webgpu` dialect.
    pub const ALL: Self =
        Self { bits: u64::MAX, capabilities: Capabilities::ALL, dialect: Dialect::Webgpu };

    /// This set with `feature` added.
    #[must_use]
    pub fn with(self, feature: impl Into<Feature>) -> Self {
        Self { bits: self.bits | feature.into().bit(), ..self }
    }

    /// This set with `feature` removed.
    #[must_use]
    pub fn without(self, feature: impl Into<Feature>) -> Self {
        Self { bits: self.bits & !feature.into().bit(), ..self }
    }

    /// This set with its dialect replaced.
    #[must_use]
    pub const fn with_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// This set with `capability` added.
    #[must_use]
    pub const fn with_capability(self, capability: Capability) -> Self {
        Self { capabilities: self.capabilities.with(capability), ..self }
    }

    /// This set with `capability` removed.
    #[must_use]
    pub const fn without_capability(self, capability: Capability) -> Self {
        Self { capabilities: self.capabilities.without(capability), ..self }
    }

    /// Whether `feature` is in the set, whatever the dialect.
    pub fn has(self, feature: impl Into<Feature>) -> bool {
        self.bits & feature.into().bit() != 0
    }
}

impl Default for Features {
    fn default() -> Self {
        Self::ALL
    }
}
