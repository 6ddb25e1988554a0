struct Flags { count: u32, enabled: bool }
struct Counters { hits: atomic<u32> }
override lanes = 4;

var plain: f32;
@group(0) @binding(0) var unplaced: f32;
var<function> outside: f32;
var<private> untyped;
var<workgroup> primed: u32 = 1;
var<private> late = primed;
var<storage, read, read> extra: u32;
var<uniform> unbound: u32;
@group(0) var<uniform> half_bound: u32;
@group(0) @binding(-1) var<uniform> negative: u32;
@group(0) @binding(1) var<private> bound: u32;
@group(0) @binding(2) var<uniform> flags: Flags;
@group(0) @binding(3) var<storage> counters: Counters;
@group(0) @binding(4) var<uniform> endless: array<vec4f>;
@group(0) @binding(5) var<uniform> picture: texture_2d<f32>;
var<private> sized: array<f32, lanes>;
var<immediate> table: array<u32, 2>;
var<private> bytes: buffer<16>;

fn main() {
    var<workgroup> inside: u32;
    var counter: atomic<u32>;
    var pointer = &inside;
}
