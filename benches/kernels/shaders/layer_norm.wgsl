// Layer normalization, with one workgroup per row. The row is cached in workgroup memory.

struct Uniforms { rows: u32, columns: u32, epsilon: f32 }

override salt = 1u;

const WORKGROUP_SIZE = 64u;
const MAX_COLUMNS = 2048u;

@group(0) @binding(0) var<uniform> u: Uniforms;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read> weight: array<f32>;
@group(0) @binding(3) var<storage, read> bias: array<f32>;
@group(0) @binding(4) var<storage, read_write> output: array<f32>;

var<workgroup> row_cache: array<f32, MAX_COLUMNS>;
var<workgroup> shared_sum: array<f32, WORKGROUP_SIZE>;

fn reduce_sum(value: f32, thread: u32) -> f32 {
    shared_sum[thread] = value;
    workgroupBarrier();
    var stride = WORKGROUP_SIZE / 2u;
    loop {
        if (stride == 0u) {
            break;
        }
        if (thread < stride) {
            shared_sum[thread] = shared_sum[thread] + shared_sum[thread + stride];
        }
        workgroupBarrier();
        stride = stride >> 1u;
    }
    return workgroupUniformLoad(&shared_sum[0]);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let row = group.x + group.z * salt;
    let thread = local.x;
    if (row >= u.rows) {
        return;
    }
    let base = row * u.columns;
    let elements_per_thread = (u.columns + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;

    var sum = 0.0;
    for (var i = 0u; i < elements_per_thread; i++) {
        let column = thread + i * WORKGROUP_SIZE;
        if (column < u.columns) {
            let value = input[base + column];
            row_cache[column] = value;
            sum += value;
        }
    }
    let mean = reduce_sum(sum, thread) / f32(u.columns);

    var squares = 0.0;
    var column = thread;
    while (column < u.columns) {
        let difference = row_cache[column] - mean;
        squares += difference * difference;
        column += WORKGROUP_SIZE;
    }
    let scale = inverseSqrt(reduce_sum(squares, thread) / f32(u.columns) + u.epsilon);

    for (var i = thread; i < u.columns; i += WORKGROUP_SIZE) {
        output[base + i] = (row_cache[i] - mean) * scale * weight[i] + bias[i];
    }
}
