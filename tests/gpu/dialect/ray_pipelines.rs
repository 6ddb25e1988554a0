//! Ray tracing pipelines and hit objects.

use testkit::gpu::wgpu::Features;
use testkit::gpu::{Buffer, Scene, assert_close};

use super::Builds;
use super::ray_model::{INSTANCES, RAY_COUNT, RAY_FUNCTION, get_ray_origin, list_hits};

const FEATURES: Features =
    Features::EXPERIMENTAL_RAY_TRACING_PIPELINES.union(Features::EXPERIMENTAL_RAY_QUERY);

const VALUE_COUNT: usize = 16;

/// The hit shaders record their built-in values in the payload, which starts with `values[0] = 1`.
/// `body` traces ray `i`.
fn format_shader(directives: &str, body: &str) -> String {
    format!(
        "enable wgpu_ray_tracing_pipeline; {directives} {RAY_FUNCTION}
         struct Payload {{ values: array<f32, {VALUE_COUNT}> }}
         @group(0) @binding(0) var<storage, read_write> out: array<Payload>;
         @group(0) @binding(1) var scene: acceleration_structure;
         var<ray_payload> payload: Payload;
         var<incoming_ray_payload> incoming: Payload;

         @ray_generation fn generate(
             @builtin(ray_invocation_id) id: vec3u, @builtin(num_ray_invocations) size: vec3u,
         ) {{
             let i = id.y * size.x + id.x;
             payload = Payload();
             payload.values[0] = 1;
             {body}
             out[i] = payload;
         }}
         @miss @incoming_payload(incoming) fn record_miss(
             @builtin(world_ray_origin) origin: vec3f, @builtin(ray_t_min) t_min: f32,
         ) {{
             incoming.values[0] *= -1;
             incoming.values[1] = origin.x;
             incoming.values[2] = t_min;
         }}
         @any_hit @incoming_payload(incoming) fn record_candidate() {{ incoming.values[3] = 1; }}
         @closest_hit @incoming_payload(incoming) fn record_hit(
             @builtin(ray_t_current_max) t: f32,
             @builtin(instance_custom_data) custom_data: u32,
             @builtin(instance_index) instance: u32,
             @builtin(primitive_index) primitive: u32,
             @builtin(geometry_index) geometry: u32,
             @builtin(hit_barycentrics) barycentrics: vec2f,
             @builtin(hit_kind) kind: u32,
             @builtin(object_ray_origin) object_origin: vec3f,
             @builtin(object_ray_direction) object_direction: vec3f,
             @builtin(world_ray_direction) world_direction: vec3f,
             @builtin(object_to_world) to_world: mat4x3f,
             @builtin(world_to_object) to_object: mat4x3f,
         ) {{
             incoming.values = array(
                 2 * incoming.values[0], t, f32(custom_data), incoming.values[3], f32(instance),
                 f32(primitive), f32(geometry), barycentrics.x, barycentrics.y, f32(kind),
                 object_origin.x, object_direction.z, world_direction.z, to_world[3].x,
                 to_object[3].z, 0);
         }}"
    )
}

/// The payload of the ray at `ray_index` after it is traced.
fn compute_payload(ray_index: usize, runs_any_hit: bool) -> [f32; VALUE_COUNT] {
    let [x, _] = get_ray_origin(ray_index);
    let mut values = [0.0; VALUE_COUNT];
    let Some(hit) = list_hits(ray_index).next() else {
        values[..3].copy_from_slice(&[-1.0, x, 0.5]);
        return values;
    };
    let [offset_x, _, offset_z] = hit.instance().translation;
    values[..4].copy_from_slice(&[
        2.0,
        hit.t,
        hit.instance().custom_data as f32,
        runs_any_hit.into(),
    ]);
    values[4..7].copy_from_slice(&[hit.instance_index as f32, hit.primitive_index as f32, 0.0]);
    values[7..9].copy_from_slice(&hit.barycentrics);
    // SPIR-V: HitKindFrontFacingTriangleKHR, HitKindBackFacingTriangleKHR
    values[9] = if hit.is_front_face { 254.0 } else { 255.0 };
    values[10..15].copy_from_slice(&[x - offset_x, 1.0, 1.0, offset_x, -offset_z]);
    values
}

#[track_caller]
fn check_payloads(builds: Builds, model: impl Fn(usize) -> [f32; VALUE_COUNT]) {
    let expected: Vec<_> = (0..RAY_COUNT).flat_map(model).collect();
    builds.run(|shader| {
        let output = Buffer::zeroed::<f32>(expected.len());
        let shader = shader.bind(0, 0, output.as_storage());
        shader.bind(0, 1, Scene::new(&INSTANCES).as_binding()).trace_rays([8, 4, 1]);
        assert_close(&output.read(), &expected, 1e-4);
    });
}

#[test]
fn each_stage_reads_its_built_in_values_and_updates_the_payload() {
    let body = "let flags = select(RAY_FLAG_NONE, RAY_FLAG_FORCE_OPAQUE, i % 2 == 1);
        traceRay(scene, create_ray(i, flags, 0xff), &payload);";
    let builds = Builds::new(format_shader("enable primitive_index;", body), FEATURES);
    check_payloads(builds, |ray| compute_payload(ray, ray % 2 == 0));
}

#[test]
fn an_invalid_ray_invokes_no_shader() {
    let body = "var ray = create_ray(i, RAY_FLAG_NONE, 0xff);
        if i % 3 == 1 { ray.tmin = -1; }
        if i % 3 == 2 { ray.flags = RAY_FLAG_FORCE_OPAQUE | RAY_FLAG_FORCE_NO_OPAQUE; }
        traceRay(scene, ray, &payload);";
    let builds = Builds::new(format_shader("enable primitive_index;", body), FEATURES);
    check_payloads(builds, |ray| match ray % 3 {
        0 => compute_payload(ray, true),
        _ => std::array::from_fn(|index| (index == 0).into()),
    });
}

#[test]
fn a_hit_object_defers_the_hit_and_miss_shaders() {
    let body = "var hit: hit_object;
        hitObjectTraceRay(&hit, scene, create_ray(i, RAY_FLAG_NONE, 0xff), &payload);
        reorderThread(&hit);
        hitObjectExecuteShader(&hit, &payload);
        payload.values[15] = select(hitObjectGetIntersection(&hit).t, -1, hitObjectIsMiss(&hit));";
    let directives = "enable primitive_index, wgpu_ray_tracing_invocation_reorder;";
    let features = FEATURES | Features::EXPERIMENTAL_RAY_TRACING_INVOCATION_REORDER;
    let builds = Builds::new(format_shader(directives, body), features).assert_instructions(&[
        "OpHitObjectTraceRayEXT",
        "OpReorderThreadWithHitObjectEXT",
        "OpHitObjectExecuteShaderEXT",
        "OpHitObjectIsMissEXT",
    ]);
    check_payloads(builds, |ray| {
        let mut values = compute_payload(ray, true);
        values[15] = list_hits(ray).next().map_or(-1.0, |hit| hit.t);
        values
    });
}
