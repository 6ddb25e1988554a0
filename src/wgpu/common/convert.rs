//! Converts bind group layout entries between wgpu and [`crate::validation`].

use super::wgpu;
use crate::reflection::{Dimension, TexelFormat};
use crate::validation::{
    BindingType, BufferType, LayoutEntry, SamplerType, Stages, StorageTextureAccess,
    TextureSampleType,
};
use wgpu::{BufferBindingType, ShaderStages, TextureFormat, TextureViewDimension};

/// Declares both directions of a one-to-one mapping. A variant without a row fails to build.
macro_rules! bijection {
    (
        $import:ident, $export:ident: $ours:ident <=> $theirs:ty;
        $($variant:ident <=> [$($their_variant:tt)*],)*
    ) => {
        fn $import(value: $theirs) -> $ours {
            type Theirs = $theirs;
            match value { $(Theirs::$($their_variant)* => $ours::$variant,)* }
        }

        fn $export(value: $ours) -> $theirs {
            type Theirs = $theirs;
            match value { $($ours::$variant => Theirs::$($their_variant)*,)* }
        }
    };
}

bijection! {
    import_buffer_type, export_buffer_type: BufferType <=> BufferBindingType;
    Uniform <=> [Uniform],
    Storage <=> [Storage { read_only: false }],
    ReadOnlyStorage <=> [Storage { read_only: true }],
}

bijection! {
    import_sampler_type, export_sampler_type: SamplerType <=> wgpu::SamplerBindingType;
    Filtering <=> [Filtering],
    NonFiltering <=> [NonFiltering],
    Comparison <=> [Comparison],
}

bijection! {
    import_sample_type, export_sample_type: TextureSampleType <=> wgpu::TextureSampleType;
    Float <=> [Float { filterable: true }],
    UnfilterableFloat <=> [Float { filterable: false }],
    Depth <=> [Depth],
    Sint <=> [Sint],
    Uint <=> [Uint],
}

bijection! {
    import_access, export_access: StorageTextureAccess <=> wgpu::StorageTextureAccess;
    ReadOnly <=> [ReadOnly],
    WriteOnly <=> [WriteOnly],
    ReadWrite <=> [ReadWrite],
    Atomic <=> [Atomic],
}

bijection! {
    import_dimension, export_dimension: Dimension <=> TextureViewDimension;
    D1 <=> [D1],
    D2 <=> [D2],
    D2Array <=> [D2Array],
    D3 <=> [D3],
    Cube <=> [Cube],
    CubeArray <=> [CubeArray],
}

const STAGES: [(Stages, ShaderStages); 9] = [
    (Stages::VERTEX, ShaderStages::VERTEX),
    (Stages::FRAGMENT, ShaderStages::FRAGMENT),
    (Stages::COMPUTE, ShaderStages::COMPUTE),
    (Stages::TASK, ShaderStages::TASK),
    (Stages::MESH, ShaderStages::MESH),
    (Stages::RAY_GENERATION, ShaderStages::RAY_GENERATION),
    (Stages::ANY_HIT, ShaderStages::ANY_HIT),
    (Stages::CLOSEST_HIT, ShaderStages::CLOSEST_HIT),
    (Stages::MISS, ShaderStages::MISS),
];

fn import_stages(stages: ShaderStages) -> Stages {
    let rows = STAGES.into_iter().filter(|&(_, theirs)| stages.contains(theirs));
    rows.fold(Stages::NONE, |union, (ours, _)| union | ours)
}

pub(super) fn export_stages(stages: Stages) -> ShaderStages {
    let rows = STAGES.into_iter().filter(|&(ours, _)| stages.contains(ours));
    rows.fold(ShaderStages::NONE, |union, (_, theirs)| union | theirs)
}

pub(super) fn export_texel_format(format: TexelFormat) -> TextureFormat {
    // wgpu's variants have the same names. A format that wgpu lacks fails to build.
    macro_rules! convert_by_name {
        ($($name:ident)*) => { match format { $(TexelFormat::$name => TextureFormat::$name,)* } };
    }
    wgslc_ir::with_texel_formats!(convert_by_name)
}

fn import_texel_format(format: TextureFormat) -> Option<TexelFormat> {
    TexelFormat::ALL.iter().copied().find(|&ours| export_texel_format(ours) == format)
}

pub(super) fn import_entry(entry: &wgpu::BindGroupLayoutEntry) -> LayoutEntry {
    use wgpu::BindingType as Theirs;
    let ty = match entry.ty {
        Theirs::Buffer { ty, min_binding_size, .. } => {
            BindingType::Buffer { ty: import_buffer_type(ty), min_size: min_binding_size }
        }
        Theirs::Sampler(ty) => BindingType::Sampler(import_sampler_type(ty)),
        Theirs::Texture { sample_type, view_dimension, multisampled } => BindingType::Texture {
            sample_type: import_sample_type(sample_type),
            dimension: import_dimension(view_dimension),
            multisampled,
        },
        Theirs::StorageTexture { access, format, view_dimension } => BindingType::StorageTexture {
            access: import_access(access),
            format: import_texel_format(format),
            dimension: import_dimension(view_dimension),
        },
        Theirs::AccelerationStructure { vertex_return } => {
            BindingType::AccelerationStructure { vertex_return }
        }
        Theirs::ExternalTexture => BindingType::ExternalTexture,
    };
    LayoutEntry::new(import_stages(entry.visibility), ty).with_count(entry.count)
}

/// `entry` must be derived from a shader. Returns `None` if wgpu lacks its type.
pub(super) fn export_entry(binding: u32, entry: LayoutEntry) -> Option<wgpu::BindGroupLayoutEntry> {
    use wgpu::BindingType as Theirs;
    let ty = match entry.ty {
        BindingType::Buffer { ty, min_size } => Theirs::Buffer {
            ty: export_buffer_type(ty),
            has_dynamic_offset: false,
            min_binding_size: min_size,
        },
        BindingType::Sampler(ty) => Theirs::Sampler(export_sampler_type(ty)),
        BindingType::Texture { sample_type, dimension, multisampled } => Theirs::Texture {
            sample_type: export_sample_type(sample_type),
            view_dimension: export_dimension(dimension),
            multisampled,
        },
        BindingType::StorageTexture { access, format, dimension } => Theirs::StorageTexture {
            access: export_access(access),
            format: export_texel_format(format.expect("a derived entry has a texel format")),
            view_dimension: export_dimension(dimension),
        },
        BindingType::AccelerationStructure { vertex_return } => {
            Theirs::AccelerationStructure { vertex_return }
        }
        BindingType::ExternalTexture => Theirs::ExternalTexture,
        BindingType::CombinedImageSampler => return None,
    };
    let visibility = export_stages(entry.visibility);
    Some(wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: entry.count })
}
