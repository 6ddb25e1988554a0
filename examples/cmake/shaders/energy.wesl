// Compiled at run time, with the flag POTENTIAL.

import package::scene::{WORKGROUP_SIZE, parameters, particles};

var<immediate> mass: f32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let particle = &particles[id.x];
    var energy = 0.5 * dot(particle.velocity, particle.velocity);
    @if(POTENTIAL) {
        energy -= dot(parameters.gravity, particle.position);
    }
    particle.energy = mass * energy;
}
