// options: optimize
enable wgpu_ray_query;

@group(0) @binding(0) var scene: acceleration_structure;

@fragment
fn main(@location(0) origin: vec3f) -> @location(0) f32 {
    var query: ray_query;
    let flags = RAY_FLAG_TERMINATE_ON_FIRST_HIT;
    rayQueryInitialize(&query, scene, RayDesc(flags, 0xff, 0.1, 100, origin, vec3f(0, 1, 0)));
    rayQueryProceed(&query);
    return f32(rayQueryGetCommittedIntersection(&query).kind == RAY_QUERY_INTERSECTION_NONE);
}
