//! The device limits that depend on a shader.

use crate::WorkgroupLimits;

/// The subset of `GPUSupportedLimits`, and of wgpu's additional limits, that applies to shaders.
///
/// The default is WebGPU's default limits, which have no task or mesh stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// `maxBindGroups`
    pub max_bind_groups: u32,
    /// `maxImmediateSize`
    pub max_immediate_size: u32,
    /// `maxInterStageShaderVariables`
    pub max_inter_stage_shader_variables: u32,
    /// `maxColorAttachments`
    pub max_color_attachments: u32,
    /// The workgroup limits of the compute stage.
    pub compute: WorkgroupLimits,
    /// The workgroup limits of the task stage.
    pub task: WorkgroupLimits,
    /// The workgroup limits of the mesh stage.
    pub mesh: WorkgroupLimits,
    /// In bytes.
    pub max_task_payload_size: u32,
    /// The maximum vertex count of a mesh workgroup.
    pub max_mesh_output_vertices: u32,
    /// The maximum primitive count of a mesh workgroup.
    pub max_mesh_output_primitives: u32,
}

impl Default for Limits {
    fn default() -> Self {
        let unsupported = WorkgroupLimits { size: [0; 3], invocations: 0, storage_bytes: 0 };
        Self {
            max_bind_groups: 4,
            max_immediate_size: 64,
            max_inter_stage_shader_variables: 16,
            max_color_attachments: 8,
            compute: WorkgroupLimits::WEBGPU,
            task: unsupported,
            mesh: unsupported,
            max_task_payload_size: 0,
            max_mesh_output_vertices: 0,
            max_mesh_output_primitives: 0,
        }
    }
}
