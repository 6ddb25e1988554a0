// A grid of quads, each of which samples its own texture.
enable wgpu_binding_array;

const COLUMNS = 4u;

@group(0) @binding(0) var textures: binding_array<texture_2d<f32>>;
@group(0) @binding(1) var linear: sampler;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) material: u32,
}

@vertex
fn transform(@builtin(vertex_index) corner: u32, @builtin(instance_index) quad: u32) -> Varyings {
    let uv = vec2f(vec2(corner & 1, corner >> 1));
    let point = (vec2f(vec2(quad % COLUMNS, quad / COLUMNS)) + 0.1 + 0.8 * uv) / f32(COLUMNS);
    return Varyings(vec4(2 * point.x - 1, 1 - 2 * point.y, 0, 1), uv, quad);
}

@fragment
fn shade(in: Varyings) -> @location(0) vec4f {
    return textureSample(textures[in.material], linear, in.uv);
}
