// Types are shown as their author wrote them.
alias Color = vec4<f32>;
alias Meters = f32;
@group(0) @binding(0) var<uniform> lights: array<vec3f>;
var<private> depth: Meters;

fn tint() -> Color { return Color(); }

fn main(color: Color, cell: vec2<i32>) {
    depth = tint();
    _ = color * cell;
    _ = depth[0];
    if Color() {}
}
