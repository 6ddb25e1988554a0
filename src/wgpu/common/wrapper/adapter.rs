//! The wrapped adapter.

use super::super::features::DYNAMIC_STORAGE_BUFFER_INDEXING;
use super::super::hal::is_vulkan_1_1;
use super::context::Context;
use super::device::Device;
use super::handles::{get_adapter_handle, get_device};
use super::instance::unwrap_surface;
use super::wgpu::{self, Features};
use std::pin::Pin;
use std::sync::Arc;
use wgpu::custom::*;

/// The features that the wrapper implements itself.
const EMULATED_FEATURES: Features = Features::EXTERNAL_TEXTURE;

#[derive(Debug)]
struct Adapter {
    inner: DispatchAdapter,
}

/// An adapter that cannot take SPIR-V 1.3 is not wrapped, so neither is anything created from it.
pub(super) fn wrap_adapter(adapter: &wgpu::Adapter) -> DispatchAdapter {
    let inner = get_adapter_handle(adapter);
    if is_vulkan_1_1(adapter) && adapter.features().contains(Features::PASSTHROUGH_SHADERS) {
        DispatchAdapter::custom(Adapter { inner })
    } else {
        inner
    }
}

pub(super) fn unwrap_adapter(adapter: &DispatchAdapter) -> &DispatchAdapter {
    adapter.as_custom::<Adapter>().map_or(adapter, |wrapper| &wrapper.inner)
}

impl AdapterInterface for Adapter {
    fn request_device(
        &self,
        descriptor: &wgpu::DeviceDescriptor,
    ) -> Pin<Box<dyn RequestDeviceFuture>> {
        let requested = descriptor.required_features;
        let mut hidden = Features::PASSTHROUGH_SHADERS;
        if requested.contains(Features::BUFFER_BINDING_ARRAY) {
            hidden |= DYNAMIC_STORAGE_BUFFER_INDEXING & self.inner.features();
        }
        let request = self.inner.request_device(&wgpu::DeviceDescriptor {
            required_features: (requested - EMULATED_FEATURES) | hidden,
            ..descriptor.clone()
        });
        let adapter_limits = self.inner.limits();
        Box::pin(async move {
            let (inner, queue) = request.await?;
            let device = get_device(inner.clone(), queue.clone()).await;
            // wgpu-core can enable features that were not requested.
            let features = (device.features() - hidden) | requested;
            let context = Arc::new(Context::new(device, inner.clone(), features, &adapter_limits));
            Ok((DispatchDevice::custom(Device { inner, context }), queue))
        })
    }

    fn is_surface_supported(&self, surface: &DispatchSurface) -> bool {
        self.inner.is_surface_supported(unwrap_surface(surface))
    }

    fn features(&self) -> Features {
        self.inner.features() | EMULATED_FEATURES
    }

    forward! {
        fn limits(&self) -> wgpu::Limits;
        fn downlevel_capabilities(&self) -> wgpu::DownlevelCapabilities;
        fn get_info(&self) -> wgpu::AdapterInfo;
        fn get_texture_format_features(&self, format: wgpu::TextureFormat)
            -> wgpu::TextureFormatFeatures;
        fn get_presentation_timestamp(&self) -> wgpu::PresentationTimestamp;
        fn cooperative_matrix_properties(&self) -> Vec<wgpu::CooperativeMatrixProperties>;
    }
    since_31! { forward! {
        fn ray_tracing_invocation_reorder_mode(&self) -> wgpu::RayTracingInvocationReorderMode;
    }}
}
