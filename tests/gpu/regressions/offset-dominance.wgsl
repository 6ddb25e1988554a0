// expect: compiles
// The byte offset of `row` must be computed in a block that dominates both branches.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var<uniform> tables: array<array<array<u32, 3>, 9>, 2>;
@compute @workgroup_size(1) fn main() {
  let table = tables[out[1]];
  let row = table[2];
  if out[2] == 1 { out[0] = row[out[3]]; } else { out[0] = row[out[4]]; }
}
