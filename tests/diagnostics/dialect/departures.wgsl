// wgslc --dialect webgpu
// wgslc --dialect wgpu
@group(0) @binding(0) var<storage, read_write> counter: atomic<u32>;
@group(0) @binding(1) var color: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;

struct Camera {
    @location(0) view: mat4x4f,
}

fn swap(a: ptr<function, u32>, b: ptr<function, u32>) {
    let old_value = *a;
    *a = *b;
    *b = old_value;
}

@workgroup_size(8)
fn update(n: u32) {
    counter = subgroupAdd(n);
    let mask = 0xFFFFFFFF;
    var value = n * 3 >> 1;
    swap(&value, &value);
    loop {}
}

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let far = 3.40282347e38;
    let infinity = bitcast<f32>(0x7F800000u);
    if uv.x < 0 {
        return textureSampleLevel(color, linear, uv, 0, vec2(8, 0));
    }
    discard;
}
