//! Runs a case on both devices, and records which calls report an error.

use super::dialect::{BINDING_ARRAYS, MESH_SHADERS, RAY_TRACING};
use std::cell::RefCell;
use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;
use testkit::validation_layer::{self, capture_messages};
use wgpu::{Features, InstanceFlags};

const TIMEOUT: Duration = Duration::from_secs(120);

/// The call whose error scope captured an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    CreateShaderModule,
    CreatePipelineLayout,
    CreatePipeline,
    GetBindGroupLayout,
    CreateBindGroup,
    FinishBundle,
    FinishEncoder,
    Submit,
    /// Any other call, such as one that records a command.
    Other,
}

/// One run of a case.
pub struct Run {
    pub device: wgpu::Device,
    queue: wgpu::Queue,
    is_valid: bool,
    errors: RefCell<Vec<(Step, String)>>,
}

type Gpu = (wgpu::Device, wgpu::Queue);

/// Stock wgpu, then the wrapper. Only the wrapper is under Vulkan's validation layer.
static GPUS: LazyLock<[Gpu; 2]> = LazyLock::new(|| {
    validation_layer::enable();
    let create_instance = |flags| {
        wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            flags: flags | InstanceFlags::VALIDATION_INDIRECT_CALL,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        })
    };
    let wrapped = wgslc::wgpu::wrap_instance(create_instance(InstanceFlags::debugging()));
    [create_instance(InstanceFlags::empty()), wrapped].map(open_device)
});

/// Opens a device with WebGPU's default limits, so that the cases do not depend on the adapter.
fn open_device(instance: wgpu::Instance) -> Gpu {
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let supported = adapter.limits();
    let descriptor = wgpu::DeviceDescriptor {
        required_features: Features::IMMEDIATES
            | Features::SHADER_F16
            | Features::CLIP_DISTANCES
            | Features::MULTI_DRAW_INDIRECT_COUNT
            | Features::DUAL_SOURCE_BLENDING
            | adapter.features() & (BINDING_ARRAYS | MESH_SHADERS | RAY_TRACING),
        required_limits: wgpu::Limits {
            max_immediate_size: 64,
            max_binding_array_elements_per_shader_stage: 16,
            max_ray_dispatch_count: 1,
            max_ray_recursion_depth: 1,
            ..wgpu::Limits::defaults().using_recommended_minimum_mesh_shader_values()
        }
        .or_worse_values_from(&supported),
        // SAFETY: the cases that reach the driver are valid.
        #[expect(unsafe_code, reason = "mesh shaders and ray tracing are experimental")]
        experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
        ..Default::default()
    };
    pollster::block_on(adapter.request_device(&descriptor)).unwrap()
}

/// Returns whether the devices have `features`, and otherwise reports the test as not run.
pub fn check_features(features: Features) -> bool {
    let is_supported = GPUS[0].0.features().contains(features);
    if !is_supported {
        // `eprintln!` would be captured, since the test passes.
        let line = format!("not run: a test of {features}\n");
        std::io::stderr().write_all(line.as_bytes()).expect("standard error should be open");
    }
    is_supported
}

impl Run {
    /// Returns `valid` in the valid twin, and `invalid` in the invalid one.
    pub fn pick<T>(&self, valid: T, invalid: T) -> T {
        if self.is_valid { valid } else { invalid }
    }

    /// Makes `call` in an error scope of its own.
    pub fn record<T>(&self, step: Step, call: impl FnOnce() -> T) -> T {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let result = call();
        let error = pollster::block_on(scope.pop());
        self.errors.borrow_mut().extend(error.map(|error| (step, error.to_string())));
        result
    }

    /// Encodes commands, submits them even if they are invalid, and waits for the device.
    pub fn submit(&self, encode: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encode(&mut encoder);
        let commands = self.record(Step::FinishEncoder, || encoder.finish());
        _ = self.record(Step::Submit, || self.queue.submit([commands]));
        let poll_type = wgpu::PollType::Wait { submission_index: None, timeout: Some(TIMEOUT) };
        self.device.poll(poll_type).unwrap();
    }
}

/// Returns the errors of stock wgpu, and those of the wrapper.
pub fn collect_errors<T>(is_valid: bool, case: fn(&Run) -> T) -> [Vec<(Step, String)>; 2] {
    GPUS.clone().map(|(device, queue)| {
        let run = Run { device, queue, is_valid, errors: RefCell::default() };
        let ((), mut messages) = capture_messages(|| run.record(Step::Other, || drop(case(&run))));
        // WebGPU and Vulkan both allow an output that no later stage or attachment uses.
        messages.retain(|message| !message.contains("OutputNotConsumed"));
        assert!(messages.is_empty(), "Vulkan's validation layer reports {messages:#?}");
        run.errors.into_inner()
    })
}

/// Asserts that neither device reports an error for the valid twin of `case`.
#[track_caller]
pub fn check_accepted<T>(case: fn(&Run) -> T) {
    let [stock, wrapped] = collect_errors(true, case);
    assert_eq!(stock, [], "stock wgpu rejects the valid twin");
    assert_eq!(wrapped, [], "the wrapper rejects the valid twin");
    let statistics = wgslc::wgpu::get_statistics(&GPUS[1].0).expect("the device is wrapped");
    assert_eq!(
        statistics.fallback_pipelines, 0,
        "wgpu compiled a pipeline of this or another case"
    );
}

/// Asserts that the invalid twin fails in the same calls on both devices, starting with `step`,
/// and that the wrapper's first error contains `message`.
#[track_caller]
pub fn check_case<T>(step: Step, message: &str, case: fn(&Run) -> T) {
    check_accepted(case);
    let errors = collect_errors(false, case);
    let [stock_steps, wrapped_steps]: [Vec<_>; 2] =
        errors.each_ref().map(|errors| errors.iter().map(|&(step, _)| step).collect());
    assert_eq!(stock_steps.first(), Some(&step), "stock wgpu's errors are {:#?}", errors[0]);
    assert_eq!(stock_steps, wrapped_steps, "stock wgpu's and the wrapper's are {errors:#?}");
    let actual = &errors[1][0].1;
    assert!(actual.contains(message), "expected `{message}` in: {actual}");
}
