//! Derives compiler options and validation limits from a device.

use super::hal::query_vulkan_features;
use super::wgpu;
use crate::validation::{Limits, MatrixSupport, Validator};
use crate::{Options, TaskLimits, WorkgroupLimits};

/// Returns the default options, with the workgroup limits that wgpu cannot enforce itself.
///
/// [`options_for_device`] also sets the device's features, which gives smaller and faster code.
pub fn options_for(limits: &wgpu::Limits) -> Options {
    let task_limits = TaskLimits {
        workgroups_per_dimension: limits.max_mesh_workgroups_per_dimension,
        workgroup_count: limits.max_mesh_workgroup_total_count,
    };
    Options {
        workgroup_limits: Some(import_limits(limits).compute),
        task_limits,
        ..Options::default()
    }
}

/// Returns the options for `device`: its limits, the Vulkan features that wgpu enabled on it, and
/// its driver's workarounds. Returns `None` unless it is a Vulkan 1.1 device or later.
pub fn options_for_device(device: &wgpu::Device) -> Option<Options> {
    Some(query_vulkan_features(device)?.configure_options(options_for(&device.limits())))
}

/// Returns the subgroup matrices that `device` can run. Unlike wgpu's
/// `cooperative_matrix_properties`, this includes 8-bit components and every size.
///
/// It has none without Vulkan 1.3 and `Features::EXPERIMENTAL_COOPERATIVE_MATRIX`.
pub fn query_matrix_support(device: &wgpu::Device) -> MatrixSupport {
    query_vulkan_features(device).map(|vulkan| vulkan.matrices).unwrap_or_default()
}

pub(super) fn create_validator(limits: &wgpu::Limits) -> Validator {
    Validator::new(import_limits(limits), super::RULES)
}

fn import_limits(limits: &wgpu::Limits) -> Limits {
    let storage_bytes = limits.max_compute_workgroup_storage_size;
    Limits {
        max_bind_groups: limits.max_bind_groups,
        max_immediate_size: limits.max_immediate_size,
        max_inter_stage_shader_variables: limits.max_inter_stage_shader_variables,
        max_color_attachments: limits.max_color_attachments,
        compute: WorkgroupLimits {
            size: [
                limits.max_compute_workgroup_size_x,
                limits.max_compute_workgroup_size_y,
                limits.max_compute_workgroup_size_z,
            ],
            invocations: limits.max_compute_invocations_per_workgroup,
            storage_bytes,
        },
        task: WorkgroupLimits {
            size: [limits.max_task_invocations_per_dimension; 3],
            invocations: limits.max_task_invocations_per_workgroup,
            storage_bytes,
        },
        mesh: WorkgroupLimits {
            size: [limits.max_mesh_invocations_per_dimension; 3],
            invocations: limits.max_mesh_invocations_per_workgroup,
            storage_bytes,
        },
        max_task_payload_size: limits.max_task_payload_size,
        max_mesh_output_vertices: limits.max_mesh_output_vertices,
        max_mesh_output_primitives: limits.max_mesh_output_primitives,
    }
}
