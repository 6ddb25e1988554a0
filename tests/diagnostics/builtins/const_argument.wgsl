@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;
override channel: u32;

fn f(uv: vec2f, shift: vec2i) {
    _ = textureSample(image, linear, uv, shift);
    _ = textureSample(image, linear, uv, vec2(0, 8));
    _ = textureGather(channel, image, linear, uv);
    _ = textureGather(4, image, linear, uv);
}
