//! Flattening of an entry point's result into one `Output` variable for each value or member.

use super::depth_range::DepthClamp;
use super::stage_variables::{StageVariables, convert_interface_value};
use crate::builder::Builder;
use crate::function::FunctionLowering;
use crate::memory::Memory;
use smallvec::{SmallVec, smallvec};
use wgslc_ir::{
    AddressSpace, BuiltinValue, EntryPoint, Global, GlobalId, Io, Stage, TypeId, Value,
};

pub struct StageOutputs {
    /// One for the result, or one for each of its members.
    variables: SmallVec<[GlobalId; 8]>,
    depth_clamp: DepthClamp,
    flips_y: bool,
}

impl StageOutputs {
    pub(super) fn declare_outputs(
        lowering: &mut FunctionLowering,
        entry: &EntryPoint,
        depth_clamp: DepthClamp,
        stage_variables: &mut StageVariables,
    ) -> Self {
        let FunctionLowering { source, options, b, memory, .. } = lowering;
        let function = &source.functions[entry.function];
        let mut declare_output = |b: &mut Builder, name, ty, io| {
            stage_variables.declare_variable(b, AddressSpace::Output, name, ty, io)
        };
        let variables = match entry.result_io {
            Some(io) => {
                let name = b.module.names.add_with_suffix(function.name, "_output");
                smallvec![declare_output(b, name, function.return_type, io)]
            }
            None => (source.types.members(function.return_type).iter())
                .map(|member| {
                    declare_output(
                        b,
                        member.name,
                        member.ty,
                        member.io.expect("each member is an output"),
                    )
                })
                .collect(),
        };
        // VUID-VkGraphicsPipelineCreateInfo-topology-08773
        if entry.stage == Stage::Vertex && !options.omit_point_size {
            let (name, one) = (b.add_name("point_size"), b.intern_splat(TypeId::F32, 1));
            let variable = declare_output(b, name, TypeId::F32, Io::PointSize);
            memory.store_untracked(b, variable.into(), one);
        }
        Self { variables, depth_clamp, flips_y: options.flip_y }
    }

    pub fn store_result(&self, b: &mut Builder, memory: &mut Memory, result: Value) {
        let is_struct = b.module.types.as_struct(b.type_of(result)).is_some();
        for (index, &variable) in (0..).zip(&self.variables) {
            let value = if is_struct { b.emit_extract(result, index) } else { result };
            let Global { ty, io, .. } = b.module.globals[variable];
            let value = match io.expect("an output has attributes") {
                Io::Builtin { value: BuiltinValue::FragDepth, .. } => {
                    self.depth_clamp.clamp_depth(b, memory, value)
                }
                io => convert_output(b, value, io, ty, self.flips_y),
            };
            memory.store_untracked(b, variable.into(), value);
        }
    }
}

/// Converts the source `value` of the output `io` to its lowered type `ty`.
pub fn convert_output(b: &mut Builder, value: Value, io: Io, ty: TypeId, flips_y: bool) -> Value {
    match io {
        Io::Builtin { value: BuiltinValue::SampleMask, .. } => b.emit_construct(ty, &[value]),
        Io::Builtin { value: BuiltinValue::Position, .. } if flips_y => {
            let y = b.emit_extract(value, 1);
            let flipped_y = b.emit_negation(y);
            b.emit_insert(value, 1, flipped_y)
        }
        _ => convert_interface_value(b, value, ty),
    }
}
