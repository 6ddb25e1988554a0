enable f16;

struct Light { position: vec3f, range: f32, color: vec3f }
struct Scene {
    flag: u32,
    normal: mat3x3f,
    points: array<vec3f, 2>,
    @size(200) spaced: i32,
    @align(64) lights: array<Light, 2>,
    halves: vec3h,
    small: mat2x3h,
    counter: atomic<u32>,
    long_table: array<array<u32, 37>, 3>,
    rest: array<vec3u>,
}
struct OnlyTail { values: array<f32> }
struct State { is_hit: bool, mask: vec3<bool>, scale: f16 }
struct Instance { @location(4) tint: vec3h, @builtin(instance_index) index: u32 }

const COUNT = 3;
const WIDE = 0x100000000;
const LOWEST = i32(-2147483648);
const HUGE = 1e300;
const HALF = -1.5h;
const AXES = array(vec3(1, 2, 3), vec3(4, 5, -6));
const BASIS = mat2x3f(1, 2, 3, 4, 5, 6);
const SUN = Light(vec3(1, 2, 3), 4, vec3(0.1));
const STATES = array(State(true, vec3(false, true, false), 1), State());
const PARTS = modf(1.5);

@id(0) override gain: f32;
override width = 4u;
override depth: u32;

@group(0) @binding(0) var<storage, read_write> output: array<f32>;
@group(0) @binding(1) var<storage, read_write> scene: Scene;
@group(1) @binding(2) var video: texture_external;

@compute @workgroup_size(1)
fn read() {
    let values = array(
        f32(scene.flag), scene.normal[2][1], scene.points[1].z, f32(scene.spaced),
        scene.lights[1].range, scene.lights[1].color.y, f32(atomicLoad(&scene.counter)),
        f32(scene.long_table[2][36]), f32(scene.rest[1].y), f32(arrayLength(&scene.rest)),
        f32(scene.halves.z), f32(scene.small[1][2]),
    );
    for (var index = 0; index < 12; index++) { output[index] = values[index]; }
}

@compute @workgroup_size(width * 2, COUNT, depth)
fn tiled() { output[0] = gain; }

@vertex
fn draw(instance: Instance, @location(1) position: vec3f) -> @builtin(position) vec4f {
    return vec4(position, 1);
}
