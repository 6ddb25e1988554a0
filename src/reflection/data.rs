//! The data types of reflection. A field that only a dialect sets is serialized only if it is set.

use super::{
    Access, BuiltinValue, DepthMode, Dimension, EarlyDepthTest, Interpolation, MatrixComponent,
    MatrixRole, MeshTopology, Sampling, Scalar, TexelFormat,
};
use crate::{Binding, Capability, Extension, ExternalPlanes, ExternalTextureLayout, Stage};

/// Adds the common derives, and makes each structure, enum and variant non-exhaustive.
/// An enum's variant is serialized as the `kind` field.
macro_rules! plain_data {
    (
        @enum $(#[$attribute:meta])* pub enum $name:ident {
            $($(#[$variant_attribute:meta])* $variant:ident $fields:tt,)*
        }
    ) => {
        plain_data!(@struct
            $(#[$attribute])*
            #[cfg_attr(feature = "serde", serde(tag = "kind", rename_all = "snake_case"))]
            pub enum $name { $($(#[$variant_attribute])* #[non_exhaustive] $variant $fields,)* }
        );
    };
    (@struct $($item:tt)*) => {
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        $($item)*
    };
    ($($(#[$attribute:meta])* pub $keyword:ident $name:ident $body:tt)*) => {
        $(plain_data!(@$keyword $(#[$attribute])* pub $keyword $name $body);)*
    };
}

plain_data! {
    /// The interface of a module, or of a pipeline compiled from it.
    pub struct Reflection {
        /// In source order. A pipeline lists only those that it compiled.
        pub entry_points: Vec<EntryPoint>,
        /// Every resource that the shader declares, used or not, in order of declared binding.
        pub resources: Vec<Resource>,
        /// Every override that the shader declares, in source order.
        pub overrides: Vec<Override>,
        /// Every structure, used or not, each after those that it contains. Those within buffers,
        /// immediates and payloads come first.
        pub structs: Vec<Struct>,
        /// Every module-scope `const`, in source order.
        #[cfg_attr(feature = "serde", serde(default))]
        pub constants: Vec<Constant>,
        /// The extensions that the shader's `enable` directives name, or that its dialect implies.
        pub enabled: Vec<Extension>,
        /// The device features that the dialect's constructs require, even in unused declarations.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub required_capabilities: Vec<Capability>,
        /// A pipeline's unspecialized overrides, in order of id.
        pub specialization_constants: Vec<SpecializationConstant>,
        /// A pipeline's SPIR-V capabilities, by their names in that specification.
        pub capabilities: Vec<String>,
        /// A pipeline's SPIR-V extensions.
        pub extensions: Vec<String>,
    }

    /// An entry point, with the declarations that it statically uses.
    pub struct EntryPoint {
        /// The name, which is the same in the source and in the SPIR-V.
        pub name: String,
        /// The shader stage.
        pub stage: Stage,
        /// Compute, task and mesh only. If it depends on overrides, only a pipeline has it.
        pub workgroup_size: Option<[u32; 3]>,
        /// From `@subgroup_size`, which the host passes to Vulkan. Present as `workgroup_size` is.
        pub subgroup_size: Option<u32>,
        /// Bytes of workgroup memory, as WebGPU counts them. Present as `workgroup_size` is.
        pub workgroup_storage: Option<u64>,
        /// The parameters, with each structure replaced by its members.
        pub inputs: Vec<Varying>,
        /// The result, or its members if it is a structure. For a mesh shader, the members of a
        /// vertex and then those of a primitive.
        pub outputs: Vec<Varying>,
        /// In order of declared binding.
        pub resources: Vec<Resource>,
        /// Each combination of texture and sampler that a call uses.
        pub sampled_pairs: Vec<SampledPair>,
        /// The `var<immediate>`, which maps to Vulkan's push constants.
        pub immediates: Option<Immediates>,
        /// The byte offset of the two floats of [`DepthRange::PushConstants`](crate::DepthRange).
        pub depth_range_offset: Option<u32>,
        /// The required size of the push constant range at offset 0: a multiple of 4.
        pub push_constant_size: u32,
        /// The names of the overrides that it uses, in source order.
        pub overrides: Vec<String>,
        /// The device features that the dialect's constructs require, in it and in what it uses.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub required_capabilities: Vec<Capability>,
        /// From `@early_depth_test`.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        pub early_depth_test: Option<EarlyDepthTest>,
        /// The geometry that a mesh shader outputs.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        pub mesh: Option<Mesh>,
        /// From `@payload`: the data that a task shader passes to its mesh shader.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        pub task_payload: Option<Payload>,
        /// From `@incoming_payload`: the payload of the ray that invokes a hit or miss shader.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        pub incoming_ray_payload: Option<Payload>,
        /// Each `var<ray_payload>` that it uses, in source order.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub ray_payloads: Vec<Payload>,
        /// Each subgroup or cooperative matrix type that it uses, in ascending order.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub subgroup_matrices: Vec<SubgroupMatrix>,
        /// Each combination of those types that it multiplies, in ascending order.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub matrix_multiplications: Vec<MatrixConfiguration>,
    }

    /// A subgroup matrix type, which wgpu and Vulkan call a cooperative matrix.
    #[derive(Copy, Eq, PartialOrd, Ord, Hash)]
    pub struct SubgroupMatrix {
        /// The position in `left * right + result`.
        pub role: MatrixRole,
        /// The component type.
        pub component: MatrixComponent,
        /// The row count.
        pub rows: u32,
        /// The column count.
        pub columns: u32,
    }

    /// The types in `left * right + result`, as in WebGPU's `GPUSubgroupMatrixConfig`.
    #[derive(Copy, Eq, PartialOrd, Ord, Hash)]
    pub struct MatrixConfiguration {
        /// The component type of `left` and `right`.
        pub component: MatrixComponent,
        /// The component type of `result`.
        pub result_component: MatrixComponent,
        /// The row count of `left` and `result`.
        pub m: u32,
        /// The column count of `right` and `result`.
        pub n: u32,
        /// The column count of `left`, and the row count of `right`.
        pub k: u32,
    }

    /// The geometry that a mesh shader outputs.
    pub struct Mesh {
        /// The kind of primitive.
        pub topology: MeshTopology,
        /// The length of the vertex array. If it depends on overrides, only a pipeline has it.
        pub max_vertices: Option<u32>,
        /// The length of the primitive array. Present as `max_vertices` is.
        pub max_primitives: Option<u32>,
    }

    /// A variable that one stage passes to another.
    pub struct Payload {
        /// The variable's name.
        pub name: String,
        /// In bytes.
        pub size: u32,
        /// The store type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
    }

    /// An input or an output of a stage.
    pub struct Varying {
        /// Empty for a result that is not a structure.
        pub name: String,
        /// The type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// The built-in value or the location.
        pub slot: Slot,
    }

    /// The attributes of an input or an output.
    pub enum Slot {
        /// `@builtin`
        Builtin {
            /// The built-in value.
            value: BuiltinValue,
            /// Whether it is `@invariant`.
            invariant: bool,
            /// The depth mode of `frag_depth`.
            depth_mode: Option<DepthMode>,
        },
        /// `@location`
        Location {
            /// The location number.
            location: u32,
            /// From `@blend_src`.
            blend_src: Option<u8>,
            /// From `@interpolate`, or the default.
            interpolation: Interpolation,
            /// From `@interpolate`, or the default.
            sampling: Sampling,
            /// Whether it is `@per_primitive`.
            #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "std::ops::Not::not"))]
            per_primitive: bool,
        },
    }

    /// A buffer, a texture, a sampler or an acceleration structure, or a binding array of one.
    pub struct Resource {
        /// The variable's name.
        pub name: String,
        /// The `@group` and `@binding` in the source.
        pub declared: Binding,
        /// The descriptor set and binding in the SPIR-V. A module reports the default mapping.
        pub emitted: Binding,
        /// The binding type, which for a binding array is that of each element.
        #[cfg_attr(feature = "serde", serde(flatten))]
        pub kind: ResourceKind,
        /// Set if it is a `binding_array`.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        pub array: Option<BindingArray>,
    }

    /// The size of a `binding_array`.
    #[derive(Copy, Eq)]
    pub struct BindingArray {
        /// The descriptor count, or `None` if it is runtime-sized. Only a pipeline has a count that
        /// comes from overrides or from [`BindingMap::array_counts`](crate::BindingMap).
        pub count: Option<u32>,
    }

    /// The properties of a resource that its bind group layout entry needs.
    pub enum ResourceKind {
        /// `var<uniform>`
        UniformBuffer {
            /// WebGPU's minimum buffer binding size, in whole words if it is accessed as words.
            min_size: u32,
            /// The store type.
            #[cfg_attr(feature = "serde", serde(rename = "type"))]
            ty: Type,
        },
        /// `var<storage>`
        StorageBuffer {
            /// `read` or `read_write`.
            access: Access,
            /// WebGPU's minimum buffer binding size, in whole words if it is accessed as words.
            min_size: u32,
            /// The store type.
            #[cfg_attr(feature = "serde", serde(rename = "type"))]
            ty: Type,
        },
        /// `sampler` or `sampler_comparison`
        Sampler {
            /// Whether it is a `sampler_comparison`.
            comparison: bool,
        },
        /// A sampled or a depth texture.
        Texture {
            /// The view dimension.
            dimension: Dimension,
            /// The sample type.
            sample_type: SampleType,
            /// Whether it is multisampled.
            multisampled: bool,
        },
        /// A storage texture.
        StorageTexture {
            /// The view dimension.
            dimension: Dimension,
            /// The format of the view to bind, which `Options::rgba_view_of_bgra` can change.
            format: TexelFormat,
            /// The access mode.
            access: Access,
        },
        /// `texture_external`. The resource's own binding takes plane 0, or the combined image
        /// sampler. A module reports the default options.
        ExternalTexture {
            /// The binding of the second plane. `None` if `planes` has none, or if a pipeline uses
            /// no external texture.
            plane1: Option<Binding>,
            /// The binding of the third plane, which is `None` in the same cases.
            #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
            plane2: Option<Binding>,
            /// The binding of the parameter buffer. `None` if a pipeline uses no external texture.
            params: Option<Binding>,
            /// The layout of the parameter buffer. It is serialized as its size in bytes.
            #[cfg_attr(feature = "serde", serde(default, with = "super::external_serde::layout"))]
            layout: ExternalTextureLayout,
            /// The images that the host binds.
            #[cfg_attr(feature = "serde", serde(default, with = "super::external_serde::planes"))]
            planes: ExternalPlanes,
            /// Whether the code ignores the transfer functions and the gamut matrix.
            #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "std::ops::Not::not"))]
            skip_color_conversion: bool,
        },
        /// `acceleration_structure`
        AccelerationStructure {
            /// Whether a ray query may read the vertices of the triangle that it hits.
            vertex_return: bool,
        },
    }

    /// A texture and a sampler that one call uses together, by their declared bindings.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub struct SampledPair {
        /// The texture.
        pub texture: Binding,
        /// The sampler.
        pub sampler: Binding,
    }

    /// A `var<immediate>`.
    pub struct Immediates {
        /// The variable's name.
        pub name: String,
        /// In bytes.
        pub size: u32,
        /// The store type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
    }

    /// A constant that a pipeline can set.
    pub struct Override {
        /// The name.
        pub name: String,
        /// From `@id`.
        pub id: Option<u16>,
        /// The type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Scalar,
        /// Whether it has no initializer, so that a pipeline which uses it must set it.
        pub required: bool,
        /// The initializer's value, unless that depends on other overrides. A bool is 0 or 1.
        pub default: Option<f64>,
    }

    /// An override that the host sets through Vulkan's `VkSpecializationInfo`.
    pub struct SpecializationConstant {
        /// The name of the [`Override`], which has its type. A bool is a four-byte `VkBool32`.
        pub name: String,
        /// The `constantID`: the override's `@id`, or else a number that no `@id` uses.
        pub id: u32,
        /// If its default is derived from other constants, the `constantID` of a bool. The value
        /// at `id` takes effect only if the host also sets this to true.
        pub is_set_id: Option<u32>,
    }

    /// The memory layout of a structure.
    pub struct Struct {
        /// The name, which is unique.
        pub name: String,
        /// In bytes, with one element for a runtime-sized array.
        pub size: u32,
        /// In bytes.
        pub align: u32,
        /// In order of offset. A subgroup matrix, or an array of them, is omitted.
        pub members: Vec<Member>,
        /// Whether a buffer can hold it. One that contains a `bool`, for example, cannot.
        #[cfg_attr(feature = "serde", serde(default = "get_default_host_shareable"))]
        pub host_shareable: bool,
    }

    /// A module-scope `const`.
    pub struct Constant {
        /// The name.
        pub name: String,
        /// The type, whose scalar may be abstract.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// `None` for an array or a structure that would take the module's constants past 2^18
        /// elements in total.
        pub value: Option<ConstantValue>,
    }

    /// A member of a structure.
    pub struct Member {
        /// The name.
        pub name: String,
        /// In bytes, from the start of the structure.
        pub offset: u32,
        /// In bytes, with any padding that `@size` adds.
        pub size: u32,
        /// The type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
    }

    /// The type of a constant, a buffer, an immediate, a payload, an input or an output.
    pub enum Type {
        /// A scalar.
        Scalar {
            /// The scalar type.
            scalar: Scalar,
        },
        /// `atomic<scalar>`
        Atomic {
            /// The underlying type.
            scalar: Scalar,
        },
        /// A vector.
        Vector {
            /// The component type.
            scalar: Scalar,
            /// The component count, from 2 to 4.
            lanes: u32,
        },
        /// A column-major matrix.
        Matrix {
            /// The type of an element.
            scalar: Scalar,
            /// From 2 to 4.
            columns: u32,
            /// From 2 to 4.
            rows: u32,
            /// Bytes from one column to the next.
            stride: u32,
        },
        /// An array.
        Array {
            /// The type of an element.
            element: Box<Type>,
            /// `None` if it is runtime-sized.
            count: Option<u32>,
            /// Bytes from one element to the next.
            stride: u32,
        },
        /// A structure.
        Struct {
            /// The name in [`Reflection::structs`].
            name: String,
        },
        /// `buffer`, whose bytes the shader views as other types.
        Buffer {
            /// In bytes; `None` if it is runtime-sized.
            size: Option<u32>,
        },
    }
}

/// A file without the field lists only the structures of buffers, immediates and payloads.
#[cfg(feature = "serde")]
fn get_default_host_shareable() -> bool {
    true
}

/// The exact value of a [`Constant`]. It is serialized as a plain bool, number or array.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(untagged))]
#[non_exhaustive]
pub enum ConstantValue {
    /// A `bool`.
    Bool(bool),
    /// An integer of any type, if an `i64` can hold it.
    Int(i64),
    /// A `u64` above `i64::MAX`.
    Uint(u64),
    /// A float of any type.
    Float(f64),
    /// The components, columns, elements or members.
    Composite(Vec<ConstantValue>),
}

/// The sample type of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum SampleType {
    /// `f32`. The format must be filterable only where [`EntryPoint::sampled_pairs`] pairs the
    /// texture with a filtering sampler.
    Float,
    /// `i32`
    Sint,
    /// `u32`
    Uint,
    /// Depth.
    Depth,
}
