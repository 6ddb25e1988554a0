fn f(color: vec4f, normal: vec3<f32>, uv: vec2<f32>, t: texture_2d<f32>) {
    let a: vec4f = color.xyz;
    _ = color + normal;
    _ = textureLoad(t, color, 0);
    _ = normal + uv;
}
