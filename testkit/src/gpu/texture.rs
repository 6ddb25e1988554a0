//! Textures of every kind, and samplers.

use bytemuck::Pod;
use wgpu::{
    StorageTextureAccess, TextureAspect, TextureFormat, TextureSampleType, TextureUsages,
    TextureViewDimension,
};

use super::binding::{Binding, Resource};
use super::get_gpu;

/// The parameters of a texture.
#[derive(Clone, Copy, Debug)]
pub struct TextureSpec {
    pub format: TextureFormat,
    pub dimension: TextureViewDimension,
    /// Width, height, and the depth or the number of layers (six for each cube).
    pub size: [u32; 3],
    pub mip_levels: u32,
    pub samples: u32,
}

impl TextureSpec {
    /// A 2D texture with one layer, level and sample. Other specs override its fields.
    pub fn new_2d(format: TextureFormat, width: u32, height: u32) -> Self {
        let dimension = TextureViewDimension::D2;
        Self { format, dimension, size: [width, height, 1], mip_levels: 1, samples: 1 }
    }

    /// Returns every usage that the device supports for this spec.
    fn get_supported_usages(&self) -> TextureUsages {
        let mut usage = TextureUsages::TEXTURE_BINDING;
        if self.dimension.compatible_texture_dimension() == wgpu::TextureDimension::D2 {
            usage |= TextureUsages::RENDER_ATTACHMENT;
        }
        if self.samples == 1 {
            usage |=
                TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        }
        if self.samples == 1 && Texture::supports_storage(self.format, StorageTextureAccess::Atomic)
        {
            usage |= TextureUsages::STORAGE_ATOMIC;
        }
        usage & get_gpu().adapter.get_texture_format_features(self.format).allowed_usages
    }
}

/// A zero-initialized texture.
///
/// Texels are passed a mip level at a time, tightly packed: rows, then layers or slices. wgpu
/// copies to no depth format but `Depth16Unorm`, and neither to nor from a multisampled texture;
/// fill those with a [`Draw`](super::Draw).
#[derive(Clone)]
pub struct Texture {
    pub raw: wgpu::Texture,
    pub spec: TextureSpec,
}

impl Texture {
    pub fn new(spec: TextureSpec) -> Self {
        let [width, height, depth_or_array_layers] = spec.size;
        let raw = get_gpu().device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: spec.mip_levels,
            sample_count: spec.samples,
            dimension: spec.dimension.compatible_texture_dimension(),
            format: spec.format,
            usage: spec.get_supported_usages(),
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Self { raw, spec }
    }

    /// A plain 2D texture.
    pub fn new_2d(format: TextureFormat, width: u32, height: u32) -> Self {
        Self::new(TextureSpec::new_2d(format, width, height))
    }

    /// Whether the device can bind `format` as a storage texture with `access`.
    pub fn supports_storage(format: TextureFormat, access: StorageTextureAccess) -> bool {
        use wgpu::TextureFormatFeatureFlags as Flags;
        let flag = match access {
            StorageTextureAccess::WriteOnly => Flags::STORAGE_WRITE_ONLY,
            StorageTextureAccess::ReadOnly => Flags::STORAGE_READ_ONLY,
            StorageTextureAccess::ReadWrite => Flags::STORAGE_READ_WRITE,
            StorageTextureAccess::Atomic => Flags::STORAGE_ATOMIC,
        };
        get_gpu().device.features().contains(format.required_features())
            && get_gpu().adapter.get_texture_format_features(format).flags.contains(flag)
    }

    /// Fills mip level 0.
    #[track_caller]
    pub fn with_texels<T: Pod>(self, texels: &[T]) -> Self {
        self.write(0, texels);
        self
    }

    /// Fills all of one mip level.
    #[track_caller]
    pub fn write<T: Pod>(&self, mip_level: u32, texels: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(texels);
        let level = self.get_mip_level(mip_level);
        assert_eq!(
            bytes.len(),
            (level.row_bytes * level.row_count()) as usize,
            "bytes in the level"
        );
        get_gpu().queue.write_texture(
            level.texture,
            bytes,
            level.to_copy_layout(level.row_bytes),
            level.size,
        );
    }

    /// Reads one mip level after all submitted work has completed.
    pub fn read<T: Pod>(&self, mip_level: u32) -> Vec<T> {
        let level = self.get_mip_level(mip_level);
        let stride = level.row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let padded =
            get_gpu().download(u64::from(stride * level.row_count()), |encoder, buffer| {
                let target =
                    wgpu::TexelCopyBufferInfo { buffer, layout: level.to_copy_layout(stride) };
                encoder.copy_texture_to_buffer(level.texture, target, level.size);
            });
        let rows = padded.chunks(stride as usize).map(|row| &row[..level.row_bytes as usize]);
        bytemuck::pod_collect_to_vec(&rows.collect::<Vec<_>>().concat())
    }

