//! Where the errors of a wrapped device arrive. `invalid` covers which calls are errors.

use super::gpu::{Gpu, describe_compute};
use super::wgpu::{self, CompilationMessageType, ErrorFilter, Features};
use pollster::block_on;
use std::error::Error;
use std::sync::{Arc, mpsc};

const INVALID: &str = "\n/* é😀 */ fn main() { let x = missing; }";

fn create_invalid_buffer(gpu: &Gpu) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::empty();
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage,
        mapped_at_creation: false,
    })
}

#[test]
fn shader_error_has_the_diagnostics_and_the_source_line() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let scope = gpu.device.push_error_scope(ErrorFilter::Validation);
    let module = gpu.create_module(INVALID);
    let error = block_on(scope.pop()).unwrap();
    let text = error.to_string();
    assert!(text.contains("test.wgsl:2:") && text.contains("let x = missing;"), "{text}");
    let source = error.source().unwrap().downcast_ref::<wgslc::Error>().unwrap();
    assert_eq!(source.kind(), wgslc::ErrorKind::ShaderCreation);

    let [message] = &block_on(module.get_compilation_info()).messages[..] else { panic!() };
    assert_eq!(message.message_type, CompilationMessageType::Error);
    let offset = INVALID.find("missing").unwrap() as u32;
    let expected =
        wgpu::SourceLocation { line_number: 2, line_position: offset, offset, length: 7 };
    assert_eq!(message.location, Some(expected));

    gpu.assert_error("invalid", || gpu.device.create_compute_pipeline(&describe_compute(&module)));
    assert_eq!(gpu.count_pipelines(), [0, 0]);
}

#[test]
fn warning_is_only_in_the_compilation_info() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let module = gpu.create_module("diagnostic(off, no_such_rule);");
    let [message] = &block_on(module.get_compilation_info()).messages[..] else { panic!() };
    assert_eq!(message.message_type, CompilationMessageType::Warning);
    assert!(message.message.contains("no_such_rule"), "{}", message.message);
}

#[test]
fn pipeline_error_shows_the_source_and_invalidates_the_pipeline() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let module =
        gpu.create_module("override size: u32; @compute @workgroup_size(size) fn main() {}");
    let mut pipeline = None;
    let create = || pipeline = Some(gpu.device.create_compute_pipeline(&describe_compute(&module)));
    let message = gpu.catch_error(create).unwrap();
    assert!(
        message.contains("test pipeline") && message.contains("override size: u32;"),
        "{message}"
    );
    gpu.assert_error("invalid", || {
        gpu.submit(|encoder| {
            encoder.begin_compute_pass(&Default::default()).set_pipeline(&pipeline.unwrap())
        });
    });
}

#[test]
fn innermost_matching_scope_keeps_the_first_error() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let outer = gpu.device.push_error_scope(ErrorFilter::Validation);
    let matching = gpu.device.push_error_scope(ErrorFilter::Validation);
    let other = gpu.device.push_error_scope(ErrorFilter::OutOfMemory);
    create_invalid_buffer(&gpu);
    gpu.create_module(INVALID);
    assert!(block_on(other.pop()).is_none());
    assert!(block_on(matching.pop()).unwrap().to_string().contains("create_buffer"));
    assert!(block_on(outer.pop()).is_none());
}

#[test]
fn handler_receives_each_error_of_a_thread_without_a_scope_once() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let (sender, receiver) = mpsc::channel();
    gpu.device.on_uncaptured_error(Arc::new(move |error| sender.send(error.to_string()).unwrap()));
    let scope = gpu.device.push_error_scope(ErrorFilter::Validation);
    std::thread::scope(|threads| {
        threads.spawn(|| (create_invalid_buffer(&gpu), gpu.create_module(INVALID)));
    });
    assert!(block_on(scope.pop()).is_none());
    let [first, second] = &receiver.try_iter().collect::<Vec<_>>()[..] else { panic!() };
    assert!(first.contains("create_buffer") && second.contains("missing"), "{first}\n{second}");
}

#[test]
#[should_panic(expected = "let x = missing;")]
fn uncaptured_error_panics_by_default() {
    Gpu::open_wrapped(Features::empty()).create_module(INVALID);
}

#[test]
fn device_lost_callback_is_forwarded() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let (sender, receiver) = mpsc::channel();
    gpu.device.set_device_lost_callback(move |reason, _| sender.send(reason).unwrap());
    gpu.device.destroy();
    _ = gpu.device.poll(wgpu::PollType::wait_indefinitely());
    assert_eq!(receiver.try_recv(), Ok(wgpu::DeviceLostReason::Destroyed));
}

#[test]
fn passthrough_module_needs_its_feature() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let shader =
        super::api::compile("@compute @workgroup_size(1) fn main() {}", &Default::default());
    // SAFETY: the module is not used.
    #[expect(unsafe_code, reason = "tests an unsafe call")]
    let create =
        || unsafe { gpu.device.create_shader_module_passthrough(shader.unwrap().descriptor) };
    gpu.assert_error("PASSTHROUGH_SHADERS", create);
}

/// Shows that the other tests would fail on a message of Vulkan's validation layer.
#[test]
fn validation_layer_reports_a_module_that_bypasses_the_checks() {
    if !testkit::validation_layer::enable() {
        return;
    }
    let gpu = Gpu::open_wrapped(Features::PASSTHROUGH_SHADERS);
    let source = "enable f16; @compute @workgroup_size(1) fn main() { var a = 1h; a += a; w = a; }
        var<workgroup> w: f16;";
    let descriptor = super::api::compile(source, &Default::default()).unwrap().descriptor;
    // SAFETY: the module needs a feature that the device lacks, but it is not used.
    #[expect(unsafe_code, reason = "bypasses the wrapper's checks")]
    let create = || unsafe { gpu.device.create_shader_module_passthrough(descriptor) };
    let (_, messages) = testkit::validation_layer::capture_messages(create);
    assert!(messages.iter().any(|message| message.contains("Float16")), "{messages:?}");
}
