//! Shader stages and the attributes of their inputs and outputs.
// WGSL: Inter-stage Input and Output Interface

use crate::{ArraySize, Dialect, GlobalId, SpirvVersion, named_enum};

named_enum! {
    /// A pipeline stage.
    pub enum Stage {
        Vertex = "vertex",
        Fragment = "fragment",
        Compute = "compute",
        // The `wgpu` dialect.
        Task = "task",
        Mesh = "mesh",
        RayGeneration = "ray_generation",
        AnyHit = "any_hit",
        ClosestHit = "closest_hit",
        Miss = "miss",
    }
}

impl Stage {
    /// The dialect that defines the stage.
    #[inline]
    pub const fn dialect(self) -> Dialect {
        Dialect::from_row(self as usize, Self::Task as usize)
    }

    /// Whether invocations run in workgroups, with a workgroup size, memory and barriers.
    #[inline]
    pub const fn has_workgroup(self) -> bool {
        match self {
            Self::Compute | Self::Task | Self::Mesh => true,
            Self::Vertex
            | Self::Fragment
            | Self::RayGeneration
            | Self::AnyHit
            | Self::ClosestHit
            | Self::Miss => false,
        }
    }

    /// Whether the stage belongs to a ray tracing pipeline.
    #[inline]
    pub const fn is_ray_tracing(self) -> bool {
        match self {
            Self::RayGeneration | Self::AnyHit | Self::ClosestHit | Self::Miss => true,
            Self::Vertex | Self::Fragment | Self::Compute | Self::Task | Self::Mesh => false,
        }
    }

    /// The lowest supported SPIR-V version that has the stage.
    // SPV_EXT_mesh_shader, SPV_KHR_ray_tracing: Dependencies
    pub const fn min_version(self) -> SpirvVersion {
        match self {
            Self::Vertex | Self::Fragment | Self::Compute => SpirvVersion::V1_3,
            Self::Task
            | Self::Mesh
            | Self::RayGeneration
            | Self::AnyHit
            | Self::ClosestHit
            | Self::Miss => SpirvVersion::V1_4,
        }
    }
}

/// The attributes of an entry point that only a dialect has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageAttributes {
    pub early_depth_test: Option<EarlyDepthTest>,
    /// Checked only: the variable that `@payload` or `@incoming_payload` names.
    pub payload: Option<GlobalId>,
    pub mesh: Option<MeshOutput>,
}

named_enum! {
    /// The argument of `@early_depth_test`: it forces early tests, or restricts the written depth.
    pub enum EarlyDepthTest {
        Force = "force",
        GreaterEqual = "greater_equal",
        LessEqual = "less_equal",
        Unchanged = "unchanged",
    }
}

/// The geometry that a mesh shader outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeshOutput {
    /// Checked only: the workgroup variable that `@mesh` names.
    pub variable: Option<GlobalId>,
    pub topology: MeshTopology,
    /// Lowered: fixed.
    pub max_vertices: ArraySize,
    /// Lowered: fixed.
    pub max_primitives: ArraySize,
}

named_enum! {
    /// The kind of primitive that a mesh shader outputs.
    pub enum MeshTopology {
        Points = "points",
        Lines = "lines",
        Triangles = "triangles",
    }
}

named_enum! {
    /// A built-in input or output value.
    pub enum BuiltinValue {
        VertexIndex = "vertex_index",
        InstanceIndex = "instance_index",
        ClipDistances = "clip_distances",
        Position = "position",
        FrontFacing = "front_facing",
        FragDepth = "frag_depth",
        PrimitiveIndex = "primitive_index",
        SampleIndex = "sample_index",
        SampleMask = "sample_mask",
        LocalInvocationId = "local_invocation_id",
        LocalInvocationIndex = "local_invocation_index",
        GlobalInvocationId = "global_invocation_id",
        GlobalInvocationIndex = "global_invocation_index",
        WorkgroupId = "workgroup_id",
        WorkgroupIndex = "workgroup_index",
        NumWorkgroups = "num_workgroups",
        SubgroupInvocationId = "subgroup_invocation_id",
        SubgroupSize = "subgroup_size",
        SubgroupId = "subgroup_id",
        NumSubgroups = "num_subgroups",
        // The `wgpu` dialect.
        ViewIndex = "view_index",
        DrawIndex = "draw_index",
        Barycentric = "barycentric",
        BarycentricNoPerspective = "barycentric_no_perspective",
        CullDistances = "cull_distances",
        CullPrimitive = "cull_primitive",
        PointIndex = "point_index",
        LineIndices = "line_indices",
        TriangleIndices = "triangle_indices",
        MeshTaskSize = "mesh_task_size",
        VertexCount = "vertex_count",
        Vertices = "vertices",
        PrimitiveCount = "primitive_count",
        Primitives = "primitives",
        RayInvocationId = "ray_invocation_id",
        NumRayInvocations = "num_ray_invocations",
        InstanceCustomData = "instance_custom_data",
        GeometryIndex = "geometry_index",
        WorldRayOrigin = "world_ray_origin",
        WorldRayDirection = "world_ray_direction",
        ObjectRayOrigin = "object_ray_origin",
        ObjectRayDirection = "object_ray_direction",
        RayTMin = "ray_t_min",
        RayTCurrentMax = "ray_t_current_max",
        ObjectToWorld = "object_to_world",
        WorldToObject = "world_to_object",
        HitKind = "hit_kind",
        HitBarycentrics = "hit_barycentrics",
    }
}

impl BuiltinValue {
    /// The dialect that defines the value.
    #[inline]
    pub const fn dialect(self) -> Dialect {
        Dialect::from_row(self as usize, Self::ViewIndex as usize)
    }
}

named_enum! {
    /// The interpolation type of a fragment input.
    #[derive(Default)]
    pub enum Interpolation {
        #[default]
        Perspective = "perspective",
        Linear = "linear",
        Flat = "flat",
        /// The input is an array of the uninterpolated values at the three vertices.
        PerVertex = "per_vertex",
    }
}

impl Interpolation {
    /// The dialect that defines the interpolation type.
    #[inline]
    pub const fn dialect(self) -> Dialect {
        Dialect::from_row(self as usize, Self::PerVertex as usize)
    }
}

named_enum! {
    /// The interpolation sampling of a fragment input.
    #[derive(Default)]
    pub enum Sampling {
        #[default]
        Center = "center",
        Centroid = "centroid",
        Sample = "sample",
        First = "first",
        Either = "either",
    }
}

named_enum! {
    /// How a written `frag_depth` compares with the fragment's interpolated depth.
    pub enum DepthMode {
        Less = "less",
        Greater = "greater",
    }
}

/// The I/O attributes of a parameter, result or member, with defaults filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Io {
    Builtin {
        value: BuiltinValue,
        invariant: bool,
        depth_mode: Option<DepthMode>,
    },
    Location {
        location: u32,
        blend_src: Option<u8>,
        interpolation: Interpolation,
        sampling: Sampling,
        per_primitive: bool,
    },
    /// Lowered only: the `PointSize` built-in, which Vulkan requires for point topologies.
    PointSize,
}

impl Io {
    pub const fn builtin(value: BuiltinValue) -> Self {
        Self::Builtin { value, invariant: false, depth_mode: None }
    }
}
