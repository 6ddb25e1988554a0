// wgslc --dialect wgpu
enable wgpu_mesh_shader;

struct Vertex {
    @builtin(position) position: vec4f,
}

struct Primitive {
    @location(0) color: vec4f,
}

struct Mesh {
    @builtin(vertices) vertices: array<Vertex, 3>,
    @builtin(primitives) primitives: array<Primitive, 1>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(primitive_count) primitive_count: u32,
}

var<workgroup> output: Mesh;
var<workgroup> vertex: Vertex;
var<task_payload> payload: vec4f;

@task @workgroup_size(1)
fn cull() {}

@mesh(output) @payload(payload) @workgroup_size(1)
fn expand() {
    payload.x = 1;
}

@mesh(vertex) @workgroup_size(1)
fn copy() {
    vertex.position = payload;
}
