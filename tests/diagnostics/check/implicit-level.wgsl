@group(0) @binding(0) var color_map: texture_2d<f32>;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var linear_sampler: sampler;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;

fn sample_shadow() -> f32 {
    return textureSampleCompare(shadow_map, shadow_sampler, vec2f(), 0.5);
}

@vertex fn direct() -> @builtin(position) vec4f {
    return textureSample(color_map, linear_sampler, vec2f());
}

@compute @workgroup_size(1) fn biased() {
    _ = textureSampleBias(color_map, linear_sampler, vec2f(), 1);
}

@compute @workgroup_size(1) fn indirect() {
    _ = sample_shadow();
}
