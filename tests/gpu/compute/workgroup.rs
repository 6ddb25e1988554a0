//! Workgroup memory, barriers and atomics.

use testkit::gpu::wgpu::{StorageTextureAccess, TextureFormat};
use testkit::gpu::{Buffer, Shader, Texture, assert_compute_output, get_gpu};
use wgslc::Options;

/// Each workgroup reports whether any memory was non-zero, then overwrites all of it for the next.
const ZERO_INITIALIZATION_SHADER: &str = "
    struct Cell { count: atomic<u32>, matrix: mat2x3f, flags: array<bool, 3>, total: atomic<i32> }
    override width: u32;
    override height: u32;
    var<workgroup> single: u32;
    var<workgroup> cells: array<Cell, 37>;
    var<workgroup> grid: array<array<vec3u, 7>, 11>;
    var<workgroup> sized: array<u32, 5 * width + 1>;
    @group(0) @binding(0) var<storage, read_write> results: array<atomic<u32>>;

    fn is_dirty() -> bool {
        var dirty = single != 0;
        for (var i = 0; i < 37; i++) {
            let cell = &cells[i];
            dirty |= atomicLoad(&cell.count) != 0 || atomicLoad(&cell.total) != 0;
            dirty |= any(bitcast<vec3u>(cell.matrix[0]) + bitcast<vec3u>(cell.matrix[1]) != vec3u());
            dirty |= cell.flags[0] || cell.flags[1] || cell.flags[2];
        }
        for (var i = 0; i < 77; i++) { dirty |= any(grid[i / 7][i % 7] != vec3u()); }
        for (var i = 0u; i <= 5 * width; i++) { dirty |= sized[i] != 0; }
        return dirty;
    }
    fn write_nonzero() {
        single = 1;
        for (var i = 0; i < 37; i++) {
            atomicStore(&cells[i].count, 1);
            atomicStore(&cells[i].total, 1);
            cells[i].matrix = mat2x3f(vec3(1), vec3(1));
            cells[i].flags = array(true, true, true);
        }
        for (var i = 0; i < 77; i++) { grid[i / 7][i % 7] = vec3(1); }
        for (var i = 0u; i <= 5 * width; i++) { sized[i] = 1; }
    }
    @compute @workgroup_size(width, height) fn main(
        @builtin(workgroup_id) group: vec3u,
        @builtin(local_invocation_id) id: vec3u,
    ) {
        atomicOr(&results[group.x], u32(is_dirty()));
        workgroupBarrier();
        if id.x + id.y == 0 { write_nonzero(); }
        workgroupBarrier();
        atomicOr(&results[group.x], 2 * u32(is_dirty()));
    }";

#[test]
fn memory_is_zero_initialized_for_any_workgroup_size() {
    const WORKGROUP_COUNT: usize = 64;
    let native_options = get_gpu()
        .options_if_supported("zero_workgroup_memory", |device| &mut device.zero_workgroup_memory);
    let polyfill_cases =
        [[1.0, 1.0], [7.0, 3.0], [64.0, 2.0]].map(|size| (Options::default(), size));
    for (options, [width, height]) in
        polyfill_cases.into_iter().chain(native_options.map(|options| (options, [7.0, 3.0])))
    {
        let overrides = vec![("width".into(), width), ("height".into(), height)];
        let (options, results) =
            (Options { overrides, ..options }, Buffer::zeroed::<u32>(WORKGROUP_COUNT));
        let shader = Shader::with_options(ZERO_INITIALIZATION_SHADER, &options).bind(
            0,
            0,
            results.as_storage(),
        );
        shader.dispatch([WORKGROUP_COUNT as u32, 1, 1]);
        assert_eq!(results.read::<u32>(), [2; WORKGROUP_COUNT], "with {options:?}");
    }
}

#[test]
fn each_barrier_makes_its_own_memory_visible() {
    for (barrier, write, read) in [
        ("workgroup", "workgroup_values[index] = value", "workgroup_values[other]"),
        ("storage", "storage_values[index] = value", "storage_values[other]"),
        (
            "texture",
            "textureStore(image, vec2(index, 0), vec4(value))",
            "textureLoad(image, vec2(other, 0)).x",
        ),
    ] {
        // In each round, every invocation reads the value of a distant invocation.
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> out: array<u32, 128>;
            @group(0) @binding(1) var<storage, read_write> storage_values: array<u32, 128>;
            @group(0) @binding(2) var image: texture_storage_2d<r32uint, read_write>;
            var<workgroup> workgroup_values: array<u32, 128>;
            @compute @workgroup_size(128) fn main(@builtin(local_invocation_index) index: u32) {{
                let other = (index + 37) % 128;
                var value = index;
                for (var round = 0; round < 5; round++) {{
                    {write};
                    {barrier}Barrier();
                    value = {read} + 1000;
                    {barrier}Barrier();
                }}
                out[index] = value;
            }}"
        );
        let (out, image) =
            (Buffer::zeroed::<u32>(128), Texture::new_2d(TextureFormat::R32Uint, 128, 1));
        Shader::new(&source)
            .bind(0, 0, out.as_storage())
            .bind(0, 1, Buffer::zeroed::<u32>(128).as_storage())
            .bind(0, 2, image.as_storage(StorageTextureAccess::ReadWrite))
            .dispatch([1, 1, 1]);
        let expected: Vec<u32> = (0..128).map(|index| (index + 5 * 37) % 128 + 5000).collect();
        assert_eq!(out.read::<u32>(), expected, "with {barrier}Barrier");
    }
}

#[test]
fn uniform_load_observes_only_earlier_writes() {
    assert_compute_output(
        "@group(0) @binding(0) var<storage, read_write> out: array<vec2u, 128>;
        var<workgroup> plain: u32;
        var<workgroup> counted: atomic<u32>;
        @compute @workgroup_size(128) fn main(@builtin(local_invocation_index) index: u32) {
            if index == 127 { plain = 7; }
            let seen = workgroupUniformLoad(&plain);
            if index == 0 { plain = 9; }
            atomicAdd(&counted, 1);
            let count = workgroupUniformLoad(&counted);
            atomicAdd(&counted, 1);
            out[index] = vec2(seen, count);
        }",
        &[0u32; 0],
        &[[7u32, 128]; 128],
    );
}

#[test]
fn compare_exchange_stores_only_if_the_comparator_matches() {
    assert_compute_output(
        "@group(0) @binding(0) var<storage, read_write> out: array<i32, 3>;
        var<workgroup> cell: atomic<i32>;
        @compute @workgroup_size(1) fn main() {
            atomicStore(&cell, -4);
            let failed = atomicCompareExchangeWeak(&cell, 5, -4);
            // A weak exchange may fail spuriously.
            while !atomicCompareExchangeWeak(&cell, -4, 6).exchanged && out[2] < 100 { out[2]++; }
            out = array(failed.old_value, i32(failed.exchanged), atomicLoad(&cell));
        }",
        &[0u32; 0],
        &[-4, 0, 6],
    );
}
