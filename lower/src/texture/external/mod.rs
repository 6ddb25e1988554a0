//! Polyfill of `texture_external`. Helper functions transform the coordinates, read the `planes`,
//! and convert the `color` as a uniform block of `params` specifies.

mod color;
mod params;
mod planes;

pub(super) use params::add_params_block_type;

use super::{Image, TextureArguments, TextureLowering, VEC2F, VEC4F, create_image_op};
use crate::ExternalPlanes;
use crate::callees::Instance;
use crate::memory::PathId;
use crate::polyfill::emit_conversion;
use params::Param;
use planes::Plane;
use wgslc_ir::{BinaryOp, Builtin, ImageOpcode, LodOperand, Op, Scalar, TypeId, Value};

const VEC2U: TypeId = TypeId::vector(Scalar::U32, 2);
const VEC3F: TypeId = TypeId::vector(Scalar::F32, 3);

impl TextureLowering<'_> {
    pub(super) fn lower_external_builtin(
        &mut self,
        builtin: Builtin,
        arguments: TextureArguments,
    ) -> Value {
        let TextureArguments { texture, values, .. } = arguments;
        match (builtin, arguments.sampler) {
            (Builtin::TextureSampleBaseClampToEdge, Some(sampler)) => {
                let sampler = (!self.has_ycbcr_sampler(texture)).then_some(sampler);
                let helper = Instance::ExternalSample { texture, sampler };
                self.callees.emit_helper_call(self.b, helper, "sample_external", VEC4F, values)
            }
            (Builtin::TextureLoad, _) => {
                let coordinates = self.b.cast_to_unsigned(values[0]);
                let helper = Instance::ExternalLoad { texture };
                self.callees.emit_helper_call(
                    self.b,
                    helper,
                    "load_external",
                    VEC4F,
                    &[coordinates],
                )
            }
            (Builtin::TextureDimensions, _) => {
                let max_coordinates = self.load_param(texture, Param::MaxCoordinates);
                self.b.emit_binary_imm(BinaryOp::Add, max_coordinates, 1)
            }
            _ => unreachable!("`{builtin}` takes no external texture"),
        }
    }

    /// Emits the body of [`Instance::ExternalSample`].
    pub fn define_external_sample(&mut self, texture: PathId, sampler: Option<PathId>) {
        let name = self.b.add_name("coordinates");
        let coordinates = self.b.emit_parameter(name, VEC2F);
        let coordinates = self.transform_point(texture, Param::SampleTransform, coordinates);
        let color = self.combine_planes(texture, |this, path, plane| {
            let corners = match plane {
                Plane::LumaOrRgba => [Param::Plane0Min, Param::Plane0Max],
                Plane::Chroma => [Param::Plane1Min, Param::Plane1Max],
            };
            let image = this.load_image(path);
            let [min, max] = corners.map(|corner| this.load_param(texture, corner));
            if let Some(sampler) = sampler {
                return this.sample_in_rectangle(image, sampler, coordinates, [min, max]);
            }
            let coordinates = this.b.emit_clamp(coordinates, min, max);
            this.sample_combined(image, coordinates)
        });
        let color = self.convert_color_space(texture, color);
        self.b.emit_terminator(Op::Return, &[color]);
    }

    /// Emits the body of [`Instance::ExternalLoad`].
    pub fn define_external_load(&mut self, texture: PathId) {
        let name = self.b.add_name("coordinates");
        let coordinates = self.b.emit_parameter(name, VEC2U);
        let max_coordinates = self.load_param(texture, Param::MaxCoordinates);
        let coordinates = self.b.emit_builtin(Builtin::Min, &[coordinates, max_coordinates]);
        let coordinates = emit_conversion(self.b, coordinates, VEC2F);
        let coordinates = self.transform_point(texture, Param::LoadTransform, coordinates);
        let plane0_coordinates = self.b.emit_builtin(Builtin::Round, &[coordinates]);
        let color = self.combine_planes(texture, |this, path, plane| {
            let mut coordinates = plane0_coordinates;
            if plane == Plane::Chroma {
                let scale = this.load_param(texture, Param::Plane1Scale);
                coordinates = this.b.emit_binary(BinaryOp::Multiply, coordinates, scale);
            }
            let image = this.load_image(path);
            if this.has_ycbcr_sampler(texture) {
                return this.sample_texel_center(image, coordinates);
            }
            let arguments = [emit_conversion(this.b, coordinates, VEC2U), this.b.intern_u32(0)];
            // This clamps to the plane, whatever values the parameter block has.
            this.lower_load(image, &arguments)
        });
        let color = self.convert_color_space(texture, color);
        self.b.emit_terminator(Op::Return, &[color]);
    }

    fn sample_combined(&mut self, image: Image, coordinates: Value) -> Value {
        let level = self.b.intern_zero(TypeId::F32);
        let op = create_image_op(ImageOpcode::SampleCombined, LodOperand::Level);
        self.b.emit_impure(op, VEC4F, &[image.handle, coordinates, level])
    }

    /// Replaces the fetch, which an image that has a Y'CbCr conversion does not allow
    /// (VUID-RuntimeSpirv-OpTypeSampledImage-12206). The result is opaque, as in Tint.
    fn sample_texel_center(&mut self, image: Image, texel: Value) -> Value {
        let query = create_image_op(ImageOpcode::Size, LodOperand::Level);
        let level = self.b.intern_u32(0);
        let size = self.b.emit_pure(query, VEC2U, &[image.handle, level]);
        let size = emit_conversion(self.b, size, VEC2F);
        let center = self.b.emit_binary_imm(BinaryOp::Add, texel, 0.5);
        let coordinates = self.b.emit_binary(BinaryOp::Divide, center, size);
        let color = self.sample_combined(image, coordinates);
        let (yuv, one) = (self.b.truncate_vector(color, 3), self.b.intern_splat(TypeId::F32, 1));
        self.b.emit_construct(VEC4F, &[yuv, one])
    }

    fn has_ycbcr_sampler(&self, texture: PathId) -> bool {
        self.textures.get_external_resources(texture).planes == ExternalPlanes::YcbcrSampler
    }

    fn load_param(&mut self, texture: PathId, param: Param) -> Value {
        let params = self.textures.get_external_resources(texture).params;
        self.memory.load_element(self.b, params, param as u32)
    }

    fn transform_point(&mut self, texture: PathId, matrix: Param, point: Value) -> Value {
        let (matrix, one) = (self.load_param(texture, matrix), self.b.intern_splat(TypeId::F32, 1));
        let homogeneous = self.b.emit_construct(VEC3F, &[point, one]);
        self.b.emit_pure(Op::Binary(BinaryOp::Multiply), VEC2F, &[matrix, homogeneous])
    }
}
