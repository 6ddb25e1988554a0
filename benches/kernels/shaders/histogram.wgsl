// A histogram of colours, four bits to a channel. Each workgroup counts into its own copy, which
// takes all the 16 KiB that WebGPU promises and relies on its being zeroed.

override salt = 1u;

@group(0) @binding(0) var<storage> pixels: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<atomic<u32>, BINS>;

const LANES = 256u;
const PIXELS_PER_LANE = 16u;
const BINS = 4096u;

var<workgroup> counts: array<atomic<u32>, BINS>;

fn bin_of(pixel: u32) -> u32 {
    let levels = (vec3(pixel) >> vec3(4u, 12u, 20u)) & vec3(15u);
    return dot(levels, vec3(1u, 16u, 256u));
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let first = (group.x + group.z * salt) * LANES * PIXELS_PER_LANE + lane;
    for (var i = 0u; i < PIXELS_PER_LANE; i++) {
        let index = first + i * LANES;
        if index < arrayLength(&pixels) {
            atomicAdd(&counts[bin_of(pixels[index])], 1u);
        }
    }
    workgroupBarrier();

    for (var bin = lane; bin < BINS; bin += LANES) {
        let count = atomicLoad(&counts[bin]);
        if count != 0 {
            atomicAdd(&totals[bin], count);
        }
    }
}
