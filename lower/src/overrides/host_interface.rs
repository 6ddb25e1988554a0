//! Evaluates what a host needs to know of the overrides, without lowering any code.

use super::specialization::assign_spec_ids;
use super::{Evaluated, Overrides, PIPELINE_NOTE, Result};
use crate::builder::Builder;
use crate::{Options, select_entry_points};
use wgslc_ir::{Diagnostic, FunctionId, IndexVec, Module, Op, OverrideId, ScalarValue};

/// The numbers that depend on a module's overrides.
pub struct HostInterface {
    /// Each selected entry point, with the extents of its workgroup size that are known.
    pub entry_points: Vec<(FunctionId, [Option<u32>; 3])>,
    /// The `SpecId` of each override, unless the ids are exhausted.
    pub spec_ids: IndexVec<OverrideId, Option<u16>>,
}

/// An override that has no value is not an error: what depends on it is unknown.
pub fn evaluate_host_interface(source: &Module, options: &Options) -> Result<HostInterface> {
    let mut b = Builder::new(source);
    let mut overrides = Overrides::new(source, options);
    overrides.intern_provided_values(&mut b.module.constants)?;
    for (node, inst) in source.override_exprs.insts.iter() {
        if let Op::Override(id) = inst.op
            && source.overrides[id].default.is_none()
            && overrides.provided_values[id].is_none()
        {
            overrides.results[node] = Some(Evaluated::Unspecialized);
        }
    }
    let mut entry_points = Vec::new();
    for entry in select_entry_points(source, options)? {
        let mut size = [None; 3];
        for (extent, &value) in size.iter_mut().zip(entry.workgroup_size.iter().flatten()) {
            let constant = overrides.evaluate_value(&mut b, value)?.as_constant();
            let scalar = constant.and_then(|id| b.module.constants.scalar_value(id));
            let Some(integer) = scalar.and_then(ScalarValue::as_integer) else { continue };
            *extent = u32::try_from(integer).ok().filter(|&extent| extent > 0);
            if extent.is_none() {
                let message = format!("a workgroup size must be positive, but is {integer}");
                let span = source.functions[entry.function].span;
                return Err(Diagnostic::error(span, message).with_note(PIPELINE_NOTE));
            }
        }
        entry_points.push((entry.function, size));
    }
    let spec_ids = assign_spec_ids(source).as_slice().iter().map(|&[id, _]| id).collect::<Vec<_>>();
    Ok(HostInterface { entry_points, spec_ids: spec_ids.into() })
}
