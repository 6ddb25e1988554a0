struct Pair { a: f32, b: f32 }

fn main(i: i32, u: u32, x: f32, v: vec3f, m: mat4x4f, pair: Pair, p: ptr<function, f32>) {
    _ = -u;
    _ = !i;
    _ = ~x;
    _ = i + u;
    _ = i * x;
    _ = u * 0.5;
    _ = u << i;
    _ = vec2(u) << u;
    _ = v < x;
    _ = m * v;
    _ = v + v.xy;
    _ = x & x;
    _ = true ^ false;
    _ = p + 1.0;
    _ = pair == pair;
    _ = i && true;
    _ = true || v == v;
    _ = i / 0;
    _ = 2147483647 + 1 + i;
}

fn shapes(a: vec2u, b: vec3u, x: f32, p: ptr<function, f32>) {
    _ = a / b;
    _ = x << x;
    _ = a == b;
    _ = a < b;
    let y: f32 = p;
}

fn mask(on: bool, bits: u32) { _ = on + bits; }
