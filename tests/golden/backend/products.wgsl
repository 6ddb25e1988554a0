// options: precise_floats strip
// Each kind of float product has its own instruction, and none may be fused.
@fragment
fn main(@location(0) v: vec2f) -> @location(0) vec2f {
    let m = mat2x2f(v, v.yx);
    return (v.x * m * m) * (v.y * v) + v * m * v - dot(v, v) % v.x;
}
