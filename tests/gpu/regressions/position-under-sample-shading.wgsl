// expect: compiles
// listing has: Floor
// `position` is the pixel center for every sample, but Vulkan's FragCoord is the sample location.
@fragment fn main(@builtin(position) position: vec4f, @builtin(sample_index) index: u32) -> @location(0) vec4f {
    return vec4(fract(position.xy), f32(index), 1);
}