    /// For a sampled, depth or multisampled texture, with all of its levels and layers.
    pub fn as_sampled(&self) -> Binding {
        let multisampled = self.spec.samples > 1;
        let features = get_gpu().device.features();
        let sample_type =
            match self.spec.format.sample_type(Some(self.get_aspect()), Some(features)) {
                Some(TextureSampleType::Float { filterable }) => {
                    TextureSampleType::Float { filterable: filterable && !multisampled }
                }
                other => other.expect("the format can be sampled"),
            };
        let view_dimension = self.spec.dimension;
        let ty = wgpu::BindingType::Texture { sample_type, view_dimension, multisampled };
        self.create_binding(ty, TextureUsages::TEXTURE_BINDING, 0..self.spec.mip_levels)
    }

    /// For a storage texture that is mip level 0.
    pub fn as_storage(&self, access: StorageTextureAccess) -> Binding {
        self.as_storage_level(access, 0)
    }

    pub fn as_storage_level(&self, access: StorageTextureAccess, mip_level: u32) -> Binding {
        let TextureSpec { format, dimension: view_dimension, .. } = self.spec;
        let ty = wgpu::BindingType::StorageTexture { access, format, view_dimension };
        let usage =
            self.raw.usage() & (TextureUsages::STORAGE_BINDING | TextureUsages::STORAGE_ATOMIC);
        self.create_binding(ty, usage, mip_level..mip_level + 1)
    }

    /// Creates a view of `layer_count` layers of `mip_level`, to use as a render attachment.
    pub(super) fn create_attachment_view(
        &self,
        mip_level: u32,
        layer: u32,
        layer_count: u32,
    ) -> wgpu::TextureView {
        use TextureViewDimension::{D2, D2Array};
        self.raw.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(if layer_count > 1 { D2Array } else { D2 }),
            usage: Some(TextureUsages::RENDER_ATTACHMENT),
            base_mip_level: mip_level,
            mip_level_count: Some(1),
            base_array_layer: layer,
            array_layer_count: Some(layer_count),
            ..Default::default()
        })
    }

    fn create_binding(
        &self,
        ty: wgpu::BindingType,
        usage: TextureUsages,
        levels: std::ops::Range<u32>,
    ) -> Binding {
        let view = self.raw.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(self.spec.dimension),
            usage: Some(usage),
            aspect: self.get_aspect(),
            base_mip_level: levels.start,
            mip_level_count: Some(levels.end - levels.start),
            ..Default::default()
        });
        Binding { ty, resource: Resource::Texture(view) }
    }

    fn get_aspect(&self) -> TextureAspect {
        if self.spec.format.has_depth_aspect() {
            TextureAspect::DepthOnly
        } else {
            TextureAspect::All
        }
    }

    fn get_mip_level(&self, mip_level: u32) -> MipLevel<'_> {
        let aspect = self.get_aspect();
        let size = self.raw.size().mip_level_size(mip_level, self.raw.dimension());
        let texel_bytes = self.spec.format.block_copy_size(Some(aspect));
        MipLevel {
            texture: wgpu::TexelCopyTextureInfo { mip_level, aspect, ..self.raw.as_image_copy() },
            size,
            row_bytes: size.width * texel_bytes.expect("the format can be copied"),
        }
    }
}

/// A mip level as the source or target of a copy.
struct MipLevel<'a> {
    texture: wgpu::TexelCopyTextureInfo<'a>,
    size: wgpu::Extent3d,
    row_bytes: u32,
}

impl MipLevel<'_> {
    fn row_count(&self) -> u32 {
        self.size.height * self.size.depth_or_array_layers
    }

    fn to_copy_layout(&self, stride: u32) -> wgpu::TexelCopyBufferLayout {
        let rows_per_image = Some(self.size.height);
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image }
    }
}

/// Constructors of sampler bindings. The predefined ones clamp to the edge.
pub enum Sampler {}

impl Sampler {
    pub fn nearest() -> Binding {
        Self::from_descriptor(&Default::default())
    }

    /// Linear within a level and between levels.
    pub fn linear() -> Binding {
        Self::from_descriptor(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        })
    }

    /// Compares with the nearest texel.
    pub fn comparison(compare: wgpu::CompareFunction) -> Binding {
        Self::from_descriptor(&wgpu::SamplerDescriptor {
            compare: Some(compare),
            ..Default::default()
        })
    }

    pub fn from_descriptor(descriptor: &wgpu::SamplerDescriptor) -> Binding {
        let is_filtering = [descriptor.mag_filter, descriptor.min_filter]
            .contains(&wgpu::FilterMode::Linear)
            || descriptor.mipmap_filter == wgpu::MipmapFilterMode::Linear;
        let ty = match descriptor.compare {
            Some(_) => wgpu::SamplerBindingType::Comparison,
            None if is_filtering => wgpu::SamplerBindingType::Filtering,
            None => wgpu::SamplerBindingType::NonFiltering,
        };
        let resource = Resource::Sampler(get_gpu().device.create_sampler(descriptor));
        Binding { ty: wgpu::BindingType::Sampler(ty), resource }
    }
}
