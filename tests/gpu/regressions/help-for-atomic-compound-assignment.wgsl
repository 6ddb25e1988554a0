// expect: error
// message has: help.*atomicAdd
// The help must suggest a read-modify-write builtin: atomicStore would lose concurrent updates.
@group(0) @binding(0) var<storage, read_write> counter: atomic<u32>;
@compute @workgroup_size(64) fn main() { counter += 1; }
