// Regular polygons with 3 to 8 sides, generated with no vertex buffer.
enable wgpu_mesh_shader;

const GRID = vec2(3u, 2u);
const MAX_SIDES = 8u;
const TAU = 6.2831853;

struct Payload {
    radius: f32,
}

struct Vertex {
    @builtin(position) position: vec4f,
}

struct Primitive {
    @builtin(triangle_indices) indices: vec3u,
    @per_primitive @location(0) color: vec4f,
}

struct Mesh {
    @builtin(vertices) vertices: array<Vertex, MAX_SIDES + 1>,
    @builtin(primitives) primitives: array<Primitive, MAX_SIDES>,
    @builtin(vertex_count) vertex_count: u32,
    @builtin(primitive_count) primitive_count: u32,
}

var<task_payload> payload: Payload;
var<workgroup> polygon: Mesh;

@task @payload(payload) @workgroup_size(1)
fn launch() -> @builtin(mesh_task_size) vec3u {
    payload.radius = 0.45;
    return vec3(GRID, 1);
}

fn create_vertex(cell: vec2u, offset: vec2f) -> Vertex {
    let point = (vec2f(cell) + 0.5 + offset) / vec2f(GRID);
    return Vertex(vec4(2 * point.x - 1, 1 - 2 * point.y, 0, 1));
}

// Each invocation generates one corner, and the triangle between it, the next one and the center.
@mesh(polygon) @payload(payload) @workgroup_size(MAX_SIDES)
fn generate(@builtin(workgroup_id) cell: vec3u, @builtin(local_invocation_index) corner: u32) {
    let sides = 3 + cell.x + cell.y * GRID.x;
    if corner == 0 {
        polygon.vertex_count = sides + 1;
        polygon.primitive_count = sides;
        polygon.vertices[sides] = create_vertex(cell.xy, vec2());
    }
    if corner < sides {
        let turn = f32(corner) / f32(sides);
        let direction = vec2(sin(TAU * turn), -cos(TAU * turn));
        polygon.vertices[corner] = create_vertex(cell.xy, payload.radius * direction);
        let indices = vec3(corner, (corner + 1) % sides, sides);
        polygon.primitives[corner] = Primitive(indices, vec4(1 - turn, turn, 0.4, 1));
    }
}

@fragment
fn shade(@per_primitive @location(0) color: vec4f) -> @location(0) vec4f {
    return color;
}
