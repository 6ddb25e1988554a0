//! A pipeline layout as plain data.

use crate::reflection::{Dimension, TexelFormat};
use crate::{Binding, Stage};
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::num::{NonZeroU32, NonZeroU64};
use std::ops::{BitOr, BitOrAssign};

/// The parts of a `GPUPipelineLayout` that a shader is validated against.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PipelineLayout {
    /// The entries of all bind group layouts.
    pub entries: BTreeMap<Binding, LayoutEntry>,
    /// Bytes of immediate data.
    pub immediate_size: u32,
}

impl PipelineLayout {
    /// Returns the layout with these `entries`.
    pub fn new(
        entries: impl IntoIterator<Item = (Binding, LayoutEntry)>,
        immediate_size: u32,
    ) -> Self {
        Self { entries: entries.into_iter().collect(), immediate_size }
    }
}

/// A `GPUBindGroupLayoutEntry`, without its binding number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LayoutEntry {
    /// The stages that may use the binding.
    pub visibility: Stages,
    /// The type of the resource, or of each element of a binding array.
    pub ty: BindingType,
    /// The element count of a binding array.
    pub count: Option<NonZeroU32>,
}

impl LayoutEntry {
    /// Returns an entry that is not a binding array.
    pub const fn new(visibility: Stages, ty: BindingType) -> Self {
        Self { visibility, ty, count: None }
    }

    /// Sets the element count. `None` is a single resource.
    #[must_use]
    pub const fn with_count(self, count: Option<NonZeroU32>) -> Self {
        Self { count, ..self }
    }
}

/// The type of a [`LayoutEntry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingType {
    /// A buffer.
    Buffer {
        /// The address space and access mode.
        ty: BufferType,
        /// `minBindingSize`. `None` defers the check to each draw or dispatch.
        min_size: Option<NonZeroU64>,
    },
    /// A sampler.
    Sampler(SamplerType),
    /// A sampled or a depth texture.
    Texture {
        /// The sample type.
        sample_type: TextureSampleType,
        /// The view dimension.
        dimension: Dimension,
        /// Whether it is multisampled.
        multisampled: bool,
    },
    /// A storage texture.
    StorageTexture {
        /// The access mode.
        access: StorageTextureAccess,
        /// `None` for a format that WGSL cannot name, which matches no shader.
        format: Option<TexelFormat>,
        /// The view dimension.
        dimension: Dimension,
    },
    /// An external texture.
    ExternalTexture,
    /// Vulkan's combined image sampler, which WebGPU lacks. An external texture with
    /// [`YcbcrSampler`](crate::ExternalPlanes::YcbcrSampler) has one among its emitted bindings.
    CombinedImageSampler,
    /// A top-level acceleration structure.
    AccelerationStructure {
        /// Whether a shader can fetch the vertex positions of a hit.
        vertex_return: bool,
    },
}

/// Declares enums of unit variants, which display as WebGPU spells them.
macro_rules! spelled_enums {
    ($($(#[$attribute:meta])* $name:ident { $($variant:ident $spelling:literal)* })*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`\"", $spelling, "\"`")] $variant,)*
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $spelling,)* })
            }
        }
    )*};
}
pub(super) use spelled_enums;

spelled_enums! {
    /// `GPUBufferBindingType`
    BufferType { Uniform "uniform" Storage "storage" ReadOnlyStorage "read-only-storage" }

    /// `GPUSamplerBindingType`
    SamplerType { Filtering "filtering" NonFiltering "non-filtering" Comparison "comparison" }

    /// `GPUTextureSampleType`
    TextureSampleType {
        Float "float" UnfilterableFloat "unfilterable-float" Depth "depth" Sint "sint" Uint "uint"
    }

    /// `GPUStorageTextureAccess`, and wgpu's atomic access.
    StorageTextureAccess {
        ReadOnly "read-only" WriteOnly "write-only" ReadWrite "read-write" Atomic "atomic"
    }
}

impl BindingType {
    pub(super) const fn min_size(self) -> Option<NonZeroU64> {
        if let Self::Buffer { min_size, .. } = self { min_size } else { None }
    }

    /// Makes a float texture filterable, and leaves any other type unchanged.
    pub(super) fn promote_to_filterable(&mut self) {
        if let Self::Texture { sample_type: ty @ TextureSampleType::UnfilterableFloat, .. } = self {
            *ty = TextureSampleType::Float;
        }
    }
}

impl Display for BindingType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Buffer { ty, .. } => write!(f, "a {ty} buffer"),
            Self::Sampler(ty) => write!(f, "a {ty} sampler"),
            Self::Texture { sample_type, dimension, multisampled } => {
                let prefix = if multisampled { "multisampled " } else { "" };
                write!(f, "a {prefix}{dimension} texture with sample type {sample_type}")
            }
            Self::StorageTexture { access, format, dimension } => {
                let format = format.map_or("a non-storage format", TexelFormat::name);
                write!(f, "a {dimension} storage texture of {format} with {access} access")
            }
            Self::ExternalTexture => f.write_str("an external texture"),
            Self::CombinedImageSampler => f.write_str("a combined image sampler"),
            Self::AccelerationStructure { vertex_return } => {
                let preposition = if vertex_return { "with" } else { "without" };
                write!(f, "an acceleration structure {preposition} `vertex_return`")
            }
        }
    }
}

/// A set of shader stages. Combine sets with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stages(u32);

#[expect(missing_docs, reason = "each constant is named after its stage")]
impl Stages {
    pub const NONE: Self = Self(0);
    pub const VERTEX: Self = Self(1);
    pub const FRAGMENT: Self = Self(1 << 1);
    pub const COMPUTE: Self = Self(1 << 2);
    pub const TASK: Self = Self(1 << 3);
    pub const MESH: Self = Self(1 << 4);
    pub const RAY_GENERATION: Self = Self(1 << 5);
    pub const ANY_HIT: Self = Self(1 << 6);
    pub const CLOSEST_HIT: Self = Self(1 << 7);
    pub const MISS: Self = Self(1 << 8);

    /// Whether every stage of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl From<Stage> for Stages {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Vertex => Self::VERTEX,
            Stage::Fragment => Self::FRAGMENT,
            Stage::Compute => Self::COMPUTE,
            Stage::Task => Self::TASK,
            Stage::Mesh => Self::MESH,
            Stage::RayGeneration => Self::RAY_GENERATION,
            Stage::AnyHit => Self::ANY_HIT,
            Stage::ClosestHit => Self::CLOSEST_HIT,
            Stage::Miss => Self::MISS,
        }
    }
}

impl BitOr for Stages {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Stages {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
