enable wgpu_ray_query;

@group(0) @binding(0) var scene: acceleration_structure;
@group(0) @binding(1) var textures: binding_array<texture_2d<f32>, 4>;
@group(0) @binding(2) @coherent var<storage, read_write> sum: atomic<f32>;

@fragment @early_depth_test(force)
fn main(@builtin(view_index) view: u32) {
    let bits = u64(view) + 1lu;
    debugPrintf("%u", view);
}
