//! Cooperative matrices, on a wrapped device and on a plain one.

use super::api::{self, ComputePipelineDescriptor, ShaderStage};
use super::gpu::{Gpu, describe_compute};
use super::wgpu::{self, Features};
use wgslc::reflection::MatrixComponent::{F16, F32};
use wgslc::reflection::MatrixConfiguration;
use wgslc::{Dialect, Module, Options, SpirvVersion};

const FEATURES: Features = Features::EXPERIMENTAL_COOPERATIVE_MATRIX.union(Features::SHADER_F16);
const CANARY: u32 = 0xdead_beef;

/// Adds the product of a matrix of twos and a matrix of threes to the matrix in `values`.
fn format_shader(size: u32, component: &str, workgroup_size: &str) -> String {
    format!(
        "enable f16, wgpu_cooperative_matrix;
         const SIZE = {size}u;
         @group(0) @binding(0) var<storage, read_write> values: array<f32>;
         var<workgroup> factors: array<{component}, 2 * SIZE * SIZE>;
         @compute @workgroup_size({workgroup_size})
         fn main(@builtin(local_invocation_index) index: u32) {{
             if index == 0 {{
                 for (var i = 0u; i < 2 * SIZE * SIZE; i++) {{
                     factors[i] = {component}(2 + i / (SIZE * SIZE));
                 }}
             }}
             let bias = coopLoad<coop_mat{size}x{size}<f32, C>>(&values[0], SIZE);
             workgroupBarrier();
             storageBarrier();
             let left = coopLoad<coop_mat{size}x{size}<{component}, A>>(&factors[0], SIZE);
             let right = coopLoad<coop_mat{size}x{size}<{component}, B>>(&factors[SIZE * SIZE], SIZE);
             coopStore(coopMultiplyAdd(left, right, bias), &values[0], SIZE);
         }}"
    )
}

/// Returns a size at which the device multiplies square `f16` matrices to `f32`, and one at which
/// it does not multiply `f32` matrices.
fn find_sizes() -> Option<[u32; 2]> {
    let gpu = testkit::gpu::get_gpu();
    let configurations = wgslc::wgpu::query_matrix_support(&gpu.device).configurations;
    let find_size = |component, is_supported| {
        [8, 16].into_iter().find(|&size| {
            configurations.contains(&MatrixConfiguration::new(component, F32, [size; 3]))
                == is_supported
        })
    };
    let sizes = find_size(F16, true).zip(find_size(F32, false));
    gpu.check_support("cooperative matrices through wgpu", sizes.is_some());
    sizes.map(Into::into)
}

/// Returns shaders that the device cannot run, each with a part of its error.
fn list_unsupported_shaders([supported, unsupported]: [u32; 2]) -> [(String, &'static str); 2] {
    [
        (
            format_shader(unsupported, "f32", "128"),
            "columns of `f32`, but the device supports only",
        ),
        (format_shader(supported, "f16", "1, 64"), "must be a multiple of the subgroup size"),
    ]
}

#[track_caller]
fn assert_product(gpu: &Gpu, pipeline: &wgpu::ComputePipeline, size: u32) {
    let generate_words =
        |base: u32| Vec::from_iter((0..size * size).map(|index| ((base + index) as f32).to_bits()));
    assert_eq!(gpu.run_in_place(pipeline, &generate_words(0)), generate_words(6 * size));
}

#[test]
fn wrapped_device_runs_a_supported_shape_and_rejects_the_others() {
    let Some(sizes @ [size, _]) = find_sizes() else { return };
    let gpu = Gpu::open_wrapped(FEATURES);
    let create_pipeline = |source: &str| {
        gpu.device.create_compute_pipeline(&describe_compute(&gpu.create_module(source)))
    };
    assert_product(&gpu, &create_pipeline(&format_shader(size, "f16", "128")), size);
    for (source, expected) in list_unsupported_shaders(sizes) {
        gpu.assert_error(expected, || create_pipeline(&source));
    }
    assert_eq!(gpu.count_pipelines(), [1, 0]);
}

#[test]
fn store_stays_within_a_binding_that_is_smaller_than_the_matrix() {
    let Some([size, _]) = find_sizes() else { return };
    let gpu = Gpu::open_wrapped(FEATURES);
    let module = gpu.create_module(&format_shader(size, "f16", "128"));
    let pipeline = gpu.device.create_compute_pipeline(&describe_compute(&module));
    let buffer = gpu.create_buffer(&[CANARY; 256]);
    let binding = wgpu::BufferBinding { buffer: &buffer, offset: 0, size: 16u64.try_into().ok() };
    let resources = [(0, wgpu::BindingResource::Buffer(binding))];
    gpu.dispatch(&pipeline, &gpu.create_group(&pipeline.get_bind_group_layout(0), &resources));
    assert_eq!(gpu.read_buffer(&buffer)[4..], [CANARY; 252]);
}

#[test]
fn plain_device_runs_a_supported_shape_and_rejects_the_others() {
    let Some(sizes @ [size, _]) = find_sizes() else { return };
    let create_pipeline = |gpu: &Gpu, source: &str| {
        let module = Module::parse_with(source, &wgslc::Features::ALL.with_dialect(Dialect::Wgpu))?;
        let descriptor = ComputePipelineDescriptor::new(ShaderStage::new(&module));
        api::create_compute_pipeline(&gpu.device, &descriptor)
    };
    let gpu = Gpu::open_plain(FEATURES | Features::PASSTHROUGH_SHADERS);
    let source = format_shader(size, "f16", "128");
    assert_product(&gpu, &create_pipeline(&gpu, &source).unwrap(), size);
    for (source, expected) in list_unsupported_shaders(sizes) {
        let message = create_pipeline(&gpu, &source).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }

    let gpu = Gpu::open_plain(Features::SHADER_F16 | Features::PASSTHROUGH_SHADERS);
    let message = create_pipeline(&gpu, &source).unwrap_err().to_string();
    assert!(message.contains("needs EXPERIMENTAL_COOPERATIVE_MATRIX"), "{message}");
}

#[test]
fn passthrough_module_with_a_matrix_is_spirv_1_6() {
    let (source, dialect) = (format_shader(8, "f16", "64"), Dialect::Wgpu);
    let shader = api::compile(&source, &Options { dialect, ..Options::default() }).unwrap();
    let options = Options { dialect, version: SpirvVersion::V1_6, ..Options::default() };
    assert_eq!(shader.output.words, wgslc::compile(&source, &options).unwrap().words);
}

#[test]
fn memory_model_requires_the_matrix_feature() {
    let mut options = Options::default();
    options.device.vulkan_memory_model = true;
    let output = wgslc::compile("@compute @workgroup_size(1) fn main() {}", &options).unwrap();
    let expected = Features::PASSTHROUGH_SHADERS | Features::EXPERIMENTAL_COOPERATIVE_MATRIX;
    assert_eq!(api::required_features(&output.reflection), Some(expected));
}
