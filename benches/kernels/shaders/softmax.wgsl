// The softmax of each row, with one workgroup per row.

struct Uniforms { rows: u32, columns: u32, temperature: f32 }

override salt = 1u;

const WORKGROUP_SIZE = 64u;

@group(0) @binding(0) var<uniform> u: Uniforms;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;

var<workgroup> shared_max: array<f32, WORKGROUP_SIZE>;
var<workgroup> shared_sum: array<f32, WORKGROUP_SIZE>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let row = group.x + group.z * salt;
    let thread = local.x;
    if (row >= u.rows) {
        return;
    }
    let base = row * u.columns;

    var local_max = -3.0e38;
    for (var i = thread; i < u.columns; i += WORKGROUP_SIZE) {
        local_max = max(local_max, input[base + i] / u.temperature);
    }
    shared_max[thread] = local_max;
    workgroupBarrier();
    for (var stride = WORKGROUP_SIZE / 2u; stride > 0u; stride = stride >> 1u) {
        if (thread < stride) {
            shared_max[thread] = max(shared_max[thread], shared_max[thread + stride]);
        }
        workgroupBarrier();
    }
    let row_max = shared_max[0];

    var local_sum = 0.0;
    for (var i = thread; i < u.columns; i += WORKGROUP_SIZE) {
        let value = exp(input[base + i] / u.temperature - row_max);
        output[base + i] = value;
        local_sum += value;
    }
    shared_sum[thread] = local_sum;
    workgroupBarrier();
    for (var stride = WORKGROUP_SIZE / 2u; stride > 0u; stride = stride >> 1u) {
        if (thread < stride) {
            shared_sum[thread] += shared_sum[thread + stride];
        }
        workgroupBarrier();
    }

    let inverse_sum = 1.0 / shared_sum[0];
    for (var i = thread; i < u.columns; i += WORKGROUP_SIZE) {
        output[base + i] *= inverse_sum;
    }
}
