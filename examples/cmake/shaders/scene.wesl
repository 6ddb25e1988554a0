// The resources that both shaders use.

const PARTICLE_COUNT = 64u;
const WORKGROUP_SIZE = 16u;

// Padding follows `position`, and the generated C struct has it too.
struct Particle {
    position: vec3f,
    velocity: vec3f,
    energy: f32,
}

struct Parameters {
    time_step: f32,
    gravity: vec3f,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(1) @binding(2) var<storage, read_write> particles: array<Particle, PARTICLE_COUNT>;
