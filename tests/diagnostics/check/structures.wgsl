struct Tail { count: u32, items: array<u32> }

struct Bad {
    twice: f32,
    twice: f32,
    early: array<f32>,
    nested: Tail,
    raw: buffer<16>,
    @align(12) odd: f32,
    @align(8) loose: vec4f,
    @size(8) small: vec3f,
    @size(64) last: array<f32>,
}
