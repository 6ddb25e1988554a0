@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var output: texture_storage_2d<rgba8unorm, write>;

fn f(uv: vec2f, at: vec2u) {
    _ = textureLoad(image, uv, 0);
    _ = textureLoad(output, at);
}
