// One pass of a bitonic sort. The steps that fit in a block are all taken in workgroup memory.

struct Step { kind: u32, run: u32, gap: u32 }

const SORT_BLOCKS = 0u;
const MERGE_ACROSS_BLOCKS = 1u;

override salt = 1u;

@group(0) @binding(0) var<uniform> current: Step;
@group(0) @binding(1) var<storage> unsorted: array<u32>;
@group(0) @binding(2) var<storage, read_write> keys: array<u32>;

const LANES = 256u;
const BLOCK = 2 * LANES;

var<workgroup> block: array<u32, BLOCK>;

fn pair(index: u32, gap: u32) -> vec2u {
    let low = index / gap * gap * 2 + index % gap;
    return vec2(low, low + gap);
}

fn is_out_of_order(low: u32, high: u32, position: u32, run: u32) -> bool {
    return (low > high) == ((position & run) == 0);
}

fn merge_in_block(lane: u32, start: u32, run: u32, widest: u32) {
    for (var gap = widest; gap > 0; gap /= 2) {
        let at = pair(lane, gap);
        let low = block[at.x];
        let high = block[at.y];
        if is_out_of_order(low, high, start + at.x, run) {
            block[at.x] = high;
            block[at.y] = low;
        }
        workgroupBarrier();
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let start = (group.x + group.z * salt) * BLOCK;
    switch current.kind {
        case SORT_BLOCKS {
            block[lane] = unsorted[start + lane];
            block[lane + LANES] = unsorted[start + lane + LANES];
            workgroupBarrier();
            for (var run = 2u; run <= BLOCK; run *= 2) {
                merge_in_block(lane, start, run, run / 2);
            }
        }
        case MERGE_ACROSS_BLOCKS {
            let at = pair(start / 2 + lane, current.gap);
            let low = keys[at.x];
            let high = keys[at.y];
            if is_out_of_order(low, high, at.x, current.run) {
                keys[at.x] = high;
                keys[at.y] = low;
            }
            return;
        }
        default {
            block[lane] = keys[start + lane];
            block[lane + LANES] = keys[start + lane + LANES];
            workgroupBarrier();
            merge_in_block(lane, start, current.run, current.gap);
        }
    }
    keys[start + lane] = block[lane];
    keys[start + lane + LANES] = block[lane + LANES];
}
