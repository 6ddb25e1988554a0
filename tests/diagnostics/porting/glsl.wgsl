fn sdf(p: vec2f) -> f32 { return length(p); }
fn sdf(p: vec3f) -> f32 { return length(p); }
fn split(inout x: f32) {}
fn nothing() -> void {}
@group(0) @binding(0) var image: sampler2D;

fn shade(uv: vec2f, model: mat4x4f, i: i32) -> f32 {
    vec3 c = vec3f(uv, sdf(vec3f()));
    var a = 1.0, b = 2.0;
    let wrapped = mod(uv.x, 2.0);
    let angle = atan(uv.y, uv.x);
    let normal = mat3x3f(model);
    let back = inverse(model);
    let bits = floatBitsToUint(uv.x);
    let weights: array<f32, 2> = {0.25, 0.75};
    for (int k = 0; k < 2; k++) {
        if weights[k] > a { break; }
        let whole: i32 = uv.x;
    }
    switch i { case 0: return b; }
    return c.x + gl_FragCoord.x;
}
