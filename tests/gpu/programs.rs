//! Complete compute programs, representative of applications.

use testkit::gpu::{Buffer, Shader, assert_close};

use crate::{generate_random_bits, generate_random_floats};

#[test]
fn prefix_sum_across_workgroups() {
    const SOURCE: &str = "
        const width = 64u;
        @group(0) @binding(0) var<storage, read_write> values: array<u32>;
        @group(0) @binding(1) var<storage, read_write> totals: array<u32>;
        var<workgroup> block: array<u32, width>;

        @compute @workgroup_size(width)
        fn scan_blocks(
            @builtin(global_invocation_id) id: vec3u,
            @builtin(local_invocation_index) local_index: u32,
            @builtin(workgroup_id) group: vec3u,
        ) {
            // Invocations past the end rely on zero-initialized workgroup memory.
            let inside = id.x < arrayLength(&values);
            if inside { block[local_index] = values[id.x]; }
            for (var distance = 1u; distance < width; distance <<= 1u) {
                workgroupBarrier();
                var earlier = 0u;
                if local_index >= distance { earlier = block[local_index - distance]; }
                workgroupBarrier();
                block[local_index] += earlier;
            }
            if inside { values[id.x] = block[local_index]; }
            if local_index == width - 1 { totals[group.x] = block[local_index]; }
        }

        @compute @workgroup_size(width)
        fn add_totals(@builtin(global_invocation_id) id: vec3u) {
            if id.x >= arrayLength(&values) { return; }
            for (var before = 0u; before < id.x / width; before++) {
                values[id.x] += totals[before];
            }
        }";
    let input: Vec<u32> = generate_random_bits(1).take(1000).collect();
    let blocks = input.len().div_ceil(64);
    let (values, totals) = (Buffer::new(&input), Buffer::zeroed::<u32>(blocks));
    let shader =
        Shader::new(SOURCE).bind(0, 0, values.as_storage()).bind(0, 1, totals.as_storage());
    for pass in ["scan_blocks", "add_totals"] {
        shader.clone().with_entry_point(pass).dispatch([blocks as u32, 1, 1]);
    }

    let sums = input.iter().scan(0u32, |sum, &value| {
        *sum = sum.wrapping_add(value);
        Some(*sum)
    });
    let expected: Vec<u32> = sums.collect();
    assert_eq!(values.read::<u32>(), expected);
    assert_eq!(
        totals.read::<u32>().into_iter().fold(0, u32::wrapping_add),
        expected[input.len() - 1]
    );
}

#[test]
fn bitonic_sort_of_signed_keys() {
    const SOURCE: &str = "
        override count = 256u;
        @group(0) @binding(0) var<storage, read_write> keys: array<i32>;
        var<workgroup> shared_keys: array<i32, count>;

        fn order(low: ptr<function, i32>, high: ptr<function, i32>) {
            if *low > *high {
                let temporary = *low;
                *low = *high;
                *high = temporary;
            }
        }

        @compute @workgroup_size(count / 2)
        fn main(@builtin(local_invocation_index) local_index: u32) {
            shared_keys[2 * local_index] = keys[2 * local_index];
            shared_keys[2 * local_index + 1] = keys[2 * local_index + 1];
            for (var run = 2u; run <= count; run *= 2) {
                var gap = run / 2;
                while gap > 0 {
                    workgroupBarrier();
                    let first = local_index / gap * gap * 2 + local_index % gap;
                    var a = shared_keys[first];
                    var b = shared_keys[first + gap];
                    if (first & run) == 0 { order(&a, &b); } else { order(&b, &a); }
                    shared_keys[first] = a;
                    shared_keys[first + gap] = b;
                    gap >>= 1;
                }
            }
            workgroupBarrier();
            keys[2 * local_index] = shared_keys[2 * local_index];
            keys[2 * local_index + 1] = shared_keys[2 * local_index + 1];
        }";
    let mut expected: Vec<i32> = generate_random_bits(2).map(u32::cast_signed).take(256).collect();
    let keys = Buffer::new(&expected);
    Shader::new(SOURCE).bind(0, 0, keys.as_storage()).dispatch([1, 1, 1]);
    expected.sort_unstable();
    assert_eq!(keys.read::<i32>(), expected);
}

