//! The safe functions for a device that is not wrapped.

use super::ZEROES_IMMEDIATES;
use super::api::{
    self, ComputePipelineDescriptor, Layout, RenderPipelineDescriptor, ShaderStage,
    create_compute_pipeline, create_render_pipeline,
};
use super::gpu::{Gpu, TARGET_FORMAT, describe_entry, describe_storage_buffer};
use super::wgpu::{self, Features};
use wgslc::Module;

const SCALE: &str = "
    override factor: u32;
    @group(0) @binding(0) var<storage, read_write> values: array<u32, 2>;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) index: u32) {
        values[index] *= factor;
    }";

fn open_gpu() -> Gpu {
    Gpu::open_plain(Features::PASSTHROUGH_SHADERS | Features::IMMEDIATES)
}

fn create_scale_pipeline(
    gpu: &Gpu,
    source: &str,
    layout: Option<&Layout>,
) -> Result<wgpu::ComputePipeline, wgslc::Error> {
    let module = Module::parse(source)?;
    let mut stage = ShaderStage::new(&module);
    stage.compilation_options.constants = &[("factor", 10.0)];
    create_compute_pipeline(
        &gpu.device,
        &ComputePipelineDescriptor { layout, ..ComputePipelineDescriptor::new(stage) },
    )
}

#[test]
fn compute_pipeline_has_constants_and_a_derived_layout() {
    let gpu = open_gpu();
    assert_eq!(
        gpu.run_in_place(&create_scale_pipeline(&gpu, SCALE, None).unwrap(), &[1, 2]),
        [10, 20]
    );
}

#[test]
fn compute_pipeline_takes_the_applications_bind_groups() {
    let gpu = open_gpu();
    let entries = [5, 2].map(|binding| describe_entry(binding, describe_storage_buffer(8)));
    let layout = Layout { groups: [(0, entries.to_vec())].into(), immediate_size: 0 };
    let source = SCALE.replace("@binding(0)", "@binding(5)");
    let pipeline = create_scale_pipeline(&gpu, &source, Some(&layout)).unwrap();
    let (unused, used) = (gpu.create_buffer(&[1, 2]), gpu.create_buffer(&[3, 4]));
    let resources = [(2, unused.as_entire_binding()), (5, used.as_entire_binding())];
    gpu.dispatch(&pipeline, &gpu.create_group(&gpu.create_layouts(&entries, 0).1, &resources));
    assert_eq!([gpu.read_buffer(&unused), gpu.read_buffer(&used)], [[1, 2], [30, 40]]);
}

#[test]
fn pipeline_that_cannot_be_made_safe_is_rejected() {
    let gpu = open_gpu();
    let create_layout = |min_size| Layout {
        groups: [(0, vec![describe_entry(0, describe_storage_buffer(min_size))])].into(),
        immediate_size: 0,
    };
    let with_immediates =
        SCALE.replace("*= factor;", "*= factor * extra;") + "var<immediate> extra: u32;";
    let with_f16 =
        format!("enable f16; {}", SCALE.replace("*= factor", "*= u32(f16(factor + index))"));
    let cases = [
        ("`min_binding_size` of at least 8", SCALE, Some(create_layout(0))),
        ("`values`", SCALE, Some(create_layout(4))),
        ("`values`", SCALE, Some(Layout::default())),
        ("SHADER_F16", &with_f16, None),
        ("100000", &SCALE.replace("size(2)", "size(100000)"), None),
    ];
    for (expected, source, layout) in cases {
        let error = create_scale_pipeline(&gpu, source, layout.as_ref()).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    let result =
        create_scale_pipeline(&gpu, &with_immediates, None).map_err(|error| error.to_string());
    assert_eq!(result.is_err_and(|error| error.contains("immediate data")), !ZEROES_IMMEDIATES);
    let error =
        create_scale_pipeline(&Gpu::open_plain(Features::empty()), SCALE, None).unwrap_err();
    assert!(error.to_string().contains("PASSTHROUGH_SHADERS"), "{error}");
}

#[test]
fn render_pipeline_is_validated_and_draws() {
    let gpu = open_gpu();
    let module = Module::parse(
        "@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
             return vec4(array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[index], 0, 1);
         }
         @fragment fn shade() -> @location(0) vec4f { return vec4(1, 0, 0.2, 1); }",
    )
    .unwrap();
    let create = |format: wgpu::TextureFormat| {
        create_render_pipeline(
            &gpu.device,
            &RenderPipelineDescriptor {
                fragment: Some(ShaderStage::new(&module)),
                targets: &[Some(format.into())],
                ..RenderPipelineDescriptor::new(ShaderStage::new(&module))
            },
        )
    };
    let error = create(wgpu::TextureFormat::Rgba8Uint).unwrap_err();
    assert!(error.to_string().contains("`shade`"), "{error}");
    let pipeline = create(TARGET_FORMAT).unwrap();
    let pixels = gpu.render(None, |pass| {
        pass.set_pipeline(&pipeline);
        pass.draw(0..3, 0..1);
    });
    assert!(pixels.iter().all(|&pixel| pixel == 0xff33_00ff));
}

#[test]
fn device_options_have_the_features_that_wgpu_enables() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let actual = api::options_for_device(&gpu.device).unwrap().device;
    // The harness queries the same adapter, and then enables more features itself.
    let supported = testkit::gpu::get_gpu().vulkan_features.device;
    let expected = wgslc::Device {
        demote_to_helper: false,
        standard_uniform_layout: false,
        f16_io: false,
        vulkan_memory_model: false,
        maximal_reconvergence: false,
        subgroup_uniform_control_flow: false,
        ..supported
    };
    assert_eq!(actual, expected);
}
