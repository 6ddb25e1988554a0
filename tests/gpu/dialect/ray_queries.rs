//! Ray queries, and the guards against invalid rays and calls in the wrong state.

use testkit::gpu::wgpu::Features;
use testkit::gpu::{Binding, Geometry, Instance, Scene, assert_close};

use super::ray_model::{Hit, INSTANCES, RAY_COUNT, RAY_FUNCTION, TRIANGLES, list_hits};
use super::{Builds, declare_buffers, dispatch_once};

const FEATURES: Features = Features::EXPERIMENTAL_RAY_QUERY;

/// Invocation `i` runs `body`, and passes each result to `emit`.
fn format_shader(directives: &str, scene_type: &str, body: &str, result_count: usize) -> String {
    format!(
        "enable wgpu_ray_query; {directives} {} {RAY_FUNCTION}
         @group(1) @binding(0) var scene: {scene_type};
         var<private> cursor: u32;
         fn emit(value: f32) {{ out[cursor] = value; cursor++; }}
         @compute @workgroup_size({RAY_COUNT}) fn main(@builtin(local_invocation_index) i: u32) {{
             cursor = i * {result_count}; {body}
         }}",
        declare_buffers("f32", "f32")
    )
}

fn create_builds(body: &str, result_count: usize) -> Builds {
    Builds::new(format_shader("", "acceleration_structure", body, result_count), FEATURES)
}

/// Compares the results of each ray with `model` of its index.
#[track_caller]
fn check_rays<const N: usize>(
    builds: &Builds,
    create_scene: impl Fn() -> Binding,
    model: impl Fn(usize) -> [f32; N],
) {
    let expected: Vec<_> = (0..RAY_COUNT).flat_map(model).collect();
    builds.run(|shader| {
        let (shader, input) = (shader.bind(1, 0, create_scene()), [f32::NAN, f32::INFINITY]);
        assert_close(&dispatch_once(shader, &input, expected.len()), &expected, 1e-4);
    });
}

fn create_scene() -> Binding {
    Scene::new(&INSTANCES).as_binding()
}

fn get_distance(hit: Option<Hit>) -> f32 {
    hit.map_or(0.0, |hit| hit.t)
}

#[test]
fn the_committed_intersection_is_the_nearest() {
    let body = "var query: ray_query;
        rayQueryInitialize(&query, scene, create_ray(i, RAY_FLAG_FORCE_OPAQUE, 0xff));
        while rayQueryProceed(&query) {}
        let hit = rayQueryGetCommittedIntersection(&query);
        emit(f32(hit.kind)); emit(hit.t); emit(f32(hit.instance_custom_data));
        emit(f32(hit.instance_index)); emit(f32(hit.primitive_index));
        emit(f32(hit.geometry_index + hit.sbt_record_offset));
        emit(hit.barycentrics.x); emit(hit.barycentrics.y); emit(f32(hit.front_face));
        emit(hit.object_to_world[3].x); emit(hit.world_to_object[3].z);";
    check_rays(&create_builds(body, 11), create_scene, |ray| {
        list_hits(ray).next().map_or([0.0; 11], |hit| {
            let (Instance { custom_data, translation, .. }, [u, v]) =
                (hit.instance(), hit.barycentrics);
            let [instance, primitive] =
                [hit.instance_index, hit.primitive_index].map(|index| index as f32);
            let (custom_data, front_face) = (custom_data as f32, hit.is_front_face.into());
            [
                1.0,
                hit.t,
                custom_data,
                instance,
                primitive,
                0.0,
                u,
                v,
                front_face,
                translation[0],
                -translation[2],
            ]
        })
    });
}

#[test]
fn flags_and_masks_cull_intersections() {
    let body = "for (var variant = 0; variant < 3; variant++) {
            let flags = array(RAY_FLAG_NONE, RAY_FLAG_CULL_BACK_FACING, RAY_FLAG_SKIP_TRIANGLES)[variant];
            var query: ray_query;
            let mask = select(0xffu, 2u, variant == 0);
            rayQueryInitialize(&query, scene, create_ray(i, flags | RAY_FLAG_FORCE_OPAQUE, mask));
            while rayQueryProceed(&query) {}
            emit(rayQueryGetCommittedIntersection(&query).t);
        }";
    check_rays(&create_builds(body, 3), create_scene, |ray| {
        let masked = list_hits(ray).find(|hit| hit.instance().mask == 2);
        [masked, list_hits(ray).find(|hit| hit.is_front_face), None].map(get_distance)
    });
}

