//! Compute pipelines on a wrapped device.
#![expect(unsafe_code, reason = "some of wgpu's calls are unsafe")]

use super::gpu::{Gpu, describe_compute, describe_entry, describe_storage_buffer};
use super::wgpu::{self, Features};

const SCALE: &str = "
    override factor: u32 = 1;
    @id(7) override offset: u32 = 0;
    @group(0) @binding(0) var<storage, read_write> values: array<u32>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) index: u32) {
        values[index] = values[index] * factor + offset;
    }";

#[test]
fn each_pipeline_has_its_own_constants() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let module = gpu.create_module(SCALE);
    let run = |constants| {
        let mut descriptor = describe_compute(&module);
        descriptor.compilation_options.constants = constants;
        gpu.run_in_place(&gpu.device.create_compute_pipeline(&descriptor), &[1, 2, 3, 4])
    };
    assert_eq!(run(&[]), [1, 2, 3, 4]);
    assert_eq!(run(&[("factor", 10.0)]), [10, 20, 30, 40]);
    assert_eq!(run(&[("factor", 2.0), ("7", 1.0)]), [3, 5, 7, 9]);
    let statistics = wgslc::wgpu::get_statistics(&gpu.device).unwrap();
    assert_eq!((statistics.shader_modules, statistics.pipelines), (1, 3));
}

#[test]
fn unused_and_unordered_entries_do_not_shift_bindings() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let module = gpu.create_module(
        "@group(0) @binding(9) var<storage, read_write> source: u32;
         @group(0) @binding(4) var<storage, read_write> result: u32;
         @compute @workgroup_size(1) fn main() { result = source; }",
    );
    let numbers = [9, 0, 6, 4];
    let entries = numbers.map(|binding| describe_entry(binding, describe_storage_buffer(0)));
    let (layout, group_layout) = gpu.create_layouts(&entries, 0);
    let descriptor =
        wgpu::ComputePipelineDescriptor { layout: Some(&layout), ..describe_compute(&module) };
    let pipeline = gpu.device.create_compute_pipeline(&descriptor);

    let buffers = numbers.map(|binding| (binding, gpu.create_buffer(&[100 + binding])));
    let resources =
        buffers.each_ref().map(|(binding, buffer)| (*binding, buffer.as_entire_binding()));
    for layout in [group_layout, pipeline.get_bind_group_layout(0)] {
        gpu.queue.write_buffer(&buffers[3].1, 0, &[0; 4]);
        gpu.dispatch(&pipeline, &gpu.create_group(&layout, &resources));
        assert_eq!(
            buffers.each_ref().map(|(_, buffer)| gpu.read_buffer(buffer)[0]),
            [109, 100, 106, 109]
        );
    }
}

#[test]
fn derived_layout_can_skip_a_group() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let module =
        gpu.create_module(&SCALE.replace("@group(0)", "@group(2)").replace("u32 = 1", "u32 = 3"));
    let pipeline = gpu.device.create_compute_pipeline(&describe_compute(&module));
    let (buffer, counts) = (gpu.create_buffer(&[1, 2, 3, 4]), gpu.create_buffer(&[1, 1, 1]));
    let empty = gpu.create_group(&pipeline.get_bind_group_layout(0), &[]);
    let group =
        gpu.create_group(&pipeline.get_bind_group_layout(2), &[(0, buffer.as_entire_binding())]);
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &empty, &[]);
        pass.set_bind_group(2, &group, &[]);
        pass.dispatch_workgroups_indirect(&counts, 0);
    });
    assert_eq!(gpu.read_buffer(&buffer), [3, 6, 9, 12]);
}

#[test]
fn default_run_time_checks_apply() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let module = gpu.create_module(
        "@group(0) @binding(0) var<storage, read_write> values: array<u32, 4>;
         var<workgroup> totals: array<u32, 64>;
         @compute @workgroup_size(1) fn main() {
             var table = array(5u, 6u, 7u);
             values[1] = 9 / values[0];
             values[2] = table[values[2]];
             totals[values[0]] += 1;
             values[3] = totals[0];
         }",
    );
    let pipeline = gpu.device.create_compute_pipeline(&describe_compute(&module));
    for _ in 0..2 {
        assert_eq!(gpu.run_in_place(&pipeline, &[0, 0, 1000, 0]), [0, 9, 7, 1]);
    }
}

