//! Converts the fixed-function state of a render pipeline for [`crate::validation`].

use super::wgpu;
use crate::validation::{ColorTarget, ComponentType, RenderState, Topology, VertexAttribute};
use wgpu::{BlendFactor, PrimitiveTopology, TextureFormat, TextureSampleType, VertexFormat};

/// The parts of a pipeline descriptor that have to match the shaders.
pub(super) struct FixedFunctionState<'a> {
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub primitive: wgpu::PrimitiveState,
    pub depth_stencil: Option<&'a wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
    pub targets: &'a [Option<wgpu::ColorTargetState>],
}

impl FixedFunctionState<'_> {
    pub fn import(&self) -> RenderState {
        let attributes = self.buffers.iter().flatten().flat_map(|buffer| buffer.attributes);
        let import_attribute = |attribute: &wgpu::VertexAttribute| {
            VertexAttribute::new(attribute.shader_location, get_vertex_type(attribute.format))
        };
        let targets = self.targets.iter().map(|target| target.as_ref().map(import_target));
        RenderState {
            vertex_attributes: attributes.map(import_attribute).collect(),
            topology: import_topology(self.primitive.topology),
            color_targets: targets.collect(),
            has_depth_attachment: self
                .depth_stencil
                .is_some_and(|state| state.format.has_depth_aspect()),
            alpha_to_coverage: self.multisample.alpha_to_coverage_enabled,
        }
    }
}

fn import_topology(topology: PrimitiveTopology) -> Topology {
    match topology {
        PrimitiveTopology::PointList => Topology::PointList,
        PrimitiveTopology::LineList => Topology::LineList,
        PrimitiveTopology::LineStrip => Topology::LineStrip,
        PrimitiveTopology::TriangleList => Topology::TriangleList,
        PrimitiveTopology::TriangleStrip => Topology::TriangleStrip,
    }
}

fn get_vertex_type(format: VertexFormat) -> ComponentType {
    use VertexFormat::*;
    match format {
        Uint8 | Uint8x2 | Uint8x4 | Uint16 | Uint16x2 | Uint16x4 | Uint32 | Uint32x2 | Uint32x3
        | Uint32x4 => ComponentType::Uint,
        Sint8 | Sint8x2 | Sint8x4 | Sint16 | Sint16x2 | Sint16x4 | Sint32 | Sint32x2 | Sint32x3
        | Sint32x4 => ComponentType::Sint,
        Float64 | Float64x2 | Float64x3 | Float64x4 => ComponentType::Float64,
        // The normalized and float formats, whose list depends on the version of wgpu.
        _ => ComponentType::Float,
    }
}

fn import_target(target: &wgpu::ColorTargetState) -> ColorTarget {
    use BlendFactor::*;
    let ty = match target.format.sample_type(None, None) {
        _ if target.format == TextureFormat::R64Uint => ComponentType::Uint64,
        Some(TextureSampleType::Sint) => ComponentType::Sint,
        Some(TextureSampleType::Uint) => ComponentType::Uint,
        // wgpu rejects a format that is not a color format.
        Some(TextureSampleType::Float { .. } | TextureSampleType::Depth) | None => {
            ComponentType::Float
        }
    };
    let wgpu::BlendState { color, alpha } = target.blend.unwrap_or(wgpu::BlendState::REPLACE);
    let factors = [color.src_factor, color.dst_factor, alpha.src_factor, alpha.dst_factor];
    let reads_source_alpha = |factor| {
        matches!(
            factor,
            SrcAlpha | OneMinusSrcAlpha | SrcAlphaSaturated | Src1Alpha | OneMinusSrc1Alpha
        )
    };
    ColorTarget {
        is_written: !target.write_mask.is_empty(),
        blends_source_alpha: [color.src_factor, color.dst_factor]
            .into_iter()
            .any(reads_source_alpha),
        blends_second_source: factors
            .iter()
            .any(|factor| matches!(factor, Src1 | OneMinusSrc1 | Src1Alpha | OneMinusSrc1Alpha)),
        ..ColorTarget::new(ty, target.format.components().into())
    }
}
