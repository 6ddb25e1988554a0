//! Determines which of the features that the compiler can use are enabled on a Vulkan device.

use crate::reflection::{MatrixComponent, MatrixConfiguration};
use crate::validation::MatrixSupport;
use crate::{Driver, Error, Options, Output, Reflection, Workarounds};
use ash::{ext, khr, vk};
use std::ffi::CStr;

/// What wgpu-hal has enabled on a device, beyond what `wgpu::Features` describes.
#[derive(Debug)]
pub(super) struct VulkanFeatures {
    device: crate::Device,
    workarounds: Workarounds,
    pub matrices: MatrixSupport,
    /// The SPIR-V capabilities that the compiler can emit and the device lacks.
    missing_capabilities: Vec<&'static str>,
}

impl VulkanFeatures {
    /// Returns `options` with the device's features and its driver's workarounds.
    pub fn configure_options(&self, options: Options) -> Options {
        Options { device: self.device, workarounds: self.workarounds, ..options }
    }

    /// `output` has one entry point.
    pub fn check_capabilities(&self, output: &Output) -> Result<(), Error> {
        let Reflection { capabilities, entry_points, .. } = &*output.reflection;
        self.matrices.validate_entry_point(&entry_points[0])?;
        // VUID-VkShaderModuleCreateInfo-pCode-08740
        match capabilities.iter().find(|name| self.missing_capabilities.contains(&name.as_str())) {
            Some(capability) => Err(Error::from_message(format!(
                "`{}` needs the SPIR-V capability {capability}, which the device lacks",
                entry_points[0].name
            ))),
            None => Ok(()),
        }
    }
}

/// The raw handles of a device that wgpu-hal opened.
pub(super) struct RawDevice<'a> {
    pub entry: &'a ash::Entry,
    pub instance: &'a ash::Instance,
    pub instance_version: u32,
    pub physical_device: vk::PhysicalDevice,
    pub extensions: &'a [&'static CStr],
}

