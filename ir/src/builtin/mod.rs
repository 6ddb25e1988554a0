//! The built-in functions: a declarative table, its property queries, and overload resolution.

mod mismatch;
mod overload;
mod pattern;
mod resolve;
mod scalar_set;
mod table;
mod texture_set;

pub use mismatch::OverloadMismatch;
pub use overload::{Overload, Parameter};
pub use resolve::{ResolvedOverload, resolve_bitcast_source};
pub use table::Builtin;
pub(crate) use table::runtime_builtins;

use crate::{Dialect, Extension, Feature, FunctionFlags, LanguageFeature, Stage};

/// The family of a builtin, which determines the form of its operands and how it is lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinCategory {
    /// A pure function of values: the numeric, logical, bit and packing builtins.
    Value,
    /// `dpdx`, `dpdy`, `fwidth` and their coarse and fine forms.
    Derivative,
    /// Takes a texture. Includes the sampling builtins with implicit derivatives.
    Texture,
    /// Accesses the atomic that the first argument points to.
    Atomic,
    /// A control barrier, without arguments or a result.
    Barrier,
    WorkgroupUniformLoad,
    Subgroup,
    Quad,
    ArrayLength,
    /// `bufferView` and `bufferArrayView`.
    BufferView,
    BufferLength,
    /// An atomic operation on a texel, without a result. Lowered: (pointer to the texture,
    /// coordinates with the array layer, value)
    TextureAtomic,
    /// A ray query, ray tracing pipeline or hit object function.
    Ray,
    DebugPrintf,
}

bitflags::bitflags! {
    /// The properties of a builtin that its category does not determine.
    #[derive(Clone, Copy)]
    struct BuiltinFlags: u16 {
        /// `@const`. Implies `MUST_USE` and `PURE`.
        const CONST = 1;
        /// `@must_use`.
        const MUST_USE = 1 << 1;
        const PURE = 1 << 2;
        const SIDE_EFFECT = 1 << 3;
        /// Takes a template argument.
        const TEMPLATE = 1 << 4;
        /// Selects the mip level from implicit derivatives.
        const IMPLICIT_LOD = 1 << 5;
        /// Reads the memory that the first argument points to.
        const READS = 1 << 6;
        /// Writes the memory that the first argument points to.
        const WRITES = 1 << 7;
        /// The last argument must be uniform.
        const UNIFORM_LAST_ARGUMENT = 1 << 8;
        /// Every invocation of the subgroup gets the same result.
        const UNIFORM_RESULT = 1 << 9;
        /// Requires `packed_4x8_integer_dot_product`.
        const PACKED_4X8 = 1 << 10;
        /// Requires `readonly_and_readwrite_storage_textures`.
        const READ_WRITE_TEXTURES = 1 << 11;
        /// Only the stages that can trace a ray may call it.
        const RAY_PIPELINE = 1 << 12;
        /// Requires `wgpu_ray_tracing_invocation_reorder`.
        const REORDER = 1 << 13;
    }
}

/// Why a call must be in uniform control flow.
// WGSL: Uniformity Rules for Function Calls
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UniformityRequirement {
    /// Filtered by `derivative_uniformity`.
    Derivative,
    /// Cannot be filtered.
    Barrier,
    /// Filtered by `subgroup_uniformity`.
    Subgroup,
}

const _: () = assert!(Stage::ALL.len() == 9, "add the new stage to `Builtin::allowed_stages`");

impl Builtin {
    /// The maximum parameter count of any overload.
    pub const MAX_ARGUMENTS: usize = 7;

    #[inline]
    const fn has_any_flag(self, flags: BuiltinFlags) -> bool {
        self.flags().intersects(flags)
    }

    /// The dialect that defines the builtin.
    #[inline]
    pub const fn dialect(self) -> Dialect {
        Dialect::from_row(self as usize, Self::SubgroupBarrier as usize)
    }

    /// Whether const-expressions and override-expressions may call the builtin.
    #[inline]
    pub fn is_const(self) -> bool {
        self.has_any_flag(BuiltinFlags::CONST)
    }

    /// Whether a function call statement may not call the builtin.
    #[inline]
    pub fn is_must_use(self) -> bool {
        self.has_any_flag(BuiltinFlags::MUST_USE | BuiltinFlags::CONST)
    }

    /// Whether the result depends only on the operands, so a call may be reused, moved or removed.
    #[inline]
    pub fn is_pure(self) -> bool {
        self.has_any_flag(BuiltinFlags::PURE | BuiltinFlags::CONST)
    }

    /// Whether a call must be kept even if its result is unused.
    #[inline]
    pub fn has_side_effect(self) -> bool {
        self.has_any_flag(BuiltinFlags::SIDE_EFFECT | BuiltinFlags::WRITES)
    }

    /// Whether a call has a template argument, as in `bitcast<u32>(x)`.
    #[inline]
    pub const fn takes_template(self) -> bool {
        self.has_any_flag(BuiltinFlags::TEMPLATE)
    }

    /// Whether a call reads the memory that its first argument points to.
    #[inline]
    pub fn reads_pointer(self) -> bool {
        self.has_any_flag(BuiltinFlags::READS)
    }

    /// Whether a call writes the memory that its first argument points to.
    #[inline]
    pub fn writes_pointer(self) -> bool {
        self.has_any_flag(BuiltinFlags::WRITES)
    }

