// expect: 2147483648 1 2147483648 1
// listing lacks: SAbs
// Signed arithmetic wraps. NVIDIA and Intel drivers assume that the result of SAbs is non-negative.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
  let minimum = bitcast<i32>(out[63] + 0x80000000u);
  out[0] = bitcast<u32>(abs(minimum));
  out[1] = u32(abs(minimum) < 0);
  out[2] = bitcast<u32>(-minimum);
  out[3] = u32(minimum - 1 > minimum);
}
