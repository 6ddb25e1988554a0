// Each extension is asked for once.
var<private> half: vec2h = vec2(1h, 2h);

struct Vertex {
    @builtin(position) position: vec4f,
    @builtin(clip_distances) clip: array<f32, 2>,
}

struct Blend {
    @location(0) @blend_src(0) color: vec4f,
    @location(0) @blend_src(1) weight: vec4f,
}

@fragment
fn shade(@builtin(primitive_index) primitive: u32) {}

@compute @workgroup_size(64) @subgroup_size(32)
fn main(@builtin(subgroup_size) size: u32, @builtin(subgroup_id) id: u32) {}
