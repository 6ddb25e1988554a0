struct Light { position: vec3f, color: vec3f }
@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var<storage> items: array<u32>;
var<workgroup> counter: atomic<u32>;

fn main(light: Light, m: mat2x2f, p: ptr<function, f32>) {
    var v = vec3f();
    _ = light.colour;
    _ = light.radius;
    _ = m.x;
    _ = items.length;
    _ = v.xyw;
    _ = v.xg;
    _ = v.xxxxx;
    _ = v.st;
    _ = light[0];
    _ = v[3];
    _ = items[-1];
    _ = v[1.0];
    _ = &light.color;
    _ = &v.x;
    _ = &picture;
    _ = &p;
    _ = &(1 + 2);
    _ = *v;
    _ = counter;
    _ = items;
}
