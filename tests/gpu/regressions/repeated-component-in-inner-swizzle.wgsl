// expect: 7 8 9 5
// Only the components of the composed swizzle must be distinct in an assignment.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(1) fn main() {
  var v: vec4u;
  v.xx.x = 7;
  v.yyz.yz = vec2u(8, 9);
  v.ww[0] = 5;
  for (var i = 0; i < 4; i++) { out[i] = v[i]; }
}
