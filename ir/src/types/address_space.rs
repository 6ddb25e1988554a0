//! Address spaces and access modes.
// WGSL: Address Spaces, Memory Access Mode

use crate::{Dialect, named_enum};

named_enum! {
    /// The address space of a variable.
    pub enum AddressSpace {
        Function = "function",
        Private = "private",
        Workgroup = "workgroup",
        Uniform = "uniform",
        Storage = "storage",
        Immediate = "immediate",
        Handle = "handle",
        Input = "in",
        Output = "out",
        // The `wgpu` dialect.
        TaskPayload = "task_payload",
        RayPayload = "ray_payload",
        IncomingRayPayload = "incoming_ray_payload",
        /// Lowered only.
        HitAttribute = "hit_attribute",
        /// Lowered only.
        HitObjectAttribute = "hit_object_attribute",
    }
}

impl AddressSpace {
    /// The address spaces that WGSL source can name: those declared before `Handle`.
    pub const PREDECLARED: &[Self] = Self::ALL.split_at(Self::Handle as usize).0;
    /// The further address spaces that source in the `wgpu` dialect can name.
    pub const WGPU: &[Self] = &[Self::TaskPayload, Self::RayPayload, Self::IncomingRayPayload];

    /// The dialect that defines the address space.
    #[inline]
    pub const fn dialect(self) -> Dialect {
        Dialect::from_row(self as usize, Self::TaskPayload as usize)
    }

    /// Whether the memory is shared with the host, so that its types have an explicit layout.
    #[inline]
    pub const fn is_host_shareable(self) -> bool {
        match self {
            Self::Uniform | Self::Storage | Self::Immediate => true,
            Self::Function
            | Self::Private
            | Self::Workgroup
            | Self::Handle
            | Self::Input
            | Self::Output
            | Self::TaskPayload
            | Self::RayPayload
            | Self::IncomingRayPayload
            | Self::HitAttribute
            | Self::HitObjectAttribute => false,
        }
    }

    /// Whether a variable passes data between the stages of a mesh or ray tracing pipeline.
    pub const fn is_payload(self) -> bool {
        matches!(self, Self::TaskPayload | Self::RayPayload | Self::IncomingRayPayload)
    }

    /// The access mode of a declaration that specifies none.
    pub const fn default_access(self) -> Access {
        match self {
            Self::Function
            | Self::Private
            | Self::Workgroup
            | Self::Output
            | Self::TaskPayload
            | Self::RayPayload
            | Self::IncomingRayPayload
            | Self::HitObjectAttribute => Access::ReadWrite,
            Self::Uniform
            | Self::Storage
            | Self::Immediate
            | Self::Handle
            | Self::Input
            | Self::HitAttribute => Access::Read,
        }
    }
}

named_enum! {
    /// The access mode of a memory view or a storage texture.
    pub enum Access {
        Read = "read",
        Write = "write",
        ReadWrite = "read_write",
        /// Storage textures only: allows reads, writes and atomic operations.
        Atomic = "atomic",
    }
}

impl Access {
    /// The dialect that defines the access mode.
    #[inline]
    pub const fn dialect(self) -> Dialect {
        Dialect::from_row(self as usize, Self::Atomic as usize)
    }
}
