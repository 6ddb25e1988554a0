//! Reads the Vulkan handles of wgpu's objects, on the platforms where it has a Vulkan back end.

pub(super) use platform::{is_vulkan_1_1, query_vulkan_features};

// These are the platforms of `cfg(vulkan)` in wgpu's `build.rs`, apart from Apple's opt-in.
#[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd"))]
#[expect(unsafe_code, reason = "`as_hal` is unsafe")]
mod platform {
    use super::super::wgpu::{self, hal::api::Vulkan};
    use crate::wgpu::vulkan::{RawDevice, VulkanFeatures};

    pub fn is_vulkan_1_1(adapter: &wgpu::Adapter) -> bool {
        // SAFETY: the handle is only read.
        unsafe { adapter.as_hal::<Vulkan>() }.is_some_and(|raw| {
            let version = raw.physical_device_capabilities().properties().api_version;
            version.min(raw.shared_instance().instance_api_version()) >= ash::vk::API_VERSION_1_1
        })
    }

    pub fn query_vulkan_features(device: &wgpu::Device) -> Option<VulkanFeatures> {
        // SAFETY: the handle is only read.
        let raw = unsafe { crate::wgpu::get_inner_device(device).as_hal::<Vulkan>() }?;
        let handles = RawDevice {
            entry: raw.shared_instance().entry(),
            instance: raw.shared_instance().raw_instance(),
            instance_version: raw.shared_instance().instance_api_version(),
            physical_device: raw.raw_physical_device(),
            extensions: raw.enabled_device_extensions(),
        };
        handles.query_features(device.features().contains(wgpu::Features::SHADER_F16))
    }
}

#[cfg(not(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd")))]
mod platform {
    use super::super::wgpu;
    use crate::wgpu::vulkan::VulkanFeatures;

    pub fn is_vulkan_1_1(_: &wgpu::Adapter) -> bool {
        false
    }

    pub fn query_vulkan_features(_: &wgpu::Device) -> Option<VulkanFeatures> {
        None
    }
}
