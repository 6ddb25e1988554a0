const WIDTH = 3;
override scale = 1.0;
override offset: vec2f;
@id(70000) override far: u32;
@id(1) override first: u32;
@id(1) override second: u32;
const scaled = 2.0 * scale;
const narrow: u32 = -1;
const_assert WIDTH * 2 == 8;
const_assert WIDTH;

fn main(x: f32) {
    const doubled = 2.0 * x;
    let count: u32 = x;
    let color: vec3f = vec4f();
    let counter: atomic<u32> = 0u;
    const_assert x > 0.0;
}
