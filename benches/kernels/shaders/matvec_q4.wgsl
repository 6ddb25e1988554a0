// A matrix-vector product with 4-bit weights in blocks of 32. Each workgroup computes one row.

struct Uniforms { rows: u32, columns: u32, alpha: f32 }

struct Block {
    scale: f32,
    minimum: f32,
    quants: array<u32, 4>,
}

override salt = 1u;
override WORKGROUP_SIZE: u32 = 32u;

const BLOCK_SIZE = 32u;
const MAX_WORKGROUP_SIZE = 256u;

@group(0) @binding(0) var<uniform> u: Uniforms;
@group(0) @binding(1) var<storage, read> weights: array<Block>;
@group(0) @binding(2) var<storage, read> input: array<f32>;
@group(0) @binding(3) var<storage, read_write> output: array<f32>;

var<workgroup> partial_sums: array<f32, MAX_WORKGROUP_SIZE>;

fn dequantize(block: Block, index: u32) -> f32 {
    let word = block.quants[index / 8u];
    let quant = (word >> ((index % 8u) * 4u)) & 0xfu;
    return f32(quant) * block.scale + block.minimum;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let row = group.x + group.z * salt;
    if (row >= u.rows) {
        return;
    }

    let blocks_per_row = u.columns / BLOCK_SIZE;
    var sum = 0.0;
    for (var b = local.x; b < blocks_per_row; b += WORKGROUP_SIZE) {
        let block = weights[row * blocks_per_row + b];
        for (var i = 0u; i < BLOCK_SIZE; i++) {
            sum += dequantize(block, i) * input[b * BLOCK_SIZE + i];
        }
    }
    partial_sums[local.x] = sum;
    workgroupBarrier();

    for (var stride = WORKGROUP_SIZE / 2u; stride > 0u; stride = stride / 2u) {
        if (local.x < stride) {
            partial_sums[local.x] += partial_sums[local.x + stride];
        }
        workgroupBarrier();
    }
    if (local.x == 0u) {
        output[row] = partial_sums[0] * u.alpha;
    }
}
