//! Opens a device with the Vulkan features that the compiler can use and wgpu does not expose.
#![expect(unsafe_code, reason = "calls Vulkan through wgpu-hal")]

use std::error::Error;

use ash::khr::{shader_maximal_reconvergence, shader_subgroup_uniform_control_flow};
use ash::vk;
use wgpu::hal::vulkan::{self, CreateDeviceCallbackArgs};
use wgslc::SpirvVersion;

/// wgpu enables `vulkanMemoryModel` only with this feature.
const MEMORY_MODEL_FEATURE: wgpu::Features = wgpu::Features::EXPERIMENTAL_COOPERATIVE_MATRIX;

/// The features enabled on a device. Features of Vulkan 1.2 and 1.3 are reported only on a 1.3
/// device, where they are mandatory.
#[derive(Clone, Copy, Debug)]
pub struct VulkanFeatures {
    pub device: wgslc::Device,
    pub max_spirv_version: SpirvVersion,
    pub sampler_ycbcr_conversion: bool,
}

pub(super) fn open_device(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor,
) -> Result<(wgpu::Device, wgpu::Queue, VulkanFeatures), Box<dyn Error>> {
    // SAFETY: the adapter is not destroyed through this handle.
    let raw = unsafe { adapter.as_hal::<vulkan::Api>() }.ok_or("not a Vulkan adapter")?;
    let vulkan_features = VulkanFeatures::query(&raw, descriptor.required_features);

    let mut demote = vk::PhysicalDeviceShaderDemoteToHelperInvocationFeatures::default()
        .shader_demote_to_helper_invocation(true);
    let mut layout = vk::PhysicalDeviceUniformBufferStandardLayoutFeatures::default()
        .uniform_buffer_standard_layout(true);
    let mut ycbcr = vk::PhysicalDeviceSamplerYcbcrConversionFeatures::default()
        .sampler_ycbcr_conversion(vulkan_features.sampler_ycbcr_conversion);
    let mut reconvergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default()
        .shader_maximal_reconvergence(true);
    let mut control_flow = vk::PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR::default()
        .shader_subgroup_uniform_control_flow(true);
    // wgpu enables the other features itself.
    let enable: Box<vulkan::CreateDeviceCallback> =
        Box::new(|CreateDeviceCallbackArgs { create_info: info, extensions, .. }| {
            if vulkan_features.device.maximal_reconvergence {
                extensions.push(shader_maximal_reconvergence::NAME);
                *info = info.push_next(&mut reconvergence);
            }
            if vulkan_features.device.subgroup_uniform_control_flow {
                extensions.push(shader_subgroup_uniform_control_flow::NAME);
                *info = info.push_next(&mut control_flow);
            }
            *info = info.push_next(&mut ycbcr);
            if vulkan_features.max_spirv_version == SpirvVersion::V1_6 {
                *info = info.push_next(&mut demote).push_next(&mut layout);
            }
        });
    let wgpu::DeviceDescriptor { required_features, required_limits, memory_hints, .. } =
        descriptor;
    // SAFETY: only features that the device has are added, and the device is this adapter's.
    let (device, queue) = unsafe {
        let open =
            raw.open_with_callback(*required_features, required_limits, memory_hints, Some(enable));
        adapter.create_device_from_hal(open?, descriptor)?
    };
    Ok((device, queue, vulkan_features))
}

/// wgpu offers its feature if the driver lists any matrix configuration. With 128-bit vectors,
/// lavapipe lists some but refuses `cooperativeMatrix`.
pub(super) fn has_cooperative_matrix(adapter: &wgpu::Adapter) -> bool {
    if !adapter.features().contains(wgpu::Features::EXPERIMENTAL_COOPERATIVE_MATRIX) {
        return false;
    }
    // SAFETY: the adapter is not destroyed through this handle.
    let Some(raw) = (unsafe { adapter.as_hal::<vulkan::Api>() }) else { return false };
    let mut matrix = vk::PhysicalDeviceCooperativeMatrixFeaturesKHR::default();
    let mut query = vk::PhysicalDeviceFeatures2::default().push_next(&mut matrix);
    let instance = raw.shared_instance().raw_instance();
    // SAFETY: the device is this instance's, and has the extension of the chained structure.
    unsafe { instance.get_physical_device_features2(raw.raw_physical_device(), &mut query) };
    matrix.cooperative_matrix == vk::TRUE
}

impl VulkanFeatures {
    fn query(adapter: &vulkan::Adapter, features: wgpu::Features) -> Self {
        let (instance, capabilities) =
            (adapter.shared_instance(), adapter.physical_device_capabilities());
        let version = capabilities.properties().api_version.min(instance.instance_api_version());
        let is_1_3 = version >= vk::API_VERSION_1_3;

        let mut storage_16bit = vk::PhysicalDevice16BitStorageFeatures::default();
        let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
        let mut ycbcr = vk::PhysicalDeviceSamplerYcbcrConversionFeatures::default();
        let mut query = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut storage_16bit)
            .push_next(&mut ycbcr);
        if capabilities.supports_extension(ash::ext::robustness2::NAME) {
            query = query.push_next(&mut robustness);
        }
        let device = adapter.raw_physical_device();
        // SAFETY: the device belongs to the instance, and supports each structure in the chain.
        unsafe { instance.raw_instance().get_physical_device_features2(device, &mut query) };

        Self {
            device: wgslc::Device {
                robust_buffer_access: robustness.robust_buffer_access2 == vk::TRUE,
                robust_image_access: robustness.robust_image_access2 == vk::TRUE,
                demote_to_helper: is_1_3,
                zero_workgroup_memory: is_1_3,
                integer_dot_product: is_1_3,
                f16_io: storage_16bit.storage_input_output16 == vk::TRUE
                    && features.contains(wgpu::Features::SHADER_F16),
                standard_uniform_layout: is_1_3,
                vulkan_memory_model: is_1_3 && features.contains(MEMORY_MODEL_FEATURE),
                // Each extension requires its feature.
                maximal_reconvergence: capabilities
                    .supports_extension(shader_maximal_reconvergence::NAME),
                subgroup_uniform_control_flow: capabilities
                    .supports_extension(shader_subgroup_uniform_control_flow::NAME),
            },
            max_spirv_version: match vk::api_version_minor(version) {
                ..=1 => SpirvVersion::V1_3,
                2 => SpirvVersion::V1_5,
                _ => SpirvVersion::V1_6,
            },
            sampler_ycbcr_conversion: ycbcr.sampler_ycbcr_conversion == vk::TRUE,
        }
    }
}
