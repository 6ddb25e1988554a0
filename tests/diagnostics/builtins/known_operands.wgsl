enable subgroups;
@group(0) @binding(0) var<storage> items: array<f32>;

fn f(x: f32, n: u32, v: vec3f) {
    _ = n / 0;
    _ = n << 32;
    _ = v[3];
    _ = items[-1];
    _ = clamp(x, 1, 0);
    _ = smoothstep(1, 1, x);
    _ = extractBits(n, 24, 16);
    _ = ldexp(x, 200);
    _ = subgroupShuffle(x, 128);
}
