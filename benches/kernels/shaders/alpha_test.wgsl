// Alpha-tested foliage. The fragments that pass filter a shadow map with a run-time radius.

struct Material { tint: vec3f, alpha_cutoff: f32, shadow_radius: i32, shadow_bias: f32 }

override salt = 1u;

@group(0) @binding(0) var<uniform> material: Material;
@group(0) @binding(1) var base_texture: texture_2d<f32>;
@group(0) @binding(2) var shadow_map: texture_2d<f32>;
@group(0) @binding(3) var linear_sampler: sampler;

fn compute_visibility(shadow_position: vec3f) -> f32 {
    let size = vec2i(textureDimensions(shadow_map));
    let center = vec2i(shadow_position.xy * vec2f(size));
    var visibility = 0.0;
    var sample_count = 0.0;
    for (var y = -material.shadow_radius; y <= material.shadow_radius; y++) {
        for (var x = -material.shadow_radius; x <= material.shadow_radius; x++) {
            let texel = clamp(center + vec2i(x, y), vec2i(0), size - 1);
            let depth = textureLoad(shadow_map, texel, 0).r;
            visibility += select(0.0, 1.0, shadow_position.z - material.shadow_bias <= depth);
            sample_count += 1.0;
        }
    }
    return visibility / sample_count;
}

@fragment
fn main(@builtin(position) position: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let base = textureSample(base_texture, linear_sampler, uv);
    if (base.a < material.alpha_cutoff) {
        discard;
    }
    let visibility = compute_visibility(vec3f(uv, 0.5 + position.z * f32(salt)));
    return vec4f(base.rgb * material.tint * (0.25 + 0.75 * visibility), 1.0);
}
