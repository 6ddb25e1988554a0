//! Non-exhaustive mirrors of the IR's enums, for the public API.
//!
//! The compiler's crates must match the IR's enums exhaustively, so those cannot be
//! `#[non_exhaustive]`. Each mirror is converted with an exhaustive `match`, so a variant that is
//! added to the IR fails to build until it is listed here. Texel formats follow the IR's table.

use wgslc_ir as ir;

/// Declares, for each listed IR enum, a public enum with the same name, variants and spellings.
macro_rules! mirror_enums {
    ($($(#[$attribute:meta])* $name:ident { $($(#[$default:meta])? $variant:ident)* })*) => {$(
        $(#[$attribute])*
        ///
        /// Variants may be added in any release, so a `match` needs a wildcard arm.
        // This doctest compiles only if the wildcard is reachable from another crate.
        #[cfg_attr(doctest, doc = concat!(
            "```\nuse wgslc::{reflection::*, *};\n#[deny(unreachable_patterns)]\n",
            "fn check(value: ", stringify!($name), ") { match value { ",
            $(stringify!($name::$variant), " => {} ",)*
            "_ => {} } }\n```",
        ))]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "each variant is named after its WGSL spelling")]
        pub enum $name {
            $($(#[$default])? $variant,)*
        }

        // Not every enum is converted in both directions.
        #[allow(dead_code)]
        impl $name {
            /// Every variant, in declaration order.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Returns the spelling, which is also the serialized form.
            pub const fn name(self) -> &'static str {
                self.to_ir().name()
            }

            /// Returns the variant whose spelling is `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                ir::$name::from_name(name).map(Self::from_ir)
            }

            pub(crate) const fn from_ir(value: ir::$name) -> Self {
                match value {
                    $(ir::$name::$variant => Self::$variant,)*
                }
            }

            pub(crate) const fn to_ir(self) -> ir::$name {
                match self {
                    $(Self::$variant => ir::$name::$variant,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                const NAMES: &[&str] = &[$($name::$variant.name(),)*];
                let name = String::deserialize(deserializer)?;
                Self::from_name(&name)
                    .ok_or_else(|| serde::de::Error::unknown_variant(&name, NAMES))
            }
        }
    )*};
}

