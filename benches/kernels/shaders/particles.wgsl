// One step of a particle fluid. Particles are sorted by grid cell, and each one interacts with
// those in the 3 × 3 cells around it.

struct Particle { position: vec2f, velocity: vec2f }

struct Parameters { grid_size: vec2i, time_step: f32, radius: f32, stiffness: f32, viscosity: f32 }

override salt = 1u;

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> cell_starts: array<u32>;
@group(0) @binding(2) var<storage, read> particles: array<Particle>;
@group(0) @binding(3) var<storage, read_write> next_particles: array<Particle>;

fn compute_force(particle: Particle, other: Particle) -> vec2f {
    let offset = particle.position - other.position;
    let overlap = max(1.0 - length(offset) / parameters.radius, 0.0);
    let pressure = offset * overlap * parameters.stiffness;
    return (pressure + (other.velocity - particle.velocity) * parameters.viscosity) * overlap;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x + id.z * salt;
    if (index >= arrayLength(&particles)) {
        return;
    }
    var particle = particles[index];
    let own_cell = vec2i(particle.position);

    var force = vec2f(0.0, -9.8);
    for (var dy = -1; dy <= 1; dy++) {
        for (var dx = -1; dx <= 1; dx++) {
            let cell = own_cell + vec2i(dx, dy);
            if (any(cell < vec2i(0)) || any(cell >= parameters.grid_size)) {
                continue;
            }
            let cell_index = cell.y * parameters.grid_size.x + cell.x;
            for (var i = cell_starts[cell_index]; i < cell_starts[cell_index + 1]; i++) {
                if (i != index) {
                    force += compute_force(particle, particles[i]);
                }
            }
        }
    }

    particle.velocity += force * parameters.time_step;
    particle.position += particle.velocity * parameters.time_step;
    particle.position = clamp(particle.position, vec2f(0.0), vec2f(parameters.grid_size));
    next_particles[index] = particle;
}
