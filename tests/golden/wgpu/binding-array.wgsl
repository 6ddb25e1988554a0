enable wgpu_binding_array;

@group(0) @binding(0) var textures: binding_array<texture_2d<f32>, 4>;
@group(0) @binding(1) var linear: sampler;

@fragment
fn main(@location(0) uv: vec2f, @location(1) @interpolate(flat) material: u32) -> @location(0) vec4f {
    return textureSample(textures[material], linear, uv);
}
