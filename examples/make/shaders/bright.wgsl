override threshold = 0.8;

@fragment
fn main(@location(0) color: vec4f) -> @location(0) vec4f {
    return color * step(threshold, luminance(color.rgb));
}
