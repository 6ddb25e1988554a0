// flags: --dialect dawn --spirv-version 1.6
// expect: 2 4 0 8 62
// The stride counts the padding of each `vec3`, which holds a component.
enable chromium_experimental_subgroup_matrix;

alias M = subgroup_matrix_result<u32, 8, 8>;
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> indices: array<u32, 64>;
var<workgroup> data: array<vec3u, 25>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) row: u32) {
    for (var column = 0u; column < 8; column++) {
        indices[8 * row + column] = 8 * row + column;
    }
    workgroupBarrier();
    let matrix = subgroupMatrixLoad<M, row_major>(&indices, 0, 8);
    subgroupMatrixStore<row_major>(&data, 1, matrix, 3);
    workgroupBarrier();
    if row == 0 {
        out[0] = data[1].z;
        out[1] = data[2].x;
        out[2] = data[3].x;
        out[3] = data[4].x;
        out[4] = data[23].z;
    }
}
