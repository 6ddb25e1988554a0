//! A dispatch that reads a multi-planar image through a `VkSamplerYcbcrConversion`.

#![expect(unsafe_code, reason = "every Vulkan call is unsafe")]

use ash::prelude::VkResult;
use ash::vk;
use wgpu::BufferUsages;
use wgpu::hal::api::Vulkan;
use wgpu::util::DeviceExt;

use super::Gpu;
use super::raw::{Descriptor, dispatch_raw, get_raw_buffer, get_raw_device, submit_raw};

const COLOR_RANGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

/// A multi-planar image and its conversion. The chroma location is one that the device supports.
pub struct YcbcrImage {
    pub format: vk::Format,
    pub model: vk::SamplerYcbcrModelConversion,
    pub range: vk::SamplerYcbcrRange,
    /// For both luma and chroma.
    pub filter: vk::Filter,
    /// The size and the tightly packed texels of each plane.
    pub planes: Vec<([u32; 2], Vec<u8>)>,
}

/// One workgroup of `main`. Its bindings in group 0 are: 0, the image; 1, a repeating sampler with
/// the nearest filter; 2, the output storage buffer; and `params_binding`, a uniform buffer.
pub struct YcbcrDispatch<'a> {
    pub words: &'a [u32],
    pub image: &'a YcbcrImage,
    pub params_binding: u32,
    pub params: &'a [u8],
    pub output_size: usize,
}

impl YcbcrImage {
    /// Returns whether `gpu` can sample the image with its conversion.
    pub fn is_supported(&self, gpu: &Gpu) -> bool {
        self.select_chroma_location(gpu).is_some()
    }

    fn select_chroma_location(&self, gpu: &Gpu) -> Option<vk::ChromaLocation> {
        use vk::FormatFeatureFlags as Flags;
        if !gpu.vulkan_features.sampler_ycbcr_conversion {
            return None;
        }
        let mut required = Flags::SAMPLED_IMAGE | Flags::TRANSFER_DST;
        if self.filter == vk::Filter::LINEAR {
            required |= Flags::SAMPLED_IMAGE_FILTER_LINEAR
                | Flags::SAMPLED_IMAGE_YCBCR_CONVERSION_LINEAR_FILTER;
        }
        // SAFETY: the physical device is this instance's, and multi-planar formats are Vulkan 1.1.
        let properties = unsafe {
            let adapter = gpu.adapter.as_hal::<Vulkan>().expect("the backend is Vulkan");
            let instance = adapter.shared_instance().raw_instance();
            instance
                .get_physical_device_format_properties(adapter.raw_physical_device(), self.format)
        };
        let locations = [
            (Flags::MIDPOINT_CHROMA_SAMPLES, vk::ChromaLocation::MIDPOINT),
            (Flags::COSITED_CHROMA_SAMPLES, vk::ChromaLocation::COSITED_EVEN),
        ];
        let features = properties.optimal_tiling_features;
        let supported = locations.into_iter().find(|&(flag, _)| features.contains(required | flag));
        supported.map(|(_, location)| location)
    }

    /// Returns the image, filled and in `SHADER_READ_ONLY_OPTIMAL`, and its memory.
    unsafe fn upload(&self, gpu: &Gpu) -> VkResult<(vk::Image, vk::DeviceMemory)> {
        use vk::{ImageAspectFlags as Aspect, ImageLayout as Layout};
        let device = &get_raw_device(gpu);
        let to_extent = |[width, height]: [u32; 2]| vk::Extent3D { width, height, depth: 1 };
        let (mut texels, mut regions) = (Vec::new(), Vec::new());
        let aspects = [Aspect::PLANE_0, Aspect::PLANE_1, Aspect::PLANE_2];
        for ((size, bytes), aspect) in self.planes.iter().zip(aspects) {
            let layers = vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(1);
            let region = vk::BufferImageCopy::default().buffer_offset(texels.len() as u64);
            regions.push(region.image_subresource(layers).image_extent(to_extent(*size)));
            texels.extend(bytes);
            texels.resize(texels.len().next_multiple_of(4), 0);
        }
        let staging = create_buffer(gpu, &texels, BufferUsages::COPY_SRC);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(self.format)
            .extent(to_extent(self.planes[0].0))
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST);
        // SAFETY: the caller has checked `is_supported`, and `staging` outlives the submission.
        unsafe {
            let image = device.create_image(&info, None)?;
            let requirements = device.get_image_memory_requirements(image);
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(requirements.size)
                .memory_type_index(requirements.memory_type_bits.trailing_zeros());
            let memory = device.allocate_memory(&info, None)?;
            device.bind_image_memory(image, memory, 0)?;
            submit_raw(gpu, |command_buffer| {
                let record_transition = |old_layout, new_layout| {
                    let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
                    let barriers = [vk::ImageMemoryBarrier::default()
                        .src_access_mask(access)
                        .dst_access_mask(access)
                        .old_layout(old_layout)
                        .new_layout(new_layout)
                        .image(image)
                        .subresource_range(COLOR_RANGE)];
                    let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, Default::default());
                    device.cmd_pipeline_barrier(
                        command_buffer,
                        all,
                        all,
                        flags,
                        &[],
                        &[],
                        &barriers,
                    );
                };
                let (source, layout) = (get_raw_buffer(&staging), Layout::TRANSFER_DST_OPTIMAL);
                record_transition(Layout::UNDEFINED, layout);
                device.cmd_copy_buffer_to_image(command_buffer, source, image, layout, &regions);
                record_transition(layout, Layout::SHADER_READ_ONLY_OPTIMAL);
            });
            Ok((image, memory))
        }
    }
}

