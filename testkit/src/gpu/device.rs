//! The Vulkan device that all tests in a process share.

use std::io::Write;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use super::features::{self, VulkanFeatures};
use crate::{driver, spirv, validation_layer};

/// Sufficient for a software driver under load; a shader that exceeds it is considered hung.
const TIMEOUT: Duration = Duration::from_secs(120);

/// A device with every feature that the compiler can use and the highest limits that its adapter has.
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The enabled features that `wgpu::Features` does not cover.
    pub vulkan_features: VulkanFeatures,
    _loader: libloading::Library,
}

/// Returns the shared device. Panics if none can be opened.
pub fn get_gpu() -> &'static Gpu {
    static GPU: LazyLock<Result<Gpu, String>> =
        LazyLock::new(|| Gpu::new(wgpu::InstanceFlags::empty()));
    GPU.as_ref().unwrap_or_else(|reason| panic!("{reason}\nrun `cargo xtask setup` to install one"))
}

impl Gpu {
    /// Opens a separate device under the validation layer, whose messages abort the process. No
    /// test of the process may have loaded Vulkan before [`validation_layer::enable`].
    pub fn open_with_validation_layer() -> Self {
        validation_layer::enable();
        Self::new(wgpu::InstanceFlags::VALIDATION | wgpu::InstanceFlags::DEBUG)
            .unwrap_or_else(|reason| panic!("{reason}"))
    }

    fn new(flags: wgpu::InstanceFlags) -> Result<Self, String> {
        // The first library to load the C++ runtime determines its version for the whole process,
        // and the installed validator needs a later version than the system's driver.
        if spirv::find_validator().is_ok() {
            spirv::preload();
        }
        let loader = driver::load_vulkan()?;
        let adapter = choose_adapter(flags)?;
        let mut excluded_features = wgpu::Features::MAPPABLE_PRIMARY_BUFFERS;
        if !features::has_cooperative_matrix(&adapter) {
            excluded_features |= wgpu::Features::EXPERIMENTAL_COOPERATIVE_MATRIX;
        }
        let descriptor = wgpu::DeviceDescriptor {
            required_features: (adapter.features() - excluded_features)
                | wgpu::Features::PASSTHROUGH_SHADERS,
            required_limits: adapter.limits(),
            // SAFETY: tests accept that wgpu's mesh shaders and ray tracing may have bugs.
            #[expect(unsafe_code, reason = "wgpu's experimental features are unsafe to enable")]
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        };
        let (device, queue, vulkan_features) = features::open_device(&adapter, &descriptor)
            .map_err(|error| format!("no Vulkan device could be opened: {error}"))?;
        Ok(Self { adapter, device, queue, vulkan_features, _loader: loader })
    }

    /// The device's name and its driver's version, for reports.
    pub fn description(&self) -> String {
        let info = self.adapter.get_info();
        format!("{}, {}", info.name, info.driver_info)
    }

    /// Returns `is_supported`. If it is false, reports `test_name` as skipped.
    pub fn check_support(&self, test_name: &str, is_supported: bool) -> bool {
        if !is_supported {
            // Bypasses the test runner's output capture, so that a passing run reports it too.
            // `.ci/run` compares these lines with `.ci/lavapipe-unsupported.txt`.
            let line = format!("not run on {}: {test_name}\n", self.description());
            std::io::stderr().write_all(line.as_bytes()).expect("standard error should be open");
        }
        is_supported
    }

    /// Returns whether the device supports `features`, and reports a skipped test if not.
    pub fn check_features(&self, features: wgpu::Features) -> bool {
        self.check_support(
            &format!("a test of {features}"),
            self.device.features().contains(features),
        )
    }

    /// Returns options that enable the `wgslc::Device` flag that `field` selects. If the device
    /// lacks the feature, reports `name` as skipped and returns `None`.
    pub fn options_if_supported(
        &self,
        name: &str,
        field: fn(&mut wgslc::Device) -> &mut bool,
    ) -> Option<wgslc::Options> {
        let mut options = wgslc::Options::default();
        *field(&mut options.device) = true;
        self.check_support(
            &format!("`Device::{name}`"),
            *field(&mut { self.vulkan_features.device }),
        )
        .then_some(options)
    }

    /// Submits the commands that `record` encodes.
    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> wgpu::SubmissionIndex {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]).expect("the queue should accept the commands")
    }

    /// Blocks until the device has finished `submission`.
    pub fn wait_for_submission(&self, submission: wgpu::SubmissionIndex) {
        let poll_type =
            wgpu::PollType::Wait { submission_index: Some(submission), timeout: Some(TIMEOUT) };
        self.device.poll(poll_type).expect("the device should finish its work");
    }

    /// Returns the `size` bytes that `copy` writes to the staging buffer passed to it.
    pub(super) fn download(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Vec<u8> {
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let submission = self.submit(|encoder| copy(encoder, &staging));
        // Another thread's poll may be the one that runs the callback.
        let (sender, receiver) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        self.wait_for_submission(submission);
        let mapped =
            receiver.recv_timeout(TIMEOUT).expect("the map callback should run before the timeout");
        mapped.expect("the staging buffer should map");
        staging.get_mapped_range(..).expect("the staging buffer is mapped").to_vec()
    }
}

fn choose_adapter(flags: wgpu::InstanceFlags) -> Result<wgpu::Adapter, String> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        flags: flags.with_env(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN));
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    let requested_name = driver::get_requested_device().unwrap_or_default();
    match names.iter().position(|name| name.to_lowercase().contains(&requested_name)) {
        Some(index) => Ok(adapters[index].clone()),
        None => Err(format!(
            "no Vulkan device's name contains {requested_name:?}; the devices are {names:?}"
        )),
    }
}
