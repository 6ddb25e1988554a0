// wgslc --dialect dawn --override stride=4
// wgslc --dialect dawn --override count=63
enable chromium_experimental_subgroup_matrix;

override stride = 8u;
override count = 64u;

var<workgroup> tile: array<f32, count>;

@compute @workgroup_size(64)
fn main() {
    subgroupMatrixStore<row_major>(&tile, 0, subgroup_matrix_left<f32, 8, 8>(), stride);
}