#[test]
fn trusted_module_omits_its_checks() {
    let gpu = Gpu::open_wrapped(Features::empty());
    // The read is past `first`, but within the buffer.
    let text = "struct Pair { first: array<u32, 2>, second: u32, result: u32 }
        @group(0) @binding(0) var<storage, read_write> pair: Pair;
        @compute @workgroup_size(1) fn main() { pair.result = pair.first[pair.result]; }";
    let run = |checks| {
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        // SAFETY: wgpu enables `robustBufferAccess`, which confines the read to the buffer.
        let module = unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) };
        gpu.run_in_place(
            &gpu.device.create_compute_pipeline(&describe_compute(&module)),
            &[10, 11, 12, 2],
        )[3]
    };
    assert_eq!(run(wgpu::ShaderRuntimeChecks::checked()), 11);
    assert_eq!(run(wgpu::ShaderRuntimeChecks::unchecked()), 12);
}

#[test]
fn naga_module_is_compiled_by_wgslc() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let naga_module = wgpu::naga::front::wgsl::parse_str(SCALE).unwrap();
    let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(naga_module));
    let module =
        gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let mut descriptor = describe_compute(&module);
    descriptor.entry_point = Some("main");
    descriptor.compilation_options.constants = &[("factor", 10.0), ("7", 1.0)];
    let pipeline = gpu.device.create_compute_pipeline(&descriptor);
    assert_eq!(gpu.run_in_place(&pipeline, &[1, 2, 3, 4]), [11, 21, 31, 41]);
    assert_eq!(gpu.count_pipelines(), [1, 0]);
}

#[test]
fn layout_of_the_inner_device_falls_back_to_wgpu() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let device = wgslc::wgpu::get_inner_device(&gpu.device).clone();
    let inner = Gpu { device, queue: gpu.queue.clone() };
    let (layout, _) = inner.create_layouts(&[describe_entry(0, describe_storage_buffer(4))], 0);
    let module = gpu.create_module(SCALE);
    let mut descriptor =
        wgpu::ComputePipelineDescriptor { layout: Some(&layout), ..describe_compute(&module) };
    descriptor.compilation_options.constants = &[("factor", 10.0)];
    let pipeline = gpu.device.create_compute_pipeline(&descriptor);
    assert_eq!(gpu.run_in_place(&pipeline, &[1, 2, 3, 4]), [10, 20, 30, 40]);
    assert_eq!(gpu.count_pipelines(), [0, 1]);
}

#[test]
fn pipeline_cache_and_timestamps_are_forwarded() {
    let gpu = Gpu::open_wrapped(Features::PIPELINE_CACHE | Features::TIMESTAMP_QUERY);
    let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: None, fallback: true };
    // SAFETY: there is no initial data.
    let cache = unsafe { gpu.device.create_pipeline_cache(&descriptor) };
    let module = gpu.create_module("@compute @workgroup_size(1) fn main() {}");
    let descriptor =
        wgpu::ComputePipelineDescriptor { cache: Some(&cache), ..describe_compute(&module) };
    let pipeline = gpu.device.create_compute_pipeline(&descriptor);
    assert!(cache.get_data().is_some_and(|data| !data.is_empty()));

    let descriptor =
        wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
    let (query_set, results) =
        (gpu.device.create_query_set(&descriptor), gpu.create_buffer(&[0; 4]));
    gpu.submit(|encoder| {
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&pipeline);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        encoder.resolve_query_set(&query_set, 0..2, &results, 0);
    });
    let words = gpu.read_buffer(&results);
    let (start, end) = ((words[1], words[0]), (words[3], words[2]));
    assert!((0, 0) < start && start <= end, "{words:?}");
}

