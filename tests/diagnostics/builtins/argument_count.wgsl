@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;

fn f(uv: vec2f) {
    _ = pow(uv);
    _ = sin(uv, uv);
    _ = textureSampleLevel(image, linear, uv);
}
