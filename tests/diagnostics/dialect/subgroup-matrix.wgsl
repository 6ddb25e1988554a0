// wgslc --dialect dawn
enable chromium_experimental_subgroup_matrix;

alias Left = subgroup_matrix_left<f32, 8, 16>;
alias Right = subgroup_matrix_right<f32, 8, 16>;
alias Flags = subgroup_matrix_left<bool, 8, 8>;

var<workgroup> tile: array<f32, 128>;
var<private> saved: Left;

fn multiply() {
    let left = subgroupMatrixLoad<Left, row_major>(&tile, 0, 4);
    let right = subgroupMatrixLoad<Right>(&tile, 0, 8);
    subgroupMatrixStore<row_major>(&tile, 8, Left(), 8);
    subgroupMatrixStore<col_mayor>(&tile, 0, Left(), 16);
    subgroupMatrixStore<row_major>(tile, 0, Left(), 8);
    _ = subgroupMatrixMultiply<f32>(Left(), Right());
}
