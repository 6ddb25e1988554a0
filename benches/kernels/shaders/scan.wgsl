// An exclusive prefix sum of each block, by an up-sweep and a down-sweep in workgroup memory.

override salt = 1u;

const WORKGROUP_SIZE = 128u;
const BLOCK_SIZE = 2u * WORKGROUP_SIZE;

@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> block_sums: array<u32>;
@group(0) @binding(2) var<storage, read_write> output: array<u32>;

var<workgroup> sums: array<u32, BLOCK_SIZE>;

fn load_input(index: u32) -> u32 {
    if (index < arrayLength(&input)) {
        return input[index];
    }
    return 0u;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let block = group.x + group.z * salt;
    let first = block * BLOCK_SIZE + 2u * thread;
    sums[2u * thread] = load_input(first);
    sums[2u * thread + 1u] = load_input(first + 1u);

    var offset = 1u;
    for (var count = BLOCK_SIZE >> 1u; count > 0u; count >>= 1u) {
        workgroupBarrier();
        if (thread < count) {
            let left = offset * (2u * thread + 1u) - 1u;
            let right = offset * (2u * thread + 2u) - 1u;
            sums[right] += sums[left];
        }
        offset *= 2u;
    }

    if (thread == 0u) {
        block_sums[block] = sums[BLOCK_SIZE - 1u];
        sums[BLOCK_SIZE - 1u] = 0u;
    }

    for (var count = 1u; count < BLOCK_SIZE; count *= 2u) {
        offset >>= 1u;
        workgroupBarrier();
        if (thread < count) {
            let left = offset * (2u * thread + 1u) - 1u;
            let right = offset * (2u * thread + 2u) - 1u;
            let left_sum = sums[left];
            sums[left] = sums[right];
            sums[right] += left_sum;
        }
    }
    workgroupBarrier();

    if (first < arrayLength(&output)) {
        output[first] = sums[2u * thread];
    }
    if (first + 1u < arrayLength(&output)) {
        output[first + 1u] = sums[2u * thread + 1u];
    }
}
