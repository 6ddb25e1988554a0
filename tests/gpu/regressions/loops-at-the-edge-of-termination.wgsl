// expect: 5 0 5 0 0 0 4 5 0 2 0 0 5 0 3 0 0 7 0 0 4 4 0 7 31 32 3 0 2 5 5 0
// Each loop runs with the last operands for which it is finite, often after a wraparound, and with
// the first for which it is not. An infinite loop ends at its first test, or once its variable is 0.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;

fn count_below(operands: vec3u) -> u32 {
  let bounds = vec3<u32>(operands + out[63]);
  var count = 0u;
  for (var x = bounds.x; x < bounds.y; x += bounds.z) { count++; }
  return count;
}

fn count_up_to(operands: vec3u) -> u32 {
  let bounds = vec3<u32>(operands + out[63]);
  var count = 0u;
  for (var x = bounds.x; x <= bounds.y; x += bounds.z) { count++; }
  return count;
}

fn count_above(operands: vec3u) -> u32 {
  let bounds = vec3<u32>(operands + out[63]);
  var count = 0u;
  for (var x = bounds.x; x > bounds.y; x += bounds.z) { count++; }
  return count;
}

fn count_until(operands: vec3u) -> u32 {
  let bounds = vec3<u32>(operands + out[63]);
  var count = 0u;
  for (var x = bounds.x; x != bounds.y; x += bounds.z) { count++; }
  return count;
}

fn count_below_signed(operands: vec3u) -> u32 {
  let bounds = vec3<i32>(operands + out[63]);
  var count = 0u;
  for (var x = bounds.x; x < bounds.y; x += bounds.z) { count++; }
  return count;
}

fn count_down_to_signed(operands: vec3u) -> u32 {
  let bounds = vec3<i32>(operands + out[63]);
  var count = 0u;
  for (var x = bounds.x; x >= bounds.y; x += bounds.z) { count++; }
  return count;
}

fn count_doubling(limit: u32) -> u32 {
  var count = 0u;
  let end = limit + out[63];
  for (var x = 1u; x < end; x *= 2) { count++; }
  return count;
}

fn count_floats(start: f32, limit: f32) -> u32 {
  let bounds = vec2(start, limit) + f32(out[63]);
  var count = 0u;
  for (var x = bounds.x; x < bounds.y; x += 1) { count++; }
  return count;
}

// `x <= end` always holds, and the second exit ends the loop after the wraparound.
fn count_with_break(limit: u32) -> u32 {
  var count = 0u;
  let end = limit + out[63];
  for (var x = end - 1; x <= end; x++) {
    count++;
    if x == 2 { break; }
  }
  return count;
}

fn count_with_flag(limit: u32) -> u32 {
  var count = 0u;
  let end = limit + out[63];
  var x = out[62];
  var is_first = true;
  loop {
    if !is_first { x += 0x60000000; }
    is_first = false;
    if x >= end { break; }
    count++;
  }
  return count;
}

@compute @workgroup_size(1)
fn main() {
  out[0] = count_below(vec3u(0x0, 0xe0000000, 0x60000000));
  out[1] = count_below(vec3u(0x0, 0xe0000001, 0x60000000));
  out[2] = count_below(vec3u(0x5, 0xe0000005, 0x60000000));
  out[3] = count_below(vec3u(0x5, 0xe0000006, 0x60000000));
  out[4] = count_below(vec3u(0x1, 0x9, 0x0));
  out[5] = count_below(vec3u(0x9, 0x9, 0x0));
  out[6] = count_below(vec3u(0x0, 0x100, 0x40));
  out[7] = count_up_to(vec3u(0x0, 0xdfffffff, 0x60000000));
  out[8] = count_up_to(vec3u(0x0, 0xe0000000, 0x60000000));
  out[9] = count_up_to(vec3u(0xfffffffd, 0xfffffffe, 0x1));
  out[10] = count_up_to(vec3u(0xfffffffd, 0xffffffff, 0x1));
  out[11] = count_up_to(vec3u(0x0, 0x0, 0x0));
  out[12] = count_above(vec3u(0xe0000001, 0x1, 0xa0000000));
  out[13] = count_above(vec3u(0xe0000001, 0x0, 0xa0000000));
  out[14] = count_until(vec3u(0x3, 0x20000003, 0x60000000));
  out[15] = count_until(vec3u(0x3, 0x20000004, 0x60000000));
  out[16] = count_until(vec3u(0x3, 0x10000003, 0x60000000));
  out[17] = count_below_signed(vec3u(0x0, 0x60000000, 0xa0000000));
  out[18] = count_below_signed(vec3u(0x0, 0x60000001, 0xa0000000));
  out[19] = count_below_signed(vec3u(0xfffffffb, 0xfffffffc, 0x0));
  out[20] = count_below_signed(vec3u(0xfffffff8, 0x8, 0x4));
  out[21] = count_down_to_signed(vec3u(0x1, 0x80000002, 0xa0000000));
  out[22] = count_down_to_signed(vec3u(0x1, 0x80000001, 0xa0000000));
  out[23] = count_down_to_signed(vec3u(0x3, 0xfffffffd, 0xffffffff));
  out[24] = count_doubling(0x80000000);
  out[25] = count_doubling(0x80000001);
  out[26] = count_floats(16777213, 16777216);
  out[27] = count_floats(16777213, 16777218);
  out[28] = count_floats(-16777216, -16777214);
  out[29] = count_with_break(0xffffffff);
  out[30] = count_with_flag(0xe0000000);
  out[31] = count_with_flag(0xe0000001);
}
