//! Combination of the texels of an external texture's planes into RGBA.

use super::params::Param;
use super::{TextureLowering, VEC2F, VEC3F, VEC4F};
use crate::ExternalPlanes;
use crate::memory::PathId;
use wgslc_ir::{BinaryOp, Op, TypeId, Value};

/// Planes 1 and 2 have the same size, and share the parameters of plane 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Plane {
    LumaOrRgba,
    Chroma,
}

impl TextureLowering<'_> {
    /// Combines the texel that `read_plane` returns for each plane, in the source color space.
    pub(super) fn combine_planes(
        &mut self,
        texture: PathId,
        mut read_plane: impl FnMut(&mut Self, PathId, Plane) -> Value,
    ) -> Value {
        let texel0 = read_plane(self, texture, Plane::LumaOrRgba);
        match self.textures.get_external_resources(texture).planes {
            ExternalPlanes::One => texel0,
            ExternalPlanes::Two | ExternalPlanes::Three => {
                self.combine_yuv_planes(texture, texel0, read_plane)
            }
            ExternalPlanes::OneOrTwo | ExternalPlanes::UpToThree => {
                let plane_count = self.load_param(texture, Param::PlaneCount);
                let is_yuv = self.b.emit_binary_imm(BinaryOp::NotEqual, plane_count, 1);
                self.b.begin_if(is_yuv);
                let opaque = self.combine_yuv_planes(texture, texel0, read_plane);
                self.b.end_if_with_phi(opaque, texel0)
            }
            // The matrix completes whatever conversion the sampler omits.
            ExternalPlanes::YcbcrSampler => {
                let matrix = self.load_param(texture, Param::YuvToRgb);
                let (yuv, alpha) =
                    (self.b.truncate_vector(texel0, 3), self.b.emit_extract(texel0, 3));
                let one = self.b.intern_splat(TypeId::F32, 1);
                self.convert_yuv(matrix, &[yuv, one], alpha)
            }
        }
    }

    fn combine_yuv_planes(
        &mut self,
        texture: PathId,
        texel0: Value,
        mut read_plane: impl FnMut(&mut Self, PathId, Plane) -> Value,
    ) -> Value {
        let resources = self.textures.get_external_resources(texture);
        let plane1 = resources.plane1.expect("a texture with chroma has plane 1");
        let texel1 = read_plane(self, plane1, Plane::Chroma);
        let matrix = self.load_param(texture, Param::YuvToRgb);
        let luma = self.b.emit_extract(texel0, 0);
        let mut read_planar_chroma = |this: &mut Self, plane2| {
            let texel2 = read_plane(this, plane2, Plane::Chroma);
            let components = [texel1, texel2].map(|texel| this.b.emit_extract(texel, 0));
            this.b.emit_construct(VEC2F, &components)
        };
        let chroma = match resources.plane2 {
            None => self.b.truncate_vector(texel1, 2),
            Some(plane2) if resources.planes == ExternalPlanes::Three => {
                read_planar_chroma(self, plane2)
            }
            Some(plane2) => {
                let interleaved = self.b.truncate_vector(texel1, 2);
                let plane_count = self.load_param(texture, Param::PlaneCount);
                let is_planar = self.b.emit_binary_imm(BinaryOp::Equal, plane_count, 3);
                self.b.begin_if(is_planar);
                let planar = read_planar_chroma(self, plane2);
                self.b.end_if_with_phi(planar, interleaved)
            }
        };
        let one = self.b.intern_splat(TypeId::F32, 1);
        self.convert_yuv(matrix, &[luma, chroma, one], one)
    }

    /// Returns `vec4f(vec4f(components) * matrix, alpha)`.
    fn convert_yuv(&mut self, matrix: Value, components: &[Value], alpha: Value) -> Value {
        let yuv = self.b.emit_construct(VEC4F, components);
        let rgb = self.b.emit_pure(Op::Binary(BinaryOp::Multiply), VEC3F, &[yuv, matrix]);
        self.b.emit_construct(VEC4F, &[rgb, alpha])
    }
}
