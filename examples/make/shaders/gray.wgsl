@fragment
fn main(@location(0) color: vec4f) -> @location(0) vec4f {
    return vec4(vec3(luminance(color.rgb)), color.a);
}
