//! Validates the size and the memory of a workgroup against the limits.

use super::{Limits, ensure};
use crate::reflection::EntryPoint;
use crate::{Error, Stage, WorkgroupLimits};

/// Skips a value that depends on overrides, which only a pipeline's reflection has.
pub(super) fn check_workgroup(entry_point: &EntryPoint, limits: &Limits) -> Result<(), Error> {
    let EntryPoint { name, stage, .. } = entry_point;
    let WorkgroupLimits { size: max_size, invocations: max_invocations, storage_bytes: max_bytes } =
        match stage {
            Stage::Compute => limits.compute,
            Stage::Task => limits.task,
            Stage::Mesh => limits.mesh,
            Stage::Vertex
            | Stage::Fragment
            | Stage::RayGeneration
            | Stage::AnyHit
            | Stage::ClosestHit
            | Stage::Miss => return Ok(()),
        };
    if let Some(size) = entry_point.workgroup_size {
        for ((length, limit), axis) in size.into_iter().zip(max_size).zip(['x', 'y', 'z']) {
            ensure!(
                length <= limit,
                "the workgroup size of `{name}` is {length} in {axis}, but the {stage} stage's \
                 limit is {limit}"
            );
        }
        let count: u128 = size.into_iter().map(u128::from).product();
        ensure!(
            count <= max_invocations.into(),
            "a workgroup of `{name}` has {count} invocations, but the {stage} stage's limit is \
             {max_invocations}"
        );
    }
    let bytes = entry_point.workgroup_storage.unwrap_or(0);
    ensure!(
        bytes <= max_bytes.into(),
        "`{name}` uses {bytes} bytes of workgroup memory, but the {stage} stage's limit is \
         {max_bytes}"
    );
    Ok(())
}
