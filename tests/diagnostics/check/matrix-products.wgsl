fn f(transform: mat4x4f, affine: mat4x3f, position: vec3f, color: vec4f, cell: vec3i) {
    _ = transform * position;
    _ = position * transform;
    _ = transform * position.xy;
    _ = mat3x3f() * color;
    _ = 2 * color * affine;
    _ = mat3x3f() * (color + 1);
    _ = transform * cell;
    _ = transform * affine;
    var normal = position;
    normal *= transform;
}
