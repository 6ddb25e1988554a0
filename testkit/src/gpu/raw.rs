//! A dispatch through raw Vulkan, since wgpu has neither specialization constants nor combined
//! image samplers.

#![expect(unsafe_code, reason = "every Vulkan call is unsafe")]

use ash::prelude::VkResult;
use ash::vk;
use wgpu::hal::api::Vulkan;

use super::{Buffer, Gpu, get_gpu};

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// Runs one workgroup of `main`, with `buffer` as its only resource, a storage buffer at binding 0
/// of group 0. Each constant is an id and its bytes.
#[track_caller]
pub fn dispatch_specialized(words: &[u32], constants: &[(u32, Vec<u8>)], buffer: &Buffer) {
    crate::spirv::assert_valid(words);
    let (mut entries, mut data) = (Vec::new(), Vec::new());
    for (constant_id, bytes) in constants {
        let (constant_id, offset, size) = (*constant_id, data.len() as u32, bytes.len());
        entries.push(vk::SpecializationMapEntry { constant_id, offset, size });
        data.extend(bytes);
    }
    let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
    let descriptors = [(0, Descriptor::Storage(&buffer.raw))];
    // SAFETY: the module is valid, and has no other resource.
    unsafe { dispatch_raw(get_gpu(), words, &specialization, &descriptors) }
        .expect("Vulkan should run the shader");
}

/// A resource of descriptor set 0.
#[derive(Clone, Copy)]
pub(super) enum Descriptor<'a> {
    Storage(&'a wgpu::Buffer),
    Uniform(&'a wgpu::Buffer),
    Sampler(vk::Sampler),
    /// The sampler is immutable, and the image is in `SHADER_READ_ONLY_OPTIMAL`.
    CombinedImageSampler(vk::ImageView, vk::Sampler),
}

impl Descriptor<'_> {
    fn get_type(self) -> vk::DescriptorType {
        match self {
            Self::Storage(_) => vk::DescriptorType::STORAGE_BUFFER,
            Self::Uniform(_) => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Sampler(_) => vk::DescriptorType::SAMPLER,
            Self::CombinedImageSampler(..) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        }
    }

    fn describe_binding(&self, binding: u32) -> vk::DescriptorSetLayoutBinding<'_> {
        let entry = vk::DescriptorSetLayoutBinding::default()
            .binding(binding)
            .descriptor_type(self.get_type())
            .descriptor_count(1)
            .stage_flags(STAGE);
        match self {
            Self::CombinedImageSampler(_, sampler) => {
                entry.immutable_samplers(std::slice::from_ref(sampler))
            }
            Self::Storage(_) | Self::Uniform(_) | Self::Sampler(_) => entry,
        }
    }

    unsafe fn write(self, device: &ash::Device, set: vk::DescriptorSet, binding: u32) {
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding);
        let write = write.descriptor_type(self.get_type());
        let (buffers, images);
        let write = match self {
            Self::Storage(buffer) | Self::Uniform(buffer) => {
                let buffer = get_raw_buffer(buffer);
                buffers = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
                write.buffer_info(&buffers)
            }
            Self::Sampler(sampler) => {
                images = [vk::DescriptorImageInfo::default().sampler(sampler)];
                write.image_info(&images)
            }
            Self::CombinedImageSampler(image_view, sampler) => {
                let image_layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
                images = [vk::DescriptorImageInfo { sampler, image_view, image_layout }];
                write.image_info(&images)
            }
        };
        // SAFETY: the caller passes live handles.
        unsafe { device.update_descriptor_sets(&[write], &[]) };
    }
}

pub(super) fn get_raw_device(gpu: &Gpu) -> ash::Device {
    // SAFETY: the device is not destroyed through this handle.
    unsafe { gpu.device.as_hal::<Vulkan>() }.expect("the backend is Vulkan").raw_device().clone()
}

pub(super) fn get_raw_buffer(buffer: &wgpu::Buffer) -> vk::Buffer {
    // SAFETY: the buffer is not destroyed through this handle.
    unsafe { buffer.as_hal::<Vulkan>().expect("the backend is Vulkan").raw_handle() }
}

/// Submits the commands of `record` between two full barriers, and waits for them.
pub(super) unsafe fn submit_raw(gpu: &Gpu, record: impl FnOnce(vk::CommandBuffer)) {
    let device = &get_raw_device(gpu);
    // SAFETY: the caller records valid commands, and does not end the command buffer.
    let submission = gpu.submit(|encoder| unsafe {
        encoder.as_hal_mut::<Vulkan, _, _>(|encoder| {
            let command_buffer = encoder.expect("the backend is Vulkan").raw_handle();
            record_full_barrier(device, command_buffer);
            record(command_buffer);
            record_full_barrier(device, command_buffer);
        });
    });
    gpu.wait_for_submission(submission);
}

/// Runs one workgroup of `main`. Each descriptor has its binding number.
pub(super) unsafe fn dispatch_raw(
    gpu: &Gpu,
    words: &[u32],
    specialization: &vk::SpecializationInfo,
    descriptors: &[(u32, Descriptor)],
) -> VkResult<()> {
    let device = &get_raw_device(gpu);
    let bindings: Vec<_> =
        descriptors.iter().map(|(binding, resource)| resource.describe_binding(*binding)).collect();
    // A YCbCr sampler takes `combinedImageSamplerDescriptorCount` descriptors: one for each plane
    // on the drivers that need more than one.
    let sizes: Vec<_> = (bindings.iter())
        .map(|entry| vk::DescriptorPoolSize { ty: entry.descriptor_type, descriptor_count: 3 })
        .collect();
    // SAFETY: the caller passes a valid module and live handles.
    unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let set_layouts = [device.create_descriptor_set_layout(&info, None)?];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
        let layout = device.create_pipeline_layout(&info, None)?;
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        let module = device.create_shader_module(&info, None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(STAGE).module(module);
        let stage = stage.name(c"main").specialization_info(specialization);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        let pipelines = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
        let pipeline = pipelines.map_err(|(_, error)| error)?[0];

        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = device.create_descriptor_pool(&info, None)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
        let sets = device.allocate_descriptor_sets(&info.set_layouts(&set_layouts))?;
        for &(binding, resource) in descriptors {
            resource.write(device, sets[0], binding);
        }

        submit_raw(gpu, |command_buffer| {
            let bind_point = vk::PipelineBindPoint::COMPUTE;
            device.cmd_bind_pipeline(command_buffer, bind_point, pipeline);
            device.cmd_bind_descriptor_sets(command_buffer, bind_point, layout, 0, &sets, &[]);
            device.cmd_dispatch(command_buffer, 1, 1, 1);
        });

        device.destroy_descriptor_pool(pool, None);
        device.destroy_pipeline(pipeline, None);
        device.destroy_shader_module(module, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_descriptor_set_layout(set_layouts[0], None);
    }
    Ok(())
}

/// wgpu does not track raw commands, so it inserts no barriers around them.
unsafe fn record_full_barrier(device: &ash::Device, command_buffer: vk::CommandBuffer) {
    let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
    let barrier = vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access);
    let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
    // SAFETY: the caller passes a command buffer of `device` that is recording.
    unsafe { device.cmd_pipeline_barrier(command_buffer, all, all, flags, &[barrier], &[], &[]) };
}
