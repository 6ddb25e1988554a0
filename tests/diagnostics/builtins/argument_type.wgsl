fn f(x: f32, i: i32, v: vec3f) {
    _ = max(x, i);
    _ = sin(i);
    _ = clamp(v, 0, 1);
    _ = mix(v, v, i);
    _ = dot(x, x);
}
