// Compiled at build time.

import package::scene::{WORKGROUP_SIZE, parameters, particles};

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let particle = &particles[id.x];
    particle.velocity += parameters.gravity * parameters.time_step;
    particle.position += particle.velocity * parameters.time_step;
}
