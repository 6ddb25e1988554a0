// Sums a share of the values in each workgroup: first a strided loop, then a tree.

override salt = 1u;

@group(0) @binding(0) var<storage> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;

const LANES = 256u;

var<workgroup> partial: array<f32, LANES>;

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    var sum = 0.0;
    for (var i = (group.x + group.z * salt) * LANES + lane; i < arrayLength(&values); i += groups.x * LANES) {
        sum += values[i];
    }
    partial[lane] = sum;
    workgroupBarrier();

    for (var half = LANES / 2; half > 0; half >>= 1) {
        if lane < half {
            partial[lane] += partial[lane + half];
        }
        workgroupBarrier();
    }
    if lane == 0 {
        sums[group.x] = partial[0];
    }
}
