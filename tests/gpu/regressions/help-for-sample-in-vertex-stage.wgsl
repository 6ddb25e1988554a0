// expect: error
// message has: textureSampleLevel
// Implicit derivatives require the fragment stage, so the message suggests an explicit level.
@group(0) @binding(0) var height_map: texture_2d<f32>;
@group(0) @binding(1) var linear_sampler: sampler;
@vertex fn main(@location(0) uv: vec2f) -> @builtin(position) vec4f { return textureSample(height_map, linear_sampler, uv); }
