// expect: error
// message has: help
// message has: return;\n[ |]*------
// The `return` makes control flow non-uniform at the barrier.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= 100 {
    return;
  }
  workgroupBarrier();
  out[id.x] = 1;
}
