//! Flattening of entry point parameters into one `Input` variable for each value or member, with
//! polyfills for the built-in values that Vulkan lacks.

use super::pixel_center::{is_shaded_per_sample, move_to_pixel_center};
use super::stage_variables::{StageVariables, convert_interface_value};
use crate::builder::{Builder, create_global};
use crate::function::FunctionLowering;
use crate::small_map::SmallMap;
use smallvec::SmallVec;
use wgslc_ir::{
    AddressSpace, BinaryOp, BuiltinValue, EntryPoint, Io, Module, Name, Scalar, Stage, TypeId,
    Value,
};

const VEC3U: TypeId = TypeId::vector(Scalar::U32, 3);

pub struct StageInputs<'a> {
    variables: &'a mut StageVariables,
    stage: Stage,
    workgroup_size: Option<[Value; 3]>,
    is_shaded_per_sample: bool,
    /// An entry point may declare each built-in input only once.
    loaded_builtins: SmallMap<BuiltinValue, Value>,
}

impl<'a> StageInputs<'a> {
    pub fn new(
        source: &Module,
        entry: &EntryPoint,
        workgroup_size: Option<[Value; 3]>,
        variables: &'a mut StageVariables,
    ) -> Self {
        Self {
            variables,
            stage: entry.stage,
            workgroup_size,
            is_shaded_per_sample: is_shaded_per_sample(source, entry),
            loaded_builtins: SmallMap::default(),
        }
    }

    /// Loads a parameter or a member. A structure has no `io` of its own.
    pub fn load_parameter(
        &mut self,
        lowering: &mut FunctionLowering,
        name: Name,
        ty: TypeId,
        io: Option<Io>,
    ) -> Value {
        match io {
            Some(Io::Builtin { value, .. }) => self.load_builtin(lowering, value, Some(name), ty),
            Some(io) => {
                let value = self.load_variable(&mut lowering.b, name, ty, io);
                convert_interface_value(&mut lowering.b, value, ty)
            }
            None => {
                let mut members = SmallVec::<[Value; 16]>::new();
                for member in lowering.source.types.members(ty) {
                    members.push(self.load_parameter(lowering, member.name, member.ty, member.io));
                }
                lowering.b.emit_construct(ty, &members)
            }
        }
    }

    pub fn load_invocation_index(&mut self, lowering: &mut FunctionLowering) -> Value {
        self.load_builtin(lowering, BuiltinValue::LocalInvocationIndex, None, TypeId::U32)
    }

    fn load_variable(&mut self, b: &mut Builder, name: Name, ty: TypeId, io: Io) -> Value {
        let variable = self.variables.declare_variable(b, AddressSpace::Input, name, ty, io);
        b.emit_load(variable.into())
    }

    fn load_builtin(
        &mut self,
        lowering: &mut FunctionLowering,
        builtin: BuiltinValue,
        name: Option<Name>,
        ty: TypeId,
    ) -> Value {
        use BuiltinValue::*;
        if let Some(value) = self.loaded_builtins.get(&builtin) {
            return value;
        }
        let FunctionLowering { b, memory, subgroup_inputs, .. } = lowering;
        let unit_size = [b.intern_u32(1); 3];
        let size = self.workgroup_size.unwrap_or(unit_size);
        let value = match builtin {
            SubgroupSize | SubgroupInvocationId => {
                subgroup_inputs.load_input(b, memory, builtin, self.stage)
            }
            // Vulkan: Hit Attributes
            HitBarycentrics => {
                let name = name.unwrap_or_else(|| b.add_name(builtin.name()));
                let variable =
                    b.module.globals.push(create_global(name, AddressSpace::HitAttribute, ty));
                b.emit_load(variable.into())
            }
            WorkgroupIndex => self.emit_linear_index(lowering, WorkgroupId, unit_size),
            GlobalInvocationIndex => self.emit_linear_index(lowering, GlobalInvocationId, size),
            _ => {
                let name = name.unwrap_or_else(|| b.add_name(builtin.name()));
                let value = self.load_variable(b, name, ty, Io::builtin(builtin));
                match builtin {
                    SampleMask => b.emit_extract(value, 0),
                    Position if self.is_shaded_per_sample => move_to_pixel_center(b, value),
                    _ => value,
                }
            }
        };
        record_bounds(&mut lowering.b, builtin, value, size);
        if matches!(builtin, SubgroupSize | NumSubgroups) {
            lowering.b.assume_nonzero(value);
        }
        self.loaded_builtins.insert(builtin, value);
        value
    }

    /// The row-major index of `id` in a grid of `scale * num_workgroups` (WGSL: `workgroup_index`).
    fn emit_linear_index(
        &mut self,
        lowering: &mut FunctionLowering,
        id: BuiltinValue,
        scale: [Value; 3],
    ) -> Value {
        let [id, workgroup_counts] = [id, BuiltinValue::NumWorkgroups]
            .map(|builtin| self.load_builtin(lowering, builtin, None, VEC3U));
        let b = &mut lowering.b;
        let z = b.emit_extract(id, 2);
        [1, 0].into_iter().fold(z, |outer_index, axis| {
            let (coordinate, count) =
                (b.emit_extract(id, axis), b.emit_extract(workgroup_counts, axis));
            let extent = b.emit_binary(BinaryOp::Multiply, count, scale[axis as usize]);
            let base = b.emit_binary(BinaryOp::Multiply, outer_index, extent);
            b.emit_binary(BinaryOp::Add, base, coordinate)
        })
    }
}

/// Gives range analysis the bounds that `workgroup_size` puts on the local invocation ids.
fn record_bounds(b: &mut Builder, builtin: BuiltinValue, value: Value, workgroup_size: [Value; 3]) {
    if builtin == BuiltinValue::LocalInvocationId {
        let max_extent = workgroup_size.map(|extent| b.get_upper_bound(extent)).into_iter().max();
        b.assume_upper_bound(value, max_extent.unwrap_or(1) - 1);
        for (axis, extent) in (0..).zip(workgroup_size) {
            let coordinate = b.emit_extract(value, axis);
            b.assume_upper_bound(coordinate, b.get_upper_bound(extent) - 1);
            b.assume_below(value, axis as u8, extent);
        }
    } else if builtin == BuiltinValue::LocalInvocationIndex {
        let extents = workgroup_size.map(|extent| b.get_upper_bound(extent));
        b.assume_upper_bound(value, extents.into_iter().fold(1, u32::saturating_mul) - 1);
        if workgroup_size[1..].iter().all(|&extent| b.as_u32(extent) == Some(1)) {
            b.assume_below(value, 0, workgroup_size[0]);
        }
    }
}
