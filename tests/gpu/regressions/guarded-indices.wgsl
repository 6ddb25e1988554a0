// expect: 0 0 0 0 9 9 9 9
// Each index is just outside the scope or the range of its guard, so it must be clamped. An
// unclamped one would reach a canary on either side of `values`, or leave the last element unset.
struct Fenced { before: array<u32, 2>, values: array<u32, 4>, after: array<u32, 2> }
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> fenced: Fenced;

fn count_hit(index: u32) {
  out[index] += fenced.values[3];
  fenced.values[3] = 0;
}

@compute @workgroup_size(1)
fn main() {
  let four = out[63] + 4;
  let minus_one = i32(out[62]) - 1;
  let zero = out[61];

  if four <= 4 { fenced.values[four] = 9; }
  count_hit(4);
  if minus_one < 4 { fenced.values[minus_one] = 4; }
  count_hit(5);
  if zero < 5 { fenced.values[zero - 1] = 5; }
  count_hit(5);
  if four < 3 { fenced.values[four + 1] = 100; }
  fenced.values[four + 1] = 4;
  count_hit(6);
  if four < 4 || zero == 0 { fenced.values[four] = 5; }
  count_hit(6);
  loop {
    if four >= 4 { continue; }
    fenced.values[four] = 100;
    continuing {
      fenced.values[four] = 4;
      break if zero == 0;
    }
  }
  count_hit(7);
  if any(vec2(zero, four) < vec2(4)) { fenced.values[four] = 5; }
  count_hit(7);

  out[0] = fenced.before[0];
  out[1] = fenced.before[1];
  out[2] = fenced.after[0];
  out[3] = fenced.after[1];
}