#[test]
fn threads_share_a_module() {
    let gpu = Gpu::open_wrapped(Features::empty());
    let module = gpu.create_module(SCALE);
    let pipelines = std::thread::scope(|scope| {
        let threads = [2.0, 3.0, 4.0].map(|factor| {
            let (gpu, module) = (&gpu, &module);
            scope.spawn(move || {
                let (constants, mut descriptor) = ([("factor", factor)], describe_compute(module));
                descriptor.compilation_options.constants = &constants;
                gpu.device.create_compute_pipeline(&descriptor)
            })
        });
        threads.map(|thread| thread.join().unwrap())
    });
    assert_eq!(pipelines.map(|pipeline| gpu.run_in_place(&pipeline, &[1; 4])[0]), [2, 3, 4]);
}

#[test]
fn dialect_is_limited_to_the_devices_features() {
    let source = "@group(0) @binding(0) var<storage, read_write> values: array<u32>;
        @compute @workgroup_size(1) fn main() { values[0] = u32(u64(values[0]) * 8lu >> 32); }";
    let gpu = Gpu::open_wrapped(Features::SHADER_INT64);
    let pipeline =
        gpu.device.create_compute_pipeline(&describe_compute(&gpu.create_module(source)));
    assert_eq!(gpu.run_in_place(&pipeline, &[u32::MAX]), [7]);
    assert_eq!(gpu.count_pipelines(), [1, 0]);

    let gpu = Gpu::open_wrapped(Features::empty());
    gpu.assert_error("64-bit integer", || gpu.create_module(source));
}

#[test]
fn shader_that_only_naga_accepts_falls_back_with_a_warning() {
    let gpu = Gpu::open_wrapped(Features::empty());
    // naga checks an atomic's access mode only where an entry point reaches it.
    let unused = "@group(1) @binding(0) var<storage> counter: atomic<u32>;
        fn increment() { atomicAdd(&counter, 1u); }";
    let module = gpu.create_module(&format!("{SCALE} {unused}").replace("u32 = 1", "u32 = 2"));
    let messages = pollster::block_on(module.get_compilation_info()).messages;
    let is_warning = |message: &wgpu::CompilationMessage| {
        message.message_type == wgpu::CompilationMessageType::Warning
    };
    assert!(messages.iter().all(is_warning), "{messages:?}");
    assert!(messages.iter().any(|message| message.message.contains("wgpu compiles this module")));
    let pipeline = gpu.device.create_compute_pipeline(&describe_compute(&module));
    assert_eq!(gpu.run_in_place(&pipeline, &[1, 2, 3, 4]), [2, 4, 6, 8]);
    assert_eq!(gpu.count_pipelines(), [0, 1]);
}

/// The validation layer checks that the features of each module's capabilities are enabled.
#[test]
fn binding_arrays_need_only_the_features_that_wgpu_requires() {
    let storage = Features::STORAGE_RESOURCE_BINDING_ARRAY;
    let storage_texture = wgpu::BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format: wgpu::TextureFormat::R32Uint,
        view_dimension: wgpu::TextureViewDimension::D2,
    };
    let cases = [
        (
            Features::BUFFER_BINDING_ARRAY | storage,
            describe_storage_buffer(4),
            "var<storage, read_write> items: binding_array<Item>; struct Item { value: u32 }",
            "items[count.x].value = 1;",
        ),
        (
            Features::TEXTURE_BINDING_ARRAY | storage,
            storage_texture,
            "var items: binding_array<texture_storage_2d<r32uint, write>>;",
            "textureStore(items[count.x], vec2(0), vec4(1));",
        ),
    ];
    for (features, ty, declaration, statement) in cases {
        let gpu = Gpu::open_wrapped(features);
        let module = gpu.create_module(&format!(
            "enable wgpu_binding_array; @group(0) @binding(0) {declaration}
             @compute @workgroup_size(1) fn main(@builtin(num_workgroups) count: vec3u) {{ {statement} }}"
        ));
        let count = std::num::NonZeroU32::new(4);
        let (layout, _) =
            gpu.create_layouts(&[wgpu::BindGroupLayoutEntry { count, ..describe_entry(0, ty) }], 0);
        let layout = Some(&layout);
        _ = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            layout,
            ..describe_compute(&module)
        });
        assert_eq!(gpu.count_pipelines(), [1, 0]);
        let array_features =
            Features::BUFFER_BINDING_ARRAY | Features::TEXTURE_BINDING_ARRAY | storage;
        assert_eq!(gpu.device.features() & array_features, features);
    }
}
