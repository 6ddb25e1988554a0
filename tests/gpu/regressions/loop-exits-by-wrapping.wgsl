// expect: 2 2 3 2 5
// Mesa miscomputes the iteration count of a loop with constant bounds whose only exit needs a wraparound.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(1) fn main() {
  var counts: array<u32, 5>;
  for (var i = 4294967294u; i >= 9; i++) { counts[0]++; }
  for (var i = 1u; i <= 4294967286; i--) { counts[1]++; }
  for (var i = 2147483645; i > 0; i++) { counts[2]++; }
  for (var i = 4294967290u; i > 20; i += 3) { counts[3]++; }
  for (var i = 4u; i < 5; i--) { counts[4]++; }
  for (var i = 0; i < 5; i++) { out[i] = counts[i]; }
}
