struct Counters { hits: atomic<u32> }
@group(0) @binding(0) var<uniform> settings: u32;
@group(0) @binding(1) var<storage> input: array<u32>;
@group(0) @binding(2) var picture: texture_2d<f32>;
var<workgroup> counters: Counters;

fn main(parameter: vec2f, p: ptr<function, f32>) {
    let fixed = 1;
    var x = 1.0;
    var v = vec3i();
    fixed = 2;
    parameter.x = 1.0;
    p = 1.0;
    settings = 1;
    input[0] = 1;
    picture = picture;
    counters.hits += 1;
    counters = 1;
    x = fixed;
    x *= parameter;
    x++;
    v.xx = vec2(1);
    v.yx++;
    v.yx[2]--;
}

fn accumulate(x: f32) {
    var sum = 0;
    sum += x;
}
