//! Evaluation of an entry point's workgroup size and storage, and their validation against limits.
//!
//! WGSL: `workgroup_size`

use crate::builder::Builder;
use crate::function::FunctionLowering;
use crate::{Workgroup, WorkgroupLimits};
use wgslc_ir::{
    AddressSpace, BinaryOp, Diagnostic, EntryPoint, Module, Span, SpirvVersion, Stage, StaticUse,
    TypeFlags, Value,
};

/// Returns the lowered workgroup size of `entry` and its reflection, if it has a workgroup.
pub fn lower_workgroup(
    lowering: &mut FunctionLowering,
    entry: &EntryPoint,
    uses: &StaticUse,
) -> Result<Option<([Value; 3], Workgroup)>, Diagnostic> {
    let Some(mut lowered_size) = entry.workgroup_size else { return Ok(None) };
    let span = lowering.source.functions[entry.function].span;
    for extent in &mut lowered_size {
        *extent = lower_size(lowering, *extent, "a workgroup size")?;
    }
    let subgroup_size =
        entry.subgroup_size.map(|size| evaluate_subgroup_size(lowering, size, span)).transpose()?;

    // An unspecialized size counts as 1, so that the other sizes are still checked.
    let FunctionLowering { source, options, b, operands, .. } = lowering;
    let size = lowered_size.map(|extent| b.as_u32(extent));
    let min_size = size.map(|extent| extent.unwrap_or(1));
    let (mut min_storage_bytes, mut is_storage_unspecialized) = (0, false);
    for global in uses.globals().map(|id| &source.globals[id]) {
        if global.space == AddressSpace::Workgroup {
            let (ty, types) = (operands.overrides.resolve_type(b, global.ty), &b.module.types);
            min_storage_bytes += u64::from(types.layout(ty).size).next_multiple_of(16);
            is_storage_unspecialized |= types.flags(ty).contains(TypeFlags::OVERRIDE_SIZED);
        }
    }
    let limits = options.workgroup_limits.filter(|_| entry.stage == Stage::Compute);
    check_subgroup_multiple(size[0], subgroup_size)
        .and_then(|()| check_limits(min_size, min_storage_bytes, limits))
        .map_err(|message| Diagnostic::error(span, message))?;
    let workgroup = Workgroup {
        size: size.iter().all(Option::is_some).then_some(min_size),
        subgroup_size,
        storage_bytes: (!is_storage_unspecialized).then_some(min_storage_bytes),
    };
    Ok(Some((lowered_size, workgroup)))
}

pub fn emit_invocation_count(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let layer_size = b.emit_binary(BinaryOp::Multiply, x, y);
    b.emit_binary(BinaryOp::Multiply, layer_size, z)
}

fn lower_size(
    lowering: &mut FunctionLowering,
    size: Value,
    description: &str,
) -> Result<Value, Diagnostic> {
    lowering.operands.overrides.lower_size(&mut lowering.b, &mut lowering.memory, size, description)
}

fn evaluate_subgroup_size(
    lowering: &mut FunctionLowering,
    size: Value,
    span: Span,
) -> Result<u32, Diagnostic> {
    let size = lower_size(lowering, size, "a subgroup size")?;
    match lowering.b.as_u32(size) {
        Some(size) if size.is_power_of_two() => Ok(size),
        Some(size) => {
            Err(Diagnostic::error(span, format!("the subgroup size {size} is not a power of two")))
        }
        None => {
            Err(Diagnostic::error(span, "`@subgroup_size` cannot be a specialization constant")
                .with_note("the host passes it to Vulkan, so reflection has to know it")
                .with_help("give the overrides that it uses their values now"))
        }
    }
}

fn check_subgroup_multiple(width: Option<u32>, subgroup_size: Option<u32>) -> Result<(), String> {
    match width.zip(subgroup_size) {
        Some((width, subgroup_size)) if !width.is_multiple_of(subgroup_size) => Err(format!(
            "the workgroup width {width} is not a multiple of the subgroup size {subgroup_size}"
        )),
        _ => Ok(()),
    }
}

fn check_limits(
    size @ [x, y, z]: [u32; 3],
    storage_bytes: u64,
    limits: Option<WorkgroupLimits>,
) -> Result<(), String> {
    let Some(invocation_count) = size.into_iter().try_fold(1, u32::checked_mul) else {
        return Err(format!(
            "a workgroup of {x} x {y} x {z} has more invocations than a `u32` can number"
        ));
    };
    let Some(limits) = limits else { return Ok(()) };
    for (quantity, actual, max, limit_name) in [
        ("width", x.into(), limits.size[0], "maxComputeWorkgroupSizeX"),
        ("height", y.into(), limits.size[1], "maxComputeWorkgroupSizeY"),
        ("depth", z.into(), limits.size[2], "maxComputeWorkgroupSizeZ"),
        (
            "number of invocations",
            invocation_count.into(),
            limits.invocations,
            "maxComputeInvocationsPerWorkgroup",
        ),
        ("memory in bytes", storage_bytes, limits.storage_bytes, "maxComputeWorkgroupStorageSize"),
    ] {
        if actual > u64::from(max) {
            return Err(format!(
                "the workgroup's {quantity} is {actual}, and `{limit_name}` allows {max}"
            ));
        }
    }
    Ok(())
}

/// A module has one `WorkgroupSize` constant for all its entry points. `LocalSizeId` has no such
/// limit, but needs `maintenance4` (VUID-RuntimeSpirv-LocalSizeId-06434), which only a device for
/// SPIR-V 1.6 is sure to have.
pub fn check_workgroup_size_conflict(
    module: &Module,
    version: SpirvVersion,
) -> Result<(), Diagnostic> {
    let conflict = module.find_workgroup_size_conflict();
    let Some([first, second]) = conflict.filter(|_| version < SpirvVersion::V1_6) else {
        return Ok(());
    };
    let message = "entry points in one module cannot differ in a workgroup size that is a \
                   specialization constant";
    Err(Diagnostic::error(module.functions[first].span, message)
        .with_label(module.functions[second].span, "this has another size")
        .with_help("compile each entry point on its own, or for SPIR-V 1.6"))
}
