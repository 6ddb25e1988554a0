// expect: 7 7 7 7 5 2147483648 3
// Each guard admits one value too many, so the clamp or the divisor guard must stay.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(1)
fn main() {
  let length = arrayLength(&out);
  let zero = out[60];
  let end = out[61] + 64;
  out[63] = 7;
  if end <= length { out[0] = out[end]; }
  if zero < length { out[1] = out[zero - 1]; }
  out[2] = out[min(end, length)];
  if end / 4 - 1 < length / 4 { out[3] = out[(end / 4 - 1) * 4 + 4]; }
  if zero >= 0 { out[4] = 5 / zero; }
  let minus_one = i32(zero) - 1;
  if minus_one != 0 { out[5] = u32((i32(zero) - 2147483647 - 1) / minus_one); }
  if zero != 1 { out[6] = 3 / zero + 3 % zero; }
}
