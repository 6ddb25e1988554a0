// expect: error
// message has: 0x1\.fffffep\+?127
// The decimal literal exceeds the f32 maximum, so the message gives the exact hexadecimal value.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
  var minimum_distance = 3.4028235e38;
  minimum_distance = min(minimum_distance, f32(out[63]));
  out[0] = u32(minimum_distance);
}
