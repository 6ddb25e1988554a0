struct Pair { a: f32, b: u32 }

fn main(i: i32, x: f32, v: vec3f, pair: Pair, p: ptr<function, f32>) {
    _ = f32(v);
    _ = f32(x, x);
    _ = vec3f(i);
    _ = vec4f(v, x, x);
    _ = vec2f(x, i);
    _ = vec2(x, i);
    _ = vec2(pair, x);
    _ = mat2x2(i, i, i, i);
    _ = mat2x2f(x, x, x);
    _ = array(x, 1, v);
    _ = array(p, p);
    _ = array<f32, 3>(x, x);
    _ = array<f32>(x);
    _ = array();
    _ = Pair(x);
    _ = Pair(x, x);
    Pair();
}
