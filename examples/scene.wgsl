// A compute pass positions beads on a ring, and a render pass draws them.

struct Scene {
    radius: f32,
    center: vec2f,
    light: vec3f,
}

struct Bead {
    center: vec2f,
    hue: f32,
}

override count: u32;
override width = 8u;
override bead_radius = 0.1;

@group(0) @binding(3) var<uniform> scene: Scene;
@group(2) @binding(9) var<storage, read_write> output_beads: array<Bead>;
@group(1) @binding(4) var<storage> beads: array<Bead>;
@group(1) @binding(10) var palette: texture_2d<f32>;
@group(1) @binding(20) var blend: sampler;

@compute @workgroup_size(width)
fn arrange(@builtin(global_invocation_id) id: vec3u) {
    if id.x < count {
        let turn = f32(id.x) / f32(count);
        let angle = radians(360 * turn);
        output_beads[id.x] = Bead(scene.center + scene.radius * vec2(sin(angle), cos(angle)), turn);
    }
}

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) hue: f32,
}

@vertex
fn transform(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> Corner {
    let offset = vec2f(vec2(corner & 1, corner >> 1)) * 2 - 1;
    let bead = beads[index];
    return Corner(vec4(bead.center + offset * bead_radius, 0, 1), offset, bead.hue);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    let color = textureSample(palette, blend, vec2(corner.hue, 0.5)).rgb;
    let depth_squared = 1 - dot(corner.offset, corner.offset);
    if depth_squared < 0 {
        discard;
    }
    let normal = vec3(corner.offset, sqrt(depth_squared));
    return vec4(color * (0.2 + 0.8 * saturate(dot(normal, normalize(scene.light)))), 1);
}