#[test]
fn only_confirmed_candidates_are_committed() {
    let body = "var query: ray_query;
        rayQueryInitialize(&query, scene, create_ray(i, RAY_FLAG_NONE, 0xff));
        while rayQueryProceed(&query) {
            let candidate = rayQueryGetCandidateIntersection(&query);
            if candidate.kind == RAY_QUERY_INTERSECTION_TRIANGLE && candidate.barycentrics.x < 0.3 {
                rayQueryConfirmIntersection(&query);
            }
        }
        emit(rayQueryGetCommittedIntersection(&query).t);";
    check_rays(&create_builds(body, 1), create_scene, |ray| {
        [get_distance(list_hits(ray).find(|hit| hit.barycentrics[0] < 0.3))]
    });
}

#[test]
fn termination_ends_the_traversal() {
    let body = "var query: ray_query;
        rayQueryInitialize(&query, scene, create_ray(i, RAY_FLAG_NONE, 0xff));
        var count = 0.0;
        while rayQueryProceed(&query) { count += 1; rayQueryTerminate(&query); }
        emit(count);";
    check_rays(&create_builds(body, 1).without_naga(), create_scene, |ray| {
        [list_hits(ray).take(1).count() as f32]
    });
}

#[test]
fn a_box_commits_a_generated_distance_only_within_the_ray() {
    let body = "var query: ray_query;
        rayQueryInitialize(&query, scene, create_ray(i, RAY_FLAG_NONE, 0xff));
        while rayQueryProceed(&query) {
            if rayQueryGetCandidateIntersection(&query).kind == RAY_QUERY_INTERSECTION_AABB {
                rayQueryConfirmIntersection(&query);
                rayQueryGenerateIntersection(&query, array(3.5, 0.25, 101.0, input[0])[i % 4]);
            }
        }
        let hit = rayQueryGetCommittedIntersection(&query);
        emit(f32(hit.kind)); emit(hit.t);";
    let geometry = Geometry::Boxes(&[[[-1.0, -1.0, 1.0], [9.0, 9.0, 2.0]]]);
    let create_scene = || Scene::new(&[Instance { geometry, ..INSTANCES[0] }]).as_binding();
    check_rays(&create_builds(body, 2).without_naga(), create_scene, |ray| {
        if ray % 4 == 0 { [2.0, 3.5] } else { [0.0; 2] }
    });
}

#[test]
fn a_call_in_the_wrong_state_does_nothing() {
    let body = "for (var iteration = 0; iteration < 2; iteration++) {
            var query: ray_query;
            emit(f32(rayQueryProceed(&query)));
            rayQueryConfirmIntersection(&query);
            rayQueryTerminate(&query);
            emit(f32(rayQueryGetCommittedIntersection(&query).kind));
            rayQueryInitialize(&query, scene, create_ray(i, RAY_FLAG_FORCE_OPAQUE, 0xff));
            emit(f32(rayQueryGetCandidateIntersection(&query).kind));
            rayQueryGenerateIntersection(&query, 1.0);
            rayQueryTerminate(&query);
            while rayQueryProceed(&query) {}
            emit(f32(rayQueryProceed(&query)));
            emit(rayQueryGetCandidateIntersection(&query).t);
            rayQueryGenerateIntersection(&query, 1.0);
            emit(rayQueryGetCommittedIntersection(&query).t);
        }";
    check_rays(&create_builds(body, 12).without_naga(), create_scene, |ray| -> [f32; 12] {
        std::array::from_fn(|index| get_distance(list_hits(ray).next().filter(|_| index % 6 == 5)))
    });
}