impl YcbcrDispatch<'_> {
    /// Returns the contents of the output buffer.
    #[track_caller]
    pub fn run(&self, gpu: &Gpu) -> Vec<u8> {
        crate::spirv::assert_valid(self.words);
        let location =
            self.image.select_chroma_location(gpu).expect("the image should be supported");
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let output = create_buffer(gpu, &vec![0; self.output_size], usage);
        // SAFETY: the module is valid, and the device supports the image.
        unsafe { self.dispatch(gpu, location, &output) }.expect("Vulkan should run the shader");
        gpu.download(output.size(), |encoder, staging| {
            encoder.copy_buffer_to_buffer(&output, 0, staging, 0, output.size());
        })
    }

    unsafe fn dispatch(
        &self,
        gpu: &Gpu,
        location: vk::ChromaLocation,
        output: &wgpu::Buffer,
    ) -> VkResult<()> {
        let &YcbcrImage { format, model, range, filter, .. } = self.image;
        let device = get_raw_device(gpu);
        let params = create_buffer(gpu, self.params, BufferUsages::UNIFORM);
        let info = vk::SamplerYcbcrConversionCreateInfo::default()
            .format(format)
            .ycbcr_model(model)
            .ycbcr_range(range)
            .x_chroma_offset(location)
            .y_chroma_offset(location)
            .chroma_filter(filter);
        // SAFETY: the caller has checked `is_supported`, and each object outlives the dispatch.
        unsafe {
            let conversion = device.create_sampler_ycbcr_conversion(&info, None)?;
            let conversion_info = vk::SamplerYcbcrConversionInfo::default().conversion(conversion);
            let (mut sampler_next, mut view_next) = (conversion_info, conversion_info);
            // VUID-VkSamplerCreateInfo-addressModeU-01646
            let clamp = vk::SamplerAddressMode::CLAMP_TO_EDGE;
            let info = vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter);
            let info = info.address_mode_u(clamp).address_mode_v(clamp).address_mode_w(clamp);
            let ycbcr_sampler = device.create_sampler(&info.push_next(&mut sampler_next), None)?;
            let sampler = device.create_sampler(&vk::SamplerCreateInfo::default(), None)?;

            let (image, memory) = self.image.upload(gpu)?;
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(COLOR_RANGE);
            let view = device.create_image_view(&info.push_next(&mut view_next), None)?;
            let descriptors = [
                (0, Descriptor::CombinedImageSampler(view, ycbcr_sampler)),
                (1, Descriptor::Sampler(sampler)),
                (2, Descriptor::Storage(output)),
                (self.params_binding, Descriptor::Uniform(&params)),
            ];
            dispatch_raw(gpu, self.words, &Default::default(), &descriptors)?;

            device.destroy_image_view(view, None);
            device.destroy_image(image, None);
            device.free_memory(memory, None);
            device.destroy_sampler(sampler, None);
            device.destroy_sampler(ycbcr_sampler, None);
            device.destroy_sampler_ycbcr_conversion(conversion, None);
        }
        Ok(())
    }
}

fn create_buffer(gpu: &Gpu, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage,
    })
}
