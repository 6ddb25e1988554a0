//! The other tests rely on Vulkan's validation layer. These show that it is loaded and fails a test.

use std::process::Command;

use integration::{Compiler, Gpu};
use testkit::validation_layer;

use crate::compare::INSTANCE_FLAGS;

/// "A capability was declared, but its requirements are not satisfied."
const EXPECTED_VUID: &str = "VUID-VkShaderModuleCreateInfo-pCode-08740";

/// Creates a valid module with a capability that the device has not enabled.
fn violate_vulkan_rule(compiler: Compiler) {
    let required_features = wgpu::Features::PASSTHROUGH_SHADERS;
    let describe_device =
        |_: &_| wgpu::DeviceDescriptor { required_features, ..Default::default() };
    let gpu = Gpu::open(compiler, INSTANCE_FLAGS, describe_device).unwrap();
    let source = "enable f16;
        @group(0) @binding(0) var<storage, read_write> value: f32;
        @compute @workgroup_size(1) fn main() { value = f32(sin(f16(value))); }";
    let words = wgslc::compile(source, &Default::default()).unwrap().words;
    let descriptor =
        wgpu::ShaderModuleDescriptorPassthrough { spirv: Some(words.into()), ..Default::default() };
    // SAFETY: the module is valid SPIR-V, and no pipeline uses it.
    _ = unsafe { gpu.device.create_shader_module_passthrough(descriptor) };
}

#[test]
fn layer_reports_a_violation() {
    if validation_layer::enable() {
        for compiler in [Compiler::Stock, Compiler::Wgslc] {
            let ((), messages) =
                validation_layer::capture_messages(|| violate_vulkan_rule(compiler));
            assert!(messages.iter().any(|message| message.contains(EXPECTED_VUID)), "{messages:?}");
        }
    }
}

#[test]
fn uncaptured_message_fails_the_process() {
    const CHILD_VARIABLE: &str = "WGSLC_VIOLATE_VULKAN_RULE";
    if !validation_layer::enable() {
        return;
    }
    if std::env::var_os(CHILD_VARIABLE).is_some() {
        return violate_vulkan_rule(Compiler::Wgslc);
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "layer::uncaptured_message_fails_the_process"])
        .env(CHILD_VARIABLE, "1")
        .current_dir(env!("CARGO_TARGET_TMPDIR"))
        .output()
        .unwrap();
    assert!(!output.status.success(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains(EXPECTED_VUID), "{output:?}");
}