#[test]
fn an_invalid_ray_hits_nothing() {
    let body = "for (var variant = 0; variant < 8; variant++) {
            var ray = create_ray(i, RAY_FLAG_FORCE_OPAQUE, 0xff);
            switch variant {
                case 1 { ray.tmin = -1; }
                case 2 { ray.tmin = 200; }
                case 3 { ray.tmax = input[0]; }
                case 4 { ray.dir.x = input[0]; }
                case 5 { ray.origin.z = -input[1]; }
                case 6 { ray.flags |= RAY_FLAG_FORCE_NO_OPAQUE; }
                case 7 { ray.flags |= RAY_FLAG_CULL_BACK_FACING | RAY_FLAG_CULL_FRONT_FACING; }
                default { ray.tmax = input[1]; }
            }
            var query: ray_query;
            rayQueryInitialize(&query, scene, ray);
            while rayQueryProceed(&query) {}
            emit(rayQueryGetCommittedIntersection(&query).t);
        }";
    check_rays(&create_builds(body, 8).without_naga(), create_scene, |ray| -> [f32; 8] {
        std::array::from_fn(|variant| get_distance(list_hits(ray).next().filter(|_| variant == 0)))
    });
}

#[test]
fn a_query_keeps_its_state_across_calls() {
    let functions = "
        fn start_query(query: ptr<function, ray_query>, target_scene: acceleration_structure, i: u32) {
            rayQueryInitialize(query, target_scene, create_ray(i, RAY_FLAG_FORCE_OPAQUE, 0xff));
        }
        fn finish_query(query: ptr<function, ray_query>) -> f32 {
            while rayQueryProceed(query) {}
            return rayQueryGetCommittedIntersection(query).t;
        }";
    let body = "var first: ray_query; var second: ray_query;
        start_query(&first, scene, i);
        emit(finish_query(&second)); emit(finish_query(&first));";
    let source = format_shader(functions, "acceleration_structure", body, 2);
    check_rays(&Builds::new(source, FEATURES).without_naga(), create_scene, |ray| {
        [0.0, get_distance(list_hits(ray).next())]
    });
}

#[test]
fn vertex_positions_are_in_object_space() {
    let body = "var query: ray_query<vertex_return>;
        rayQueryInitialize(&query, scene, create_ray(i, RAY_FLAG_NONE, 1));
        var candidate: array<vec3f, 3>;
        while rayQueryProceed(&query) {
            candidate = getCandidateHitVertexPositions(&query);
            rayQueryConfirmIntersection(&query);
        }
        let committed = getCommittedHitVertexPositions(&query);
        emit(candidate[0].x); emit(committed[0].y); emit(committed[1].x); emit(committed[2].z);";
    let directive = "enable wgpu_ray_query_vertex_return;";
    let source = format_shader(directive, "acceleration_structure<vertex_return>", body, 4);
    let builds = Builds::new(source, FEATURES | Features::EXPERIMENTAL_RAY_HIT_VERTEX_RETURN)
        .assert_instructions(&["OpRayQueryGetIntersectionTriangleVertexPositionsKHR"]);
    let create_scene = || Scene::with_vertex_return(&INSTANCES).as_binding();
    check_rays(&builds, create_scene, |ray| {
        list_hits(ray).find(|hit| hit.instance().mask == 1).map_or([0.0; 4], |hit| {
            let [a, b, c] = TRIANGLES[hit.primitive_index];
            [a[0], a[1], b[0], c[2]]
        })
    });
}

#[test]
fn an_index_selects_the_acceleration_structure() {
    let body = "var query: ray_query;
        rayQueryInitialize(&query, scene[i % 3], create_ray(i, RAY_FLAG_FORCE_OPAQUE, 0xff));
        while rayQueryProceed(&query) {}
        emit(rayQueryGetCommittedIntersection(&query).t);";
    let scene_type = "binding_array<acceleration_structure, 2>";
    let source = format_shader("enable wgpu_binding_array;", scene_type, body, 1);
    let builds = Builds::new(source, FEATURES | Features::ACCELERATION_STRUCTURE_BINDING_ARRAY)
        .without_naga()
        .assert_instructions(&["NonUniform", "UMin"]);
    let create_scenes =
        || Binding::from_elements(INSTANCES.map(|instance| Scene::new(&[instance]).as_binding()));
    check_rays(&builds, create_scenes, |ray| {
        [get_distance(list_hits(ray).find(|hit| hit.instance_index == (ray % 3).min(1)))]
    });
}
