// expect: 4 4
// `v.zw[i]` is a reference, so the load of `v` follows the call that computes `i`.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<private> v: vec4u;
fn fill_vector() -> u32 { v = vec4u(1, 2, 3, 4); return 1; }
@compute @workgroup_size(1) fn main() {
  out[0] = v.zw[fill_vector()];
  v = vec4u();
  out[1] = v[fill_vector() + 2];
}
