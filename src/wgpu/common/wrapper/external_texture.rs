//! External textures, as the three planes and the parameter buffer that wgslc's code reads.

use super::context::Context;
use super::device::Device;
use super::error_sink::Operation;
use super::external_params::{convert_descriptor, describe_rgba_view};
use super::wgpu::{
    self, BindGroupEntry, BindGroupLayoutEntry, BindingResource, BindingType,
    ExternalTextureDescriptor, ExternalTextureFormat, TextureView,
};
use crate::{Error, ExternalTextureParams};
use wgpu::custom::*;

/// The binding numbers that the wrapper adds to a group for one external texture.
#[derive(Clone, Copy, Debug)]
pub(super) struct HiddenBindings {
    pub plane1: u32,
    pub plane2: u32,
    pub params: u32,
}

impl HiddenBindings {
    /// Returns the numbers of the three planes and of the parameters.
    pub fn list_numbers(self, plane0: u32) -> [u32; 4] {
        [plane0, self.plane1, self.plane2, self.params]
    }
}

/// Returns the entries of the three planes and of the parameters.
pub(super) fn expand_layout_entry(
    entry: BindGroupLayoutEntry,
    hidden: HiddenBindings,
) -> [BindGroupLayoutEntry; 4] {
    let plane = BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let params = BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: wgpu::BufferSize::new(ExternalTextureParams::SIZE as u64),
    };
    [
        (entry.binding, plane),
        (hidden.plane1, plane),
        (hidden.plane2, plane),
        (hidden.params, params),
    ]
    .map(|(binding, ty)| BindGroupLayoutEntry { binding, ty, ..entry })
}

/// It has no resources if it is invalid.
#[derive(Debug)]
pub(super) struct ExternalTexture(Option<Resources>);

impl ExternalTexture {
    pub fn get_resources(&self) -> Option<Resources> {
        self.0.clone()
    }
}

impl ExternalTextureInterface for ExternalTexture {
    fn destroy(&self) {
        // wgpu-core then rejects each submission that uses the texture.
        if let Some(resources) = &self.0 {
            resources.params.destroy();
        }
    }
}

pub(super) fn create_external_texture(
    device: &Device,
    descriptor: &ExternalTextureDescriptor,
    planes: &[&TextureView],
) -> DispatchExternalTexture {
    let context = &device.context;
    let operation = Operation { name: "Device::create_external_texture", label: descriptor.label };
    let result = device
        .check_feature(wgpu::Features::EXTERNAL_TEXTURE)
        .and_then(|()| Resources::new(context, descriptor, planes))
        .map_err(|error| operation.convert_error(error))
        .and_then(|resources| resources.check_views(context, descriptor.label));
    let resources = result.map_err(|error| context.errors.report(error)).ok();
    DispatchExternalTexture::custom(ExternalTexture(resources))
}

#[derive(Clone, Debug)]
pub(super) struct Resources {
    /// A format with fewer planes repeats its last view.
    planes: [TextureView; 3],
    params: wgpu::Buffer,
}

impl Resources {
    /// WebGPU lets a texture view be bound in place of an external texture.
    pub fn from_view(context: &Context, view: &TextureView) -> Result<Self, Error> {
        Self::new(context, &describe_rgba_view(), &[view])
    }

    fn new(
        context: &Context,
        descriptor: &ExternalTextureDescriptor,
        planes: &[&TextureView],
    ) -> Result<Self, Error> {
        let (planes, component_counts) = match (descriptor.format, planes) {
            (ExternalTextureFormat::Rgba, &[rgba]) => ([rgba; 3], [4; 3]),
            (ExternalTextureFormat::Nv12, &[luma, chroma]) => ([luma, chroma, chroma], [1, 2, 2]),
            (ExternalTextureFormat::Yu12, &[y, u, v]) => ([y, u, v], [1; 3]),
            (format, _) => {
                let (expected, actual) = (descriptor.num_planes(), planes.len());
                let message = format!("the plane count of {format:?} is {expected}, not {actual}");
                return Err(Error::from_message(message));
            }
        };
        let get_size = |index| get_plane_size(planes[index], index, component_counts[index]);
        let (size0, size1, size2) = (get_size(0)?, get_size(1)?, get_size(2)?);
        // The parameter block has one rectangle and one coordinate factor for both.
        if size1 != size2 {
            return Err(Error::from_message(format!(
                "planes 1 and 2 of the external texture must have the same size, not {size1:?} and \
                 {size2:?}"
            )));
        }
        let contents = convert_descriptor(descriptor, [size0, size1]).to_bytes();
        let params = context.device.create_buffer(&wgpu::BufferDescriptor {
            label: descriptor.label,
            size: contents.len() as u64,
            usage: wgpu::BufferUsages::UNIFORM,
            mapped_at_creation: true,
        });
        // If the buffer is invalid, wgpu-core has reported that.
        if let Ok(mut range) = params.get_mapped_range_mut(..) {
            range.copy_from_slice(&contents);
            drop(range);
            params.unmap();
        }
        Ok(Self { planes: planes.map(TextureView::clone), params })
    }

    /// Returns the entries of the three planes and of the parameters, at `bindings`.
    pub fn create_entries(&self, bindings: [u32; 4]) -> [BindGroupEntry<'_>; 4] {
        let [plane0, plane1, plane2] = self.planes.each_ref().map(BindingResource::TextureView);
        [
            (bindings[0], plane0),
            (bindings[1], plane1),
            (bindings[2], plane2),
            (bindings[3], self.params.as_entire_binding()),
        ]
        .map(|(binding, resource)| BindGroupEntry { binding, resource })
    }

    /// Only wgpu-core knows a view's dimension, usage and sample type. It checks them when the view
    /// is bound, so this binds the planes once.
    fn check_views(self, context: &Context, label: wgpu::Label) -> Result<Self, wgpu::Error> {
        let entry = BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::NONE,
            ty: BindingType::ExternalTexture,
            count: None,
        };
        let hidden = HiddenBindings { plane1: 1, plane2: 2, params: 3 };
        let entries = &expand_layout_entry(entry, hidden);
        let (_, error) = context.errors.capture(|| {
            let device = &context.device;
            let layout = &device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
            let entries = &self.create_entries(hidden.list_numbers(entry.binding));
            device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries })
        });
        error.map_or(Ok(self), Err)
    }
}

/// wgpu does not expose a view's size, so it is inferred from the texture.
fn get_plane_size(
    view: &TextureView,
    index: usize,
    component_count: u8,
) -> Result<[u32; 2], Error> {
    let texture = view.texture();
    let (format, size) = (texture.format(), [texture.width(), texture.height()]);
    let reason = match component_count {
        _ if texture.mip_level_count() > 1 => "a texture with more than one mip level".to_owned(),
        1 if format.is_multi_planar_format() => return Ok(size),
        2 if format.is_multi_planar_format() => return Ok(size.map(|length| length / 2)),
        _ if format.components() == component_count => return Ok(size),
        _ => format!("a {format:?} texture, but needs a component count of {component_count}"),
    };
    Err(Error::from_message(format!("plane {index} of the external texture is a view of {reason}")))
}