    /// The stages that may call the builtin, or `None` if every stage may.
    // WGSL: Built-in Functions
    #[inline]
    pub fn allowed_stages(self, dialect: Dialect) -> Option<&'static [Stage]> {
        use BuiltinCategory::*;
        let is_wgpu = dialect.includes(Dialect::Wgpu);
        match self.category() {
            Derivative => Some(&[Stage::Fragment]),
            Texture if self.has_any_flag(BuiltinFlags::IMPLICIT_LOD) => Some(&[Stage::Fragment]),
            Barrier | WorkgroupUniformLoad if is_wgpu => {
                Some(&[Stage::Compute, Stage::Task, Stage::Mesh])
            }
            Barrier | WorkgroupUniformLoad => Some(&[Stage::Compute]),
            Atomic | Subgroup | Quad if is_wgpu => None,
            Atomic | Subgroup | Quad => Some(&[Stage::Fragment, Stage::Compute]),
            Ray if self == Self::ReorderThread => Some(&[Stage::RayGeneration]),
            Ray if self.has_any_flag(BuiltinFlags::RAY_PIPELINE) => {
                Some(&[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss])
            }
            Value | Texture | ArrayLength | BufferView | BufferLength | TextureAtomic | Ray
            | DebugPrintf => None,
        }
    }

    /// For a builtin with an implicit level of detail, the explicit-level builtin to suggest.
    pub fn explicit_level_alternative(self) -> Option<Self> {
        match self {
            Self::TextureSample | Self::TextureSampleBias => Some(Self::TextureSampleLevel),
            Self::TextureSampleCompare => Some(Self::TextureSampleCompareLevel),
            _ => None,
        }
    }

    /// The enable-extension or language extension that a call requires.
    #[inline]
    pub fn required_feature(self) -> Option<Feature> {
        use BuiltinCategory::*;
        if self.has_any_flag(BuiltinFlags::PACKED_4X8) {
            return Some(LanguageFeature::Packed4x8IntegerDotProduct.into());
        }
        if self.has_any_flag(BuiltinFlags::READ_WRITE_TEXTURES) {
            return Some(LanguageFeature::ReadonlyAndReadwriteStorageTextures.into());
        }
        match self.category() {
            Subgroup | Quad => Some(Extension::Subgroups.into()),
            BufferView | BufferLength => Some(LanguageFeature::BufferView.into()),
            DebugPrintf => Some(Extension::WgpuDebugPrintf.into()),
            Ray if self.has_any_flag(BuiltinFlags::REORDER) => {
                Some(Extension::WgpuRayTracingInvocationReorder.into())
            }
            Value | Derivative | Texture | Atomic | Barrier | WorkgroupUniformLoad
            | ArrayLength | TextureAtomic | Ray => None,
        }
    }

    /// The uniformity that a call requires, if any.
    #[inline]
    pub fn uniformity_requirement(self) -> Option<UniformityRequirement> {
        use BuiltinCategory::*;
        match self.category() {
            Derivative => Some(UniformityRequirement::Derivative),
            Texture if self.has_any_flag(BuiltinFlags::IMPLICIT_LOD) => {
                Some(UniformityRequirement::Derivative)
            }
            Barrier if self == Self::SubgroupBarrier => Some(UniformityRequirement::Subgroup),
            Barrier | WorkgroupUniformLoad => Some(UniformityRequirement::Barrier),
            Subgroup | Quad => Some(UniformityRequirement::Subgroup),
            Value | Texture | Atomic | ArrayLength | BufferView | BufferLength | TextureAtomic
            | Ray | DebugPrintf => None,
        }
    }

    /// The index and name of the parameter whose argument must be uniform.
    #[inline]
    pub fn uniform_argument(self) -> Option<(usize, &'static str)> {
        if !self.has_any_flag(BuiltinFlags::UNIFORM_LAST_ARGUMENT) {
            return None;
        }
        let (last, preceding) = self.overloads().first()?.parameters.split_last()?;
        Some((preceding.len(), last.name))
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        self.category() == BuiltinCategory::Atomic
    }

    /// Whether the builtin is a subgroup operation whose result is uniform in the subgroup.
    pub fn has_subgroup_uniform_result(self) -> bool {
        self.has_any_flag(BuiltinFlags::UNIFORM_RESULT)
    }

    /// The flags that a call adds to the calling function.
    #[inline]
    pub fn function_flags(self) -> FunctionFlags {
        match self.uniformity_requirement() {
            Some(UniformityRequirement::Derivative) => FunctionFlags::DERIVATIVE,
            Some(UniformityRequirement::Barrier) => FunctionFlags::BARRIER | self.resource_flags(),
            Some(UniformityRequirement::Subgroup) => {
                FunctionFlags::SUBGROUP | self.resource_flags()
            }
            None => FunctionFlags::empty(),
        }
    }

    /// The kinds of resource whose accesses the builtin orders.
    fn resource_flags(self) -> FunctionFlags {
        match self {
            Self::StorageBarrier => FunctionFlags::STORAGE_BARRIER,
            Self::TextureBarrier => FunctionFlags::TEXTURE_BARRIER,
            Self::SubgroupBarrier => {
                FunctionFlags::STORAGE_BARRIER | FunctionFlags::TEXTURE_BARRIER
            }
            _ => FunctionFlags::empty(),
        }
    }
}
