// flags: --dialect dawn --spirv-version 1.6
// expect: 6 8 10 12
// Matrices pass through zero values, composites, parameters, results and phis.
enable chromium_experimental_subgroup_matrix;

alias M = subgroup_matrix_result<u32, 8, 8>;
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> indices: array<u32, 64>;
struct Tiles { count: u32, tiles: array<M, 3> }

fn add(tile: ptr<function, M>, addend: u32) {
    *tile = subgroupMatrixScalarAdd(*tile, addend);
}

fn select_tile(all: Tiles, index: u32) -> M {
    if index >= all.count {
        return M();
    }
    return all.tiles[index];
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) row: u32) {
    for (var column = 0u; column < 8; column++) {
        indices[8 * row + column] = 8 * row + column;
    }
    workgroupBarrier();
    let matrix = subgroupMatrixLoad<M, row_major>(&indices, 0, 8);
    let zero = workgroupUniformLoad(&indices[0]);
    var all: Tiles;
    all.count = 3;
    all.tiles[zero + 1] = matrix;
    add(&all.tiles[zero + 1], 3);
    var result = select_tile(all, zero + 2);
    for (var step = zero; step < 2; step++) {
        result = subgroupMatrixScalarMultiply(select_tile(all, step), 2);
    }
    subgroupMatrixStore<row_major>(&out, 0, result, 8);
}
