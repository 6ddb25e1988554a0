// The wrapper passes the pipeline's `constants` to wgslc.
override scale: f32;

struct Vertex {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> Vertex {
    const positions = array(vec2f(0, 1), vec2f(-1, -1), vec2f(1, -1));
    const colors = array(vec3f(1, 0, 0), vec3f(0, 1, 0), vec3f(0, 0, 1));
    return Vertex(vec4f(positions[index] * scale, 0, 1), colors[index]);
}

@fragment
fn fragment_main(input: Vertex) -> @location(0) vec4f {
    return vec4f(input.color, 1);
}
