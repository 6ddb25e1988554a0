//! Lowering of the texture builtins that take a sampler.

use super::{Image, TextureArguments, TextureLowering, VEC2F, VEC4F, create_image_op};
use crate::memory::PathId;
use crate::polyfill::emit_conversion;
use wgslc_ir::{BinaryOp, Builtin, ImageOp, ImageOpcode, LodOperand, Op, TypeId, Value};

impl TextureLowering<'_> {
    pub(super) fn lower_sample(
        &mut self,
        builtin: Builtin,
        image: Image,
        sampler: PathId,
        TextureArguments { component, mut values, .. }: TextureArguments,
    ) -> Value {
        use ImageOpcode::{Gather, GatherCompare, Sample, SampleCompare};
        let sampler = self.memory.load_value(self.b, sampler);
        let coordinates = self.take_coordinates(image, &mut values);
        // The operands between the coordinates and the offset, and the arguments that they consume.
        let (opcode, lod, operands, argument_count): (_, _, &[Value], _) = match builtin {
            Builtin::TextureSample => (Sample, LodOperand::Implicit, &[], 0),
            // WGSL: `textureSampleBias`
            Builtin::TextureSampleBias => {
                (Sample, LodOperand::Bias, &[self.b.emit_clamp_imm(values[0], -16.0, 15.99)], 1)
            }
            Builtin::TextureSampleLevel => {
                (Sample, LodOperand::Level, &[emit_conversion(self.b, values[0], TypeId::F32)], 1)
            }
            Builtin::TextureSampleGrad => (Sample, LodOperand::Gradient, &values[..2], 2),
            Builtin::TextureSampleCompare => (SampleCompare, LodOperand::Implicit, &values[..1], 1),
            Builtin::TextureSampleCompareLevel => {
                (SampleCompare, LodOperand::Level, &[values[0], self.b.intern_zero(TypeId::F32)], 1)
            }
            Builtin::TextureGather => {
                (Gather, LodOperand::Implicit, &[component.unwrap_or(self.b.intern_u32(0))], 0)
            }
            Builtin::TextureGatherCompare => (GatherCompare, LodOperand::Implicit, &values[..1], 1),
            _ => unreachable!("`{builtin}` takes no sampler"),
        };
        let offset = &values[argument_count..];
        let op = ImageOp { opcode, lod, has_offset: !offset.is_empty() };
        let mut all_operands =
            [image.handle, sampler, coordinates, coordinates, coordinates, coordinates];
        for (slot, &operand) in all_operands[3..].iter_mut().zip(operands.iter().chain(offset)) {
            *slot = operand;
        }
        let ty = if opcode == SampleCompare { TypeId::F32 } else { image.texel_type() };
        self.b.emit_impure(Op::Image(op), ty, &all_operands[..op.operand_count()])
    }

    /// `textureSampleBaseClampToEdge`: level 0, at least half a texel inside each edge.
    pub(super) fn lower_sample_clamped_to_edge(
        &mut self,
        image: Image,
        sampler: PathId,
        coordinates: Value,
    ) -> Value {
        let size = self.query_size(image, None);
        let size = emit_conversion(self.b, size, VEC2F);
        let [half, one] = [0.5, 1.0].map(|value| self.b.intern_splat(VEC2F, value));
        let min = self.b.emit_binary(BinaryOp::Divide, half, size);
        let max = self.b.emit_binary(BinaryOp::Subtract, one, min);
        self.sample_in_rectangle(image, sampler, coordinates, [min, max])
    }

    /// Samples level 0 at `coordinates`, clamped to the rectangle from `min` to `max`.
    pub(super) fn sample_in_rectangle(
        &mut self,
        image: Image,
        sampler: PathId,
        coordinates: Value,
        [min, max]: [Value; 2],
    ) -> Value {
        let coordinates = self.b.emit_clamp(coordinates, min, max);
        let sampler = self.memory.load_value(self.b, sampler);
        let level = self.b.intern_zero(TypeId::F32);
        let op = create_image_op(ImageOpcode::Sample, LodOperand::Level);
        self.b.emit_impure(op, VEC4F, &[image.handle, sampler, coordinates, level])
    }
}
