// flags: --dialect dawn --spirv-version 1.6
// expect: 0 1 63 0
// A store that fits in its view is written, and one that fits only in the buffer is not.
enable chromium_experimental_subgroup_matrix;

alias M = subgroup_matrix_result<u32, 8, 8>;
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> indices: array<u32, 64>;
var<workgroup> data: buffer<1024>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) row: u32) {
    for (var column = 0u; column < 8; column++) {
        indices[8 * row + column] = 8 * row + column;
    }
    workgroupBarrier();
    let matrix = subgroupMatrixLoad<M, row_major>(&indices, 0, 8);
    let zero = workgroupUniformLoad(&indices[0]);
    let view = bufferArrayView<array<vec4u>>(&data, 16 + zero, 272);
    subgroupMatrixStore<row_major>(view, 1, matrix, 2);
    subgroupMatrixStore<row_major>(view, 2 + zero, M(99), 2);
    workgroupBarrier();
    if row == 0 {
        let words = bufferView<array<u32>>(&data, 0);
        out[0] = words[7];
        out[1] = words[9];
        out[2] = words[71];
        out[3] = words[72];
    }
}
