//! Dispatch of builtin calls by category.

use super::{FunctionLowering, LoweredOperand};
use crate::polyfill::SubgroupLowering;
use crate::ray::RayLowering;
use crate::texture::{TextureArguments, TextureLowering};
use wgslc_ir::{Builtin, BuiltinCategory, Op, TypeId, Value};

impl FunctionLowering<'_> {
    pub(super) fn lower_builtin_call(
        &mut self,
        builtin: Builtin,
        ty: TypeId,
        operands: &[Value],
    ) -> LoweredOperand {
        let op = Op::Builtin(builtin);
        match builtin.category() {
            BuiltinCategory::Value => self.lower_pure_inst(op, ty, operands),
            BuiltinCategory::Derivative => {
                let value = self.get_value(operands[0]);
                LoweredOperand::Value(self.b.emit_impure(op, ty, &[value]))
            }
            BuiltinCategory::Texture => self.lower_texture_call(builtin, ty, operands),
            BuiltinCategory::Subgroup | BuiltinCategory::Quad => {
                self.with_values(operands, |this, values| {
                    let mut lowering = SubgroupLowering {
                        b: &mut this.b,
                        memory: &mut this.memory,
                        inputs: &mut this.subgroup_inputs,
                        stage: this.stage.expect("a function that uses subgroups has a stage"),
                    };
                    LoweredOperand::Value(lowering.lower_builtin(builtin, ty, values))
                })
            }
            BuiltinCategory::TextureAtomic => {
                let texture = self.get_path(operands[0]);
                self.with_values(&operands[1..], |this, values| {
                    this.as_texture_lowering().lower_atomic(builtin, texture, values);
                });
                LoweredOperand::Void
            }
            BuiltinCategory::Ray => {
                let arguments: Vec<_> =
                    operands.iter().map(|&operand| self.resolve_operand(operand)).collect();
                self.as_ray_lowering().lower_builtin(builtin, ty, &arguments).into()
            }
            BuiltinCategory::DebugPrintf => unreachable!("the checker emits `Op::DebugPrintf`"),
            BuiltinCategory::Barrier => {
                self.memory.emit_barrier(&mut self.b, builtin);
                LoweredOperand::Void
            }
            BuiltinCategory::Atomic => {
                let path = self.get_path(operands[0]);
                self.with_values(&operands[1..], |this, values| {
                    this.memory.lower_atomic(&mut this.b, builtin, ty, path, values).into()
                })
            }
            BuiltinCategory::WorkgroupUniformLoad => {
                let path = self.get_path(operands[0]);
                self.memory.lower_workgroup_uniform_load(&mut self.b, path, ty).into()
            }
            BuiltinCategory::ArrayLength => {
                let array = self.get_path(operands[0]);
                LoweredOperand::Value(self.memory.lower_array_length(&mut self.b, array))
            }
            BuiltinCategory::BufferLength => {
                let buffer = self.get_path(operands[0]);
                LoweredOperand::Value(self.memory.emit_end_offset(&mut self.b, buffer))
            }
            BuiltinCategory::BufferView => {
                let (buffer, features) = (self.get_path(operands[0]), self.source.features);
                LoweredOperand::Path(self.with_values(&operands[1..], |this, values| {
                    this.memory.lower_buffer_view(
                        &mut this.b,
                        features,
                        buffer,
                        ty.pointee(),
                        values,
                    )
                }))
            }
        }
    }

    fn lower_texture_call(
        &mut self,
        builtin: Builtin,
        ty: TypeId,
        operands: &[Value],
    ) -> LoweredOperand {
        let component = self.resolve_operand(operands[0]).as_value();
        let operands = &operands[usize::from(component.is_some())..];
        let texture = self.get_path(operands[0]);
        let sampler = operands.get(1).and_then(|&operand| self.resolve_operand(operand).as_path());
        self.with_values(&operands[1 + usize::from(sampler.is_some())..], |this, values| {
            let arguments = TextureArguments { component, texture, sampler, values };
            this.as_texture_lowering().lower_builtin(builtin, ty, arguments).into()
        })
    }

    pub(super) fn as_ray_lowering(&mut self) -> RayLowering<'_> {
        RayLowering {
            b: &mut self.b,
            memory: &mut self.memory,
            globals: &mut self.ray_globals,
            safety: self.options.safety,
        }
    }

    pub(super) fn as_texture_lowering(&mut self) -> TextureLowering<'_> {
        TextureLowering {
            b: &mut self.b,
            memory: &mut self.memory,
            callees: &mut self.callees,
            textures: &self.textures,
            options: self.options,
        }
    }
}