#[test]
fn tiled_matrix_multiply_with_partial_tiles() {
    const SOURCE: &str = "
        const side = 8u;
        struct Shape { rows: u32, inner: u32, columns: u32 }
        alias Tile = array<array<f32, side>, side>;

        @group(0) @binding(0) var<uniform> shape: Shape;
        @group(0) @binding(1) var<storage> left: array<f32>;
        @group(0) @binding(2) var<storage> right: array<f32>;
        @group(0) @binding(3) var<storage, read_write> product: array<f32>;
        var<workgroup> left_tile: Tile;
        var<workgroup> right_tile: Tile;

        @compute @workgroup_size(side, side)
        fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local_id: vec3u) {
            var sum = 0.0;
            for (var start = 0u; start < shape.inner; start += side) {
                let k = start + local_id.xy;
                left_tile[local_id.y][local_id.x] = select(0, left[id.y * shape.inner + k.x], k.x < shape.inner);
                right_tile[local_id.y][local_id.x] = select(0, right[k.y * shape.columns + id.x], k.y < shape.inner);
                workgroupBarrier();
                for (var i = 0u; i < side; i++) {
                    sum = fma(left_tile[local_id.y][i], right_tile[i][local_id.x], sum);
                }
                workgroupBarrier();
            }
            if all(id.xy < vec2(shape.columns, shape.rows)) {
                product[id.y * shape.columns + id.x] = sum;
            }
        }";
    let (rows, inner, columns) = (19, 27, 13);
    let left: Vec<f32> = generate_random_floats(3).take(rows * inner).collect();
    let right: Vec<f32> = generate_random_floats(4).take(inner * columns).collect();
    let product = Buffer::zeroed::<f32>(rows * columns);
    Shader::new(SOURCE)
        .bind(0, 0, Buffer::new(&[rows, inner, columns].map(|size| size as u32)).as_uniform())
        .bind(0, 1, Buffer::new(&left).as_read_only_storage())
        .bind(0, 2, Buffer::new(&right).as_read_only_storage())
        .bind(0, 3, product.as_storage())
        .dispatch([columns.div_ceil(8) as u32, rows.div_ceil(8) as u32, 1]);

    let compute_element = |index: usize| {
        let (row, column) = (index / columns, index % columns);
        (0..inner).map(|k| left[row * inner + k] * right[k * columns + column]).sum()
    };
    assert_close(
        &product.read(),
        &(0..rows * columns).map(compute_element).collect::<Vec<_>>(),
        1e-5,
    );
}

#[test]
fn particles_are_attracted_and_bounce() {
    const SOURCE: &str = "
        struct Particle { position: vec3f, mass: f32, velocity: vec3f, age: f32 }
        struct World { attractor: vec3f, step: f32 }

        @group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
        @group(0) @binding(1) var<storage, read_write> bounces: atomic<u32>;
        @group(1) @binding(0) var<uniform> world: World;

        fn compute_acceleration(particle: Particle) -> vec3f {
            let offset = world.attractor - particle.position;
            return normalize(offset) / (particle.mass * (1 + dot(offset, offset)));
        }

        @compute @workgroup_size(32)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.x >= arrayLength(&particles) { return; }
            var particle = particles[id.x];
            particle.velocity += compute_acceleration(particle) * world.step;
            particle.position += particle.velocity * world.step;
            if particle.position.y < -1 {
                particle.position.y = -2 - particle.position.y;
                particle.velocity.y *= -0.5;
                atomicAdd(&bounces, 1u);
            }
            particle.age += world.step;
            particles[id.x] = particle;
        }";
    const WORLD: [f32; 4] = [0.5, -3.0, 0.25, 0.125];
    const STEPS: usize = 8;

    let mut random_floats = generate_random_floats(5);
    let mut expected: Vec<[f32; 8]> = (0..100)
        .map(|_| {
            std::array::from_fn(|field| random_floats.next().unwrap() + 2.0 * f32::from(field == 3))
        })
        .collect();
    let (particles, bounces) = (Buffer::new(&expected), Buffer::zeroed::<u32>(1));
    let kernel = Shader::new(SOURCE)
        .bind(0, 0, particles.as_storage())
        .bind(0, 1, bounces.as_storage())
        .bind(1, 0, Buffer::new(&WORLD).as_uniform())
        .create_kernel();

    let mut expected_bounces = 0;
    for _ in 0..STEPS {
        kernel.dispatch([4, 1, 1]);
        for particle in &mut expected {
            expected_bounces += u32::from(step_particle(particle, WORLD));
        }
    }
    assert!(expected_bounces > 0, "the input should distance the floor");
    assert_eq!(bounces.read::<u32>(), [expected_bounces]);
    assert_close(&particles.read(), expected.as_flattened(), 1e-4);
}

/// Advances `particle` as the shader does, and returns whether it bounced.
fn step_particle(particle: &mut [f32; 8], [attractor @ .., step]: [f32; 4]) -> bool {
    let offset: [f32; 3] = std::array::from_fn(|axis| attractor[axis] - particle[axis]);
    let squared: f32 = offset.iter().map(|component| component * component).sum();
    for axis in 0..3 {
        particle[4 + axis] +=
            offset[axis] / squared.sqrt() / (particle[3] * (1.0 + squared)) * step;
        particle[axis] += particle[4 + axis] * step;
    }
    let [_, height, _, _, _, velocity_y, _, age] = particle;
    *age += step;
    let bounces = *height < -1.0;
    if bounces {
        *height = -2.0 - *height;
        *velocity_y *= -0.5;
    }
    bounces
}