impl RawDevice<'_> {
    /// Returns the enabled features, or `None` below Vulkan 1.1, which SPIR-V 1.3 requires.
    ///
    /// wgpu-hal enables each of these if the device supports it and the API version or an enabled
    /// extension defines it (`PhysicalDeviceFeatures::from_extensions_and_requested_features`).
    #[expect(unsafe_code, reason = "wgpu does not expose these features")]
    pub fn query_features(&self, has_f16: bool) -> Option<VulkanFeatures> {
        // SAFETY: `physical_device` belongs to `instance`.
        let properties =
            unsafe { self.instance.get_physical_device_properties(self.physical_device) };
        let version = properties.api_version.min(self.instance_version);
        if version < vk::API_VERSION_1_1 {
            return None;
        }
        let has_extension = |name| self.extensions.contains(&name);
        let is_defined = |name| version >= vk::API_VERSION_1_3 || has_extension(name);

        let mut storage = vk::PhysicalDevice16BitStorageFeatures::default();
        let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
        let mut zeroing = vk::PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures::default();
        let mut dot_product = vk::PhysicalDeviceShaderIntegerDotProductFeatures::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut storage);
        if has_extension(ext::robustness2::NAME) {
            features = features.push_next(&mut robustness);
        }
        if is_defined(khr::zero_initialize_workgroup_memory::NAME) {
            features = features.push_next(&mut zeroing);
        }
        if is_defined(khr::shader_integer_dot_product::NAME) {
            features = features.push_next(&mut dot_product);
        }
        // SAFETY: the function is core in Vulkan 1.1, and the device defines each structure.
        unsafe { self.instance.get_physical_device_features2(self.physical_device, &mut features) };

        // wgpu-hal never enables the features of these.
        let mut missing_capabilities =
            vec!["CullDistance", "RuntimeDescriptorArray", "StoragePushConstant16"];
        if features.features.sample_rate_shading == vk::FALSE {
            missing_capabilities.push("SampleRateShading");
        }
        if features.features.image_cube_array == vk::FALSE {
            missing_capabilities.push("SampledCubeArray");
        }
        let device = crate::Device {
            robust_buffer_access: robustness.robust_buffer_access2 == vk::TRUE,
            robust_image_access: robustness.robust_image_access2 == vk::TRUE,
            zero_workgroup_memory: zeroing.shader_zero_initialize_workgroup_memory == vk::TRUE,
            integer_dot_product: dot_product.shader_integer_dot_product == vk::TRUE,
            f16_io: has_f16 && storage.storage_input_output16 == vk::TRUE,
            ..crate::Device::default()
        };
        // wgpu enables the extension only with its feature. The shaders need SPIR-V 1.6.
        let has_matrices =
            version >= vk::API_VERSION_1_3 && has_extension(khr::cooperative_matrix::NAME);
        let matrices =
            if has_matrices { self.query_matrix_support() } else { MatrixSupport::default() };
        let workarounds = Workarounds::for_driver(Driver {
            vendor_id: properties.vendor_id,
            device_id: properties.device_id,
            driver_id: self.query_driver_id(version),
            driver_version: properties.driver_version,
            ..Driver::default()
        });
        let device = workarounds.restrict_device(device);
        Some(VulkanFeatures { device, workarounds, matrices, missing_capabilities })
    }

    /// Returns 0 if the device does not report its driver. `version` is at least Vulkan 1.1.
    #[expect(unsafe_code, reason = "wgpu does not expose `driverID`")]
    fn query_driver_id(&self, version: u32) -> u32 {
        // The extension need only be supported, and not enabled.
        let supports_extension = || {
            // SAFETY: `physical_device` belongs to `instance`.
            let supported = unsafe {
                self.instance.enumerate_device_extension_properties(self.physical_device)
            };
            let mut names = supported.iter().flatten().map(|entry| entry.extension_name_as_c_str());
            names.any(|name| name == Ok(khr::driver_properties::NAME))
        };
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        if version >= vk::API_VERSION_1_2 || supports_extension() {
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            // SAFETY: the function is core in Vulkan 1.1, and the device defines the structure.
            unsafe {
                self.instance
                    .get_physical_device_properties2(self.physical_device, &mut properties);
            }
        }
        driver.driver_id.as_raw() as u32
    }

    /// The device must have Vulkan 1.3 and `VK_KHR_cooperative_matrix`.
    #[expect(unsafe_code, reason = "wgpu omits 8-bit components and some sizes")]
    fn query_matrix_support(&self) -> MatrixSupport {
        let mut subgroups = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
        let extension = khr::cooperative_matrix::Instance::new(self.entry, self.instance);
        // SAFETY: the device defines the structure and supports the extension.
        let supported = unsafe {
            self.instance.get_physical_device_properties2(self.physical_device, &mut properties);
            extension.get_physical_device_cooperative_matrix_properties(self.physical_device)
        };
        let configurations = supported.iter().flatten().filter_map(import_configuration);
        MatrixSupport::new(configurations.collect(), subgroups.max_subgroup_size)
    }
}

/// Returns `None` for a multiplication that no dialect can express.
fn import_configuration(
    properties: &vk::CooperativeMatrixPropertiesKHR,
) -> Option<MatrixConfiguration> {
    let is_expressible = properties.scope == vk::ScopeKHR::SUBGROUP
        && properties.saturating_accumulation == vk::FALSE
        && (properties.a_type, properties.c_type) == (properties.b_type, properties.result_type);
    is_expressible.then_some(MatrixConfiguration::new(
        import_component(properties.a_type)?,
        import_component(properties.c_type)?,
        [properties.m_size, properties.n_size, properties.k_size],
    ))
}

fn import_component(ty: vk::ComponentTypeKHR) -> Option<MatrixComponent> {
    Some(match ty {
        vk::ComponentTypeKHR::FLOAT32 => MatrixComponent::F32,
        vk::ComponentTypeKHR::FLOAT16 => MatrixComponent::F16,
        vk::ComponentTypeKHR::UINT32 => MatrixComponent::U32,
        vk::ComponentTypeKHR::SINT32 => MatrixComponent::I32,
        vk::ComponentTypeKHR::UINT8 => MatrixComponent::U8,
        vk::ComponentTypeKHR::SINT8 => MatrixComponent::I8,
        _ => return None,
    })
}
