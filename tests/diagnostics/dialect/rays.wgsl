// wgslc --dialect wgpu
enable wgpu_ray_query, wgpu_ray_query_vertex_return, wgpu_ray_tracing_pipeline;

struct Payload {
    color: vec4f,
}

@group(0) @binding(0) var scene: acceleration_structure;
var<ray_payload> payload: Payload;

fn find_hit(ray: RayDesc) {
    var query: ray_query<vertex_return>;
    rayQueryInitialize(&query, scene, ray);
    while rayQueryProceed(query) {}
    traceRay(scene, ray, &payload.color);
}

@any_hit @incoming_payload(payload)
fn test_hit(@builtin(position) position: vec4f) {}
