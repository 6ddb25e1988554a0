// A horizontal box blur, from one texture into another.

override radius: i32 = 2;

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var blurred: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(source);
    if any(id.xy >= size) {
        return;
    }
    var sum = vec4f();
    for (var step = -radius; step <= radius; step++) {
        let x = clamp(i32(id.x) + step, 0, i32(size.x) - 1);
        sum += textureLoad(source, vec2(u32(x), id.y), 0);
    }
    textureStore(blurred, id.xy, sum / f32(2 * radius + 1));
}
