//! Converts between wgpu's public objects and the `Dispatch*` handles inside them.
//!
//! A back end receives and returns handles, and forwarding needs those of wgpu-core. wgpu has no
//! accessor for them, but it passes an object's handle to any custom back end that the object is
//! used with. A `Probe` is a back end that only records such handles, or returns given ones.

use super::wgpu;
use std::future::ready;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use wgpu::custom::*;
use wgpu::rwh::{RawWindowHandle, WebWindowHandle};

#[derive(Debug, Default)]
struct Handles {
    adapter: OnceLock<DispatchAdapter>,
    surface: OnceLock<DispatchSurface>,
    device: Option<(DispatchDevice, DispatchQueue)>,
}

#[derive(Clone, Debug, Default)]
struct Probe(Arc<Handles>);

pub(super) fn get_adapter_handle(adapter: &wgpu::Adapter) -> DispatchAdapter {
    let probe = Probe::default();
    let raw_window_handle = RawWindowHandle::Web(WebWindowHandle::new(1));
    let target =
        wgpu::SurfaceTargetUnsafe::RawHandle { raw_display_handle: None, raw_window_handle };
    // SAFETY: a probe ignores the target.
    #[expect(unsafe_code, reason = "a surface without a window can only be created unsafely")]
    let surface =
        unsafe { wgpu::Instance::from_custom(probe.clone()).create_surface_unsafe(target) };
    surface.expect("a probe returns a surface").get_capabilities(adapter);
    probe.0.adapter.get().expect("wgpu passes the adapter's handle").clone()
}

pub(super) fn get_surface_handle(surface: &wgpu::Surface) -> DispatchSurface {
    let probe = Probe::default();
    wgpu::Adapter::from_custom(probe.clone()).is_surface_supported(surface);
    probe.0.surface.get().expect("wgpu passes the surface's handle").clone()
}

/// Returns the public object of `device`.
pub(super) async fn get_device(device: DispatchDevice, queue: DispatchQueue) -> wgpu::Device {
    let probe = Probe(Arc::new(Handles { device: Some((device, queue)), ..Handles::default() }));
    let result = wgpu::Adapter::from_custom(probe).request_device(&Default::default()).await;
    result.expect("a probe returns its device").0
}

impl InstanceInterface for Probe {
    fn new(_: wgpu::InstanceDescriptor) -> Self {
        Self::default()
    }

    #[expect(unsafe_code, reason = "the trait's method is unsafe")]
    unsafe fn create_surface(
        &self,
        _: wgpu::SurfaceTargetUnsafe,
    ) -> Result<DispatchSurface, wgpu::CreateSurfaceError> {
        Ok(DispatchSurface::custom(self.clone()))
    }

    never_called! {
        fn request_adapter(&self, &wgpu::RequestAdapterOptions) -> Pin<Box<dyn RequestAdapterFuture>>;
        fn enumerate_adapters(&self, wgpu::Backends) -> Pin<Box<dyn EnumerateAdapterFuture>>;
        fn poll_all_devices(&self, bool) -> bool;
        fn wgsl_language_features(&self) -> wgpu::WgslLanguageFeatures;
    }
}

impl SurfaceInterface for Probe {
    fn get_capabilities(&self, adapter: &DispatchAdapter) -> wgpu::SurfaceCapabilities {
        self.0.adapter.get_or_init(|| adapter.clone());
        wgpu::SurfaceCapabilities::default()
    }

    never_called! {
        fn configure(&self, &DispatchDevice, &wgpu::SurfaceConfiguration);
    }
    since_31! { never_called! {
        fn get_current_texture(&self, Option<wgpu::TextureDescriptor<'static>>) -> CurrentTexture;
    }}
    before_31! { never_called! {
        fn get_current_texture(&self) -> CurrentTexture;
    }}
}

/// The result of `SurfaceInterface::get_current_texture`.
pub(super) type CurrentTexture =
    (Option<DispatchTexture>, wgpu::SurfaceStatus, DispatchSurfaceOutputDetail);

impl AdapterInterface for Probe {
    fn request_device(&self, _: &wgpu::DeviceDescriptor) -> Pin<Box<dyn RequestDeviceFuture>> {
        Box::pin(ready(Ok(self.0.device.clone().expect("`get_device` sets the handles"))))
    }

    fn is_surface_supported(&self, surface: &DispatchSurface) -> bool {
        self.0.surface.get_or_init(|| surface.clone());
        false
    }

    never_called! {
        fn features(&self) -> wgpu::Features;
        fn limits(&self) -> wgpu::Limits;
        fn downlevel_capabilities(&self) -> wgpu::DownlevelCapabilities;
        fn get_info(&self) -> wgpu::AdapterInfo;
        fn get_texture_format_features(&self, wgpu::TextureFormat) -> wgpu::TextureFormatFeatures;
        fn get_presentation_timestamp(&self) -> wgpu::PresentationTimestamp;
        fn cooperative_matrix_properties(&self) -> Vec<wgpu::CooperativeMatrixProperties>;
    }
    since_31! { never_called! {
        fn ray_tracing_invocation_reorder_mode(&self) -> wgpu::RayTracingInvocationReorderMode;
    }}
}
