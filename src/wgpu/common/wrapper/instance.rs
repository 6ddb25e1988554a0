//! The wrapped instance and its surfaces.

use super::adapter::{unwrap_adapter, wrap_adapter};
use super::device::unwrap_device;
use super::handles::{CurrentTexture, get_surface_handle};
use super::wgpu;
use std::pin::Pin;
use wgpu::custom::*;

#[derive(Debug)]
pub(super) struct Instance {
    pub inner: wgpu::Instance,
}

impl InstanceInterface for Instance {
    fn new(descriptor: wgpu::InstanceDescriptor) -> Self {
        Self { inner: wgpu::Instance::new(descriptor) }
    }

    #[expect(unsafe_code, reason = "the trait's method is unsafe")]
    unsafe fn create_surface(
        &self,
        target: wgpu::SurfaceTargetUnsafe,
    ) -> Result<DispatchSurface, wgpu::CreateSurfaceError> {
        // SAFETY: the caller keeps `target` valid for as long as the result, which owns `surface`.
        let surface = unsafe { self.inner.create_surface_unsafe(target) }?;
        Ok(DispatchSurface::custom(Surface { inner: get_surface_handle(&surface), surface }))
    }

    fn request_adapter(
        &self,
        options: &wgpu::RequestAdapterOptions,
    ) -> Pin<Box<dyn RequestAdapterFuture>> {
        let compatible_surface = options.compatible_surface.map(|surface| {
            surface.as_custom::<Surface>().map_or(surface, |wrapper| &wrapper.surface)
        });
        let options = wgpu::RequestAdapterOptions { compatible_surface, ..options.clone() };
        let request = self.inner.request_adapter(&options);
        Box::pin(async move { Ok(wrap_adapter(&request.await?)) })
    }

    fn enumerate_adapters(&self, backends: wgpu::Backends) -> Pin<Box<dyn EnumerateAdapterFuture>> {
        let request = self.inner.enumerate_adapters(backends);
        Box::pin(async move { request.await.iter().map(wrap_adapter).collect() })
    }

    fn poll_all_devices(&self, force_wait: bool) -> bool {
        self.inner.poll_all(force_wait)
    }

    forward! {
        fn wgsl_language_features(&self) -> wgpu::WgslLanguageFeatures;
    }
}

/// Wrapped only because its methods take adapters and devices.
#[derive(Debug)]
struct Surface {
    inner: DispatchSurface,
    /// The public object of `inner`.
    surface: wgpu::Surface<'static>,
}

pub(super) fn unwrap_surface(surface: &DispatchSurface) -> &DispatchSurface {
    surface.as_custom::<Surface>().map_or(surface, |wrapper| &wrapper.inner)
}

impl SurfaceInterface for Surface {
    fn get_capabilities(&self, adapter: &DispatchAdapter) -> wgpu::SurfaceCapabilities {
        self.inner.get_capabilities(unwrap_adapter(adapter))
    }

    fn display_hdr_info(&self, adapter: &DispatchAdapter) -> wgpu::DisplayHdrInfo {
        self.inner.display_hdr_info(unwrap_adapter(adapter))
    }

    fn configure(&self, device: &DispatchDevice, config: &wgpu::SurfaceConfiguration) {
        self.inner.configure(unwrap_device(device), config);
    }

    since_31! { forward! {
        fn get_current_texture(&self, descriptor: Option<wgpu::TextureDescriptor<'static>>)
            -> CurrentTexture;
    }}
    before_31! { forward! {
        fn get_current_texture(&self) -> CurrentTexture;
    }}
}
