// expect: compiles
// listing has: OpGroupNonUniformBallotBitExtract.*OpSelect %uint \S+ \S+ %uint_0.*OpAccessChain
// With a subgroup size of 32, invocation 9 reads invocation 10, which does not exist. The result
// must be a defined value.
enable subgroups;
@group(0) @binding(0) var<storage, read_write> output: array<u32, 10>;
@compute @workgroup_size(10) fn main(@builtin(local_invocation_index) index: u32) {
    output[subgroupShuffleDown(index, 1)] = 1;
}
