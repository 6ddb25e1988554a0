//! Opens a device with or without the wrapper. Nothing else differs between the two.

use std::time::Duration;

use anyhow::{Context, Result};

/// Sufficient for a software driver under load; work that exceeds it is considered hung.
const TIMEOUT: Duration = Duration::from_secs(300);

/// The shader compiler of a device.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Compiler {
    /// wgpu as it is published, with naga.
    Stock,
    Wgslc,
}

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the adapter that `WGSLC_GPU` names, or else the first, with the descriptor that
    /// `describe_device` returns. The caller must have loaded Vulkan through `testkit`.
    pub fn open(
        compiler: Compiler,
        flags: wgpu::InstanceFlags,
        describe_device: impl FnOnce(&wgpu::Adapter) -> wgpu::DeviceDescriptor<'static>,
    ) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            flags,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let instance = match compiler {
            Compiler::Stock => instance,
            Compiler::Wgslc => wgslc::wgpu::wrap_instance(instance),
        };
        let requested_name = testkit::driver::get_requested_device().unwrap_or_default();
        let adapter = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::VULKAN))
            .into_iter()
            .find(|adapter| adapter.get_info().name.to_lowercase().contains(&requested_name))
            .with_context(|| format!("no Vulkan device's name contains {requested_name:?}"))?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&describe_device(&adapter)))?;
        let is_wrapped = wgslc::wgpu::get_statistics(&device).is_some();
        anyhow::ensure!(
            is_wrapped == (compiler == Compiler::Wgslc),
            "the device does not use the requested compiler, {compiler:?}"
        );
        Ok(Self { device, queue })
    }

    /// Creates a 2D texture that can also be copied from, and returns its default view.
    pub fn create_target(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("target"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    /// Returns the commands of one render pass that clears `target` to black and runs `record`.
    pub fn encode_render_pass(
        &self,
        target: &wgpu::TextureView,
        record: impl FnOnce(&mut wgpu::RenderPass<'static>),
    ) -> wgpu::CommandBuffer {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let attachment = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                store: wgpu::StoreOp::Store,
            },
        };
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        record(&mut encoder.begin_render_pass(&descriptor).forget_lifetime());
        encoder.finish()
    }

    /// Blocks until the device has finished all submitted work.
    pub fn wait_until_idle(&self) -> Result<()> {
        self.device
            .poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(TIMEOUT) })?;
        Ok(())
    }
}
