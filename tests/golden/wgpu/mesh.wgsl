// options: optimize
enable wgpu_mesh_shader;

struct Vertex { @builtin(position) position: vec4f }
struct Primitive { @builtin(triangle_indices) indices: vec3u }
struct Geometry {
    @builtin(vertices) vertices: array<Vertex, 3>,
    @builtin(primitives) primitives: array<Primitive, 1>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(primitive_count) primitive_count: u32,
}

var<workgroup> geometry: Geometry;

@mesh(geometry) @workgroup_size(3)
fn main(@builtin(local_invocation_index) index: u32) {
    geometry.vertices[index].position = vec4f(f32(index & 1), f32(index >> 1), 0, 1);
    if index == 0 {
        geometry.primitives[0].indices = vec3(0, 1, 2);
        geometry.vertex_count = 3;
        geometry.primitive_count = 1;
    }
}
