//! Lowering of entry points. No function calls one, so the code for its inputs, outputs and
//! workgroup initialization is emitted around its body, without a wrapper function.
//! Only task and mesh shaders have one.

mod definite_assignment;
mod depth_range;
mod inputs;
mod interface;
mod mesh;
mod outputs;
mod pixel_center;
mod stage_variables;
mod workgroup;
mod zero_init;

pub use definite_assignment::AssignmentAnalysis;
pub use depth_range::DepthRanges;
pub use interface::complete_interfaces;
pub use outputs::StageOutputs;
pub use workgroup::check_workgroup_size_conflict;

use crate::Workgroup;
use crate::bindings::check_binding_conflicts;
use crate::function::{FunctionLowering, LoweredOperand, ReturnMode};
use inputs::StageInputs;
use smallvec::SmallVec;
use stage_variables::StageVariables;
use wgslc_ir::{
    AddressSpace, Diagnostic, EntryPoint, Function, FunctionFlags, FunctionId, Global, GlobalId,
    Inst, Interface, MeshOutput, Op, Span, Stage, StageAttributes, StaticUse, TypeId, Value,
};

/// Returns the workgroup of `entry`, if it has one. `uses` is scratch storage.
pub fn lower_entry_point(
    lowering: &mut FunctionLowering,
    entry: &EntryPoint,
    depth_ranges: &DepthRanges,
    uses: &mut StaticUse,
) -> Result<Option<Workgroup>, Diagnostic> {
    let (source, options) = (lowering.source, lowering.options);
    uses.collect(source, entry.function);
    let FunctionLowering { b, memory, operands, .. } = lowering;
    operands.overrides.evaluate_static_use(b, memory, uses)?;
    let (workgroup_size, workgroup) = workgroup::lower_workgroup(lowering, entry, uses)?.unzip();
    let mut globals: SmallVec<[GlobalId; 32]> = uses.globals().collect();
    globals.sort_unstable();
    declare_resources(lowering, globals.iter().copied())?;
    check_binding_conflicts(
        source,
        &options.bindings,
        &lowering.textures.external_bindings,
        &globals,
    )?;

    let Function { name, span, .. } = source.functions[entry.function];
    let function = lowering.b.declare_function(name, span, TypeId::VOID);
    let mut variables = StageVariables::new(entry.stage, options.device);
    lowering.stage = Some(entry.stage);
    lowering.define_function(function, |lowering| {
        if source.functions[entry.function].flags.contains(FunctionFlags::SUBGROUP_MATRIX) {
            let FunctionLowering { b, index_tables, .. } = lowering;
            index_tables.reserve_initialization(b, options, (function, entry.stage), workgroup);
        }
        let mut inputs = StageInputs::new(source, entry, workgroup_size, &mut variables);
        for (parameter, &io) in source.parameters(entry.function).zip(&entry.parameter_io) {
            let Inst { op: Op::Param(name), ty, .. } = source.code[parameter] else { continue };
            let value = inputs.load_parameter(lowering, name, ty, io);
            lowering.operands.set_result(parameter, LoweredOperand::Value(value));
        }
        store_initial_values(lowering, &globals);
        if let Some(size) = workgroup_size {
            let mut zeroed = zero_init::list_zeroed_variables(lowering, &globals);
            definite_assignment::remove_assigned_variables(
                lowering,
                entry,
                uses,
                size,
                &mut zeroed,
            );
            zero_init::zero_workgroup_memory(lowering, &zeroed, size, |lowering| {
                inputs.load_invocation_index(lowering)
            });
        }
        let position =
            entry.attributes.mesh.and(workgroup_size).map(|size| mesh::WorkgroupPosition {
                invocation_index: inputs.load_invocation_index(lowering),
                invocation_count: workgroup::emit_invocation_count(&mut lowering.b, size),
            });
        let payload =
            entry.attributes.payload.map(|id| declare_payload(lowering, id, &mut variables));
        match position {
            Some(position) => mesh::lower_mesh_body(lowering, entry, position, &mut variables),
            None if entry.stage == Stage::Task => mesh::lower_task_body(lowering, entry, payload),
            None => {
                let depth_clamp = depth_ranges.get_clamp(entry.function);
                let outputs =
                    StageOutputs::declare_outputs(lowering, entry, depth_clamp, &mut variables);
                lowering.lower_body(entry.function, ReturnMode::EntryPoint(outputs));
            }
        }
    })?;
    let mesh = entry.attributes.mesh.map(|mesh| MeshOutput { variable: None, ..mesh });
    let attributes = StageAttributes { payload: None, mesh, ..entry.attributes };
    let interface = variables.into_interface();
    add_entry_point(lowering, function, (entry.stage, attributes), workgroup_size, interface);
    Ok(workgroup)
}

