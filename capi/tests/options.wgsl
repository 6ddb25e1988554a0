// Every option must change the output of this shader.

enable f16, wgpu_binding_array, wgpu_mesh_shader, wgpu_ray_query, wgpu_ray_tracing_pipeline;

struct Uniforms { axes: mat2x2f, count: u32, odd: array<vec4u, 2> }
struct Painted { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }

override gain = 1.0;

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
@group(0) @binding(1) var<storage, read_write> data: array<u32>;
@group(0) @binding(2) var image: texture_2d<f32>;
@group(0) @binding(3) var canvas: texture_storage_2d<bgra8unorm, write>;
@group(0) @binding(4) var video: texture_external;

var<workgroup> total: atomic<u32>;

fn once(n: u32) -> u32 {
    var steps = n;
    while steps != 1 { steps = data[steps] / n; }
    return dot4U8Packed(steps, n);
}

@compute @workgroup_size(8) fn count() {
    data[uniforms.odd[uniforms.count].x] = atomicAdd(&total, once(uniforms.count));
    let coords = vec2(uniforms.count);
    textureStore(canvas, coords, textureLoad(image, coords, 0) + textureLoad(video, coords));
}

@vertex fn transform(@location(0) coords: vec2f) -> @builtin(position) vec4f {
    return vec4(uniforms.axes * coords * gain, 0, 1);
}

@fragment fn paint(@location(0) shade: f16) -> Painted {
    if shade < 0 { discard; }
    return Painted(vec4(dpdx(f32(shade))), f32(shade));
}

struct Vertex { @builtin(position) position: vec4f }
struct Point { @builtin(point_index) index: u32 }
struct Points {
    @builtin(vertices) vertices: array<Vertex, 2>, @builtin(vertex_count) vertex_count: u32,
    @builtin(primitives) points: array<Point, 2>, @builtin(primitive_count) point_count: u32,
}

@group(0) @binding(5) var scenes: binding_array<acceleration_structure, 4>;
var<task_payload> job: u32;
var<workgroup> points: Points;
var<ray_payload> shading: u32;

@task @payload(job) @workgroup_size(1) fn dispatch() -> @builtin(mesh_task_size) vec3u {
    var query: ray_query;
    return vec3(uniforms.count, u32(rayQueryProceed(&query)), 1);
}

@mesh(points) @payload(job) @workgroup_size(1) fn emit() { points.points[0].index = job; }

@ray_generation fn generate() {
    traceRay(scenes[uniforms.count], RayDesc(uniforms.count, 1, 0, 1, vec3(0), vec3(1)), &shading);
}
