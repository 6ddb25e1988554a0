// options: 1.4
// From SPIR-V 1.4 an entry point lists every global that it uses.
struct Varyings {
    @builtin(position) @invariant position: vec4f,
    @location(1) @interpolate(linear, centroid) shade: f32,
}

@group(0) @binding(0) var<uniform> corner: vec4f;

@vertex
fn place() -> Varyings {
    return Varyings(corner, 0.5);
}

@fragment
fn paint(in: Varyings, @builtin(sample_index) index: u32) -> @builtin(frag_depth, less) f32 {
    return in.shade + f32(index);
}
