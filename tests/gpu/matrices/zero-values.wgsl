// flags: --dialect dawn --spirv-version 1.6
// expect: 5 5 5
// A zero-initialized element of an array is zero.
enable chromium_experimental_subgroup_matrix;

alias M = subgroup_matrix_result<u32, 8, 8>;
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> indices: array<u32, 64>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) row: u32) {
    for (var column = 0u; column < 8; column++) {
        indices[8 * row + column] = 8 * row + column;
    }
    workgroupBarrier();
    let matrix = subgroupMatrixLoad<M, row_major>(&indices, 0, 8);
    var tiles: array<M, 2>;
    let zero = workgroupUniformLoad(&indices[0]);
    var result = tiles[zero];
    if zero == 1 {
        result = subgroupMatrixLoad<M, row_major>(&indices, zero, zero + 8);
    }
    subgroupMatrixStore<row_major>(&out, 0, subgroupMatrixScalarAdd(result, 5), 8);
}
