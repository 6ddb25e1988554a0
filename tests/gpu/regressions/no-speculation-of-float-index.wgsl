// expect: compiles
// listing has: OpBranchConditional.*OpAccessChain \S+ %table
// The index is poison for a negative `x`, so the load of `table` must not be speculated above
// the branch on `x >= 0`.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var<storage, read> table: array<u32, 2>;
@compute @workgroup_size(1) fn main() {
  let x = bitcast<f32>(out[1]);
  if x >= 0 && table[u32(sqrt(x) > 2)] == 1 { out[0] = 1; }
}
