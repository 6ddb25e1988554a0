// flags: --dialect dawn --spirv-version 1.6
// expect: 0 5 0 5 5 0 5 0
// A store whose run-time offset or stride is not a multiple of 16 bytes writes its own elements.
enable chromium_experimental_subgroup_matrix;
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> tiles: array<array<u32, 128>, 4>;

@compute @workgroup_size(8)
fn main(@builtin(num_workgroups) counts: vec3u) {
  let one = counts.x;
  let matrix = subgroup_matrix_result<u32, 8, 8>(5);
  subgroupMatrixStore<row_major>(&tiles[0], 2 * one, matrix, 8);
  subgroupMatrixStore<row_major>(&tiles[1], 0, matrix, 9 + one);
  subgroupMatrixStore<row_major>(&tiles[2], 3 + one, matrix, 8);
  subgroupMatrixStore<row_major>(&tiles[3], 0, matrix, 11 + one);
  workgroupBarrier();
  for (var tile = 0; tile < 4; tile++) {
    out[tile] = tiles[tile][1];
    out[4 + tile] = tiles[tile][9];
  }
}
