//! Instruction selection for image operations.

use super::instruction::ValueInst;
use super::memory_model::AccessKind;
use crate::capabilities::RequiredCapability;
use crate::emitter::Emitter;
use spirv::{ImageOperands, Op, Word};
use wgslc_ir::{ImageOp, ImageOpcode, LodOperand, Texture, TextureClass, Type, Value};

fn select_image_opcode(ImageOp { opcode, lod, .. }: ImageOp) -> Op {
    let is_explicit_lod = matches!(lod, LodOperand::Level | LodOperand::Gradient);
    match opcode {
        ImageOpcode::Sample | ImageOpcode::SampleCombined if is_explicit_lod => {
            Op::ImageSampleExplicitLod
        }
        ImageOpcode::Sample | ImageOpcode::SampleCombined => Op::ImageSampleImplicitLod,
        ImageOpcode::SampleCompare if is_explicit_lod => Op::ImageSampleDrefExplicitLod,
        ImageOpcode::SampleCompare => Op::ImageSampleDrefImplicitLod,
        ImageOpcode::Gather => Op::ImageGather,
        ImageOpcode::GatherCompare => Op::ImageDrefGather,
        ImageOpcode::Fetch => Op::ImageFetch,
        ImageOpcode::Read => Op::ImageRead,
        ImageOpcode::Write => Op::ImageWrite,
        ImageOpcode::Size if is_explicit_lod => Op::ImageQuerySizeLod,
        ImageOpcode::Size => Op::ImageQuerySize,
        ImageOpcode::Levels => Op::ImageQueryLevels,
        ImageOpcode::Samples => Op::ImageQuerySamples,
    }
}

/// The Image Operands mask of `op`. The IR orders the optional operands by ascending bit, as SPIR-V
/// requires.
fn get_image_operand_mask(op: ImageOp) -> ImageOperands {
    let mut mask = match op.lod {
        LodOperand::Implicit => ImageOperands::NONE,
        LodOperand::Bias => ImageOperands::BIAS,
        LodOperand::Level => ImageOperands::LOD,
        LodOperand::Gradient => ImageOperands::GRAD,
        LodOperand::Sample => ImageOperands::SAMPLE,
    };
    mask.set(ImageOperands::CONST_OFFSET, op.has_offset);
    mask
}

impl Emitter<'_> {
    pub(super) fn emit_image_op(&mut self, op: ImageOp, inst: ValueInst) {
        if op.opcode.is_query() {
            return self.emit_image_query(op, inst);
        }
        if inst.operands.len() != op.operand_count() {
            return self.report_unlowered(op);
        }
        let (required, optional) = inst.operands.split_at(1 + op.opcode.operand_count());
        let (image, required) = if op.opcode.has_sampler() {
            (self.emit_sampled_image(required[0], required[1]), &required[2..])
        } else {
            (self.get_value_id(required[0]), &required[1..])
        };
        let start = match op.opcode {
            ImageOpcode::Write => self.code.begin_instruction(Op::ImageWrite, []),
            _ => self.begin_value_instruction(select_image_opcode(op), inst),
        };
        self.code.push(image);
        self.push_operands(required);
        let texel_operands = match op.opcode {
            ImageOpcode::Read => self.get_texel_operands(inst.operands[0], AccessKind::Read),
            ImageOpcode::Write => self.get_texel_operands(inst.operands[0], AccessKind::Write),
            // No other instruction accesses a storage texture's texels.
            _ => ImageOperands::NONE,
        };
        if !optional.is_empty() || !texel_operands.is_empty() {
            self.code.push((get_image_operand_mask(op) | texel_operands).bits());
            self.push_operands(optional);
        }
        if !texel_operands.is_empty()
            && let Some(scope) = self.get_texel_scope(inst.operands[0])
        {
            let scope = self.get_u32_constant(scope as u32);
            self.code.push(scope);
        }
        self.code.end_instruction(start);
    }

    fn emit_image_query(&mut self, op: ImageOp, inst: ValueInst) {
        self.capabilities.add(RequiredCapability::ImageQuery);
        let ty = inst.operands.first().map(|&image| self.module.type_of(image));
        let Some(Type::Texture(texture @ Texture { class: TextureClass::External, .. })) =
            ty.map(|ty| self.module.types.get(ty))
        else {
            return self.emit_with_operands(select_image_opcode(op), inst);
        };
        // A query takes the image of a combined image sampler.
        let (image_type, image) = (self.declare_image(texture), self.allocate_id());
        let combined = self.get_value_id(inst.operands[0]);
        self.code.write(Op::Image, [image_type, image, combined]);
        let start = self.begin_value_instruction(select_image_opcode(op), inst);
        self.code.push(image);
        self.push_operands(&inst.operands[1..]);
        self.code.end_instruction(start);
    }

    /// SPIR-V: the result of `OpSampledImage` must be consumed in the same block, so each use emits
    /// its own.
    fn emit_sampled_image(&mut self, image: Value, sampler: Value) -> Word {
        let image_type = self.get_type_id(self.module.type_of(image));
        let ty = self.intern_declaration(Op::TypeSampledImage, &[], &[image_type]);
        let (image, sampler, id) =
            (self.get_value_id(image), self.get_value_id(sampler), self.allocate_id());
        self.code.write(Op::SampledImage, [ty, id, image, sampler]);
        self.propagate_non_uniform(id, &[image, sampler]);
        id
    }
}
