//! Validates task and mesh shaders, as wgpu does.

use super::varyings::{has_builtin, list_user_outputs};
use super::{Limits, RenderState, Topology, ensure};
use crate::Error;
use crate::reflection::{BuiltinValue, EntryPoint, Mesh, MeshTopology};

/// The minimum of Vulkan's `maxMeshOutputComponents`, in locations. wgpu has no such limit.
const GUARANTEED_OUTPUT_LOCATIONS: u32 = 128 / 4;

pub(super) fn check_task_payload(entry_point: &EntryPoint, limits: &Limits) -> Result<(), Error> {
    let Some(payload) = &entry_point.task_payload else { return Ok(()) };
    ensure!(
        payload.size <= limits.max_task_payload_size,
        "the task payload `{}` of `{}` has {} bytes, but `max_task_payload_size` is {}",
        payload.name,
        entry_point.name,
        payload.size,
        limits.max_task_payload_size
    );
    Ok(())
}

pub(super) fn check_mesh_inputs(mesh: &EntryPoint, task: Option<&EntryPoint>) -> Result<(), Error> {
    let get_size = |entry: &EntryPoint| entry.task_payload.as_ref().map(|payload| payload.size);
    let describe_payload = |entry| {
        get_size(entry).map_or("no task payload".into(), |size| format!("{size} bytes of payload"))
    };
    ensure!(
        get_size(mesh) == task.and_then(get_size),
        "the mesh shader `{}` has {}, but {}",
        mesh.name,
        describe_payload(mesh),
        task.map_or("the pipeline has no task shader".into(), |task| {
            format!("the task shader `{}` has {}", task.name, describe_payload(task))
        })
    );
    Ok(())
}

pub(super) fn check_mesh_outputs(
    mesh: &EntryPoint,
    state: &RenderState,
    limits: &Limits,
) -> Result<(), Error> {
    let name = &mesh.name;
    let Some(Mesh { topology, max_vertices, max_primitives }) = mesh.mesh else { return Ok(()) };
    for (count, limit, noun) in [
        (max_vertices, limits.max_mesh_output_vertices, "vertices"),
        (max_primitives, limits.max_mesh_output_primitives, "primitives"),
    ] {
        let count = count.unwrap_or(0);
        ensure!(
            count <= limit,
            "`{name}` outputs up to {count} {noun}, but `max_mesh_output_{noun}` is {limit}"
        );
    }
    let topology = match topology {
        MeshTopology::Points => Topology::PointList,
        MeshTopology::Lines => Topology::LineList,
        MeshTopology::Triangles => Topology::TriangleList,
    };
    ensure!(
        topology == state.topology,
        "`{name}` outputs a {topology}, but the pipeline's topology is {}",
        state.topology
    );
    let limit = limits.max_inter_stage_shader_variables.max(GUARANTEED_OUTPUT_LOCATIONS);
    for output in list_user_outputs(mesh) {
        ensure!(
            output.compute_end_location() <= limit.into(),
            "{output} is out of range: a mesh shader has {limit} locations"
        );
    }
    Ok(())
}

/// After a mesh shader, `primitive_index` is passed as a user-defined value is.
pub(super) fn check_primitive_index(mesh: &EntryPoint, fragment: &EntryPoint) -> Result<(), Error> {
    let is_written = has_builtin(&mesh.outputs, BuiltinValue::PrimitiveIndex);
    let is_read = has_builtin(&fragment.inputs, BuiltinValue::PrimitiveIndex);
    let (mesh, fragment) = (&mesh.name, &fragment.name);
    ensure!(
        is_written || !is_read,
        "`{fragment}` reads `primitive_index`, but the mesh shader `{mesh}` does not write it"
    );
    ensure!(
        is_read || !is_written,
        "the mesh shader `{mesh}` writes `primitive_index`, but `{fragment}` does not read it"
    );
    Ok(())
}