mirror_enums! {
    /// A shader stage.
    Stage { Vertex Fragment Compute Task Mesh RayGeneration AnyHit ClosestHit Miss }

    /// A scalar type. In reflection, only constants have the abstract types.
    Scalar { Bool I32 U32 AbstractInt AbstractFloat F32 F16 F64 I64 U64 I16 U16 }

    /// A built-in input or output value.
    BuiltinValue {
        VertexIndex InstanceIndex ClipDistances Position FrontFacing FragDepth PrimitiveIndex
        SampleIndex SampleMask LocalInvocationId LocalInvocationIndex GlobalInvocationId
        GlobalInvocationIndex WorkgroupId WorkgroupIndex NumWorkgroups SubgroupInvocationId
        SubgroupSize SubgroupId NumSubgroups
        ViewIndex DrawIndex Barycentric BarycentricNoPerspective CullDistances CullPrimitive
        PointIndex LineIndices TriangleIndices MeshTaskSize VertexCount Vertices PrimitiveCount
        Primitives RayInvocationId NumRayInvocations InstanceCustomData GeometryIndex WorldRayOrigin
        WorldRayDirection ObjectRayOrigin ObjectRayDirection RayTMin RayTCurrentMax ObjectToWorld
        WorldToObject HitKind HitBarycentrics
    }

    /// The interpolation type of a user-defined input or output.
    #[derive(Default)]
    Interpolation { #[default] Perspective Linear Flat PerVertex }

    /// The interpolation sampling of a user-defined input or output.
    #[derive(Default)]
    Sampling { #[default] Center Centroid Sample First Either }

    /// How a written `frag_depth` compares with the fragment's original depth.
    DepthMode { Less Greater }

    /// The argument of `@early_depth_test`.
    EarlyDepthTest { Force GreaterEqual LessEqual Unchanged }

    /// The kind of primitive that a mesh shader outputs.
    MeshTopology { Points Lines Triangles }

    /// The position of a subgroup matrix in `left * right + result`.
    MatrixRole { Left Right Result }

    /// The component type of a subgroup matrix.
    MatrixComponent { F32 F16 U32 I32 U8 I8 }

    /// The access mode of a buffer or a storage texture.
    Access { Read Write ReadWrite Atomic }

    /// The dimension of a texture view.
    Dimension { D1 D2 D2Array D3 Cube CubeArray }

    /// The severity of a diagnostic. Only an error stops compilation.
    Severity { Info Warning Error }

    /// An enable-extension, which a shader activates with an `enable` directive.
    Extension {
        F16 ClipDistances DualSourceBlending Subgroups PrimitiveIndex SubgroupSizeControl
        DrawIndex WgpuBindingArray WgpuF64 WgpuInt16 WgpuMeshShader WgpuPerVertex WgpuRayQuery
        WgpuRayQueryVertexReturn WgpuRayTracingPipeline WgpuRayTracingInvocationReorder
        WgpuDebugPrintf WgpuCooperativeMatrix ChromiumExperimentalSubgroupMatrix
    }

    /// A device feature that a construct outside the WGSL specification requires.
    Capability {
        Float64 Int64 Int16 Int64AtomicMinMax Int64AtomicAllOps Float32Atomic TextureAtomic
        TextureInt64Atomic TextureBindingArray StorageTextureBindingArray UniformBufferBindingArray
        StorageBufferBindingArray AccelerationStructureBindingArray RuntimeSizedBindingArray
        TextureNonUniformIndexing StorageTextureNonUniformIndexing UniformBufferNonUniformIndexing
        StorageBufferNonUniformIndexing RayQuery RayHitVertexPosition RayTracingPipeline
        RayTracingInvocationReorder MeshShader MeshShaderPointTopology EarlyDepthTest Barycentrics
        PerVertex Multiview DrawIndex CullDistances CoherentMemory VolatileMemory SubgroupBarrier
        SubgroupVertexStage VertexWritableStorage DebugPrintf SubgroupMatrix
    }

    /// A language extension, which needs no directive and may be named by `requires`.
    LanguageFeature {
        ReadonlyAndReadwriteStorageTextures Packed4x8IntegerDotProduct UnrestrictedPointerParameters
        PointerCompositeAccess UniformBufferStandardLayout SubgroupId SubgroupUniformity
        TextureAndSamplerLet TextureFormatsTier1 LinearIndexing ImmediateAddressSpace FragmentDepth
        BufferView SwizzleAssignment SizedBindingArray
    }
}

macro_rules! mirror_texel_formats {
    ($($format:ident)*) => {
        mirror_enums! {
            /// The texel format of a storage texture.
            TexelFormat { $($format)* }
        }
    };
}

ir::with_texel_formats!(mirror_texel_formats);

impl Extension {
    /// The dialect that defines the extension.
    pub const fn dialect(self) -> crate::Dialect {
        self.to_ir().dialect()
    }
}

impl LanguageFeature {
    /// The dialect that defines the language extension.
    pub const fn dialect(self) -> crate::Dialect {
        self.to_ir().dialect()
    }
}

impl MatrixComponent {
    /// The size in bytes.
    pub const fn size(self) -> u32 {
        self.to_ir().size()
    }
}

impl Scalar {
    /// Whether this is a floating-point type.
    pub const fn is_float(self) -> bool {
        self.to_ir().is_float()
    }

    /// Whether this is an integer type.
    pub const fn is_integer(self) -> bool {
        self.to_ir().is_integer()
    }

    /// The size in bytes.
    pub const fn size(self) -> u32 {
        self.to_ir().size()
    }
}

impl Dimension {
    /// Whether the texture has array layers.
    pub const fn is_arrayed(self) -> bool {
        self.to_ir().is_arrayed()
    }

    /// The component count of the result of `textureDimensions`.
    pub const fn size_lanes(self) -> u32 {
        self.to_ir().size_component_count()
    }
}

impl TexelFormat {
    /// The channel type in the shader.
    pub const fn scalar(self) -> Scalar {
        Scalar::from_ir(self.to_ir().scalar())
    }

    /// The language extension that adds this format, or `None` for a format of core WGSL.
    pub const fn feature(self) -> Option<LanguageFeature> {
        match self.to_ir().feature() {
            Some(feature) => Some(LanguageFeature::from_ir(feature)),
            None => None,
        }
    }

    /// The SPIR-V image format.
    pub const fn image_format(self) -> spirv::ImageFormat {
        self.to_ir().image_format()
    }

    /// The Vulkan support that a storage image of this format requires.
    pub const fn support(self) -> ir::FormatSupport {
        self.to_ir().support()
    }
}
