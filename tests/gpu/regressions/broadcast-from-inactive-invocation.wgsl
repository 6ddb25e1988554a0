// expect: compiles
// listing has: OpSelect
// If invocation 127 does not exist, the broadcast is poison, which an index clamp propagates.
enable subgroups;
@group(0) @binding(0) var<storage, read_write> output: array<u32, 4>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) index: u32) {
    output[subgroupBroadcast(index, 127)] = 1;
}
