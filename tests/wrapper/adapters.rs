//! Which adapters are wrapped.

use pollster::block_on;
use wgslc::wgpu::{get_inner_device, get_statistics, is_active, wrap_instance};

const SOURCE: &str = "@compute @workgroup_size(1) fn main() {}";

fn open_device(instance: &wgpu::Instance) -> (wgpu::Adapter, wgpu::Device) {
    let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, _) = block_on(adapter.request_device(&Default::default())).unwrap();
    (adapter, device)
}

fn create_pipeline(device: &wgpu::Device) -> wgpu::ComputePipeline {
    let source = wgpu::ShaderSource::Wgsl(SOURCE.into());
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

fn create_vulkan_instance() -> wgpu::Instance {
    testkit::validation_layer::enable();
    wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    })
}

#[test]
fn adapter_that_is_not_vulkan_keeps_wgpus_compiler() {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.backend_options.noop = wgpu::NoopBackendOptions::enabled();
    let (adapter, device) = open_device(&wrap_instance(wgpu::Instance::new(descriptor)));
    assert_eq!(adapter.get_info().backend, wgpu::Backend::Noop);
    create_pipeline(&device);
    assert!(!is_active(&device));
    assert_eq!(get_statistics(&device), None);
    assert_eq!(get_inner_device(&device), &device);

    let module = wgslc::Module::parse(SOURCE).unwrap();
    let descriptor =
        wgslc::wgpu::ComputePipelineDescriptor::new(wgslc::wgpu::ShaderStage::new(&module));
    let error = wgslc::wgpu::create_compute_pipeline(&device, &descriptor).unwrap_err();
    assert!(error.to_string().contains("not Vulkan 1.1"), "{error}");
}

#[test]
fn enumerated_adapters_are_wrapped() {
    let instance = wrap_instance(create_vulkan_instance());
    let adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let (device, _) = block_on(adapters[0].request_device(&Default::default())).unwrap();
    assert!(is_active(&device));
}

#[test]
fn wrapping_twice_compiles_once() {
    let (_, device) = open_device(&wrap_instance(wrap_instance(create_vulkan_instance())));
    create_pipeline(&device);
    assert_eq!(get_statistics(&device).unwrap().pipelines, 1);
    assert!(!is_active(get_inner_device(&device)));
}

#[test]
fn device_has_only_the_requested_features() {
    let instance = create_vulkan_instance();
    let (stock_adapter, stock_device) = open_device(&instance);
    let (adapter, device) = open_device(&wrap_instance(instance));
    assert_eq!(adapter.features(), stock_adapter.features() | wgpu::Features::EXTERNAL_TEXTURE);
    assert_eq!(device.features(), stock_device.features());
    assert_eq!(device.limits(), stock_device.limits());
}
