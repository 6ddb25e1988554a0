// A scene seen from above, with one ray for visibility and one toward the light.
enable wgpu_ray_query;

const TO_LIGHT = normalize(vec3(-1.0, 0.5, 1.0));

@group(0) @binding(0) var scene: acceleration_structure;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) point: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Varyings {
    let point = vec2f(vec2(corner & 1, corner >> 1)) * 2 - 1;
    return Varyings(vec4(point, 0, 1), point);
}

fn trace(origin: vec3f, direction: vec3f) -> RayIntersection {
    var query: ray_query;
    rayQueryInitialize(&query, scene, RayDesc(RAY_FLAG_NONE, 0xff, 0.001, 10.0, origin, direction));
    while rayQueryProceed(&query) {}
    return rayQueryGetCommittedIntersection(&query);
}

@fragment
fn shade(in: Varyings) -> @location(0) vec4f {
    let eye = vec3(in.point, 2);
    let hit = trace(eye, vec3(0, 0, -1));
    // The ground is the plane z = 0, and is not in the acceleration structure.
    var height = 0.0;
    var color = vec3(0.8);
    if hit.kind != RAY_QUERY_INTERSECTION_NONE {
        height = eye.z - hit.t;
        color = select(vec3(1.0, 0.4, 0.2), vec3(0.2, 0.6, 1.0), hit.instance_custom_data == 1);
    }
    let is_lit = trace(vec3(in.point, height), TO_LIGHT).kind == RAY_QUERY_INTERSECTION_NONE;
    return vec4(color * select(0.5, 1.0, is_lit), 1);
}
