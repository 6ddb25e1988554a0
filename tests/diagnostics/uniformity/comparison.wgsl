@group(0) @binding(0) var shadow: texture_depth_2d;
@group(0) @binding(1) var compare: sampler_comparison;

@fragment fn f(@location(0) at: vec3f) {
    if at.z > 0 { _ = textureSampleCompare(shadow, compare, at.xy, at.z); }
}
