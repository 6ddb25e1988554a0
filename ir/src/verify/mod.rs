//! The IR verifier, which detects compiler bugs at the stage that introduces them.

mod control_flow;
mod dominators;
mod subgroup_matrix;
mod types;

use crate::{ArraySize, Diagnostic, EntryPoint, Global, Module, Stage, TypeFlags, ValueKind};

/// The two forms of the IR: the front end's output, and the back end's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IrForm {
    Checked,
    Lowered,
}

/// The description of a violated invariant.
type VerifyError = &'static str;

fn ensure(condition: bool, error: VerifyError) -> Result<(), VerifyError> {
    if condition { Ok(()) } else { Err(error) }
}

/// Reports the first violated invariant as an internal error.
pub fn verify_module(module: &Module, form: IrForm) -> Result<(), Diagnostic> {
    let report_error = |span, error: VerifyError, location: String| {
        Diagnostic::internal(span, error).with_note(format!("in {location}, in the {form:?} IR"))
    };
    for (_, global) in module.globals.iter() {
        verify_global(module, global, form).map_err(|error| {
            let name = &module.names[global.name];
            report_error(global.span, error, format!("the variable `{name}`"))
        })?;
    }
    for entry_point in &module.entry_points {
        let function = &module.functions[entry_point.function];
        verify_entry_point(entry_point, form).map_err(|error| {
            let name = &module.names[function.name];
            report_error(function.span, error, format!("the entry point `{name}`"))
        })?;
    }
    let mut types = types::TypeVerifier::new(module, form);
    for (id, function) in module.functions.iter() {
        control_flow::verify_function(module, form, id, &mut types).map_err(|(inst, error)| {
            let (text, name) = (module.display_inst(id, inst), &module.names[function.name]);
            report_error(module.code[inst].span, error, format!("`{text}` of `{name}`"))
        })?;
    }
    Ok(())
}

fn verify_entry_point(entry_point: &EntryPoint, form: IrForm) -> Result<(), VerifyError> {
    let (stage, attributes) = (entry_point.stage, entry_point.attributes);
    let has_size = entry_point.workgroup_size.is_some();
    ensure(has_size == stage.has_workgroup(), "the workgroup size does not match the stage")?;
    let has_mesh = attributes.mesh.is_some();
    ensure(has_mesh == (stage == Stage::Mesh), "the mesh output does not match the stage")?;
    let mut counts =
        attributes.mesh.iter().flat_map(|mesh| [mesh.max_vertices, mesh.max_primitives]);
    let is_fixed = counts.all(|count| matches!(count, ArraySize::Fixed(_)));
    ensure(is_fixed || form == IrForm::Checked, "a mesh output count is not a constant")
}

fn verify_global(module: &Module, global: &Global, form: IrForm) -> Result<(), VerifyError> {
    if let Some(value) = global.initializer {
        let is_constant = match value.kind() {
            ValueKind::Const(_) => true,
            ValueKind::Override(_) => form == IrForm::Checked,
            ValueKind::Inst(_) | ValueKind::Global(_) => false,
        };
        ensure(is_constant, "an initializer is not a constant")?;
        ensure(module.type_of(value) == global.ty, "an initializer has the wrong type")?;
    }
    if form == IrForm::Lowered {
        // VUID-StandaloneSpirv-Uniform-06807, VUID-StandaloneSpirv-PushConstant-06808
        let is_struct =
            module.types.as_struct(module.types.strip_binding_array(global.ty)).is_some();
        ensure(is_struct || !global.space.is_host_shareable(), "a buffer is not a structure")?;
        let has_buffer_type = module.types.flags(global.ty).contains(TypeFlags::BUFFER);
        ensure(!has_buffer_type, "a variable's type was not lowered")?;
    }
    Ok(())
}
