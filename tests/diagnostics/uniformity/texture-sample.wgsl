@group(0) @binding(0) var t: texture_2d<f32>;
@group(0) @binding(1) var s: sampler;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    var is_inside = false;
    is_inside = uv.x < 0.5;
    if !is_inside {
        return vec4f();
    }
    return textureSample(t, s, uv);
}
