alias Color = vec4f;
struct Light { color: Color, bounces: array<Color, 2> }

fn f(light: Light, p: ptr<function, Light>, c: Color) {
    let copy = c;
    let a: f32 = copy;
    let b: f32 = light.color;
    let d: f32 = p.bounces[0];
    let e: f32 = (*p).color;
    _ = dot(vec3f(), c);
    _ = c.q;
    _ = p.colour;
}
