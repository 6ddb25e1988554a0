@group(0) @binding(0) var albedo: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;

fn shade(uv: vec2f, m: mat2x2f, i: i32) -> vec4f {
    let color = albedo.Sample(linear, uv);
    let moved = mul(m, uv);
    let rest = fmod(uv.x, 2.0);
    let scale = (f32) i;
    let count: u32 = uv.x;
    return color * scale;
}
