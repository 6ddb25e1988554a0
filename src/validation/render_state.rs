//! The fixed-function state of a render pipeline, as far as it depends on the shaders.

use super::layout::spelled_enums;
use crate::reflection::Scalar;

/// The parts of a `GPURenderPipelineDescriptor` that shaders are validated against.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderState {
    /// The attributes of all vertex buffers.
    pub vertex_attributes: Vec<VertexAttribute>,
    /// The primitive topology.
    pub topology: Topology,
    /// Indexed by the location of the fragment output.
    pub color_targets: Vec<Option<ColorTarget>>,
    /// Whether there is a depth-stencil state whose format has a depth aspect.
    pub has_depth_attachment: bool,
    /// Whether alpha to coverage is enabled.
    pub alpha_to_coverage: bool,
}

/// A triangle list with no attributes and no attachments.
impl Default for RenderState {
    fn default() -> Self {
        Self {
            vertex_attributes: Vec::new(),
            topology: Topology::TriangleList,
            color_targets: Vec::new(),
            has_depth_attachment: false,
            alpha_to_coverage: false,
        }
    }
}

/// A `GPUVertexAttribute`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VertexAttribute {
    /// `shaderLocation`
    pub location: u32,
    /// The type that the format's components are converted to.
    pub ty: ComponentType,
}

impl VertexAttribute {
    /// Returns the attribute at `location`.
    pub const fn new(location: u32, ty: ComponentType) -> Self {
        Self { location, ty }
    }
}

/// A `GPUColorTargetState`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColorTarget {
    /// The type that the format's components are converted from.
    pub ty: ComponentType,
    /// The format's component count, from 1 to 4.
    pub component_count: u32,
    /// Whether `writeMask` is not 0.
    pub is_written: bool,
    /// Whether a factor of `blend.color` reads the source's alpha: `src-alpha`,
    /// `one-minus-src-alpha`, `src-alpha-saturated`, `src1-alpha` or `one-minus-src1-alpha`.
    pub blends_source_alpha: bool,
    /// Whether a factor of `blend.color` or `blend.alpha` reads the second source, `src1`.
    pub blends_second_source: bool,
}

impl ColorTarget {
    /// Returns a target that is written without blending.
    pub const fn new(ty: ComponentType, component_count: u32) -> Self {
        Self {
            ty,
            component_count,
            is_written: true,
            blends_source_alpha: false,
            blends_second_source: false,
        }
    }
}

spelled_enums! {
    /// `GPUPrimitiveTopology`
    Topology {
        PointList "point-list" LineList "line-list" LineStrip "line-strip"
        TriangleList "triangle-list" TriangleStrip "triangle-strip"
    }

    /// The numeric type of a vertex or texture format in a shader. A normalized format is `Float`.
    ComponentType { Float "float" Sint "sint" Uint "uint" Float64 "float64" Uint64 "uint64" }
}

impl ComponentType {
    /// Whether a shader variable with components of type `scalar` can use a format of this type.
    // VUID-VkGraphicsPipelineCreateInfo-pVertexInputState-08929: both are 64-bit, or neither is.
    pub(super) fn matches(self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::F32 | Scalar::F16 => self == Self::Float,
            Scalar::I32 | Scalar::I16 => self == Self::Sint,
            Scalar::U32 | Scalar::U16 => self == Self::Uint,
            Scalar::F64 => self == Self::Float64,
            Scalar::U64 => self == Self::Uint64,
            Scalar::I64 | Scalar::Bool | Scalar::AbstractInt | Scalar::AbstractFloat => false,
        }
    }
}