/// Declares the variable `id` through which two stages communicate, and returns it.
#[cold]
fn declare_payload(
    lowering: &mut FunctionLowering,
    id: GlobalId,
    variables: &mut StageVariables,
) -> Value {
    let path = lowering.get_path(id.into());
    let variable = lowering.memory.get_variable(path);
    if let Some(lowered) = variable.as_global() {
        variables.add_to_interface(lowered);
    }
    variable
}

/// A SPIR-V module needs an entry point. A source without one gets an empty one, and keeps all its
/// resources for tools that read the interface.
#[cold]
pub fn add_placeholder_entry_point(lowering: &mut FunctionLowering) -> Result<(), Diagnostic> {
    declare_resources(lowering, lowering.source.globals.ids())?;
    let name = lowering.b.add_name("unused_entry_point");
    let function = lowering.b.declare_function(name, Span::NONE, TypeId::VOID);
    lowering
        .define_function(function, |lowering| _ = lowering.b.emit_terminator(Op::Return, &[]))?;
    let workgroup_size = [lowering.b.intern_u32(1); 3];
    let stage = (Stage::Compute, StageAttributes::default());
    add_entry_point(lowering, function, stage, Some(workgroup_size), Interface::new());
    Ok(())
}

/// Hosts derive pipeline layouts from static use, so a resource is emitted even if no instruction
/// accesses it.
fn declare_resources(
    lowering: &mut FunctionLowering,
    globals: impl Iterator<Item = GlobalId>,
) -> Result<(), Diagnostic> {
    for id in globals {
        match lowering.source.globals[id].space {
            AddressSpace::Handle => {
                let FunctionLowering { source, options, b, memory, operands, textures, .. } =
                    lowering;
                let declarations = (&mut operands.globals, &operands.overrides);
                textures.declare_handle(b, memory, declarations, (source, options), id)?;
            }
            space if space.is_host_shareable() => _ = lowering.get_path(id.into()),
            _ => {}
        }
    }
    Ok(())
}

/// An `OpVariable` initializer must be a constant, so the entry point stores each initializer that
/// is computed from specialization constants. A ray payload can have none, and is zeroed here.
fn store_initial_values(lowering: &mut FunctionLowering, globals: &[GlobalId]) {
    for &id in globals {
        if let Some(initializer) = lowering.source.globals[id].initializer
            && lowering.operands.overrides.get_constant(initializer).is_none()
        {
            let (path, value) = (lowering.get_path(id.into()), lowering.get_value(initializer));
            lowering.memory.store_value(&mut lowering.b, path, value);
        } else if let Global { space: AddressSpace::RayPayload, ty, .. } =
            lowering.source.globals[id]
        {
            let (path, zero) = (lowering.get_path(id.into()), lowering.b.intern_zero(ty));
            lowering.memory.store_value(&mut lowering.b, path, zero);
        }
    }
}

fn add_entry_point(
    lowering: &mut FunctionLowering,
    function: FunctionId,
    (stage, attributes): (Stage, StageAttributes),
    workgroup_size: Option<[Value; 3]>,
    interface: Interface,
) {
    lowering.b.module.entry_points.push(EntryPoint {
        function,
        stage,
        attributes,
        workgroup_size,
        subgroup_size: None,
        parameter_io: SmallVec::new(),
        result_io: None,
        interface,
    });
}
