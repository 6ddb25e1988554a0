// One direction of a separable blur, with the edge texels repeated.

struct Filter {
    direction: vec2i,
    radius: i32,
    // By distance from the centre, four to an element.
    weights: array<vec4f, 2>,
}

override salt = 1u;

@group(0) @binding(0) var<uniform> blur: Filter;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var blurred: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let size = vec2i(textureDimensions(source));
    let centre = vec2i(vec2(group.x + group.z * salt, group.y) * 8 + local.xy);
    if any(centre >= size) {
        return;
    }

    var colour = vec4f();
    for (var offset = -blur.radius; offset <= blur.radius; offset++) {
        let position = clamp(centre + blur.direction * offset, vec2(0), size - 1);
        let reach = abs(offset);
        colour += textureLoad(source, position, 0) * blur.weights[reach / 4][reach % 4];
    }
    textureStore(blurred, centre, colour);
}
