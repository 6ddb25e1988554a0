// wgslc --dialect wgpu
enable wgpu_binding_array;

@group(0) @binding(0) var<storage> numbers: binding_array<u32, 4>;
@group(0) @binding(1) var textures: binding_array<texture_2d<f32>, 4>;

fn get_size(all: binding_array<texture_2d<f32>, 4>) -> vec2u {
    return textureDimensions(textures) + textureDimensions(textures[4]);
}
