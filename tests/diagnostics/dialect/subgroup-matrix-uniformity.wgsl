// wgslc --dialect dawn
// wgslc --dialect webgpu
enable chromium_experimental_subgroup_matrix;

alias Left = subgroup_matrix_left<f32, 8, 8>;

@group(0) @binding(0) var<storage, read_write> data: array<f32>;

fn store(offset: u32) {
    subgroupMatrixStore<row_major>(&data, offset, Left(), 8);
}

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32) {
    store(index);
    if data[0] > 0 {
        var left: Left;
    }
}
